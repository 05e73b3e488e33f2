//! What git says about an app, and the app's files at a revision, without a checkout.

mod command;
mod objects;
mod repository;
mod revision;
mod watch;

use std::path::Path;

pub(crate) use revision::{Beside, Revision};

use repository::DEFAULT_BRANCHES;

use super::work_tree::repository_top;
use crate::error::Result;

/// Whether a file is in a repository that neither tracks nor ignores it.
pub(crate) fn is_untracked(file: &Path) -> bool {
    let (Some(folder), Some(name)) = (file.parent(), file.file_name().and_then(|name| name.to_str())) else {
        return false;
    };
    let arguments = ["--literal-pathspecs", "ls-files", "-z", "--others", "--exclude-standard", "--", name];
    repository_top(folder).is_some() && command::paths(folder, &arguments).is_ok_and(|listed| !listed.is_empty())
}

/// Whether the repository or submodule that really holds a file has it in its index.
pub(crate) fn is_tracked(file: &Path) -> Result<bool> {
    let real = file.canonicalize().unwrap_or_else(|_| file.into());
    let (Some(folder), Some(name)) = (real.parent(), real.file_name().and_then(|name| name.to_str())) else {
        return Ok(false);
    };
    Ok(!command::paths(folder, &["--literal-pathspecs", "ls-files", "-z", "--cached", "--", name])?.is_empty())
}

/// The branch that work is merged into.
pub(crate) fn default_branch(root: &Path) -> Option<String> {
    let arguments = [&["for-each-ref", "--format=%(refname) %(refname:short) %(symref:short)"], &DEFAULT_BRANCHES[..]];
    let listed = command::text(root, &arguments.concat()).ok()?;
    // The last word is the branch that a symbolic name stands for, or else the name itself.
    let short_name = |full_name: &&str| {
        let line = listed.lines().find(|line| line.split(' ').next() == Some(full_name))?;
        line.split_whitespace().next_back()
    };
    DEFAULT_BRANCHES.iter().find_map(short_name).map(Into::into)
}
