//! The keys, indexes, constraints and generated columns that depend on a table or a column.

use std::collections::VecDeque;

use rustc_hash::FxHashSet;

use super::{Dependent, Impact, Target};
use crate::document::{Action, ForeignKey, Table, group};
use crate::sql::{self, Dialect};

pub(super) fn add(target: Target, impact: &mut Impact) {
    let Target { connection, table, column, .. } = target;
    let dialect = Dialect::of_driver(connection.driver.as_ref().map(AsRef::as_ref)).unwrap_or(Dialect::Postgres);
    let is_in = |text: &str| column.is_none_or(|column| sql::names_column(text, &column.name, dialect));
    foreign_keys(target, impact);
    let partitions = table.rails().partitions.iter().flat_map(|partition| &partition.indexes);
    for index in table.indexes.iter().chain(partitions).filter(|index| !index.is_implied()) {
        let columns: Vec<String> = index.columns().map(Into::into).chain(index.included.iter().cloned()).collect();
        if target.is_among(&columns) || index.sql().any(is_in) {
            let parts: Vec<&str> = index.parts.iter().map(crate::document::IndexPart::text).collect();
            let predicate = index.predicate.as_ref().map(|sql| format!(" where {sql}")).unwrap_or_default();
            let how = format!("{}({}){predicate}", if index.unique { "unique " } else { "" }, parts.join(", "));
            impact.indexes.push(Dependent::new(index.label(), how, target.at(index.extensions.rails.line)));
        }
    }
    if column.is_some() && target.is_among(&table.primary_key) {
        impact.constraints.push(Dependent::new(
            "primary key",
            format!("({})", table.primary_key.join(", ")),
            target.at(table.rails().line),
        ));
    }
    for found in table
        .constraints
        .iter()
        .filter(|found| target.is_among(&found.columns) || found.expression.as_deref().is_some_and(is_in))
    {
        let how = format!("{} ({})", found.kind, found.expression.clone().unwrap_or_else(|| found.columns.join(", ")));
        impact.constraints.push(Dependent::new(
            found.name.as_deref().unwrap_or("unnamed"),
            how,
            target.at(found.extensions.rails.line),
        ));
    }
    for found in table
        .rails()
        .exclusion_constraints
        .iter()
        .filter(|found| found.predicate.iter().chain([&found.expression]).any(|sql| is_in(sql)))
    {
        let how = format!("exclude ({})", found.expression);
        impact.constraints.push(Dependent::new(found.name.as_deref().unwrap_or("unnamed"), how, target.at(found.line)));
    }
    if let Some(key) = table.rails().partition_by.as_deref().filter(|key| is_in(key)) {
        impact.constraints.push(Dependent::new("partition key", key, target.at(table.rails().line)));
    }
    for other in &table.columns {
        let generated = other.generated.as_ref().filter(|generated| is_in(&generated.expression));
        impact
            .generated_columns
            .extend(generated.map(|g| Dependent::new(&*other.name, &*g.expression, target.at(other.rails().line))));
        let named = other
            .r#enum
            .as_ref()
            .and_then(|found| connection.rails().enums.iter().find(|known| Some(&known.name) == found.name.as_ref()));
        let named = named.filter(|_| target.is_among(std::slice::from_ref(&other.name)));
        impact.enums.extend(
            named.map(|found| {
                Dependent::new(&*found.name, format!("the type of {}", other.name), target.at(found.line))
            }),
        );
    }
    let heirs = connection.tables.iter().filter(|other| other.rails().inherits.contains(&impact.table));
    impact
        .others
        .extend(heirs.map(|heir| {
            Dependent::new(connection.name_of(heir), "inherits its columns", target.at(heir.rails().line))
        }));
}

fn foreign_keys(target: Target, impact: &mut Impact) {
    let Target { connection, table, column, .. } = target;
    let describe = |holder: &Table, key: &ForeignKey| {
        let name = format!("{}.{}", connection.name_of(holder), key.columns.join(", "));
        let action = key.on_delete.and_then(Action::rails_word).unwrap_or("refused");
        let how =
            format!("refers to {}.{}; on delete: {action}", key.foreign_table.name(), key.foreign_columns.join(", "));
        Dependent::new(name, how, target.at(key.extensions.rails.line))
    };
    let all = connection
        .tables
        .iter()
        .flat_map(|holder| holder.foreign_keys.iter().map(move |key| (&key.foreign_table, (&**holder, key))));
    let incoming = group(all);
    let direct =
        || incoming.get(&table.id).into_iter().flatten().filter(|(_, key)| target.is_among(&key.foreign_columns));
    impact.foreign_keys.extend(direct().map(|(holder, key)| describe(holder, key)));
    impact.foreign_keys.extend(
        table
            .foreign_keys
            .iter()
            .filter(|key| column.is_some() && target.is_among(&key.columns))
            .map(|key| describe(table, key)),
    );
    // Deleting a row deletes those that cascade from it, and so meets their foreign keys too.
    let cascades = |(_, key): &&(&Table, &ForeignKey)| key.on_delete == Some(Action::Cascade);
    let mut waiting: VecDeque<&Table> = direct().filter(cascades).map(|(holder, _)| *holder).collect();
    let mut seen = FxHashSet::from_iter([&table.id]);
    while let Some(deleted) = waiting.pop_front() {
        let keys = incoming.get(&deleted.id).filter(|_| seen.insert(&deleted.id)).into_iter().flatten();
        impact.cascades.extend(keys.clone().map(|(holder, key)| describe(holder, key)));
        waiting.extend(keys.filter(cascades).map(|(holder, _)| *holder));
    }
}
