//! Compares two documents database by database, with the migrations that each has gained.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::change::Change;
use super::context::Context;
use super::database::Database;
use super::explained::{self, Comparisons};
use super::items;
use super::renamed::Renames;
use super::report::Report;
use super::unread::Unread;
use crate::document::{Both, Connection, Document, Extensions};
use crate::migrations::Replay;

const FORMATS_DIFFER: &str = "One side is a schema.rb and the other a structure.sql. What schema.rb cannot say is not \
                              compared: views, functions and triggers that no gem writes into it, other schemas, \
                              sequences, and a few type details.";

pub(super) fn compare(documents: Both<&Document>, unread_in_target: &Unread, replays: &[Replay]) -> Report {
    let context = Context::new(documents, unread_in_target);
    let mut report = Report::default();
    for (name, connections) in documents.map(databases_by_name).by_key() {
        let is_its = |replay: &&Replay| connections.target.is_some_and(|target| target.name == replay.database);
        compare_database(&context, name, connections, replays.iter().find(is_its), &mut report);
    }
    report
}

fn databases_by_name(document: &Document) -> impl Iterator<Item = (Option<&str>, &Connection)> {
    let is_read = |connection: &&Connection| connection.rails().is_read() || !connection.tables.is_empty();
    let connections = document.connections.iter().filter(is_read);
    connections.map(|connection| (connection.name_unless_primary(), connection))
}

/// Stands in for a database on the side that does not have it.
fn emptied(connection: &Connection) -> Connection {
    Connection {
        coverage: connection.coverage.clone(),
        default_schema: connection.default_schema.clone(),
        driver: connection.driver.clone(),
        extensions: Extensions::default(),
        id: connection.id.clone(),
        name: connection.name.clone(),
        tables: Vec::new(),
    }
}

fn compare_database(
    context: &Context,
    name: Option<&str>,
    found: Both<Option<&Connection>>,
    replay: Option<&Replay>,
    report: &mut Report,
) {
    let Some(latest) = found.target.or(found.base) else { return };
    let empty = emptied(latest);
    let connections = found.map(|connection| connection.unwrap_or(&empty));
    let database = Database::new(context, connections);

    let itself = found.map(|side| side.iter().map(|connection| items::database(connection, &latest.name)).collect());
    let own_changes = database.compare_objects(itself);
    let mut changes = match replay {
        Some(replay) => compare_with_migrations(context, connections, replay, report),
        None => database.compare(report),
    };
    for change in &mut changes {
        change.database = name.map(Into::into);
    }
    if database.formats_differ() {
        report.note(FORMATS_DIFFER);
    }
    report.add_migrations(connections);
    match (replay, found.present()) {
        (Some(replay), _) => report.add_replay(replay, connections.target),
        (None, Some(both)) => report.explain_without_replay(both, &mut changes),
        (None, None) => {}
    }
    report.changes.extend(own_changes.into_iter().chain(changes));
}

fn compare_with_migrations(
    context: &Context,
    sides: Both<&Connection>,
    replay: &Replay,
    report: &mut Report,
) -> Vec<Change> {
    let Both { base, target } =
        sides.zip_with(replay.renamed.as_ref(), |side, renamed| renamed.as_ref().unwrap_or(side));
    let after = &replay.foretold;
    let mut touched = changed_tables(Both { base: sides.base, target: after });
    touched.extend(replay.as_run.iter().flat_map(|run| changed_tables(Both { base: sides.base, target: run })));
    let of_touched =
        |base, target| Database::new(context, Both { base, target }).only(&touched).compare(&mut Report::default());
    let comparisons = Comparisons {
        shown: Database::new(context, Both { base, target }).compare(report),
        foretold: of_touched(base, after),
        lacking: of_touched(target, after),
        beyond: of_touched(after, target),
        beyond_those_run: replay.as_run.as_ref().map(|run| of_touched(run, target)),
    };
    let renames = Renames { context, replay, base: sides.base };
    let mut changes: Vec<Change> =
        renames.changes().chain(explained::changes(comparisons, replay, &touched, report)).collect();
    renames.add_recreated(&mut changes);
    changes
}

/// The names of the tables that the two do not share.
fn changed_tables(sides: Both<&Connection>) -> FxHashSet<String> {
    let by_name = sides.map(|side| side.tables.iter().map(|table| (side.name_of(table), table))).by_key();
    let is_shared = |tables: Both<Option<_>>| tables.present().is_some_and(|both| Arc::ptr_eq(both.base, both.target));
    by_name.into_iter().filter(|(_, tables)| !is_shared(*tables)).map(|(name, _)| name.into_owned()).collect()
}
