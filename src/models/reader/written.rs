//! A declaration's values, as they are shown.

use itertools::Itertools;

use crate::document::rails::{Options, Stored};
use crate::ruby::{Closure, Pairs, Value};
use crate::text::{clip, ruby_string, ruby_symbol, words};

/// Stands for what is only known at run time.
const UNKNOWN: &str = "…";
const LONGEST_BODY: usize = 2_000;
const LONGEST_OPTION: usize = 200;

/// Its lines lose the indentation of the last, which closes it.
pub(super) fn code(text: &str) -> String {
    let last = text.rsplit('\n').next().unwrap_or_default();
    let indentation = &last[..last.len() - last.trim_start().len()];
    clip(&text.lines().map(|line| line.strip_prefix(indentation).unwrap_or(line)).join("\n"), LONGEST_BODY)
}

pub(super) fn body(closure: &Closure) -> String {
    let (text, file) = (closure.text(), closure.frame.scope.file.program.text());
    let end = (text.as_ptr().addr() + text.len()).saturating_sub(file.as_ptr().addr());
    code(&[text, heredoc_below(text, file.get(end..).unwrap_or_default())].concat())
}

/// What follows `code` up to the end of a heredoc that starts in its last line.
fn heredoc_below<'a>(code: &str, following: &'a str) -> &'a str {
    let last_line = code.rsplit('\n').next().unwrap_or_default();
    let marked = ["<<~", "<<-"].iter().find_map(|opening| last_line.rsplit_once(opening));
    let Some(mark) = marked.and_then(|(_, after)| words(after).next()) else { return "" };
    let mut length = 0;
    for line in following.split_inclusive('\n') {
        length += line.len();
        if line.trim() == mark {
            return following[..length].trim_end();
        }
    }
    ""
}

pub(super) fn ruby(value: &Value) -> String {
    match value {
        Value::Str(text) => ruby_string(text),
        Value::Symbol(name) => ruby_symbol(name),
        Value::Nil => "nil".into(),
        Value::Number(digits) => digits.to_string(),
        Value::Regex(regex) => format!("/{}/{}", regex.source, if regex.ignores_case { "i" } else { "" }),
        Value::Array(items) => format!("[{}]", items.iter().map(ruby).join(", ")),
        Value::Hash(pairs) => {
            format!("{{ {} }}", pairs.iter().map(|(key, value)| format!("{} => {}", ruby(key), ruby(value))).join(", "))
        }
        Value::Range(range) => {
            let end = |end: &Value| if end.is_nil() { String::new() } else { ruby(end) };
            format!("{}{}{}", end(&range.low), if range.is_exclusive { "..." } else { ".." }, end(&range.high))
        }
        Value::Proc(closure) => closure.text().into(),
        other => other.to_s().unwrap_or_else(|| UNKNOWN.into()),
    }
}

pub(super) fn options(pairs: &Pairs) -> Options {
    let shown = |value: &Value| match value {
        Value::Bool(flag) => Stored::Boolean(*flag),
        Value::Integer(number) => Stored::Integer(*number),
        other => Stored::Text(clip(&crate::text::one_line(&ruby(other)), LONGEST_OPTION)),
    };
    pairs.iter().filter_map(|(key, value)| Some((key.text()?.to_owned(), shown(value)))).collect()
}

/// Whether options make a validation or a callback run only at times.
pub(super) fn has_condition(options: &Pairs) -> bool {
    ["if", "unless", "on", "except_on"].into_iter().any(|key| options.option(key).truth() != Some(false))
}
