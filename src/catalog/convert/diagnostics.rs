//! A catalog's problems as the document's diagnostics.

use rustc_hash::FxHashMap;

use super::tables::use_own_name;
use crate::catalog::problem::{Cause, Problem};
use crate::catalog::relation::Relation;
use crate::document::{Diagnostic, DiagnosticKind, Severity, Source, Subject, SubjectType, Table, TableId};
use crate::text::{clip, one_line};

/// How far into its line a problem's cause is looked for.
const SEARCHED_BYTES: usize = 4096;

/// `line` is the text of the line that it points at.
pub(super) fn diagnostic(problem: &Problem, subject: Subject, line: &str) -> Diagnostic {
    let line = &line[..line.floor_char_boundary(SEARCHED_BYTES)];
    // Text pasted from a web page can hold spaces that no parser takes and no editor shows.
    let hint = if line.contains('\u{a0}') { " The line has a no-break space (U+00A0)." } else { "" };
    let (kind, severity) = match problem.cause {
        Cause::Damage(_) => (DiagnosticKind::DamagedDump, Severity::Error),
        _ => (DiagnosticKind::UnsupportedMetadata, Severity::Warning),
    };
    let diagnostic = Diagnostic::extraction(kind, subject, format!("{problem}.{hint}"));
    let mut diagnostic = diagnostic.severity(severity).at(Some(problem.at.source()));
    diagnostic.extensions.rails.dangling = problem.cause.is_dangling();
    diagnostic.extensions.rails.statement = Some(one_line(&clip(line.trim(), 120))).filter(|line| !line.is_empty());
    diagnostic
}

/// Gives the columns that a table's foreign keys refer to their own case, and reports those that are not there.
pub(super) fn resolve_foreign_keys(
    table: &mut Table,
    targets: &FxHashMap<TableId, &Relation>,
    file: &str,
) -> Vec<Diagnostic> {
    let mut diagnostics = Vec::new();
    for key in &mut table.foreign_keys {
        let name = key.foreign_table.name();
        let missing = match targets.get(&key.foreign_table) {
            None => format!("the table {name}"),
            Some(target) => match key.foreign_columns.iter_mut().try_for_each(|column| use_own_name(target, column)) {
                Ok(()) => continue,
                Err(column) => format!("the column {name}.{column}"),
            },
        };
        let label = format!("{}.{}", table.name, key.columns.join(", "));
        let message = format!("The foreign key on {label} refers to {missing}, which is not in the dump.");
        let subject = Subject::new(SubjectType::ForeignKey, &key.id, &label);
        let unresolved = Diagnostic::extraction(DiagnosticKind::UnresolvedForeignKey, subject, message);
        let place = key.extensions.rails.place();
        diagnostics.push(unresolved.at(Some(Source::new(place.file.unwrap_or(file), place.line))));
    }
    diagnostics
}
