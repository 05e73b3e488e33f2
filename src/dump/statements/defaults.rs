//! A column's Ruby default, as SQL for the document and as JSON for `rails_schema`.

use super::arguments::Value;
use super::context::Context;
use crate::app::Version;
use crate::catalog::Column;
use crate::document::compact;
use crate::ruby::{Expr, Node};
use crate::sql::{self, Dialect, Engine, Literal, Type};

/// Nothing if the value is not one that can be read without running Ruby.
pub(super) fn set(column: &mut Column, Value(value): Value, context: &Context) -> Option<()> {
    match value {
        Expr::Lambda { value: sql, .. } => set_expression(column, sql.as_ref()?, context.dialect()),
        Expr::Str(call) if column.r#type.base == "uuid" && call.contains("()") => {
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
    column.default = Some(default.trim().to_owned()).filter(|default| !default.is_empty());
    column.on_update = on_update.get(ON_UPDATE.len()..).map(Into::into);
}

fn literal(value: &Expr, r#type: &Type, context: &Context) -> Option<Literal> {
    let base = r#type.base.as_str();
    let is_array = r#type.dimensions > 0;
    let is_sqlite = context.dialect() == Dialect::Sqlite;
    let is_bytes = !is_array && (base == "bytea" || (base.ends_with("blob") && is_sqlite));
    Some(match value {
        Expr::Array(items) if is_array => Literal::Text(array(items, base)?),
        // Before Rails 5, a JSON default could be dumped as its text.
        Expr::Str(text) if base.starts_with("json") && (is_array || context.rules < Version(5, 0)) => {
            Literal::Text(text.clone())
        }
        _ if base.starts_with("json") => Literal::Text(json_of(value)?),
        Expr::Hash(pairs) if base == "hstore" => Literal::Text(hstore(pairs)?),
        Expr::Array(coordinates) if base == "point" => {
            let numbers = coordinates.iter().map(|number| sql::plain_number(&plain(&number.expr)?));
            Literal::Text(format!("({})", numbers.collect::<Option<Vec<_>>>()?.join(",")))
        }
        Expr::Bytes(bytes) => Literal::Bytes(hex::encode(bytes)),
        Expr::Str(text) if is_bytes => Literal::Bytes(hex::encode(text)),
        Expr::Bool(flag) if is_sqlite && context.rules < Version(5, 2) => {
            Literal::Text(if *flag { "t" } else { "f" }.into())
        }
        Expr::Bool(flag) if context.engine == Some(Engine::SqlServer) => Literal::Number(u8::from(*flag).to_string()),
        Expr::Bool(flag) => Literal::Bool(*flag),
        Expr::Integer(digits) | Expr::Float(digits) if r#type.is_number() || is_sqlite => {
            Literal::Number(digits.clone())
        }
        // A time is dumped with a dummy date, which only SQLite stores.
        Expr::Str(text) if base.split(' ').next() == Some("time") && !is_sqlite => {
            Literal::Text(text.trim_start_matches("2000-01-01 ").into())
        }
        Expr::Constant(_) | Expr::Call(_) if !r#type.is_number() => Literal::Text(plain(value)?.to_lowercase()),
        _ => Literal::Text(plain(value)?),
    })
}

fn hstore(pairs: &[(Option<Node>, Node)]) -> Option<String> {
    let side = |node: &Node| match &node.expr {
        Expr::Nil => Some("NULL".into()),
        value => plain(value).map(|text| quoted(&text)),
    };
    let pairs = pairs.iter().map(|(key, value)| Some(format!("{}=>{}", side(key.as_ref()?)?, side(value)?)));
    Some(pairs.collect::<Option<Vec<_>>>()?.join(", "))
}

/// A single value as the database writes it, without quotes.
fn plain(value: &Expr) -> Option<String> {
    Some(match value {
        Expr::Str(text) | Expr::Symbol(text) | Expr::Integer(text) | Expr::Float(text) => text.clone(),
        Expr::Bool(flag) => flag.to_string(),
        Expr::Constant(name) => match name.trim_start_matches("::") {
            "Float::INFINITY" | "BigDecimal::INFINITY" => "Infinity".into(),
            "Float::NAN" | "BigDecimal::NAN" => "NaN".into(),
            _ => return None,
        },
        Expr::Call(call) => match (&*call.method, &call.receiver, &call.arguments[..]) {
            ("-", Some(operand), []) => format!("-{}", plain(&operand.expr)?),
            ("BigDecimal", None, [digits]) => plain(&digits.expr)?,
            _ => return None,
        },
        Expr::Range { ends, exclusive } => {
            let [low, high] = [range_bound(ends[0].as_ref())?, range_bound(ends[1].as_ref())?];
            let close = if *exclusive || high.is_empty() { ')' } else { ']' };
            format!("{}{low},{high}{close}", if low.is_empty() { '(' } else { '[' })
        }
        _ => return None,
    })
}

/// Empty for an open end.
fn range_bound(end: Option<&Node>) -> Option<String> {
    let Some(end) = end else { return Some(String::new()) };
    plain(&end.expr).map(|bound| if bound.ends_with("Infinity") { String::new() } else { bound })
}

fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""))
}

/// PostgreSQL's text for an array.
fn array(items: &[Node], element: &str) -> Option<String> {
    let item = |item: &Node| {
        let text = match &item.expr {
            Expr::Nil => return Some("NULL".into()),
            value if element.starts_with("json") => json_of(value)?,
            Expr::Array(inner) => return array(inner, element),
            Expr::Bool(flag) => if *flag { "t" } else { "f" }.into(),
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

fn json_of(value: &Expr) -> Option<String> {
    Some(match value {
        Expr::Nil => "null".into(),
        Expr::Bool(flag) => flag.to_string(),
        Expr::Integer(digits) | Expr::Float(digits) => digits.clone(),
        Expr::Bytes(bytes) => compact(&format!("\\x{}", hex::encode(bytes))),
        Expr::Array(items) => {
            format!("[{}]", items.iter().map(|item| json_of(&item.expr)).collect::<Option<Vec<_>>>()?.join(","))
        }
        Expr::Hash(pairs) => {
            let pair = |(key, value): &(Option<Node>, Node)| {
                Some(format!("{}:{}", compact(&plain(&key.as_ref()?.expr)?), json_of(&value.expr)?))
            };
            format!("{{{}}}", pairs.iter().map(pair).collect::<Option<Vec<_>>>()?.join(","))
        }
        other => compact(&plain(other)?),
    })
}
