//! `laranex model`.

use clap::Args;

use super::options::Input;
use super::outcome::Outcome;
use super::output;
use crate::build::Extent;
use crate::error::Result;
use crate::query::Failure;
use crate::query::rails_schema::model;
use crate::render::model_text;

/// Show what a model does: its associations, scopes, validations, callbacks and more
#[derive(Args)]
#[command(after_help = "Examples:\n  laranex model Order\n  laranex model orders")]
pub(super) struct Model {
    /// A model's class, or its table
    name: String,
    /// Print the answer of the MCP tool rails_model
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    input: Input,
}

impl Model {
    pub(super) fn run(self) -> Result<Outcome> {
        let snapshot = self.input.document(Extent::Facts).map_err(Failure::from);
        let found = snapshot.and_then(|snapshot| model::behaviour(&snapshot.document, &self.name));
        if self.json {
            output::answer(found.map(model::answer))
        } else {
            output::rendered(found.map(|behaviour| model_text::render(&behaviour, output::width())))
        }
    }
}
