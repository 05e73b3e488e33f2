//! A catalog's table as the document has it.

use std::num::NonZeroU32;

use super::catalog;
use super::columns::{self, Context, Enums};
use super::owners::owner;
use super::problem::{Loss, Problem};
use crate::app::Gems;
use crate::document::{
    Action, Backing, BackingKind, Constraint, ConstraintKind, ForeignKey, Index, IndexPart, Initially, Nulls, Order,
    PartIds, Provenance, Table, TableId, digest, rails,
};
use crate::sql::{self, Dialect, KeyPart, Name, Rule, Timing};

pub(super) struct Builder<'a> {
    pub connection: &'a str,
    pub dialect: Option<Dialect>,
    pub enums: &'a Enums,
    pub gems: &'a Gems,
    /// A table's primary key, for the foreign keys that name no columns.
    pub primary_key: &'a (dyn Fn(&Name) -> Vec<String> + Sync),
}

impl Builder<'_> {
    pub(super) fn id(&self, name: &Name) -> TableId {
        TableId::new(self.connection, name.schema.as_deref(), &name.name)
    }

    pub(super) fn table(&self, source: catalog::Table) -> (Table, Vec<Problem>) {
        let primary_key = source.primary_key().to_vec();
        let catalog::Table { name, line, options, columns, indexes, constraints } = source;
        let context =
            Context { table: &name, collation: options.collation.as_ref(), dialect: self.dialect, enums: self.enums };
        let column = |column: catalog::Column| {
            let is_key = primary_key.contains(&column.sql.name);
            columns::column(column, is_key, &context)
        };
        let columns: Vec<_> = columns.into_iter().map(column).collect();
        let rails = rails::Table {
            charset: options.charset,
            collation: options.collation,
            inherits: options.inherits.iter().map(Name::to_string).collect(),
            line,
            options: (!options.others.is_empty()).then(|| options.others.join(" ")),
            partition_by: options.partition_by,
            ..rails::Table::default()
        };
        let id = self.id(&name);
        let mut table = Table {
            owner: owner(&name.name, |wanted| columns.iter().any(|column| column.name == wanted), self.gems),
            columns,
            comment: options.comment.filter(|comment| !comment.is_empty()),
            constraints: Vec::new(),
            drift: Vec::new(),
            extensions: rails.into(),
            foreign_keys: Vec::new(),
            id: id.clone(),
            indexes: Vec::new(),
            name: name.name.clone(),
            note: None,
            primary_key: Vec::new(),
            provenance: Provenance::DECLARED,
            schema: name.schema.clone(),
        };
        let (mut ids, mut problems) = (PartIds::new(&id), Vec::new());
        let mut report =
            |line, loss, message: String| problems.push(Problem::dangling(line, loss, message).on(Some(&name)));
        for (line, mut index) in indexes {
            match self.match_index(&table, &mut index) {
                Ok(()) => table.indexes.push(self.index(index, line, &mut ids)),
                Err(column) => {
                    report(line, Loss::Index, format!("An index is on the column {column}, which is not in the dump"));
                }
            }
        }
        for (line, constraint) in constraints {
            let loss = if matches!(constraint.rule, Rule::ForeignKey(_)) { Loss::ForeignKey } else { Loss::Constraint };
            if let Err(column) = self.constrain(&mut table, constraint, line, &mut ids) {
                report(line, loss, format!("A key is on the column {column}, which is not in the dump"));
            }
        }
        self.index_foreign_keys(&mut table, &mut ids);
        table.indexes.sort_unstable_by(|a, b| a.id.cmp(&b.id));
        table.foreign_keys.sort_unstable_by(|a, b| a.id.cmp(&b.id));
        table.constraints.sort_unstable_by(|a, b| a.id.cmp(&b.id));
        (table, problems)
    }

    /// Gives each name its column's own case, where the database ignores case. The error is a name that has no column.
    pub(super) fn match_columns<'a>(
        &self,
        table: &Table,
        names: impl IntoIterator<Item = &'a mut String>,
    ) -> Result<(), String> {
        for name in names.into_iter().filter(|name| table.column(name).is_none()) {
            let mut columns = table.columns.iter().filter(|_| self.dialect != Some(Dialect::Postgres));
            name.clone_from(&columns.find(|column| column.name.eq_ignore_ascii_case(name)).ok_or(&**name)?.name);
        }
        Ok(())
    }

    fn match_index(&self, table: &Table, index: &mut sql::Index) -> Result<(), String> {
        let parts = index.parts.iter_mut().filter(|part| !part.is_expression).map(|part| &mut part.text);
        self.match_columns(table, parts.chain(&mut index.included))
    }

    pub(super) fn index(&self, index: sql::Index, line: u32, ids: &mut PartIds) -> Index {
        let sql::Index {
            name,
            parts,
            unique,
            method,
            predicate,
            included,
            nulls_not_distinct,
            comment,
            invisible,
            storage,
        } = index;
        let id = match &name {
            Some(name) => ids.next("index", &[name]),
            None => ids.next("index", &parts.iter().map(|part| &part.text).collect::<Vec<_>>()),
        };
        // PostgreSQL always reports the method, and the others never report the usual one.
        let method = match self.dialect {
            Some(Dialect::Postgres) => method.or_else(|| Some("btree".into())),
            _ => method.filter(|method| method != "btree"),
        };
        Index {
            expression: parts.iter().any(|part| part.is_expression),
            extensions: rails::Index { comment, invisible, line, nulls_not_distinct, storage }.into(),
            id,
            included,
            method,
            name,
            partial: predicate.is_some(),
            parts: parts.into_iter().map(part).collect(),
            predicate,
            unique,
            ..Index::on(&[])
        }
    }

    fn constrain(
        &self,
        table: &mut Table,
        constraint: sql::Constraint,
        line: u32,
        ids: &mut PartIds,
    ) -> Result<(), String> {
        let sql::Constraint { name, rule, timing, not_valid } = constraint;
        let deferrable = match timing {
            Timing::NotDeferrable => None,
            Timing::Immediate => Some(rails::Deferral::Immediate),
            Timing::Deferred => Some(rails::Deferral::Deferred),
        };
        let entity = |id, kind, columns, expression, nulls_not_distinct| Constraint {
            columns,
            drift: Vec::new(),
            expression,
            extensions: rails::Constraint { deferrable, line, not_valid, nulls_not_distinct }.into(),
            id,
            kind,
            name: name.clone(),
            provenance: Provenance::DECLARED,
        };
        match rule {
            Rule::PrimaryKey(mut columns) => {
                self.match_columns(table, &mut columns)?;
                table.primary_key = columns;
            }
            Rule::Check { expression, .. } => {
                let id = ids.next("check", &[name.clone().unwrap_or_else(|| digest("", &expression))]);
                table.constraints.push(entity(id, ConstraintKind::Check, Vec::new(), Some(expression), false));
            }
            Rule::Unique(mut index) => {
                index.parts.iter_mut().for_each(|part| part.is_expression = false);
                self.match_index(table, &mut index)?;
                let columns: Vec<String> = index.parts.iter().map(|part| part.text.clone()).collect();
                let id = ids.next("unique", &columns);
                table.constraints.push(entity(
                    id.clone(),
                    ConstraintKind::Unique,
                    columns,
                    None,
                    index.nulls_not_distinct,
                ));
                if name.is_some() && self.dialect != Some(Dialect::Sqlite) {
                    let backs = Some(Backing { constraint: Some(id), kind: BackingKind::UniqueConstraint });
                    table
                        .indexes
                        .push(Index { backs, ..self.index(sql::Index { name, unique: true, ..index }, line, ids) });
                }
            }
            Rule::Exclusion(sql::Exclusion { elements, method, predicate }) => {
                let exclusion =
                    rails::Exclusion { deferrable, expression: elements, line, name, predicate, using: method };
                table.extensions.rails.exclusion_constraints.push(exclusion);
            }
            Rule::ForeignKey(mut key) => {
                self.match_columns(table, &mut key.columns)?;
                let references =
                    if key.references.is_empty() { (self.primary_key)(&key.table) } else { key.references };
                if references.len() != key.columns.len() || references.is_empty() {
                    return Err(format!("that {} refers to in {}", key.columns.join(", "), key.table));
                }
                let mysql = self.dialect == Some(Dialect::MySql);
                let is_default =
                    |action: &Action| *action == Action::NoAction || (mysql && *action == Action::Restrict);
                let action = |word: Option<&str>| word?.parse::<Action>().ok().filter(|action| !is_default(action));
                let initially =
                    |when| if when == rails::Deferral::Deferred { Initially::Deferred } else { Initially::Immediate };
                table.foreign_keys.push(ForeignKey {
                    id: ids.next("fk", &key.columns),
                    columns: key.columns,
                    deferrable: Some(deferrable.is_some()),
                    drift: Vec::new(),
                    extensions: rails::ForeignKey { line, not_valid, set_columns: key.set_columns }.into(),
                    foreign_columns: references,
                    foreign_table: self.id(&key.table),
                    initially: deferrable.map(initially),
                    name,
                    on_delete: action(key.on_delete),
                    on_update: action(key.on_update),
                    provenance: Provenance::DECLARED,
                });
            }
        }
        Ok(())
    }

    /// MySQL indexes a foreign key that no index starts with. A real dump lists these; a hand-written one may not.
    fn index_foreign_keys(&self, table: &mut Table, ids: &mut PartIds) {
        for key in table.foreign_keys.iter().filter(|_| self.dialect == Some(Dialect::MySql)) {
            let serves =
                |index: &Index| index.parts.iter().map(IndexPart::text).take(key.columns.len()).eq(&key.columns);
            if !table.primary_key.starts_with(&key.columns) && !table.indexes.iter().any(serves) {
                let parts = key.columns.iter().map(|column| KeyPart::column(column)).collect();
                let index = sql::Index { name: key.name.clone(), parts, ..sql::Index::default() };
                table.indexes.push(self.index(index, key.extensions.rails.line, ids));
            }
        }
    }
}

fn part(part: KeyPart) -> IndexPart {
    let (column, expression) = if part.is_expression { (None, Some(part.text)) } else { (Some(part.text), None) };
    // Nulls sort as the highest value unless the index says otherwise.
    let nulls = part.nulls_first.filter(|first| *first != part.descending);
    IndexPart {
        collation: part.collation,
        column,
        expression,
        length: part.length.and_then(NonZeroU32::new),
        nulls: nulls.map(|first| if first { Nulls::First } else { Nulls::Last }),
        opclass: part.opclass,
        order: part.descending.then_some(Order::Desc),
    }
}
