//! What is known of a table's existing rows, and of those that the running code writes: where they have no null, and
//! in what they are unique. A constraint that already follows from this breaks nothing.

mod columns;
mod key_part;
mod uniqueness;

pub(super) use columns::{Columns, Nulls};
pub(super) use uniqueness::{Refusal, Uniqueness};
