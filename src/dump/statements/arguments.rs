//! A call's arguments. Each option is read once, so that those nobody read can be reported.

use crate::catalog::Reason;
use crate::limits::NAME_BYTES;
use crate::ruby::{Message, Value as Ruby};
use crate::sql::SyntaxError;

pub(crate) type Understood<T = ()> = Result<T, Reason>;

/// An argument, or an option's value.
#[derive(Clone, Copy)]
pub(crate) struct Value<'a>(pub &'a Ruby);

impl<'a> Value<'a> {
    /// A string's or a symbol's.
    pub(crate) fn text(self) -> Option<&'a str> {
        self.0.text()
    }

    /// Of one string or symbol, or of an array of them.
    pub(crate) fn texts(self) -> Option<Vec<String>> {
        match self.0 {
            Ruby::Array(items) => items.iter().map(|item| item.text().map(Into::into)).collect(),
            one => Some(vec![one.text()?.into()]),
        }
    }

    pub(super) fn number(self) -> Option<u32> {
        match self.0 {
            Ruby::Integer(number) => (*number).try_into().ok(),
            Ruby::Str(digits) => digits.parse().ok(),
            _ => None,
        }
    }

    pub(super) fn flag(self) -> Option<bool> {
        if let Ruby::Bool(flag) = self.0 { Some(*flag) } else { None }
    }

    /// As a condition.
    pub(super) fn truth(self) -> Option<bool> {
        self.0.truth()
    }

    pub(crate) fn is_string(self) -> bool {
        matches!(self.0, Ruby::Str(_))
    }

    pub(super) fn is_array(self) -> bool {
        matches!(self.0, Ruby::Array(_))
    }

    pub(super) fn is_nil(self) -> bool {
        matches!(self.0, Ruby::Nil)
    }

    /// Nothing if it is not a hash.
    pub(super) fn options(self) -> Understood<Option<Options<'a>>> {
        let Ruby::Hash(pairs) = self.0 else { return Ok(None) };
        let pair = |(key, value): (&'a Ruby, &'a Ruby)| Some((key.text()?, Value(value)));
        let pairs = pairs.iter().map(pair).collect::<Option<_>>().ok_or(Reason::RunTimeOptions)?;
        Ok(Some(Options { pairs }))
    }
}

pub(crate) struct Arguments<'a> {
    positional: &'a [Ruby],
    pub(crate) options: Options<'a>,
}

impl<'a> Arguments<'a> {
    pub(crate) fn of(message: &'a Message) -> Understood<Self> {
        Self::new(&message.arguments)
    }

    pub(crate) fn new(values: &'a [Ruby]) -> Understood<Self> {
        let options = values.last().map(|last| Value(last).options()).transpose()?.flatten();
        let positional = &values[..values.len() - usize::from(options.is_some())];
        Ok(Self { positional, options: options.unwrap_or_default() })
    }

    pub(crate) fn count(&self) -> usize {
        self.positional.len()
    }

    pub(crate) fn value(&self, position: usize) -> Option<Value<'a>> {
        self.positional.get(position).map(Value)
    }

    pub(crate) fn name(&self, position: usize) -> Understood<&'a str> {
        checked_name(self.text(position)?)
    }

    /// Every positional argument, of which there is at least one.
    pub(crate) fn names(&self) -> Understood<Vec<&'a str>> {
        (0..self.count().max(1)).map(|position| self.name(position)).collect()
    }

    pub(crate) fn text(&self, position: usize) -> Understood<&'a str> {
        self.value(position).and_then(Value::text).filter(|text| !text.is_empty()).ok_or(Reason::RunTimeName)
    }

    pub(super) fn sql(&self, position: usize) -> Option<&'a str> {
        self.value(position)?.text()
    }

    /// `add_index :users, :email` takes what `t.index :email` does, after the table.
    pub(super) fn without_first(self) -> Self {
        Self { positional: self.positional.get(1..).unwrap_or_default(), ..self }
    }
}

pub(super) fn checked_name(name: &str) -> Understood<&str> {
    if name.len() > NAME_BYTES { Err(SyntaxError::NameTooLong.into()) } else { Ok(name) }
}

