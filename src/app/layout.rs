//! Where an app keeps its models, and where a constant that they name would be loaded from.

use std::collections::BTreeSet;

use itertools::Itertools;

use super::config::Config;
use super::files::Files;
use super::gems::Gems;
use super::store::join;

/// Folders that hold no pack or engine of the app's own.
const BARREN: [&str; 24] = [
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
const APPLICATION: &str = "config/application.rb";

#[derive(Clone)]
pub(crate) struct Layout {
    /// The root, and each pack or engine.
    packages: Vec<String>,
}

impl Layout {
    pub(crate) fn of(files: &Files, gems: &Gems) -> Self {
        let is_own = |path: &&String| *path != "." && !path.split('/').any(|part| part == "vendor");
        let own_gems = gems.paths.iter().filter(is_own).map(|path| path.trim_start_matches("./").to_owned());
        let mut packages: BTreeSet<String> = own_gems.chain([String::new()]).collect();
        find_packages(files, "", PACK_DEPTH, &mut packages);
        Self { packages: packages.into_iter().collect() }
    }

    pub(crate) fn model_files(&self, files: &Files) -> Vec<String> {
        self.packages.iter().flat_map(|package| files.ruby_files(&join(package, "app/models"))).collect()
    }

    /// What Rails runs as it boots, in that order.
    pub(crate) fn boot_files(&self, files: &Files) -> Vec<String> {
        let mut paths = Vec::new();
        for package in &self.packages {
            find_engines(files, &join(package, "lib"), ENGINE_DEPTH, &mut paths);
        }
        paths.extend(Some(APPLICATION.to_owned()).filter(|path| files.exists(path)));
        // The root is the first package, and its initializers come after those of its engines.
        paths.extend(
            self.packages.iter().rev().flat_map(|package| files.ruby_files(&join(package, "config/initializers"))),
        );
        paths
    }

    /// The folders whose files are named after the constants that they define.
    pub(super) fn load_paths(&self, files: &Files, config: &Config) -> Vec<String> {
        let holds_models = |name: &String| !matches!(&**name, "assets" | "javascript" | "views" | "controllers");
        let mut paths = Vec::new();
        for package in &self.packages {
            let parent = join(package, "app");
            for folder in files.folders(&parent).into_iter().filter(holds_models).map(|name| join(&parent, &name)) {
                paths.extend([join(&folder, "concerns"), folder]);
            }
            paths.push(join(package, "lib"));
        }
        paths.into_iter().chain(config.load_paths.iter().cloned()).unique().collect()
    }
}

fn find_packages(files: &Files, folder: &str, depth: usize, packages: &mut BTreeSet<String>) {
    for name in files.folders(folder).iter().filter(|name| depth > 0 && !BARREN.contains(&name.as_str())) {
        let path = join(folder, name);
        if [APPLICATION, "config/environment.rb"].iter().any(|mark| files.exists(&join(&path, mark))) {
            continue;
        }
        if files.is_folder(&join(&path, "app/models")) {
            packages.insert(path.clone());
        }
        find_packages(files, &path, depth - 1, packages);
    }
}

/// An engine's `isolate_namespace` gives its models a table prefix.
fn find_engines(files: &Files, folder: &str, depth: usize, paths: &mut Vec<String>) {
    paths.extend(Some(join(folder, "engine.rb")).filter(|path| files.exists(path)));
    for name in files.folders(folder).iter().filter(|name| depth > 0 && !BARREN.contains(&name.as_str())) {
        find_engines(files, &join(folder, name), depth - 1, paths);
    }
}
