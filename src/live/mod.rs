//! A real database, when a person has connected one. This is the only module that knows a driver.
//!
//! Each call opens its own connection and closes it. A query passes two locks: the `guard`, which knows what the
//! statement's names stand for, and a session that the server lets only read.

mod calls;
mod drivers;
mod grants;
mod guard;
mod level;
mod objects;
mod problem;
mod proposal;
mod rows;
mod stop;
mod structure;

pub(crate) use calls::{Call, Wanted};
pub(crate) use drivers::check_that_there_are_drivers;
pub(crate) use grants::{Grant, GrantFile};
pub(crate) use level::Level;
pub(crate) use problem::Problem;
pub(crate) use proposal::Proposal;
pub(crate) use rows::{Cut, Rows};
pub(crate) use stop::{Cancel, Stop};
pub(crate) use structure::Structure;
