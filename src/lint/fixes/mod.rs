//! The migrations that the rules suggest. `fixtures/servers/fixes` runs each kind on real servers.

pub(super) mod add_foreign_key;
pub(super) mod add_index;
pub(super) mod add_primary_key;
pub(super) mod add_reference;
pub(super) mod change_column;
mod column_types;
mod migration;
mod prefix_lengths;
pub(super) mod remove_index;
