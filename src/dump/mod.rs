//! Finds each database's dump, and reads it into operations on a catalog.

mod adapter;
mod choose;
mod conflicts;
mod database;
pub(crate) mod ddl;
mod parse;
mod schema_rb;
mod script;
pub(crate) mod statements;
mod structure_sql;

pub(crate) use database::{Read, exists, none_found, outline, read, read_live};
