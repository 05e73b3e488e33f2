//! Pairs the items of two sides, and finds the fields in which a pair differs.

use std::hash::Hash;

use super::change::Object;
use super::difference::Difference;
use super::field::{Field, FieldChange};
use super::item::{Entity, Item, Value};
use crate::document::{Both, Column, ColumnType};
use crate::sql::{self, Dialect};

/// By kind of thing, and then by name. SQL is compared as `dialect` reads it.
pub(super) fn differences(mut unmatched: Both<Vec<Item>>, dialect: Dialect) -> Vec<Difference> {
    // Overloaded functions share a name, and two foreign keys their columns, so equal ones are taken out first.
    unmatched.take_pairs(every_value);
    let mut pairs = unmatched.take_pairs(|item| Some((item.object, item.name.clone()?)));
    pairs.extend(unmatched.take_pairs(what_it_is_on));
    pairs.extend(unmatched.take_pairs(|item| meaning_of_expression(item, dialect)));

    let mut differences = Vec::new();
    for pair in pairs {
        let fields = changed_fields(pair.as_ref(), dialect);
        if !fields.is_empty() {
            differences.push(Difference { items: pair.map(Some), fields });
        }
    }
    differences.extend(unmatched.into_unpaired().map(|items| Difference { items, fields: Vec::new() }));
    differences.sort_by(|a, b| (a.object(), a.item().label()).cmp(&(b.object(), b.item().label())));
    differences
}

fn every_value(item: &Item) -> Option<impl Hash + Eq + use<>> {
    if !matches!(item.object, Object::Function | Object::ForeignKey) {
        return None;
    }
    let values: Vec<Option<String>> = item.fields.iter().map(|(_, value)| value.as_str().map(Into::into)).collect();
    Some((item.object, item.label().to_owned(), values))
}

/// What stays when something is renamed. A unique index, or a partial one, is not a plain one under a new name.
fn what_it_is_on(item: &Item) -> Option<impl Hash + Eq + use<>> {
    let is_unique = matches!(item.entity, Entity::UniqueKey(_));
    let predicate = item.get(Field::Where).and_then(Value::as_str).map(str::to_owned);
    Some((item.object, item.signature.clone()?, is_unique, predicate))
}

/// An unnamed check or exclusion may be spelled another way on each side.
fn meaning_of_expression(item: &Item, dialect: Dialect) -> Option<(Object, sql::Meaning)> {
    let Value::Sql(expression) = item.get(Field::Expression)? else { return None };
    Some((item.object, sql::Meaning::of(expression, dialect)))
}

/// A field that only one of the two has is not compared.
fn changed_fields(items: Both<&Item>, dialect: Dialect) -> Vec<FieldChange> {
    let mut changes = Vec::new();
    for (field, from) in &items.base.fields {
        let Some(to) = items.target.get(*field) else { continue };
        let is_only_implied = || *field == Field::Type && differ_by_implied_precision(items);
        if !is_same(from, to, dialect) && !is_only_implied() {
            // A default that is a literal to us may be an expression to the server, as `'1 day'::interval` is.
            let is_sql =
                matches!((from, to), (Value::Sql(_), Value::Sql(_) | Value::Text(_)) | (Value::Text(_), Value::Sql(_)));
            changes.push(FieldChange { field: *field, from: from.shown(), to: to.shown(), is_sql });
        }
    }
    changes
}

fn is_same(a: &Value, b: &Value, dialect: Dialect) -> bool {
    match (a, b) {
        (Value::Unknown, _) | (_, Value::Unknown) => true,
        (Value::Sql(a), Value::Sql(b)) => sql::equivalent(a, b, dialect),
        _ => a.as_str() == b.as_str(),
    }
}

fn differ_by_implied_precision(items: Both<&Item>) -> bool {
    let (Entity::Column(base), Entity::Column(target)) = (&items.base.entity, &items.target.entity) else {
        return false;
    };
    only_adds_implied_precision(base, target) || only_adds_implied_precision(target, base)
}

/// A newer Rails reads a precision of 6 into an older dump that has none.
fn only_adds_implied_precision(column: &Column, other: &Column) -> bool {
    let (own_type, other_type) = (ColumnType::of(column, None), ColumnType::of(other, None));
    column.rails().spelling.as_ref().is_some_and(|spelling| spelling.implied_precision)
        && (own_type.size, other_type.size) == (Some(6), None)
        && (own_type.name, own_type.is_array) == (other_type.name, other_type.is_array)
}
