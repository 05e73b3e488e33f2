//! What the app's code says of a change: where it still uses what is gone, and that it never used a dropped table.

use super::change::{Action, Change, Object};
use super::field::Field;
use super::report::Report;
use crate::code::{Code, Subject};
use crate::document::rails::Unmapped;
use crate::document::{Document, OwnerKind, RiskKind, Source, TableRef, Uses};
use crate::migrations::{Finding, Replay, Risk};
use crate::sql::Name;
use crate::text::{count, mentions};

/// Each goes through all of the code.
const MOST_SEARCHES: usize = 100;

const STILL_QUERIED: &str = "The models ignore it, but code still names it where a query can take it.";

/// What a change takes away, under the name that it had.
pub(super) fn gone(change: &Change) -> Option<Subject<'_>> {
    let name = match change.action {
        Action::Removed => &change.name,
        Action::Renamed => change.from.as_ref()?,
        Action::Added | Action::Changed => return None,
    };
    subject(change, name)
}

/// A column whose model had an enum on it, and now has another or none.
fn relabelled(change: &Change) -> Option<Subject<'_>> {
    let had_enum = change.fields.iter().any(|own| own.field == Field::ModelEnum && own.from.is_some());
    subject(change, &change.name).filter(|_| change.action == Action::Changed && had_enum)
}

fn subject<'a>(change: &'a Change, name: &'a str) -> Option<Subject<'a>> {
    let (table, column) = match (change.object, &change.table) {
        (Object::Table | Object::View, _) => (name, None),
        (Object::Column, Some(table)) => (&**table, Some(name.get(table.len() + 1..)?)),
        _ => return None,
    };
    Some(Subject { database: change.database.as_deref(), table, column })
}

/// `code` is the target's.
pub(super) fn add_failing_uses(report: &mut Report, code: &Code, base: &Document) {
    let mut changes = std::mem::take(&mut report.changes);
    // A view under the old name keeps a renamed table's code working.
    let may_fail = |change: &Change| change.breaking.is_some() || change.object == Object::Column;
    let mut searched = changes.iter_mut().filter(|change| gone(change).is_some() && may_fail(change));
    for change in searched.by_ref().take(MOST_SEARCHES) {
        let found = code.failing_uses(gone(change).expect("it was filtered"), base);
        if found.is_in_query {
            change.breaking.get_or_insert_with(|| STILL_QUERIED.into());
        }
        (change.code, change.undecided_lines) = (found.uses, found.undecided);
        for path in found.unread {
            report.note(format!("{path} could not be read, and is not searched for what is gone."));
        }
    }
    if let others @ 1.. = searched.count() {
        report.note(format!(
            "The code is searched for the first {MOST_SEARCHES} things that are gone, and not for {}.",
            count(others, "other")
        ));
    }
    for change in changes.iter_mut().filter(|change| relabelled(change).is_some()).take(MOST_SEARCHES) {
        change.code = code.uses_of_lost_labels(relabelled(change).expect("it was filtered"), base).uses;
    }
    report.changes = changes;
}

/// Makes a risk of each dropped table that nothing used. `code` is the base's.
pub(super) fn spare_unused_tables(report: &mut Report, code: &Code, base: &Document, replays: &[Replay]) {
    let is_dropped_table = |change: &&mut Change| change.object == Object::Table && change.action == Action::Removed;
    let mut dropped =
        report.changes.iter_mut().filter(is_dropped_table).filter(|own| own.used_by.is_empty()).peekable();
    if dropped.peek().is_none() || !knows_every_models_table(base) {
        return;
    }
    let uses = Uses::in_document(base);
    let with_table = dropped.filter_map(|change| Some((table_in(base, change)?, change)));
    for (table, change) in with_table.filter(|(table, _)| !is_used_in_schema(table, &uses)).take(MOST_SEARCHES) {
        if change.code.is_empty() && gone(change).is_some_and(|subject| code.uses(subject).is_nothing()) {
            change.breaking = None;
            report.risks.push((lost_rows(&table, change, replays), change.database.clone()));
        }
    }
}

/// With no model of the app's in sight, its code is somewhere that we do not see.
fn knows_every_models_table(document: &Document) -> bool {
    let is_unread =
        |problem: &crate::document::Diagnostic| problem.rails().broken_file || problem.rails().affects_table_names;
    document.models.iter().any(|model| model.rails().gem.is_none())
        && document.models.iter().all(|model| model.rails().unmapped != Some(Unmapped::Unknown))
        && !document.diagnostics.iter().any(is_unread)
}

fn table_in<'a>(document: &'a Document, change: &Change) -> Option<TableRef<'a>> {
    let mut in_database = document.tables().filter(|(own, _)| own.name_unless_primary() == change.database.as_deref());
    let (connection, table) = in_database.find(|(connection, table)| connection.name_of(table) == change.name)?;
    Some(TableRef::new(connection, table))
}

/// By a gem, a model, an association, or the database's own SQL. A table that inherits is read through its parent.
fn is_used_in_schema(table: &TableRef, uses: &Uses) -> bool {
    let declared = [uses.of_table(&table.id), uses.of_name(&table.full_name())];
    table.owner.kind != OwnerKind::Application
        || declared.iter().any(|uses| !uses.by_models.is_empty() || !uses.by_associations.is_empty())
        || !table.rails().inherits.is_empty()
        || table.connection.rails().own_sql().any(|sql| mentions(sql, &table.name))
}

fn lost_rows(table: &TableRef, change: &Change, replays: &[Replay]) -> Risk {
    let name = Name { schema: table.schema.clone(), name: table.name.clone() };
    let mut steps = replays.iter().flat_map(|replay| &replay.traces);
    let step = steps.rfind(|step| {
        step.subject.owner.as_ref() == Some(&name) && Some(&*step.at.file) == change.migration.as_deref()
    });
    let in_dump = || table.connection.rails().at(table.rails().place());
    let message = format!(
        "No model, association or code of the app uses {}, but its rows are lost, and a gem or another app may read them.",
        change.name
    );
    Risk {
        finding: Finding { kind: RiskKind::DroppedTable, message, fix: None },
        at: step.map(|step| step.at.source()).or_else(in_dump).unwrap_or_else(|| Source::new("db", 0)),
        table: Some(name),
        parts: Vec::new(),
        is_assured: false,
    }
}
