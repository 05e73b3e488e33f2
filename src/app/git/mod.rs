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

/// Whether the app's folder is exactly as it is in a commit, given by the start of its id.
pub(crate) fn is_checked_out(root: &Path, commit: &str) -> bool {
    let arguments = ["--no-optional-locks", "status", "--porcelain=v2", "--branch", "--untracked-files=no", "--", "."];
    command::text(root, &arguments).is_ok_and(|status| {
        status.starts_with(&format!("# branch.oid {commit}")) && status.lines().all(|line| line.starts_with('#'))
    })
}

/// The branch that work is merged into.
pub(crate) fn default_branch(root: &Path) -> Option<String> {
    let [of_remote, usual @ ..] = DEFAULT_BRANCHES;
    command::text(root, &["symbolic-ref", "--quiet", "--short", of_remote]).ok().or_else(|| {
        let exists = |name: &&str| command::text(root, &["rev-parse", "--quiet", "--verify", name]).is_ok();
        usual.into_iter().find(exists).map(Into::into)
    })
}
