//! What could not be read of one side's dumps, and is not the same on the other side.

use rustc_hash::FxHashSet;

use crate::document::{Both, Diagnostic, DiagnosticKind, Document, Severity, SubjectType};

pub(super) struct Unread<'a> {
    pub problems: Vec<&'a Diagnostic>,
    /// The ids of the tables and databases that may have more than was read.
    incomplete: FxHashSet<&'a str>,
}

impl<'a> Unread<'a> {
    pub(super) fn in_each(documents: Both<&'a Document>) -> Both<Self> {
        let all = documents.map(unread_statements);
        Both { base: Self::without(&all.base, &all.target), target: Self::without(&all.target, &all.base) }
    }

    /// The problems that the other side does not have too.
    fn without(own: &[&'a Diagnostic], others: &[&Diagnostic]) -> Self {
        let other_ids: FxHashSet<&String> = others.iter().map(|other| &other.id).collect();
        let other_statements: FxHashSet<_> = others.iter().map(|other| (&other.id, &other.rails().statement)).collect();
        let is_shared = |problem: &Diagnostic| match &problem.rails().statement {
            // Hiding takes the statement out.
            None => other_ids.contains(&problem.id),
            statement => other_statements.contains(&(&problem.id, statement)),
        };
        let problems: Vec<&Diagnostic> = own.iter().copied().filter(|problem| !is_shared(problem)).collect();
        // A statement that only names something missing was read, and hides nothing.
        let hiding = problems.iter().filter(|problem| !problem.rails().dangling);
        Self { incomplete: hiding.filter_map(|problem| problem.subject.id.as_deref()).collect(), problems }
    }

    pub(super) fn may_hide_something_in(&self, id: &str) -> bool {
        self.incomplete.contains(id)
    }

    pub(super) fn may_hide_anything(&self) -> bool {
        !self.incomplete.is_empty()
    }
}

fn unread_statements(document: &Document) -> Vec<&Diagnostic> {
    let is_unread_statement = |problem: &&Diagnostic| {
        problem.is_unread()
            && problem.kind == DiagnosticKind::UnsupportedMetadata
            && problem.severity != Severity::Info
            && matches!(problem.subject.r#type, SubjectType::Connection | SubjectType::Table)
    };
    document.diagnostics.iter().filter(is_unread_statement).collect()
}
