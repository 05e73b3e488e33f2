//! Which databases an app has, where their dumps are, and which migrations are theirs.

mod address;
mod database;
mod entry;
mod environments;
mod erb;
mod find;
mod locate;
mod template;
mod yaml;

pub(crate) use address::Address;
#[cfg(feature = "live")]
pub(crate) use address::Server;
pub(crate) use database::{Adapter, Database, Dump, DumpFormat};
pub(super) use environments::read_entries;
pub(super) use find::{Folders, find};
pub(crate) use locate::Locator;
