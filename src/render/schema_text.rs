//! `rails_schema`'s answers as aligned tables.

use super::terminal::{DIM, PLAIN, Screen, YELLOW, flag, labelled, labelled_names, listed};
use crate::document::compact;
use crate::query::Warning;
use crate::query::rails_schema::{
    Association, Column, Constraint, Enum, ForeignKey, Full, Index, Model, Origin, Overview, PrimaryKey, Schema,
    Search, Summary, Table, View,
};
use crate::text::count;

pub(crate) fn render(schema: &Schema) -> String {
    let mut screen = Screen::default();
    match schema {
        Schema::Overview(overview) => show_overview(&mut screen, overview),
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

fn show_overview(screen: &mut Screen, Overview { origin, body }: &Overview) {
    show_origin(screen, origin, Some(count(body.table_count, "table")));
    show_warnings(screen, origin, &body.warnings, &body.missing_tables);
    screen.table("Tables", body.tables.iter().map(summary_row));
    screen.table("Enums", body.enums.iter().map(enum_row));
    screen.list("Views", &body.views);
    screen.list("Virtual tables", &body.virtual_tables);
    screen.list("Databases", &body.databases);
}

fn show_search(screen: &mut Screen, Search { origin, body }: &Search) {
    show_origin(screen, origin, Some(format!("{} with \"{}\"", count(body.match_count, "table"), body.search)));
    show_warnings(screen, origin, &body.warnings, &body.missing_tables);
    for found in &body.matches {
        screen.heading(&with_database(found.database.as_deref(), &found.table));
        screen.rows(found.columns.iter().map(column_row));
        screen.rows(found.attributes.iter().map(|own| {
            let place =
                listed([labelled("stored in", own.stored_in.as_ref()), labelled("alias of", own.alias_of.as_ref())]);
            [format!("{}#{}", own.model, own.name), place]
        }));
    }
    screen.list("Views", &body.views);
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
    screen.table(&format!("Associations of {name}"), view.associations.iter().map(association_row));
}

fn with_database(database: Option<&str>, table: &str) -> String {
    database.map_or_else(|| table.into(), |database| format!("{database}:{table}"))
}

fn summary_row(table: &Summary) -> [String; 4] {
    let key = match &table.primary_key {
        Some(PrimaryKey::None) => "no primary key".into(),
        Some(PrimaryKey::Columns(names)) => format!("key {names}"),
        None => String::new(),
    };
    let columns = format!("{:>11}", count(table.columns, "column"));
    [table.name.clone(), columns, key, labelled_names("→", &table.references).unwrap_or_default()]
}

fn enum_row(enum_type: &Enum) -> [String; 2] {
    [enum_type.name.clone(), enum_type.values.join(", ")]
}

/// `decimal(8, 2)[]`.
fn type_with_sizes(column: &Column) -> String {
    let mut text = column.r#type.clone();
    let sizes = listed([
        column.limit.as_ref().map(ToString::to_string),
        column.precision.map(|digits| digits.to_string()),
        column.scale.map(|digits| digits.to_string()),
        column.size.clone(),
    ]);
    if !sizes.is_empty() {
        text += &format!("({sizes})");
    }
    // A type from SQL already has its brackets.
    if column.array && !text.ends_with(']') {
        text += "[]";
    }
    text
}

fn column_row(column: &Column) -> [String; 4] {
    let default = column.default.as_ref().map(ToString::to_string).or_else(|| column.default_function.clone());
    let labels = (!column.r#enum.is_empty()).then(|| compact(&column.r#enum));
    let notes = listed([
        flag(column.primary_key, "primary key"),
        flag(column.unsigned, "unsigned"),
        labelled("default", default),
        labelled(if column.stored { "stored as" } else { "virtual as" }, column.r#as.as_ref()),
        labelled("collate", column.collation.as_ref()),
        labelled("enum", labels.as_ref().or(column.enum_type.as_ref())),
        labelled("#", column.comment.as_ref()),
    ]);
    let null = if column.null { "" } else { "not null" };
    [column.name.clone(), type_with_sizes(column), null.into(), notes]
}

fn constraint_rows(kind: &str, constraints: &[Constraint]) -> impl Iterator<Item = [String; 2]> {
    constraints.iter().map(move |constraint| {
        let definition = constraint.expression.clone().unwrap_or_else(|| constraint.columns.join(", "));
        [constraint.name.clone().unwrap_or_default(), format!("{kind} ({definition})")]
    })
}

fn model_row(model: &Model) -> [String; 3] {
    let notes = listed([labelled("<", model.parent.as_ref()), labelled_names("ignores", &model.ignored_columns)]);
    [model.name.clone(), model.source.clone().unwrap_or_default(), notes]
}

fn index_row(index: &Index) -> [String; 3] {
    let notes = listed([
        flag(index.unique, "unique"),
        labelled("using", index.using.as_ref().or(index.r#type.as_ref())),
        labelled("order", index.order.as_ref().map(compact)),
        labelled("opclass", index.opclass.as_ref().map(compact)),
        labelled("length", index.length.as_ref().map(compact)),
        labelled_names("include", &index.include),
        flag(index.nulls_not_distinct, "nulls not distinct"),
        labelled("where", index.r#where.as_ref()),
    ]);
    [index.name.clone().unwrap_or_default(), format!("({})", index.columns.join(", ")), notes]
}

fn foreign_key_row(key: &ForeignKey) -> [String; 3] {
    let target = key.primary_key.as_ref().map_or("id".into(), ToString::to_string);
    let notes = listed([
        labelled("on delete", key.on_delete),
        labelled("on update", key.on_update),
        labelled("deferrable", key.deferrable),
        flag(key.validate.is_some(), "not valid"),
    ]);
    [format!("{}.{}", key.from_table, key.column), format!("→ {}.{target}", key.to_table), notes]
}

pub(super) fn association_row(association: &Association) -> [String; 5] {
    let notes = listed([
        association.on.clone(),
        labelled("through", association.through.as_ref()),
        labelled("polymorphic on", association.polymorphic.as_ref()),
        labelled("dependent", association.dependent.as_ref()),
        association.scope.clone(),
        association.problem.clone(),
    ]);
    [
        association.model.clone().unwrap_or_default(),
        association.r#type.clone(),
        association.name.clone(),
        association.class.clone().unwrap_or_default(),
        notes,
    ]
}
