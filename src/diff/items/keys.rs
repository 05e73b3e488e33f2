//! Primary keys, indexes, constraints and foreign keys.

use crate::diff::change::Object;
use crate::diff::field::Field;
use crate::diff::item::{Entity, Item, Value};
use crate::diff::side::Side;
use crate::diff::unique_key::UniqueKey;
use crate::document::rails::Exclusion;
use crate::document::{
    Action, Connection, Constraint, ConstraintKind, ForeignKey, Index, IndexPart, Order, Table, is_rails_name,
};

/// `schema.rb` leaves out a name that Rails made up.
fn chosen_name(name: Option<&String>) -> Option<String> {
    name.filter(|name| !is_rails_name(name)).cloned()
}

/// Something that is matched by its name, or else by what it is on.
fn renamable(object: Object, name: Option<&String>, on: &str, mut fields: Vec<(Field, Value)>) -> Item<'static> {
    let name = chosen_name(name);
    fields.push((Field::Name, Value::text(name.as_ref())));
    Item { object, name, signature: Some(format!("({on})")), fields, entity: Entity::Other }
}

pub(super) fn primary_key(table: &Table) -> Option<Item<'_>> {
    let columns = &table.primary_key;
    if columns.is_empty() {
        return None;
    }
    let item = Item::named(Object::PrimaryKey, "", vec![(Field::Columns, Value::list(columns))]);
    Some(item.with(Entity::UniqueKey(UniqueKey::on(columns))))
}

/// The fields in which a unique constraint can differ from the index that backs it.
struct Enforcement {
    unique: bool,
    nulls_not_distinct: Value,
    deferrable: Value,
    constraint: Value,
}

pub(super) fn index<'a>(side: Side, index: &'a Index) -> Item<'a> {
    let nulls_not_distinct = Value::Flag(index.extensions.rails.nulls_not_distinct);
    let enforcement = Enforcement {
        unique: index.unique,
        nulls_not_distinct: nulls_not_distinct.unknown_if(side.has_ruby_before([7, 1])),
        deferrable: Value::Absent,
        constraint: Value::Absent,
    };
    let fields = index_fields(side, index, enforcement);
    let item = renamable(Object::Index, index.name.as_ref(), &index.listed_parts(), fields);
    if index.unique { item.with(Entity::UniqueKey(UniqueKey::of_index(index))) } else { item }
}

fn index_fields(side: Side, index: &Index, enforcement: Enforcement) -> Vec<(Field, Value)> {
    let rails = &index.extensions.rails;
    let parts = format!("({})", index.listed_parts());
    vec![
        (Field::Columns, if index.expression { Value::Sql(parts) } else { Value::Text(parts) }),
        (Field::Unique, Value::Flag(enforcement.unique)),
        (Field::Where, Value::sql(index.predicate.as_ref())),
        (Field::Using, Value::text(index.method.as_ref().filter(|method| *method != "btree"))),
        (Field::Order, per_part(index, |part| part.order.filter(|order| *order == Order::Desc))),
        (Field::Nulls, per_part(index, |part| part.nulls)),
        (Field::Length, per_part(index, |part| part.length)),
        (Field::Opclass, per_part(index, |part| part.opclass.as_ref())),
        (Field::Collation, per_part(index, |part| part.collation.as_ref()).unknown_if(side.formats_differ())),
        (Field::Include, Value::list(&index.included).unknown_if(side.has_ruby_before([7, 1]))),
        (Field::NullsNotDistinct, enforcement.nulls_not_distinct),
        (Field::Invisible, Value::Flag(rails.invisible).unknown_if(side.has_ruby_before([8, 1]))),
        (Field::With, Value::sql(rails.storage.as_ref()).unknown_if(side.formats_differ())),
        (Field::Comment, Value::text(rails.comment.as_ref())),
        (Field::Deferrable, enforcement.deferrable),
        (Field::Constraint, enforcement.constraint),
    ]
}

/// One option of each part that has it, after the part's column or, for an expression, its number.
fn per_part<'a, T: std::fmt::Display>(index: &'a Index, option: impl Fn(&'a IndexPart) -> Option<T>) -> Value {
    Value::list(index.parts.iter().zip(1..).filter_map(|(part, number)| {
        let value = option(part)?;
        Some(match &part.column {
            Some(column) => format!("{column}: {value}"),
            None => format!("{number}: {value}"),
        })
    }))
}

