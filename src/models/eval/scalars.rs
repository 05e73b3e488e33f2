//! The methods of strings, symbols and numbers that declarations are built with.

use super::calls::Message;
use super::{Evaluator, Frame};
use crate::models::associations::{demodulize, foreign_key_of};
use crate::models::value::Value;

impl Evaluator<'_> {
    pub(super) fn value_method(&mut self, receiver: Value, message: &mut Message, frame: &mut Frame) -> Value {
        let is_blank = match &receiver {
            Value::Unknown => return self.unknown_call(message, frame),
            Value::Str(text) => text.trim().is_empty(),
            Value::Array(items) => items.is_empty(),
            Value::Hash(pairs) => pairs.is_empty(),
            other => other.truth() == Some(false),
        };
        let result = match (message.method, &message.arguments[..], &receiver) {
            ("freeze" | "dup" | "clone" | "itself", [], _) => Some(receiver),
            ("nil?", [], _) => Some(Value::Bool(receiver == Value::Nil)),
            ("!" | "not", [], _) => receiver.truth().map(|holds| Value::Bool(!holds)),
            ("present?" | "blank?" | "empty?", [], _) => Some(Value::Bool(is_blank != (message.method == "present?"))),
            ("presence", [], _) => Some(if is_blank { Value::Nil } else { receiver }),
            ("==" | "!=", [other], _) if other.is_whole() && receiver.is_whole() => {
                Some(Value::Bool((receiver == *other) == (message.method == "==")))
            }
            ("is_a?" | "kind_of?", [Value::Module(class)], _) => is_a(&receiver, class).map(Value::Bool),
            ("to_s", [], _) => receiver.text().map(|text| Value::string(&text)),
            (.., Value::Array(_) | Value::Hash(_)) => self.collection_method(receiver, message, frame),
            (sign, [Value::Integer(other)], Value::Integer(number)) => {
                arithmetic(*number, sign, *other).map(Value::Integer)
            }
            (method, arguments, Value::Str(text) | Value::Symbol(text)) => {
                let keeps_symbol = matches!((&receiver, method), (Value::Symbol(_), "downcase" | "upcase"));
                let is_symbol = keeps_symbol || matches!(method, "to_sym" | "intern");
                let names = arguments.iter().map(Value::name).collect::<Option<Vec<_>>>();
                let result = names.and_then(|arguments| self.string_method(text, method, &arguments));
                result.map(|text| if is_symbol { Value::Symbol(text.into()) } else { Value::Str(text.into()) })
            }
            _ => None,
        };
        result.unwrap_or_else(|| self.unknown_call(message, frame))
    }

    fn string_method(&self, text: &str, method: &str, arguments: &[&str]) -> Option<String> {
        let inflector = &self.config.inflector;
        Some(match (method, arguments) {
            ("to_sym" | "intern" | "name", []) => text.into(),
            ("+", [other]) => [text, other].concat(),
            ("downcase", []) => text.to_lowercase(),
            ("upcase", []) => text.to_uppercase(),
            ("strip", []) => text.trim().into(),
            ("pluralize", []) => inflector.pluralize(text),
            ("singularize", []) => inflector.singularize(text),
            ("camelize" | "camelcase", []) => inflector.camelize(text),
            ("underscore", []) => inflector.underscore(text),
            ("classify", []) => inflector.camelize(&inflector.singularize(text.rsplit('.').next()?)),
            ("tableize", []) => inflector.pluralize(&inflector.underscore(text)),
            // `model_name` is taken for the class's name, and these are its forms.
            ("element", []) => inflector.underscore(demodulize(text)),
            ("singular", []) => inflector.underscore(text).replace('/', "_"),
            ("plural", []) => inflector.pluralize(&inflector.underscore(text).replace('/', "_")),
            ("foreign_key", []) => foreign_key_of(text, inflector),
            ("dasherize", []) => text.replace('_', "-"),
            ("demodulize", []) => demodulize(text).into(),
            ("deconstantize", []) => text.rsplit_once("::").map_or("", |(outer, _)| outer).into(),
            ("delete_prefix", [prefix]) => text.strip_prefix(prefix).unwrap_or(text).into(),
            ("delete_suffix" | "chomp", [suffix]) => text.strip_suffix(suffix).unwrap_or(text).into(),
            ("gsub" | "sub", [old, new]) if !new.contains('\\') && text.len() * new.len() < 1 << 16 => {
                text.replacen(old, new, if method == "sub" { 1 } else { usize::MAX })
            }
            ("tr", [old, new]) if old.len() == 1 && new.len() == 1 => text.replace(old, new),
            _ => return None,
        })
    }
}

fn is_a(value: &Value, class: &str) -> Option<bool> {
    Some(match class {
        "Hash" => matches!(value, Value::Hash(_)),
        "Array" => matches!(value, Value::Array(_)),
        "String" => matches!(value, Value::Str(_)),
        "Symbol" => matches!(value, Value::Symbol(_)),
        "Proc" => matches!(value, Value::Lambda(_)),
        _ => return None,
    })
}

fn arithmetic(left: i64, sign: &str, right: i64) -> Option<i64> {
    match sign {
        "+" => left.checked_add(right),
        "-" => left.checked_sub(right),
        "*" => left.checked_mul(right),
        "**" => left.checked_pow(right.try_into().ok()?),
        "<<" => left.checked_mul(2_i64.checked_pow(right.try_into().ok()?)?),
        "|" => Some(left | right),
        _ => None,
    }
}
