//! Why a piece of SQL could not be read.

use std::fmt;

use crate::limits::{MIB, NAME_BYTES, STATEMENT_BYTES};

pub(crate) type Parsed<T> = Result<T, SyntaxError>;

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum SyntaxError {
    /// Nothing is found at the end of the text.
    Expected {
        what: &'static str,
        found: Option<String>,
    },
    /// In sqlparser's words.
    Token(String),
    BracketNotOpened,
    BracketNotClosed,
    RunsIntoNext,
    NameTooLong,
    TooLong,
}

impl fmt::Display for SyntaxError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Expected { what, found: Some(found) } => write!(f, "expected {what}, found `{found}`"),
            Self::Expected { what, found: None } => write!(f, "expected {what} before the end"),
            Self::Token(message) => f.write_str(&message.to_lowercase()),
            Self::BracketNotOpened => f.write_str("a bracket closes that was not opened"),
            Self::BracketNotClosed => f.write_str("a bracket is not closed"),
            Self::RunsIntoNext => f.write_str("it runs into the next statement"),
            Self::NameTooLong => write!(f, "a name is over the limit of {NAME_BYTES} bytes"),
            Self::TooLong => write!(f, "its SQL is over the limit of {} MiB", STATEMENT_BYTES as u64 / MIB),
        }
    }
}
