//! DBML, for dbdiagram.io and dbdocs. An association without a foreign key is a grey reference.

use rustc_hash::FxHashSet;

use super::Diagram;
use crate::document::{Column, DefaultKind, Endpoint, Index, Table};
use crate::text::printable;

fn escaped(text: &str, quote: char) -> String {
    format!("{quote}{}{quote}", printable(text).replace('\\', "\\\\").replace(quote, &format!("\\{quote}")))
}

fn name(text: &str) -> String {
    escaped(text, '"')
}

fn string(text: &str) -> String {
    escaped(text, '\'')
}

/// Nothing escapes a backtick inside an expression.
fn expression(sql: &str) -> String {
    format!("`{}`", printable(sql).replace('`', "\""))
}

fn settings(all: impl IntoIterator<Item = Option<String>>) -> String {
    let set: Vec<String> = all.into_iter().flatten().collect();
    if set.is_empty() { String::new() } else { format!(" [{}]", set.join(", ")) }
}

pub(crate) fn render(diagram: &Diagram) -> String {
    let mut text = String::new();
    for (_, table) in diagram.tables.iter().filter(|(_, table)| !table.columns.is_empty()) {
        text += &format!("Table {} {{\n", name(&diagram.name(&table.id)));
        text.extend(table.columns.iter().map(|found| column(table, found)));
        let key = (table.primary_key.len() > 1).then(|| format!("    {} [pk]\n", columns(&table.primary_key)));
        let indexes: String =
            key.into_iter().chain(table.indexes.iter().filter(|found| !found.parts.is_empty()).map(index)).collect();
        if !indexes.is_empty() {
            text += &format!("\n  indexes {{\n{indexes}  }}\n");
        }
        text.extend(table.comment.iter().map(|comment| format!("\n  Note: {}\n", string(comment))));
        text += "}\n\n";
    }
    // DBML refuses two references between the same ends, in either direction.
    let mut drawn: FxHashSet<(&Endpoint, &Endpoint)> = FxHashSet::default();
    for link in diagram.links.iter().filter(|link| link.from != link.to) {
        if drawn.contains(&(&link.to, &link.from)) || !drawn.insert((&link.from, &link.to)) {
            continue;
        }
        let holder = diagram.all[&*link.from.table].1;
        let key = holder.foreign_keys.iter().find(|key| Some(&key.id) == link.foreign_key.as_ref());
        let action = |event: &str, action: Option<crate::document::Action>| {
            Some(format!("{event}: {}", action?.to_string().to_lowercase()))
        };
        let marks = match key {
            Some(key) => settings([action("delete", key.on_delete), action("update", key.on_update)]),
            None => " [color: #b0b0b0] // association only".into(),
        };
        let [from, to] = [&link.from, &link.to].map(|end| {
            format!(
                "{}.{}",
                name(&diagram.name(&end.table)),
                if let [one] = &end.columns[..] { name(one) } else { columns(&end.columns) }
            )
        });
        text += &format!("Ref: {from} {} {to}{marks}\n", if holder.is_unique(&link.from.columns) { '-' } else { '>' });
    }
    text
}

fn columns(names: &[String]) -> String {
    format!("({})", names.iter().map(|column| name(column)).collect::<Vec<_>>().join(", "))
}

fn column(table: &Table, column: &Column) -> String {
    let default = column.default.as_ref().filter(|_| !column.is_numbered()).map(|default| {
        let is_plain = default.kind == DefaultKind::Literal
            && (default.value.bytes().all(|b| b.is_ascii_digit()) || matches!(&*default.value, "true" | "false"));
        format!("default: {}", if is_plain { default.value.clone() } else { expression(&default.value) })
    });
    let marks = settings([
        (table.primary_key == [&*column.name]).then(|| "pk".into()),
        column.is_numbered().then(|| "increment".into()),
        (!column.nullable).then(|| "not null".into()),
        default,
        column.comment.as_ref().map(|comment| format!("note: {}", string(comment))),
    ]);
    format!("  {} {}{marks}\n", name(&column.name), name(if column.r#type.is_empty() { "any" } else { &column.r#type }))
}

fn index(index: &Index) -> String {
    let parts: Vec<String> =
        index.parts.iter().map(|part| part.column.as_deref().map_or_else(|| expression(part.text()), name)).collect();
    let marks = settings([
        index.unique.then(|| "unique".into()),
        index.name.as_ref().map(|own| format!("name: {}", string(own))),
        index.predicate.as_ref().map(|sql| format!("note: {}", string(&format!("where {sql}")))),
    ]);
    format!("    ({}){marks}\n", parts.join(", "))
}
