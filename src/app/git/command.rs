//! Runs git, and turns its failures into errors in its own words.

use std::path::Path;
use std::process::{Command, Output, Stdio};

use crate::error::{Error, Result, error};
use crate::text::{clip, one_line};

pub(super) fn git(folder: &Path) -> Command {
    let mut command = Command::new("git");
    command.current_dir(folder).stdin(Stdio::null());
    // A hook sets these for the repository's top, and they would make any folder or submodule the top.
    command.env_remove("GIT_DIR").env_remove("GIT_WORK_TREE").env_remove("GIT_INDEX_FILE");
    // A partial clone may fetch, and nobody is there to type a password.
    command.env("GIT_TERMINAL_PROMPT", "0");
    command
}

pub(super) fn did_not_start(cause: &std::io::Error) -> Error {
    error!("git is needed to read a revision, and did not start: {cause}")
}

/// Git's own complaints, without what a remote's banner or a hint adds to them.
pub(super) fn failure(stderr: &[u8]) -> Error {
    let said = String::from_utf8_lossy(stderr);
    let complaints: Vec<&str> =
        said.lines().filter(|line| line.starts_with("fatal:") || line.starts_with("error:")).collect();
    let cause = if complaints.is_empty() { one_line(&said) } else { complaints.join("; ") };
    error!("git failed: {}", if cause.is_empty() { "it gave no reason".into() } else { clip(&cause, 600) })
}

pub(super) fn run(folder: &Path, arguments: &[&str]) -> Result<Output> {
    git(folder).args(arguments).output().map_err(|cause| did_not_start(&cause))
}

fn stdout(folder: &Path, arguments: &[&str]) -> Result<String> {
    let output = run(folder, arguments)?;
    if !output.status.success() {
        return Err(failure(&output.stderr));
    }
    Ok(String::from_utf8_lossy(&output.stdout).into())
}

pub(super) fn text(folder: &Path, arguments: &[&str]) -> Result<String> {
    Ok(stdout(folder, arguments)?.trim().into())
}

/// The paths that a command with `-z` lists.
pub(super) fn paths(folder: &Path, arguments: &[&str]) -> Result<Vec<String>> {
    Ok(stdout(folder, arguments)?.split_terminator('\0').map(|path| path.trim_end_matches('/').into()).collect())
}
