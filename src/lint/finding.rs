//! The start of every finding.

use crate::document::{Category, Diagnostic, DiagnosticKind, LintRule, Subject};

/// A certain warning, until the rule says otherwise.
pub(super) fn finding(rule: LintRule, subject: Subject, message: String) -> Diagnostic {
    Diagnostic::new(Category::Lint, DiagnosticKind::Finding(rule), subject, message)
}
