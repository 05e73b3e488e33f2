//! DBML, for dbdiagram.io and dbdocs. An association without a foreign key is a grey reference.

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::diagram::{Columns, Diagram};
use crate::document::{
    Column, DefaultKind, DefaultValue, Endpoint, ForeignKey, Index, IndexPart, Link, Table, TableId,
};
use crate::text::printable;

pub(crate) fn render(diagram: &Diagram) -> String {
    let with_columns = diagram.tables.iter().filter(|table| !diagram.columns(table).is_empty());
    let mut text: String = with_columns.map(|shown| table(diagram, shown)).collect();
    let foreign_keys: FxHashMap<&String, &ForeignKey> =
        diagram.tables.iter().flat_map(|table| &table.foreign_keys).map(|key| (&key.id, key)).collect();
    // DBML refuses two references between the same ends, in either direction.
    let mut drawn: FxHashSet<(&Endpoint, &Endpoint)> = FxHashSet::default();
    for link in diagram.links.iter().filter(|link| link.from != link.to) {
        if !drawn.contains(&(&link.to, &link.from)) && drawn.insert((&link.from, &link.to)) {
            let foreign_key = link.foreign_key.as_ref().and_then(|id| foreign_keys.get(id));
            text += &reference(diagram, link, foreign_key.copied());
        }
    }
    text
}

fn table(diagram: &Diagram, table: &Table) -> String {
    let mut text = format!("Table {} {{\n", table_name(diagram, &table.id));
    let columns = diagram.columns(table);
    text.extend(columns.iter().map(|listed| column(table, listed)));
    let mut indexes = String::new();
    if table.primary_key.len() > 1 {
        indexes += &format!("    {} [pk]\n", names(&table.primary_key));
    }
    let is_shown = |part: &IndexPart| {
        diagram.part.columns == Columns::All || columns.iter().any(|own| part.column.as_ref() == Some(&own.name))
    };
    indexes
        .extend(table.indexes.iter().filter(|own| !own.parts.is_empty() && own.parts.iter().all(is_shown)).map(index));
    if !indexes.is_empty() {
        text += &format!("\n  indexes {{\n{indexes}  }}\n");
    }
    if let Some(comment) = &table.comment {
        text += &format!("\n  Note: {}\n", string(comment));
    }
    text + "}\n\n"
}

fn column(table: &Table, column: &Column) -> String {
    let settings = settings([
        (table.primary_key == [&*column.name]).then(|| "pk".into()),
        column.is_numbered().then(|| "increment".into()),
        (!column.nullable).then(|| "not null".into()),
        column.default.as_ref().filter(|_| !column.is_numbered()).map(default),
        column.comment.as_ref().map(|comment| format!("note: {}", string(comment))),
    ]);
    let r#type = if column.r#type.is_empty() { "any" } else { &column.r#type };
    format!("  {} {}{settings}\n", name(&column.name), name(r#type))
}

fn default(DefaultValue { kind, value }: &DefaultValue) -> String {
    let is_number_or_boolean = value.bytes().all(|byte| byte.is_ascii_digit()) || value == "true" || value == "false";
    if *kind == DefaultKind::Literal && is_number_or_boolean {
        format!("default: {value}")
    } else {
        format!("default: {}", expression(value))
    }
}

fn index(index: &Index) -> String {
    let part = |part: &IndexPart| part.column.as_deref().map_or_else(|| expression(part.text()), name);
    let settings = settings([
        index.unique.then(|| "unique".into()),
        index.name.as_ref().map(|name| format!("name: {}", string(name))),
        index.predicate.as_ref().map(|sql| format!("note: {}", string(&format!("where {sql}")))),
    ]);
    format!("    ({}){settings}\n", index.parts.iter().map(part).join(", "))
}

fn reference(diagram: &Diagram, link: &Link, foreign_key: Option<&ForeignKey>) -> String {
    let is_one_to_one = diagram.table(&link.from.table).is_unique(&link.from.columns);
    let arrow = if is_one_to_one { '-' } else { '>' };
    let settings = match foreign_key {
        Some(key) => settings([
            key.on_delete.map(|action| format!("delete: {action}").to_lowercase()),
            key.on_update.map(|action| format!("update: {action}").to_lowercase()),
        ]),
        None => " [color: #b0b0b0] // association only".into(),
    };
    format!("Ref: {} {arrow} {}{settings}\n", endpoint(diagram, &link.from), endpoint(diagram, &link.to))
}

fn endpoint(diagram: &Diagram, endpoint: &Endpoint) -> String {
    let columns = match &endpoint.columns[..] {
        [one] => name(one),
        several => names(several),
    };
    format!("{}.{columns}", table_name(diagram, &endpoint.table))
}

/// A schema is a name of its own: `"audit"."events"`.
fn table_name(diagram: &Diagram, id: &TableId) -> String {
    let (table, database) = (diagram.table(id), diagram.database_prefix(id));
    match table.schema.as_ref().filter(|_| table.full_name() != table.name) {
        Some(schema) => format!("{}.{}", name(&format!("{database}{schema}")), name(&table.name)),
        None => name(&format!("{database}{}", table.name)),
    }
}

/// Those that are there, in brackets.
fn settings(all: impl IntoIterator<Item = Option<String>>) -> String {
    let listed = all.into_iter().flatten().join(", ");
    if listed.is_empty() { listed } else { format!(" [{listed}]") }
}

fn quoted(text: &str, quote: char) -> String {
    format!("{quote}{}{quote}", printable(text).replace('\\', "\\\\").replace(quote, &format!("\\{quote}")))
}

fn name(text: &str) -> String {
    quoted(text, '"')
}

fn names(columns: &[String]) -> String {
    format!("({})", columns.iter().map(|column| name(column)).join(", "))
}

fn string(text: &str) -> String {
    quoted(text, '\'')
}

/// Nothing escapes a backtick inside an expression.
fn expression(sql: &str) -> String {
    format!("`{}`", printable(sql).replace('`', "\""))
}
