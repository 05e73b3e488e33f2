//! A data dictionary in Markdown, with a small diagram for each table.

use super::markdown::{cell_code, code, prose};
use super::{Diagram, mermaid};
use crate::document::{Column, Link, Table, group, rails};

/// More than this makes a table's own diagram too wide to read.
const MOST_LINKS: usize = 12;

pub(crate) fn render(diagram: &Diagram) -> String {
    let mut text = String::from(
        "# Data dictionary\n\nIn the diagrams, a solid line is a foreign key and a dashed one an association without one.\n",
    );
    let models = diagram.document.models_by_table();
    let relationships = group(diagram.document.relationships.iter().map(|found| (&*found.table, found)));
    for (_, table) in &diagram.tables {
        text += &format!("\n## {}\n\n", prose(&diagram.name(&table.id)));
        text.extend(table.comment.iter().map(|comment| format!("{}\n\n", prose(comment))));
        if let Some(models) = models.get(&table.id) {
            text += &format!(
                "Models: {}\n\n",
                models.iter().map(|model| code(&model.class_name)).collect::<Vec<_>>().join(", ")
            );
        }
        text += "| Column | Type | Null | Default | Notes |\n|---|---|---|---|---|\n";
        text.extend(table.columns.iter().map(|found| column(table, found)));
        let indexes = table.indexes.iter().map(|index| {
            let parts: Vec<&str> = index.parts.iter().map(crate::document::IndexPart::text).collect();
            let predicate = index.predicate.as_ref().map(|sql| format!(" where {}", code(sql))).unwrap_or_default();
            format!(
                "{}{} on {}{predicate}",
                code(&index.label()),
                if index.unique { ", unique," } else { "" },
                code(&parts.join(", "))
            )
        });
        list(&mut text, "Indexes", indexes);
        list(&mut text, "Checks", table.constraints.iter().filter_map(|found| found.expression.as_deref()).map(code));
        let associations = relationships.get(&*table.id).into_iter().flatten().map(|found| {
            let class = found.related_model.as_ref().map(|class| format!(" → {}", code(class))).unwrap_or_default();
            format!("{} {}{class}", prose(&found.r#type), code(&found.id))
        });
        list(&mut text, "Associations", associations);
        let mut links: Vec<&Link> = diagram.links_by_table.get(&*table.id).cloned().unwrap_or_default();
        links.sort_by_key(|link| link.from.table != table.id);
        let more = links.split_off(links.len().min(MOST_LINKS));
        text += &format!(
            "\n```mermaid\n{}```\n",
            mermaid::draw(diagram, links.is_empty().then_some(*table).into_iter(), &links)
        );
        let linked =
            |link: &&Link| code(&format!("{}.{}", diagram.name(&link.from.table), link.from.columns.join(", ")));
        if !more.is_empty() {
            text += &format!("\nAlso linked by {}.\n", more.iter().map(linked).collect::<Vec<_>>().join(", "));
        }
    }
    text
}

fn list(text: &mut String, heading: &str, items: impl Iterator<Item = String>) {
    let items: String = items.flat_map(|item| ["- ".into(), item, "\n".into()]).collect();
    if !items.is_empty() {
        *text += &format!("\n{heading}:\n\n{items}");
    }
}

fn column(table: &Table, column: &Column) -> String {
    let labels: Vec<String> =
        rails::by_value(&column.rails().labels).iter().map(|(label, value)| format!("{label}: {value}")).collect();
    let values = column.r#enum.as_ref().map(|found| found.values.join(", ")).filter(|_| labels.is_empty());
    let notes: Vec<String> = [
        table.primary_key.contains(&column.name).then(|| "Primary key.".into()),
        column.generated.as_ref().map(|generated| format!("Generated as {}.", cell_code(&generated.expression))),
        values
            .or((!labels.is_empty()).then(|| labels.join(", ")))
            .map(|values| format!("One of {}.", cell_code(&values))),
        column.comment.as_deref().map(prose),
    ]
    .into_iter()
    .flatten()
    .collect();
    let default = column
        .default
        .as_ref()
        .filter(|_| !column.is_numbered())
        .map(|default| cell_code(&default.value))
        .unwrap_or_default();
    let null = if column.nullable { "yes" } else { "no" };
    format!(
        "| {} | {} | {null} | {default} | {} |\n",
        cell_code(&column.name),
        cell_code(&column.r#type),
        notes.join(" ")
    )
}
