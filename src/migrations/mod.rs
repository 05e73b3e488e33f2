//! What migrations will do to a database, and whether that is safe. Nothing is run.
//!
//! The `reader` evaluates a migration's way up into commands, as Rails' own recorder has them. `statements` says what
//! each means for the database as it then is. The `migrator` asks `failures` and `risks` about each resulting action,
//! and applies it to the catalog.
//!
//! That serves three ends: the migrations that a change has `added`, those that a dump has `pending`, and all of an app
//! `without_dump`.

mod added;
mod command;
mod copies;
mod dumped;
mod failures;
mod gap;
mod history;
mod lineage;
mod migrator;
mod pending;
mod reader;
mod renames;
mod replay;
mod respelt;
mod risk;
mod risks;
mod statements;
mod step;
mod subject;
mod truncation;
mod without_dump;
mod wording;

pub(crate) use added::{Replay, has_any_to_replay, replay_added};
pub(crate) use dumped::Side;
pub(crate) use history::added_migrations;
pub(crate) use pending::Pending;
pub(crate) use renames::{Recreated, Rename, Renamed};
pub(crate) use risk::{Finding, Risk};
pub(crate) use step::Trace;
pub(crate) use without_dump::read_without_dump;
