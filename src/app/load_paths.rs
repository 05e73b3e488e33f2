//! Finds the file for a constant as Rails' autoloader does, and the file that a `require` names.

use std::cell::OnceCell;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::config::Config;
use super::files::Files;
use super::layout::Layout;
use super::paths;
use super::store::join;

pub(crate) struct LoadPaths<'a> {
    files: &'a Files,
    config: &'a Config,
    layout: Layout,
    /// The folders that have each top-level file or folder, by its name without `.rb`.
    index: OnceCell<FxHashMap<String, Vec<Rc<str>>>>,
}

/// What is named after a constant.
#[derive(Default)]
pub(crate) struct Named {
    pub files: Vec<String>,
    pub is_folder: bool,
}

impl<'a> LoadPaths<'a> {
    pub(crate) fn new(files: &'a Files, config: &'a Config, layout: &Layout) -> Self {
        Self { files, config, layout: layout.clone(), index: OnceCell::new() }
    }

    pub(crate) fn named_after(&self, constant: &str) -> Named {
        let mut named = Named::default();
        for place in self.places(&self.config.inflector.underscore(constant)) {
            match self.ruby_file(&place) {
                Some(path) => named.files.push(path),
                None => named.is_folder |= self.files.is_folder(&place),
            }
        }
        named
    }

    /// The app's own file that `require` means. Nothing for a gem's.
    pub(crate) fn required(&self, written: &str) -> Option<String> {
        match paths::under_root(written).or_else(|| written.strip_prefix("./").map(paths::plain_path)) {
            Some(place) => self.ruby_file(&place),
            None => self.places(written.trim_end_matches(".rb")).find_map(|place| self.ruby_file(&place)),
        }
    }

    pub(crate) fn required_relative(&self, written: &str, from: &str) -> Option<String> {
        self.ruby_file(&paths::beside(from, written))
    }

    /// Where a relative path may be: one place for each folder that has its first part.
    fn places(&self, path: &str) -> impl Iterator<Item = String> {
        let index = self.index.get_or_init(|| self.make_index());
        let folders = index.get(path.split('/').next().unwrap_or_default()).into_iter().flatten();
        folders.map(move |folder| join(folder, path))
    }

    fn make_index(&self) -> FxHashMap<String, Vec<Rc<str>>> {
        let mut index: FxHashMap<String, Vec<Rc<str>>> = FxHashMap::default();
        for folder in self.layout.load_paths(self.files, self.config).into_iter().map(Rc::<str>::from) {
            for entry in self.files.files(&folder).iter().chain(&self.files.folders(&folder)) {
                index.entry(entry.trim_end_matches(".rb").into()).or_default().push(folder.clone());
            }
        }
        index
    }

    fn ruby_file(&self, place: &str) -> Option<String> {
        Some(format!("{}.rb", place.trim_end_matches(".rb"))).filter(|path| self.files.exists(path))
    }
}
