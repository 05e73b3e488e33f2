//! A migration's default, cast to the column's type as Active Model does before Rails quotes it.

use itertools::Itertools;

use super::context::Context;
use crate::app::Version;
use crate::ruby::Value as Ruby;
use crate::sql::{Dialect, Type, plain_number};

pub(super) enum Cast {
    Same,
    To(Ruby),
    Unknown,
    /// Rails raises.
    Unquotable,
}

const FALSE_WORDS: [&str; 7] = ["0", "f", "F", "false", "FALSE", "off", "OFF"];

pub(super) fn cast(value: &Ruby, r#type: &Type, context: &Context) -> Cast {
    let base = r#type.base.as_str();
    let is_boolean = base == "boolean" || (base == "tinyint" && r#type.arguments.as_deref() == Some("1"));
    let is_text = r#type.has_charset() || base.starts_with("character");
    match value {
        Ruby::Nil | Ruby::Proc(_) => Cast::Same,
        Ruby::Unknown | Ruby::Module(_) | Ruby::Object(_) => Cast::Unknown,
        _ if r#type.dimensions > 0 => Cast::Same,
        _ if base == "jsonb" && context.dialect() == Dialect::Postgres => Cast::To(in_jsonb_order(value)),
        _ if is_boolean => Cast::To(boolean(value)),
        Ruby::Array(_) | Ruby::Hash(_) if is_text && context.running >= Version(5, 1) => Cast::Unquotable,
        Ruby::Bool(flag) if is_text && context.dialect() == Dialect::MySql => {
            Cast::To(Ruby::string(if *flag { "1" } else { "0" }))
        }
        Ruby::Bool(flag) if is_text => Cast::To(Ruby::string(if *flag { "t" } else { "f" })),
        Ruby::Integer(number) if is_text => Cast::To(Ruby::string(&number.to_string())),
        Ruby::Number(digits) if is_text => Cast::To(Ruby::string(digits)),
        _ if r#type.is_number() => number(value, base.contains("int")),
        Ruby::Str(text) if base == "date" => time(text, false),
        Ruby::Str(text) if base == "datetime" || base.starts_with("timestamp") => time(text, true),
        Ruby::Str(text) if matches!(base, "time" | "time without time zone") => time_of_day(text),
        Ruby::Str(text) if base == "uuid" && text.is_empty() => Cast::To(Ruby::Nil),
        _ => Cast::Same,
    }
}

fn boolean(value: &Ruby) -> Ruby {
    match value.to_s().as_deref() {
        Some("") => Ruby::Nil,
        text => Ruby::Bool(!text.is_some_and(|text| FALSE_WORDS.contains(&text))),
    }
}

fn number(value: &Ruby, is_integer: bool) -> Cast {
    let digits = match value {
        Ruby::Bool(flag) => return Cast::To(Ruby::Integer((*flag).into())),
        Ruby::Str(text) if text.trim().is_empty() => return Cast::To(Ruby::Nil),
        Ruby::Str(text) if is_integer && !text.contains(|c: char| c.is_ascii_digit()) => return Cast::To(Ruby::Nil),
        Ruby::Str(digits) => plain_number(digits.trim()),
        Ruby::Number(digits) if is_integer => plain_number(digits),
        Ruby::Integer(_) | Ruby::Number(_) => return Cast::Same,
        Ruby::Hash(_) | Ruby::Array(_) | Ruby::Symbol(_) if is_integer => return Cast::To(Ruby::Nil),
        _ => None,
    };
    let Some(digits) = digits else { return Cast::Unknown };
    let whole = digits.split('.').next().filter(|_| is_integer);
    Cast::To(Ruby::Number(whole.unwrap_or(&digits).into()))
}

/// In the form, `0` stands for any digit.
fn is_of_form(text: &str, form: &str) -> bool {
    let fits = |(c, wanted): (char, char)| if wanted == '0' { c.is_ascii_digit() } else { c == wanted };
    text.len() == form.len() && text.chars().zip(form.chars()).all(fits)
}

/// Rails gives it a dummy date.
fn time_of_day(text: &str) -> Cast {
    const DAY: &str = "2000-01-01 ";
    let clock = text.trim_start_matches(DAY);
    let with_seconds = if clock.matches(':').count() == 1 { format!("{clock}:00") } else { clock.into() };
    let clock = format!("{with_seconds:0>8}");
    if is_of_form(&clock, "00:00:00") { Cast::To(Ruby::string(&format!("{DAY}{clock}"))) } else { Cast::Unknown }
}

/// Ruby reads a time in many forms, of which we know only the one that databases write.
fn time(text: &str, has_clock: bool) -> Cast {
    let has_form = |form: &str| is_of_form(text, form);
    if has_form("0000-00-00") && has_clock {
        Cast::To(Ruby::string(&format!("{text} 00:00:00")))
    } else if has_form("0000-00-00") || (has_form("0000-00-00 00:00:00") && has_clock) {
        Cast::Same
    } else if ["", "now", "now()", "current_timestamp", "current_date"].contains(&&*text.to_ascii_lowercase()) {
        // A function's name in a string is no time, and so gives no default.
        Cast::To(Ruby::Nil)
    } else {
        Cast::Unknown
    }
}

/// PostgreSQL sorts the keys of an object, the shorter first.
fn in_jsonb_order(value: &Ruby) -> Ruby {
    match value {
        Ruby::Array(items) => Ruby::Array(items.iter().map(in_jsonb_order).collect()),
        Ruby::Hash(pairs) => {
            let sorted = pairs.iter().sorted_by_cached_key(|(key, _)| key.to_s().map(|key| (key.len(), key)));
            Ruby::Hash(sorted.map(|(key, value)| (key.clone(), in_jsonb_order(value))).collect())
        }
        other => other.clone(),
    }
}
