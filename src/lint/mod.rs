//! Advice that the files alone can give. One rule is one file; `docs/rules.md` explains each to users.
//!
//! A finding is certain only when the files prove it, and a rule is silent where something that it rests on could
//! not be read. Tables that Rails or a gem owns are not the user's to fix.

mod add_index;
mod context;
mod duplicate_index;
mod enum_mismatch;
mod foreign_key_type_mismatch;
mod indexes;
mod missing_index;
mod missing_primary_key;
mod missing_unique_index;
mod model_without_table;
mod redundant_index;
mod relationship_without_column;
mod relationship_without_foreign_key;
mod stale_dump;
mod stale_ignored_column;
mod table_without_model;

use std::collections::BTreeMap;

use rayon::prelude::*;
use strum::IntoEnumIterator;
use wildmatch::WildMatch;

use crate::document::{Category, Diagnostic, DiagnosticKind, Document, LintRule, Source, Subject, SubjectTables};
use context::Context;

fn check(rule: LintRule, context: &Context) -> Vec<Diagnostic> {
    match rule {
        LintRule::DuplicateIndex => duplicate_index::check(context),
        LintRule::EnumMismatch => enum_mismatch::check(context),
        LintRule::ForeignKeyTypeMismatch => foreign_key_type_mismatch::check(context),
        LintRule::MissingIndex => missing_index::check(context),
        LintRule::MissingPrimaryKey => missing_primary_key::check(context),
        LintRule::MissingUniqueIndex => missing_unique_index::check(context),
        LintRule::ModelWithoutTable => model_without_table::check(context),
        LintRule::RedundantIndex => redundant_index::check(context),
        LintRule::RelationshipWithoutColumn => relationship_without_column::check(context),
        LintRule::RelationshipWithoutForeignKey => relationship_without_foreign_key::check(context),
        LintRule::StaleDump => stale_dump::check(context),
        LintRule::StaleIgnoredColumn => stale_ignored_column::check(context),
        LintRule::TableWithoutModel => table_without_model::check(context),
    }
}

/// The names that settings may use: every rule's, and those of the warnings about what could not be read.
pub(crate) fn names() -> impl Iterator<Item = String> {
    let extraction = [
        DiagnosticKind::UnresolvedForeignKey,
        DiagnosticKind::UnresolvedRelationship,
        DiagnosticKind::UnsupportedMetadata,
    ];
    LintRule::iter().map(DiagnosticKind::Finding).chain(extraction).map(|kind| kind.to_string())
}

/// What the user has turned off.
pub(crate) struct Exemptions<'a> {
    pub disabled: &'a [String],
    /// For each rule, globs of tables or of `table.column`.
    pub ignored: &'a BTreeMap<String, Vec<String>>,
    /// Where they are written.
    pub file: &'a str,
}

impl Exemptions<'_> {
    /// The patterns that excuse a diagnostic.
    fn matching<'a>(&'a self, diagnostic: &Diagnostic, subjects: &SubjectTables) -> Vec<&'a String> {
        let Some(patterns) = self.ignored.get(diagnostic.kind.as_ref()) else { return Vec::new() };
        let subject = &diagnostic.subject;
        let mut names: Vec<String> = subject.label.iter().chain(&subject.id).cloned().collect();
        if let Some(table) = subjects.name(subject) {
            names.extend(subject.columns.iter().flatten().map(|column| format!("{table}.{column}")));
            names.push(table.into());
        }
        patterns.iter().filter(|pattern| names.iter().any(|name| WildMatch::new(pattern).matches(name))).collect()
    }

    pub(crate) fn excuse(&self, diagnostic: &Diagnostic, subjects: &SubjectTables) -> bool {
        self.disabled.iter().any(|name| name == diagnostic.kind.as_ref())
            || !self.matching(diagnostic, subjects).is_empty()
    }

    pub(crate) fn unused(&self, message: String) -> Diagnostic {
        Diagnostic::new(Category::Lint, DiagnosticKind::UnusedSetting, Subject::document(), message)
            .at(Some(Source::new(self.file, 0)))
    }
}

/// The findings of every rule that is on, less those that are ignored, and the ignores that match nothing.
pub(crate) fn run(document: &Document, exemptions: &Exemptions) -> Vec<Diagnostic> {
    let context = Context::new(document);
    let is_on = |name: &str| !exemptions.disabled.iter().any(|disabled| disabled == name);
    let rules: Vec<LintRule> = LintRule::iter().filter(|rule| is_on(rule.as_ref())).collect();
    let mut findings: Vec<Diagnostic> = rules.into_par_iter().flat_map_iter(|rule| check(rule, &context)).collect();
    if exemptions.ignored.is_empty() {
        return findings;
    }
    let subjects = document.subject_tables();
    let all = findings.iter().chain(&document.diagnostics);
    let used: Vec<(String, &String)> = all
        .flat_map(|d| exemptions.matching(d, &subjects).into_iter().map(|pattern| (d.kind.to_string(), pattern)))
        .collect();
    findings.retain(|finding| !exemptions.excuse(finding, &subjects));
    for (rule, patterns) in exemptions.ignored.iter().filter(|(rule, _)| is_on(rule)) {
        for pattern in
            patterns.iter().filter(|pattern| !used.iter().any(|(kind, used)| kind == rule && used == pattern))
        {
            let message =
                format!("lint.ignore.{rule} lists {pattern}, which matches no finding and would hide a new one.");
            findings.push(exemptions.unused(message));
        }
    }
    findings
}

fn finding(rule: LintRule, subject: Subject, message: String) -> Diagnostic {
    Diagnostic::new(Category::Lint, DiagnosticKind::Finding(rule), subject, message)
}

/// One column as a symbol, several as an array of them.
fn symbols(columns: &[String]) -> String {
    let symbols: Vec<String> = columns.iter().map(|column| crate::text::ruby_symbol(column)).collect();
    if let [one] = &symbols[..] { one.clone() } else { format!("[{}]", symbols.join(", ")) }
}
