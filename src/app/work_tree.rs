//! The files on disk, with a note of how each looked when it was read.

use std::fs::{self, Metadata};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::{Duration, SystemTime};

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::files::{Entry, Kind, Store, fingerprint, lock};

pub(super) struct WorkTree {
    root: PathBuf,
    /// The repository's top, or the root without one. No link is followed out of it.
    boundary: PathBuf,
    seen: Mutex<FxHashMap<String, Seen>>,
}

#[derive(PartialEq)]
struct Stamp {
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
        let whole_seconds = self.changed.duration_since(SystemTime::UNIX_EPOCH).is_ok_and(|t| t.subsec_nanos() == 0);
        let tick = Duration::from_millis(if whole_seconds { 2500 } else { 30 });
        !self.changed.elapsed().is_ok_and(|age| age > tick)
    }
}

/// The top of the git repository that holds a folder.
pub(super) fn repository_top(folder: &Path) -> Option<&Path> {
    folder.ancestors().find(|above| above.join(".git").exists())
}

impl WorkTree {
    pub(super) fn new(root: &Path) -> Self {
        let root = root.canonicalize().unwrap_or_else(|_| root.into());
        Self { boundary: repository_top(&root).unwrap_or(&root).into(), root, seen: Mutex::default() }
    }

    fn inside(&self, path: &Path) -> Option<PathBuf> {
        path.canonicalize().ok().filter(|real| real.starts_with(&self.boundary))
    }

    fn entry(&self, found: &fs::DirEntry) -> Option<Entry> {
        let own = found.file_type().ok()?;
        let real = if own.is_symlink() {
            self.inside(&found.path()).and_then(|real| real.metadata().ok()).map(|real| real.file_type())
        } else {
            Some(own)
        };
        let kind = match real {
            Some(real) if real.is_dir() => Kind::Folder,
            Some(real) if real.is_file() => Kind::File,
            _ => Kind::Barred,
        };
        Some(Entry { name: found.file_name().into_string().ok()?, kind, is_link: own.is_symlink(), object: None })
    }
}

impl Store for WorkTree {
    fn list(&self, folder: &str, entry: Option<&Entry>) -> Vec<Entry> {
        let path = self.root.join(folder);
        let stamp = path.metadata().ok().as_ref().map(Stamp::of);
        let recent = stamp.as_ref().is_some_and(Stamp::is_recent).then_some(0);
        lock(&self.seen).insert(folder.into(), Seen { stamp, recent });
        if entry.is_none() && self.inside(&path).is_none() {
            return Vec::new();
        }
        fs::read_dir(path).into_iter().flatten().filter_map(|found| self.entry(&found.ok()?)).collect()
    }

    fn read(&self, path: &str, _: &Entry, limit: u64) -> io::Result<Option<Vec<u8>>> {
        let full = self.root.join(path);
        let stamp = full.metadata().ok().as_ref().map(Stamp::of);
        let (length, recent) = stamp.as_ref().map_or((0, false), |stamp| (stamp.length, stamp.is_recent()));
        let read = || {
            let mut bytes = Vec::with_capacity(usize::try_from(length).unwrap_or(0) + 1);
            fs::File::open(&full)?.take(limit + 1).read_to_end(&mut bytes).map(|_| bytes)
        };
        let bytes = (length <= limit).then(read).transpose();
        let recent = bytes.as_ref().ok().and_then(Option::as_ref).filter(|_| recent).map(fingerprint);
        lock(&self.seen).insert(path.into(), Seen { stamp, recent });
        bytes
    }

    fn changed(&mut self) -> Vec<String> {
        let is_changed = |path: &str, seen: &mut Seen| {
            let full = self.root.join(path);
            let stamp = full.metadata().ok().as_ref().map(Stamp::of);
            let Some(contents) = seen.recent.filter(|_| stamp == seen.stamp) else { return stamp != seen.stamp };
            seen.recent = seen.recent.filter(|_| stamp.is_some_and(|stamp| stamp.is_recent()));
            // A folder cannot be read like this, and so is listed again.
            !fs::read(full).is_ok_and(|bytes| fingerprint(&bytes) == contents)
        };
        let mut seen = lock(&self.seen);
        let all: Vec<_> = seen.iter_mut().collect();
        let all = all.into_par_iter().with_min_len(200);
        let mut changed: Vec<String> =
            all.filter_map(|(path, seen)| is_changed(path, seen).then(|| path.clone())).collect();
        for path in &changed {
            seen.remove(path);
        }
        // A folder is listed again before what is in it is looked up.
        changed.sort_unstable();
        changed
    }
}
