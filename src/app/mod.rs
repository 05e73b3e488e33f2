//! What an app says about itself, read and never run.

mod config;
mod databases;
mod files;
mod gems;
pub(crate) mod git;
mod inflector;
#[cfg(any(test, fuzzing))]
mod memory;
mod root;
mod settings;
mod store;
mod work_tree;

use std::sync::Arc;

pub(crate) use config::Config;
pub(crate) use databases::{Adapter, Database, Dump, DumpFormat};
pub(crate) use files::Files;
pub(crate) use gems::{Gems, Version};
pub(crate) use inflector::{Inflector, join_table_name};
pub(crate) use root::{find_root, repository_prefix};
pub(crate) use settings::{HideSettings, SETTINGS_FILE, Settings};
pub(crate) use store::{fingerprint, join, lock};
pub(crate) use work_tree::repository_top;

/// A file that would have told us something, and why it did not.
#[derive(Debug, Clone)]
pub(crate) struct Unread {
    pub file: String,
    pub line: u32,
    pub message: String,
    /// It is a setting or an inflection, by which any model may have another table.
    pub affects_table_names: bool,
}

pub(crate) struct App<'a> {
    pub files: &'a Files,
    pub gems: Arc<Gems>,
    pub config: Config,
    /// The primary one first.
    pub databases: Vec<Database>,
    pub unread: Vec<Unread>,
}

impl<'a> App<'a> {
    pub(crate) fn read(files: &'a Files) -> Self {
        let mut unread = Vec::new();
        let gems = Gems::read(files);
        let config = Config::read(files, &mut unread);
        let databases = databases::find(files, &gems, &databases::Folders::default(), &mut unread);
        Self { files, gems, config, databases, unread }
    }
}
