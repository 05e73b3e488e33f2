//! `rails_schema`'s answers as aligned tables.

use super::terminal::{DIM, PLAIN, Screen, YELLOW, flag, labelled, listed};
use crate::query::rails_schema::{
    Association, Column, ForeignKey, Full, Index, Json, Key, Origin, Overview, Schema, Search, Table, Warning,
};
use crate::text::count;

pub(crate) fn render(schema: &Schema) -> String {
    let mut screen = Screen::default();
    match schema {
        Schema::Overview(found) => overview(&mut screen, found),
        Schema::Full(found) => full(&mut screen, found),
        Schema::Search(found) => search(&mut screen, found),
    }
    screen.0
}

fn start(screen: &mut Screen, origin: &Origin, what: Option<String>, warnings: &[Warning], missing: &[String]) {
    screen.line(DIM, &listed([origin.source.clone(), labelled("version", origin.version.as_ref()), what]));
    for warning in warnings {
        let file = warning.file.as_ref().or(origin.source.as_ref());
        let place = file.zip(warning.line).map(|(file, line)| format!("{file}:{line}: ")).unwrap_or_default();
        screen.line(YELLOW, &format!("warning: {place}{}", warning.message));
    }
    if !missing.is_empty() {
        screen.line(YELLOW, &format!("warning: not found: {}", missing.join(", ")));
    }
}

fn overview(screen: &mut Screen, Overview { origin, body }: &Overview) {
    start(screen, origin, Some(count(body.table_count, "table")), &body.warnings, &body.missing_tables);
    let rows = body.tables.iter().map(|table| {
        let key = match &table.primary_key {
            Some(Key::None(_)) => "no primary key".into(),
            Some(Key::Columns(names)) => format!("key {names}"),
            None => String::new(),
        };
        let references =
            if table.references.is_empty() { String::new() } else { format!("→ {}", table.references.join(", ")) };
        [table.name.clone(), format!("{:>11}", count(table.columns, "column")), key, references]
    });
    screen.table("Tables", rows);
    screen.table("Enums", body.enums.iter().map(|found| [found.name.clone(), found.values.join(", ")]));
    for (heading, names) in
        [("Views", &body.views), ("Virtual tables", &body.virtual_tables), ("Databases", &body.databases)]
    {
        screen.table(heading, names.iter().map(|name| [name.clone()]));
    }
}

fn search(screen: &mut Screen, Search { origin, body }: &Search) {
    start(
        screen,
        origin,
        Some(format!("{} with \"{}\"", count(body.match_count, "table"), body.search)),
        &body.warnings,
        &body.missing_tables,
    );
    for found in &body.matches {
        screen.heading(
            &found.database.as_ref().map_or(found.table.clone(), |database| format!("{database}:{}", found.table)),
        );
        screen.table("", found.columns.iter().map(column));
    }
    screen.table("Views", body.views.iter().map(|name| [name.clone()]));
}

fn full(screen: &mut Screen, Full { origin, body }: &Full) {
    start(screen, origin, None, &body.warnings, &body.missing_tables);
    body.tables.iter().for_each(|found| table(screen, found));
    screen.table("Foreign keys", body.foreign_keys.iter().map(foreign_key));
    screen.table("Enums", body.enums.iter().map(|found| [found.name.clone(), found.values.join(", ")]));
    for view in body.views.iter().chain(&body.virtual_tables) {
        screen.heading(&format!("{}{}", view.name, if view.materialized { " (materialized view)" } else { "" }));
        view.sql.lines().for_each(|line| screen.line(PLAIN, &format!("  {}", line.replace('\t', "  "))));
        screen.table(&format!("Indexes of {}", view.name), view.indexes.iter().map(index));
        screen.table(&format!("Associations of {}", view.name), view.associations.iter().map(association));
    }
}

