//! The methods of arrays, and the methods that change an array or a hash.

use itertools::Itertools;

use super::{Evaluator, Message, Vocabulary};
use crate::ruby::value::{Frame, Pairs, Value};

/// A longer range is not counted through.
const LONGEST_RANGE: u64 = 10_000;

/// What a method that changes its receiver returns, and what the receiver becomes.
pub(super) struct Change {
    pub result: Value,
    pub receiver: Value,
}

pub(super) fn pair((key, value): (Value, Value)) -> Value {
    Value::Array(vec![key, value])
}

fn number(count: usize) -> Value {
    count.try_into().map_or(Value::Unknown, Value::Integer)
}

/// From `low` up to, and without, `high`.
pub(super) fn count_up(low: i64, high: i64) -> Option<Vec<Value>> {
    (high.abs_diff(low) <= LONGEST_RANGE).then(|| (low..high).map(Value::Integer).collect())
}

/// The items of `*value` and of `Array(value)`.
pub(super) fn wrapped(value: Value) -> Option<Vec<Value>> {
    match value {
        Value::Unknown => None,
        Value::Nil => Some(Vec::new()),
        Value::Array(items) => Some(items),
        Value::Range(range) => match (&range.low, &range.high) {
            (Value::Integer(low), Value::Integer(high)) => {
                count_up(*low, high.checked_add(i64::from(!range.is_exclusive))?)
            }
            _ => None,
        },
        one => Some(vec![one]),
    }
}

pub(super) fn flattened(items: &[Value]) -> Vec<Value> {
    items
        .iter()
        .flat_map(|item| if let Value::Array(inner) = item { flattened(inner) } else { vec![item.clone()] })
        .collect()
}

pub(super) fn includes(items: &[Value], wanted: &Value) -> Option<bool> {
    let is_found = wanted.is_comparable() && items.contains(wanted);
    (is_found || (wanted.is_comparable() && items.iter().all(Value::is_comparable))).then_some(is_found)
}

fn hash_of_pairs(items: Vec<Value>) -> Option<Value> {
    let split = |item| if let Value::Array(two) = item { two.into_iter().collect_tuple() } else { None };
    items.into_iter().map(split).collect::<Option<Pairs>>().map(Value::Hash)
}

impl<V: Vocabulary> Evaluator<'_, V> {
    /// What the call's block makes of each item. Nothing if it has none.
    pub(super) fn map(&mut self, items: &[Value], message: &Message, frame: &Frame) -> Option<Vec<Value>> {
        let block = message.block.as_ref()?;
        let call = |item: &Value| {
            if self.flow.is_jumping() { Value::Unknown } else { self.call_block(block, vec![item.clone()], frame) }
        };
        Some(items.iter().map(call).collect())
    }

    /// The items for which the block is true, or for `reject`, false.
    pub(super) fn filter(&mut self, items: &[Value], message: &Message, frame: &Frame) -> Option<Value> {
        let wanted = message.method != "reject";
        let verdicts: Option<Vec<bool>> = self.map(items, message, frame)?.iter().map(Value::truth).collect();
        let Some(verdicts) = verdicts else { return Some(Value::Unknown) };
        Some(Value::Array(
            items
                .iter()
                .zip(verdicts)
                .filter(|(_, verdict)| *verdict == wanted)
                .map(|(item, _)| item.clone())
                .collect(),
        ))
    }

    pub(super) fn array_method(&mut self, items: &[Value], message: &Message, frame: &Frame) -> Option<Value> {
        let numbered =
            |from: usize| items.iter().zip(from..).map(|(item, n)| pair((item.clone(), number(n)))).collect_vec();
        Some(match (message.method, &message.arguments[..]) {
            // Without a block, these give an enumerator, for which its items stand.
            ("each" | "map", []) if message.block.is_none() => Value::Array(items.to_vec()),
            ("each_with_index", []) if message.block.is_none() => Value::Array(numbered(0)),
            ("each", []) => self.map(items, message, frame).map(|_| Value::Array(items.to_vec()))?,
            ("reverse_each", []) => {
                let reversed = items.iter().rev().cloned().collect_vec();
                self.map(&reversed, message, frame).map(|_| Value::Array(items.to_vec()))?
            }
            ("each_with_index", []) => self.map(&numbered(0), message, frame).map(|_| Value::Array(items.to_vec()))?,
            ("map" | "collect", []) => Value::Array(self.map(items, message, frame)?),
            ("flat_map", []) => {
                let lists: Option<Vec<_>> = self.map(items, message, frame)?.into_iter().map(wrapped).collect();
                lists.map_or(Value::Unknown, |lists| Value::Array(lists.concat()))
            }
            ("select" | "filter" | "reject", []) => self.filter(items, message, frame)?,
            ("detect" | "find" | "any?" | "none?", []) if message.block.is_some() => {
                let Value::Array(found) = self.filter(items, message, frame)? else { return Some(Value::Unknown) };
                match message.method {
                    "any?" | "none?" => Value::Bool(found.is_empty() == (message.method == "none?")),
                    _ => found.into_iter().next().unwrap_or(Value::Nil),
                }
            }
            ("to_h", []) => {
                hash_of_pairs(self.map(items, message, frame).unwrap_or_else(|| items.to_vec())).unwrap_or_default()
            }
            ("index_by", []) => Value::Hash(self.map(items, message, frame)?.into_iter().zip(items.to_vec()).collect()),
            ("index_with", []) => Value::Hash(items.iter().cloned().zip(self.map(items, message, frame)?).collect()),
            _ if message.block.is_some() => return None,
            _ => return plain_method(items, message),
        })
    }

    /// A method that changes its receiver.
    pub(super) fn change(&mut self, receiver: Value, message: &mut Message, frame: &Frame) -> Change {
        let changed = match (receiver, message.method, &message.arguments[..]) {
            (Value::Array(items), "<<" | "push" | "append", more) => Value::Array([&items[..], more].concat()),
            (Value::Array(items), "unshift" | "prepend", more) => Value::Array([more, &items].concat()),
            (Value::Array(items), "concat", [Value::Array(more)]) => Value::Array([&items[..], more].concat()),
            (Value::Array(mut items), "shift", []) if !items.is_empty() => {
                return Change { result: items.remove(0), receiver: Value::Array(items) };
            }
            (Value::Array(mut items), "pop", []) => {
                return Change { result: items.pop().unwrap_or(Value::Nil), receiver: Value::Array(items) };
            }
            (Value::Array(mut items), "extract_options!", []) if items.last().is_none_or(Value::is_known) => {
                let options = items.pop_if(|last| matches!(last, Value::Hash(_)));
                return Change {
                    result: options.unwrap_or(Value::Hash(Pairs::default())),
                    receiver: Value::Array(items),
                };
            }
            (Value::Hash(mut pairs), "delete", [key]) if key.is_known() => {
                let result = pairs.fetch(key).clone();
                pairs.shift_remove(key);
                return Change { result, receiver: Value::Hash(pairs) };
            }
            (Value::Hash(mut pairs), "[]=" | "store", [key, value]) => {
                pairs.insert(key.clone(), value.clone());
                return Change { result: value.clone(), receiver: Value::Hash(pairs) };
            }
            (receiver, "update", _) => self.send_instead("merge", &receiver, message, frame),
            (receiver, method, _) => match method.strip_suffix('!') {
                Some(plain) => self.send_instead(plain, &receiver, message, frame),
                None => Value::Unknown,
            },
        };
        Change { result: changed.clone(), receiver: changed }
    }

    fn send_instead(&mut self, method: &str, receiver: &Value, message: &mut Message, frame: &Frame) -> Value {
        let (arguments, block) = (std::mem::take(&mut message.arguments), message.block.take());
        self.send(receiver, Message { block, ..Message::new(method, arguments, message.span) }, frame)
    }
}

