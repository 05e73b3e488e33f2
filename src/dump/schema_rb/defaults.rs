//! A column's Ruby default, as SQL for the document and as JSON for `rails_schema`.

use crate::app::Version;
use crate::document::compact;
use crate::document::rails::Spelling;
use crate::ruby::{Expr, Node};
use crate::sql::{self, Dialect, Literal, Type};

pub(super) struct Context {
    pub dialect: Dialect,
    pub rules: Version,
}

impl Context {
    /// Nothing if the value is not one that can be read without running Ruby.
    pub(super) fn set(&self, value: &Expr, column: &mut sql::Column, spelling: &mut Spelling) -> Option<()> {
        let expression = match value {
            Expr::Lambda { value, .. } => &**value.as_ref()?,
            Expr::Str(call) if column.r#type.base == "uuid" && call.contains("()") => call,
            _ => {
                column.default = Some(self.literal(value, &column.r#type)?.sql(self.dialect));
                spelling.default = json(value);
                return Some(());
            }
        };
        let at = expression.to_ascii_uppercase().find("ON UPDATE ").filter(|_| self.dialect == Dialect::MySql);
        let (default, on_update) = expression.split_at(at.unwrap_or(expression.len()));
        column.default = Some(default.trim().to_owned()).filter(|default| !default.is_empty());
        column.on_update = on_update.get("ON UPDATE ".len()..).map(Into::into);
        Some(())
    }

    fn literal(&self, value: &Expr, r#type: &Type) -> Option<Literal> {
        let (base, is_array) = (&*r#type.base, r#type.dimensions > 0);
        let is_bytes = !is_array && (base == "bytea" || (base.ends_with("blob") && self.dialect == Dialect::Sqlite));
        Some(match value {
            Expr::Array(items) if is_array => Literal::Text(array(items, base)?),
            // Before Rails 5, a JSON default could be dumped as its text.
            Expr::Str(text) if base.starts_with("json") && (is_array || self.rules < Version(5, 0)) => {
                Literal::Text(text.clone())
            }
            _ if base.starts_with("json") => Literal::Text(json(value)?),
            Expr::Hash(pairs) if base == "hstore" => {
                let side = |node: &Node| {
                    if matches!(node.expr, Expr::Nil) {
                        Some("NULL".into())
                    } else {
                        plain(&node.expr).map(|t| quoted(&t))
                    }
                };
                let pairs =
                    pairs.iter().map(|(key, value)| Some(format!("{}=>{}", side(key.as_ref()?)?, side(value)?)));
                Literal::Text(pairs.collect::<Option<Vec<_>>>()?.join(", "))
            }
            Expr::Array(coordinates) if base == "point" => {
                let numbers = coordinates.iter().map(|number| sql::plain_number(&plain(&number.expr)?));
                Literal::Text(format!("({})", numbers.collect::<Option<Vec<_>>>()?.join(",")))
            }
            Expr::Bytes(bytes) => Literal::Bytes(hex::encode(bytes)),
            Expr::Str(text) if is_bytes => Literal::Bytes(hex::encode(text.as_bytes())),
            Expr::Bool(flag) if self.dialect == Dialect::Sqlite && self.rules < Version(5, 2) => {
                Literal::Text(if *flag { "t" } else { "f" }.into())
            }
            Expr::Bool(flag) => Literal::Bool(*flag),
            Expr::Integer(digits) | Expr::Float(digits) if r#type.is_number() || self.dialect == Dialect::Sqlite => {
                Literal::Number(digits.clone())
            }
            // A time is dumped with a dummy date, which only SQLite stores.
            Expr::Str(text) if base.split(' ').next() == Some("time") && self.dialect != Dialect::Sqlite => {
                Literal::Text(text.trim_start_matches("2000-01-01 ").into())
            }
            Expr::Constant(_) | Expr::Call(_) if !r#type.is_number() => Literal::Text(plain(value)?.to_lowercase()),
            _ => Literal::Text(plain(value)?),
        })
    }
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
            let bound = |end: &Option<Node>| end.as_ref().map_or(Some(String::new()), |end| plain(&end.expr));
            let [low, high] =
                [bound(&ends[0])?, bound(&ends[1])?].map(|b| if b.ends_with("Infinity") { String::new() } else { b });
            let close = if *exclusive || high.is_empty() { ')' } else { ']' };
            format!("{}{low},{high}{close}", if low.is_empty() { '(' } else { '[' })
        }
        _ => return None,
    })
}

fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""))
}

/// PostgreSQL's text for an array.
fn array(items: &[Node], element: &str) -> Option<String> {
    let item = |item: &Node| {
        let text = match &item.expr {
            Expr::Nil => return Some("NULL".into()),
            value if element.starts_with("json") => json(value)?,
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
pub(super) fn json(value: &Expr) -> Option<String> {
    Some(match value {
        Expr::Nil => "null".into(),
        Expr::Bool(flag) => flag.to_string(),
        Expr::Integer(digits) | Expr::Float(digits) => digits.clone(),
        Expr::Bytes(bytes) => compact(&format!("\\x{}", hex::encode(bytes))),
        Expr::Array(items) => {
            format!("[{}]", items.iter().map(|item| json(&item.expr)).collect::<Option<Vec<_>>>()?.join(","))
        }
        Expr::Hash(pairs) => {
            let pair = |(key, value): &(Option<Node>, Node)| {
                Some(format!("{}:{}", compact(&plain(&key.as_ref()?.expr)?), json(&value.expr)?))
            };
            format!("{{{}}}", pairs.iter().map(pair).collect::<Option<Vec<_>>>()?.join(","))
        }
        other => compact(&plain(other)?),
    })
}