/// A table's checks and unique constraints.
pub(super) fn constraints<'a>(side: Side, table: &'a Table) -> Vec<Item<'a>> {
    let backing_indexes = table.indexes_by_constraint();
    let item = |constraint: &'a Constraint| match constraint.kind {
        ConstraintKind::Check if side.has_ruby_before([6, 1]) => None,
        ConstraintKind::Check => Some(check(side, constraint)),
        ConstraintKind::Unique => {
            Some(unique_constraint(side, constraint, backing_indexes.get(&constraint.id).copied()))
        }
    };
    table.constraints.iter().filter_map(item).collect()
}

fn check<'a>(side: Side, constraint: &'a Constraint) -> Item<'a> {
    let expression = constraint.expression.as_deref().unwrap_or_default();
    let fields = vec![
        (Field::Expression, Value::Sql(expression.into())),
        (Field::NotValid, Value::Flag(constraint.extensions.rails.not_valid).unknown_if(side.has_ruby_before([7, 1]))),
    ];
    renamable(Object::Check, constraint.name.as_ref(), expression, fields).with(Entity::Check(constraint))
}

/// Only PostgreSQL tells a unique constraint from a unique index, and `schema.rb` does so from Rails 7.1.
fn dumps_unique_constraints(connection: &Connection) -> bool {
    connection.is_postgresql() && connection.rails().rules.is_none_or(|rules| rules >= [7, 1])
}

/// It is an index here, so that it matches the unique index that another dump has for it.
fn unique_constraint<'a>(side: Side, constraint: &'a Constraint, backing: Option<&Index>) -> Item<'a> {
    let (rails, columns) = (&constraint.extensions.rails, &constraint.columns);
    let may_be_dumped_as_index = !side.both.iter().all(|connection| dumps_unique_constraints(connection));
    let enforcement = Enforcement {
        unique: true,
        nulls_not_distinct: Value::Flag(rails.nulls_not_distinct).unknown_if(may_be_dumped_as_index),
        deferrable: Value::text(rails.deferrable).unknown_if(may_be_dumped_as_index),
        constraint: Value::Flag(true).unknown_if(may_be_dumped_as_index),
    };
    let fields = index_fields(side, backing.unwrap_or(&Index::on(columns)), enforcement);
    let item = renamable(Object::Index, constraint.name.as_ref(), &columns.join(", "), fields);
    item.with(Entity::UniqueKey(UniqueKey::of_constraint(constraint, backing)))
}

pub(super) fn exclusion(exclusion: &Exclusion) -> Item<'_> {
    let fields = vec![
        (Field::Expression, Value::Sql(exclusion.expression.clone())),
        (Field::Using, Value::text(exclusion.using.as_ref())),
        (Field::Where, Value::sql(exclusion.predicate.as_ref())),
        (Field::Deferrable, Value::text(exclusion.deferrable)),
    ];
    renamable(Object::Exclusion, exclusion.name.as_ref(), &exclusion.expression, fields)
        .with(Entity::Deferrable(exclusion.deferrable))
}

/// A foreign key is matched by its columns; its name is only one of its fields.
pub(super) fn foreign_key<'a>(side: Side, key: &'a ForeignKey) -> Item<'a> {
    let rails = &key.extensions.rails;
    let name_is_unknown = side.formats_differ() && side.connection.is_sqlite();
    let fields = vec![
        (Field::References, Value::Text(format!("{} ({})", key.foreign_table.name(), key.foreign_columns.join(", ")))),
        (Field::OnDelete, Value::text(key.on_delete.and_then(Action::rails_word))),
        (Field::OnUpdate, Value::text(key.on_update.and_then(Action::rails_word))),
        (Field::SetColumns, Value::list(&rails.set_columns).unknown_if(side.formats_differ())),
        (Field::Deferrable, Value::text(key.deferral()).unknown_if(side.has_ruby_before([7, 0]))),
        (Field::NotEnforced, Value::Flag(rails.not_enforced).unknown_if(side.formats_differ())),
        (Field::NotValid, Value::Flag(rails.not_valid).unknown_if(side.has_ruby_before([7, 1]))),
        (Field::Name, Value::text(chosen_name(key.name.as_ref())).unknown_if(name_is_unknown)),
    ];
    let signature = Some(key.columns.join(", "));
    Item { object: Object::ForeignKey, name: None, signature, fields, entity: Entity::Deferrable(key.deferral()) }
}
