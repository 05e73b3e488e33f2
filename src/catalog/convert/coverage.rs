//! How much of each feature a connection's tables can be trusted to show.

use std::collections::BTreeSet;

use strum::IntoEnumIterator;

use crate::catalog::problem::Problem;
use crate::catalog::state::Catalog;
use crate::document::{Connection, Coverage, Coverages, Extensions, Feature, State};
use crate::sql::{Dialect, Engine};

/// A database of which nothing has been read.
pub(crate) fn without_tables(name: &str, engine: Option<Engine>) -> Connection {
    let features = Feature::iter().map(|feature| (feature, State::Unavailable)).collect();
    Connection {
        coverage: Coverages { database: None, declared: Some(Coverage { complete: false, features, schemas: None }) },
        default_schema: None,
        // The contract has no word for ClickHouse.
        driver: engine
            .filter(|engine| *engine != Engine::ClickHouse)
            .and_then(|engine| engine.to_string().parse().ok()),
        extensions: Extensions::default(),
        id: name.into(),
        name: name.into(),
        tables: Vec::new(),
    }
}

pub(super) fn set_features(connection: &mut Connection, catalog: &Catalog, problems: &[Problem]) {
    use Feature::{ColumnTypes, Comments, IncludedColumns, IndexPredicates, Models, Relationships};
    let knows_types = catalog.dialect() != Dialect::Unknown || catalog.engine == Some(Engine::SqlServer);
    for feature in Feature::iter() {
        let state = match (catalog.dialect(), feature) {
            (_, Models | Relationships) => State::Unavailable,
            (Dialect::Sqlite, Comments | IncludedColumns) | (Dialect::MySql, IncludedColumns | IndexPredicates) => {
                State::NotApplicable
            }
            (_, ColumnTypes) if !knows_types => State::Partial,
            _ if problems.iter().any(|problem| problem.cause.loss().includes(feature)) => State::Partial,
            _ => State::Complete,
        };
        connection.set_coverage(feature, state);
    }
}

pub(super) fn set_schemas(connection: &mut Connection, catalog: &Catalog) {
    let of_tables = connection.tables.iter().filter_map(|table| table.schema.as_ref());
    let mut schemas: BTreeSet<String> = catalog.schemas.iter().chain(of_tables).cloned().collect();
    let default = catalog.default_schema().filter(|_| catalog.engine.is_some() || !schemas.is_empty());
    connection.default_schema = default.map(Into::into);
    schemas.extend(connection.default_schema.clone());
    if let Some(coverage) = &mut connection.coverage.declared {
        coverage.schemas = (!schemas.is_empty()).then(|| schemas.into_iter().collect());
    }
}
