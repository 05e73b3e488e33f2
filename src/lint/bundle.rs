//! What an app's gems mean for the migrations that we suggest.

use crate::app::{Gems, Version};
use crate::document::Connection;

/// These refuse a migration that blocks writes while it builds an index or checks a key.
const MIGRATION_CHECKERS: [&str; 5] =
    ["strong_migrations", "online_migrations", "safe-pg-migrations", "zero_downtime_migrations", "nandi"];

#[derive(Clone, Copy)]
pub(super) struct Bundle {
    pub checks_migrations: bool,
    /// Whether `add_foreign_key` takes several columns. An app that locks no Rails is taken to have the newest.
    pub has_composite_keys: bool,
}

impl Bundle {
    pub(super) fn of(gems: &Gems) -> Self {
        Self {
            checks_migrations: MIGRATION_CHECKERS.iter().any(|gem| gems.has(gem)),
            has_composite_keys: gems.rails_version().is_none_or(|locked| locked >= Version(7, 1)),
        }
    }

    /// Only PostgreSQL has to be asked not to block writes.
    pub(super) fn avoids_locks_on(self, connection: &Connection) -> bool {
        self.checks_migrations && connection.is_postgresql()
    }
}
