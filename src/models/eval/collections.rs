//! The methods of arrays and hashes that declarations are built with.

use super::calls::Message;
use super::{Evaluator, Frame};
use crate::models::value::{Pairs, Value, fetch, merge};

/// Searching one list for each item of another is only done for lists as short as people write them.
const LONGEST: usize = 2_000;

fn pair((key, value): (Value, Value)) -> Value {
    Value::Array(vec![key, value])
}

fn hash(pairs: impl IntoIterator<Item = (Value, Value)>) -> Value {
    let mut merged = Pairs::new();
    merge(&mut merged, pairs);
    Value::Hash(merged)
}

fn hash_of_pairs(items: Vec<Value>) -> Option<Value> {
    let split =
        |item| if let Value::Array(two) = item { <[Value; 2]>::try_from(two).ok().map(<(_, _)>::from) } else { None };
    items.into_iter().map(split).collect::<Option<Pairs>>().map(hash)
}

fn flatten(items: Vec<Value>) -> Vec<Value> {
    items
        .into_iter()
        .flat_map(|item| if let Value::Array(inner) = item { flatten(inner) } else { vec![item] })
        .collect()
}

fn number(position: usize) -> Value {
    position.try_into().map_or(Value::Unknown, Value::Integer)
}

impl Evaluator<'_> {
    pub(super) fn collection_method(&mut self, receiver: Value, message: &Message, frame: &mut Frame) -> Option<Value> {
        match receiver {
            Value::Hash(pairs) if pairs.len() <= LONGEST => self.hash_method(pairs, message, frame),
            Value::Array(items) if items.len() <= LONGEST => self.array_method(items, message, frame),
            _ => None,
        }
    }

    /// What the call's block, or its `&:method`, makes of each item.
    fn each(&mut self, items: &[Value], message: &Message, frame: &mut Frame) -> Option<Vec<Value>> {
        let mut apply = |item: &Value| match (message.block, message.arguments.last()) {
            (Some(block), _) => Some(self.run_block(block, vec![item.clone()], frame)),
            (None, Some(Value::Symbol(method))) => {
                let mut call = Message { method, arguments: Vec::new(), block: None, line: message.line };
                Some(match item {
                    Value::Module(name) => self.send(name, call, frame),
                    other => self.value_method(other.clone(), &mut call, frame),
                })
            }
            _ => None,
        };
        items.iter().map(&mut apply).collect()
    }

    fn array_method(&mut self, items: Vec<Value>, message: &Message, frame: &mut Frame) -> Option<Value> {
        let is_whole = items.iter().chain(&message.arguments).all(Value::is_whole);
        Some(match (message.method, &message.arguments[..]) {
            ("each", _) => self.each(&items, message, frame).map(|_| Value::Array(items))?,
            ("map" | "collect", _) => Value::Array(self.each(&items, message, frame)?),
            ("flat_map", _) => Value::Array(flatten(self.each(&items, message, frame)?)),
            ("each_with_index", []) => {
                let numbered: Vec<Value> =
                    items.into_iter().enumerate().map(|(n, item)| pair((item, number(n)))).collect();
                self.each(&numbered, message, frame);
                Value::Array(numbered)
            }
            ("to_h", _) => hash_of_pairs(self.each(&items, message, frame).unwrap_or(items))?,
            ("index_by", _) => hash(self.each(&items, message, frame)?.into_iter().zip(items)),
            ("index_with", _) => hash(items.clone().into_iter().zip(self.each(&items, message, frame)?)),
            ("zip", [Value::Array(others)]) if others.len() == items.len() => {
                Value::Array(items.into_iter().zip(others.iter().cloned()).map(pair).collect())
            }
            ("to_a", []) => Value::Array(items),
            ("flatten", []) => Value::Array(flatten(items)),
            ("+", [Value::Array(others)]) => Value::Array([&items[..], others].concat()),
            ("size" | "length" | "count", []) if message.block.is_none() => number(items.len()),
            ("first", []) => items.into_iter().next().unwrap_or(Value::Nil),
            ("last", []) => items.into_iter().next_back().unwrap_or(Value::Nil),
            ("[]", [Value::Integer(at)]) => items.into_iter().nth((*at).try_into().ok()?).unwrap_or(Value::Nil),
            ("join", [glue]) if glue.weight() == 1 => {
                Value::string(&items.iter().map(Value::text).collect::<Option<Vec<_>>>()?.join(glue.name()?))
            }
            _ if !is_whole => return None,
            ("include?", [item]) => Value::Bool(items.contains(item)),
            ("compact", []) => Value::Array(items.into_iter().filter(|item| *item != Value::Nil).collect()),
            ("-", [Value::Array(others)]) => {
                Value::Array(items.into_iter().filter(|item| !others.contains(item)).collect())
            }
            ("uniq", []) | ("|", [Value::Array(_)]) if message.block.is_none() => {
                let all = items.into_iter().chain(flatten(message.arguments.clone()));
                let Value::Hash(distinct) = hash(all.map(|item| (item, Value::Nil))) else { return None };
                Value::Array(distinct.into_iter().map(|(item, _)| item).collect())
            }
            _ => return None,
        })
    }

    fn hash_method(&mut self, mut pairs: Pairs, message: &Message, frame: &mut Frame) -> Option<Value> {
        let is_closed = pairs.iter().all(|(key, _)| key.is_known());
        let named = flatten(message.arguments.clone());
        let (keys, values): (Vec<Value>, Vec<Value>) = pairs.iter().cloned().unzip();
        Some(match (message.method, &message.arguments[..]) {
            ("merge", others) if message.block.is_none() => {
                for other in others {
                    let unknown = vec![(Value::Unknown, Value::Unknown)];
                    merge(&mut pairs, if let Value::Hash(others) = other { others.clone() } else { unknown });
                }
                Value::Hash(pairs)
            }
            ("reverse_merge" | "with_defaults", [Value::Hash(defaults)]) => hash(defaults.iter().cloned().chain(pairs)),
            ("[]", [key]) if key.is_known() => fetch(&pairs, |known| known == key).clone(),
            ("with_indifferent_access" | "to_h", []) if message.block.is_none() => Value::Hash(pairs),
            _ if !is_closed || !named.iter().all(Value::is_known) => return None,
            ("fetch", [key, rest @ ..]) => {
                pairs.iter().find(|(known, _)| known == key).map(|(_, v)| v).or(rest.first())?.clone()
            }
            ("key?" | "has_key?" | "include?", [key]) => Value::Bool(keys.contains(key)),
            ("keys", []) => Value::Array(keys),
            ("values", []) => Value::Array(values),
            ("invert", []) => hash(values.into_iter().zip(keys)),
            ("compact", []) => hash(pairs.into_iter().filter(|(_, value)| *value != Value::Nil)),
            ("except" | "without", _) => hash(pairs.into_iter().filter(|(key, _)| !named.contains(key))),
            ("slice", _) => hash(named.iter().filter_map(|key| pairs.iter().find(|(known, _)| known == key).cloned())),
            ("symbolize_keys" | "stringify_keys", []) => {
                let make = if message.method == "symbolize_keys" { Value::Symbol } else { Value::Str };
                let keys = keys.iter().map(|key| Some(make(key.text()?.into()))).collect::<Option<Vec<_>>>()?;
                hash(keys.into_iter().zip(values))
            }
            ("transform_values", _) => hash(keys.into_iter().zip(self.each(&values, message, frame)?)),
            ("transform_keys", _) => hash(self.each(&keys, message, frame)?.into_iter().zip(values)),
            ("each_key", _) => self.each(&keys, message, frame).map(|_| Value::Hash(pairs))?,
            ("each_value", _) => self.each(&values, message, frame).map(|_| Value::Hash(pairs))?,
            (method @ ("each" | "each_pair" | "map" | "to_h" | "to_a" | "size" | "length"), _) => {
                let (method, arguments) = (method.trim_end_matches("_pair"), message.arguments.clone());
                self.array_method(
                    pairs.into_iter().map(pair).collect(),
                    &Message { method, arguments, ..*message },
                    frame,
                )?
            }
            _ => return None,
        })
    }

    /// A method that changes its receiver: what it returns, and what the receiver becomes.
    pub(super) fn changing_method(
        &mut self,
        receiver: Value,
        message: &mut Message,
        frame: &mut Frame,
    ) -> (Value, Value) {
        let changed = match (receiver, message.method, &message.arguments[..]) {
            (Value::Array(items), "<<" | "push" | "append", more) => Value::Array([&items[..], more].concat()),
            (Value::Array(items), "unshift" | "prepend", more) => Value::Array([more, &items].concat()),
            (Value::Array(items), "concat", [Value::Array(more)]) => Value::Array([&items[..], more].concat()),
            (Value::Array(mut items), "extract_options!", []) if items.last().is_none_or(Value::is_known) => {
                let options = items.pop_if(|last| matches!(last, Value::Hash(_)));
                return (options.unwrap_or(Value::Hash(Vec::new())), Value::Array(items));
            }
            (Value::Hash(mut pairs), "delete", [key]) if key.is_known() => {
                let value = fetch(&pairs, |known| known == key).clone();
                pairs.retain(|(known, _)| known != key);
                return (value, Value::Hash(pairs));
            }
            (Value::Hash(pairs), method @ ("[]=" | "[]||="), [key, value]) => {
                let old = fetch(&pairs, |known| known == key);
                let value = if method == "[]||=" && old.truth() != Some(false) { old } else { value }.clone();
                hash(pairs.into_iter().chain([(key.clone(), value)]))
            }
            (receiver, method, _) => {
                message.method = if method == "update" { "merge" } else { method.trim_end_matches('!') };
                self.value_method(receiver, message, frame)
            }
        };
        (changed.clone(), changed)
    }
}
