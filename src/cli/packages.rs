//! `laranex packages`.

use clap::Args;

use super::options::Root;
use super::outcome::Outcome;
use super::output;
use crate::error::Result;
use crate::query::{Failure, packages};
use crate::render::packages_text;

/// List the gems, and the app's own engines and packs
#[derive(Args)]
#[command(after_help = "Examples:\n  laranex packages\n  laranex packages rack")]
pub(super) struct Packages {
    /// A gem or a pack, or part of a name [default: the direct and local ones]
    name: Option<String>,
    /// Print the answer of the MCP tool app_packages
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    root: Root,
}

impl Packages {
    pub(super) fn run(self) -> Result<Outcome> {
        let found = self.root.with_files(|files, hiding| packages::packages(files, hiding, self.name.as_deref()));
        let found = found.map_err(Failure::from);
        if self.json {
            output::answer(found.map(packages::answer))
        } else {
            output::rendered(found.map(|list| packages_text::render(&list, output::width())))
        }
    }
}