#[derive(Clone, Default)]
pub(crate) struct Options<'a> {
    pairs: Vec<(&'a str, Value<'a>)>,
}

impl<'a> Options<'a> {
    pub(super) fn of(pairs: &[(&'a str, &'a Ruby)]) -> Self {
        Self { pairs: pairs.iter().map(|(key, value)| (*key, Value(value))).collect() }
    }

    pub(crate) fn count(&self) -> usize {
        self.pairs.len()
    }

    /// Adds others, which win over these.
    pub(super) fn merge(&mut self, others: Self) {
        self.pairs.extend(others.pairs);
    }

    /// Moves some of the options into a set of their own.
    pub(super) fn split_off(&mut self, keys: &[&str]) -> Self {
        Self { pairs: self.pairs.extract_if(.., |(key, _)| keys.contains(key)).collect() }
    }

    /// Takes out those that are not wanted, and gives their keys.
    pub(super) fn retain(&mut self, is_wanted: impl Fn(&str) -> bool) -> Vec<&'a str> {
        self.pairs.extract_if(.., |(key, _)| !is_wanted(key)).map(|(key, _)| key).collect()
    }

    /// Also when its value is `nil`.
    pub(crate) fn has(&self, key: &str) -> bool {
        self.pairs.iter().any(|(name, _)| *name == key)
    }

    /// An option's value, which is still to be read.
    pub(crate) fn peek(&self, key: &str) -> Option<Value<'a>> {
        self.pairs.iter().rfind(|(name, _)| *name == key).map(|(_, value)| *value)
    }

    /// Nothing for `nil` too.
    pub(crate) fn take(&mut self, key: &str) -> Option<Value<'a>> {
        let value = self.peek(key)?;
        self.pairs.retain(|(name, _)| *name != key);
        Some(value).filter(|value| !value.is_nil())
    }

    /// An option that `read` makes nothing of is not understood.
    pub(super) fn read<T>(
        &mut self,
        key: &'static str,
        read: impl FnOnce(Value<'a>) -> Option<T>,
    ) -> Understood<Option<T>> {
        self.take(key).map(|value| read(value).ok_or(Reason::BadValue(key))).transpose()
    }

    pub(crate) fn text(&mut self, key: &'static str) -> Understood<Option<String>> {
        self.read(key, |value| value.text().map(Into::into))
    }

    pub(crate) fn name(&mut self, key: &'static str) -> Understood<Option<String>> {
        self.read(key, Value::text)?.map(|name| checked_name(name).map(Into::into)).transpose()
    }

    pub(crate) fn texts(&mut self, key: &'static str) -> Understood<Option<Vec<String>>> {
        self.read(key, Value::texts)
    }

    pub(super) fn number(&mut self, key: &'static str) -> Understood<Option<u32>> {
        self.read(key, Value::number)
    }

    pub(crate) fn flag(&mut self, key: &'static str) -> Understood<Option<bool>> {
        self.read(key, Value::flag)
    }

    pub(crate) fn is(&mut self, key: &'static str) -> Understood<bool> {
        Ok(self.read(key, Value::truth)? == Some(true))
    }

    /// The options of one such as `index:`, which is `true` or a hash when it is on.
    pub(crate) fn nested(&mut self, key: &'static str) -> Understood<Option<Self>> {
        let Some(value) = self.take(key) else { return Ok(None) };
        let is_on = value.truth().ok_or(Reason::BadValue(key))?;
        Ok(value.options()?.or_else(|| is_on.then(Self::default)))
    }

    /// Those that are not `nil`.
    pub(super) fn into_pairs(self) -> impl Iterator<Item = (&'a str, Value<'a>)> {
        self.pairs.into_iter().filter(|(_, value)| !value.is_nil())
    }

    /// The keys that are left, less those that change nothing in the result.
    pub(super) fn unread(self) -> impl Iterator<Item = &'a str> {
        const IDLE: &[&str] =
            &["force", "if_not_exists", "algorithm", "after", "first", "internal", "version", "cascade"];
        self.pairs.into_iter().map(|(key, _)| key).filter(|key| !IDLE.contains(key))
    }
}
