//! An entity relationship diagram for Mermaid. A foreign key is a solid line, an association alone a dashed one.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::diagram::Diagram;
use super::smaller;
use crate::document::{Column, Link, Table, TableRef};
use crate::error::{Result, bail};
use crate::text::{is_word_char, printable};

/// Mermaid's own defaults, `maxTextSize` and `maxEdges`.
const MOST_CHARACTERS: usize = 50_000;
const MOST_EDGES: usize = 500;

struct Drawing {
    text: String,
    characters: usize,
    edges: usize,
}

impl Drawing {
    fn of(diagram: &Diagram) -> Self {
        let mut tables = diagram.tables.clone();
        tables.retain(|table| !diagram.is_outermost(&table.id));
        let mut links = diagram.links.clone();
        links.retain(|link| !diagram.is_outermost(&link.from.table) || !diagram.is_outermost(&link.to.table));
        let text = draw(diagram, &tables, &links);
        Self { characters: text.encode_utf16().count(), edges: links.len(), text }
    }

    fn fits(&self) -> bool {
        self.characters <= MOST_CHARACTERS && self.edges <= MOST_EDGES
    }
}

pub(crate) fn render(diagram: &Diagram) -> Result<String> {
    let drawing = Drawing::of(diagram);
    if drawing.fits() {
        return Ok(drawing.text);
    }
    let Drawing { characters, edges, .. } = drawing;
    let fitting = smaller::options(diagram, |smaller| Drawing::of(smaller).fits());
    bail!(
        "Mermaid would refuse this diagram: it has {characters} characters and {edges} links, and the limits are \
         {MOST_CHARACTERS} and {MOST_EDGES}. Each of these fits: {}",
        fitting.iter().map(String::as_str).chain(["--format dbml"]).join("; ")
    )
}

/// The tables are drawn with their columns; any other end of a link is only named.
pub(super) fn draw(diagram: &Diagram, tables: &[&Table], links: &[&Link]) -> String {
    let mut text = String::from("erDiagram\n");
    text.extend(tables.iter().map(|table| entity(diagram, diagram.table(&table.id))));
    text.extend(links.iter().map(|link| relationship(diagram, link)));
    text
}

fn entity(diagram: &Diagram, table: &TableRef) -> String {
    let (name, key_columns) = (quoted(&diagram.name(&table.id)), diagram.referring_columns(&table.id));
    let attributes: String =
        diagram.columns(table).iter().map(|column| attribute(table, column, &key_columns)).collect();
    if attributes.is_empty() { format!("  {name}\n") } else { format!("  {name} {{\n{attributes}  }}\n") }
}

fn relationship(diagram: &Diagram, link: &Link) -> String {
    let (holder, columns) = (diagram.table(&link.from.table), &link.from.columns);
    let may_be_null = columns.iter().filter_map(|name| holder.column(name)).any(|column| column.nullable);
    let referenced_end = if link.polymorphic || may_be_null { "|o" } else { "||" };
    let holder_end = if holder.is_unique(columns) { "o|" } else { "o{" };
    let line = if link.foreign_key.is_some() { "--" } else { ".." };
    let (from, to) = (quoted(&diagram.name(&link.from.table)), quoted(&diagram.name(&link.to.table)));
    format!("  {to} {referenced_end}{line}{holder_end} {from} : {}\n", quoted(&columns.join(", ")))
}

/// `key_columns` are those that refer to a table.
fn attribute(table: &TableRef, column: &Column, key_columns: &FxHashSet<&String>) -> String {
    let array = if table.connection.type_of(column).is_array { "[]" } else { "" };
    let keys = match (table.primary_key.contains(&column.name), key_columns.contains(&column.name)) {
        (true, true) => "PK,FK",
        (true, false) => "PK",
        (false, true) => "FK",
        (false, false) => "",
    };
    let name = word(&column.name);
    // Where the grammar cannot take a name, the comment has it.
    let comment = if name == column.name { String::new() } else { quoted(&column.name) };
    let line = format!("    {}{array} {name} {keys} {comment}", word(short_type_name(column)));
    line.trim_end().to_owned() + "\n"
}

/// A type must be one word.
fn short_type_name(column: &Column) -> &str {
    match column.type_name.as_deref().unwrap_or("any") {
        "character varying" => "varchar",
        "timestamp with time zone" => "timestamptz",
        name => name.split_once(' ').map_or(name, |(first_word, _)| first_word),
    }
}

/// The nearest thing that the grammar takes as an attribute's type or name.
fn word(text: &str) -> String {
    let word: String = text.chars().map(|c| if c.is_ascii_alphanumeric() { c } else { '_' }).collect();
    let is_keyword = ["pk", "fk", "uk"].iter().any(|keyword| word.eq_ignore_ascii_case(keyword));
    if is_keyword || !word.starts_with(|c: char| c.is_ascii_alphabetic()) { format!("c_{word}") } else { word }
}

/// Mermaid reads Markdown and HTML inside quotes, so all that could be either is written as an entity code.
fn quoted(text: &str) -> String {
    let text = printable(text);
    let last = text.chars().count().saturating_sub(1);
    let is_qualified_name = text.chars().all(|c| is_word_char(c) || c == ':' || c == '.');
    // An underscore at the start of a word can open emphasis.
    let may_have_emphasis = text.contains(" _");
    // The grammar takes any line with `direction TB` in it for a setting.
    let may_set_direction = text.to_lowercase().contains("direction");
    let mut written = String::from('"');
    for (position, c) in text.chars().enumerate() {
        let is_inside = position > 0 && position < last;
        let is_harmless = match c {
            '.' | ',' => is_inside,
            ':' => is_inside && is_qualified_name,
            '_' => is_inside && !may_have_emphasis,
            ' ' => !may_set_direction,
            other => other.is_alphanumeric(),
        };
        if is_harmless {
            written.push(c);
        } else {
            written += &format!("#{};", u32::from(c));
        }
    }
    written + "\""
}
