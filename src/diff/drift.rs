//! A dump against the database that it should describe. No change is made here, so none breaks or is explained.

use super::change::{Change, Diff};
use super::context::Context;
use super::database::Database;
use super::field::{Field, FieldChange};
use super::items;
use super::report::Report;
use super::unread::Unread;
use crate::document::rails::migration_version;
use crate::document::{Both, Connection, Document};
use crate::text::{Patterns, count};

const BEYOND_SCHEMA_RB: &str = "What schema.rb cannot say is not compared: views, functions and triggers that no gem \
                                writes into it, other schemas, and a few type details.";
const DEFAULT_COLLATIONS: [&str; 4] = ["_general_ci", "_0900_ai_ci", "_uca1400_ai_ci", "latin1_swedish_ci"];
const SIGNS: &str = "What is added is only in the database, and what is removed is only in the dump.";

/// Those on which the files and the database disagree.
pub(crate) struct Migrations {
    pub applied_and_missing: Vec<String>,
    pub not_applied: Vec<String>,
}

pub(super) fn compare(documents: Both<&Document>, found: Both<Option<&Connection>>, unread: &Unread) -> Report {
    let mut report = Report::default();
    let Some(connections) = found.present() else { return report };
    let context = Context::new(documents, unread);
    let database = Database::new(&context, connections);
    let mut changes = database.compare_objects(connections.map(|own| vec![items::database(own, &own.name)]));
    changes.extend(database.compare(&mut report));
    let name = connections.base.name_unless_primary().map(String::from);
    let plain = |change| Change { breaking: None, used_by: Vec::new(), database: name.clone(), ..change };
    for change in changes.iter_mut().filter(|_| connections.target.is_mysql()) {
        change.fields.retain(|field| !is_servers_choice(field));
    }
    report.changes = changes.into_iter().filter(|change| !change.is_empty()).map(plain).collect();
    if !report.changes.is_empty() {
        report.note(SIGNS);
    }
    if database.formats_differ() {
        report.note(BEYOND_SCHEMA_RB);
    }
    report
}

/// Where a dump names only a character set, the server picks that set's default collation.
fn is_servers_choice(change: &FieldChange) -> bool {
    let is_default = |name: &str| DEFAULT_COLLATIONS.iter().any(|ending| name.ends_with(ending));
    change.field == Field::Collation && change.from.is_none() && change.to.as_deref().is_some_and(is_default)
}

pub(super) fn with_migrations(mut diff: Diff, migrations: Migrations, accepted: &[String], has_gaps: bool) -> Diff {
    let accepted = Patterns::new(accepted);
    (diff.applied_and_missing, diff.not_applied) = (migrations.applied_and_missing, migrations.not_applied);
    diff.applied_and_missing.retain(|version| !accepted.match_name(version));
    diff.not_applied.retain(|path| !accepted.match_name(migration_version(path)));
    let counts = [
        (diff.changes.iter().filter(|change| !change.accepted).count(), "difference", ""),
        (diff.applied_and_missing.len(), "migration", " applied and missing"),
        (diff.not_applied.len(), "migration", " not applied"),
    ];
    let found = counts.iter().filter(|(number, ..)| *number > 0);
    let found: Vec<String> = found.map(|(number, noun, state)| count(*number, noun) + state).collect();
    diff.summary = match &found[..] {
        [] if has_gaps => "No drift in what could be read.".into(),
        [] => "No drift.".into(),
        found => format!("Drift: {}.", found.join(", ")),
    };
    diff
}
