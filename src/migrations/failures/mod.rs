//! Why Rails or the database refuses a statement. Where the catalog cannot know, nothing is said.

mod actions;
mod certainty;
mod columns;
mod failure;
mod functions;
mod keys;
mod new_values;
mod objects;
mod partitions;
mod scene;
mod strings;
mod tables;
mod types;
mod wording;

pub(super) use actions::{of_action, of_action_on_mysql, of_truncation};
pub(super) use certainty::is_sure;
pub(super) use failure::{Failure, Sought};
pub(super) use keys::{of_dropping_mysql_index, of_losing_primary_key};
pub(super) use new_values::NewEnumValues;
pub(super) use strings::Strings;
