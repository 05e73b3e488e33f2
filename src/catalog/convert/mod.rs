//! The one conversion of a catalog to a document's connection, whichever readers filled it.

mod columns;
mod connection;
mod coverage;
mod diagnostics;
mod listing;
mod others;
mod owners;
mod tables;

pub(crate) use connection::{Converted, Origin, convert};
pub(crate) use coverage::without_tables;
