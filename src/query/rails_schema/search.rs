//! Search by a part of a table's or a column's name.

use serde::Serialize;

use super::{Column, Origin, Selection, Warning, warnings};
use crate::document::{Connection, OwnerKind};
use crate::query::bounds::{cut, fit};
use crate::query::lookup::Lookup;
use crate::text::{casefold, clip};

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
        database: Option<String>,
    }
}

/// Nothing if the matches do not fit.
pub(super) fn search(selection: &Selection, lookup: &Lookup, text: &str, limit: usize) -> Option<Search> {
    let needle = casefold(text);
    let has = |name: &str| casefold(name).contains(&*needle);
    // The queue, cache and cable databases would answer every search for `id` or `key`.
    let is_apps = |c: &&&Connection| {
        c.id == selection.connection.id || c.tables.iter().any(|table| table.owner.kind != OwnerKind::Framework)
    };
    let searched: Vec<&Connection> =
        lookup.connections().iter().filter(|_| selection.named.is_none()).filter(is_apps).copied().collect();
    let mut tables: Vec<_> = searched
        .iter()
        .flat_map(|&connection| connection.tables.iter().map(move |table| (connection, &**table)))
        .collect();
    tables.extend(selection.named.iter().flat_map(|_| selection.tables()));
    tables.retain(|(connection, table)| {
        has(&connection.name_of(table)) || table.columns.iter().any(|column| has(&column.name))
    });
    let matches = tables.iter().map(|(connection, table)| {
        let name = connection.name_of(table);
        Match {
            columns: table
                .columns
                .iter()
                .filter(|column| has(&column.name))
                .map(|column| Column::brief(table, column))
                .collect(),
            table_name_match: has(&name),
            column_names: table.columns.iter().filter(|_| has(&name)).map(|column| column.name.clone()).collect(),
            database: selection.database(connection),
            table: name.into(),
        }
    });
    let matches = Some(fit(matches, limit)).filter(|matches| matches.len() == tables.len())?;
    let others = searched
        .iter()
        .flat_map(|c| c.rails().views.iter().map(|v| &v.name).chain(c.rails().virtual_tables.iter().map(|v| &v.name)));
    let mut warnings = selection.warnings();
    let body = Body {
        search: clip(text, 200),
        match_count: matches.len(),
        hint: matches.is_empty().then_some(
            "No table or column name holds this text. Try a shorter part, or no arguments for the overview.",
        ),
        matches,
        views: others.filter(|name| has(name)).cloned().collect(),
        more_warnings: cut(&mut warnings, warnings::BUDGET),
        warnings,
        missing_tables: selection.missing.clone(),
    };
    Some(Search { origin: Origin::of(selection.connection), body })
}
