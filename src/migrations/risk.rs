//! What may go wrong when a migration runs.

use crate::document::{RiskKind, Source};
use crate::sql::Name;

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
