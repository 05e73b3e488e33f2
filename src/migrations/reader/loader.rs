//! Opens the app's Ruby files that a migration names: its superclass, its helpers and its models.

use std::cell::OnceCell;
use std::rc::Rc;

use super::setup::Setup;
use crate::app::{App, Layout, LoadPaths};
use crate::error::Result;
use crate::ruby::{self, Autoloaded, Autoloader, File};

pub(super) struct Loader<'a> {
    app: &'a App<'a>,
    pub setup: Setup,
    /// Most migrations name nothing of the app's.
    paths: OnceCell<LoadPaths<'a>>,
}

impl<'a> Loader<'a> {
    pub(super) fn new(app: &'a App<'a>) -> Self {
        Self { app, setup: Setup::of(app), paths: OnceCell::new() }
    }

    pub(super) fn paths(&self) -> &LoadPaths<'a> {
        let App { files, config, gems, .. } = self.app;
        self.paths.get_or_init(|| LoadPaths::new(files, config, &Layout::of(files, gems)))
    }

    pub(super) fn open(&self, path: &str) -> Result<Rc<File>> {
        let program = self.app.files.parsed(path, 0, ruby::parse)?;
        Ok(Rc::new(File { path: path.into(), program, gem: None }))
    }
}

impl Autoloader for Loader<'_> {
    fn autoload(&self, name: &str) -> Autoloaded {
        if name.split("::").any(|part| part == "ActiveRecord") {
            return Autoloaded::default();
        }
        let named = self.paths().named_after(name);
        Autoloaded { files: named.files.iter().flat_map(|path| self.open(path)).collect(), is_folder: named.is_folder }
    }
}
