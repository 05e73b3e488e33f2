//! Where an app's Ruby, views and SQL use a table or a column. `docs/code.md` describes the result.
//!
//! A `walk` over one file's tree gives each expression a type, as far as Rails' conventions tell it, and notes each
//! *mention* of a name with its owner. `search` has the mentions of one table or column judged, `unknown` looks for
//! those that their model lacks, and `unused` for the columns that nothing names. Nothing here is stored in a document.

mod app_code;
mod constants;
mod definitions;
mod derived;
mod finder;
mod found;
mod judge;
mod mention;
mod methods;
mod models;
mod names;
mod search;
mod signs;
mod sources;
mod telling_words;
mod templates;
mod test_files;
mod types;
mod unknown;
mod unused;
mod upserts;
mod walk;

pub(crate) use app_code::{Code, Screen, is_code, list_ahead, list_ahead_with_tests};
pub(crate) use found::Use;
pub(crate) use mention::Claim;
pub(crate) use names::Subject;
pub(crate) use test_files::{Count, InTests};
pub(crate) use unknown::UnknownName;
pub(crate) use upserts::Upsert;
