//! What the settings turn off: whole rules, and a rule for some tables or columns.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use crate::document::{
    Category, Diagnostic, DiagnosticKind, Document, LintRule, Severity, Source, Subject, SubjectTables,
};
use crate::text::Patterns;

pub(crate) struct Exemptions<'a> {
    disabled: &'a [String],
    /// By the rule's name.
    ignored: BTreeMap<&'a str, Ignored<'a>>,
    /// Where they are written.
    file: &'a str,
}

/// Patterns of tables, or of `table.column`.
struct Ignored<'a> {
    written: &'a [String],
    patterns: Patterns<'a>,
}

impl<'a> Exemptions<'a> {
    pub(crate) fn new(disabled: &'a [String], ignored: &'a BTreeMap<String, Vec<String>>, file: &'a str) -> Self {
        let ignored =
            ignored.iter().map(|(rule, written)| (&**rule, Ignored { written, patterns: Patterns::new(written) }));
        Self { disabled, ignored: ignored.collect(), file }
    }

    pub(super) fn disable(&self, kind: &DiagnosticKind) -> bool {
        names_in_settings(kind).any(|rule| self.disabled.contains(&rule))
    }

    pub(crate) fn excuse(&self, diagnostic: &Diagnostic, subjects: &SubjectTables) -> bool {
        self.disable(&diagnostic.kind) || !self.ignores_of(diagnostic, subjects).is_empty()
    }

    /// The finding that a setting does nothing.
    pub(crate) fn unused(&self, message: String) -> Diagnostic {
        Diagnostic::new(Category::Lint, DiagnosticKind::UnusedSetting, Subject::document(), message)
            .at(Some(Source::new(self.file, 0)))
    }

    /// The findings that are not ignored, and one more for each ignore that matches nothing. The `idle` rules
    /// have not run.
    pub(super) fn apply_ignores(
        &self,
        findings: Vec<Diagnostic>,
        idle: &[LintRule],
        document: &Document,
    ) -> Vec<Diagnostic> {
        if self.ignored.is_empty() {
            return findings;
        }
        let subjects = document.subject_tables();
        let mut used = FxHashSet::default();
        for problem in &document.diagnostics {
            used.extend(self.ignores_of(problem, &subjects));
        }
        let mut kept = Vec::new();
        for finding in findings {
            let ignores = self.ignores_of(&finding, &subjects);
            if ignores.is_empty() {
                kept.push(finding);
            }
            used.extend(ignores);
        }
        let is_off =
            |rule: &str| self.disabled.iter().any(|off| off == rule) || idle.iter().any(|own| own.as_ref() == rule);
        for (&rule, ignored) in self.ignored.iter().filter(|(rule, _)| !is_off(rule)) {
            for pattern in ignored.written.iter().filter(|pattern| !used.contains(&Ignore { rule, pattern })) {
                let message =
                    format!("lint.ignore.{rule} lists {pattern}, which matches no finding and would hide a new one.");
                kept.push(self.unused(message).severity(Severity::Info));
            }
        }
        kept
    }

    /// The ignores that match a diagnostic.
    fn ignores_of(&self, diagnostic: &Diagnostic, subjects: &SubjectTables) -> Vec<Ignore<'a>> {
        let mut ignores = Vec::new();
        for (rule, ignored) in names_in_settings(&diagnostic.kind).filter_map(|rule| self.ignored.get_key_value(&*rule))
        {
            let names = names_of(&diagnostic.subject, subjects);
            let patterns = names.iter().flat_map(|name| ignored.patterns.matching(name));
            ignores.extend(patterns.map(|pattern| Ignore { rule, pattern }));
        }
        ignores
    }
}

#[derive(PartialEq, Eq, Hash)]
struct Ignore<'a> {
    rule: &'a str,
    pattern: &'a str,
}

/// The names under which the settings can speak of a kind.
fn names_in_settings(kind: &DiagnosticKind) -> impl Iterator<Item = String> {
    let broader = if let DiagnosticKind::Finding(rule) = kind { rule.broader() } else { None };
    std::iter::once(kind.to_string()).chain(broader.map(|rule| rule.to_string()))
}

/// Every name by which a pattern can mean a subject.
fn names_of(subject: &Subject, subjects: &SubjectTables) -> Vec<String> {
    let mut names: Vec<String> = subject.label.iter().chain(&subject.id).cloned().collect();
    if let Some(table) = subjects.name(subject) {
        names.extend(subject.columns.iter().flatten().map(|column| format!("{table}.{column}")));
        names.push(table.into());
    }
    names
}
