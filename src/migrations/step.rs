//! One thing that a migration does.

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
    /// Any number of rows are written, in this table if it is known.
    Write(Option<Name>),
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
