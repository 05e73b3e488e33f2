//! `laranex mcp`.

use clap::Args;

use super::options::{Compare, Input};
use super::outcome::Outcome;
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
        crate::mcp::serve(self.input.session(self.compare.into(), crate::mcp::log)?).map(|()| Outcome::Clean)
    }
}
