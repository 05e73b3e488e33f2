//! `laranex mcp`.

use clap::Args;

use super::Outcome;
use super::options::{Compare, Input};
use crate::build::Comparisons;
use crate::error::Result;

/// Serve the schema to a coding agent, over MCP on standard input and output
#[derive(Args)]
#[command(after_help = "Example:\n  claude mcp add laranex -- laranex mcp")]
pub(super) struct Mcp {
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    compare: Compare,
}

impl Mcp {
    pub(super) fn run(self) -> Result<Outcome> {
        let comparisons = Comparisons::from(self.compare);
        let compares = !comparisons.requests.is_empty();
        crate::mcp::serve(self.input.session(comparisons, crate::mcp::log)?, compares).map(|()| Outcome::Clean)
    }
}
