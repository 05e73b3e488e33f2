//! `laranex routes`.

use clap::Args;

use super::options::Root;
use super::outcome::Outcome;
use super::output;
use crate::error::Result;
use crate::query::{Answer, Failure, routes};
use crate::render::routes_text;

/// List the routes, or find the one that serves a URL
#[derive(Args)]
#[command(after_help = "Examples:\n  laranex routes orders\n  laranex routes PATCH /orders/7")]
pub(super) struct Routes {
    /// Part of a path, a name or a controller, or a URL; a verb may come first
    text: Vec<String>,
    /// With --json, give every route, however long the answer is
    #[arg(long)]
    all: bool,
    /// Print the answer of the MCP tool app_routes
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    root: Root,
}

impl Routes {
    pub(super) fn run(self) -> Result<Outcome> {
        let search = (!self.text.is_empty()).then(|| self.text.join(" "));
        let found = self.root.with_files(|files, hiding| routes::routes(files, hiding, search.as_deref()));
        let found = found.map_err(Failure::from);
        match (self.json, self.all) {
            (true, true) => output::answer(found.map(|list| Answer::of(&list))),
            (true, false) => output::answer(found.map(|list| routes::answer(list, 0))),
            (false, _) => output::rendered(found.map(|list| routes_text::render(&list, output::width()))),
        }
    }
}
