//! What a connection's `columns`, `indexes` and `foreign_keys` give.

use super::indexes::listed;
use crate::catalog::{Column, Relation};
use crate::ruby::Value;

/// One column, index or key, with the attributes that we know of it.
struct Description(Vec<(&'static str, Value)>);

/// Nothing if the receiver is no description.
pub(in crate::migrations) fn attribute(receiver: &Value, method: &str) -> Option<Value> {
    let Description(attributes) = receiver.as_object()?;
    Some(match method {
        "nil?" | "blank?" | "!" => Value::Bool(false),
        "present?" => Value::Bool(true),
        _ => attributes.iter().find(|(name, _)| *name == method).map(|(_, value)| value.clone()).unwrap_or_default(),
    })
}

/// One name by itself, and several in an array.
pub(super) fn one_or_all(names: &[String]) -> Value {
    match names {
        [only] => Value::string(only),
        several => strings(several),
    }
}

fn strings(names: &[String]) -> Value {
    Value::Array(names.iter().map(|name| Value::string(name)).collect())
}

pub(super) fn column_names(table: &Relation) -> Vec<Value> {
    table.columns.items().map(|column| Value::string(&column.name)).collect()
}

pub(super) fn columns(table: &Relation) -> Vec<Value> {
    let describe = |column: &Column| {
        Value::object(Description(vec![
            ("name", Value::string(&column.name)),
            ("type", rails_type(column).map(Value::symbol).unwrap_or_default()),
            ("null", Value::Bool(!column.not_null && !table.primary_key().contains(&column.name))),
        ]))
    };
    table.columns.items().map(describe).collect()
}

pub(super) fn indexes(table: &Relation) -> Vec<Value> {
    let describe = listed(table).map(|index| {
        // Of an expression, it is the server's own spelling.
        let columns = if index.parts.has_expression() { Value::Unknown } else { strings(&index.columns) };
        vec![("name", Value::string(&index.name)), ("columns", columns), ("unique", Value::Bool(index.is_unique))]
    });
    describe.map(|attributes| Value::object(Description(attributes))).collect()
}

pub(super) fn foreign_keys(table: &Relation) -> Vec<Value> {
    let describe = table.foreign_keys().map(|(constraint, key)| {
        vec![
            ("name", Value::string(&table.name_of(constraint))),
            ("column", one_or_all(&key.columns)),
            ("from_table", Value::string(&table.name.to_string())),
            ("to_table", Value::string(&key.table.to_string())),
        ]
    });
    describe.map(|attributes| Value::object(Description(attributes))).collect()
}

/// What Rails' `column.type` is, for the common types. It says `:integer` of every size.
pub(super) fn rails_type(column: &Column) -> Option<&str> {
    Some(match &*column.r#type.base {
        "tinyint" if column.r#type.arguments.is_some() => "boolean",
        "tinyint" | "smallint" | "mediumint" | "int" | "integer" | "bigint" => "integer",
        "character varying" | "varchar" | "character" | "char" => "string",
        "tinytext" | "text" | "mediumtext" | "longtext" => "text",
        "numeric" | "decimal" => "decimal",
        "float" | "real" | "double" | "double precision" => "float",
        "datetime" | "timestamp without time zone" => "datetime",
        "bytea" | "blob" | "varbinary" => "binary",
        own @ ("boolean" | "date" | "json" | "jsonb" | "uuid" | "citext" | "hstore" | "inet") => own,
        _ => return None,
    })
}
