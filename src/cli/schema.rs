//! `laranex schema`.

use clap::Args;

use super::options::{Input, one_of};
use super::outcome::Outcome;
use super::output;
use crate::build::Extent;
use crate::error::Result;
use crate::query::Failure;
use crate::query::rails_schema::{self, Detail, Request};
use crate::render::schema_text;

/// Show all tables, some in full, or those that match a search
#[derive(Args)]
#[command(
    after_help = "Examples:\n  laranex schema\n  laranex schema orders Customer\n  laranex schema --search email"
)]
pub(super) struct Schema {
    /// Tables, views or model classes
    #[arg(value_name = "TABLE")]
    tables: Vec<String>,
    /// Find tables and columns by a part of their name
    #[arg(long, short, value_name = "TEXT")]
    search: Option<String>,
    /// The database to show [default: the primary one]
    #[arg(long, value_name = "NAME")]
    database: Option<String>,
    /// How much to show [default: overview, or full with a table]
    #[arg(long, value_parser = one_of::<Detail>(), ignore_case = true)]
    detail: Option<Detail>,
    /// Where an overview starts, as a cut one's next_offset says
    #[arg(long, value_name = "N", default_value_t = 0, hide_default_value = true)]
    offset: usize,
    /// Print the answer of the MCP tool rails_schema
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    input: Input,
}

impl Schema {
    pub(super) fn run(self) -> Result<Outcome> {
        let search = self.search.map(|text| text.trim().to_owned()).filter(|text| !text.is_empty());
        let request =
            Request { tables: self.tables, search, detail: self.detail, database: self.database, offset: self.offset };
        // The text of an overview also shows each table's model.
        let extent = if self.json { crate::mcp::extent_of(&request) } else { Extent::Facts };
        let document = self.input.document(extent).map(|snapshot| &snapshot.document).map_err(Failure::from);
        if self.json {
            return output::answer(document.and_then(|document| rails_schema::answer(document, &request)));
        }
        let document = document?;
        let schema = rails_schema::schema(document, &request, usize::MAX);
        output::rendered(schema.map(|schema| schema_text::render(&schema, document, output::width())))
    }
}
