//! What an app says about itself, read and never run.

mod config;
mod databases;
mod definitions;
mod derived;
mod engines;
mod environment;
mod files;
mod gems;
pub(crate) mod git;
mod layout;
mod load_paths;
pub(crate) mod lockfile;
#[cfg(any(test, fuzzing))]
mod memory;
pub(crate) mod paths;
mod root;
mod settings;
mod store;
mod unread;
mod work_tree;

use std::sync::Arc;

pub(crate) use config::{Config, is_in_code};
#[cfg(feature = "live")]
pub(crate) use databases::Server;
pub(crate) use databases::{Adapter, Address, Database, Dump, DumpFormat, Locator};
pub(crate) use definitions::each_definition;
pub(crate) use derived::Derived;
pub(crate) use engines::Engine;
pub(crate) use environment::Environment;
pub(crate) use files::Files;
pub(crate) use gems::{Gems, Version};
pub(crate) use layout::Layout;
pub(crate) use load_paths::LoadPaths;
pub(crate) use root::{find_root, repository_prefix};
pub(crate) use settings::{HideSettings, SETTINGS_FILE, Settings};
pub(crate) use store::{fingerprint, join, lock};
pub(crate) use unread::Unread;
pub(crate) use work_tree::repository_top;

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
        let (mut unread, mut unread_of_databases) = (Vec::new(), Vec::new());
        let (config, (gems, entries)) = rayon::join(
            || config::read(files, &mut unread),
            || (Gems::read(files), databases::read_entries(files, &mut unread_of_databases)),
        );
        unread.append(&mut unread_of_databases);
        let databases = databases::find(files, entries, &gems, &config.folders);
        Self { files, gems, config, databases, unread }
    }
}
