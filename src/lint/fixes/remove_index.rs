//! The migration that drops an index.

use super::migration::Migration;
use crate::text::ruby_symbol;

/// `table` is a Ruby symbol.
pub(in crate::lint) fn fix(table: &str, index: &str, avoids_locks: bool) -> String {
    let mut migration = Migration::default();
    write(&mut migration, table, index, avoids_locks);
    migration.to_string()
}

pub(super) fn write(migration: &mut Migration, table: &str, index: &str, avoids_locks: bool) {
    let mut arguments = vec![table.into(), format!("name: {}", ruby_symbol(index))];
    if avoids_locks {
        arguments.push(migration.concurrently());
    }
    migration.call("remove_index", &arguments);
}
