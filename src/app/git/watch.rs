//! Tells, without starting git again, that it would still say the same of a revision and of the work tree.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::command;
use crate::app::work_tree::Stamp;
use crate::error::Result;

/// The files of a repository by which git decides what is tracked, what is ignored and what is history.
const OWN_FILES: [&str; 6] = ["index", "config", "config.worktree", "info/exclude", "info/sparse-checkout", "shallow"];

/// How some files looked. One that was not there has no stamp.
pub(super) struct Watch(Vec<(PathBuf, Option<Stamp>)>);

impl Watch {
    /// Nothing if one of the files may have changed since git was `asked`.
    pub(super) fn on(top: &Path, ignore_files: impl Iterator<Item = PathBuf>, asked: SystemTime) -> Option<Self> {
        let paths = files_of_git(top).ok()?.into_iter().chain(ignore_files);
        let stamped: Vec<_> = paths.map(|path| top.join(path)).map(|path| (path.clone(), Stamp::at(&path))).collect();
        let is_settled =
            stamped.iter().filter_map(|(_, stamp)| stamp.as_ref()).all(|stamp| stamp.is_surely_before(asked));
        is_settled.then_some(Self(stamped))
    }

    pub(super) fn sees_no_change(&self) -> bool {
        self.0.iter().all(|(path, stamp)| Stamp::at(path) == *stamp)
    }
}

/// With the user's settings and their list of what to ignore.
fn files_of_git(top: &Path) -> Result<Vec<PathBuf>> {
    let arguments: Vec<&str> =
        ["rev-parse"].into_iter().chain(OWN_FILES.iter().flat_map(|own| ["--git-path", own])).collect();
    let mut files: Vec<PathBuf> = command::text(top, &arguments)?.lines().map(Into::into).collect();
    let origins = command::paths(top, &["config", "--list", "--name-only", "--show-origin", "-z"])?;
    files.extend(origins.iter().filter_map(|origin| origin.strip_prefix("file:")).map(PathBuf::from));
    files.dedup();
    if origins.iter().any(|name| name == "core.excludesfile") {
        files.push(command::text(top, &["config", "--path", "core.excludesfile"])?.into());
    }
    let home = std::env::home_dir().unwrap_or_default();
    let settings = std::env::var_os("XDG_CONFIG_HOME").map_or_else(|| home.join(".config"), PathBuf::from);
    files.extend([home.join(".gitconfig"), settings.join("git/config"), settings.join("git/ignore")]);
    Ok(files)
}
