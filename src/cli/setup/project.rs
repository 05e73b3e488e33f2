//! The folder that a person opens in a client, which may be above the app's.

use std::path::{Path, PathBuf};

use crate::app::repository_top;

pub(super) struct Project {
    /// It holds the client's files.
    pub folder: PathBuf,
    pub app: PathBuf,
    /// The way from the one to the other, with `/` on every system.
    pub subfolder: Option<String>,
}

impl Project {
    /// The current folder, if that is above the app in its repository, and otherwise the app's.
    pub(super) fn around(app: PathBuf) -> Self {
        let current = std::env::current_dir().and_then(|folder| folder.canonicalize()).ok();
        let in_repository = current.filter(|folder| repository_top(&app).is_some_and(|top| folder.starts_with(top)));
        match in_repository.and_then(|folder| Some((way_down(&folder, &app)?, folder))) {
            Some((subfolder, folder)) => Self { folder, app, subfolder: Some(subfolder) },
            None => Self { folder: app.clone(), app, subfolder: None },
        }
    }

    /// The way to the app from the repository's top, if a client that is opened there would not find the files.
    pub(super) fn way_from_top(&self) -> Option<String> {
        way_down(repository_top(&self.app).filter(|top| *top != self.folder)?, &self.app)
    }
}

fn way_down(from: &Path, to: &Path) -> Option<String> {
    let names: Vec<&str> = to.strip_prefix(from).ok()?.iter().map(|name| name.to_str()).collect::<Option<_>>()?;
    (!names.is_empty()).then(|| names.join("/"))
}
