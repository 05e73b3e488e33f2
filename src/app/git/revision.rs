//! An app's files at a revision, through links and into submodules.
//!
//! Beside the work tree, they are what a checkout of the revision would leave there: a file that git ignores stays,
//! and so does one that git calls unchanged, however a filter or a sparse checkout has laid it out.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::SystemTime;

use rustc_hash::FxHashMap;

use super::repository::{Differences, Mode, Repository, TreeEntry};
use super::watch::Watch;
use crate::app::root::repository_prefix;
use crate::app::store::{Entry, Kind, Store, join, lock};
use crate::app::work_tree::{WorkTree, repository_top};
use crate::error::{Error, Result, bail, error};

/// As many as Linux follows.
const MOST_LINKS: usize = 40;
const LONGEST_LINK: u64 = 4096;

/// What a revision is compared with.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Beside {
    WorkTree,
    /// Another revision, another folder or a document.
    Other,
}

/// The repository or a submodule.
struct Source {
    repository: Repository,
    /// Its folder, from the outermost top.
    folder: String,
    /// Beside the work tree, how the app's part of it differs.
    differences: Option<Differences>,
}

#[derive(Clone)]
enum Node {
    Tracked {
        source: Arc<Source>,
        mode: Mode,
        id: String,
    },
    /// A file that is read from the work tree, since git says that it is the same there.
    Unchanged,
    /// What is in the work tree and that git ignores.
    Ignored(Kind),
    IgnoredLink,
}

type Children = BTreeMap<String, Node>;

/// Its own paths are from the repository's top, and hold no link.
pub(crate) struct Revision {
    top: PathBuf,
    /// The way from the top to the app, ending in `/` unless it is empty.
    prefix: String,
    outermost: Arc<Source>,
    disk: WorkTree,
    folders: Mutex<FxHashMap<String, Arc<Children>>>,
    /// A store cannot refuse to list a folder, so the first failure is kept for [`Revision::confirm`].
    failure: OnceLock<Error>,
    opened: SystemTime,
    /// Of those, nothing is watched.
    has_submodules: AtomicBool,
    /// From the first time that it is asked whether it is current.
    watch: OnceLock<Option<Watch>>,
    default_branches: Vec<Option<String>>,
}

impl Source {
    /// `app` is the part of this repository that belongs to the app.
    fn open(top: &Path, folder: &str, revision: &str, app: &str, beside: Beside) -> Result<Self> {
        let repository = Repository::open(&top.join(folder), revision)?;
        // Beside the work tree, only the files that differ are read from git.
        repository.fetch_missing_files(app, (beside == Beside::WorkTree).then_some("HEAD"))?;
        let differences = (beside == Beside::WorkTree).then(|| repository.differences(app)).transpose()?;
        Ok(Self { repository, folder: folder.into(), differences })
    }

    fn own_path<'a>(&self, path: &'a str) -> &'a str {
        path[self.folder.len()..].trim_start_matches('/')
    }
}

impl Revision {
    pub(crate) fn open(root: &Path, name: &str, beside: Beside) -> Result<Self> {
        let Some(top) = repository_top(root) else {
            bail!("the app is not in a git repository, so {name} cannot be read")
        };
        let (prefix, opened) = (repository_prefix(root), SystemTime::now());
        let outermost = Arc::new(Source::open(top, "", name, &prefix, beside)?);
        let (disk, folders) = (WorkTree::new(top), Mutex::default());
        Ok(Self {
            top: top.into(),
            prefix,
            default_branches: outermost.repository.default_branches(),
            outermost,
            disk,
            folders,
            failure: OnceLock::new(),
            opened,
            has_submodules: AtomicBool::new(false),
            watch: OnceLock::new(),
        })
    }

