//! Search by a part of a table's or a column's name.

use std::borrow::Cow;

use rustc_hash::FxHashMap;
use serde::Serialize;

use super::columns::Column;
use super::selection::{Origin, Selection};
use super::warnings;
use crate::document::{Connection, Document, OwnerKind, Table, TableId, group, rails};
use crate::query::Warning;
use crate::query::bounds::all_if_they_fit;
use crate::query::lookup::Lookup;
use crate::text::{casefold, clip};

const NOTHING_MATCHES: &str =
    "No table, column or attribute name holds this text. Try a shorter part, or no arguments for the overview.";

#[derive(Debug, Serialize)]
pub(crate) struct Search {
    #[serde(flatten)]
    pub origin: Origin,
    #[serde(flatten)]
    pub body: Body,
}

answers! {
    struct Body {
        search: String,
        match_count: usize,
        matches: Vec<Match>,
        ?
        views: Vec<String>,
        warnings: Vec<Warning>,
        more_warnings: usize,
        missing_tables: Vec<String>,
        hint: Option<&'static str>,
    }

    struct Match {
        table: String,
        columns: Vec<Column>,
        ?
        table_name_match: bool,
        column_names: Vec<String>,
        attributes: Vec<Attribute>,
        database: Option<String>,
    }

    /// A stored attribute or an alias.
    struct Attribute {
        name: String,
        model: String,
        ?
        stored_in: Option<String>,
        alias_of: Option<String>,
    }
}

/// The text that is searched for, in any case.
struct Needle<'a>(Cow<'a, str>);

impl Needle<'_> {
    fn is_in(&self, name: &str) -> bool {
        casefold(name).contains(&*self.0)
    }

    /// By their tables.
    fn attributes<'d>(&self, document: &'d Document) -> FxHashMap<&'d TableId, Vec<Attribute>> {
        let mut found = Vec::new();
        for (model, table) in document.models.iter().filter_map(|model| Some((model, model.tables.first()?))) {
            let named = |own: &rails::Attribute| Attribute {
                name: own.name.clone(),
                model: model.class_name.clone(),
                ..Attribute::default()
            };
            let rails = model.rails();
            let stored = rails.stored.iter().map(|own| Attribute { stored_in: own.column.clone(), ..named(own) });
            let aliases = rails.aliases.iter().map(|own| Attribute { alias_of: own.column.clone(), ..named(own) });
            found.extend(stored.chain(aliases).filter(|own| self.is_in(&own.name)).map(|own| (table, own)));
        }
        group(found)
    }

    fn is_in_table(&self, connection: &Connection, table: &Table) -> bool {
        self.is_in(&connection.name_of(table)) || table.columns.iter().any(|column| self.is_in(&column.name))
    }
}

/// Nothing if the matches do not fit.
pub(super) fn search(selection: &Selection, lookup: &Lookup, text: &str, limit: usize) -> Option<Search> {
    let needle = Needle(casefold(text));
    let mut tables = Vec::new();
    let mut views = Vec::new();
    if selection.is_whole_database() {
        for connection in lookup.connections().iter().copied().filter(|connection| is_searched(connection, selection)) {
            let rails = connection.rails();
            tables.extend(connection.tables.iter().map(|table| (connection, &**table)));
            views.extend(rails.views.iter().map(|view| &view.name));
            views.extend(rails.virtual_tables.iter().map(|table| &table.name));
        }
    } else {
        tables = selection.tables();
    }
    let mut attributes = needle.attributes(selection.document);
    tables.retain(|(connection, table)| needle.is_in_table(connection, table) || attributes.contains_key(&table.id));
    let matches = tables.iter().map(|(connection, table)| Match {
        attributes: attributes.remove(&table.id).unwrap_or_default(),
        ..Match::of(connection, table, &needle, selection)
    });
    let matches = all_if_they_fit(matches, limit)?;
    let warnings = warnings::bounded(selection);
    let views: Vec<String> = views.into_iter().filter(|name| needle.is_in(name)).cloned().collect();
    let body = Body {
        search: clip(text, 200),
        match_count: matches.len(),
        hint: (matches.is_empty() && views.is_empty()).then_some(NOTHING_MATCHES),
        matches,
        views,
        warnings: warnings.listed,
        more_warnings: warnings.left_out,
        missing_tables: selection.missing_tables(),
    };
    Some(Search { origin: selection.origin(), body })
}

/// The queue, cache and cable databases would answer every search for `id` or `key`.
fn is_searched(connection: &Connection, selection: &Selection) -> bool {
    connection.id == selection.connection.id
        || connection.tables.iter().any(|table| table.owner.kind != OwnerKind::Framework)
}

impl Match {
    fn of(connection: &Connection, table: &Table, needle: &Needle, selection: &Selection) -> Self {
        let name = connection.name_of(table);
        let table_name_match = needle.is_in(&name);
        let columns = table.columns.iter().filter(|column| needle.is_in(&column.name));
        let all_column_names = || table.columns.iter().map(|column| column.name.clone()).collect();
        Self {
            table: name.into(),
            columns: columns.map(|column| Column::brief(table, column)).collect(),
            table_name_match,
            column_names: if table_name_match { all_column_names() } else { Vec::new() },
            attributes: Vec::new(),
            database: selection.database_to_name(connection),
        }
    }
}
