//! What `rails_schema` is asked for.

use serde_json::Value;

use crate::query::Arguments;
use crate::query::choices::Detail;

#[derive(Debug, Default)]
pub(crate) struct Request {
    /// Each may be several names with commas between.
    pub tables: Vec<String>,
    pub search: Option<String>,
    pub detail: Option<Detail>,
    pub database: Option<String>,
    pub offset: usize,
}

impl Request {
    pub(crate) fn new(arguments: &Arguments) -> Result<Self, String> {
        Ok(Self {
            tables: table_names(arguments.get("table")).ok_or("table must be a string or an array of strings")?,
            detail: arguments
                .filled("detail")?
                .map(str::parse)
                .transpose()
                .or(Err("detail must be overview or full"))?,
            search: arguments.filled("search")?.map(Into::into),
            database: arguments.filled("database")?.map(Into::into),
            offset: arguments.offset()?,
        })
    }

    pub(crate) fn names_tables(&self) -> bool {
        self.tables.iter().flat_map(|names| names.split(',')).any(|name| !name.trim().is_empty())
    }
}

fn table_names(given: Option<&Value>) -> Option<Vec<String>> {
    let values = match given {
        None => &[],
        Some(Value::Array(values)) => &values[..],
        Some(one) => std::slice::from_ref(one),
    };
    values.iter().map(|value| value.as_str().map(Into::into)).collect()
}
