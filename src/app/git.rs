//! An app's files at a git revision, without a checkout. One `git cat-file` answers every question.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};
use std::sync::Mutex;

use super::store::{Entry, Kind, Store, join, lock};
use super::work_tree::repository_top;
use crate::error::{Error, Result, bail, error};

fn git(folder: &Path) -> Command {
    let mut command = Command::new("git");
    // A hook sets these for the repository's top, and they would make any folder the top.
    command.current_dir(folder).env_remove("GIT_DIR").env_remove("GIT_WORK_TREE").stdin(Stdio::null());
    command
}

/// What a git command prints, if it succeeds.
fn ask(folder: &Path, arguments: &[&str]) -> Option<String> {
    let output = git(folder).args(arguments).output().ok().filter(|output| output.status.success())?;
    Some(String::from_utf8_lossy(&output.stdout).trim().into())
}

/// Whether a file is in a repository that neither tracks nor ignores it.
pub(crate) fn is_untracked(file: &Path) -> bool {
    let (Some(folder), Some(name)) = (file.parent(), file.file_name().and_then(|name| name.to_str())) else {
        return false;
    };
    let arguments = ["--literal-pathspecs", "ls-files", "--others", "--exclude-standard", "--", name];
    repository_top(folder).is_some() && ask(folder, &arguments).is_some_and(|listed| !listed.is_empty())
}

/// Whether the app's folder is exactly as it is in a commit, given by the start of its id.
pub(crate) fn is_checked_out(root: &Path, commit: &str) -> bool {
    let status =
        ask(root, &["--no-optional-locks", "status", "--porcelain=v2", "--branch", "--untracked-files=no", "--", "."]);
    status.is_some_and(|status| {
        status.starts_with(&format!("# branch.oid {commit}")) && status.lines().all(|line| line.starts_with('#'))
    })
}

/// The branch that work is merged into.
pub(crate) fn default_branch(root: &Path) -> Option<String> {
    const USUAL: [&str; 4] = ["origin/main", "origin/master", "main", "master"];
    ask(root, &["symbolic-ref", "--quiet", "--short", "refs/remotes/origin/HEAD"]).or_else(|| {
        let exists = |name: &&str| ask(root, &["rev-parse", "--quiet", "--verify", name]).is_some();
        USUAL.into_iter().find(exists).map(Into::into)
    })
}

struct Object {
    id: String,
    kind: String,
    /// Nothing when it is over the limit.
    bytes: Option<Vec<u8>>,
}

struct Batch {
    child: Child,
    answers: BufReader<ChildStdout>,
}

impl Batch {
    fn get(&mut self, name: &str, limit: u64) -> io::Result<Option<Object>> {
        let questions = self.child.stdin.as_mut().ok_or(io::ErrorKind::BrokenPipe)?;
        questions.write_all(format!("{name}\n").as_bytes())?;
        let mut header = String::new();
        if self.answers.read_line(&mut header)? == 0 {
            return Err(io::Error::other("git stopped"));
        }
        // `ID KIND SIZE`, or `KIND SIZE` for a link that cannot be followed, or `NAME missing`.
        let mut fields = header.trim_end().rsplit(' ');
        let Some(size) = fields.next().and_then(|size| size.parse::<u64>().ok()) else { return Ok(None) };
        let (kind, id) = (fields.next().unwrap_or_default().into(), fields.next());
        let (mut contents, mut bytes) = ((&mut self.answers).take(size + 1), Vec::new());
        if size > limit {
            io::copy(&mut contents, &mut io::sink())?;
        } else {
            contents.read_to_end(&mut bytes)?;
            bytes.pop();
        }
        Ok(id.map(|id| Object { id: id.into(), kind, bytes: (size <= limit).then_some(bytes) }))
    }

    /// Why git stopped, in its own words.
    fn complaint(&mut self) -> Error {
        let mut said = String::new();
        self.child.stdin = None;
        let _ = self.child.stderr.as_mut().map(|stderr| stderr.read_to_string(&mut said));
        error!("git cannot read this repository: {}", said.trim())
    }
}

