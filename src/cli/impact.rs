//! `laranex impact`.

use clap::Args;

use super::options::Input;
use super::outcome::Outcome;
use super::output;
use crate::error::Result;
use crate::query::{Failure, impact};
use crate::render::impact_text;

/// Show what depends on a table or a column, and the code that uses it
#[derive(Args)]
#[command(after_help = "Examples:\n  laranex impact orders\n  laranex impact orders.status")]
pub(super) struct Impact {
    /// A table or model, and perhaps one of its columns
    #[arg(value_name = "TABLE[.COLUMN]")]
    name: String,
    /// Print the answer of the MCP tool rails_impact
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    input: Input,
}

impl Impact {
    pub(super) fn run(self) -> Result<Outcome> {
        let searchable = self.input.searchable().map_err(Failure::from);
        let code = output::keep(searchable.as_ref().ok().and_then(|searchable| searchable.code()));
        let found = searchable.and_then(|own| impact::impact(&own.snapshot.document, code.as_ref(), &self.name, None));
        if self.json {
            output::answer(found.map(impact::answer))
        } else {
            output::rendered(found.map(|impact| impact_text::render(impact, code.as_ref(), output::width())))
        }
    }
}
