//! Our own lock. It lets a statement through only if it calls nothing that acts, and reads no hidden value.
//!
//! No value is masked after it is read. A `*` is replaced by its columns, with a mark in place of each hidden one, and
//! every other way to a hidden column is refused. So the server never touches one, and cannot quote it.

mod changes;
mod check;
mod derived;
mod findings;
mod functions;
mod known;
mod relations;
mod wildcards;

pub(super) use check::{Checked, Purpose, check};
pub(super) use findings::Findings;
pub(super) use known::{Known, is_known};
pub(super) use wildcards::MARK;
