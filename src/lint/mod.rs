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
use wildmatch::WildMatch;

use crate::document::{Category, Diagnostic, Document, Source, Subject, SubjectTables};
use context::Context;

type Check = fn(&Context) -> Vec<Diagnostic>;

const RULES: [(&str, Check); 13] = [
    (duplicate_index::NAME, duplicate_index::check),
    (enum_mismatch::NAME, enum_mismatch::check),
    (foreign_key_type_mismatch::NAME, foreign_key_type_mismatch::check),
    (missing_index::NAME, missing_index::check),
    (missing_primary_key::NAME, missing_primary_key::check),
    (missing_unique_index::NAME, missing_unique_index::check),
    (model_without_table::NAME, model_without_table::check),
    (redundant_index::NAME, redundant_index::check),
    (relationship_without_column::NAME, relationship_without_column::check),
    (relationship_without_foreign_key::NAME, relationship_without_foreign_key::check),
    (stale_dump::NAME, stale_dump::check),
    (stale_ignored_column::NAME, stale_ignored_column::check),
    (table_without_model::NAME, table_without_model::check),
];

/// The names that settings may use: every rule's, and those of the warnings about what could not be read.
pub(crate) fn names() -> impl Iterator<Item = &'static str> {
    let extraction = [Diagnostic::UNRESOLVED_FOREIGN_KEY, Diagnostic::UNRESOLVED_RELATIONSHIP, Diagnostic::UNSUPPORTED];
    RULES.iter().map(|(name, _)| *name).chain(extraction)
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
        let Some(patterns) = self.ignored.get(&diagnostic.kind) else { return Vec::new() };
        let subject = &diagnostic.subject;
        let mut names: Vec<String> = subject.label.iter().chain(&subject.id).cloned().collect();
        if let Some(table) = subjects.name(subject) {
            names.extend(subject.columns.iter().flatten().map(|column| format!("{table}.{column}")));
            names.push(table.into());
        }
        patterns.iter().filter(|pattern| names.iter().any(|name| WildMatch::new(pattern).matches(name))).collect()
    }

    pub(crate) fn excuse(&self, diagnostic: &Diagnostic, subjects: &SubjectTables) -> bool {
        self.disabled.contains(&diagnostic.kind) || !self.matching(diagnostic, subjects).is_empty()
    }

    pub(crate) fn unused(&self, message: String) -> Diagnostic {
        finding("unused_setting", Subject::document(), message).at(Some(Source::new(self.file, 0)))
    }
}

/// The findings of every rule that is on, less those that are ignored, and the ignores that match nothing.
pub(crate) fn run(document: &Document, exemptions: &Exemptions) -> Vec<Diagnostic> {
    let context = Context::new(document);
    let is_on = |name: &str| !exemptions.disabled.iter().any(|disabled| disabled == name);
    let mut findings: Vec<Diagnostic> =
        RULES.par_iter().filter(|(name, _)| is_on(name)).flat_map_iter(|(_, check)| check(&context)).collect();
    if exemptions.ignored.is_empty() {
        return findings;
    }
    let subjects = document.subject_tables();
    let all = findings.iter().chain(&document.diagnostics);
    let used: Vec<(String, &String)> = all
        .flat_map(|d| exemptions.matching(d, &subjects).into_iter().map(|pattern| (d.kind.clone(), pattern)))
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

fn finding(rule: &str, subject: Subject, message: String) -> Diagnostic {
    Diagnostic::new(Category::Lint, rule, subject, message)
}

/// One column as a symbol, several as an array of them.
fn symbols(columns: &[String]) -> String {
    let symbols: Vec<String> = columns.iter().map(|column| crate::text::ruby_symbol(column)).collect();
    if let [one] = &symbols[..] { one.clone() } else { format!("[{}]", symbols.join(", ")) }
}
