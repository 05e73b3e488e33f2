//! An app's files, in the work tree or at a git revision, and what was made of each.

use std::any::{Any, TypeId};
use std::path::Path;
use std::sync::{Arc, Mutex};

use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::derived::Derived;
use super::git::Revision;
use super::store::{Entry, Kind, Store, fingerprint, is_root_or_above, join, lock, split};
use super::work_tree::WorkTree;
use crate::error::{Result, bail, error};
use crate::limits::{MIB, NESTING, SQL_BYTES, TEXT_BYTES};
use crate::text::newlines;

/// By path and type: the fingerprint of the text and the context that it was made from, and what was made.
type Memo = FxHashMap<(String, TypeId), (u64, Arc<dyn Any + Send + Sync>)>;

pub(crate) struct Files {
    store: Arc<dyn Store>,
    listings: Mutex<FxHashMap<String, Arc<[Entry]>>>,
    fingerprints: Mutex<FxHashMap<String, u64>>,
    memo: Arc<Mutex<Memo>>,
    /// What was made of many files. It is dropped when any file that was read has changed.
    pub derived: Derived,
    /// A server asks for the same files again and again. A command reads each once.
    is_served: bool,
}

/// A folder on the way down from another.
struct Below {
    path: String,
    is_linked: bool,
    depth: usize,
}

impl Below {
    fn top(path: &str) -> Self {
        Self { path: path.into(), is_linked: false, depth: 0 }
    }
}

/// Of the names that start with a dot, only those that we read.
fn is_listed(name: &str) -> bool {
    !name.starts_with('.') || name.starts_with(".laranex.") || matches!(name, ".ruby-version" | ".tool-versions")
}

impl Files {
    pub(crate) fn work_tree(root: &Path) -> Self {
        Self::new(Arc::new(WorkTree::new(root)), Arc::default())
    }

    /// The same app at a revision. A file that is the same in both is parsed once.
    pub(crate) fn at(&self, revision: Arc<Revision>) -> Self {
        Self::new(revision, self.memo.clone())
    }

    /// For a server, the same work tree with a watch of its own on what is read through it. A file is still parsed once.
    pub(crate) fn watched_apart(&self, root: &Path) -> Self {
        Self { is_served: true, ..Self::new(Arc::new(WorkTree::new(root)), self.memo.clone()) }
    }

    #[cfg(any(test, fuzzing))]
    pub(crate) fn in_memory(files: &[(&str, &[u8])]) -> Self {
        Self::new(Arc::new(super::memory::Memory::new(files)), Arc::default())
    }

    fn new(store: Arc<dyn Store>, memo: Arc<Mutex<Memo>>) -> Self {
        Self {
            store,
            listings: Mutex::default(),
            fingerprints: Mutex::default(),
            memo,
            derived: Derived::default(),
            is_served: false,
        }
    }

    /// Forgets what has changed since it was read, and tells whether anything has.
    pub(crate) fn refresh(&self) -> bool {
        let mut changed = false;
        for path in self.store.changed() {
            let listed = lock(&self.listings).remove(&path);
            // An editor's temporary file comes and goes, and leaves its folder as it was.
            changed |= listed.is_none_or(|before| before != self.list(&path));
            if lock(&self.fingerprints).remove(&path).is_some() && !self.exists(&path) {
                lock(&self.memo).retain(|(memoized, _), _| *memoized != path);
            }
        }
        if changed {
            self.derived.clear();
        }
        changed
    }

    fn list(&self, folder: &str) -> Arc<[Entry]> {
        if let Some(listing) = lock(&self.listings).get(folder) {
            return listing.clone();
        }
        if !is_root_or_above(folder) && !self.is_folder(folder) {
            return Arc::new([]);
        }
        let mut entries = self.store.list(folder);
        entries.retain(|entry| is_listed(&entry.name));
        entries.sort_unstable_by(|a, b| a.name.cmp(&b.name));
        let listing: Arc<[Entry]> = entries.into();
        lock(&self.listings).insert(folder.into(), listing.clone());
        listing
    }

