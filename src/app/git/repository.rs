//! One repository or submodule at one commit: its trees and blobs, and how the work tree differs from them.

use std::path::{Path, PathBuf};
use std::sync::Mutex;

use rustc_hash::FxHashSet;

use super::command;
use super::objects::Objects;
use crate::app::store::{lock, split};
use crate::error::{Error, Result, bail, error};

/// The files that reading an app may ask for.
const READ_FILES: [&str; 10] = [
    "*.rb",
    "*.rake",
    "*.erb",
    "*.haml",
    "*.slim",
    "*.jbuilder",
    "*.sql",
    "*database*.yml*",
    "*Gemfile.lock",
    "*gems.locked",
];

/// Where work may be merged into, the likeliest first.
pub(super) const DEFAULT_BRANCHES: [&str; 5] = [
    "refs/remotes/origin/HEAD",
    "refs/remotes/origin/main",
    "refs/remotes/origin/master",
    "refs/heads/main",
    "refs/heads/master",
];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Mode {
    File,
    Link,
    Folder,
    Submodule,
}

pub(super) struct TreeEntry {
    pub name: String,
    pub mode: Mode,
    pub id: String,
}

pub(super) struct Repository {
    top: PathBuf,
    pub commit: String,
    /// The names that led to the commit, each with the commit that it stood for.
    names: Vec<(String, String)>,
    objects: Mutex<Objects>,
}

/// How one folder of the work tree stands to a commit. Paths are from the repository's top.
pub(super) struct Differences {
    pub changed: FxHashSet<String>,
    /// An ignored folder stands for all that is in it.
    ignored: FxHashSet<String>,
}

impl Differences {
    pub(super) fn ignores(&self, mut path: &str) -> bool {
        while !path.is_empty() && !self.ignored.contains(path) {
            path = split(path).0;
        }
        !path.is_empty()
    }
}

impl Repository {
    /// `name` is a revision, or `A...` or `A...B` for a merge base. It never reaches git as an argument.
    pub(super) fn open(top: &Path, name: &str) -> Result<Self> {
        if name.is_empty() || name.starts_with('-') || name.contains(char::is_control) {
            bail!("{name:?} is not a git revision");
        }
        let mut objects = Objects::open(top)?;
        let written = name.split_once("...").map_or_else(|| vec![name], |(one, other)| vec![one, other]);
        let named = written.into_iter().map(|name| Ok((name.into(), commit_of(&mut objects, top, name)?)));
        let names: Vec<(String, String)> = named.collect::<Result<_>>()?;
        let commit = match &names[..] {
            [(_, one), (_, other)] => merge_base(top, one, other)?
                .ok_or_else(|| lacking(top, &format!("git finds no merge base for {name}")))?,
            _ => names[0].1.clone(),
        };
        Ok(Self { top: top.into(), commit, names, objects: Mutex::new(objects) })
    }

    /// Whether its names still stand for the same commits. A running git does not search anew for `:/text`.
    pub(super) fn has_not_moved(&self) -> bool {
        let is_same = |(name, commit): &(String, String)| {
            !name.contains(':') && commit_of(&mut lock(&self.objects), &self.top, name).is_ok_and(|now| now == *commit)
        };
        self.names.iter().all(is_same)
    }

    pub(super) fn is_head(&self) -> bool {
        commit_of(&mut lock(&self.objects), &self.top, "HEAD").is_ok_and(|head| head == self.commit)
    }

    /// What each name of a default branch stands for now.
    pub(super) fn default_branches(&self) -> Vec<Option<String>> {
        let mut objects = lock(&self.objects);
        DEFAULT_BRANCHES.iter().map(|name| Some(objects.get(name, 0).ok()??.id)).collect()
    }

    /// Nothing if it is over `limit` bytes. An object that a commit names must be there.
    pub(super) fn contents(&self, id: &str, limit: u64) -> Result<Option<Vec<u8>>> {
        let mut objects = lock(&self.objects);
        match objects.get(id, limit)? {
            Some(object) => Ok(object.bytes),
            None => bail!("the object {id} is not in this clone ({})", objects.failure()),
        }
    }

    pub(super) fn top_tree(&self) -> String {
        format!("{}^{{tree}}", self.commit)
    }

