//! `laranex setup`.

mod clients;
mod trial;

use clap::Args;

use super::options::Root;
use super::{Outcome, output};
use crate::app::{App, Files};
use crate::error::{Result, error};
use clients::Client;

/// Print or write an MCP client's configuration, and try it
#[derive(Args)]
#[command(after_help = "Examples:\n  laranex setup claude --write\n  laranex setup codex")]
pub(super) struct Setup {
    /// The program that will start the server
    #[arg(value_enum)]
    client: Client,
    /// Set laranex's command and arguments in the client's file, keeping all else there
    #[arg(long)]
    write: bool,
    #[command(flatten)]
    root: Root,
}

impl Setup {
    pub(super) fn run(self) -> Result<Outcome> {
        let root = self.root.find()?;
        let is_bundled = App::read(&Files::work_tree(&root)).gems.has("laranex");
        let (path, launch) = (self.client.file(&root)?, self.client.launch(&root, is_bundled)?);
        output::raw(self.client.merged("", &launch)?.as_bytes())?;
        if self.write {
            let problem = |cause: &dyn std::fmt::Display| error!("{} is left as it was: {cause}", path.display());
            let before = if path.exists() {
                std::fs::read_to_string(&path).map_err(|cause| problem(&cause))?
            } else {
                String::new()
            };
            let after =
                self.client.merged(before.trim_start_matches('\u{feff}'), &launch).map_err(|cause| problem(&cause))?;
            path.parent().map(std::fs::create_dir_all).transpose().map_err(|cause| problem(&cause))?;
            output::write_file(&path, |out| out.write_all(after.as_bytes()))?;
            output::note(&format!("Wrote it into {}. Restart the client to use it.", path.display()));
        } else {
            output::note(&format!("This belongs in {}; --write merges it in.", path.display()));
        }
        output::note(&trial::try_server(&launch, &root)?);
        Ok(Outcome::Clean)
    }
}
