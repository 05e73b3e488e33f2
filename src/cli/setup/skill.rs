//! The skill that tells an agent which tool answers which question.

use std::path::{Path, PathBuf};

use super::clients::Client;
use super::project::Project;
use crate::cli::destination::{Destination, Inputs};
use crate::error::{Result, error};

const SKILL: &str = include_str!("../../../examples/skill/SKILL.md");

/// Nothing for a client that reads no skills from a project.
pub(super) fn path(client: Client, project: &Project) -> Option<PathBuf> {
    Some(project.folder.join(client.skills_folder()?).join("rails-schema/SKILL.md"))
}

/// A sentence on what was done. A file that is there may hold the team's own words, and stays.
pub(super) fn install(path: &Path, project: &Project, inputs: &Inputs) -> Result<String> {
    if path.exists() {
        return Ok(format!("{} is there already, and is left as it is.", path.display()));
    }
    let destination = Destination::in_repository(path, &project.folder, inputs)?;
    let folder = destination.file().and_then(|file| file.parent());
    folder
        .map(std::fs::create_dir_all)
        .transpose()
        .map_err(|cause| error!("{} cannot be made: {cause}", path.display()))?;
    destination.write(|out| out.write_all(SKILL.as_bytes()))?;
    Ok(format!("Wrote the skill to {}.", path.display()))
}
