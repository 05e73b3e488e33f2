//! Values that several kinds of thing have.

use crate::diff::item::Value;

/// A character set or a collation. MySQL 8 reports `utf8` as `utf8mb3`.
pub(super) fn charset(name: Option<&String>) -> Value {
    Value::text(name.map(|name| name.replace("utf8mb3", "utf8")))
}

pub(super) fn enum_values(values: &[String]) -> Value {
    Value::list(values.iter().map(|value| format!("'{}'", value.replace('\'', "''"))))
}
