//! Which diagnostics are new since a revision.

use std::borrow::Cow;

use rustc_hash::FxHashSet;

use super::problem::{Problem, Problems};
use super::renames::Renames;
use crate::document::{Diagnostic, DiagnosticKind, Document, LintRule, Severity, Tables, group};
use crate::migrations::Replay;

/// Of `diagnostics`, which are `document`'s, those whose problem the base did not have, or had in a milder form. The
/// risks of the migrations in `replays` are left out, since the replay on the base knows more of them.
pub(crate) fn since<'a>(
    base: &Document,
    document: &'a Document,
    diagnostics: impl IntoIterator<Item = &'a Diagnostic>,
    replays: &[Replay],
) -> Vec<Cow<'a, Diagnostic>> {
    let (problems_then, problems_now) = (Problems::of(base), Problems::of(document));
    let older_ids: FxHashSet<&String> = base.diagnostics.iter().map(|older| &older.id).collect();
    let older_problems = group(base.diagnostics.iter().map(|older| (problems_then.behind(older), older)));
    let older_tables = Tables::of(base);
    let mut new = Vec::new();
    let replayed: FxHashSet<&str> = replays.iter().flat_map(|replay| &replay.added).map(String::as_str).collect();
    let is_replayed = |found: &Diagnostic| {
        matches!(found.kind, DiagnosticKind::Risk(_))
            && found.rails().locations.iter().any(|at| replayed.contains(&*at.file))
    };
    let renames = Renames::new(base, document, replays);
    for diagnostic in diagnostics.into_iter().filter(|diagnostic| !is_replayed(diagnostic)) {
        let problem = problems_now.behind(diagnostic);
        let is_as_bad =
            |older: &&Diagnostic| older.severity <= diagnostic.severity && older.certainty <= diagnostic.certainty;
        let was_there = older_ids.contains(&diagnostic.id)
            || older_problems.get(&problem).is_some_and(|older| older.iter().any(is_as_bad))
            || renames.under_old_names(diagnostic).iter().any(is_as_bad);
        // A damaged dump hides findings, however long it has been so.
        if was_there && !diagnostic.is_damage() {
            continue;
        }
        if !older_problems.contains_key(&problem) && ignores_what_never_was(&problem, &older_tables) {
            new.push(Cow::Owned(diagnostic.clone().severity(Severity::Warning)));
        } else {
            new.push(Cow::Borrowed(diagnostic));
        }
    }
    new
}

/// A name stays in `ignored_columns` until its column's drop is deployed, so the drop leaves only tidying. A new
/// name that was no column at the base either is a slip, and the column that was meant is still in use.
fn ignores_what_never_was(problem: &Problem, older_tables: &Tables) -> bool {
    let Problem::Columns { rule: LintRule::StaleIgnoredColumn, table, columns } = problem else { return false };
    !older_tables.with_id(table).is_some_and(|table| columns.iter().all(|name| table.column(name).is_some()))
}
