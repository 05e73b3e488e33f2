//! Diagnostics. One that names something hidden goes, or where it cannot be done without, loses its words.

use super::shared::drop_foreign;
use crate::document::{
    Diagnostic, DiagnosticKind, Document, Extensions, Models, Severity, Subject, SubjectTables, SubjectType, rails,
};
use crate::hide::secrets::Secrets;

/// What is left of a document, for telling whether a diagnostic's subject is.
struct Visible<'a> {
    document: &'a Document,
    tables: SubjectTables<'a>,
    models: Models<'a>,
}

/// `document` has been scrubbed of all else.
pub(super) fn scrubbed(diagnostics: Vec<Diagnostic>, document: &Document, secrets: &Secrets) -> Vec<Diagnostic> {
    let visible = Visible { document, tables: document.subject_tables(), models: document.models_by_id() };
    let scrub = |mut diagnostic: Diagnostic| {
        if keep(&mut diagnostic, &visible, secrets) {
            return Some(diagnostic);
        }
        match diagnostic.kind {
            DiagnosticKind::DamagedDump => nameless_damage(&diagnostic, document),
            DiagnosticKind::UnresolvedForeignKey | DiagnosticKind::UnresolvedRelationship => {
                nameless_unresolved(diagnostic, &visible)
            }
            _ => None,
        }
    };
    diagnostics.into_iter().filter_map(scrub).collect()
}

/// Without it, a dump that stops inside a hidden table would pass for a whole one.
fn nameless_damage(damage: &Diagnostic, document: &Document) -> Option<Diagnostic> {
    let place = damage.rails().locations.first()?;
    let connection = document.connections.iter().find(|c| c.rails().dump.as_deref() == Some(&*place.file))?;
    let message = "The dump is damaged; `laranex lint` says how.".into();
    let stand_in = Diagnostic::extraction(damage.kind.clone(), Subject::connection(connection), message);
    Some(stand_in.severity(Severity::Error).at(Some(place.clone())))
}

/// The contract wants a diagnostic for each key or association that leads nowhere.
fn nameless_unresolved(unresolved: Diagnostic, visible: &Visible) -> Option<Diagnostic> {
    let Diagnostic { certainty, kind, subject, .. } = unresolved;
    let is_needed = subject.r#type != SubjectType::Model && visible.has(&subject);
    let message = format!("{} is not resolved.", subject.label.as_deref()?);
    is_needed.then(|| Diagnostic::extraction(kind, subject, message).certainty(certainty))
}

fn keep(diagnostic: &mut Diagnostic, visible: &Visible, secrets: &Secrets) -> bool {
    let table = visible.tables.table(&diagnostic.subject).map(|(_, table)| &table.id);
    let reveals = |text: &str| secrets.are_in(text) || table.is_some_and(|table| secrets.are_in_part_of(table, text));
    let Diagnostic {
        extensions: Extensions { rails, others },
        message,
        subject,
        category: _,
        certainty: _,
        id: _,
        kind: _,
        severity: _,
    } = diagnostic;
    let rails::Diagnostic {
        fix,
        locations,
        statement,
        unread_table,
        affects_table_names: _,
        broken_file: _,
        dangling: _,
    } = rails;
    // A statement that could not be read may hold anything, such as the columns of a hidden table.
    *statement = None;
    fix.take_if(|fix| reveals(fix));
    unread_table.take_if(|name| reveals(name));
    let is_dump = |file: &str| visible.document.connections.iter().any(|c| c.rails().dump.as_deref() == Some(file));
    locations.retain(|place| is_dump(&place.file) || !secrets.are_in_path(&place.file));
    drop_foreign(others, &reveals);
    let Subject { columns, label, id: _, r#type: _ } = &*subject;
    visible.has(subject) && !reveals(message) && !label.iter().chain(columns.iter().flatten()).any(|text| reveals(text))
}

impl Visible<'_> {
    fn has(&self, subject: &Subject) -> bool {
        let id = subject.id.as_deref().unwrap_or_default();
        match subject.r#type {
            SubjectType::Document => true,
            SubjectType::Connection => self.document.connections.iter().any(|connection| connection.id == id),
            SubjectType::Model => self.models.contains_key(id),
            SubjectType::Migration => self.document.migrations.iter().any(|track| track.id == id),
            SubjectType::Column => self
                .tables
                .table(subject)
                .is_some_and(|(_, table)| table.has_columns(subject.columns.as_deref().unwrap_or_default())),
            _ => self.tables.table(subject).is_some(),
        }
    }
}
