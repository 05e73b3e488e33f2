//! Which databases an app has, where their dumps are, and which migrations are theirs.

mod database;
mod entry;
mod environments;
mod erb;
mod find;
mod yaml;

pub(crate) use database::{Adapter, Database, Dump, DumpFormat};
pub(super) use find::{Folders, find};
