//! The values that a class body can be known to compute.

use std::rc::Rc;

pub(super) type Pairs = Vec<(Value, Value)>;

#[derive(Debug, Clone, Default, PartialEq)]
pub(super) enum Value {
    /// Only known at run time. As a hash's key, it stands for any number of further pairs.
    #[default]
    Unknown,
    Nil,
    Bool(bool),
    Integer(i64),
    Str(Rc<str>),
    Symbol(Rc<str>),
    Array(Vec<Value>),
    Hash(Pairs),
    /// A class or a module, by its full name.
    Module(Rc<str>),
    Lambda(Rc<str>),
    /// What `with_options` gives its block.
    Defaults(Pairs),
}

impl Value {
    /// A value may double with each line that builds on it, so one that is larger than this is given up on.
    const WEIGHT: usize = 50_000;

    pub(super) fn string(text: &str) -> Self {
        Self::Str(text.into())
    }

    pub(super) fn is_known(&self) -> bool {
        !matches!(self, Self::Unknown)
    }

    pub(super) fn is_whole(&self) -> bool {
        match self {
            Self::Array(items) => items.iter().all(Self::is_whole),
            Self::Hash(pairs) => pairs.iter().all(|(key, value)| key.is_whole() && value.is_whole()),
            other => other.is_known(),
        }
    }

    pub(super) fn truth(&self) -> Option<bool> {
        self.is_known().then_some(!matches!(self, Self::Nil | Self::Bool(false)))
    }

    /// A string, a symbol or a class, as a name.
    pub(super) fn name(&self) -> Option<&str> {
        match self {
            Self::Str(text) | Self::Symbol(text) | Self::Module(text) => Some(text),
            _ => None,
        }
    }

    /// One name, or an array of them.
    pub(super) fn names(&self) -> Option<Vec<String>> {
        match self {
            Self::Array(items) => items.iter().map(Self::names).collect::<Option<Vec<_>>>().map(|lists| lists.concat()),
            Self::Str(name) | Self::Symbol(name) => Some(vec![name.to_string()]),
            Self::Nil => Some(Vec::new()),
            _ => None,
        }
    }

    /// Ruby's `to_s`.
    pub(super) fn text(&self) -> Option<String> {
        match self {
            Self::Nil => Some(String::new()),
            Self::Bool(flag) => Some(flag.to_string()),
            Self::Integer(number) => Some(number.to_string()),
            other => other.name().map(Into::into),
        }
    }

    pub(super) fn bounded(self) -> Self {
        if self.weight() > Self::WEIGHT { Self::Unknown } else { self }
    }

    pub(super) fn weight(&self) -> usize {
        match self {
            Self::Str(text) | Self::Symbol(text) => 1 + text.len() / 16,
            Self::Array(items) => 1 + items.iter().map(Self::weight).sum::<usize>(),
            Self::Hash(pairs) | Self::Defaults(pairs) => {
                1 + pairs.iter().map(|(k, v)| k.weight() + v.weight()).sum::<usize>()
            }
            _ => 1,
        }
    }
}

/// `hash[key]`. Unknown pairs are taken not to override the keys that are written out.
pub(super) fn fetch(pairs: &[(Value, Value)], is_key: impl Fn(&Value) -> bool) -> &Value {
    let absent = if pairs.iter().all(|(key, _)| key.is_known()) { &Value::Nil } else { &Value::Unknown };
    pairs.iter().find(|(key, _)| is_key(key)).map_or(absent, |(_, value)| value)
}

pub(super) fn option<'a>(pairs: &'a [(Value, Value)], name: &str) -> &'a Value {
    fetch(pairs, |key| key.name() == Some(name))
}

/// Adds pairs to a hash; a key that is there keeps its place.
pub(super) fn merge(pairs: &mut Pairs, others: impl IntoIterator<Item = (Value, Value)>) {
    for (key, value) in others {
        match pairs.iter_mut().find(|(known, _)| *known == key) {
            Some((_, known)) => *known = value,
            None => pairs.push((key, value)),
        }
    }
}
