//! The overview: every table in a few words.

use serde::Serialize;

use super::full::Enum;
use super::{Names, Origin, Selection, Warning, warnings};
use crate::document::{Connection, Table, compact};
use crate::query::bounds::{cut, fit};

const HINT: &str = "Pass table: \"users\" (or several) for columns, indexes, foreign keys and associations, search: \"email\" \
                    to find tables and columns, or detail: \"full\" for everything.";

#[derive(Debug, Serialize)]
pub(crate) struct Overview {
    #[serde(flatten)]
    pub origin: Origin,
    #[serde(flatten)]
    pub body: Body,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(untagged)]
pub(crate) enum Key {
    /// Always false.
    None(bool),
    Columns(Names),
}

answers! {
    struct Body {
        detail: &'static str,
        table_count: usize,
        hint: &'static str,
        tables: Vec<Summary>,
        ?
        warnings: Vec<Warning>,
        more_warnings: usize,
        enums: Vec<Enum>,
        more_enums: usize,
        views: Vec<String>,
        more_views: usize,
        virtual_tables: Vec<String>,
        more_virtual_tables: usize,
        databases: Vec<String>,
        more_databases: usize,
        missing_tables: Vec<String>,
        truncated: bool,
        message: Option<String>,
        next_offset: Option<usize>,
    }

    struct Summary {
        name: String,
        columns: usize,
        ?
        primary_key: Option<Key>,
        references: Vec<String>,
    }
}

fn summary(connection: &Connection, table: &Table) -> Summary {
    let mut references: Vec<String> =
        table.foreign_keys.iter().map(|key| super::keys::target(connection, key)).collect();
    references.sort_unstable();
    references.dedup();
    let primary_key = match &table.primary_key[..] {
        [] => Some(Key::None(false)),
        [id] if id == "id" => None,
        columns => Some(Key::Columns(Names::of(columns))),
    };
    Summary { name: connection.name_of(table).into(), columns: table.columns.len(), primary_key, references }
}

/// `message` says what this overview stands in for.
pub(super) fn overview(selection: &Selection, offset: usize, message: Option<String>, limit: usize) -> Overview {
    let (rails, tables, is_all) = (selection.connection.rails(), selection.tables(), selection.named.is_none());
    // The lists beside the tables come once, on the first page.
    let in_full = is_all && offset == 0;
    let databases = &selection.document.connections;
    let mut body = Body {
        detail: "overview",
        table_count: tables.len(),
        hint: HINT,
        warnings: selection.warnings(),
        enums: rails.enums.iter().filter(|_| in_full).map(Enum::of).collect(),
        views: rails.views.iter().filter(|_| in_full).map(|view| view.name.clone()).collect(),
        virtual_tables: rails.virtual_tables.iter().filter(|_| in_full).map(|table| table.name.clone()).collect(),
        databases: databases.iter().filter(|_| databases.len() > 1).map(|connection| connection.name.clone()).collect(),
        missing_tables: selection.missing.clone(),
        truncated: message.is_some(),
        message,
        ..Body::default()
    };
    let origin = Origin::of(selection.connection);
    let summaries = || tables.iter().skip(offset).map(|(connection, table)| summary(connection, table));
    let room = |body: &Body| {
        if limit == usize::MAX { limit } else { limit.saturating_sub(compact(&(&origin, body)).len() + 200) }
    };
    if limit != usize::MAX {
        body.more_warnings = cut(&mut body.warnings, warnings::BUDGET);
    }
    let (mut listed, wanted) = (fit(summaries(), room(&body)), tables.len().saturating_sub(offset));
    if listed.len() < wanted || room(&body) == 0 {
        body.more_enums = cut(&mut body.enums, 10_000);
        body.more_views = cut(&mut body.views, 6_000);
        body.more_virtual_tables = cut(&mut body.virtual_tables, 2_000);
        body.more_databases = cut(&mut body.databases, 2_000);
        cut(&mut body.missing_tables, 2_000);
        listed = fit(summaries(), room(&body));
    }
    if listed.len() < wanted {
        (body.truncated, body.next_offset) = (true, Some(offset + listed.len().max(1)));
        body.message.get_or_insert_with(|| {
            "Not every table fits. Pass next_offset as offset for the rest, or use search.".into()
        });
    }
    Overview { origin, body: Body { tables: listed, ..body } }
}
