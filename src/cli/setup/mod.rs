//! `laranex setup`.

mod clients;
mod entry;
mod merge;
mod project;
mod skill;
mod trial;

use std::path::Path;

use clap::Args;

use super::destination::{Destination, Inputs};
use super::options::Root;
use super::outcome::Outcome;
use super::output;
use crate::app::{App, Files};
use crate::error::{Result, bail, error};
use clients::{Client, Launch};
use project::Project;

/// Print or write an MCP client's configuration, and try it
#[derive(Args)]
#[command(after_help = "Examples:\n  laranex setup claude --write --skill\n  laranex setup codex")]
pub(super) struct Setup {
    /// The program that will start the server
    #[arg(value_enum)]
    client: Client,
    /// Merge it into the client's file, keeping comments, other servers and the arguments that you added
    #[arg(long)]
    write: bool,
    /// Install the skill that tells the agent when to call which tool
    #[arg(long)]
    skill: bool,
    #[command(flatten)]
    root: Root,
}

impl Setup {
    pub(super) fn run(self) -> Result<Outcome> {
        let (client, project) = (self.client, Project::around(self.root.find()?));
        let skill = skill::path(client, &project);
        if self.skill && skill.is_none() {
            bail!("this client reads no skills from a project, so leave out --skill");
        }
        let files = Files::work_tree(&project.app);
        let is_bundled = App::read(&files).gems.has("laranex");
        let (path, from_migrations) = (client.file(&project.folder)?, self.root.overrides().from_migrations);
        let launch = Launch { from_migrations, ..client.launch(&project, is_bundled)? };
        output::raw(merge::merge(client, "", &launch)?.text.as_bytes())?;
        let tried = trial::try_server(client, &launch, &project);
        output::note(
            &tried.map_err(|cause| if self.write { error!("nothing was written, since {cause}") } else { cause })?,
        );
        let inputs = Inputs { files: &files, snapshot: None };
        if self.write {
            let destination = if client.is_per_project() {
                Destination::in_repository(&path, &project.folder, &inputs)?
            } else {
                Destination::given(&path, &inputs)?
            };
            write_entry(client, &launch, &path, &destination)?;
        } else {
            output::note(&format!("This belongs in {}; --write merges it in.", path.display()));
        }
        match skill {
            Some(path) if self.skill => output::note(&skill::install(&path, &project, &inputs)?),
            Some(path) if !path.exists() => {
                output::note("--skill also installs a skill that tells the agent when to call which tool.");
            }
            _ => {}
        }
        if let Some(way) = project.way_from_top().filter(|_| client.is_per_project()) {
            output::note(&format!(
                "If you open the repository's top in the client, run this there, with --root {way}."
            ));
        }
        Ok(Outcome::Clean)
    }
}

fn write_entry(client: Client, launch: &Launch, path: &Path, destination: &Destination) -> Result<()> {
    let problem = |cause: &dyn std::fmt::Display| error!("{} is left as it was: {cause}", path.display());
    let file = destination.file().ok_or_else(|| problem(&"it is not a plain file"))?;
    let before =
        if file.exists() { std::fs::read_to_string(file).map_err(|cause| problem(&cause))? } else { String::new() };
    let merged = merge::merge(client, &before, launch).map_err(|cause| problem(&cause))?;
    if merged.text == before {
        output::note(&format!("{} has it already.", path.display()));
    } else {
        file.parent().map(std::fs::create_dir_all).transpose().map_err(|cause| problem(&cause))?;
        destination.write(|out| out.write_all(merged.text.as_bytes()))?;
        output::note(&format!("Wrote it into {}. Restart the client to use it.", path.display()));
    }
    merged.note.iter().for_each(|note| output::note(note));
    Ok(())
}
