//! What it takes to hold an app's files: the work tree, a git revision and the tests' memory each do it.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::io;
use std::path::Path;
use std::sync::{Mutex, MutexGuard, PoisonError};

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Kind {
    File,
    Folder,
    /// A link that leads nowhere or out of the repository, or what is not a plain file.
    Barred,
}

#[derive(Debug, PartialEq)]
pub(super) struct Entry {
    pub name: String,
    /// For a link, the kind of what it leads to.
    pub kind: Kind,
    pub is_link: bool,
}

/// Paths are relative to the app's root, with `/` between their parts.
pub(super) trait Store: Send + Sync {
    /// In any order.
    fn list(&self, folder: &str) -> Vec<Entry>;

    /// Nothing if the file is over `limit` bytes.
    fn read(&self, path: &str, limit: u64) -> io::Result<Option<Vec<u8>>>;

    /// The paths whose contents are no longer what `list` and `read` gave.
    fn changed(&self) -> Vec<String> {
        Vec::new()
    }

    /// Whether `read` has read the file that has this real path on disk.
    fn has_read(&self, _real_path: &Path) -> bool {
        false
    }
}

pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

pub(crate) fn fingerprint(value: &impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

pub(crate) fn join(folder: &str, name: &str) -> String {
    if folder.is_empty() { name.into() } else { [folder, "/", name].concat() }
}

/// The folder that a path is in, and its own name.
pub(super) fn split(path: &str) -> (&str, &str) {
    path.rsplit_once('/').unwrap_or(("", path))
}

/// Whether a folder is the app's root or one above it, which no listing has an entry for.
pub(super) fn is_root_or_above(folder: &str) -> bool {
    folder.split('/').all(|part| matches!(part, "" | ".."))
}
