//! The methods of hashes.

use itertools::Itertools;

use super::arrays::{flattened, pair};
use super::{Evaluator, Message, Vocabulary};
use crate::ruby::value::{Frame, Pairs, Value};

fn hash(pairs: impl IntoIterator<Item = (Value, Value)>) -> Value {
    Value::Hash(pairs.into_iter().collect())
}

/// Active Support's `deep_merge`.
pub(super) fn deep_merged(mut pairs: Pairs, others: Pairs) -> Pairs {
    for (key, value) in others {
        let merged = match (pairs.get(&key), value) {
            (Some(Value::Hash(old)), Value::Hash(new)) => Value::Hash(deep_merged(old.clone(), new)),
            (_, value) => value,
        };
        pairs.insert(key, merged);
    }
    pairs
}

impl<V: Vocabulary> Evaluator<'_, V> {
    pub(super) fn hash_method(&mut self, pairs: &Pairs, message: &Message, frame: &Frame) -> Option<Value> {
        if message.block.is_none()
            && let Some(result) = open_method(pairs, message).or_else(|| closed_method(pairs, message))
        {
            return Some(result);
        }
        if !pairs.is_closed() {
            return None;
        }
        let (keys, values): (Vec<Value>, Vec<Value>) = pairs.clone().into_iter().unzip();
        let items = || pairs.clone().into_iter().map(pair).collect_vec();
        let itself = || Value::Hash(pairs.clone());
        Some(match message.method {
            "transform_values" => hash(keys.into_iter().zip(self.map(&values, message, frame)?)),
            "transform_keys" => hash(self.map(&keys, message, frame)?.into_iter().zip(values)),
            "each_key" => self.map(&keys, message, frame).map(|_| itself())?,
            "each_value" => self.map(&values, message, frame).map(|_| itself())?,
            "each" | "each_pair" => self.map(&items(), message, frame).map(|_| itself())?,
            "select" | "filter" | "reject" => {
                let kept = self.filter(&items(), message, frame)?;
                self.send(&kept, Message::new("to_h", Vec::new(), message.span), frame)
            }
            "map" | "flat_map" | "each_with_index" | "to_h" | "to_a" | "size" | "length" => {
                self.array_method(&items(), message, frame)?
            }
            _ => return None,
        })
    }
}

/// The methods that also work on a hash with unknown pairs.
fn open_method(pairs: &Pairs, message: &Message) -> Option<Value> {
    let pairs_of = |value: &Value| if let Value::Hash(pairs) = value { pairs.clone() } else { Pairs::unknown() };
    Some(match (message.method, &message.arguments[..]) {
        ("merge", others) => hash(pairs.clone().into_iter().chain(others.iter().flat_map(pairs_of))),
        ("reverse_merge" | "with_defaults", [Value::Hash(defaults)]) => {
            hash(defaults.clone().into_iter().chain(pairs.clone()))
        }
        ("[]", [key]) if key.is_known() => pairs.fetch(key).clone(),
        ("with_indifferent_access" | "to_h", []) => Value::Hash(pairs.clone()),
        _ => return None,
    })
}

/// The methods that need to know every key.
fn closed_method(pairs: &Pairs, message: &Message) -> Option<Value> {
    let named = flattened(&message.arguments);
    if !pairs.is_closed() || !named.first().is_none_or(Value::is_known) {
        return None;
    }
    let all = || pairs.clone().into_iter();
    let rekeyed =
        |make: fn(&str) -> Value| all().map(|(key, value)| Some((make(&key.to_s()?), value))).collect::<Option<_>>();
    Some(match (message.method, &message.arguments[..]) {
        ("fetch", [key, default @ ..]) => pairs.find(key).or(default.first())?.clone(),
        ("key?" | "has_key?" | "include?", [key]) => Value::Bool(pairs.find(key).is_some()),
        ("keys", []) => Value::Array(pairs.keys().cloned().collect()),
        ("values", []) => Value::Array(pairs.values().cloned().collect()),
        ("invert", []) => hash(all().map(|(key, value)| (value, key))),
        ("compact", []) => hash(all().filter(|(_, value)| !value.is_nil())),
        ("symbolize_keys", []) => Value::Hash(rekeyed(Value::symbol)?),
        ("stringify_keys", []) => Value::Hash(rekeyed(Value::string)?),
        _ if !named.iter().all(Value::is_known) => return None,
        ("except" | "without", _) => {
            let named = Pairs::of_keys(named);
            hash(all().filter(|(key, _)| named.find(key).is_none()))
        }
        ("slice", _) => hash(named.into_iter().filter_map(|key| pairs.find(&key).cloned().map(|value| (key, value)))),
        _ => return None,
    })
}
