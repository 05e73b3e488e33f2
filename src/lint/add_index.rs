//! The migration line that adds an index.

use itertools::Itertools;

use super::app_table::AppTable;
use crate::document::{Family, digest};
use crate::text::{ruby_symbol, ruby_symbols};

/// PostgreSQL's limit. Before Rails 7.1, a longer derived name is an error.
const LONGEST_NAME: usize = 63;
/// Of the hash that keeps a shortened name distinct.
const HASH_DIGITS: usize = 10;

pub(super) fn plain(table: &AppTable, columns: &[String]) -> String {
    format!("add_index {}, {}{}", table.symbol(), ruby_symbols(columns), name_if_needed(table, columns, "all"))
}

pub(super) fn unique(table: &AppTable, columns: &[String]) -> String {
    unique_on(table, columns, &ruby_symbols(columns), &name_if_needed(table, columns, "unique"))
}

/// Unique whatever the case of the first column.
pub(super) fn unique_in_any_case(table: &AppTable, columns: &[String]) -> String {
    match columns {
        [first, scope @ ..] if tells_cases_apart(table, first) => {
            let lowered = format!("lower({})", quoted(first));
            let expression = std::iter::once(lowered).chain(scope.iter().map(|name| quoted(name))).join(", ");
            let as_ruby = format!("'{}'", expression.replace('\\', "\\\\").replace('\'', "\\'"));
            unique_on(table, columns, &as_ruby, &name_option(table, columns, "unique"))
        }
        _ => unique(table, columns),
    }
}

fn unique_on(table: &AppTable, columns: &[String], key: &str, name_option: &str) -> String {
    let mut scope = columns.iter().skip(1).filter_map(|name| table.column(name));
    let caveat = match scope.find(|column| column.nullable) {
        Some(column) => format!(" # rows with no {} can still repeat", ruby_symbol(&column.name)),
        None => String::new(),
    };
    format!("add_index {}, {key}, unique: true{name_option}{caveat}", table.symbol())
}

/// MySQL's usual collations and `citext` ignore case by themselves.
fn tells_cases_apart(table: &AppTable, column: &str) -> bool {
    let family = table.column(column).map(|column| table.connection.type_of(column).family());
    !table.connection.is_mysql() && matches!(family, Some(Family::Text { ignores_case: false, .. }))
}

fn quoted(column: &str) -> String {
    format!("\"{}\"", column.replace('"', "\"\""))
}

fn derived_name(table: &AppTable, columns: &[String]) -> String {
    format!("index_{}_on_{}", table.name, columns.join("_and_"))
}

/// A `name:`, where the one that Rails derives is taken or too long.
fn name_if_needed(table: &AppTable, columns: &[String], suffix: &str) -> String {
    let derived = derived_name(table, columns);
    let is_usable = derived.len() <= LONGEST_NAME && !table.has_index_named(&derived);
    if is_usable { String::new() } else { name_option(table, columns, suffix) }
}

fn name_option(table: &AppTable, columns: &[String], suffix: &str) -> String {
    let mut name = format!("{}_{suffix}", derived_name(table, columns));
    if name.len() > LONGEST_NAME {
        let start = &name[..name.floor_char_boundary(LONGEST_NAME - HASH_DIGITS - 1)];
        name = format!("{start}_{}", &digest("", &name)[..HASH_DIGITS]);
    }
    format!(", name: {}", ruby_symbol(&name))
}
