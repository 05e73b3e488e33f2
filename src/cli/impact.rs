//! `laranex impact`.

use clap::Args;

use super::options::Input;
use super::outcome::Outcome;
use super::output;
use crate::build::Extent;
use crate::error::Result;
use crate::query::{Failure, impact};
use crate::render::impact_text;

/// Show what depends on a table or a column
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
        let snapshot = self.input.document(Extent::Facts).map_err(Failure::from);
        let found = snapshot.and_then(|snapshot| impact::impact(&snapshot.document, &self.name, None));
        if self.json {
            output::answer(found.map(impact::answer))
        } else {
            output::rendered(found.map(impact_text::render))
        }
    }
}
