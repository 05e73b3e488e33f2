//! Opens each of the app's Ruby files once, when a constant or a `require` asks for it.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::gap::{Cause, Gap};
use super::gems;
use super::sources::{self, Parsed};
use crate::app::{App, Layout, LoadPaths};
use crate::document::Source;
use crate::ruby::{Autoloaded, Autoloader, File};

pub(super) struct Loader<'a> {
    app: &'a App<'a>,
    pub paths: LoadPaths<'a>,
    /// Nothing for a file that cannot be read.
    opened: RefCell<FxHashMap<Arc<str>, Option<Rc<File>>>>,
    broken: RefCell<Vec<Gap>>,
}

impl<'a> Loader<'a> {
    pub(super) fn new(app: &'a App<'a>, layout: &'a Layout) -> Self {
        let paths = LoadPaths::new(app.files, &app.config, layout);
        Self { app, paths, opened: RefCell::default(), broken: RefCell::default() }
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
}

impl Autoloader for Loader<'_> {
    fn autoload(&self, name: &str) -> Autoloaded {
        let named = self.paths.named_after(name);
        let files = named.files.iter().filter_map(|path| self.open_path(path)).collect();
        let mut found = Autoloaded { files, is_folder: named.is_folder };
        // The app's file reopens a class in a gem's namespace. A plain name, such as `Impression`, may be its own.
        let may_be_gems = |gem: &str| name.contains("::") || (named.files.is_empty() && self.app.gems.has(gem));
        found.files.extend(gems::model(name).filter(|file| file.gem.is_some_and(may_be_gems)).map(Rc::new));
        found
    }
}
