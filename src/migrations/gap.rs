//! What could not be followed in a migration, and what that could have changed.

use std::collections::BTreeSet;
use std::fmt;

use crate::catalog::{Cause, Position, Problem, Reason};
use crate::document::{Diagnostic, DiagnosticKind, Subject};
use crate::error::Error;
use crate::limits::{EVALUATION_DEPTH, EVALUATION_STEPS};

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Gap {
    pub at: Position,
    pub cause: Unfollowed,
    pub reach: Reach,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Unfollowed {
    UnreadableFile(Error),
    SyntaxError,
    /// Its class does not lead back to `ActiveRecord::Migration`.
    UnknownSuperclass,
    /// It has methods, and none that Rails calls on the way up.
    NoWayUp,
    PassesLimit,
    Conditional,
    /// Why MySQL refuses what MariaDB takes.
    DependsOnServer(String),
    Statement(Reason),
    /// The later statements in a string of SQL, which SQLite leaves out without a word.
    AfterFirstStatement,
    /// SQL that the server runs as a program.
    Procedure,
    /// The file that holds a view's, a function's or a trigger's SQL.
    MissingFile(String),
    /// A Rake task, or the app's own class that changes the schema.
    OtherCode(String),
    Catalog(Box<Problem>),
}

/// What something could have changed.
#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Reach {
    /// The tables, views, types and the like that have one of these names, in any schema.
    Names(BTreeSet<String>),
    Anything,
}

impl Gap {
    /// A whole sentence.
    pub(crate) fn message(&self) -> String {
        format!("A part of a migration is not followed: {}.", self.cause)
    }

    /// Whether it gives a column a default that only the running app knows.
    pub(crate) fn hides_default(&self, table: &str, column: &str) -> bool {
        let Unfollowed::Catalog(problem) = &self.cause else { return false };
        matches!(&problem.cause, Cause::RunTimeDefault { column: own } if own == column) && self.reach.includes(table)
    }

    pub(super) fn diagnostic(&self, subject: Subject) -> Diagnostic {
        Diagnostic::extraction(DiagnosticKind::UnsupportedMetadata, subject, self.message()).at(Some(self.at.source()))
    }
}

impl Default for Reach {
    fn default() -> Self {
        Self::Names(BTreeSet::new())
    }
}

fn comparable(name: &str) -> String {
    crate::document::without_schema(name).to_lowercase()
}

impl Reach {
    pub(super) fn of<S: AsRef<str>>(names: impl IntoIterator<Item = S>) -> Self {
        Self::Names(names.into_iter().map(|name| comparable(name.as_ref())).collect())
    }

    pub(crate) fn includes(&self, name: &str) -> bool {
        match self {
            Self::Names(names) => !names.is_empty() && names.contains(&comparable(name)),
            Self::Anything => true,
        }
    }

    pub(super) fn widen(&mut self, other: &Self) {
        match (&mut *self, other) {
            (Self::Names(own), Self::Names(others)) => own.extend(others.iter().cloned()),
            _ => *self = Self::Anything,
        }
    }
}

/// The end of a sentence.
impl fmt::Display for Unfollowed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::UnreadableFile(error) => write!(f, "the file {error}"),
            Self::SyntaxError => f.write_str("it has a syntax error"),
            Self::UnknownSuperclass => {
                f.write_str("its superclass is not known, so it is read with the defaults of the app's Rails")
            }
            Self::NoWayUp => f.write_str("it has no method named `change` or `up`, so Rails runs none of its methods"),
            Self::PassesLimit => {
                write!(
                    f,
                    "its loops pass the limit of {EVALUATION_STEPS} steps, or its calls {EVALUATION_DEPTH} levels"
                )
            }
            Self::Conditional => f.write_str("whether it runs is only known at run time"),
            Self::DependsOnServer(why) => {
                write!(
                    f,
                    "it raises unless the server is MariaDB, which the dump does not tell. {}",
                    why.trim_end_matches('.')
                )
            }
            Self::Statement(reason) => reason.fmt(f),
            Self::AfterFirstStatement => {
                f.write_str("SQLite runs only the first statement of a string, so give each an `execute` of its own")
            }
            Self::Procedure => f.write_str("its SQL runs a program on the server"),
            Self::MissingFile(path) => write!(f, "{path} cannot be read"),
            Self::OtherCode(name) => write!(f, "it runs {name}, which may change the schema"),
            Self::Catalog(problem) => match &problem.cause {
                Cause::Statement(reason) | Cause::Line(reason) => reason.fmt(f),
                cause => f.write_str(&lower_first(&cause.to_string())),
            },
        }
    }
}

fn lower_first(sentence: &str) -> String {
    sentence.chars().take(1).flat_map(char::to_lowercase).chain(sentence.chars().skip(1)).collect()
}
