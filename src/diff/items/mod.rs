//! The fields of each kind of thing. A field that is not listed here is one that a diff would miss.

mod columns;
mod database;
mod keys;
mod models;
mod tables;
mod values;

pub(super) use database::{database, outside_tables};
pub(super) use models::models_and_associations;
pub(super) use tables::{table, table_contents};
