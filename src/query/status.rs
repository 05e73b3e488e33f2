//! `rails_status`: what the server has read, and within which limits.

use std::collections::BTreeMap;

use super::bounds::{Omitted, bounded};
use super::{Answer, Tool};
use crate::document::{Connection, Document, Driver, Feature, State};
use crate::limits;

answers! {
    struct Status {
        version: &'static str,
        mode: &'static str,
        rails_version: Option<String>,
        databases: Vec<Database>,
        models: usize,
        tools: Vec<Tool>,
        limits: BTreeMap<&'static str, u64>,
        ?
        problem: Option<String>,
        omitted: Omitted,
    }

    struct Database {
        name: String,
        adapter: Option<Driver>,
        dump: Option<String>,
        version: Option<String>,
        tables: usize,
        complete: bool,
        ?
        gaps: BTreeMap<Feature, State>,
        pending_migrations: usize,
    }
}

fn database(connection: &Connection) -> Database {
    let features = connection.coverage().into_iter().flat_map(|coverage| &coverage.features);
    Database {
        name: connection.name.clone(),
        adapter: connection.driver.clone(),
        dump: connection.rails().dump.clone(),
        version: connection.rails().version.clone(),
        tables: connection.tables.len(),
        complete: connection.coverage().is_some_and(|coverage| coverage.complete),
        gaps: features.filter(|(_, state)| !state.is_whole()).map(|(feature, state)| (*feature, *state)).collect(),
        pending_migrations: connection.rails().pending_migrations().count(),
    }
}

/// It answers even when the app cannot be read, and then says why.
pub(crate) fn answer(document: Result<&Document, &crate::Error>, is_pinned: bool, tools: Vec<Tool>) -> Answer {
    let status = Status {
        version: env!("CARGO_PKG_VERSION"),
        mode: if is_pinned { "snapshot" } else { "root" },
        rails_version: document.ok().and_then(|document| document.extensions.rails.rails_version.clone()),
        databases: document.iter().flat_map(|document| &document.connections).map(database).collect(),
        models: document.map_or(0, |document| document.models.len()),
        tools,
        limits: BTreeMap::from([
            ("answer_bytes", limits::ANSWER_BYTES as u64),
            ("document_bytes", limits::DOCUMENT_BYTES),
            ("model_files", limits::MODEL_FILES as u64),
            ("nesting", limits::NESTING as u64),
            ("parse_seconds", limits::PARSE_TIME.as_secs()),
            ("ruby_file_bytes", limits::TEXT_BYTES),
            ("sql_file_bytes", limits::SQL_BYTES),
        ]),
        problem: document.err().map(ToString::to_string),
        omitted: Omitted::default(),
    };
    bounded(status, |status, budget| status.omitted.cut("databases", &mut status.databases, budget))
}
