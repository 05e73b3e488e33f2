//! A column in Rails' own terms.

use indexmap::IndexMap;
use itertools::Itertools;
use serde::{Serialize, Serializer};
use serde_json::value::RawValue;

use crate::document::rails::{self, Stored};
use crate::document::{self, Connection, DefaultKind, Family, Storage, Table, compact};
use crate::sql::{Dialect, Literal, plain_number};

/// JSON text that is written as it is, which keeps a hash's order and a number's digits.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Json(String);

impl Serialize for Json {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match serde_json::from_str::<&RawValue>(&self.0) {
            Ok(raw) => raw.serialize(serializer),
            Err(_) => self.0.serialize(serializer),
        }
    }
}

impl std::fmt::Display for Json {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.0)
    }
}

/// A model's enum, in the order of its values.
pub(crate) type Labels = IndexMap<String, Stored>;

pub(super) fn labels(labels: &rails::Labels) -> Labels {
    rails::by_value(labels).into_iter().map(|(label, value)| (label.clone(), value.clone())).collect()
}

answers! {
    struct Column {
        name: String,
        r#type: String,
        null: bool,
        ?
        r#virtual: bool,
        r#as: Option<String>,
        stored: bool,
        default: Option<Json>,
        default_function: Option<String>,
        limit: Option<Json>,
        precision: Option<u32>,
        scale: Option<u32>,
        size: Option<String>,
        unsigned: bool,
        array: bool,
        comment: Option<String>,
        enum_type: Option<String>,
        collation: Option<String>,
        primary_key: bool,
        values: Vec<String>,
        r#enum: Labels,
    }
}

impl Column {
    pub(super) fn brief(table: &Table, column: &document::Column) -> Self {
        Self {
            name: column.name.clone(),
            r#type: column.rails().spelling.as_ref().map_or(&column.r#type, |spelling| &spelling.r#type).clone(),
            null: column.nullable,
            primary_key: table.primary_key.contains(&column.name),
            ..Self::default()
        }
    }

    pub(super) fn of(connection: &Connection, table: &Table, column: &document::Column) -> Self {
        let brief = Self::brief(table, column);
        let spelling = column.rails().spelling.as_deref().cloned().unwrap_or_default();
        let default = spelling.default.map(Json).or_else(|| literal_default(connection, column));
        // That a primary key is numbered goes without saying.
        let shows_default_as_sql = default.is_none() && !(brief.primary_key && column.is_numbered());
        let default_sql = column.default.as_ref().filter(|_| shows_default_as_sql).map(|default| default.value.clone());
        let on_update = column.rails().on_update.as_ref().map(|sql| format!("ON UPDATE {sql}"));
        let generated = column.generated.as_ref();
        Self {
            r#virtual: generated.is_some(),
            r#as: generated.map(|generated| generated.expression.clone()).filter(|sql| !sql.is_empty()),
            stored: generated.is_some_and(|generated| generated.kind == Some(Storage::Stored)),
            default,
            default_function: Some(default_sql.into_iter().chain(on_update).join(" ")).filter(|sql| !sql.is_empty()),
            limit: spelling.limit.map(Json),
            precision: spelling.precision,
            scale: spelling.scale,
            size: spelling.size,
            unsigned: spelling.unsigned,
            array: connection.type_of(column).is_array,
            comment: column.comment.clone(),
            enum_type: column.enum_name().map(Into::into).or(spelling.enum_type),
            collation: column.collation.clone(),
            values: column.r#enum.as_ref().map(|allowed| allowed.values.clone()).unwrap_or_default(),
            r#enum: labels(&column.rails().labels),
            ..brief
        }
    }
}

/// A default that is an SQL literal, as `schema.rb` would have it.
fn literal_default(connection: &Connection, column: &document::Column) -> Option<Json> {
    let default = column.default.as_ref().filter(|default| default.kind == DefaultKind::Literal)?;
    let literal = Literal::parse(&default.value, Dialect::of_driver(connection.driver_name()))?;
    let column_type = connection.type_of(column);
    Some(Json(match (literal, column_type.family()) {
        (Literal::Null, _) => "null".into(),
        (Literal::Bool(flag), _) => flag.to_string(),
        (Literal::Number(text) | Literal::Text(text), Family::Boolean) if text == "1" || text == "t" => "true".into(),
        (Literal::Number(text) | Literal::Text(text), Family::Boolean) if text == "0" || text == "f" => "false".into(),
        (Literal::Number(digits), Family::Decimal { .. }) => compact(&digits),
        (Literal::Number(digits), _) => plain_number(&digits)?,
        (Literal::Text(text), Family::Json) => text,
        (Literal::Text(text), _) if column_type.is_array && text == "{}" => "[]".into(),
        (Literal::Text(text), _) => compact(&text),
        (Literal::Bytes(digits), _) => compact(&format!("\\x{digits}")),
    }))
}
