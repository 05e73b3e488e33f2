//! `rails_schema`: the overview, tables in full, and search. `docs/mcp.md` lists every key.

mod associations;
mod columns;
mod full;
mod hubs;
mod keys;
pub(crate) mod model;
mod models;
mod overview;
mod request;
mod search;
mod selection;
mod warnings;

use serde::Serialize;

pub(crate) use super::choices::Detail;
pub(crate) use associations::Association;
pub(crate) use columns::{Column, Labels};
pub(crate) use full::{Enum, Full, Table, View};
pub(crate) use hubs::referrers;
pub(crate) use keys::{Constraint, ForeignKey, Index, PerPart};
pub(crate) use models::Model;
pub(crate) use overview::{Overview, PrimaryKey, Summary};
pub(crate) use request::Request;
pub(crate) use search::Search;
pub(crate) use selection::Origin;

use super::bounds::{UNLIMITED, checked};
use super::lookup::Lookup;
use super::{Answer, Failure};
use crate::document::{Document, compact};
use crate::limits::ANSWER_BYTES;
use full::Contents;
use selection::Selection;

#[derive(Debug, Serialize)]
#[serde(untagged)]
pub(crate) enum Schema {
    Overview(Overview),
    Full(Full),
    Search(Search),
}

impl Schema {
    fn fits(&self, limit: usize) -> bool {
        limit == UNLIMITED || compact(self).len() <= limit
    }
}

pub(crate) fn answer(document: &Document, request: &Request) -> Result<Answer, Failure> {
    schema(document, request, ANSWER_BYTES).map(checked)
}

/// `limit` is in bytes; a terminal has none. What does not fit becomes the overview.
pub(crate) fn schema(document: &Document, request: &Request, limit: usize) -> Result<Schema, Failure> {
    let lookup = Lookup::new(document, request.database.as_deref())?;
    let selection = Selection::new(document, &lookup, request)?;
    if selection.named.is_empty() && !selection.missing.is_empty() {
        return Err(Failure { warnings: warnings::bounded(&selection).listed, ..lookup.not_found(&selection.missing) });
    }
    let overview = |message| Schema::Overview(overview::overview(&selection, request.offset, message, limit));
    let overview_instead = |advice: &str| {
        overview(Some(format!(
            "The answer would be over {limit} bytes, so this is the overview. {advice}; schema_get_table pages through \
             one table."
        )))
    };
    let default_detail = if selection.is_whole_database() { Detail::Overview } else { Detail::Full };
    Ok(match (&request.search, request.detail.unwrap_or(default_detail)) {
        (Some(text), _) => search::search(&selection, &lookup, text, limit)
            .map(Schema::Search)
            .filter(|schema| schema.fits(limit))
            .unwrap_or_else(|| overview_instead("Search for longer text, or add table")),
        (None, Detail::Full) => {
            in_full(&selection, limit).unwrap_or_else(|| overview_instead("Ask for fewer tables, or use search"))
        }
        (None, Detail::Overview) => overview(None),
    })
}

/// Models come only with tables that were asked for, and are the first thing to go for size.
fn in_full(selection: &Selection, limit: usize) -> Option<Schema> {
    let fitting = |full: Option<Full>| full.map(Schema::Full).filter(|schema| schema.fits(limit));
    let attempt = |contents| fitting(full::full(selection, contents, limit));
    if selection.is_whole_database() {
        return attempt(Contents::TablesOnly);
    }
    // Nobody can ask for fewer tables than one.
    let one_with_fewer_keys = || {
        let full = full::full(selection, Contents::ModelsLeftOut, limit).filter(|_| selection.named.len() == 1);
        fitting(full.map(|full| full.with_fewer_incoming_keys(limit)))
    };
    attempt(Contents::WithModels).or_else(|| attempt(Contents::ModelsLeftOut)).or_else(one_with_fewer_keys)
}
