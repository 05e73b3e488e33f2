//! A column's Ruby default, as SQL for the document and as JSON for `rails_schema`.

use super::arguments::Value;
use super::casts::{self, Cast};
use super::context::Context;
use crate::app::Version;
use crate::catalog::{Cause, Column, Mistake};
use crate::document::compact;
use crate::ruby::tree::{Expr, Node};
use crate::ruby::{Pairs, Value as Ruby};
use crate::sql::{self, Dialect, Engine, Literal, Type};

impl Context<'_> {
    pub(crate) fn set_default(&self, column: &mut Column, Value(value): Value) -> Result<(), Cause> {
        (column.default, column.on_update) = (None, None);
        let cast = if self.is_strict() { casts::cast(value, &column.r#type, self) } else { Cast::Same };
        let is_read = match &cast {
            Cast::Same => set(column, value, self),
            Cast::To(value) => set(column, value, self),
            Cast::Unknown => None,
            Cast::Unquotable => {
                return Err(Cause::Mistake {
                    column: Some(column.name.clone()),
                    mistake: Mistake::UnquotableDefault.into(),
                });
            }
        };
        is_read.ok_or_else(|| Cause::RunTimeDefault { column: column.name.clone() })
    }
}

/// Nothing if the value is not one that can be read without running Ruby.
fn set(column: &mut Column, value: &Ruby, context: &Context) -> Option<()> {
    match value {
        Ruby::Nil => {}
        Ruby::Proc(lambda) => {
            let [Node { expr: Expr::Str(sql), .. }] = &lambda.block.body[..] else { return None };
            set_expression(column, sql, context.dialect());
        }
        Ruby::Str(call) if column.r#type.base == "uuid" && call.contains("()") => {
            set_expression(column, call, context.dialect());
        }
        _ => {
            column.default = Some(literal(value, &column.r#type, context)?.sql(context.dialect()));
            if let Some(spelling) = &mut column.spelling {
                spelling.default = json_of(value);
            }
        }
    }
    Some(())
}

/// MySQL's `ON UPDATE` rides inside the default.
fn set_expression(column: &mut Column, sql: &str, dialect: Dialect) {
    const ON_UPDATE: &str = "ON UPDATE ";
    let at = sql.to_ascii_uppercase().find(ON_UPDATE).filter(|_| dialect == Dialect::MySql);
    let (default, on_update) = sql.split_at(at.unwrap_or(sql.len()));
    column.default = Some(as_dumped(default.trim(), dialect)).filter(|default| !default.is_empty());
    column.on_update = on_update.get(ON_UPDATE.len()..).map(|sql| as_dumped(sql, dialect));
}

/// MySQL dumps `NOW()` by its other name.
fn as_dumped(sql: &str, dialect: Dialect) -> String {
    match sql.split_at_checked("NOW".len()).filter(|_| dialect == Dialect::MySql) {
        Some((function, digits))
            if function.eq_ignore_ascii_case("NOW") && digits.starts_with('(') && digits.len() <= "(6)".len() =>
        {
            format!("CURRENT_TIMESTAMP{digits}")
        }
        _ => sql.into(),
    }
}

fn literal(value: &Ruby, r#type: &Type, context: &Context) -> Option<Literal> {
    let base = r#type.base.as_str();
    let is_array = r#type.dimensions > 0;
    let is_sqlite = context.dialect() == Dialect::Sqlite;
    let is_bytes = !is_array && (base == "bytea" || (base.ends_with("blob") && is_sqlite));
    Some(match value {
        Ruby::Array(items) if is_array => Literal::Text(array(items, base)?),
        // Before Rails 5, a JSON default could be dumped as its text.
        Ruby::Str(text) if base.starts_with("json") && (is_array || context.running < Version(5, 0)) => {
            Literal::Text(text.to_string())
        }
        _ if base.starts_with("json") => Literal::Text(json_of(value)?),
        Ruby::Hash(pairs) if base == "hstore" => Literal::Text(hstore(pairs)?),
        Ruby::Array(coordinates) if base == "point" => {
            let numbers = coordinates.iter().map(|number| sql::plain_number(&plain(number)?));
            Literal::Text(format!("({})", numbers.collect::<Option<Vec<_>>>()?.join(",")))
        }
        Ruby::Bytes(bytes) => Literal::Bytes(hex::encode(bytes)),
        Ruby::Str(text) if is_bytes => Literal::Bytes(hex::encode(&**text)),
        Ruby::Bool(flag) if is_sqlite && context.running < Version(5, 2) => {
            Literal::Text(if *flag { "t" } else { "f" }.into())
        }
        Ruby::Bool(flag) if context.engine == Some(Engine::SqlServer) => Literal::Number(u8::from(*flag).to_string()),
        Ruby::Bool(flag) => Literal::Bool(*flag),
        Ruby::Number(word) if !is_finite(word) => {
            Literal::Text(if r#type.is_number() { word.to_string() } else { word.to_lowercase() })
        }
        Ruby::Integer(_) | Ruby::Number(_) if r#type.is_number() || is_sqlite => Literal::Number(plain(value)?),
        // A time is dumped with a dummy date, which only SQLite stores.
        Ruby::Str(text) if base.split(' ').next() == Some("time") && !is_sqlite => {
            Literal::Text(text.trim_start_matches("2000-01-01 ").into())
        }
        _ => Literal::Text(plain(value)?),
    })
}

/// `Infinity` and `NaN` are words to a database.
fn is_finite(number: &str) -> bool {
    number.ends_with(|c: char| c.is_ascii_digit())
}

fn hstore(pairs: &Pairs) -> Option<String> {
    let side = |value: &Ruby| if value.is_nil() { Some("NULL".into()) } else { plain(value).map(|text| quoted(&text)) };
    let pairs = pairs.iter().map(|(key, value)| Some(format!("{}=>{}", side(key)?, side(value)?)));
    Some(pairs.collect::<Option<Vec<_>>>()?.join(", "))
}

/// A single value as the database writes it, without quotes.
fn plain(value: &Ruby) -> Option<String> {
    Some(match value {
        Ruby::Str(text) | Ruby::Symbol(text) | Ruby::Number(text) => text.to_string(),
        Ruby::Integer(_) | Ruby::Bool(_) => value.to_s()?,
        Ruby::Range(range) => {
            let (low, high) = (range_bound(&range.low)?, range_bound(&range.high)?);
            let close = if range.is_exclusive || high.is_empty() { ')' } else { ']' };
            format!("{}{low},{high}{close}", if low.is_empty() { '(' } else { '[' })
        }
        _ => return None,
    })
}

/// Empty for an open end.
fn range_bound(end: &Ruby) -> Option<String> {
    if end.is_nil() {
        return Some(String::new());
    }
    plain(end).map(|bound| if bound.ends_with("Infinity") { String::new() } else { bound })
}

fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""))
}

