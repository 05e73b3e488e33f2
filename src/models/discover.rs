//! Where an app keeps its models, and where a constant that they name would be loaded from.

use std::collections::BTreeSet;

use crate::app::{App, Files, join};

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

pub(super) struct Layout {
    /// The root, and each pack or engine.
    packages: Vec<String>,
}

impl Layout {
    pub(super) fn of(app: &App) -> Self {
        let is_own = |path: &&String| *path != "." && !path.split('/').any(|part| part == "vendor");
        let gems = app.gems.paths.iter().filter(is_own).map(|path| path.trim_start_matches("./").to_owned());
        let mut packages: BTreeSet<String> = gems.chain([String::new()]).collect();
        find_packages(app.files, "", PACK_DEPTH, &mut packages);
        Self { packages: packages.into_iter().collect() }
    }

    /// The files that are read whether or not something names them.
    pub(super) fn model_files(&self, app: &App) -> Vec<String> {
        let mut paths = initializers(app.files);
        for package in &self.packages {
            paths.extend(app.files.ruby_files(&join(package, "app/models")));
            find_engines(app.files, &join(package, "lib"), 3, &mut paths);
        }
        paths
    }

    /// The folders whose files are named after the constants that they define.
    pub(super) fn load_paths(&self, files: &Files) -> Vec<String> {
        let mut paths = Vec::new();
        for package in &self.packages {
            let app = join(package, "app");
            let holds_ruby = |name: &String| !matches!(&**name, "assets" | "javascript" | "views" | "controllers");
            for folder in files.folders(&app).into_iter().filter(holds_ruby).map(|name| join(&app, &name)) {
                paths.extend([join(&folder, "concerns"), folder]);
            }
            paths.push(join(package, "lib"));
        }
        paths
    }
}

/// The initializers that give a namespace its prefix or every model a macro, with what they require from `lib/`.
fn initializers(files: &Files) -> Vec<String> {
    const SIGNS: [&str; 6] =
        ["table_name_prefix", "Base.include", "Base.extend", "Base.send", "Base.class_eval", ":active_record"];
    struct Required(Option<Vec<String>>);
    let scan = |text: &str| {
        let code = || text.lines().map(str::trim).filter(|line| !line.starts_with('#'));
        let required = code().filter_map(|line| line.strip_prefix("require")?.split(['"', '\'']).nth(1));
        let required = required
            .map(|name| format!("lib/{}.rb", name.rsplit("lib/").next().unwrap_or(name).trim_end_matches(".rb")));
        let matters = SIGNS.iter().any(|sign| text.contains(sign) && code().any(|line| line.contains(sign)));
        Ok(Required(matters.then(|| required.collect())))
    };
    let mut paths = BTreeSet::new();
    for path in files.ruby_files("config/initializers") {
        if let Ok(Required(Some(required))) = files.parsed(&path, 0, scan).as_deref() {
            paths.extend(required.iter().filter(|path| files.exists(path)).cloned().chain([path]));
        }
    }
    paths.into_iter().collect()
}

fn find_packages(files: &Files, folder: &str, depth: usize, packages: &mut BTreeSet<String>) {
    for name in files.folders(folder).iter().filter(|name| depth > 0 && !BARREN.contains(&name.as_str())) {
        let path = join(folder, name);
        if ["config/application.rb", "config/environment.rb"].iter().any(|mark| files.exists(&join(&path, mark))) {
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
