//! Tables and views in full.

use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;

use super::associations::{Association, Describer, Owner};
use super::columns::Column;
use super::keys::{Constraint, ForeignKey, Index, Names};
use super::models::Model;
use super::selection::{Origin, Selection};
use super::warnings;
use crate::document::{
    self, Connection, ConstraintKind, Document, Relationship, TableId, TableRef, Tables, compact, group, rails,
};
use crate::query::Warning;
use crate::query::bounds::{all_if_they_fit, cut};
use crate::query::lookup::Relation;
use crate::sql::Dialect;

const MODELS_ARE_LEFT_OUT: &str =
    "Models and associations are left out for size. Ask for one table, or use schema_get_relationships.";
const KEYS_ARE_LEFT_OUT: &str = "Models, associations and some of the foreign keys that refer to the table are left \
                                 out for size. schema_get_relationships pages through them.";
/// Kept free for the count of the keys that are left out.
const BYTES_FOR_COUNT: usize = 50;

#[derive(Debug, Serialize)]
pub(crate) struct Full {
    #[serde(flatten)]
    pub origin: Origin,
    #[serde(flatten)]
    pub body: Body,
}

answers! {
    struct Body {
        extensions: Vec<String>,
        tables: Vec<Table>,
        foreign_keys: Vec<ForeignKey>,
        ?
        more_foreign_keys: usize,
        schemas: Vec<String>,
        enums: Vec<Enum>,
        views: Vec<View>,
        virtual_tables: Vec<View>,
        warnings: Vec<Warning>,
        more_warnings: usize,
        missing_tables: Vec<String>,
        message: Option<&'static str>,
    }

    struct Table {
        name: String,
        primary_key: Option<Names>,
        columns: Vec<Column>,
        indexes: Vec<Index>,
        ?
        comment: Option<String>,
        check_constraints: Vec<Constraint>,
        unique_constraints: Vec<Constraint>,
        exclusion_constraints: Vec<Constraint>,
        database: Option<String>,
        partition_by: Option<String>,
        partitions: Vec<String>,
        pending: Vec<Pending>,
        models: Vec<Model>,
        associations: Vec<Association>,
    }

    /// What a migration that the dump lacks will do.
    struct Pending {
        change: String,
        ?
        at: Option<String>,
    }

    struct Enum {
        name: String,
        values: Vec<String>,
    }

    struct View {
        name: String,
        ?
        materialized: bool,
        indexes: Vec<Index>,
        sql: String,
        models: Vec<Model>,
        associations: Vec<Association>,
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Contents {
    TablesOnly,
    WithModels,
    /// They were asked for and do not fit, which the answer says.
    ModelsLeftOut,
}

/// Nothing if the tables do not fit.
pub(super) fn full(selection: &Selection, contents: Contents, limit: usize) -> Option<Full> {
    let all_tables = Tables::of(selection.document);
    let selected: Vec<&TableRef> =
        selection.tables().iter().filter_map(|(_, table)| all_tables.get(&table.id)).collect();
    let ids: FxHashSet<&TableId> = selected.iter().map(|table| &table.id).collect();
    let models = (contents == Contents::WithModels).then(|| Models::new(selection.document, &all_tables, &ids));
    let tables = all_if_they_fit(selected.iter().map(|table| Table::of(table, selection, models.as_ref())), limit)?;
    let (rails, warnings) = (selection.connection.rails(), warnings::bounded(selection));
    let mut body = Body {
        extensions: rails.extensions.clone(),
        tables,
        foreign_keys: foreign_keys_from_and_to(&ids, &all_tables),
        more_foreign_keys: 0,
        schemas: rails.schemas.clone(),
        enums: enum_types(selection, &selected),
        views: Vec::new(),
        virtual_tables: Vec::new(),
        warnings: warnings.listed,
        more_warnings: warnings.left_out,
        missing_tables: selection.missing_tables(),
        message: (contents == Contents::ModelsLeftOut).then_some(MODELS_ARE_LEFT_OUT),
    };
    if selection.is_whole_database() {
        body.views = rails.views.iter().map(View::of).collect();
        body.virtual_tables = rails.virtual_tables.iter().map(View::of_virtual_table).collect();
    }
    for named in &selection.named {
        let in_detail = |view: View, sql: &str| view.in_detail(sql, named.connection, models.as_ref());
        match named.relation {
            Relation::Table(_) => {}
            Relation::View(view) => body.views.push(in_detail(View::of(view), &view.sql)),
            Relation::Virtual(table) => body.virtual_tables.push(in_detail(View::of_virtual_table(table), &table.sql)),
        }
    }
    Some(Full { origin: selection.origin(), body })
}

impl Full {
    /// Keeps the tables' own foreign keys, and as many of the others as fit.
    pub(super) fn with_fewer_incoming_keys(mut self, limit: usize) -> Self {
        let is_own = |key: &ForeignKey| self.body.tables.iter().any(|table| table.name == key.from_table);
        let (own, mut incoming) = std::mem::take(&mut self.body.foreign_keys).into_iter().partition(is_own);
        self.body.foreign_keys = own;
        self.body.message = Some(KEYS_ARE_LEFT_OUT);
        self.body.more_foreign_keys = cut(&mut incoming, limit.saturating_sub(compact(&self).len() + BYTES_FOR_COUNT));
        self.body.foreign_keys.extend(incoming);
        self
    }
}

fn foreign_keys_from_and_to(ids: &FxHashSet<&TableId>, tables: &Tables) -> Vec<ForeignKey> {
    let mut keys = Vec::new();
    for table in tables.iter() {
        let is_selected = ids.contains(&table.id);
        let concerned = table.foreign_keys.iter().filter(|key| is_selected || ids.contains(&key.foreign_table));
        keys.extend(concerned.map(|key| ForeignKey::of(tables, table, key)));
    }
    keys
}

/// All of a whole database's, and otherwise those that the tables use.
fn enum_types(selection: &Selection, tables: &[&TableRef]) -> Vec<Enum> {
    let all = selection.connection.rails().enums.iter();
    if selection.is_whole_database() {
        return all.map(Enum::of).collect();
    }
    let used: FxHashSet<&str> =
        tables.iter().flat_map(|table| &table.columns).filter_map(document::Column::enum_name).collect();
    all.filter(|enum_type| used.contains(&*enum_type.name)).map(Enum::of).collect()
}

/// The models and associations of the selected tables.
struct Models<'a> {
    document: &'a Document,
    by_table: FxHashMap<&'a TableId, Vec<&'a document::Model>>,
    relationships: FxHashMap<&'a TableId, Vec<&'a Relationship>>,
    describer: Describer<'a>,
}

impl<'a> Models<'a> {
    fn new(document: &'a Document, tables: &'a Tables, selected: &FxHashSet<&TableId>) -> Self {
        let models = document.models.iter().flat_map(|model| model.tables.iter().map(move |table| (table, model)));
        let relationships = document.relationships.iter().map(|relationship| (&relationship.table, relationship));
        Self {
            document,
            by_table: group(models.filter(|(table, _)| selected.contains(table))),
            relationships: group(relationships.filter(|(table, _)| selected.contains(table))),
            describer: Describer::new(document, tables),
        }
    }

    fn associations<'m>(
        &self,
        associations: impl Iterator<Item = document::Association<'m>>,
        name: &str,
        connection: &Connection,
        models: &[Model],
    ) -> Vec<Association> {
        let dialect = Dialect::of_driver(connection.driver_name());
        let owner = Owner { name, dialect, has_several_models: models.len() > 1 };
        associations.map(|association| self.describer.describe(association, owner)).collect()
    }
}

