//! What each of Rails' schema statements means for a database as it now is.
//!
//! Those that only add something need no database, and are in `dump::statements`, which `schema.rb` uses too.

mod call;
mod change_column;
mod columns;
mod constraints;
mod descriptions;
mod dispatch;
mod indexes;
mod inverse;
mod objects;
mod questions;
mod table_methods;
mod tables;

pub(super) use call::Unmade;
pub(super) use descriptions::attribute;
pub(super) use dispatch::{is_statement, statement};
pub(super) use inverse::inverse;
pub(super) use questions::answer;
pub(super) use table_methods::of_table;
