//! The files of an app's code, each parsed when it is first needed.

use std::sync::{Arc, OnceLock};

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::mention::without_sign;
use super::templates::{self, Syntax};
use crate::app::{Files, Gems, Layout};
use crate::ruby::{self, tree::Program};
use crate::text::words;

/// So many files are one job for a core, and share one stack for the parser.
pub(super) const FILES_AT_A_TIME: usize = 16;
const TEST_FOLDERS: [&str; 3] = ["spec", "test", "features"];
const SEEDS: &str = "db/seeds";
/// A generator's templates are another app's code.
const NOT_THE_APPS: [&str; 2] = ["lib/generators/", "lib/templates/"];

pub(super) struct Source {
    pub text: String,
    pub syntax: Syntax,
    /// Whether its tree is worth keeping once it has been gone through.
    is_needed_again: bool,
    program: OnceLock<Option<Program>>,
    is_understood: OnceLock<bool>,
    forwards_missing: OnceLock<bool>,
    /// The words that follow a `def`.
    methods: OnceLock<FxHashSet<Box<str>>>,
}

pub(super) struct File {
    pub path: String,
    pub source: Arc<Source>,
}

/// In the order of their paths.
pub(super) struct Sources {
    pub files: Vec<File>,
    /// The paths of those that are no text, or are past the limit.
    pub unread: Vec<String>,
}

/// Where the code is, which is found once for as long as no file changes.
struct CodePaths(Arc<[String]>);
struct TestPaths(Arc<[String]>);
struct CodeLayout(Layout);

fn layout(files: &Files) -> Arc<CodeLayout> {
    files.derived.get_or_make(|| CodeLayout(Layout::with_controllers(files, &Gems::read(files))))
}

fn find_code(files: &Files) -> CodePaths {
    let mut paths = files.files_in(&layout(files).0.code_folders(files), &|name| Syntax::of(name).is_some());
    paths.retain(|path| !NOT_THE_APPS.iter().any(|folder| path.contains(folder)));
    paths.extend(files.ruby_files(SEEDS));
    paths.extend([format!("{SEEDS}.rb"), "Rakefile".into()].into_iter().filter(|path| files.exists(path)));
    paths.sort_unstable();
    CodePaths(paths.into())
}

fn find_tests(files: &Files) -> TestPaths {
    let is_test = |name: &str| Syntax::of(name).is_some() || matches!(name.rsplit('.').next(), Some("yml" | "feature"));
    TestPaths(files.files_in(&layout(files).0.folders_named(&TEST_FOLDERS), &is_test).into())
}

impl Sources {
    /// In order.
    pub(super) fn paths(files: &Files) -> Arc<[String]> {
        files.derived.get_or_make(|| find_code(files)).0.clone()
    }

    /// With factories and fixtures.
    pub(super) fn paths_of_tests(files: &Files) -> Arc<[String]> {
        files.derived.get_or_make(|| find_tests(files)).0.clone()
    }

    pub(super) fn read(files: &Files) -> Self {
        let read = |path: &String| match Source::read(files, path) {
            Some(source) => rayon::iter::Either::Left(File { path: path.clone(), source }),
            None => rayon::iter::Either::Right(path.clone()),
        };
        let (files, unread) = Self::paths(files).par_iter().with_max_len(FILES_AT_A_TIME).partition_map(read);
        Self { files, unread }
    }

    pub(super) fn position(&self, path: &str) -> Option<usize> {
        self.files.binary_search_by(|file| file.path.as_str().cmp(path)).ok()
    }
}

/// Freeing the trees takes as long as a tenth of the search, so it is done on the side.
impl Drop for Sources {
    fn drop(&mut self) {
        let files = std::mem::take(&mut self.files);
        rayon::spawn(move || drop(files));
    }
}

impl Source {
    fn read(files: &Files, path: &str) -> Option<Arc<Self>> {
        let syntax = Syntax::of(path)?;
        // Other files ask what the methods of a model or a controller give.
        let is_needed_again = files.is_served() || path.contains("/models/") || path.contains("/controllers/");
        let (program, is_understood, forwards_missing, methods) = Default::default();
        files
            .made_of(path, |text| Self {
                text,
                syntax,
                is_needed_again,
                program,
                is_understood,
                forwards_missing,
                methods,
            })
            .ok()
    }

    /// Gives its tree, whose lines are the file's, to `read`. Nothing if it nests past the limit.
    pub(super) fn with_program<T>(&self, read: impl FnOnce(&Program) -> T) -> Option<T> {
        let parse = || {
            let program = ruby::parse_everything(&templates::as_ruby(&self.text, self.syntax)).ok();
            self.is_understood.get_or_init(|| program.as_ref().is_some_and(|program| program.error.is_none()));
            program
        };
        if self.is_needed_again {
            self.program.get_or_init(parse).as_ref().map(read)
        } else {
            parse().as_ref().map(read)
        }
    }

    /// Whether it may have a `def` of a method, going by its text.
    pub(super) fn defines(&self, method: &str) -> bool {
        let after_def = |at: usize| words(&self.text[at..]).skip(1).find(|word| *word != "self").map(Into::into);
        let methods = || memchr::memmem::find_iter(self.text.as_bytes(), "def ").filter_map(after_def).collect();
        self.methods.get_or_init(methods).contains(without_sign(method))
    }

    /// Whether it may answer methods that it does not have, going by its text.
    pub(super) fn forwards_missing(&self) -> bool {
        *self
            .forwards_missing
            .get_or_init(|| self.defines("method_missing") || self.text.contains("delegate_missing_to"))
    }

    /// Whether it has been parsed, and all of it could be.
    pub(super) fn is_understood(&self) -> bool {
        self.is_understood.get() == Some(&true)
    }
}
