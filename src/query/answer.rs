//! What a tool gives: an answer, or why there is none.

use crate::document::{Source, compact};
use crate::text::clip;

/// Compact JSON, or for the laranex tools' errors, plain text.
#[derive(Debug, Clone)]
pub(crate) struct Answer {
    pub text: String,
    pub is_error: bool,
}

impl Answer {
    pub(crate) fn of(value: &impl serde::Serialize) -> Self {
        Self { text: compact(value), is_error: false }
    }
}

answers! {
    /// The error of a `rails_*` tool.
    struct Failure {
        error: String,
        ?
        available_tables: Vec<String>,
        more_available_tables: usize,
        warnings: Vec<Warning>,
    }

    /// What an agent must know before it trusts an answer.
    struct Warning {
        line: Option<u32>,
        statement: Option<String>,
        message: String,
        ?
        file: Option<String>,
    }
}

impl Warning {
    pub(super) fn at(source: &Source, message: String) -> Self {
        Self { line: source.line.map(Into::into), statement: None, message, file: Some(source.file.to_string()) }
    }
}

impl From<String> for Failure {
    fn from(error: String) -> Self {
        Self { error: clip(&error, 2_000), ..Self::default() }
    }
}

impl From<crate::Error> for Failure {
    fn from(error: crate::Error) -> Self {
        error.0.into()
    }
}

impl From<Failure> for Answer {
    fn from(failure: Failure) -> Self {
        Self { is_error: true, ..Self::of(&failure) }
    }
}
