//! Finds the file for a constant as Rails' autoloader does, and the file that a `require` names.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::gap::{Cause, Gap};
use super::gems;
use super::layout::Layout;
use super::sources::{self, Parsed};
use crate::app::{App, join, paths};
use crate::document::Source;
use crate::ruby::{Autoloaded, Autoloader, File};

pub(super) struct Loader<'a> {
    app: &'a App<'a>,
    layout: &'a Layout,
    /// The load paths that have each top-level file or folder, by its name without `.rb`.
    load_paths: OnceCell<FxHashMap<String, Vec<Rc<str>>>>,
    /// Nothing for a file that cannot be read.
    opened: RefCell<FxHashMap<Arc<str>, Option<Rc<File>>>>,
    broken: RefCell<Vec<Gap>>,
}

impl<'a> Loader<'a> {
    pub(super) fn new(app: &'a App<'a>, layout: &'a Layout) -> Self {
        Self { app, layout, load_paths: OnceCell::new(), opened: RefCell::default(), broken: RefCell::default() }
    }

    /// Gives each file only once, and notes one that is broken.
    pub(super) fn open(&self, parsed: &Parsed) -> Option<Rc<File>> {
        if self.opened.borrow().contains_key(&parsed.path) {
            return None;
        }
        let broken = |line, cause| Gap { cause, source: Some(Source::new(parsed.path.clone(), line)) };
        self.broken.borrow_mut().extend(match &parsed.program {
            Ok(program) => program.error.map(|line| broken(line, Cause::SyntaxError)),
            Err(error) => Some(broken(0, Cause::UnreadableFile(error.clone()))),
        });
        let program = parsed.program.as_ref().ok();
        let file =
            program.map(|program| Rc::new(File { path: parsed.path.clone(), program: program.clone(), gem: None }));
        self.opened.borrow_mut().insert(parsed.path.clone(), file.clone());
        file
    }

    pub(super) fn open_path(&self, path: &str) -> Option<Rc<File>> {
        if self.opened.borrow().contains_key(path) { None } else { self.open(&sources::parse(self.app.files, path)) }
    }

    pub(super) fn opened(&self, path: &str) -> Option<Rc<File>> {
        self.opened.borrow().get(path)?.clone()
    }

    pub(super) fn take_broken(&self) -> Vec<Gap> {
        self.broken.take()
    }

    /// Where a relative path may be: one place for each load path that has its first part.
    fn places(&self, path: &str) -> impl Iterator<Item = String> {
        let index = self.load_paths.get_or_init(|| self.index_load_paths());
        let folders = index.get(path.split('/').next().unwrap_or_default()).into_iter().flatten();
        folders.map(move |folder| join(folder, path))
    }

    fn index_load_paths(&self) -> FxHashMap<String, Vec<Rc<str>>> {
        let mut index: FxHashMap<String, Vec<Rc<str>>> = FxHashMap::default();
        for folder in self.layout.load_paths(self.app).into_iter().map(Rc::<str>::from) {
            for entry in self.app.files.files(&folder).iter().chain(&self.app.files.folders(&folder)) {
                index.entry(entry.trim_end_matches(".rb").into()).or_default().push(folder.clone());
            }
        }
        index
    }

    fn ruby_file(&self, place: &str) -> Option<String> {
        Some(format!("{}.rb", place.trim_end_matches(".rb"))).filter(|path| self.app.files.exists(path))
    }

    /// The app's own file that `require` means. Nothing for a gem's.
    pub(super) fn required(&self, written: &str) -> Option<String> {
        match paths::under_root(written).or_else(|| written.strip_prefix("./").map(paths::plain_path)) {
            Some(place) => self.ruby_file(&place),
            None => self.places(written.trim_end_matches(".rb")).find_map(|place| self.ruby_file(&place)),
        }
    }

    pub(super) fn required_relative(&self, written: &str, from: &File) -> Option<String> {
        self.ruby_file(&paths::beside(&from.path, written))
    }
}

impl Autoloader for Loader<'_> {
    fn autoload(&self, name: &str) -> Autoloaded {
        let (mut found, mut has_own_file) = (Autoloaded::default(), false);
        for place in self.places(&self.app.config.inflector.underscore(name)) {
            match self.ruby_file(&place) {
                Some(path) => {
                    has_own_file = true;
                    found.files.extend(self.open_path(&path));
                }
                None => found.is_folder |= self.app.files.is_folder(&place),
            }
        }
        // The app's file reopens a class in a gem's namespace. A plain name, such as `Impression`, may be its own.
        let may_be_gems = |gem: &str| name.contains("::") || (!has_own_file && self.app.gems.has(gem));
        found.files.extend(gems::model(name).filter(|file| file.gem.is_some_and(may_be_gems)).map(Rc::new));
        found
    }
}
