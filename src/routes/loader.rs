//! Opens the app's Ruby files for one evaluator.

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::sources::Sources;
use crate::app::LoadPaths;
use crate::error::Result;
use crate::ruby::{self, Autoloaded, Autoloader, File, Namespaces, demodulize};

pub(super) struct Loader<'a> {
    sources: &'a Sources<'a>,
    pub paths: LoadPaths<'a>,
    opened: RefCell<FxHashMap<String, Rc<File>>>,
}

impl<'a> Loader<'a> {
    pub(super) fn new(sources: &'a Sources<'a>) -> Self {
        let Sources { app, layout, .. } = sources;
        Self { sources, paths: LoadPaths::new(app.files, &app.config, layout), opened: RefCell::default() }
    }

    /// What the file defines is added to the namespaces, the first time.
    pub(super) fn open(&self, path: &str, namespaces: &mut Namespaces) -> Result<Rc<File>> {
        if let Some(file) = self.opened.borrow().get(path) {
            return Ok(file.clone());
        }
        let file = self.parse(path)?;
        namespaces.add_files(std::slice::from_ref(&file));
        Ok(file)
    }

    fn parse(&self, path: &str) -> Result<Rc<File>> {
        let file = Rc::new(File {
            path: path.into(),
            program: self.sources.app.files.parsed(path, 0, ruby::parse)?,
            gem: None,
        });
        self.opened.borrow_mut().insert(path.into(), file.clone());
        Ok(file)
    }

    /// The initializers that assign a constant. None if one adds to it, since only the assignment would be seen.
    fn assigning_at_boot(&self, constant: &str) -> Vec<String> {
        let with = |after: &str| self.sources.boot_files_with(&[&format!("{constant}{after}")]);
        let is_changed =
            [" <<", " +=", ".push", ".append", ".concat", ".merge!"].iter().any(|own| !with(own).is_empty());
        if is_changed { Vec::new() } else { with(" =") }
    }
}

impl Autoloader for Loader<'_> {
    fn autoload(&self, name: &str) -> Autoloaded {
        let mut named = self.paths.named_after(name);
        if named.files.is_empty() && !demodulize(name).contains(char::is_lowercase) {
            named.files = self.assigning_at_boot(demodulize(name));
        }
        named.files.retain(|path| !self.opened.borrow().contains_key(path));
        let files = named.files.iter().filter_map(|path| self.parse(path).ok()).collect();
        Autoloaded { files, is_folder: named.is_folder }
    }
}
