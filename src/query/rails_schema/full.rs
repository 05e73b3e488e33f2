//! Tables in full.

use serde::Serialize;

use super::keys::{self, Constraint};
use super::models::{self, Model};
use super::{Association, Column, ForeignKey, Index, Names, Origin, Selection, Warning, warnings};
use crate::document::{self, Connection, ConstraintKind, rails};
use crate::query::bounds::{cut, fit};
use crate::query::lookup::Relation;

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
        models: Vec<Model>,
        associations: Vec<Association>,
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

impl Enum {
    pub(super) fn of(found: &rails::EnumType) -> Self {
        Self { name: found.name.clone(), values: found.values.clone() }
    }
}

fn view(view: &rails::View) -> View {
    let indexes = view.indexes.iter().map(|index| Index::of(&view.name, index)).collect();
    View { name: view.name.clone(), materialized: view.materialized, indexes, ..View::default() }
}

fn table(selection: &Selection, connection: &Connection, table: &document::Table) -> Table {
    let (name, rails) = (connection.name_of(table), table.rails());
    let of_kind = |kind| table.constraints.iter().filter(|found| found.kind == kind).map(Constraint::of).collect();
    Table {
        primary_key: (!table.primary_key.is_empty()).then(|| Names::of(&table.primary_key)),
        columns: table.columns.iter().map(|column| Column::of(connection, table, column)).collect(),
        indexes: table
            .indexes
            .iter()
            .filter(|index| !index.is_implied())
            .map(|index| Index::of(&name, index))
            .collect(),
        comment: table.comment.clone(),
        check_constraints: of_kind(ConstraintKind::Check),
        unique_constraints: of_kind(ConstraintKind::Unique),
        exclusion_constraints: rails.exclusion_constraints.iter().map(Constraint::of_exclusion).collect(),
        database: selection.database(connection),
        partition_by: rails.partition_by.clone(),
        partitions: rails.partitions.iter().map(|partition| partition.name.clone()).collect(),
        name: name.into(),
        ..Table::default()
    }
}

/// Nothing if the tables do not fit. Models come only with tables that were asked for, and `with_models`.
pub(super) fn full(selection: &Selection, with_models: bool, limit: usize) -> Option<Full> {
    let (rails, selected, is_all) = (selection.connection.rails(), selection.tables(), selection.named.is_none());
    let models = (with_models && !is_all).then(|| models::Describer::new(selection.document));
    let tables = selected.iter().map(|(connection, found)| {
        let (models, associations) = models.as_ref().map(|models| models.of_table(found)).unwrap_or_default();
        Table { models, associations, ..table(selection, connection, found) }
    });
    let tables = Some(fit(tables, limit)).filter(|tables| tables.len() == selected.len())?;
    let ids: rustc_hash::FxHashSet<_> = selected.iter().map(|(_, table)| &table.id).collect();
    let foreign_keys = selection.document.tables().flat_map(|(connection, table)| {
        let concerned =
            table.foreign_keys.iter().filter(|key| ids.contains(&table.id) || ids.contains(&key.foreign_table));
        concerned.map(move |key| keys::foreign_key(connection, table, key))
    });
    let used = |found: &&rails::EnumType| {
        is_all
            || selected
                .iter()
                .flat_map(|(_, table)| &table.columns)
                .any(|c| c.r#enum.as_ref().and_then(|e| e.name.as_ref()) == Some(&found.name))
    };
    let mut warnings = selection.warnings();
    let mut body = Body {
        extensions: rails.extensions.clone(),
        tables,
        foreign_keys: foreign_keys.collect(),
        schemas: rails.schemas.clone(),
        enums: rails.enums.iter().filter(used).map(Enum::of).collect(),
        views: rails.views.iter().filter(|_| is_all).map(view).collect(),
        virtual_tables: rails
            .virtual_tables
            .iter()
            .filter(|_| is_all)
            .map(|t| View { name: t.name.clone(), ..View::default() })
            .collect(),
        more_warnings: cut(&mut warnings, warnings::BUDGET),
        warnings,
        missing_tables: selection.missing.clone(),
        message: (!with_models).then_some(
            "Models and associations are left out for size. Ask for one table, or use schema_get_relationships.",
        ),
    };
    for named in selection.named.iter().flatten() {
        let (list, mut described) = match named.relation {
            Relation::Table(_) => continue,
            Relation::View(found) => (&mut body.views, View { sql: found.sql.clone(), ..view(found) }),
            Relation::Virtual(found) => {
                (&mut body.virtual_tables, View { name: found.name.clone(), sql: found.sql.clone(), ..View::default() })
            }
        };
        (described.models, described.associations) =
            models.as_ref().map(|m| m.of_view(named.connection, &described.name)).unwrap_or_default();
        list.push(described);
    }
    Some(Full { origin: Origin::of(selection.connection), body })
}
