//! The start of every finding.

use crate::document::{Category, Diagnostic, DiagnosticKind, LintRule, Severity, Subject};

/// What can crash or corrupt is a warning. What is tidying, or depends on traffic that we cannot see, is not.
fn usual_severity(rule: LintRule) -> Severity {
    match rule {
        LintRule::EnumMismatch
        | LintRule::ForeignKeyTypeMismatch
        | LintRule::IgnoredRequiredColumn
        | LintRule::MissingIndex
        | LintRule::MissingPrimaryKey
        | LintRule::MissingUniqueIndex
        | LintRule::ModelWithoutTable
        | LintRule::RelationshipWithoutColumn
        | LintRule::StaleDump
        | LintRule::UnknownColumn => Severity::Warning,
        LintRule::DuplicateIndex
        | LintRule::HasOneWithoutUniqueIndex
        | LintRule::MissingNotNull
        | LintRule::MissingPresenceValidation
        | LintRule::RedundantIndex
        | LintRule::RefusedDelete
        | LintRule::RelationshipWithoutForeignKey
        | LintRule::StaleIgnoredColumn
        | LintRule::TableWithoutModel
        | LintRule::UnusedColumn
        | LintRule::ValidationWiderThanColumn => Severity::Info,
    }
}

/// Certain, and as grave as is usual for the rule, until the rule says otherwise.
pub(super) fn finding(rule: LintRule, subject: Subject, message: String) -> Diagnostic {
    Diagnostic::new(Category::Lint, DiagnosticKind::Finding(rule), subject, message).severity(usual_severity(rule))
}
