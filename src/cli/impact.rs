//! `laranex impact`.

use clap::Args;

use super::options::Input;
use super::outcome::Outcome;
use super::output;
use crate::code::Code;
use crate::document::Document;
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
        let searched = self.input.searched().map_err(Failure::from);
        if self.json {
            output::answer(
                searched.and_then(|own| own.with(|document, code| self.find(document, code))).map(impact::answer),
            )
        } else {
            output::rendered(searched.and_then(|own| own.with(|document, code| self.render(document, code))))
        }
    }

    fn find(&self, document: &Document, code: Option<&Code>) -> Result<impact::Impact, Failure> {
        impact::impact(document, code, &self.name, None)
    }

    fn render(&self, document: &Document, code: Option<&Code>) -> Result<String, Failure> {
        Ok(impact_text::render(self.find(document, code)?, code, output::width()))
    }
}
