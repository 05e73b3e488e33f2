//! The methods that all plain values have, and those of strings, symbols and numbers.

use super::{Evaluator, Message, Vocabulary};
use crate::ruby::inflector::demodulize;
use crate::ruby::value::{Frame, Value};

/// No replacement may make a string longer than this.
const LONGEST_REPLACED: usize = 1 << 16;

impl<V: Vocabulary> Evaluator<'_, V> {
    /// Nothing for a method that we do not know, or whose result depends on something unknown.
    pub(super) fn value_method(&mut self, receiver: &Value, message: &Message, frame: &Frame) -> Option<Value> {
        if let Some(result) = common_method(receiver, message) {
            return Some(result);
        }
        match receiver {
            Value::Array(items) => self.array_method(items, message, frame),
            Value::Hash(pairs) => self.hash_method(pairs, message, frame),
            Value::Range(_) => self.array_method(&super::arrays::wrapped(receiver.clone())?, message, frame),
            Value::Integer(number) if matches!(message.method, "times" | "upto") => {
                let counted = match message.arguments[..] {
                    [Value::Integer(last)] => super::arrays::count_up(*number, last.checked_add(1)?)?,
                    [] => super::arrays::count_up(0, *number)?,
                    _ => return None,
                };
                let each = Message { block: message.block.clone(), ..Message::new("each", Vec::new(), message.span) };
                self.array_method(&counted, &each, frame)
            }
            Value::Integer(number) => integer_method(*number, message),
            Value::Number(digits) if message.method == "-@" => {
                Some(Value::Number(digits.strip_prefix('-').map_or_else(|| format!("-{digits}"), Into::into).into()))
            }
            Value::Str(text) | Value::Symbol(text) => self.text_method(receiver, text, message, frame),
            _ => None,
        }
    }

    fn text_method(&mut self, receiver: &Value, text: &str, message: &Message, frame: &Frame) -> Option<Value> {
        let arguments = message.arguments.iter().map(Value::name).collect::<Option<Vec<_>>>()?;
        Some(match (message.method, &arguments[..]) {
            _ if message.block.is_some() => return None,
            ("to_sym" | "intern", []) => Value::symbol(text),
            ("to_i", []) if matches!(receiver, Value::Str(_)) => Value::Integer(text.parse().ok()?),
            ("constantize" | "safe_constantize", []) => {
                self.constant(&format!("::{}", text.trim_start_matches("::")), frame)
            }
            ("start_with?", [prefix]) => Value::Bool(text.starts_with(prefix)),
            ("end_with?", [suffix]) => Value::Bool(text.ends_with(suffix)),
            ("include?", [part]) => Value::Bool(text.contains(part)),
            ("split", [] | [" "]) => Value::Array(text.split_whitespace().map(Value::string).collect()),
            ("split", [separator]) if !separator.is_empty() => {
                Value::Array(text.trim_end_matches(separator).split_terminator(separator).map(Value::string).collect())
            }
            (method, arguments) => {
                let result = self.transformed(text, method, arguments)?;
                let stays_symbol = matches!(receiver, Value::Symbol(_)) && matches!(method, "downcase" | "upcase");
                if stays_symbol { Value::symbol(&result) } else { Value::Str(result.into()) }
            }
        })
    }

    /// The methods that make one string of another.
    fn transformed(&self, text: &str, method: &str, arguments: &[&str]) -> Option<String> {
        let inflector = self.vocabulary.inflector();
        Some(match (method, arguments) {
            ("name", []) => text.into(),
            ("+", [other]) => [text, other].concat(),
            ("downcase", []) => text.to_lowercase(),
            ("upcase", []) => text.to_uppercase(),
            ("strip", []) => text.trim().into(),
            ("strip_heredoc", []) => crate::text::without_indent(text),
            ("squish", []) => crate::text::one_line(text),
            ("pluralize", []) => inflector.pluralize(text),
            ("singularize", []) => inflector.singularize(text),
            ("camelize" | "camelcase", []) => inflector.camelize(text),
            ("underscore", []) => inflector.underscore(text),
            ("classify", []) => inflector.classify(text),
            ("tableize", []) => inflector.pluralize(&inflector.underscore(text)),
            ("foreign_key", []) => inflector.foreign_key(text),
            ("dasherize", []) => text.replace('_', "-"),
            ("demodulize", []) => demodulize(text).into(),
            ("deconstantize", []) => text.rsplit_once("::").map_or("", |(outer, _)| outer).into(),
            ("delete_prefix", [prefix]) => text.strip_prefix(prefix).unwrap_or(text).into(),
            ("delete_suffix" | "chomp", [suffix]) => text.strip_suffix(suffix).unwrap_or(text).into(),
            ("gsub" | "sub", [old, new]) if !new.contains('\\') && text.len() * new.len() < LONGEST_REPLACED => {
                text.replacen(old, new, if method == "sub" { 1 } else { usize::MAX })
            }
            ("tr", [old, new]) if old.len() == 1 && new.len() == 1 => text.replace(old, new),
            _ => return None,
        })
    }
}

