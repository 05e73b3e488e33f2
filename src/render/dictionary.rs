//! A data dictionary in Markdown, with a small diagram for each table.

use itertools::Itertools;

use super::diagram::{Columns, Diagram};
use super::markdown::{cell_code, code, prose};
use super::mermaid;
use crate::document::{Column, Index, Link, Model, Relationship, Table, group, rails};

const HEADING: &str = "# Data dictionary\n\n\
                       In the diagrams, a solid line is a foreign key and a dashed one an association without one.\n";
/// More than this makes a table's own diagram too wide to read.
const MOST_LINKS: usize = 12;

pub(crate) fn render(diagram: &Diagram) -> String {
    let models = diagram.document.models_by_table();
    let relationships = diagram.document.relationships.iter();
    let relationships = group(relationships.map(|relationship| (&relationship.table, relationship)));
    let mut text = String::from(HEADING);
    let is_centre = |table: &Table| diagram.part.centres.iter().any(|centre| centre.id == table.id);
    for table in diagram.tables.iter().sorted_by_key(|table| !is_centre(table)) {
        text += &introduction(diagram, table, models.get(&table.id).map_or(&[], Vec::as_slice));
        let columns = diagram.columns(table);
        if !columns.is_empty() {
            text += "| Column | Type | Null | Default | Notes |\n|---|---|---|---|---|\n";
        }
        text.extend(columns.iter().map(|column| row(table, column)));
        text += &list("Indexes", table.indexes.iter().filter(|own| is_shown(diagram, own, &columns)).map(index));
        if diagram.part.columns == Columns::All {
            text += &list("Checks", table.constraints.iter().filter_map(|check| check.expression.as_deref()).map(code));
        }
        text += &list("Associations", relationships.get(&table.id).into_iter().flatten().copied().map(association));
        text += &neighbours(diagram, table);
    }
    text
}

fn introduction(diagram: &Diagram, table: &Table, models: &[&Model]) -> String {
    let mut text = format!("\n## {}\n\n", prose(&diagram.name(&table.id)));
    if let Some(comment) = &table.comment {
        text += &format!("{}\n\n", prose(comment));
    }
    if !models.is_empty() {
        text += &format!("Models: {}\n\n", models.iter().map(|model| code(&model.class_name)).join(", "));
    }
    text
}

fn row(table: &Table, column: &Column) -> String {
    let (name, r#type) = (cell_code(&column.name), cell_code(&column.r#type));
    let null = if column.nullable { "yes" } else { "no" };
    let default = match &column.default {
        Some(default) if !column.is_numbered() => cell_code(&default.value),
        _ => String::new(),
    };
    format!("| {name} | {type} | {null} | {default} | {} |\n", notes(table, column).join(" "))
}

fn notes(table: &Table, column: &Column) -> Vec<String> {
    let mut notes = Vec::new();
    if table.primary_key.contains(&column.name) {
        notes.push("Primary key.".into());
    }
    if let Some(generated) = &column.generated {
        notes.push(format!("Generated as {}.", cell_code(&generated.expression)));
    }
    let allowed_values = || column.r#enum.as_ref().map(|allowed| allowed.values.join(", "));
    if let Some(values) = rails::listed_labels(&column.rails().labels).or_else(allowed_values) {
        notes.push(format!("One of {}.", cell_code(&values)));
    }
    notes.extend(column.comment.as_deref().map(prose));
    notes
}

/// Nothing at all if there are no items.
fn list(heading: &str, items: impl Iterator<Item = String>) -> String {
    let items = items.map(|item| format!("- {item}\n")).join("");
    if items.is_empty() { items } else { format!("\n{heading}:\n\n{items}") }
}

/// Where only some columns are shown, so are only the indexes on those.
fn is_shown(diagram: &Diagram, index: &Index, columns: &[&Column]) -> bool {
    let is_listed = |name: &String| columns.iter().any(|column| column.name == *name);
    diagram.part.columns == Columns::All || index.parts.iter().all(|part| part.column.as_ref().is_some_and(is_listed))
}

fn index(index: &Index) -> String {
    let unique = if index.unique { ", unique," } else { "" };
    let predicate = index.predicate.as_ref().map(|sql| format!(" where {}", code(sql))).unwrap_or_default();
    format!("{}{unique} on {}{predicate}", code(&index.label()), code(&index.listed_parts()))
}

fn association(relationship: &Relationship) -> String {
    let class = relationship.related_model.as_ref().map(|class| format!(" → {}", code(class))).unwrap_or_default();
    format!("{} {}{class}", prose(&relationship.r#type), code(&relationship.id))
}

/// A diagram of a table's links, its own keys first. A table without any is drawn by itself.
fn neighbours(diagram: &Diagram, table: &Table) -> String {
    let mut links = diagram.links_of(&table.id);
    links.sort_by_key(|link| link.from.table != table.id);
    let (drawn, left_out) = links.split_at(links.len().min(MOST_LINKS));
    let with_columns: &[&Table] = if links.is_empty() { &[table] } else { &[] };
    let mut text = format!("\n```mermaid\n{}```\n", mermaid::draw(diagram, with_columns, drawn));
    if !left_out.is_empty() {
        let key = |link: &&Link| code(&format!("{}.{}", diagram.name(&link.from.table), link.from.columns.join(", ")));
        text += &format!("\nAlso linked by {}.\n", left_out.iter().map(key).join(", "));
    }
    text
}