    /// Whether opening it again would surely give the same files. Once it says no, it must not be asked again.
    pub(crate) fn is_current(&self) -> bool {
        let watch = self.watch.get_or_init(|| {
            let ignore_files: Vec<PathBuf> =
                lock(&self.folders).keys().map(|folder| join(folder, ".gitignore").into()).collect();
            Watch::on(&self.top, ignore_files.into_iter().filter(|path| self.top.join(path).exists()), self.opened)
        });
        let repository = &self.outermost.repository;
        self.failure.get().is_none()
            && !self.has_submodules.load(Ordering::Relaxed)
            && watch.as_ref().is_some_and(Watch::sees_no_change)
            && self.disk.changed().is_empty()
            && repository.has_not_moved()
            && repository.default_branches() == self.default_branches
    }

    /// Whether the app's folder is exactly as it is in this commit, which is the one that is checked out.
    pub(crate) fn is_checked_out(&self) -> bool {
        let Source { repository, differences, .. } = &*self.outermost;
        let Some(differences) = differences.as_ref().filter(|_| repository.is_head()) else { return false };
        // The differences hold a file that was only touched, and nothing of a submodule.
        let is_known = differences.changed.is_empty() && !self.has_submodules.load(Ordering::Relaxed);
        is_known || repository.is_clean(&self.prefix)
    }

    pub(crate) fn commit(&self) -> &str {
        &self.outermost.repository.commit
    }

    /// Fails if git could not give something that was asked for. What was made of the files then counts for nothing.
    pub(crate) fn confirm(&self) -> Result<()> {
        self.failure.get().cloned().map_or(Ok(()), Err)
    }

    /// Whether one of the app's files is only there because git ignores it.
    pub(crate) fn is_ignored(&self, path: &str) -> bool {
        matches!(self.find(path), Some((_, Node::Ignored(_))))
    }

    /// The files of this revision that are gone in a `later` commit, or without one, in the work tree.
    /// Their paths are from the repository's top.
    pub(crate) fn files_gone(&self, later: Option<&str>) -> Result<Vec<String>> {
        self.outermost.repository.files_gone(later)
    }

    fn note<T>(&self, result: Result<T>) -> Option<T> {
        result.map_err(|cause| self.failure.set(cause)).ok()
    }

    fn top_node(&self) -> Node {
        Node::Tracked { source: self.outermost.clone(), mode: Mode::Folder, id: self.outermost.repository.top_tree() }
    }

    /// What a path of the app leads to, and its own path.
    fn find(&self, path: &str) -> Option<(String, Node)> {
        // The parts that are still to be walked, the next one last.
        let whole = [&self.prefix, path].concat();
        let mut ahead: Vec<String> = whole.rsplit('/').map(Into::into).collect();
        let (mut trail, mut links) = (vec![(String::new(), self.top_node())], 0);
        while let Some(part) = ahead.pop() {
            match &*part {
                "" | "." => {}
                ".." => _ = trail.pop(),
                name => {
                    let (folder, node) = trail.last()?;
                    let (path, child) = (join(folder, name), self.children(folder, node).get(name)?.clone());
                    if !child.is_link() {
                        trail.push((path, child));
                        continue;
                    }
                    links += 1;
                    let mut target = self.link_target(&path, &child).filter(|_| links <= MOST_LINKS)?;
                    if target.is_absolute() {
                        target = target.strip_prefix(&self.top).ok()?.into();
                        trail.truncate(1);
                    }
                    ahead.extend(target.to_str()?.rsplit('/').map(Into::into));
                }
            }
        }
        trail.pop()
    }

    fn link_target(&self, path: &str, link: &Node) -> Option<PathBuf> {
        let Node::Tracked { source, id, .. } = link else { return self.top.join(path).read_link().ok() };
        String::from_utf8(self.note(source.repository.contents(id, LONGEST_LINK))??).ok().map(Into::into)
    }

    fn children(&self, folder: &str, node: &Node) -> Arc<Children> {
        let mut folders = lock(&self.folders);
        if let Some(known) = folders.get(folder) {
            return known.clone();
        }
        let children = match node {
            Node::Tracked { source, mode: Mode::Folder, id } => self.tracked_children(folder, source, id),
            Node::Tracked { source, mode: Mode::Submodule, id } => self.submodule_children(folder, source, id),
            Node::Ignored(Kind::Folder) => Ok(self.disk.list(folder).into_iter().map(ignored).collect()),
            _ => Ok(Children::new()),
        };
        let children = Arc::new(self.note(children).unwrap_or_default());
        folders.insert(folder.into(), children.clone());
        children
    }

