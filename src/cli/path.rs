//! `laranex path`.

use clap::Args;

use super::options::Input;
use super::outcome::Outcome;
use super::output;
use crate::build::Extent;
use crate::error::Result;
use crate::query::{Failure, join_path};
use crate::render::path_text;

/// Show the best ways to join two tables or models
#[derive(Args)]
#[command(after_help = "Example:\n  laranex path customers products")]
pub(super) struct Path {
    /// The table or model to start from
    from: String,
    /// The table or model to reach
    to: String,
    /// Print the answer of the MCP tool rails_join_path
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    input: Input,
}

impl Path {
    pub(super) fn run(self) -> Result<Outcome> {
        let snapshot = self.input.document(Extent::Facts).map_err(Failure::from);
        let paths = snapshot.and_then(|snapshot| join_path::paths(&snapshot.document, &self.from, &self.to));
        if self.json {
            output::answer(paths.map(join_path::answer))
        } else {
            output::rendered(paths.map(|paths| path_text::render(&paths, output::width())))
        }
    }
}