    fn kind(&self, path: &str) -> Option<Kind> {
        let (folder, name) = split(path);
        let listing = self.list(folder);
        listing.binary_search_by(|entry| entry.name.as_str().cmp(name)).ok().map(|at| listing[at].kind)
    }

    /// Whether something other than a folder has this path, even if it cannot be read.
    pub(crate) fn exists(&self, path: &str) -> bool {
        matches!(self.kind(path), Some(Kind::File | Kind::Barred))
    }

    pub(crate) fn is_folder(&self, path: &str) -> bool {
        self.kind(path) == Some(Kind::Folder)
    }

    /// Whether the file with this real path on disk has been read, under any name.
    pub(crate) fn has_read(&self, real_path: &Path) -> bool {
        self.store.has_read(real_path)
    }

    pub(crate) fn folders_of_parsed_files(&self) -> Vec<String> {
        lock(&self.fingerprints).keys().map(|path| split(path).0).unique().map(Into::into).collect()
    }

    fn names(&self, folder: &str, wanted: impl Fn(&Entry) -> bool) -> Vec<String> {
        self.list(folder).iter().filter(|entry| wanted(entry)).map(|entry| entry.name.clone()).collect()
    }

    pub(crate) fn files(&self, folder: &str) -> Vec<String> {
        self.names(folder, |entry| entry.kind != Kind::Folder)
    }

    pub(crate) fn folders(&self, folder: &str) -> Vec<String> {
        self.names(folder, |entry| entry.kind == Kind::Folder)
    }

    /// The paths of the Ruby files under a folder, in order.
    pub(crate) fn ruby_files(&self, folder: &str) -> Vec<String> {
        let (mut found, mut waiting) = (Vec::new(), vec![Below::top(folder)]);
        while let Some(folder) = waiting.pop() {
            waiting.extend(self.enter(&folder, &|name| name.strip_suffix(".rb").is_some(), &mut found));
        }
        found.sort_unstable();
        found
    }

    /// Whether there is any under a folder. Most often that takes only one listing.
    pub(crate) fn has_ruby_file(&self, folder: &str) -> bool {
        self.list(folder).iter().any(|entry| entry.name.strip_suffix(".rb").is_some())
            || !self.ruby_files(folder).is_empty()
    }

    /// The same for the files of any wanted name, in several folders and on all cores.
    pub(crate) fn files_in(&self, folders: &[String], is_wanted: &(dyn Fn(&str) -> bool + Sync)) -> Vec<String> {
        let mut found = self.files_below(folders.iter().map(|folder| Below::top(folder)).collect(), is_wanted);
        found.sort_unstable();
        // A pack may be inside `lib`.
        found.dedup();
        found
    }

    fn files_below(&self, folders: Vec<Below>, is_wanted: &(dyn Fn(&str) -> bool + Sync)) -> Vec<String> {
        let of_one = |folder: Below| {
            let mut found = Vec::new();
            let inner = self.enter(&folder, is_wanted, &mut found);
            found.extend(self.files_below(inner, is_wanted));
            found
        };
        folders.into_par_iter().flat_map_iter(of_one).collect()
    }

    /// Adds a folder's wanted files to `found`, and gives its folders. A linked folder inside a linked one is not
    /// entered, which ends every loop.
    fn enter(&self, folder: &Below, is_wanted: &dyn Fn(&str) -> bool, found: &mut Vec<String>) -> Vec<Below> {
        let mut inner = Vec::new();
        for entry in self.list(&folder.path).iter() {
            let path = || join(&folder.path, &entry.name);
            match entry.kind {
                Kind::Folder if entry.name == "node_modules" || (folder.is_linked && entry.is_link) => {}
                Kind::Folder if folder.depth < NESTING => {
                    inner.push(Below {
                        path: path(),
                        is_linked: folder.is_linked || entry.is_link,
                        depth: folder.depth + 1,
                    });
                }
                Kind::File if is_wanted(&entry.name) => found.push(path()),
                _ => {}
            }
        }
        inner
    }