    fn tracked_children(&self, folder: &str, source: &Arc<Source>, tree: &str) -> Result<Children> {
        let entries = source.repository.tree(tree)?;
        let tracked = |TreeEntry { name, mode, id }| (name, Node::Tracked { source: source.clone(), mode, id });
        let Some(differences) = &source.differences else { return Ok(entries.into_iter().map(tracked).collect()) };
        let own_folder = source.own_path(folder);
        let mut on_disk: BTreeMap<String, Entry> =
            self.disk.list(folder).into_iter().map(|entry| (entry.name.clone(), entry)).collect();
        let mut children = Children::new();
        for entry in entries {
            let is_on_disk = on_disk.remove(&entry.name).is_some();
            let is_unchanged = entry.mode == Mode::File
                && join(folder, &entry.name).starts_with(&self.prefix)
                && !differences.changed.contains(&join(own_folder, &entry.name));
            if !is_unchanged {
                children.extend([tracked(entry)]);
            } else if is_on_disk {
                children.insert(entry.name, Node::Unchanged);
            }
        }
        on_disk.retain(|name, _| differences.ignores(&join(own_folder, name)));
        children.extend(on_disk.into_values().map(ignored));
        Ok(children)
    }

    /// One that is not checked out is as empty as it is in the work tree, unless it may hold a dump.
    fn submodule_children(&self, folder: &str, outer: &Source, commit: &str) -> Result<Children> {
        if !self.top.join(folder).join(".git").exists() {
            let in_app = folder.strip_prefix(&self.prefix);
            if in_app.is_none_or(|path| path.split('/').next() != Some("db")) {
                // Listing it is what makes a later checkout count as a change.
                self.disk.list(folder);
                return Ok(Children::new());
            }
            bail!("{folder} is a submodule that is not checked out; run `git submodule update --init`");
        }
        self.has_submodules.store(true, Ordering::Relaxed);
        let beside = if outer.differences.is_some() { Beside::WorkTree } else { Beside::Other };
        let source = Source::open(&self.top, folder, commit, "", beside);
        let source = Arc::new(source.map_err(|cause| error!("in the submodule {folder}, {cause}"))?);
        self.tracked_children(folder, &source, &source.repository.top_tree())
    }
}

fn ignored(entry: Entry) -> (String, Node) {
    (entry.name, if entry.is_link { Node::IgnoredLink } else { Node::Ignored(entry.kind) })
}

impl Node {
    fn is_link(&self) -> bool {
        matches!(self, Self::Tracked { mode: Mode::Link, .. } | Self::IgnoredLink)
    }

    fn kind(&self) -> Kind {
        match self {
            Self::Tracked { mode: Mode::File, .. } | Self::Unchanged => Kind::File,
            Self::Tracked { mode: Mode::Folder | Mode::Submodule, .. } => Kind::Folder,
            Self::Ignored(kind) => *kind,
            Self::Tracked { mode: Mode::Link, .. } | Self::IgnoredLink => Kind::Barred,
        }
    }
}

impl Store for Revision {
    fn list(&self, folder: &str) -> Vec<Entry> {
        let Some((own_path, node)) = self.find(folder) else { return Vec::new() };
        let entry = |(name, child): (&String, &Node)| {
            let behind_link = || self.find(&join(folder, name)).map_or(Kind::Barred, |(_, target)| target.kind());
            let kind = if child.is_link() { behind_link() } else { child.kind() };
            Entry { name: name.clone(), kind, is_link: child.is_link() }
        };
        self.children(&own_path, &node).iter().map(entry).collect()
    }

    fn read(&self, path: &str, limit: u64) -> io::Result<Option<Vec<u8>>> {
        match self.find(path).ok_or(io::ErrorKind::NotFound)? {
            (_, Node::Tracked { source, id, .. }) => {
                self.note(source.repository.contents(&id, limit)).ok_or_else(|| io::Error::other("git failed"))
            }
            (own_path, _) => self.disk.read(&own_path, limit),
        }
    }
}
