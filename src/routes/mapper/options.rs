//! The options of a call that draws routes.

use indexmap::IndexMap;

use crate::routes::problem::{Cause, Part};
use crate::ruby::{Pairs, Value};

pub(super) type Drawn<T = ()> = Result<T, Cause>;

#[derive(Clone, Default)]
pub(super) struct Options(pub IndexMap<String, Value>);

impl Options {
    pub(super) fn of(pairs: Pairs) -> Drawn<Self> {
        let named = |(key, value): (Value, Value)| Some((key.text()?.into(), value));
        pairs.into_iter().map(named).collect::<Option<_>>().map(Self).ok_or(Cause::Unknown(Part::Option))
    }

    /// Of the hash that is given to an option. None for `nil`.
    pub(super) fn inside(value: Value) -> Drawn<Self> {
        match value {
            Value::Hash(pairs) => Self::of(pairs),
            Value::Nil => Ok(Self::default()),
            _ => Err(Cause::Unknown(Part::Option)),
        }
    }

    pub(super) fn into_hash(self) -> Value {
        Value::Hash(self.0.into_iter().map(|(name, value)| (Value::symbol(&name), value)).collect())
    }

    pub(super) fn with(mut self, name: &str, value: Value) -> Self {
        self.set(name, value);
        self
    }

    pub(super) fn set(&mut self, name: &str, value: Value) {
        self.0.insert(name.into(), value);
    }

    /// Ruby's `||=`.
    pub(super) fn set_unless_given(&mut self, name: &str, value: Value) {
        if !self.is_given(name) {
            self.set(name, value);
        }
    }

    pub(super) fn merge(&mut self, others: Self) {
        self.0.extend(others.0);
    }

    pub(super) fn get(&self, name: &str) -> Option<&Value> {
        self.0.get(name)
    }

    /// With anything but `nil` or `false`.
    pub(super) fn is_given(&self, name: &str) -> bool {
        self.get(name).is_some_and(|value| !is_falsy(value))
    }

    pub(super) fn take(&mut self, name: &str) -> Option<Value> {
        self.0.shift_remove(name)
    }

    pub(super) fn take_given(&mut self, name: &str) -> Option<Value> {
        self.take(name).filter(|value| !is_falsy(value))
    }

    pub(super) fn take_text(&mut self, name: &str, part: Part) -> Drawn<Option<String>> {
        self.take_given(name).map(|value| text_of(&value, part)).transpose()
    }

    /// Of one word, or of a list.
    pub(super) fn take_words(&mut self, name: &str) -> Drawn<Option<Vec<String>>> {
        self.take_given(name).map(|value| value.texts().ok_or(Cause::Unknown(Part::Option))).transpose()
    }
}

pub(super) fn is_falsy(value: &Value) -> bool {
    value.truth() == Some(false)
}

/// Ruby's `to_s`. A constant that we have not read is good for its name only as a class, so it gives no text.
pub(super) fn text_of(value: &Value, part: Part) -> Drawn<String> {
    value.to_s().filter(|_| !matches!(value, Value::Module(_))).ok_or(Cause::Unknown(part))
}
