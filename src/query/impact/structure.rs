//! What depends on a column in its own table: indexes, constraints, generated columns, enum types and child tables.

use rustc_hash::FxHashMap;

use super::answer::{Dependent, Impact};
use super::target::Target;
use crate::document::Index;
use crate::document::rails::EnumType;
use crate::sql::{self, Dialect};

pub(super) fn add(target: &Target, impact: &mut Impact) {
    impact.indexes = indexes(target);
    impact.constraints = constraints(target);
    impact.generated_columns = generated_columns(target);
    impact.enums.extend(enum_types(target));
    impact.others.extend(child_tables(target));
}

/// Whether an expression over the target's table uses what is asked about.
fn is_used_in(target: &Target, expression: &str) -> bool {
    target.column.is_none_or(|column| {
        sql::names_column(expression, &column.name, Dialect::of_driver(target.connection.driver_name()))
    })
}

fn is_indexed_by(target: &Target, index: &Index) -> bool {
    target.is_among(&index.included)
        || index.columns().any(|column| target.includes(column))
        || index.sql().any(|expression| is_used_in(target, expression))
}

fn indexes(target: &Target) -> Vec<Dependent> {
    let of_partitions = target.table.rails().partitions.iter().flat_map(|partition| &partition.indexes);
    let all = target.table.indexes.iter().chain(of_partitions).filter(|index| !index.is_implied());
    let dependent = |index: &Index| {
        let unique = if index.unique { "unique " } else { "" };
        let parts = index.listed_parts();
        let predicate = index.predicate.as_ref().map(|sql| format!(" where {sql}")).unwrap_or_default();
        Dependent::new(
            index.label(),
            format!("{unique}({parts}){predicate}"),
            target.at(index.extensions.rails.place()),
        )
    };
    all.filter(|index| is_indexed_by(target, index)).map(dependent).collect()
}

fn constraints(target: &Target) -> Vec<Dependent> {
    let (table, rails) = (target.table, target.table.rails());
    let mut found = Vec::new();
    let mut add = |name: Option<&str>, how: String, place| {
        found.push(Dependent::new(name.unwrap_or("unnamed"), how, target.at(place)));
    };
    if target.column.is_some() && target.is_among(&table.primary_key) {
        add(Some("primary key"), format!("({})", table.primary_key.join(", ")), rails.place());
    }
    for constraint in &table.constraints {
        let expression = constraint.expression.as_deref();
        if target.is_among(&constraint.columns) || expression.is_some_and(|sql| is_used_in(target, sql)) {
            let definition = expression.map_or_else(|| constraint.columns.join(", "), Into::into);
            let how = format!("{} ({definition})", constraint.kind);
            add(constraint.name.as_deref(), how, constraint.extensions.rails.place());
        }
    }
    for exclusion in &rails.exclusion_constraints {
        if exclusion.predicate.iter().chain([&exclusion.expression]).any(|sql| is_used_in(target, sql)) {
            add(exclusion.name.as_deref(), format!("exclude ({})", exclusion.expression), exclusion.place());
        }
    }
    if let Some(key) = rails.partition_by.as_deref().filter(|key| is_used_in(target, key)) {
        add(Some("partition key"), key.into(), rails.place());
    }
    found
}

fn generated_columns(target: &Target) -> Vec<Dependent> {
    let mut found = Vec::new();
    for column in &target.table.columns {
        if let Some(generated) = &column.generated
            && is_used_in(target, &generated.expression)
        {
            found.push(Dependent::new(&column.name, &generated.expression, target.at(column.rails().place())));
        }
    }
    found
}

fn enum_types(target: &Target) -> Vec<Dependent> {
    let by_name: FxHashMap<&str, &EnumType> =
        target.connection.rails().enums.iter().map(|enum_type| (&*enum_type.name, enum_type)).collect();
    let mut found = Vec::new();
    for column in target.table.columns.iter().filter(|column| target.includes(&column.name)) {
        if let Some(enum_type) = column.enum_name().and_then(|name| by_name.get(name)) {
            let how = format!("the type of {}", column.name);
            found.push(Dependent::new(&enum_type.name, how, target.at(enum_type.place())));
        }
    }
    found
}

/// The tables that name it in `INHERITS`.
fn child_tables(target: &Target) -> impl Iterator<Item = Dependent> {
    let children = target.connection.tables.iter().filter(|table| table.rails().inherits.contains(&target.table_name));
    children.map(|child| {
        Dependent::new(target.connection.name_of(child), "inherits its columns", target.at(child.rails().place()))
    })
}
