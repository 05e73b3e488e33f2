//! The migration that gives a table a primary key.

use super::column_types::RubyType;
use super::migration::Migration;
use crate::document::Column;
use crate::lint::app_table::{AppTable, quoted_name};
use crate::text::{ruby_string, ruby_symbol};

pub(in crate::lint) fn fix(table: &AppTable) -> String {
    let mut migration = Migration::default();
    // MySQL numbers one column at most, so such a column becomes the key.
    match table.columns.iter().find(|column| column.is_numbered()).or_else(|| table.column("id")) {
        Some(column) => promote(&mut migration, table, column),
        None => migration.call("add_column", &[table.symbol(), ":id".into(), ":primary_key".into()]),
    }
    if table.avoids_locks {
        migration.caveat("locks the table, so it needs safety_assured");
    }
    migration.to_string()
}

fn promote(migration: &mut Migration, table: &AppTable, column: &Column) {
    if table.connection.is_sqlite() {
        // SQLite cannot add a key to a table, so Rails makes the table anew.
        let mut arguments = vec![table.symbol(), ruby_symbol(&column.name)];
        arguments.extend(RubyType::of(table.connection.type_of(column)).arguments());
        arguments.push("primary_key: true".into());
        migration.call("change_column", &arguments);
    } else {
        let (table, column) = (quoted_name(table), table.dialect().quote(&column.name));
        migration.call("execute", &[ruby_string(&format!("ALTER TABLE {table} ADD PRIMARY KEY ({column})"))]);
    }
    if !column.is_numbered() {
        migration.caveat("each row needs an id of its own first");
    }
}
