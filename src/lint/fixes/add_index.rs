//! The migration that adds an index. There is none where the database would refuse it.

use itertools::Itertools;

use super::migration::Migration;
use super::prefix_lengths::prefix_lengths;
use super::remove_index;
use crate::document::{Column, Family, digest};
use crate::lint::app_table::AppTable;
use crate::lint::context::Context;
use crate::text::{ruby_symbol, ruby_symbols, words};

/// PostgreSQL's limit. Before Rails 7.1, a longer derived name is an error.
const LONGEST_NAME: usize = 63;
/// Of the hash that keeps a shortened name distinct.
const HASH_DIGITS: usize = 10;

#[derive(Clone, Copy, PartialEq)]
pub(in crate::lint) enum Kind {
    Plain,
    Unique,
    /// Unique whatever the case of the first column.
    UniqueInAnyCase,
}

pub(in crate::lint) fn fix(context: &Context, table: &AppTable, names: &[String], kind: Kind) -> Option<String> {
    let columns: Vec<&Column> = names.iter().map(|name| table.column(name)).collect::<Option<_>>()?;
    let is_unique = kind != Kind::Plain;
    if !columns.iter().all(|column| can_be_indexed(table, column)) || (is_unique && spans_partitions(table, names)) {
        return None;
    }
    let mut migration = Migration::default();
    let is_lowered = kind == Kind::UniqueInAnyCase && tells_cases_apart(table, columns.first()?);
    let prefixes = prefix_lengths(table, &columns);

    let mut arguments = vec![table.symbol(), if is_lowered { lowered(table, names) } else { ruby_symbols(names) }];
    if is_unique {
        arguments.push("unique: true".into());
    }
    if !prefixes.is_empty() {
        let lengths = prefixes.iter().map(|(column, length)| format!("{} => {length}", ruby_symbol(&column.name)));
        arguments.push(format!("length: {{ {} }}", lengths.format(", ")));
    }
    // The name that Rails derives for a key is left to the plain index that `missing_index` may ask for.
    if is_lowered || (is_unique && table.is_key(names)) || !has_usable_name(context, table, names) {
        arguments.push(name_option(context, table, names, kind));
    }
    if table.avoids_locks {
        arguments.push(migration.concurrently());
    }
    migration.call("add_index", &arguments);

    if is_unique {
        if let Some(column) = columns.iter().skip(1).find(|column| column.nullable) {
            migration.caveat(format!("rows with no {} can still repeat", ruby_symbol(&column.name)));
        }
        if !prefixes.is_empty() {
            migration.caveat("values that differ only past that length count as equal");
        } else if let Some(replaced) = table.plain_index_on(names).filter(|_| !is_lowered) {
            remove_index::write(&mut migration, &table.symbol(), replaced, table.avoids_locks);
        }
    }
    Some(migration.to_string())
}

/// For a column that the same migration adds: the options beside the table and the columns.
pub(super) fn options(migration: &mut Migration, context: &Context, table: &AppTable, names: &[String]) -> Vec<String> {
    let name = (!has_usable_name(context, table, names)).then(|| name_option(context, table, names, Kind::Plain));
    name.into_iter().chain(table.avoids_locks.then(|| migration.concurrently())).collect()
}

/// Of the types for JSON, only `jsonb` has an order. To SQLite they are all text.
fn can_be_indexed(table: &AppTable, column: &Column) -> bool {
    table.connection.is_sqlite() || !matches!(table.connection.type_of(column).name, "json" | "xml")
}

/// An index keeps values unique only within a partition, so it must have the columns that choose one.
fn spans_partitions(table: &AppTable, names: &[String]) -> bool {
    let key_words = table.rails().partition_by.iter().flat_map(|key| words(key));
    key_words.filter_map(|word| table.column(word)).any(|column| !names.contains(&column.name))
}

/// MySQL's usual collations and `citext` ignore case by themselves.
fn tells_cases_apart(table: &AppTable, column: &Column) -> bool {
    let family = table.connection.type_of(column).family();
    !table.connection.is_mysql() && matches!(family, Family::Text { ignores_case: false, .. })
}

/// The columns as SQL in a Ruby string, with the first in lower case.
fn lowered(table: &AppTable, names: &[String]) -> String {
    let mut parts: Vec<String> = names.iter().map(|name| table.dialect().quote(name)).collect();
    parts[0] = format!("lower({})", parts[0]);
    format!("'{}'", parts.join(", ").replace('\\', "\\\\").replace('\'', "\\'"))
}

fn derived_name(table: &str, columns: &[String]) -> String {
    format!("index_{table}_on_{}", columns.join("_and_"))
}

/// Whether the name that Rails derives is free, and short enough.
fn has_usable_name(context: &Context, table: &AppTable, columns: &[String]) -> bool {
    let derived = derived_name(&table.full_name(), columns);
    table.full_name() == table.name && derived.len() <= LONGEST_NAME && !context.has_index_named(table, &derived)
}

fn name_option(context: &Context, table: &AppTable, columns: &[String], kind: Kind) -> String {
    let suffix = if kind == Kind::Plain { "all" } else { "unique" };
    let mut name = format!("{}_{suffix}", derived_name(&table.name, columns));
    if name.len() > LONGEST_NAME || context.has_index_named(table, &name) {
        let start = &name[..name.floor_char_boundary(LONGEST_NAME - HASH_DIGITS - 1)];
        name = format!("{start}_{}", &digest("", &name)[..HASH_DIGITS]);
    }
    format!("name: {}", ruby_symbol(&name))
}
