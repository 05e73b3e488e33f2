//! Which changes break the code that is running while they are deployed, and who still uses what is gone.

use rustc_hash::FxHashMap;

use super::facts::Entity;
use super::matching::Difference;
use super::{Action, Object};
use crate::document::rails::Stored;
use crate::document::{Capacity, Column, Connection, DefaultKind, Document, Model, Table, group};

/// Why a change to something outside a table, or to a table as a whole, breaks.
pub(super) fn of_object(difference: &Difference) -> Option<String> {
    let entities =
        difference.base.as_ref().zip(difference.target.as_ref()).map(|(base, target)| (&base.entity, &target.entity));
    match (difference.item().object, difference.action(), entities) {
        (_, _, Some((Entity::Values(before), Entity::Values(after)))) => values_removed(before, after),
        (
            Object::Table | Object::View | Object::VirtualTable | Object::Database | Object::Schema,
            Action::Removed,
            _,
        ) => Some("Running code that uses it fails.".into()),
        _ => None,
    }
}

fn values_removed(before: &[String], after: &[String]) -> Option<String> {
    let gone: Vec<&str> = before.iter().filter(|value| !after.contains(value)).map(String::as_str).collect();
    (!gone.is_empty()).then(|| format!("Running code that writes {} fails.", gone.join(", ")))
}

/// Why a change inside a table breaks. `models` are the base's.
pub(super) fn in_table(
    difference: &Difference,
    connection: &Connection,
    [table, after]: [&Table; 2],
    models: &[&Model],
) -> Option<String> {
    let [base, target] = [&difference.base, &difference.target].map(|item| item.as_ref().map(|item| &item.entity));
    match (base, target) {
        (Some(Entity::Column(column)), None) => {
            let is_ignored = models
                .iter()
                .flat_map(|model| &model.rails().ignored_columns)
                .any(|ignored| ignored.name == column.name);
            (!is_ignored).then(|| {
                "Running code still reads and writes it, until an earlier deploy lists it in ignored_columns.".into()
            })
        }
        (None, Some(Entity::Column(column))) => {
            is_required(column).then(|| "It is required and has no default, so inserts by running code fail.".into())
        }
        (Some(Entity::Column(before)), Some(Entity::Column(after))) => column(difference, connection, before, after),
        (_, Some(Entity::Key(key))) => {
            let tightens =
                |field: &str| matches!(field, "columns" | "unique" | "where" | "length" | "nulls_not_distinct");
            let is_new = difference.base.is_none() || difference.fields.iter().any(|field| tightens(field.field));
            // Rows that were unique before still are, and so are those of a new column, unless it gives them one value.
            let counts_nulls = difference
                .fields
                .iter()
                .any(|field| field.field == "nulls_not_distinct" && field.to.as_deref() == Some("true"));
            let was_unique = table.unique_keys().any(|old| old.columns.iter().all(|column| key.contains(column)));
            let is_constant =
                |column: &&Column| column.default.as_ref().is_some_and(|d| d.kind == DefaultKind::Literal);
            let filled = || table.columns.iter().chain(after.columns.iter().filter(is_constant));
            let is_on_old = key.iter().all(|part| filled().any(|column| crate::text::mentions(part, &column.name)));
            (is_new && is_on_old && (!was_unique || counts_nulls))
                .then(|| "Existing rows, and writes by running code, may not be unique.".into())
        }
        (Some(_), None) if difference.item().object == Object::PrimaryKey => {
            Some("Running code finds rows by it.".into())
        }
        _ => None,
    }
}

fn is_required(column: &Column) -> bool {
    !column.nullable && column.default.is_none() && column.generated.is_none() && !column.is_numbered()
}

