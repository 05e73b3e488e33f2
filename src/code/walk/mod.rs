//! Goes through one file's tree, gives each expression a type, and notes the names that it meets.

mod arguments;
mod blocks;
mod calls;
mod classes;
mod defining;
mod expressions;
mod macros;
mod members;
mod recognising;
mod sql;
mod state;
mod strings;

pub(super) use defining::DEFINING_WORDS;
pub(super) use members::{Elsewhere, Members};
pub(super) use state::{Known, Surroundings, Walk};
