//! The overview: every table in a few words.

use itertools::Itertools;
use serde::{Serialize, Serializer};

use super::full::Enum;
use super::hubs::{Hub, hubs};
use super::keys::{Names, referenced_name};
use super::selection::{Origin, Selection};
use super::warnings::{self, Warnings};
use crate::document::{Connection, Table, TableId, Tables, compact};
use crate::query::Warning;
use crate::query::bounds::{UNLIMITED, cut, fit};

const HINT: &str = "Pass table: \"users\" (or several) for columns, indexes, foreign keys and associations, \
                    search: \"email\" to find tables and columns, or detail: \"full\" for everything.";

const MORE_TABLES: &str = "Not every table fits. Pass next_offset as offset for the rest, or use search.";
/// Kept free for what is set once the tables are listed.
const BYTES_FOR_PAGING: usize = 204;

#[derive(Debug, Serialize)]
pub(crate) struct Overview {
    #[serde(flatten)]
    pub origin: Origin,
    #[serde(flatten)]
    pub body: Body,
    /// One for each of the tables, since a name alone may be in several databases.
    #[serde(skip)]
    pub table_ids: Vec<TableId>,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum PrimaryKey {
    /// Written as `false`.
    None,
    Columns(Names),
}

impl Serialize for PrimaryKey {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::None => serializer.serialize_bool(false),
            Self::Columns(names) => names.serialize(serializer),
        }
    }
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
        hubs: Vec<Hub>,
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
        primary_key: Option<PrimaryKey>,
        references: Vec<String>,
    }
}

impl Summary {
    fn of(connection: &Connection, table: &Table, tables: &Tables) -> Self {
        let references = table.foreign_keys.iter().map(|key| referenced_name(tables, key)).sorted().dedup().collect();
        let primary_key = match &table.primary_key[..] {
            [] => Some(PrimaryKey::None),
            [usual] if usual == "id" => None,
            columns => Some(PrimaryKey::Columns(Names::of(columns))),
        };
        Self { name: connection.name_of(table).into(), columns: table.columns.len(), primary_key, references }
    }
}

/// `message` says what this overview stands in for.
pub(super) fn overview(selection: &Selection, offset: usize, message: Option<String>, limit: usize) -> Overview {
    let (selected, all_tables) = (selection.tables(), Tables::of(selection.document));
    let body = Body { table_count: selected.len(), truncated: message.is_some(), message, ..Body::default() };
    let mut overview = Overview { origin: selection.origin(), body, table_ids: Vec::new() };
    overview.body.add_all_but_tables(selection, offset, limit);

    let on_page = selected.get(offset..).unwrap_or_default();
    let summaries = || on_page.iter().map(|(connection, table)| Summary::of(connection, table, &all_tables));
    let room = overview.room_for_tables(limit);
    let mut listed = fit(summaries(), room);
    if listed.len() < on_page.len() || room == 0 {
        overview.body.cut_all_but_tables();
        listed = fit(summaries(), overview.room_for_tables(limit));
    }
    let body = &mut overview.body;
    if listed.len() < on_page.len() {
        body.truncated = true;
        // A table too large for any page is passed over.
        body.next_offset = Some(offset + listed.len().max(1));
        body.message.get_or_insert_with(|| MORE_TABLES.into());
    }
    overview.table_ids = on_page.iter().take(listed.len()).map(|(_, table)| table.id.clone()).collect();
    body.tables = listed;
    overview
}

impl Overview {
    fn room_for_tables(&self, limit: usize) -> usize {
        if limit == UNLIMITED { limit } else { limit.saturating_sub(compact(self).len() + BYTES_FOR_PAGING) }
    }
}

impl Body {
    fn add_all_but_tables(&mut self, selection: &Selection, offset: usize, limit: usize) {
        self.detail = "overview";
        self.hint = HINT;
        self.missing_tables = selection.missing_tables();
        if limit == UNLIMITED {
            self.warnings = warnings::all(selection);
        } else {
            Warnings { listed: self.warnings, left_out: self.more_warnings } = warnings::bounded(selection);
        }
        if let several @ [_, _, ..] = &selection.document.connections[..] {
            self.databases = several.iter().map(|connection| connection.name.clone()).collect();
        }
        // These come once, on the first page.
        if selection.is_whole_database() && offset == 0 {
            let rails = selection.connection.rails();
            self.hubs = hubs(selection.connection);
            self.enums = rails.enums.iter().map(Enum::of).collect();
            self.views = rails.views.iter().map(|view| view.name.clone()).collect();
            self.virtual_tables = rails.virtual_tables.iter().map(|table| table.name.clone()).collect();
        }
    }

    fn cut_all_but_tables(&mut self) {
        self.more_enums = cut(&mut self.enums, 10_000);
        self.more_views = cut(&mut self.views, 6_000);
        self.more_virtual_tables = cut(&mut self.virtual_tables, 2_000);
        self.more_databases = cut(&mut self.databases, 2_000);
        cut(&mut self.missing_tables, 2_000);
    }
}
