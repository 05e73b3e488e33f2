//! One thing that a migration does.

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