/// PostgreSQL's text for an array.
fn array(items: &[Ruby], element: &str) -> Option<String> {
    let item = |item: &Ruby| {
        let text = match item {
            Ruby::Nil => return Some("NULL".into()),
            value if element.starts_with("json") => json_of(value)?,
            Ruby::Array(inner) => return array(inner, element),
            Ruby::Bool(flag) => if *flag { "t" } else { "f" }.into(),
            value => plain(value)?,
        };
        let is_special = |c: char| c.is_whitespace() || "{},\"\\".contains(c);
        Some(if text.is_empty() || text.eq_ignore_ascii_case("NULL") || text.contains(is_special) {
            quoted(&text)
        } else {
            text
        })
    };
    Some(format!("{{{}}}", items.iter().map(item).collect::<Option<Vec<_>>>()?.join(",")))
}

/// Compact JSON, with a hash's keys in the order written.
pub(super) fn json(Value(value): Value) -> Option<String> {
    json_of(value)
}

fn json_of(value: &Ruby) -> Option<String> {
    Some(match value {
        Ruby::Nil => "null".into(),
        Ruby::Bool(flag) => flag.to_string(),
        Ruby::Integer(number) => number.to_string(),
        Ruby::Number(digits) if is_finite(digits) => digits.to_string(),
        Ruby::Bytes(bytes) => compact(&format!("\\x{}", hex::encode(bytes))),
        Ruby::Array(items) => {
            format!("[{}]", items.iter().map(json_of).collect::<Option<Vec<_>>>()?.join(","))
        }
        Ruby::Hash(pairs) => {
            let pair = |(key, value): (&Ruby, &Ruby)| Some(format!("{}:{}", compact(&plain(key)?), json_of(value)?));
            format!("{{{}}}", pairs.iter().map(pair).collect::<Option<Vec<_>>>()?.join(","))
        }
        other => compact(&plain(other)?),
    })
}
