//! Why a call to a database gave no answer. What an agent is told names no host and no user.

use std::fmt;
use std::time::Duration;

use crate::error::Error;
use crate::sql::statement::Refusal;
use crate::text::{clip, count};

pub(super) type Result<T> = std::result::Result<T, Problem>;

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Problem {
    Statement(Refusal),
    Guard(Forbidden),
    /// With the driver's own words, which are only for the person.
    NoConnection(Obstacle, String),
    Lost,
    Server(Complaint),
    TimedOut(Duration),
    Cancelled,
    /// The app's files do not tell what is hidden.
    App(Error),
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Obstacle {
    Unreachable,
    LoginRefused,
    NoSuchDatabase,
}

/// A server's error.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Complaint {
    pub(super) about: About,
    /// The SQLSTATE, or SQLite's own.
    pub(super) code: String,
    /// Nothing once it has been withheld.
    pub(super) message: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum About {
    UnknownName,
    /// The statement's words, or the session.
    Statement,
    /// It arose among rows, and may quote one.
    Values,
}

/// What the guard refuses. Each name is one that the statement has.
#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Forbidden {
    /// Also for what `hide:` names, so that the two cannot be told apart.
    UnknownName,
    HiddenColumn(String),
    WholeRow(String),
    NotAColumn {
        table: String,
        name: String,
    },
    Wildcard,
    NaturalJoin,
    /// A view or an index table that is made of what may not be read.
    Derived(String),
    ClosedCatalog(String),
    Catalog,
    OtherDatabase,
    Function(String),
    Setting(String),
    /// In a query that keeps the login's own role.
    SettingsWithPowers,
    ForeignLetters(String),
    TooInvolved,
}

impl From<Refusal> for Problem {
    fn from(refusal: Refusal) -> Self {
        Self::Statement(refusal)
    }
}

impl From<Forbidden> for Problem {
    fn from(forbidden: Forbidden) -> Self {
        Self::Guard(forbidden)
    }
}

impl Problem {
    /// For the log and the terminal.
    pub(crate) fn for_person(&self) -> String {
        match self {
            Self::NoConnection(_, cause) => format!("{self}: {cause}"),
            _ => self.to_string(),
        }
    }

    /// Whether a change may have been made all the same.
    pub(crate) fn leaves_outcome_open(&self) -> bool {
        matches!(self, Self::Lost | Self::TimedOut(_) | Self::Cancelled)
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Statement(refusal) => refusal.fmt(f),
            Self::Guard(forbidden) => forbidden.fmt(f),
            Self::NoConnection(Obstacle::Unreachable, _) => write!(f, "The database cannot be reached"),
            Self::NoConnection(Obstacle::LoginRefused, _) => write!(f, "The database refused the login"),
            Self::NoConnection(Obstacle::NoSuchDatabase, _) => write!(f, "The server has no such database"),
            Self::Lost => write!(f, "The connection to the database was lost"),
            Self::Server(Complaint { code, message: Some(message), .. }) => {
                write!(f, "The database answered with the error {code}: {}", clip(message, 1_000))
            }
            Self::Server(Complaint { code, message: None, .. }) => write!(
                f,
                "The database answered with the error {code}. Its text is withheld, since it could quote a hidden value"
            ),
            Self::TimedOut(limit) => {
                let seconds = usize::try_from(limit.as_secs()).unwrap_or(usize::MAX);
                write!(f, "It was stopped at the limit of {}", count(seconds, "second"))
            }
            Self::Cancelled => write!(f, "It was cancelled"),
            Self::App(error) => error.fmt(f),
        }
    }
}

impl fmt::Display for Forbidden {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::UnknownName => write!(f, "A table or a column in the statement does not exist; see rails_schema"),
            Self::HiddenColumn(name) => {
                write!(f, "The values of {name} are hidden, so no statement may name it, not even in a filter")
            }
            Self::WholeRow(name) => write!(
                f,
                "{name} has hidden columns, so its rows cannot be used whole or under other names. Name the columns"
            ),
            Self::NotAColumn { table, name } => write!(f, "{name} is not a column of {table}"),
            Self::Wildcard => write!(f, "A * there could take in hidden columns. Name the columns, or write TABLE.*"),
            Self::NaturalJoin => write!(f, "A NATURAL join could compare hidden columns. Join with ON"),
            Self::Derived(name) => {
                write!(
                    f,
                    "{name} is made from something that may not be read, such as a hidden column. Query its tables"
                )
            }
            Self::ClosedCatalog(name) => {
                write!(f, "{name} may act, or hold passwords or other tables' values, and is not read")
            }
            Self::Catalog => {
                write!(f, "The database's catalog is not read while .laranex.yml hides names; use rails_schema")
            }
            Self::OtherDatabase => write!(f, "Only the connection's own database is read"),
            Self::Function(name) => {
                write!(
                    f,
                    "The function {name} is not known to be free of effects and of hidden values, and is not called"
                )
            }
            Self::Setting(name) => write!(f, "The setting {name} may hold a password, and is not read"),
            Self::SettingsWithPowers => write!(f, "A setting may hold a password. Read it in a statement of its own"),
            Self::ForeignLetters(name) => {
                write!(f, "MySQL may take {name} for another name. Outside the schema's own names, use A to Z")
            }
            Self::TooInvolved => write!(f, "The statement rests on too many views and functions to be checked"),
        }
    }
}
