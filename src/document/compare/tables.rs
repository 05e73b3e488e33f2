//! Finds the differences between the tables of two scopes, and between their columns and primary keys.

use super::fields::{Fields, side};
use super::scopes::Scoped;
use super::{normalize, parts};
use crate::document::comparison::Difference;
use crate::document::{Both, Certainty, Column, ObjectType, Table};

pub(super) fn differences(sides: Both<&Scoped>) -> Vec<Difference> {
    let mut differences = Vec::new();
    for (name, tables) in sides.map(|side| side.tables().map(|table| (&table.name, table))).by_key() {
        let mut fields = Fields::new();
        if let Some(tables) = tables.present() {
            fields.comment(tables.map(|table| &table.comment));
            differences.extend(column_differences(sides, tables));
            differences.extend(primary_key_difference(tables));
            differences.extend(parts::differences(sides, tables));
        }
        let ends = tables.map(|table| table.map(|table| side(table, None, "")));
        differences.extend(fields.into_difference(ObjectType::Table, vec![name.clone()], ends));
    }
    differences
}

fn primary_key_difference(tables: Both<&Table>) -> Option<Difference> {
    let mut fields = Fields::new();
    fields.when_both_known("columns", tables.map(|table| Some(&table.primary_key).filter(|key| !key.is_empty())));
    let ends = tables.map(|table| (!table.primary_key.is_empty()).then(|| side(table, None, " primary key")));
    fields.into_difference(ObjectType::PrimaryKey, vec![tables.base.name.clone()], ends)
}

fn column_differences(sides: Both<&Scoped>, tables: Both<&Table>) -> Vec<Difference> {
    let named_columns = sides.zip_with(tables, |side, table| {
        let compared = table.columns.iter().filter(move |column| side.is_compared(column.provenance));
        compared.map(|column| (&column.name, column))
    });
    let mut differences = Vec::new();
    for (name, columns) in named_columns.by_key() {
        let fields = columns.present().map_or_else(Fields::new, |columns| column_fields(sides, columns));
        let ends = tables.zip_with(columns, |table, column| column.map(|_| side(table, None, &format!(".{name}"))));
        let key = vec![tables.base.name.clone(), name.clone()];
        differences.extend(fields.into_difference(ObjectType::Column, key, ends));
    }
    differences
}

fn column_fields(sides: Both<&Scoped>, columns: Both<&Column>) -> Fields {
    let mut fields = Fields::new();
    let drivers = sides.map(|side| side.connection.driver.as_ref());
    let is_one_driver = drivers.present().is_some_and(|drivers| !drivers.differ());
    let types = if is_one_driver {
        columns.map(|column| normalize::type_text(&column.r#type))
    } else {
        columns.map(|column| normalize::portable_type(&column.r#type, column.timezone))
    };
    if types.differ() {
        fields.add("type", columns.map(|column| &column.r#type), Certainty::certain_if(is_one_driver));
    }
    fields.exactly("nullable", columns.map(|column| column.nullable));
    if sides.zip_with(columns, ComparedDefault::of).differ() {
        fields.add("default", columns.map(|column| &column.default), Certainty::Likely);
    }
    fields.in_any_case("collation", columns.map(|column| column.collation.as_deref()));
    fields.exactly("enum", columns.map(|column| column.r#enum.as_ref().map(|allowed| &allowed.values)));
    let generations = sides.zip_with(columns, |side, column| {
        column.generated.as_ref().map(|generated| (generated.kind, side.normalize(Some(&generated.expression))))
    });
    if generations.differ() {
        fields.add("generated", columns.map(|column| &column.generated), Certainty::Likely);
    }
    fields.comment(columns.map(|column| &column.comment));
    fields
}

#[derive(PartialEq)]
enum ComparedDefault {
    None,
    /// By a sequence, an identity or auto-increment, which are all alike here.
    Numbered,
    Sql(String),
}

impl ComparedDefault {
    fn of(side: &Scoped, column: &Column) -> Self {
        match &column.default {
            _ if column.is_numbered() => Self::Numbered,
            Some(default) => Self::Sql(side.normalize(Some(&default.value))),
            None => Self::None,
        }
    }
}
