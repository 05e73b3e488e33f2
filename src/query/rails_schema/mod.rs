//! `rails_schema`: the overview, tables in full, and search. `docs/mcp.md` lists every key.

mod columns;
mod full;
mod keys;
mod models;
mod overview;
mod search;
mod warnings;

use serde::Serialize;
use serde_json::Value;

pub(crate) use columns::{Column, Json};
pub(crate) use full::{Full, Table};
pub(crate) use keys::{ForeignKey, Index, Names};
pub(crate) use models::{Association, condition};
pub(crate) use overview::{Key, Overview};
pub(crate) use search::Search;
pub(crate) use warnings::Warning;

use super::lookup::{Lookup, Named};
use super::{Answer, Arguments, Failure};
use crate::document::{Connection, Document, compact, rails};
use crate::limits::ANSWER_BYTES;
use crate::text::clip;

#[derive(Debug, Clone, Copy, PartialEq, strum::EnumString, strum::VariantNames)]
#[strum(serialize_all = "snake_case", ascii_case_insensitive)]
pub(crate) enum Detail {
    Overview,
    Full,
}

#[derive(Debug, Default)]
pub(crate) struct Request {
    /// Each may be several names with commas between.
    pub tables: Vec<String>,
    pub search: Option<String>,
    pub detail: Option<Detail>,
    pub database: Option<String>,
    pub offset: usize,
}

impl Request {
    pub(crate) fn new(arguments: &Arguments) -> Result<Self, String> {
        let name =
            |value: &Value| value.as_str().map(str::to_owned).ok_or("table must be a string or an array of strings");
        let tables = match arguments.get("table") {
            Some(Value::Array(names)) => names.iter().map(name).collect::<Result<_, _>>()?,
            one => one.map(name).into_iter().collect::<Result<_, _>>()?,
        };
        let detail = match arguments.filled("detail")?.map(str::to_lowercase).as_deref() {
            None => None,
            Some("overview") => Some(Detail::Overview),
            Some("full") => Some(Detail::Full),
            Some(_) => return Err("detail must be overview or full".into()),
        };
        let (search, database) =
            (arguments.filled("search")?.map(Into::into), arguments.filled("database")?.map(Into::into));
        Ok(Self { tables, search, detail, database, offset: arguments.offset()? })
    }

    pub(crate) fn names_tables(&self) -> bool {
        self.tables.iter().any(|names| names.split(',').any(|name| !name.trim().is_empty()))
    }
}

#[derive(Debug, Serialize)]
#[serde(untagged)]
pub(crate) enum Schema {
    Overview(Overview),
    Full(Full),
    Search(Search),
}

answers! {
    /// Where an answer comes from.
    struct Origin {
        source: Option<String>,
        version: Option<String>,
        ?
        note: Option<&'static str>,
    }
}

impl Origin {
    fn of(connection: &Connection) -> Self {
        let rails = connection.rails();
        let note = (rails.format != Some(rails::Format::Ruby) && !connection.tables.is_empty())
            .then_some("Column types are raw SQL.");
        Self { source: rails.dump.clone(), version: rails.version.clone(), note }
    }
}

/// What a request is about.
struct Selection<'a> {
    document: &'a Document,
    /// The database that the answer names as its source.
    connection: &'a Connection,
    /// Nothing for all of it.
    named: Option<Vec<Named<'a>>>,
    missing: Vec<String>,
}

impl<'a> Selection<'a> {
    fn new(document: &'a Document, lookup: &Lookup<'a>, request: &Request) -> Result<Self, Failure> {
        /// Each costs a pass over the tables, and no answer could hold so many.
        const MOST_NAMES: usize = 1_000;
        let mut selection = Self { document, connection: lookup.connections()[0], named: None, missing: Vec::new() };
        if !request.names_tables() {
            return Ok(selection);
        }
        let is_one = |text: &str| !text.contains(',') || lookup.find(text.trim()).is_some();
        let names: Vec<&str> = request
            .tables
            .iter()
            .take(MOST_NAMES + 1)
            .flat_map(|text| if is_one(text) { vec![&**text] } else { text.split(',').collect() })
            .collect();
        if names.len() > MOST_NAMES {
            return Err(format!("table takes at most {MOST_NAMES} names").into());
        }
        let (mut named, mut missing): (Vec<Named>, Vec<&str>) = (Vec::new(), Vec::new());
        for name in names.into_iter().map(str::trim).filter(|name| !name.is_empty()) {
            match lookup.find(name) {
                Some(found) if named.iter().any(|known| known.is(&found)) => {}
                Some(found) => named.push(found),
                None if missing.contains(&name) => {}
                None => missing.push(name),
            }
        }
        if named.is_empty() {
            let mut warnings = selection.warnings();
            super::bounds::cut(&mut warnings, warnings::BUDGET);
            return Err(Failure { warnings, ..lookup.not_found(&missing) });
        }
        if named.iter().all(|found| found.connection.id != selection.connection.id) {
            selection.connection = named[0].connection;
        }
        Ok(Self { named: Some(named), missing: missing.iter().map(|name| clip(name, 200)).collect(), ..selection })
    }

    fn tables(&self) -> Vec<(&'a Connection, &'a crate::document::Table)> {
        match &self.named {
            Some(named) => named.iter().filter_map(|found| Some((found.connection, found.table()?))).collect(),
            None => self.connection.tables.iter().map(|table| (self.connection, &**table)).collect(),
        }
    }

    /// A table says its database when that is not the primary one.
    fn database(&self, connection: &Connection) -> Option<String> {
        self.document.primary().is_some_and(|primary| primary.id != connection.id).then(|| connection.name.clone())
    }
}

/// `limit` is in bytes; a terminal has none.
pub(crate) fn schema(document: &Document, request: &Request, limit: usize) -> Result<Schema, Failure> {
    let lookup = Lookup::new(document, request.database.as_deref())?;
    let selection = Selection::new(document, &lookup, request)?;
    let fits = |schema: &Schema| limit == usize::MAX || compact(schema).len() <= limit;
    let (whole, advice) = match &request.search {
        Some(text) => (
            search::search(&selection, &lookup, text, limit).map(Schema::Search),
            "Search for longer text, or add table",
        ),
        None if request.detail.map_or(selection.named.is_some(), |detail| detail == Detail::Full) => {
            let mut tried = [true, false].into_iter().take(1 + usize::from(selection.named.is_some()));
            (
                tried.find_map(|models| full::full(&selection, models, limit).map(Schema::Full).filter(fits)),
                "Ask for fewer tables, or use search",
            )
        }
        None => return Ok(Schema::Overview(overview::overview(&selection, request.offset, None, limit))),
    };
    Ok(whole.filter(fits).unwrap_or_else(|| {
        let message = format!("The answer would be over {limit} bytes, so this is the overview. {advice}; schema_get_table pages through one table.");
        Schema::Overview(overview::overview(&selection, request.offset, Some(message), limit))
    }))
}

pub(crate) fn answer(document: &Document, request: &Request) -> Result<Answer, Failure> {
    schema(document, request, ANSWER_BYTES).map(|schema| super::bounds::bounded(schema, |_, _| {}))
}
