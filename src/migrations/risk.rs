//! What may go wrong when a migration runs.

use crate::document::{RiskKind, Source};
use crate::sql::Name;
use crate::text::{Patterns, file_name};

/// What a rule says of a step.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Finding {
    pub kind: RiskKind,
    /// Whole sentences.
    pub message: String,
    /// The safe way to write it.
    pub fix: Option<String>,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Risk {
    pub finding: Finding,
    pub at: Source,
    pub table: Option<Name>,
    /// The columns, indexes and constraints of the table that the step names.
    pub parts: Vec<String>,
    /// It stands in `safety_assured`.
    pub is_assured: bool,
}

impl Risk {
    /// By `safety_assured`, or by a pattern of `diff.accept` for its migration, its table or a part that it names.
    /// A migration that raises is accepted only by its own name. `database` is set outside the primary one.
    pub(crate) fn is_accepted(&self, patterns: &Patterns, database: Option<&str>) -> bool {
        let mut names = vec![self.at.file.to_string(), file_name(&self.at.file).into()];
        if let Some(table) = self.table.as_ref().filter(|_| self.finding.kind != RiskKind::FailingMigration) {
            // With no part, `users.*` still means it.
            let parts = self.parts.iter().map(String::as_str).chain([""]);
            let own: Vec<String> = parts.map(|part| format!("{table}.{part}")).chain([table.to_string()]).collect();
            names.extend(database.iter().flat_map(|database| own.iter().map(move |name| format!("{database}:{name}"))));
            names.extend(own);
        }
        self.is_assured || names.iter().any(|name| patterns.match_name(name))
    }
}