    pub(super) fn tree(&self, id: &str) -> Result<Vec<TreeEntry>> {
        let bytes = self.contents(id, u64::MAX)?.unwrap_or_default();
        // Each entry is its mode, a space, its name, a zero and its id.
        let (mut rest, mut entries) = (&bytes[..], Vec::new());
        while let Some(end) = memchr::memchr(0, rest)
            && let Some((id, after)) = rest[end + 1..].split_at_checked(self.commit.len() / 2)
        {
            if let Some((mode, name)) = std::str::from_utf8(&rest[..end]).ok().and_then(|label| label.split_once(' ')) {
                let mode = match mode.trim_start_matches('0') {
                    "40000" => Mode::Folder,
                    "120000" => Mode::Link,
                    "160000" => Mode::Submodule,
                    _ => Mode::File,
                };
                entries.push(TreeEntry { name: name.into(), mode, id: hex::encode(id) });
            }
            rest = after;
        }
        Ok(entries)
    }

    /// A partial clone would fetch each file as it is asked for. Counting a diff's lines fetches all in one batch.
    /// With `since`, only what differs from that commit is fetched.
    pub(super) fn fetch_missing_files(&self, folder: &str, since: Option<&str>) -> Result<()> {
        let promisors = ["config", "--get-regexp", r"^(remote\..*\.promisor|extensions\.partialclone)$"];
        if !command::run(&self.top, &promisors)?.status.success() {
            return Ok(());
        }
        let empty_tree = command::text(&self.top, &["hash-object", "-t", "tree", "--stdin"])?;
        let since = since.unwrap_or(&empty_tree);
        let folder: String = folder.chars().flat_map(|c| ['\\', c]).collect();
        let patterns = READ_FILES.map(|pattern| format!("{folder}{pattern}"));
        let mut arguments = vec!["diff-tree", "-r", "--no-renames", "--shortstat", since, &self.commit, "--"];
        arguments.extend(patterns.iter().map(String::as_str));
        command::text(&self.top, &arguments).map(drop)
    }

    /// Within `folder`. Neither command writes to the index.
    pub(super) fn differences(&self, folder: &str) -> Result<Differences> {
        let folder = format!(":(literal)./{folder}");
        let changed =
            ["diff-index", "-z", "--name-only", "--no-renames", "--ignore-submodules", &self.commit, "--", &folder];
        let ignored = ["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory", "--", &folder];
        std::thread::scope(|scope| {
            let ignored = scope.spawn(|| command::paths(&self.top, &ignored));
            let changed = command::paths(&self.top, &changed)?.into_iter().collect();
            let ignored = ignored.join().expect("running git does not panic")?.into_iter().collect();
            Ok(Differences { changed, ignored })
        })
    }

    /// Whether `git status` has nothing to say of the tracked files in a folder.
    pub(super) fn is_clean(&self, folder: &str) -> bool {
        let folder = format!(":(literal)./{folder}");
        let arguments = ["--no-optional-locks", "status", "--porcelain", "--untracked-files=no", "--", &folder];
        command::text(&self.top, &arguments).is_ok_and(|status| status.is_empty())
    }

    /// The files that this commit has and that are gone in `later`, or without one, in the work tree.
    pub(super) fn files_gone(&self, later: Option<&str>) -> Result<Vec<String>> {
        let mut arguments = match later {
            Some(later) => vec!["diff-tree", "-r", &self.commit, later],
            None => vec!["diff-index", &self.commit],
        };
        arguments.splice(1..1, ["-z", "--name-only", "--no-renames", "--diff-filter=D"]);
        arguments.push("--");
        command::paths(&self.top, &arguments)
    }
}

fn commit_of(objects: &mut Objects, top: &Path, name: &str) -> Result<String> {
    let name = if name.is_empty() { "HEAD" } else { name };
    match objects.get(&format!("{name}^{{commit}}"), 0)? {
        Some(object) if object.is_commit => Ok(object.id),
        _ => Err(lacking(top, &format!("git has no revision {name}"))),
    }
}

fn merge_base(top: &Path, one: &str, other: &str) -> Result<Option<String>> {
    let output = command::run(top, &["merge-base", one, other])?;
    match output.status.code() {
        Some(0) => Ok(Some(String::from_utf8_lossy(&output.stdout).trim().into())),
        Some(1) => Ok(None),
        _ => Err(command::failure(&output.stderr)),
    }
}

/// A problem with the history, and how to get more of it.
fn lacking(top: &Path, problem: &str) -> Error {
    if command::text(top, &["rev-parse", "--is-shallow-repository"]).as_deref() == Ok("true") {
        return error!(
            "{problem}, and this clone is shallow. Fetch its history with `git fetch --unshallow origin \
             '+refs/heads/*:refs/remotes/origin/*'`; in GitHub Actions set `fetch-depth: 0`, in GitLab `GIT_DEPTH: 0`"
        );
    }
    error!("{problem}; check the name, or run `git fetch`")
}