impl Table {
    fn of(table: &TableRef, selection: &Selection, models: Option<&Models>) -> Self {
        let (name, rails) = (table.full_name(), table.rails());
        let indexes = table.indexes.iter().filter(|index| !index.is_implied());
        let constraints =
            |kind| table.constraints.iter().filter(|constraint| constraint.kind == kind).map(Constraint::of).collect();
        let mut described = Self {
            name: name.to_string(),
            primary_key: (!table.primary_key.is_empty()).then(|| Names::of(&table.primary_key)),
            columns: table.columns.iter().map(|column| Column::of(table.connection, table, column)).collect(),
            indexes: indexes.map(|index| Index::of(&name, index)).collect(),
            comment: table.comment.clone(),
            check_constraints: constraints(ConstraintKind::Check),
            unique_constraints: constraints(ConstraintKind::Unique),
            exclusion_constraints: rails.exclusion_constraints.iter().map(Constraint::of_exclusion).collect(),
            database: selection.database_to_name(table.connection),
            partition_by: rails.partition_by.clone(),
            partitions: rails.partitions.iter().map(|partition| partition.name.clone()).collect(),
            pending: table.connection.rails().pending_on(&name).map(Pending::of).collect(),
            models: Vec::new(),
            associations: Vec::new(),
        };
        if let Some(models) = models {
            let on_table = models.by_table.get(&table.id).into_iter().flatten();
            described.models = on_table.map(|model| Model::of(model, Some(table))).collect();
            let relationships = models.relationships.get(&table.id).into_iter().flatten().copied();
            described.associations =
                models.associations(relationships.map(Into::into), &name, table.connection, &described.models);
        }
        described
    }
}

impl View {
    fn of(view: &rails::View) -> Self {
        let indexes = view.indexes.iter().map(|index| Index::of(&view.name, index)).collect();
        Self { name: view.name.clone(), materialized: view.materialized, indexes, ..Self::default() }
    }

    fn of_virtual_table(table: &rails::Definition) -> Self {
        Self { name: table.name.clone(), ..Self::default() }
    }

    /// With what only a view that was asked for by name shows.
    fn in_detail(mut self, sql: &str, connection: &Connection, models: Option<&Models>) -> Self {
        self.sql = sql.into();
        if let Some(models) = models {
            let all = models.document.models.iter();
            let on_view: Vec<_> = all.filter(|model| model.is_on_view(&connection.name, &self.name)).collect();
            self.models = on_view.iter().map(|model| Model::of(model, None)).collect();
            let associations = on_view.into_iter().flat_map(document::Association::kept_on);
            self.associations = models.associations(associations, &self.name, connection, &self.models);
        }
        self
    }
}

impl Pending {
    fn of(pending: &rails::PendingChange) -> Self {
        Self { change: pending.change.clone(), at: pending.source.as_ref().map(ToString::to_string) }
    }
}

impl Enum {
    pub(super) fn of(enum_type: &rails::EnumType) -> Self {
        Self { name: enum_type.name.clone(), values: enum_type.values.clone() }
    }
}
