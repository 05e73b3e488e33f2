//! The migration that adds a foreign key.

use itertools::Itertools;

use super::change_column::{self, NewType, is_number_and_uuid};
use super::migration::Migration;
use crate::document::{ColumnType, Family, Keys, TableRef};
use crate::lint::app_table::{AppTable, quoted_name};
use crate::lint::context::Context;
use crate::text::{ruby_string, ruby_symbols};

pub(in crate::lint) fn fix(context: &Context, table: &AppTable, keys: &Keys, target: &TableRef) -> Option<String> {
    let mut migration = Migration::default();
    for (name, target_name) in keys.from.columns.iter().zip(&keys.to.columns) {
        let (column, needed) = (table.column(name)?, target.connection.type_of(target.column(target_name)?));
        let own = table.connection.type_of(column);
        // The stored keys refer to no row, so a foreign key would refuse them all.
        if is_number_and_uuid(own.family(), needed.family()) {
            return None;
        }
        if !can_refer(table, own, needed) {
            change_column::write(&mut migration, context, table, column, NewType::Like(needed))?;
        }
    }
    if keys.from.columns.len() == 1 || context.bundle.has_composite_keys {
        migration.call("add_foreign_key", &arguments(table, keys, target));
    } else if table.connection.is_sqlite() {
        // It cannot add a key to a table that exists.
        return None;
    } else {
        migration.call("execute", &[ruby_string(&sql(table, keys, target))]);
    }
    if table.avoids_locks {
        migration.caveat("then validate_foreign_key in a migration of its own");
    }
    Some(migration.to_string())
}

/// MySQL wants integers of the same size and sign, and SQLite takes anything.
fn can_refer(table: &AppTable, own: ColumnType, referenced: ColumnType) -> bool {
    if table.connection.is_mysql() && matches!(referenced.family(), Family::Integer { .. }) {
        return own.family() == referenced.family();
    }
    table.connection.is_sqlite() || table.connection.driver.is_none() || own.is_comparable_with(referenced)
}

fn arguments(table: &AppTable, keys: &Keys, target: &TableRef) -> Vec<String> {
    let column = format!("column: {}", ruby_symbols(&keys.from.columns));
    let mut arguments = vec![table.symbol(), table.config.table_symbol(&target.full_name()), column];
    if keys.to.columns != ["id"] {
        arguments.push(format!("primary_key: {}", ruby_symbols(&keys.to.columns)));
    }
    if table.avoids_locks {
        arguments.push("validate: false".into());
    }
    arguments
}

fn sql(table: &AppTable, keys: &Keys, target: &TableRef) -> String {
    let list = |names: &[String]| names.iter().map(|name| table.dialect().quote(name)).join(", ");
    format!(
        "ALTER TABLE {} ADD FOREIGN KEY ({}) REFERENCES {} ({}){}",
        quoted_name(table),
        list(&keys.from.columns),
        quoted_name(target),
        list(&keys.to.columns),
        if table.avoids_locks { " NOT VALID" } else { "" }
    )
}