impl Drop for Batch {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

pub(crate) struct Revision {
    pub commit: String,
    /// How many folders the root is below the repository's top.
    depth: usize,
    batch: Mutex<Batch>,
}

impl Revision {
    /// `name` is a revision, or `A...` or `A...B` for a merge base. It never reaches git as an argument.
    pub(crate) fn open(root: &Path, name: &str) -> Result<Self> {
        let Some(top) = repository_top(root) else {
            bail!("the app is not in a git repository, so {name} cannot be read")
        };
        if name.is_empty() || name.starts_with('-') || name.contains(char::is_control) {
            bail!("{name:?} is not a git revision");
        }
        let mut command = git(root);
        command.args(["cat-file", "--batch", "--follow-symlinks"]);
        let spawned = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
        let mut child = spawned.map_err(|cause| error!("git is needed to read {name}, and did not start: {cause}"))?;
        let answers = BufReader::new(child.stdout.take().expect("it is piped"));
        let mut batch = Batch { child, answers };
        let mut commit = |name: &str| {
            let name = if name.is_empty() { "HEAD" } else { name };
            match batch.get(&format!("{name}^{{commit}}"), 0) {
                Ok(Some(object)) if object.kind == "commit" => Ok(object.id),
                Ok(_) => Err(missing(root, &format!("git has no revision {name}"))),
                Err(_) => Err(batch.complaint()),
            }
        };
        let commit = match name.split_once("...") {
            Some((one, other)) => ask(root, &["merge-base", &commit(one)?, &commit(other)?])
                .ok_or_else(|| missing(root, &format!("git finds no merge base for {name}")))?,
            None => commit(name)?,
        };
        Ok(Self { commit, depth: root.components().count() - top.components().count(), batch: Mutex::new(batch) })
    }

    fn get(&self, path: &str, limit: u64) -> io::Result<Option<Object>> {
        let by_path = || format!("{}:./{path}", self.commit);
        lock(&self.batch).get(&by_path(), limit)
    }

    fn entry(&self, folder: &str, mode: &str, name: &str) -> Entry {
        let is_link = mode == "120000";
        let target = || self.get(&join(folder, name), 0).ok().flatten().map(|object| object.kind);
        let kind = match (mode, is_link.then(target).flatten().as_deref()) {
            ("40000", _) | (_, Some("tree")) => Kind::Folder,
            ("100644" | "100755", _) | (_, Some("blob")) => Kind::File,
            _ => Kind::Barred,
        };
        Entry { name: name.into(), kind, is_link }
    }
}

fn missing(root: &Path, problem: &str) -> Error {
    if ask(root, &["rev-parse", "--is-shallow-repository"]).as_deref() == Some("true") {
        return error!(
            "{problem}, and this clone is shallow. Fetch its history with `git fetch --unshallow origin \
             '+refs/heads/*:refs/remotes/origin/*'`; in GitHub Actions set `fetch-depth: 0`, in GitLab `GIT_DEPTH: 0`"
        );
    }
    error!("{problem}; check the name, or run `git fetch`")
}

impl Store for Revision {
    fn list(&self, folder: &str) -> Vec<Entry> {
        let inside = folder.split('/').filter(|part| *part == "..").count() <= self.depth;
        let tree = inside.then(|| self.get(folder, u64::MAX - 1).ok().flatten()).flatten();
        let bytes = tree.filter(|tree| tree.kind == "tree").and_then(|tree| tree.bytes).unwrap_or_default();
        // Each entry is its mode, a space, its name, a zero and its id.
        let (mut rest, mut entries) = (&bytes[..], Vec::new());
        while let Some(end) = memchr::memchr(0, rest)
            && let Some((_, after)) = rest[end + 1..].split_at_checked(self.commit.len() / 2)
        {
            let label = std::str::from_utf8(&rest[..end]).ok().filter(|label| !label.contains(['\n', '\r']));
            entries.extend(label.and_then(|l| l.split_once(' ')).map(|(mode, name)| self.entry(folder, mode, name)));
            rest = after;
        }
        entries
    }

    fn read(&self, path: &str, limit: u64) -> io::Result<Option<Vec<u8>>> {
        let object = self.get(path, limit)?;
        object.map(|object| object.bytes).ok_or_else(|| io::Error::other("git does not have its contents"))
    }
}
