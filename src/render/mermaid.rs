//! An entity relationship diagram for Mermaid. A foreign key is a solid line, an association alone a dashed one.

use super::Diagram;
use crate::document::{Column, Link, Table};
use crate::error::{Result, bail};

/// Mermaid's own defaults, `maxTextSize` and `maxEdges`.
const MOST_CHARACTERS: usize = 50_000;
const MOST_EDGES: usize = 500;

pub(crate) fn render(diagram: &Diagram) -> Result<String> {
    let is_inner = |table: &str| !diagram.rim.contains(table);
    let mut links = diagram.links.clone();
    links.retain(|link| is_inner(&link.from.table) || is_inner(&link.to.table));
    let text =
        draw(diagram, diagram.tables.iter().map(|(_, table)| *table).filter(|table| is_inner(&table.id)), &links);
    let (characters, edges) = (text.encode_utf16().count(), links.len());
    if characters > MOST_CHARACTERS || edges > MOST_EDGES {
        bail!(
            "Mermaid would refuse this diagram: it has {characters} characters and {edges} links, and the limits are \
             {MOST_CHARACTERS} and {MOST_EDGES}. Draw a part with --table NAME and --depth N, or use --format dbml"
        );
    }
    Ok(text)
}

/// `detailed` are drawn with their columns; any other end of a link is only named.
pub(super) fn draw<'a>(diagram: &Diagram, detailed: impl Iterator<Item = &'a Table>, links: &[&Link]) -> String {
    let mut text = String::from("erDiagram\n");
    for table in detailed {
        let referencing =
            diagram.links_by_table.get(&*table.id).into_iter().flatten().filter(|link| link.from.table == table.id);
        let referencing: Vec<&String> = referencing.flat_map(|link| &link.from.columns).collect();
        text += &format!("  {} {{\n", quoted(&diagram.name(&table.id)));
        text.extend(table.columns.iter().map(|column| attribute(table, column, referencing.contains(&&column.name))));
        text += "  }\n";
    }
    for link in links {
        let (holder, columns) = (diagram.all[&*link.from.table].1, &link.from.columns);
        let is_optional =
            link.polymorphic || columns.iter().any(|name| holder.column(name).is_some_and(|column| column.nullable));
        let (one, many) = (if is_optional { "|o" } else { "||" }, if holder.is_unique(columns) { "o|" } else { "o{" });
        let line = if link.foreign_key.is_some() { "--" } else { ".." };
        let [to, from] = [&link.to, &link.from].map(|end| quoted(&diagram.name(&end.table)));
        text += &format!("  {to} {one}{line}{many} {from} : {}\n", quoted(&columns.join(", ")));
    }
    text
}

fn attribute(table: &Table, column: &Column, is_referencing: bool) -> String {
    let r#type = match column.type_name.as_deref().unwrap_or("any") {
        "character varying" => "varchar",
        "timestamp with time zone" => "timestamptz",
        name => name.split(' ').next().unwrap_or(name),
    };
    let keys: Vec<&str> = [("PK", table.primary_key.contains(&column.name)), ("FK", is_referencing)]
        .into_iter()
        .filter(|(_, is)| *is)
        .map(|(key, _)| key)
        .collect();
    let name = word(&column.name);
    // Where the grammar cannot take a name, the comment has it.
    let comment = if name == column.name { String::new() } else { quoted(&column.name) };
    let array = if column.r#type.ends_with("[]") { "[]" } else { "" };
    let line = format!("    {}{array} {name} {} {comment}", word(r#type), keys.join(","));
    line.trim_end().to_owned() + "\n"
}

/// The nearest thing that the grammar takes as an attribute's type or name.
fn word(text: &str) -> String {
    let word: String = text.chars().map(|c| if c.is_ascii_alphanumeric() { c } else { '_' }).collect();
    let is_keyword = ["pk", "fk", "uk"].iter().any(|keyword| word.eq_ignore_ascii_case(keyword));
    if is_keyword || !word.starts_with(|c: char| c.is_ascii_alphabetic()) { format!("c_{word}") } else { word }
}

/// Mermaid reads Markdown and HTML inside quotes, so all that could be either is written as an entity code.
fn quoted(text: &str) -> String {
    let text = crate::text::printable(text);
    let last = text.chars().count().saturating_sub(1);
    // The grammar takes any line with `direction TB` in it for a setting.
    let keeps_spaces = !text.to_lowercase().contains("direction");
    let is_plain_word = text.chars().all(|c| crate::text::is_word_char(c) || c == ':' || c == '.');
    let escape = |(at, c): (usize, char)| match c {
        '_' | '.' | ':' | ','
            if at > 0
                && at < last
                && (is_plain_word || c != '_' || !text.contains(" _"))
                && (c != ':' || is_plain_word) =>
        {
            c.to_string()
        }
        ' ' if keeps_spaces => c.to_string(),
        c if c.is_alphanumeric() => c.to_string(),
        c => format!("#{};", u32::from(c)),
    };
    format!("\"{}\"", text.chars().enumerate().map(escape).collect::<String>())
}
