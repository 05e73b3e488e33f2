//! Points a finding at the pending migration that brings it about.

use super::problem::{Problem, Problems};
use crate::document::{Diagnostic, Document, Source, SubjectTables, Tables};

/// What a migration adds has the migration's line of itself. This is for what it drops, renames or changes.
pub(super) fn point_at_migrations(findings: &mut [Diagnostic], document: &Document) {
    if document.connections.iter().all(|connection| connection.rails().pending.is_empty()) {
        return;
    }
    let (problems, tables, subjects) = (Problems::of(document), Tables::of(document), document.subject_tables());
    let places: Vec<Option<Source>> =
        findings.iter().map(|finding| cause_of(finding, &problems, &tables, &subjects, document)).collect();
    for (finding, place) in findings.iter_mut().zip(places) {
        let Some(place) = place else { continue };
        let locations = &mut finding.extensions.rails.locations;
        if locations.iter().all(|known| known.file != place.file) {
            locations.push(place);
        }
    }
}

/// The last pending change to the columns that a finding is about, or to the table of a model that has lost it.
fn cause_of<'a>(
    finding: &'a Diagnostic,
    problems: &Problems<'a>,
    tables: &Tables,
    subjects: &SubjectTables,
    document: &Document,
) -> Option<Source> {
    let (table, columns) = match problems.behind(finding) {
        Problem::Columns { table, columns, .. } => {
            (tables.with_id(table).map_or_else(|| table.to_owned(), |found| found.full_name().into_owned()), columns)
        }
        _ => match document.models.iter().find(|model| finding.subject.id.as_deref() == Some(&*model.id)) {
            Some(model) if model.tables.is_empty() => (model.rails().table_name.clone()?, Vec::new()),
            _ => {
                let columns = finding.subject.columns.as_ref()?.iter().map(String::as_str).collect();
                (subjects.name(&finding.subject)?.into_owned(), columns)
            }
        },
    };
    let mut of_table = document.connections.iter().flat_map(|connection| connection.rails().pending_on(&table));
    let names_them = |names: &[String]| match &columns[..] {
        [] => names.is_empty(),
        columns => columns.iter().any(|column| names.iter().any(|name| name == column)),
    };
    of_table.rfind(|change| names_them(&change.names))?.source.clone()
}
