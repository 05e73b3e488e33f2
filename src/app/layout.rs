//! Where an app keeps its models, and where a constant that they name would be loaded from.

use std::collections::BTreeSet;
use std::path::Path;

use itertools::Itertools;

use super::config::Config;
use super::files::Files;
use super::gems::Gems;
use super::store::join;

/// Folders that hold no pack or engine of the app's own.
const SKIPPED_FOLDERS: [&str; 24] = [
    "app",
    "bin",
    "config",
    "coverage",
    "db",
    "doc",
    "docs",
    "dummy",
    "features",
    "fixtures",
    "generators",
    "log",
    "node_modules",
    "public",
    "script",
    "spec",
    "src",
    "storage",
    "target",
    "templates",
    "test",
    "tests",
    "tmp",
    "vendor",
];
const PACK_DEPTH: usize = 4;
/// Of an `engine.rb` under `lib`.
const ENGINE_DEPTH: usize = 3;
/// Of the first Ruby file in a folder that is not known to hold code.
const RUBY_DEPTH: usize = 2;
const APPLICATION: &str = "config/application.rb";

#[derive(Clone)]
pub(crate) struct Layout {
    /// The root, and each pack or engine.
    packages: Vec<String>,
    interest: Interest,
}

/// Which of an app's code is looked for.
#[derive(Clone, Copy, PartialEq)]
enum Interest {
    Models,
    /// Controllers too, and so the packs that have no model.
    Everything,
}

impl Interest {
    fn is_package(self, files: &Files, folder: &str) -> bool {
        let has_ruby = |part: &str| files.has_ruby_file(&join(folder, part));
        match self {
            Self::Models => files.is_folder(&join(folder, "app/models")),
            // A JavaScript app may have the same folders.
            Self::Everything => {
                ["package.yml", "config/routes.rb"].iter().any(|mark| files.exists(&join(folder, mark)))
                    || ["app/models", "app/controllers"].into_iter().any(has_ruby)
            }
        }
    }
}

impl Layout {
    pub(crate) fn of(files: &Files, gems: &Gems) -> Self {
        Self::find(files, gems, Interest::Models)
    }

    pub(crate) fn with_controllers(files: &Files, gems: &Gems) -> Self {
        Self::find(files, gems, Interest::Everything)
    }

    fn find(files: &Files, gems: &Gems, interest: Interest) -> Self {
        let is_own = |path: &&String| *path != "." && !path.split('/').any(|part| part == "vendor");
        let own_gems = gems.paths.iter().filter(is_own).map(|path| path.trim_start_matches("./").to_owned());
        let mut packages: BTreeSet<String> = own_gems.chain([String::new()]).collect();
        find_packages(files, "", PACK_DEPTH, interest, &mut packages);
        Self { packages: packages.into_iter().collect(), interest }
    }

    /// The folder of each pack, engine or gem of the app's own.
    pub(crate) fn parts(&self) -> impl Iterator<Item = &str> {
        self.packages.iter().map(String::as_str).filter(|folder| !folder.is_empty())
    }

    pub(crate) fn model_files(&self, files: &Files) -> Vec<String> {
        self.packages.iter().flat_map(|package| files.ruby_files(&join(package, "app/models"))).collect()
    }

    /// The folders of these names in each package.
    pub(crate) fn folders_named(&self, names: &[&str]) -> Vec<String> {
        self.packages.iter().flat_map(|package| names.iter().map(move |name| join(package, name))).collect()
    }

    /// Each package's usual folders of code, and any other of its folders that has Ruby near its top.
    pub(crate) fn code_folders(&self, files: &Files) -> Vec<String> {
        let mut folders = self.folders_named(&["app", "config", "lib"]);
        let has_package = |folder: &str| self.packages.iter().any(|package| Path::new(package).starts_with(folder));
        for package in &self.packages {
            let others = files
                .folders(package)
                .into_iter()
                .filter(|name| !SKIPPED_FOLDERS.contains(&name.as_str()) && name != "lib");
            let others =
                others.map(|name| join(package, &name)).filter(|path| !has_package(path) && !is_an_app(files, path));
            folders.extend(others.filter(|path| has_ruby(files, path, RUBY_DEPTH)));
        }
        folders
    }

    /// What Rails runs as it boots, in that order.
    pub(crate) fn boot_files(&self, files: &Files) -> Vec<String> {
        let mut paths = self.packages.iter().flat_map(|package| engine_files(files, package)).collect_vec();
        paths.extend(Some(APPLICATION.to_owned()).filter(|path| files.exists(path)));
        // The root is the first package, and its initializers come after those of its engines.
        paths.extend(
            self.packages.iter().rev().flat_map(|package| files.ruby_files(&join(package, "config/initializers"))),
        );
        paths
    }

    /// The folders whose files are named after the constants that they define.
    pub(super) fn load_paths(&self, files: &Files, config: &Config) -> Vec<String> {
        let is_wanted = |name: &String| match &**name {
            "assets" | "javascript" | "views" => false,
            "controllers" => self.interest == Interest::Everything,
            _ => true,
        };
        let mut paths = Vec::new();
        for package in &self.packages {
            let parent = join(package, "app");
            for folder in files.folders(&parent).into_iter().filter(is_wanted).map(|name| join(&parent, &name)) {
                paths.extend([join(&folder, "concerns"), folder]);
            }
            paths.push(join(package, "lib"));
        }
        paths.into_iter().chain(config.load_paths.iter().cloned()).unique().collect()
    }
}

fn is_an_app(files: &Files, folder: &str) -> bool {
    [APPLICATION, "config/environment.rb"].iter().any(|mark| files.exists(&join(folder, mark)))
}

fn has_ruby(files: &Files, folder: &str, depth: usize) -> bool {
    let mut below =
        files.folders(folder).into_iter().filter(|name| depth > 0 && !SKIPPED_FOLDERS.contains(&name.as_str()));
    files.files(folder).iter().any(|name| name.strip_suffix(".rb").is_some())
        || below.any(|name| has_ruby(files, &join(folder, &name), depth - 1))
}

fn find_packages(files: &Files, folder: &str, depth: usize, interest: Interest, packages: &mut BTreeSet<String>) {
    for name in files.folders(folder).iter().filter(|name| depth > 0 && !SKIPPED_FOLDERS.contains(&name.as_str())) {
        let path = join(folder, name);
        if is_an_app(files, &path) {
            continue;
        }
        if interest.is_package(files, &path) {
            packages.insert(path.clone());
        }
        find_packages(files, &path, depth - 1, interest, packages);
    }
}

/// Each `engine.rb` under a package's `lib`.
pub(super) fn engine_files(files: &Files, package: &str) -> Vec<String> {
    let mut paths = Vec::new();
    find_engines(files, &join(package, "lib"), ENGINE_DEPTH, &mut paths);
    paths
}

/// An engine's `isolate_namespace` gives its models a table prefix.
fn find_engines(files: &Files, folder: &str, depth: usize, paths: &mut Vec<String>) {
    paths.extend(Some(join(folder, "engine.rb")).filter(|path| files.exists(path)));
    for name in files.folders(folder).iter().filter(|name| depth > 0 && !SKIPPED_FOLDERS.contains(&name.as_str())) {
        find_engines(files, &join(folder, name), depth - 1, paths);
    }
}
