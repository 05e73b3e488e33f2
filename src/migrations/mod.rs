//! What migrations will do to a database, and whether that is safe. Nothing is run.
//!
//! The `reader` evaluates a migration's way up into commands, as Rails' own recorder has them. `statements` says what
//! each means for the database as it then is. The `migrator` asks `failures` and `risks` about each resulting action,
//! and applies it to the catalog.

mod command;
mod failures;
mod gap;
mod lineage;
mod migrator;
mod reader;
mod replay;
mod risk;
mod risks;
mod statements;
mod step;
mod subject;
mod without_dump;

pub(crate) use without_dump::read_without_dump;