    /// A file's text, without a byte order mark and with `\n` for its line ends. The error follows the path in a message.
    pub(crate) fn read(&self, path: &str) -> Result<String> {
        let is_sql =
            path.strip_suffix(".sql").is_some() || (path.contains("db/") && path.strip_suffix(".rb").is_none());
        let limit = if is_sql { SQL_BYTES } else { TEXT_BYTES };
        match self.kind(path) {
            Some(Kind::File) => {}
            Some(_) => bail!("is a link that leads nowhere or out of the repository, or is not a plain file"),
            None => bail!("does not exist"),
        }
        let bytes = self.store.read(path, limit).map_err(|cause| error!("cannot be read: {cause}"))?;
        let bytes = bytes.ok_or_else(|| error!("is over the limit of {} MiB", limit / MIB))?;
        let not_text = |before: &[u8]| error!("is not UTF-8 text at line {}; save it as UTF-8", newlines(before) + 1);
        let mut text = String::from_utf8(bytes).map_err(|e| not_text(&e.as_bytes()[..e.utf8_error().valid_up_to()]))?;
        if let Some(at) = memchr::memchr(0, text.as_bytes()) {
            return Err(not_text(&text.as_bytes()[..at]));
        }
        if text.starts_with('\u{feff}') {
            text.remove(0);
        }
        if memchr::memchr(b'\r', text.as_bytes()).is_none() {
            return Ok(text);
        }
        Ok(text.replace(if text.contains('\n') { "\r\n" } else { "\r" }, "\n"))
    }

    pub(crate) fn is_served(&self) -> bool {
        self.is_served
    }

    /// For the many files that one answer needs only once. Only a server keeps what is made.
    pub(crate) fn made_of<T: Any + Send + Sync>(&self, path: &str, make: impl FnOnce(String) -> T) -> Result<Arc<T>> {
        if self.is_served {
            self.parsed(path, 0, |text| Ok(make(text.into())))
        } else {
            Ok(Arc::new(make(self.read(path)?)))
        }
    }

    /// What `parse` makes of a file. It runs again only when the text or the `context` is another.
    pub(crate) fn parsed<T: Any + Send + Sync>(
        &self,
        path: &str,
        context: u64,
        parse: impl FnOnce(&str) -> Result<T>,
    ) -> Result<Arc<T>> {
        let key = (path.to_owned(), TypeId::of::<T>());
        let recall = |print: u64| {
            let made = lock(&self.memo).get(&key).filter(|(from, _)| *from == print ^ context)?.1.clone();
            made.downcast::<Result<Arc<T>>>().ok().map(|made| (*made).clone())
        };
        let known = lock(&self.fingerprints).get(path).copied();
        if let Some(made) = known.and_then(recall) {
            return made;
        }
        let text = self.read(path)?;
        let print = fingerprint(&text);
        lock(&self.fingerprints).insert(path.into(), print);
        recall(print).unwrap_or_else(|| {
            let made = parse(&text).map(Arc::new);
            lock(&self.memo).insert(key.clone(), (print ^ context, Arc::new(made.clone())));
            made
        })
    }
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use super::*;

    #[test]
    fn only_a_changed_file_is_parsed_again() {
        let folder = tempfile::tempdir().unwrap();
        let write = |name, text| std::fs::write(folder.path().join(name), text).unwrap();
        write("a.rb", "one");
        write("b.rb", "two");
        let (files, parses) = (Files::work_tree(folder.path()), Cell::new(0));
        let both = |files: &Files| {
            let parse = |text: &str| Ok((text.to_owned(), parses.replace(parses.get() + 1)));
            ["a.rb", "b.rb"].map(|path| files.parsed(path, 0, parse).unwrap().0.clone())
        };
        assert_eq!(both(&files), ["one", "two"]);
        assert!(!files.refresh());
        write("b.rb", "six");
        assert!(files.refresh());
        assert_eq!(both(&files), ["one", "six"]);
        assert_eq!(parses.get(), 3);
    }
}
