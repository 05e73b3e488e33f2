//! A column.

use super::values::{charset, enum_values};
use crate::diff::change::Object;
use crate::diff::field::Field;
use crate::diff::item::{Entity, Item, Value};
use crate::diff::side::Side;
use crate::document::{Column, DefaultKind, Family, rails};

pub(super) fn column<'a>(side: Side, column: &'a Column) -> Item<'a> {
    let generated = column.generated.as_ref();
    let on_update = column.rails().on_update.as_ref();
    let fields = vec![
        (Field::Type, Value::Text(comparable_type(side, column))),
        (Field::NotNull, Value::Flag(!column.nullable)),
        (Field::AutoIncrement, Value::Flag(column.is_numbered())),
        (Field::Default, default(side, column)),
        (Field::OnUpdate, Value::sql(on_update).unknown_if(side.has_ruby_before([7, 0]))),
        (Field::Generated, Value::sql(generated.map(|generated| &generated.expression))),
        (Field::Storage, Value::text(generated.and_then(|generated| generated.kind))),
        (Field::Charset, charset(column.rails().charset.as_ref()).unknown_if(side.formats_differ())),
        (Field::Collation, charset(column.collation.as_ref()).unknown_if(side.has_ruby_before([5, 0]))),
        (Field::Values, allowed_values(side, column)),
        (Field::Comment, Value::text(column.comment.as_ref()).unknown_if(side.has_ruby_before([5, 0]))),
        (Field::ModelEnum, model_enum(side, column)),
    ];
    Item::named(Object::Column, &column.name, fields).with(Entity::Column(column))
}

/// Its type, without what another field holds or what one of the dumps cannot say.
fn comparable_type(side: Side, column: &Column) -> String {
    let column_type = side.connection.type_of(column);
    let (name, text) = (column_type.name, column_type.text);
    match name {
        "enum" if column_type.element == Family::Enum => name.into(),
        _ if !side.formats_differ() => text.into(),
        // What schema.rb writes these as.
        "character" => text.replacen(name, "character varying", 1),
        "char" | "binary" => format!("var{text}"),
        "timestamp" | "timestamp with time zone" => name.into(),
        _ => text.into(),
    }
}

fn default(side: Side, column: &Column) -> Value {
    let Some(default) = &column.default else { return Value::Absent };
    // Only SQL says by which sequence or identity a column is numbered.
    let has_ruby_side = side.both.iter().any(|connection| connection.rails().format == Some(rails::Format::Ruby));
    if column.is_numbered() && has_ruby_side {
        return Value::Absent;
    }
    // The server respells an interval.
    let has_interval =
        || side.connection.type_of(column).element == Family::Interval || default.value.contains("::interval");
    if side.formats_differ() && has_interval() {
        Value::Unknown
    } else if default.kind == DefaultKind::Literal {
        Value::Text(default.value.clone())
    } else {
        Value::Sql(default.value.clone())
    }
}

/// The values of an enum type that the database lists are compared once, on the type.
fn allowed_values(side: Side, column: &Column) -> Value {
    match &column.r#enum {
        Some(allowed) if allowed.name.is_none() || side.connection.rails().enums.is_empty() => {
            enum_values(&allowed.values)
        }
        _ => Value::Absent,
    }
}

fn model_enum(side: Side, column: &Column) -> Value {
    match rails::listed_labels(&column.rails().labels) {
        Some(labels) => Value::Text(labels),
        None if side.connection.covers_declarations() => Value::Absent,
        None => Value::Unknown,
    }
}
