//! The values that Ruby can be known to compute without running.

use std::any::Any;
use std::hash::{Hash, Hasher};
use std::rc::Rc;
use std::sync::Arc;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::namespaces::{FullName, Scope};
use super::tree::{Block, Method, Regex, Span};

#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub(crate) enum Value {
    /// Only known at run time.
    #[default]
    Unknown,
    Nil,
    Bool(bool),
    Integer(i64),
    /// A float, or an integer of more than 64 bits: its digits, `Infinity`, `-Infinity` or `NaN`.
    Number(Arc<str>),
    Str(Arc<str>),
    Bytes(Arc<[u8]>),
    Symbol(Arc<str>),
    Regex(Arc<Regex>),
    Array(Vec<Value>),
    Hash(Pairs),
    Range(Rc<Range>),
    Module(FullName),
    /// A block or a lambda.
    Proc(Shared<Closure>),
    /// `self` at the top of a file.
    Main,
    /// What `with_options` gives its block.
    WithOptions(Rc<WithOptions>),
    /// Something that only a vocabulary knows, such as the `t` of `create_table`.
    Object(Shared<dyn Any>),
}

#[derive(Debug, PartialEq, Eq, Hash)]
pub(crate) struct Range {
    /// `Nil` for an open end.
    pub low: Value,
    pub high: Value,
    pub is_exclusive: bool,
}

#[derive(Debug, PartialEq, Eq, Hash)]
pub(crate) struct WithOptions {
    pub receiver: Value,
    pub options: Pairs,
}

/// Equal only to itself.
pub(crate) struct Shared<T: ?Sized>(pub Rc<T>);

/// A hash, in the order written. An unknown key stands for any number of further pairs.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Pairs(Box<IndexMap<Value, Value, FxBuildHasher>>);

/// A block, with the place that it was written in.
pub(crate) struct Closure {
    pub block: Arc<Block>,
    pub frame: Frame,
    /// Of the whole lambda, or of the call that the block is written on.
    pub span: Span,
    pub(super) is_lambda: bool,
    pub(super) break_to: Label,
}

/// Names a point that a jump leads to, or a stretch of code that may not run.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Label(pub usize);

/// One set of local variables among the evaluator's.
#[derive(Clone, Copy)]
pub(super) struct LocalsId(pub usize);

/// Where code is running.
#[derive(Clone)]
pub(crate) struct Frame {
    pub this: Value,
    pub scope: Rc<Scope>,
    pub(super) locals: LocalsId,
    /// The call of the method that this code is in.
    pub(super) activation: Option<Rc<Activation>>,
    pub(super) return_to: Label,
    pub(super) next_to: Label,
    pub(super) break_to: Label,
}

/// What `yield` and `super` need.
pub(super) struct Activation {
    pub method: Arc<Method>,
    pub arguments: Vec<Value>,
    pub block: Option<Value>,
}

impl Frame {
    pub(crate) fn line(&self, span: Span) -> u32 {
        self.scope.file.program.line(span.start)
    }
}

impl Closure {
    /// As it is written.
    pub(crate) fn text(&self) -> &str {
        self.frame.scope.file.program.slice(self.span)
    }
}

impl Value {
    /// A value may double with each line that builds on it, so one that is heavier than this is given up on.
    pub(super) const HEAVIEST: usize = 600_000;

    pub(crate) fn string(text: &str) -> Self {
        Self::Str(text.into())
    }

    pub(crate) fn symbol(name: &str) -> Self {
        Self::Symbol(name.into())
    }

    pub(crate) fn object(object: impl Any) -> Self {
        Self::Object(Shared(Rc::new(object)))
    }

    pub(crate) fn as_object<T: Any>(&self) -> Option<&T> {
        if let Self::Object(object) = self { object.0.downcast_ref() } else { None }
    }

    pub(crate) fn is_known(&self) -> bool {
        !matches!(self, Self::Unknown)
    }

    pub(crate) fn is_nil(&self) -> bool {
        matches!(self, Self::Nil)
    }

    /// Whether all of it is known well enough to be compared.
    pub(super) fn is_comparable(&self) -> bool {
        match self {
            Self::Array(items) => items.iter().all(Self::is_comparable),
            Self::Hash(pairs) => pairs.iter().all(|(key, value)| key.is_comparable() && value.is_comparable()),
            Self::Unknown | Self::Object(_) | Self::Number(_) | Self::Range(_) => false,
            _ => true,
        }
    }

    /// As a condition. Nothing if that is not known.
    pub(crate) fn truth(&self) -> Option<bool> {
        self.is_known().then_some(!matches!(self, Self::Nil | Self::Bool(false)))
    }

