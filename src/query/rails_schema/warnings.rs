//! What an agent must know before it trusts an answer.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::selection::Selection;
use crate::document::{Diagnostic, DiagnosticKind, Severity, SubjectType, rails, without_schema};
use crate::query::Warning;
use crate::query::bounds::cut;
use crate::text::{clip, count, file_name};

const BUDGET: usize = 6_000;

pub(super) struct Warnings {
    pub listed: Vec<Warning>,
    pub left_out: usize,
}

/// The first that fit in their share of an answer.
pub(super) fn bounded(selection: &Selection) -> Warnings {
    let mut listed = all(selection);
    let left_out = cut(&mut listed, BUDGET);
    Warnings { listed, left_out }
}

/// The pending migrations, and then what could not be read, the gravest first.
pub(super) fn all(selection: &Selection) -> Vec<Warning> {
    let rails = selection.connection.rails();
    let mut warnings = Vec::from_iter(of_pending_migrations(rails));
    warnings.extend(selection.missing.iter().filter_map(|name| of_pending_table(rails, name)));
    let mut problems: Vec<&Diagnostic> =
        selection.document.diagnostics.iter().filter(|diagnostic| is_worth_warning(diagnostic)).collect();
    if !problems.is_empty() {
        let subjects = Subjects::of(selection);
        problems.retain(|problem| subjects.are_concerned_by(problem));
        problems.sort_by_key(|problem| (problem.severity, problem.rails().locations.first()));
        warnings.extend(problems.into_iter().map(|problem| of_problem(problem, rails)));
    }
    warnings
}

fn is_worth_warning(diagnostic: &Diagnostic) -> bool {
    diagnostic.is_unread() && (diagnostic.severity != Severity::Info || diagnostic.kind == DiagnosticKind::MissingDump)
}

fn of_pending_migrations(rails: &rails::Connection) -> Option<Warning> {
    let names = rails.pending_migrations().map(|path| file_name(path)).collect_vec();
    if names.is_empty() {
        return None;
    }
    let which = if rails.skipped_versions.is_empty() { " newer than it" } else { "" };
    let message = format!("The dump lacks {}{which}: {}", count(names.len(), "migration"), names.join(", "));
    Some(Warning { message: clip(&message, 1_500), ..Warning::default() })
}

/// For a table that is asked for and that the dump does not have yet.
fn of_pending_table(rails: &rails::Connection, name: &str) -> Option<Warning> {
    let first = rails.pending_on(name).next()?;
    Some(Warning {
        message: format!("A pending migration will {}.", first.change),
        file: first.source.as_ref().map(|source| source.file.to_string()),
        line: first.source.as_ref().and_then(|source| source.line).map(Into::into),
        statement: None,
    })
}

fn of_problem(problem: &Diagnostic, rails: &rails::Connection) -> Warning {
    let source = problem.rails().locations.first();
    Warning {
        line: source.and_then(|source| source.line).map(Into::into),
        statement: problem.rails().statement.clone(),
        message: clip(&problem.message, 500),
        // The answer's own source is the dump.
        file: source.map(|source| source.file.to_string()).filter(|file| Some(file) != rails.dump.as_ref()),
    }
}

/// What an answer shows, as diagnostics name it.
struct Subjects<'a> {
    selection: &'a Selection<'a>,
    tables_and_parts: FxHashSet<&'a str>,
    /// Models are shown only with tables that were asked for.
    models: FxHashSet<&'a str>,
}

impl<'a> Subjects<'a> {
    fn of(selection: &'a Selection) -> Self {
        let tables_and_parts: FxHashSet<&str> =
            selection.tables().into_iter().flat_map(|(_, table)| table.part_ids().chain([&*table.id])).collect();
        let mut models = FxHashSet::default();
        if !selection.is_whole_database() {
            let all = selection.document.models.iter();
            let shown = all.filter(|model| model.tables.iter().any(|table| tables_and_parts.contains(&**table)));
            models.extend(shown.map(|model| &*model.id));
        }
        Self { selection, tables_and_parts, models }
    }

    fn are_concerned_by(&self, problem: &Diagnostic) -> bool {
        let id = problem.subject.id.as_deref().unwrap_or_default();
        match problem.subject.r#type {
            SubjectType::Connection => id == self.selection.connection.id && !self.is_of_another_table(problem),
            SubjectType::Model => self.models.contains(id),
            _ => problem.subject.is_in_table() && self.tables_and_parts.contains(id),
        }
    }

    /// Damage anywhere may have taken a part of any table.
    fn is_of_another_table(&self, problem: &Diagnostic) -> bool {
        let Some(table) = &problem.rails().unread_table else { return false };
        let is_table = |name: &&str| without_schema(name).eq_ignore_ascii_case(without_schema(table));
        let is_asked_for = self.selection.is_whole_database() || self.selection.missing.iter().any(is_table);
        problem.severity != Severity::Error && !is_asked_for
    }
}

#[cfg(test)]
mod tests {
    use crate::query::rails_schema::{Request, answer};
    use crate::testing::App;

    /// Whether the answer about some tables, or its error, warns that `places` could not be dumped.
    fn warns_of_places(tables: &str) -> bool {
        let document =
            App::ruby("create_table :users\n# Could not dump table \"places\" because of following StandardError")
                .expecting_problem("places")
                .document();
        let request = Request { tables: vec![tables.into()], ..Request::default() };
        let answer = answer(&document, &request).unwrap_or_else(Into::into);
        let answer: serde_json::Value = serde_json::from_str(&answer.text).unwrap();
        answer["warnings"][0]["message"].as_str().is_some_and(|message| message.contains("places"))
    }

    #[test]
    fn an_unread_table_is_a_warning_only_where_it_is_asked_for() {
        assert!(warns_of_places(""));
        assert!(warns_of_places("places"));
        assert!(warns_of_places("users, places"));
        assert!(!warns_of_places("users"));
    }
}