fn column(difference: &Difference, connection: &Connection, before: &Column, after: &Column) -> Option<String> {
    let [old, new] = [before, after].map(|column| column.capacity(connection.is_mysql()));
    // SQLite enforces no width.
    let is_same_family = connection.is_sqlite() && old.is_comparable_with(new) && !matches!(new, Capacity::Other(_));
    let is_retyped = difference.fields.iter().any(|field| field.field == "type");
    let [labels, new_labels] = [before, after].map(|column| &column.rails().labels);
    let relabelled: Vec<&str> =
        labels.iter().filter(|(label, value)| new_labels.get(*label) != Some(value)).map(|(l, _)| &**l).collect();
    let stays_enum = before.r#enum.is_some()
        && after.r#enum.is_some()
        && before.r#type.ends_with(']') == after.r#type.ends_with(']');
    if is_retyped && !new.holds(old) && !is_same_family && !stays_enum {
        Some(if old.is_comparable_with(new) {
            format!("{} cannot hold every value of {}.", after.r#type, before.r#type)
        } else {
            format!("Running code reads and writes it as {}.", before.r#type)
        })
    } else if before.generated.is_none() && after.generated.is_some() {
        Some("It is now generated, so running code that writes it fails.".into())
    } else if before.nullable && !after.nullable {
        Some("Existing nulls, and running code that writes null, fail.".into())
    } else if is_required(after) && !is_required(before) {
        Some("It has lost its default, so inserts that leave it out fail.".into())
    } else if !relabelled.is_empty() && !new_labels.is_empty() {
        Some(format!("Stored values of {} lose or change their meaning.", relabelled.join(", ")))
    } else {
        let (old, new) = (before.r#enum.as_ref()?, after.r#enum.as_ref()?);
        values_removed(&old.values, &new.values)
            .filter(|_| is_retyped || difference.fields.iter().any(|field| field.field == "values"))
    }
}

/// The models and associations of the target that name what it no longer has.
pub(super) struct Users {
    /// By table, and by column unless they use the table itself.
    by_name: FxHashMap<(String, Option<String>), Vec<String>>,
    /// By enum type and stored value.
    by_value: FxHashMap<(String, String), Vec<String>>,
}

impl Users {
    pub(super) fn new(target: &Document) -> Self {
        let (tables, models) = (target.tables_by_id(), target.models_by_id());
        let (mut names, mut values) = (Vec::new(), Vec::new());
        for model in &target.models {
            let rails = model.rails();
            names.extend(rails.table_name.iter().map(|table| ((table.clone(), None), model.class_name.clone())));
            let Some((connection, table)) = model.tables.first().and_then(|id| tables.get(&**id)) else { continue };
            let enums = rails.enums.iter().map(|found| (&found.column, "enum"));
            let validated =
                rails.uniqueness.iter().flat_map(|found| &found.columns).map(|column| (column, "validation"));
            for (column, how) in enums.chain(validated).filter(|(column, _)| table.column(column).is_none()) {
                names.push((
                    (connection.name_of(table).into(), Some(column.clone())),
                    format!("{} ({how})", model.class_name),
                ));
            }
            for found in &rails.enums {
                let Some(name) = table.column(&found.column).and_then(|column| column.r#enum.as_ref()?.name.as_ref())
                else {
                    continue;
                };
                let stored = found
                    .labels
                    .values()
                    .filter_map(|value| if let Stored::Text(text) = value { Some(text) } else { None });
                values.extend(stored.map(|text| {
                    ((name.clone(), text.clone()), format!("{} (enum {})", model.class_name, found.column))
                }));
            }
        }
        for relationship in &target.relationships {
            let related =
                relationship.related_model.as_ref().and_then(|id| models.get(&**id)?.rails().table_name.clone());
            let missing =
                relationship.rails().missing.iter().map(|missing| (missing.table.clone(), missing.column.clone()));
            if let Some((connection, table)) = relationship.related_table.as_ref().and_then(|id| tables.get(&**id)) {
                names.extend(relationship.written_columns().filter(|(_, name)| table.column(name).is_none()).map(
                    |(option, name)| {
                        (
                            (connection.name_of(table).into(), Some(name.clone())),
                            format!("{} ({option})", relationship.id),
                        )
                    },
                ));
            }
            names.extend(
                missing.chain(related.map(|table| (table, None))).map(|name| (name, relationship.id.to_string())),
            );
        }
        Self { by_name: group(names), by_value: group(values) }
    }

    pub(super) fn of(&self, difference: &Difference, table: Option<&str>) -> Vec<String> {
        let name = difference.item().label().to_owned();
        let mut users: Vec<String> =
            match (difference.base.as_ref().map(|item| &item.entity), &difference.target, table) {
                (Some(Entity::Column(_)), None, Some(table)) => {
                    self.by_name.get(&(table.into(), Some(name))).cloned().unwrap_or_default()
                }
                (Some(Entity::Other), None, None)
                    if matches!(difference.item().object, Object::Table | Object::View) =>
                {
                    self.by_name.get(&(name, None)).cloned().unwrap_or_default()
                }
                (Some(Entity::Values(before)), Some(super::facts::Item { entity: Entity::Values(after), .. }), _) => {
                    let gone = before.iter().filter(|value| !after.contains(value));
                    gone.filter_map(|value| self.by_value.get(&(name.clone(), value.clone())))
                        .flatten()
                        .cloned()
                        .collect()
                }
                _ => Vec::new(),
            };
        users.sort();
        users.dedup();
        users
    }
}