fn common_method(receiver: &Value, message: &Message) -> Option<Value> {
    // A class that we have not read may be a constant of any kind, and only its vocabulary knows an object.
    if matches!(receiver, Value::Unknown | Value::Main | Value::Module(_) | Value::Object(_)) {
        return None;
    }
    Some(match (message.method, &message.arguments[..]) {
        ("presence", []) if is_blank(receiver)? => Value::Nil,
        ("freeze" | "dup" | "clone" | "itself" | "deep_dup" | "presence", []) => receiver.clone(),
        ("nil?", []) => Value::Bool(receiver.is_nil()),
        ("!", []) => Value::Bool(!receiver.truth()?),
        ("blank?" | "empty?", []) => Value::Bool(is_blank(receiver)?),
        ("present?", []) => Value::Bool(!is_blank(receiver)?),
        ("==", [other]) => Value::Bool(equals(receiver, other)?),
        ("!=", [other]) => Value::Bool(!equals(receiver, other)?),
        ("in?", [Value::Array(items)]) => Value::Bool(super::arrays::includes(items, receiver)?),
        ("is_a?" | "kind_of?", [Value::Module(class)]) => Value::Bool(is_a(receiver, class)?),
        ("to_s", []) => Value::string(&receiver.to_s()?),
        ("match?", [other]) => Value::Bool(match_position(receiver, other)?.truth()?),
        ("=~", [other]) => match_position(receiver, other)?,
        _ => return None,
    })
}

/// Ruby's `=~`, either way round. Only for words and alternatives, which mean the same to every regex engine.
fn match_position(one: &Value, other: &Value) -> Option<Value> {
    let ((Value::Regex(regex), Value::Str(text)) | (Value::Str(text), Value::Regex(regex))) = (one, other) else {
        return None;
    };
    let is_plain = regex.source.chars().all(|c| c.is_ascii_alphanumeric() || c == '_' || c == '|');
    if !is_plain || !text.is_ascii() || regex.source.len() * text.len() > LONGEST_REPLACED {
        return None;
    }
    let in_case = |text: &str| if regex.ignores_case { text.to_ascii_lowercase() } else { text.into() };
    let text = in_case(text);
    let first = in_case(&regex.source).split('|').filter_map(|word| text.find(word)).min();
    first.map_or(Some(Value::Nil), |at| at.try_into().ok().map(Value::Integer))
}

fn is_blank(value: &Value) -> Option<bool> {
    Some(match value {
        Value::Str(text) => text.trim().is_empty(),
        Value::Array(items) => items.is_empty(),
        // Its only pair may be the one that stands for any number.
        Value::Hash(pairs) if pairs.len() == 1 && !pairs.is_closed() => return None,
        Value::Hash(pairs) => pairs.is_empty(),
        other => !other.truth()?,
    })
}

pub(super) fn equals(one: &Value, other: &Value) -> Option<bool> {
    (one.is_comparable() && other.is_comparable()).then(|| one == other)
}

pub(super) fn is_a(value: &Value, class: &str) -> Option<bool> {
    Some(match class {
        _ if !value.is_known() => return None,
        "Hash" => matches!(value, Value::Hash(_)),
        "Array" => matches!(value, Value::Array(_)),
        "String" => matches!(value, Value::Str(_)),
        "Symbol" => matches!(value, Value::Symbol(_)),
        "Proc" => matches!(value, Value::Proc(_)),
        _ => return None,
    })
}

fn integer_method(left: i64, message: &Message) -> Option<Value> {
    let right = match (message.method, &message.arguments[..]) {
        ("to_i", []) => return Some(Value::Integer(left)),
        ("-@", []) => return left.checked_neg().map(Value::Integer),
        ("kilobyte" | "kilobytes", []) => return left.checked_mul(1 << 10).map(Value::Integer),
        ("megabyte" | "megabytes", []) => return left.checked_mul(1 << 20).map(Value::Integer),
        ("gigabyte" | "gigabytes", []) => return left.checked_mul(1 << 30).map(Value::Integer),
        (_, [Value::Integer(right)]) => *right,
        _ => return None,
    };
    Some(match message.method {
        "+" => Value::Integer(left.checked_add(right)?),
        "-" => Value::Integer(left.checked_sub(right)?),
        "*" => Value::Integer(left.checked_mul(right)?),
        "**" => Value::Integer(left.checked_pow(right.try_into().ok()?)?),
        "<<" => Value::Integer(left.checked_mul(2_i64.checked_pow(right.try_into().ok()?)?)?),
        "|" => Value::Integer(left | right),
        "<" => Value::Bool(left < right),
        "<=" => Value::Bool(left <= right),
        ">" => Value::Bool(left > right),
        ">=" => Value::Bool(left >= right),
        _ => return None,
    })
}