    /// A string's or a symbol's.
    pub(crate) fn text(&self) -> Option<&str> {
        match self {
            Self::Str(text) | Self::Symbol(text) => Some(text),
            _ => None,
        }
    }

    /// A string, a symbol or a class, as a name.
    pub(crate) fn name(&self) -> Option<&str> {
        if let Self::Module(name) = self { Some(name) } else { self.text() }
    }

    /// Of one string or symbol, of an array of them at any depth, or none for `nil`.
    pub(crate) fn texts(&self) -> Option<Vec<String>> {
        match self {
            Self::Array(items) => items.iter().map(Self::texts).collect::<Option<Vec<_>>>().map(|lists| lists.concat()),
            Self::Nil => Some(Vec::new()),
            one => Some(vec![one.text()?.into()]),
        }
    }

    /// A symbol's string, or a string's symbol.
    pub(super) fn in_other_spelling(&self) -> Option<Self> {
        match self {
            Self::Str(text) => Some(Self::Symbol(text.clone())),
            Self::Symbol(text) => Some(Self::Str(text.clone())),
            _ => None,
        }
    }

    /// Ruby's `to_s`.
    pub(crate) fn to_s(&self) -> Option<String> {
        match self {
            Self::Nil => Some(String::new()),
            Self::Bool(flag) => Some(flag.to_string()),
            Self::Integer(number) => Some(number.to_string()),
            other => other.name().map(Into::into),
        }
    }

    /// About how much work it is to copy.
    pub(super) fn weight(&self) -> usize {
        match self {
            Self::Str(text) | Self::Symbol(text) => 1 + text.len() / 16,
            Self::Array(items) => 1 + items.iter().map(Self::weight).sum::<usize>(),
            Self::Hash(pairs) => 1 + pairs.iter().map(|(key, value)| key.weight() + value.weight()).sum::<usize>(),
            Self::Range(range) => 1 + range.low.weight() + range.high.weight(),
            Self::WithOptions(merger) => 1 + merger.receiver.weight() + merger.options.len(),
            _ => 1,
        }
    }
}

impl Pairs {
    /// A hash of which nothing is known.
    pub(crate) fn unknown() -> Self {
        Self::from_iter([(Value::Unknown, Value::Unknown)])
    }

    /// As a set.
    pub(super) fn of_keys(keys: Vec<Value>) -> Self {
        keys.into_iter().map(|key| (key, Value::Nil)).collect()
    }

    /// Whether all its keys are known.
    pub(crate) fn is_closed(&self) -> bool {
        !self.0.contains_key(&Value::Unknown)
    }

    fn absent(&self) -> &'static Value {
        if self.is_closed() { &Value::Nil } else { &Value::Unknown }
    }

    /// `hash[key]`. Unknown pairs are taken not to override the keys that are written out.
    pub(crate) fn fetch(&self, key: &Value) -> &Value {
        self.find(key).unwrap_or_else(|| self.absent())
    }

    /// A symbol also finds its string, and a string its symbol, since many of Rails' hashes are indifferent.
    pub(super) fn find(&self, key: &Value) -> Option<&Value> {
        self.0.get(key).or_else(|| self.0.get(&key.in_other_spelling()?))
    }

    /// The same for a keyword, which may be a symbol or a string.
    pub(crate) fn option(&self, name: &str) -> &Value {
        self.0.iter().find(|(key, _)| key.text() == Some(name)).map_or_else(|| self.absent(), |(_, value)| value)
    }
}

impl std::ops::Deref for Pairs {
    type Target = IndexMap<Value, Value, FxBuildHasher>;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl std::ops::DerefMut for Pairs {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.0
    }
}

impl FromIterator<(Value, Value)> for Pairs {
    fn from_iter<I: IntoIterator<Item = (Value, Value)>>(pairs: I) -> Self {
        Self(Box::new(pairs.into_iter().collect()))
    }
}

impl IntoIterator for Pairs {
    type Item = (Value, Value);
    type IntoIter = indexmap::map::IntoIter<Value, Value>;

    fn into_iter(self) -> Self::IntoIter {
        (*self.0).into_iter()
    }
}

/// Two hashes are equal in any order, so only their size can go into a hash code.
impl Hash for Pairs {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.len().hash(state);
    }
}

impl<T: ?Sized> Clone for Shared<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T: ?Sized> PartialEq for Shared<T> {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }
}

impl<T: ?Sized> Eq for Shared<T> {}

impl<T: ?Sized> Hash for Shared<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        Rc::as_ptr(&self.0).addr().hash(state);
    }
}

impl<T: ?Sized> std::fmt::Debug for Shared<T> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("…")
    }
}

impl<T: ?Sized> std::ops::Deref for Shared<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}