fn table(screen: &mut Screen, table: &Table) {
    let name = &table.name;
    screen.heading(&table.database.as_ref().map_or(name.clone(), |database| format!("{database}:{name}")));
    table.comment.iter().chain(&table.partition_by).for_each(|text| screen.line(DIM, &format!("  {text}")));
    screen.table("", table.columns.iter().map(column));
    screen.table(&format!("Indexes of {name}"), table.indexes.iter().map(index));
    let kinds = [
        ("check", &table.check_constraints),
        ("unique", &table.unique_constraints),
        ("exclude", &table.exclusion_constraints),
    ];
    let constraints = kinds.into_iter().flat_map(|(kind, all)| {
        all.iter().map(move |c| {
            [
                c.name.clone().unwrap_or_default(),
                format!("{kind} ({})", c.expression.clone().unwrap_or_else(|| c.columns.join(", "))),
            ]
        })
    });
    screen.table(&format!("Constraints of {name}"), constraints);
    screen.table(&format!("Partitions of {name}"), table.partitions.iter().map(|name| [name.clone()]));
    let models = table.models.iter().map(|model| {
        let ignored = (!model.ignored_columns.is_empty()).then(|| model.ignored_columns.join(", "));
        let notes = listed([labelled("<", model.parent.as_ref()), labelled("ignores", ignored)]);
        [model.name.clone(), model.source.clone().unwrap_or_default(), notes]
    });
    screen.table(&format!("Models of {name}"), models);
    screen.table(&format!("Associations of {name}"), table.associations.iter().map(association));
}

fn json(value: Option<&Json>) -> Option<&String> {
    value.map(|json| &json.0)
}

fn column(column: &Column) -> [String; 4] {
    let sizes = listed([
        json(column.limit.as_ref()).cloned(),
        column.precision.map(|n| n.to_string()),
        column.scale.map(|n| n.to_string()),
        column.size.clone(),
    ]);
    let array = if column.array && !column.r#type.ends_with(']') { "[]" } else { "" };
    let r#type = if sizes.is_empty() {
        format!("{}{array}", column.r#type)
    } else {
        format!("{}({sizes}){array}", column.r#type)
    };
    let notes = listed([
        flag(column.primary_key, "primary key"),
        flag(column.unsigned, "unsigned"),
        labelled("default", json(column.default.as_ref()).or(column.default_function.as_ref())),
        labelled(if column.stored { "stored as" } else { "virtual as" }, column.r#as.as_ref()),
        labelled("collate", column.collation.as_ref()),
        labelled("enum", json(column.r#enum.as_ref()).or(column.enum_type.as_ref())),
        labelled("#", column.comment.as_ref()),
    ]);
    [column.name.clone(), r#type, if column.null { "" } else { "not null" }.into(), notes]
}

fn index(index: &Index) -> [String; 3] {
    let notes = listed([
        flag(index.unique, "unique"),
        labelled("using", index.using.as_ref().or(index.r#type.as_ref())),
        labelled("order", json(index.order.as_ref())),
        labelled("opclass", json(index.opclass.as_ref())),
        labelled("length", json(index.length.as_ref())),
        labelled("include", (!index.include.is_empty()).then(|| index.include.join(", "))),
        flag(index.nulls_not_distinct, "nulls not distinct"),
        labelled("where", index.r#where.as_ref()),
    ]);
    [index.name.clone().unwrap_or_default(), format!("({})", index.columns.join(", ")), notes]
}

fn foreign_key(key: &ForeignKey) -> [String; 3] {
    let target = key.primary_key.as_ref().map_or("id".into(), ToString::to_string);
    let notes = listed([
        labelled("on delete", key.on_delete),
        labelled("on update", key.on_update),
        labelled("deferrable", key.deferrable),
        flag(key.validate.is_some(), "not valid"),
    ]);
    [format!("{}.{}", key.from_table, key.column), format!("→ {}.{target}", key.to_table), notes]
}

fn association(found: &Association) -> [String; 5] {
    let notes = listed([
        found.on.clone(),
        labelled("through", found.through.as_ref()),
        labelled("polymorphic on", found.polymorphic.as_ref()),
        labelled("dependent", found.dependent.as_ref()),
        found.scope.clone(),
        found.problem.clone(),
    ]);
    [
        found.model.clone().unwrap_or_default(),
        found.r#type.clone(),
        found.name.clone(),
        found.class.clone().unwrap_or_default(),
        notes,
    ]
}
