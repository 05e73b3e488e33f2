//! Finds the app that a command is about.

use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::work_tree::repository_top;
use crate::error::{Result, bail, error};

fn is_app(folder: &Path) -> bool {
    const MARKS: [&str; 4] = ["config/application.rb", "db/schema.rb", "db/structure.sql", "config/database.yml"];
    MARKS.iter().any(|mark| folder.join(mark).is_file())
}

/// The way from the top of the app's repository to the app, ending in `/` unless it is empty.
pub(crate) fn repository_prefix(root: &Path) -> String {
    let below = repository_top(root).and_then(|top| root.strip_prefix(top).ok()).unwrap_or(Path::new(""));
    below.iter().map(|part| part.to_string_lossy() + "/").collect()
}

/// The folder given; else the nearest app from the current folder upward; else the only one a few levels below.
pub(crate) fn find_root(given: Option<&Path>) -> Result<PathBuf> {
    let start = given.unwrap_or(Path::new("."));
    let folder = start.canonicalize().ok().filter(|folder| folder.is_dir());
    let folder =
        folder.ok_or_else(|| error!("{} is not a folder; give the Rails app's with --root", start.display()))?;
    if given.is_some() {
        return Ok(folder);
    }
    if let Some(root) = folder.ancestors().find(|above| is_app(above)) {
        return Ok(root.into());
    }
    let mut apps = apps_below(&folder);
    if apps.len() > 1 {
        let names: Vec<_> = apps.iter().filter_map(|app| app.strip_prefix(&folder).ok()?.to_str()).collect();
        bail!("there are several Rails apps here: {}. Choose one with --root", names.join(", "));
    }
    // With none, the missing dump is reported where it is needed, and a server can wait for it.
    Ok(apps.pop().unwrap_or(folder))
}

fn apps_below(folder: &Path) -> Vec<PathBuf> {
    let (mut walk, mut apps) = (WalkDir::new(folder).min_depth(1).max_depth(3).into_iter(), Vec::new());
    while let Some(entry) = walk.next() {
        let Some(entry) = entry.ok().filter(|entry| entry.file_type().is_dir()) else { continue };
        let name = entry.file_name().to_string_lossy();
        if name.starts_with('.') || matches!(&*name, "node_modules" | "vendor" | "tmp" | "target" | "fixtures") {
            walk.skip_current_dir();
        } else if is_app(entry.path()) {
            walk.skip_current_dir();
            apps.push(entry.into_path());
        }
    }
    apps.sort();
    apps
}