/// The methods that take no block.
fn plain_method(items: &[Value], message: &Message) -> Option<Value> {
    let item = |found: Option<&Value>| found.cloned().unwrap_or(Value::Nil);
    Some(match (message.method, &message.arguments[..]) {
        ("to_a", []) => Value::Array(items.to_vec()),
        ("flatten", []) => Value::Array(flattened(items)),
        ("reverse", []) => Value::Array(items.iter().rev().cloned().collect()),
        ("+", [Value::Array(others)]) => Value::Array([items, others].concat()),
        ("zip", [Value::Array(others)]) if others.len() == items.len() => {
            Value::Array(items.iter().cloned().zip(others.iter().cloned()).map(pair).collect())
        }
        ("product", [Value::Array(others)]) if (items.len() * others.len()) as u64 <= LONGEST_RANGE => {
            Value::Array(items.iter().cloned().cartesian_product(others.iter().cloned()).map(pair).collect())
        }
        ("size" | "length" | "count", []) => number(items.len()),
        ("first", []) => item(items.first()),
        ("last", []) => item(items.last()),
        ("[]", [Value::Integer(position)]) => item(items.get(usize::try_from(*position).ok()?)),
        ("join", [Value::Str(glue)]) if glue.len() < 16 => {
            Value::string(&items.iter().map(Value::to_s).collect::<Option<Vec<_>>>()?.join(glue))
        }
        ("include?", [wanted]) => Value::Bool(includes(items, wanted)?),
        _ if items.iter().chain(&message.arguments).all(Value::is_comparable) => {
            Value::Array(compared(items, message)?)
        }
        _ => return None,
    })
}

/// The methods that compare items, and so need to know them all.
fn compared(items: &[Value], message: &Message) -> Option<Vec<Value>> {
    Some(match (message.method, &message.arguments[..]) {
        ("compact", []) => items.iter().filter(|item| !item.is_nil()).cloned().collect(),
        ("uniq", []) => items.iter().unique().cloned().collect(),
        ("|", [Value::Array(others)]) => items.iter().chain(others).unique().cloned().collect(),
        ("-", [Value::Array(_)]) | ("excluding" | "without", _) => {
            let others = Pairs::of_keys(flattened(&message.arguments));
            items.iter().filter(|item| !others.contains_key(*item)).cloned().collect()
        }
        ("sort", []) if items.iter().all(|item| item.text().is_some()) => {
            items.iter().sorted_by_key(|item| item.text()).cloned().collect()
        }
        _ => return None,
    })
}
