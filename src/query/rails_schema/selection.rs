//! What a request is about: a whole database, or the tables and views that it names.

use indexmap::IndexSet;

use super::request::Request;
use crate::document::{Connection, Document, Table, rails};
use crate::query::Failure;
use crate::query::lookup::{Lookup, Named};
use crate::text::clip;

/// Each costs a pass over the tables, and no answer could hold so many.
const MOST_NAMES: usize = 1_000;

answers! {
    /// Where an answer comes from.
    struct Origin {
        source: Option<String>,
        version: Option<String>,
        ?
        note: Option<&'static str>,
    }
}

pub(super) struct Selection<'a> {
    pub document: &'a Document,
    /// The database that the answer names as its source.
    pub connection: &'a Connection,
    /// Empty for the whole database.
    pub named: Vec<Named<'a>>,
    /// The names that mean nothing.
    pub missing: Vec<&'a str>,
    primary: Option<&'a Connection>,
}

impl<'a> Selection<'a> {
    pub(super) fn new(document: &'a Document, lookup: &Lookup<'a>, request: &'a Request) -> Result<Self, Failure> {
        let mut named: Vec<Named> = Vec::new();
        let mut missing = Vec::new();
        for name in requested_names(lookup, request)? {
            match lookup.find(name) {
                Some(found) if named.iter().any(|known| known.is_same_as(&found)) => {}
                Some(found) => named.push(found),
                None => missing.push(name),
            }
        }
        let first_choice = lookup.connections()[0];
        let connection = match named.first() {
            Some(first) if named.iter().all(|found| found.connection.id != first_choice.id) => first.connection,
            _ => first_choice,
        };
        Ok(Self { document, connection, named, missing, primary: document.primary() })
    }

    pub(super) fn is_whole_database(&self) -> bool {
        self.named.is_empty()
    }

    pub(super) fn tables(&self) -> Vec<(&'a Connection, &'a Table)> {
        if self.is_whole_database() {
            return self.connection.tables.iter().map(|table| (self.connection, &**table)).collect();
        }
        self.named.iter().filter_map(|found| Some((found.connection, found.table()?))).collect()
    }

    pub(super) fn missing_tables(&self) -> Vec<String> {
        self.missing.iter().map(|name| clip(name, 200)).collect()
    }

    /// A table says its database when that is not the primary one.
    pub(super) fn database_to_name(&self, connection: &Connection) -> Option<String> {
        self.primary.is_some_and(|primary| primary.id != connection.id).then(|| connection.name.clone())
    }

    pub(super) fn origin(&self) -> Origin {
        let rails = self.connection.rails();
        let has_sql_types = rails.format != Some(rails::Format::Ruby) && !self.connection.tables.is_empty();
        let note = has_sql_types.then_some("Column types are raw SQL.");
        Origin { source: rails.dump.clone(), version: rails.version.clone(), note }
    }
}

fn requested_names<'a>(lookup: &Lookup, request: &'a Request) -> Result<IndexSet<&'a str>, String> {
    let mut names = Vec::new();
    for text in &request.tables {
        // A table's own name may have a comma.
        if text.contains(',') && lookup.find(text.trim()).is_none() {
            names.extend(text.split(','));
        } else {
            names.push(&**text);
        }
        if names.len() > MOST_NAMES {
            return Err(format!("table takes at most {MOST_NAMES} names"));
        }
    }
    Ok(names.into_iter().map(str::trim).filter(|name| !name.is_empty()).collect())
}
