//! `rails_schema`'s answers as aligned tables.

use itertools::Itertools;

use super::schema_rows::{association_row, column_row, constraint_rows, foreign_key_row, index_row, model_row};
use super::terminal::{DIM, PLAIN, Screen, YELLOW, labelled, labelled_names, listed};
use super::{Width, overview_text};
use crate::document::Document;
use crate::query::Warning;
use crate::query::rails_schema::{Enum, Full, Origin, Overview, Schema, Search, Table, View};
use crate::text::count;

pub(crate) fn render(schema: &Schema, document: &Document, width: Width) -> String {
    let mut screen = Screen::new(width);
    match schema {
        Schema::Overview(overview) => show_overview(&mut screen, overview, document),
        Schema::Full(full) => show_full(&mut screen, full),
        Schema::Search(search) => show_search(&mut screen, search),
    }
    screen.into_text()
}

/// `extent` says how much the answer holds.
fn show_origin(screen: &mut Screen, origin: &Origin, extent: Option<String>) {
    screen.line(DIM, &listed([origin.source.clone(), labelled("version", origin.version.as_ref()), extent]));
}

fn show_warnings(screen: &mut Screen, origin: &Origin, warnings: &[Warning], missing_tables: &[String]) {
    for warning in warnings {
        let file = warning.file.as_ref().or(origin.source.as_ref());
        let place = file.zip(warning.line).map(|(file, line)| format!("{file}:{line}: ")).unwrap_or_default();
        screen.line(YELLOW, &format!("warning: {place}{}", warning.message));
    }
    if let Some(warning) = labelled_names("warning: not found:", missing_tables) {
        screen.line(YELLOW, &warning);
    }
}

fn show_overview(screen: &mut Screen, overview: &Overview, document: &Document) {
    let Overview { origin, body, .. } = overview;
    show_origin(screen, origin, Some(count(body.table_count, "table")));
    show_warnings(screen, origin, &body.warnings, &body.missing_tables);
    overview_text::show_tables(screen, overview, document);
    screen.table("Enums", body.enums.iter().map(enum_row));
    show_names(screen, "Views", &body.views);
    show_names(screen, "Virtual tables", &body.virtual_tables);
    show_names(screen, "Databases", &body.databases);
    overview_text::show_hint(screen);
}

/// Short names read better in a run than one to a line.
fn show_names(screen: &mut Screen, heading: &str, names: &[String]) {
    if !names.is_empty() {
        screen.heading(heading);
        screen.paragraph(PLAIN, 2, &names.iter().join(", "));
    }
}

fn show_search(screen: &mut Screen, Search { origin, body }: &Search) {
    show_origin(screen, origin, Some(format!("{} with \"{}\"", count(body.match_count, "table"), body.search)));
    show_warnings(screen, origin, &body.warnings, &body.missing_tables);
    for found in &body.matches {
        screen.heading(&with_database(found.database.as_deref(), &found.table));
        screen.rows(found.columns.iter().map(column_row));
        if !found.column_names.is_empty() {
            screen.paragraph(DIM, 2, &found.column_names.join(", "));
        }
        screen.rows(found.attributes.iter().map(|own| {
            let place =
                listed([labelled("stored in", own.stored_in.as_ref()), labelled("alias of", own.alias_of.as_ref())]);
            [format!("{}#{}", own.model, own.name), place]
        }));
    }
    show_names(screen, "Views", &body.views);
    if body.matches.is_empty() && body.views.is_empty() {
        screen.paragraph(PLAIN, 0, "No table, column or attribute has this text in its name. Try a shorter part.");
    }
}

fn show_full(screen: &mut Screen, Full { origin, body }: &Full) {
    show_origin(screen, origin, None);
    show_warnings(screen, origin, &body.warnings, &body.missing_tables);
    for table in &body.tables {
        show_table(screen, table);
    }
    screen.table("Foreign keys", body.foreign_keys.iter().map(foreign_key_row));
    screen.table("Enums", body.enums.iter().map(enum_row));
    for view in body.views.iter().chain(&body.virtual_tables) {
        show_view(screen, view);
    }
    show_names(screen, "Schemas", &body.schemas);
    show_names(screen, "Extensions", &body.extensions);
}

fn show_table(screen: &mut Screen, table: &Table) {
    let name = &table.name;
    screen.heading(&with_database(table.database.as_deref(), name));
    for text in table.comment.iter().chain(&table.partition_by) {
        screen.line(DIM, &format!("  {text}"));
    }
    screen.rows(table.columns.iter().map(column_row));
    screen.table(&format!("Indexes of {name}"), table.indexes.iter().map(index_row));
    let constraints = constraint_rows("check", &table.check_constraints)
        .chain(constraint_rows("unique", &table.unique_constraints))
        .chain(constraint_rows("exclude", &table.exclusion_constraints));
    screen.table(&format!("Constraints of {name}"), constraints);
    screen.list(&format!("Partitions of {name}"), &table.partitions);
    let pending = table.pending.iter().map(|pending| [pending.change.clone(), pending.at.clone().unwrap_or_default()]);
    screen.table(&format!("Pending changes of {name}"), pending);
    screen.table(&format!("Models of {name}"), table.models.iter().map(model_row));
    screen.table(&format!("Associations of {name}"), table.associations.iter().map(association_row));
}

fn show_view(screen: &mut Screen, view: &View) {
    let name = &view.name;
    screen.heading(&format!("{name}{}", if view.materialized { " (materialized view)" } else { "" }));
    for line in view.sql.lines() {
        screen.line(PLAIN, &format!("  {}", line.replace('\t', "  ")));
    }
    screen.table(&format!("Indexes of {name}"), view.indexes.iter().map(index_row));
    screen.table(&format!("Models of {name}"), view.models.iter().map(model_row));
    screen.table(&format!("Associations of {name}"), view.associations.iter().map(association_row));
}

fn with_database(database: Option<&str>, table: &str) -> String {
    database.map_or_else(|| table.into(), |database| format!("{database}:{table}"))
}

fn enum_row(enum_type: &Enum) -> [String; 2] {
    [enum_type.name.clone(), enum_type.values.join(", ")]
}
