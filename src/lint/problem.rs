//! Which findings are one problem: those that one change mends.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::declarations::broken_everywhere;
use crate::document::{Diagnostic, DiagnosticKind, Document, LintRule, Relationship, TableId};

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Problem<'a> {
    /// Something is wrong with some columns, whichever declarations show it. They are sorted.
    Columns { rule: LintRule, table: &'a str, columns: Vec<&'a str> },
    /// A concern or a base class declares an association that none of its tables has the column for.
    Declaration { file: &'a str, association: &'a str },
    /// No other diagnostic can stand for the one with this id.
    Own(&'a str),
}

/// Finds the tables of the findings that are about a model or an association.
pub(super) struct Problems<'a> {
    /// By the id of a model that ignores columns.
    model_tables: FxHashMap<&'a str, &'a TableId>,
    /// By the id of an association that lacks something.
    of_associations: FxHashMap<&'a str, Problem<'a>>,
}

fn missing_column(relationship: &Relationship) -> Option<Problem<'_>> {
    let missing = relationship.rails().missing.first()?;
    // A join table that is missing has only a name.
    let table = relationship.tables().find(|id| id.name() == missing.table).map_or(&*missing.table, |id| id);
    let columns = missing.column.as_deref().into_iter().collect();
    Some(Problem::Columns { rule: LintRule::RelationshipWithoutColumn, table, columns })
}

fn declaration(relationship: &Relationship) -> Option<Problem<'_>> {
    Some(Problem::Declaration { file: &relationship.source.as_ref()?.file, association: &relationship.name })
}

impl<'a> Problems<'a> {
    pub(super) fn of(document: &'a Document) -> Self {
        let models = document.models.iter().filter(|model| !model.rails().ignored_columns.is_empty());
        let shared = broken_everywhere(document);
        let of_associations = document.relationships.iter().filter_map(|found| {
            let problem = if shared.contains_key(&*found.id) { declaration(found) } else { missing_column(found) };
            Some((&*found.id, problem?))
        });
        Self {
            model_tables: models.filter_map(|model| Some((&*model.id, model.tables.first()?))).collect(),
            of_associations: of_associations.collect(),
        }
    }

    pub(super) fn behind(&self, diagnostic: &'a Diagnostic) -> Problem<'a> {
        self.shared_problem(diagnostic).unwrap_or(Problem::Own(&diagnostic.id))
    }

    fn shared_problem(&self, diagnostic: &'a Diagnostic) -> Option<Problem<'a>> {
        let DiagnosticKind::Finding(rule) = diagnostic.kind else { return None };
        let subject = diagnostic.subject.id.as_deref()?;
        let table = match rule {
            LintRule::ForeignKeyTypeMismatch
            | LintRule::HasOneWithoutUniqueIndex
            | LintRule::MissingIndex
            | LintRule::MissingUniqueIndex
            | LintRule::RelationshipWithoutForeignKey => subject,
            LintRule::RelationshipWithoutColumn => return self.of_associations.get(subject).cloned(),
            LintRule::StaleIgnoredColumn => self.model_tables.get(subject)?,
            _ => return None,
        };
        let columns = diagnostic.subject.columns.iter().flatten().map(String::as_str).sorted().collect();
        Some(Problem::Columns { rule: rule.broader().unwrap_or(rule), table, columns })
    }
}

/// One finding for each problem: the gravest and surest, with the places of them all.
pub(super) fn merge(mut findings: Vec<Diagnostic>, document: &Document) -> Vec<Diagnostic> {
    findings.sort_by_key(|finding| (finding.severity, finding.certainty));
    let places = places_in_merged(&findings, document);
    let mut merged: Vec<Diagnostic> = Vec::new();
    for (mut finding, place) in findings.into_iter().zip(places) {
        match merged.get_mut(place) {
            Some(first) => first.extensions.rails.locations.append(&mut finding.extensions.rails.locations),
            None => merged.push(finding),
        }
    }
    merged
}

/// Numbers the problems in the order in which they come, and gives each finding's number.
fn places_in_merged(findings: &[Diagnostic], document: &Document) -> Vec<usize> {
    let problems = Problems::of(document);
    let mut numbers: FxHashMap<Problem, usize> = FxHashMap::default();
    let number = |finding| {
        let next = numbers.len();
        *numbers.entry(problems.behind(finding)).or_insert(next)
    };
    findings.iter().map(number).collect()
}
