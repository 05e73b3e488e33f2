//! One grammar of SQL's data definition, for every dialect. It turns a statement into actions on a catalog.

mod alter;
mod columns;
mod create;
mod keys;
mod objects;
mod statement;
mod tables;

pub(super) use columns::column_definition;
pub(super) use keys::key_parts;
pub(crate) use statement::{actions, subject};
pub(super) use tables::table_options;
