//! One thing that a migration does.

use super::gap::Reach;
use super::subject::Subject;
use crate::catalog::{Action, Position};
use crate::sql::Name;

#[derive(Debug, Clone)]
pub(crate) struct Step {
    /// In the migration's own file, also for what a helper does on its behalf.
    pub at: Position,
    pub effect: Effect,
}

#[derive(Debug, Clone)]
pub(crate) enum Effect {
    /// An `AlterTable` has one alteration, and its table has its full name.
    Schema(Action),
    Write(Write),
    Truncate(Truncation),
}

/// The tables that lose all their rows, by their full names.
#[derive(Debug, Clone)]
pub(crate) struct Truncation {
    pub named: Vec<Name>,
    /// Those that `CASCADE` adds.
    pub cascaded: Vec<Name>,
}

impl Truncation {
    pub(super) fn tables(&self) -> impl Iterator<Item = &Name> {
        self.named.iter().chain(&self.cascaded)
    }
}

/// Any number of rows are written.
#[derive(Debug, Clone)]
pub(crate) struct Write {
    /// Nothing if it is not known.
    pub table: Option<Name>,
    /// Those that it may set.
    pub columns: Reach,
}

/// What is kept of a change to the schema, to say which migration made it.
#[derive(Debug, Clone)]
pub(crate) struct Trace {
    pub at: Position,
    /// Its table has the name that it ends up with.
    pub subject: Subject,
    pub words: Option<String>,
    /// It drops or renames something, which can change other tables too.
    pub reaches_others: bool,
}
