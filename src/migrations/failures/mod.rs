//! Why Rails or the database refuses a statement.

use std::fmt;

use crate::catalog::{Action, Catalog};
use crate::dump::statements::Context;
use crate::sql::Name;

#[derive(Debug, Clone, PartialEq)]
pub(super) enum Failure {
    NoTable(Name),
}

/// Asked before an action is applied. Nothing if it works, or if that is not known.
pub(super) fn of_action(_context: &Context, catalog: &Catalog, action: &Action) -> Option<Failure> {
    match action {
        Action::AlterTable(alter) if !alter.if_exists && catalog.table(&alter.table).is_none() => {
            Some(Failure::NoTable(alter.table.clone()))
        }
        _ => None,
    }
}

impl Failure {
    pub(super) fn fix(&self) -> Option<String> {
        None
    }
}

/// A whole sentence.
impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoTable(table) => write!(f, "The table {table} does not exist."),
        }
    }
}
