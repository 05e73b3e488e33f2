//! The files on disk, with a note of how each looked when it was read.

use std::fs::{self, Metadata};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::{Duration, SystemTime};

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::store::{Entry, Kind, Store, fingerprint, is_root_or_above, join, lock, split};

pub(super) struct WorkTree {
    root: PathBuf,
    /// The repository's top, or the root without one. No link is followed out of it.
    boundary: PathBuf,
    seen: Mutex<FxHashMap<String, Seen>>,
    /// What each listed link led to. Its target can come or go while its own folder stays as it is.
    links: Mutex<FxHashMap<String, Kind>>,
}

#[derive(PartialEq)]
pub(super) struct Stamp {
    length: u64,
    changed: SystemTime,
    inode: u64,
}

struct Seen {
    stamp: Option<Stamp>,
    /// A second write in the same tick of the clock leaves the stamp as it is. Until that tick is surely over, the
    /// contents are compared too; this is their fingerprint.
    recent: Option<u64>,
}

impl Stamp {
    pub(super) fn at(path: &Path) -> Option<Self> {
        path.metadata().ok().as_ref().map(Self::of)
    }

    #[cfg(unix)]
    fn of(metadata: &Metadata) -> Self {
        use std::os::unix::fs::MetadataExt;
        // Unlike the time of modification, this one cannot be set back.
        let since = Duration::new(metadata.ctime().unsigned_abs(), metadata.ctime_nsec().try_into().unwrap_or(0));
        Self { length: metadata.len(), changed: SystemTime::UNIX_EPOCH + since, inode: metadata.ino() }
    }

    #[cfg(not(unix))]
    fn of(metadata: &Metadata) -> Self {
        Self { length: metadata.len(), changed: metadata.modified().unwrap_or(SystemTime::UNIX_EPOCH), inode: 0 }
    }

    fn is_recent(&self) -> bool {
        !self.is_surely_before(SystemTime::now())
    }

    pub(super) fn is_surely_before(&self, moment: SystemTime) -> bool {
        let whole_seconds = self.changed.duration_since(SystemTime::UNIX_EPOCH).is_ok_and(|t| t.subsec_nanos() == 0);
        let tick = Duration::from_millis(if whole_seconds { 2500 } else { 30 });
        moment.duration_since(self.changed).is_ok_and(|age| age > tick)
    }
}

/// The top of the git repository that holds a folder.
pub(crate) fn repository_top(folder: &Path) -> Option<&Path> {
    folder.ancestors().find(|above| above.join(".git").exists())
}

impl WorkTree {
    pub(super) fn new(root: &Path) -> Self {
        let root = root.canonicalize().unwrap_or_else(|_| root.into());
        Self {
            boundary: repository_top(&root).unwrap_or(&root).into(),
            root,
            seen: Mutex::default(),
            links: Mutex::default(),
        }
    }

    fn inside(&self, path: &Path) -> Option<PathBuf> {
        path.canonicalize().ok().filter(|real| real.starts_with(&self.boundary))
    }

    fn kind_behind(&self, link: &Path) -> Kind {
        let target = self.inside(link).and_then(|real| real.metadata().ok());
        target.map_or(Kind::Barred, |target| kind_of(target.file_type()))
    }

    fn entry(&self, folder: &str, found: &fs::DirEntry) -> Option<Entry> {
        let (name, file_type) = (found.file_name().into_string().ok()?, found.file_type().ok()?);
        if !file_type.is_symlink() {
            return Some(Entry { name, kind: kind_of(file_type), is_link: false });
        }
        let kind = self.kind_behind(&found.path());
        lock(&self.links).insert(join(folder, &name), kind);
        Some(Entry { name, kind, is_link: true })
    }

    fn is_changed(&self, path: &str, seen: &mut Seen) -> bool {
        let full = self.root.join(path);
        let stamp = Stamp::at(&full);
        if stamp != seen.stamp {
            return true;
        }
        let Some(contents) = seen.recent else { return false };
        if !stamp.is_some_and(|stamp| stamp.is_recent()) {
            seen.recent = None;
        }
        // A folder cannot be read like this, and so is listed again.
        !fs::read(full).is_ok_and(|bytes| fingerprint(&bytes) == contents)
    }

    fn folders_with_changed_links(&self) -> Vec<String> {
        let mut links = lock(&self.links);
        let changed = links.extract_if(|link, kind| self.kind_behind(&self.root.join(link)) != *kind);
        changed.map(|(link, _)| split(&link).0.to_owned()).collect()
    }
}

fn kind_of(file_type: fs::FileType) -> Kind {
    if file_type.is_dir() {
        Kind::Folder
    } else if file_type.is_file() {
        Kind::File
    } else {
        Kind::Barred
    }
}

impl Store for WorkTree {
    fn list(&self, folder: &str) -> Vec<Entry> {
        let path = self.root.join(folder);
        let stamp = Stamp::at(&path);
        let recent = stamp.as_ref().is_some_and(Stamp::is_recent).then_some(0);
        lock(&self.seen).insert(folder.into(), Seen { stamp, recent });
        if is_root_or_above(folder) && self.inside(&path).is_none() {
            return Vec::new();
        }
        fs::read_dir(path).into_iter().flatten().filter_map(|found| self.entry(folder, &found.ok()?)).collect()
    }

    fn read(&self, path: &str, limit: u64) -> io::Result<Option<Vec<u8>>> {
        let full = self.root.join(path);
        let file = fs::File::open(&full);
        let stamp =
            file.as_ref().map_or_else(|_| Stamp::at(&full), |file| file.metadata().ok().as_ref().map(Stamp::of));
        let (length, recent) = stamp.as_ref().map_or((0, false), |stamp| (stamp.length, stamp.is_recent()));
        let read = || {
            let mut bytes = Vec::with_capacity(usize::try_from(length).unwrap_or(0) + 1);
            file?.take(limit + 1).read_to_end(&mut bytes).map(|_| bytes)
        };
        let bytes = (length <= limit).then(read).transpose();
        let recent = bytes.as_ref().ok().and_then(Option::as_ref).filter(|_| recent).map(fingerprint);
        lock(&self.seen).insert(path.into(), Seen { stamp, recent });
        bytes
    }

    fn changed(&self) -> Vec<String> {
        let mut seen = lock(&self.seen);
        let all: Vec<_> = seen.iter_mut().collect();
        let all = all.into_par_iter().with_min_len(200);
        let mut changed: Vec<String> =
            all.filter_map(|(path, seen)| self.is_changed(path, seen).then(|| path.clone())).collect();
        changed.extend(self.folders_with_changed_links());
        for path in &changed {
            seen.remove(path);
        }
        // A folder is listed again before what is in it is looked up.
        changed.sort_unstable();
        changed.dedup();
        changed
    }

    fn has_read(&self, real_path: &Path) -> bool {
        let Some(Stamp { inode, .. }) = Stamp::at(real_path) else { return false };
        lock(&self.seen).iter().any(|(path, seen)| {
            seen.stamp.as_ref().is_some_and(|stamp| stamp.inode == inode)
                && self.root.join(path).canonicalize().is_ok_and(|real| real == real_path)
        })
    }
}
