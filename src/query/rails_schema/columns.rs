//! A column in Rails' own terms.

use serde::{Serialize, Serializer};
use serde_json::value::RawValue;

use crate::document::{self, Capacity, Connection, DefaultKind, Storage, Table, compact, rails};
use crate::sql::{Dialect, Literal, plain_number};

/// JSON text that is written as it is, which keeps a hash's order and a number's digits.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Json(pub String);

impl Serialize for Json {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match serde_json::from_str::<&RawValue>(&self.0) {
            Ok(raw) => raw.serialize(serializer),
            Err(_) => self.0.serialize(serializer),
        }
    }
}

/// A model's enum, in the order of its values.
pub(super) fn labels(labels: &rails::Labels) -> Option<Json> {
    let pairs: Vec<String> =
        rails::by_value(labels).iter().map(|(label, value)| format!("{}:{value}", compact(label))).collect();
    (!pairs.is_empty()).then(|| Json(format!("{{{}}}", pairs.join(","))))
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
        r#enum: Option<Json>,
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
        let (rails, brief) = (column.rails(), Self::brief(table, column));
        let spelling = rails.spelling.as_deref().cloned().unwrap_or_default();
        let literal = column.default.as_ref().filter(|default| default.kind == DefaultKind::Literal);
        let default = spelling.default.map(Json).or_else(|| json_default(&literal?.value, column, connection));
        // That a primary key is numbered goes without saying.
        let function =
            column.default.as_ref().filter(|_| default.is_none() && !(brief.primary_key && column.is_numbered()));
        let function: Vec<String> = function
            .map(|f| f.value.clone())
            .into_iter()
            .chain(rails.on_update.iter().map(|sql| format!("ON UPDATE {sql}")))
            .collect();
        Self {
            r#virtual: column.generated.is_some(),
            r#as: column.generated.as_ref().map(|generated| generated.expression.clone()).filter(|sql| !sql.is_empty()),
            stored: column.generated.as_ref().is_some_and(|generated| generated.kind == Some(Storage::Stored)),
            default,
            default_function: (!function.is_empty()).then(|| function.join(" ")),
            limit: spelling.limit.map(Json),
            precision: spelling.precision,
            scale: spelling.scale,
            size: spelling.size,
            unsigned: spelling.unsigned,
            array: column.r#type.ends_with("[]"),
            comment: column.comment.clone(),
            enum_type: column.r#enum.as_ref().and_then(|found| found.name.clone()).or(spelling.enum_type),
            collation: column.collation.clone(),
            values: column.r#enum.as_ref().map(|found| found.values.clone()).unwrap_or_default(),
            r#enum: labels(&rails.labels),
            ..brief
        }
    }
}

/// An SQL literal as `schema.rb` would have it.
fn json_default(sql: &str, column: &document::Column, connection: &Connection) -> Option<Json> {
    let dialect = Dialect::of_driver(connection.driver.as_ref().map(AsRef::as_ref));
    let is_boolean = matches!(&*column.r#type, "boolean" | "tinyint(1)");
    Some(Json(match (Literal::parse(sql, dialect)?, column.capacity(connection.is_mysql())) {
        (Literal::Null, _) => "null".into(),
        (Literal::Bool(flag), _) => flag.to_string(),
        (Literal::Number(text) | Literal::Text(text), _) if is_boolean && matches!(&*text, "0" | "1" | "t" | "f") => {
            matches!(&*text, "1" | "t").to_string()
        }
        (Literal::Number(digits), Capacity::Decimal { .. }) => compact(&digits),
        (Literal::Number(digits), _) => plain_number(&digits)?,
        (Literal::Text(text), Capacity::Json) => text,
        (Literal::Text(text), _) if text == "{}" && column.r#type.ends_with("[]") => "[]".into(),
        (Literal::Text(text), _) => compact(&text),
        (Literal::Bytes(digits), _) => compact(&format!("\\x{digits}")),
    }))
}
