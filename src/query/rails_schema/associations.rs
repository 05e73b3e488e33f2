//! An association, with the columns that it joins on.

use rustc_hash::FxHashMap;

use crate::document::rails::Missing;
use crate::document::{self, Diagnostic, DiagnosticKind, Document, ModelId, Pivot, Relationship, TableId, Tables};
use crate::query::join_condition::join_condition;
use crate::sql::{Dialect, quote_string};
use crate::text::clip;

answers! {
    struct Association {
        name: String,
        r#type: String,
        ?
        model: Option<String>,
        class: Option<String>,
        on: Option<String>,
        through: Option<String>,
        polymorphic: Option<String>,
        types: Vec<ModelId>,
        scope: Option<String>,
        dependent: Option<String>,
        optional: Option<bool>,
        conditional: bool,
        problem: Option<String>,
    }
}

pub(super) struct Describer<'a> {
    tables: &'a Tables<'a>,
    /// By the relationship's id.
    unresolved: FxHashMap<&'a str, &'a Diagnostic>,
}

/// The table or view whose associations are described.
#[derive(Clone, Copy)]
pub(super) struct Owner<'a> {
    pub name: &'a str,
    pub dialect: Dialect,
    /// Then each association says whose it is.
    pub has_several_models: bool,
}

impl<'a> Describer<'a> {
    pub(super) fn new(document: &'a Document, tables: &'a Tables) -> Self {
        let problems = document.diagnostics.iter().filter(|found| found.kind == DiagnosticKind::UnresolvedRelationship);
        let unresolved = problems.filter_map(|problem| Some((problem.subject.id.as_deref()?, problem))).collect();
        Self { tables, unresolved }
    }

    pub(super) fn describe(&self, association: document::Association, owner: Owner) -> Association {
        let details = association.details;
        Association {
            name: association.name.into(),
            r#type: association.r#type.into(),
            model: owner.has_several_models.then(|| association.model.to_string()),
            class: association.related_model.map(ToString::to_string),
            on: self.on(association, owner),
            through: details.through.clone(),
            polymorphic: association.relationship.and_then(columns_of_open_polymorphic_key),
            types: details.types.clone(),
            scope: association.scopes().first().map(|scope| clip(scope, 200)),
            dependent: details.dependent.clone(),
            optional: details.optional,
            conditional: details.conditional,
            problem: association.relationship.and_then(|relationship| self.problem(relationship)),
        }
    }

    fn table_name(&self, id: &TableId) -> String {
        self.tables.get(id).map_or_else(|| id.to_string(), |table| table.full_name().into())
    }

    /// The condition of its join.
    fn on(&self, association: document::Association, owner: Owner) -> Option<String> {
        let mut related = self.table_name(association.related_table?);
        // The related side of a table's join with itself has the alias that a path would give it.
        if association.related_table == association.table() {
            related += "_2";
        }
        if let Some(pivot) = association.relationship.and_then(|relationship| relationship.pivot.as_ref()) {
            return Some(self.through_join_table(pivot, owner.name, &related));
        }
        let (holder, referenced) =
            if association.holds_key() { (owner.name, &*related) } else { (&*related, owner.name) };
        let keys = association.key_columns()?;
        let mut on = join_condition(holder, keys.foreign_key, referenced, keys.primary_key);
        if let Some(polymorphic) = association.relationship.and_then(|relationship| relationship.polymorphic.as_ref())
            && let Some(class) = &polymorphic.type_value
        {
            on += &format!(" AND {holder}.{} = {}", polymorphic.type_column, quote_string(class, owner.dialect));
        }
        Some(on)
    }

    fn through_join_table(&self, pivot: &Pivot, own: &str, related: &str) -> String {
        let join_table = self.table_name(&pivot.table);
        let to_own = join_condition(&join_table, &pivot.parent_pivot_columns, own, &pivot.parent_columns);
        let to_related = join_condition(&join_table, &pivot.related_pivot_columns, related, &pivot.related_columns);
        format!("{to_own} AND {to_related}")
    }

    fn problem(&self, relationship: &Relationship) -> Option<String> {
        match relationship.rails().missing.first() {
            Some(Missing { table, column: Some(column) }) => Some(format!("{table}.{column} is not in the dump")),
            Some(Missing { table, column: None }) => Some(format!("{table} is not in the dump")),
            None if relationship.related_model.is_some() || relationship.related_table.is_some() => None,
            None if relationship.polymorphic.is_some() => None,
            None => {
                let message = self.unresolved.get(&*relationship.id).map_or("not resolved", |problem| &problem.message);
                // The message is shown on the association, so it need not name that again.
                Some(message.strip_prefix(&format!("{} is ", relationship.id)).unwrap_or(message).into())
            }
        }
    }
}

/// The type and id columns of a polymorphic key that leads to no one table.
fn columns_of_open_polymorphic_key(relationship: &Relationship) -> Option<String> {
    let polymorphic = relationship.polymorphic.as_ref().filter(|_| relationship.keys.is_none())?;
    Some(format!("{}, {}", polymorphic.type_column, polymorphic.id_column))
}
