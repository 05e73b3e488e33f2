//! One output format a file. Whatever a user's names and comments hold, they stay text in each.

pub(crate) mod dbml;
mod diagram;
pub(crate) mod dictionary;
pub(crate) mod diff_markdown;
pub(crate) mod diff_text;
pub(crate) mod github;
pub(crate) mod impact_text;
pub(crate) mod lint_summary;
mod markdown;
pub(crate) mod mermaid;
pub(crate) mod model_text;
mod overview_text;
pub(crate) mod packages_text;
pub(crate) mod path_text;
pub(crate) mod routes_text;
pub(crate) mod sarif;
mod schema_rows;
pub(crate) mod schema_text;
mod smaller;
pub(crate) mod snippets;
mod terminal;
mod width;

pub(crate) use diagram::{Columns, Diagram, Part};
pub(crate) use width::Width;
