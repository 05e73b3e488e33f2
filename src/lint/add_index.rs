//! The migration line that adds an index.

use super::context::Own;
use crate::text::ruby_symbol;

/// PostgreSQL's limit. Before Rails 7.1, a longer derived name is an error.
const LONGEST_NAME: usize = 63;

pub(super) fn plain(own: Own, columns: &[String]) -> String {
    format!("add_index {}, {}{}", own.symbol(), super::symbols(columns), name(own, columns, "all", false))
}

/// With `ignores_case`, of the first column.
pub(super) fn unique(own: Own, columns: &[String], ignores_case: bool) -> String {
    let column = |name: &String| own.table.column(name);
    // MySQL's usual collations and `citext` ignore case by themselves.
    let is_lowered = ignores_case
        && !own.connection.is_mysql()
        && columns
            .first()
            .and_then(column)
            .is_some_and(|first| first.r#type.contains("char") || first.r#type == "text");
    let key = if is_lowered {
        let quoted = |name: &String| format!("\"{}\"", name.replace('"', "\"\""));
        let rest: String = columns[1..].iter().flat_map(|name| [", ".into(), quoted(name)]).collect();
        format!("'{}'", format!("lower({}){rest}", quoted(&columns[0])).replace('\\', "\\\\").replace('\'', "\\'"))
    } else {
        super::symbols(columns)
    };
    let nullable = columns.iter().skip(1).filter_map(column).find(|scope| scope.nullable);
    let caveat = nullable.map(|scope| format!(" # rows with no {} can still repeat", ruby_symbol(&scope.name)));
    format!(
        "add_index {}, {key}, unique: true{}{}",
        own.symbol(),
        name(own, columns, "unique", is_lowered),
        caveat.unwrap_or_default()
    )
}

/// A `name:`, where the one that Rails derives is taken or too long.
fn name(own: Own, columns: &[String], suffix: &str, is_needed: bool) -> String {
    let derived = format!("index_{}_on_{}", own.table.name, columns.join("_and_"));
    let is_taken = own.table.indexes.iter().any(|index| index.name.as_ref() == Some(&derived));
    if !is_needed && !is_taken && derived.len() <= LONGEST_NAME {
        return String::new();
    }
    let mut name = format!("{derived}_{suffix}");
    if name.len() > LONGEST_NAME {
        let hash = crate::document::digest("", &name);
        name = format!("{}_{}", &name[..name.floor_char_boundary(LONGEST_NAME - 11)], &hash[..10]);
    }
    format!(", name: {}", ruby_symbol(&name))
}
