//! A call's keyword arguments. Each is read once, so that those nobody read can be reported.

use super::Understood;
use crate::ruby::{Expr, Node};

#[derive(Clone, Default)]
pub(super) struct Options<'a> {
    pairs: Vec<(&'a str, &'a Expr)>,
}

impl<'a> Options<'a> {
    pub(super) fn of(hash: Option<&'a Expr>) -> Understood<Self> {
        let Some(Expr::Hash(pairs)) = hash else { return Ok(Self::default()) };
        let pair = |(key, value): &'a (Option<Node>, Node)| Some((key.as_ref()?.expr.text()?, &value.expr));
        let pairs = pairs.iter().map(pair).collect::<Option<_>>().ok_or("its options are only known at run time")?;
        Ok(Self { pairs })
    }

    pub(super) fn one(key: &'a str, value: &'a Expr) -> Self {
        Self { pairs: vec![(key, value)] }
    }

    /// Adds others, which win over these.
    pub(super) fn merge(&mut self, others: Self) {
        self.pairs.extend(others.pairs);
    }

    /// Moves some of the options into a set of their own.
    pub(super) fn split_off(&mut self, keys: &[&str]) -> Self {
        Self { pairs: self.pairs.extract_if(.., |(key, _)| keys.contains(key)).collect() }
    }

    pub(super) fn has(&self, key: &str) -> bool {
        self.pairs.iter().any(|(name, _)| *name == key)
    }

    /// Nothing for `nil` too.
    pub(super) fn take(&mut self, key: &str) -> Option<&'a Expr> {
        let value = self.pairs.extract_if(.., |(name, _)| *name == key).last()?.1;
        Some(value).filter(|value| !matches!(value, Expr::Nil))
    }

    fn read<T>(&mut self, key: &str, read: impl FnOnce(&'a Expr) -> Option<T>) -> Understood<Option<T>> {
        self.take(key)
            .map(|value| read(value).ok_or_else(|| format!("the value of `{key}:` is not understood")))
            .transpose()
    }

    pub(super) fn text(&mut self, key: &str) -> Understood<Option<String>> {
        self.read(key, |value| value.text().map(Into::into))
    }

    pub(super) fn texts(&mut self, key: &str) -> Understood<Option<Vec<String>>> {
        self.read(key, Expr::texts)
    }

    pub(super) fn number(&mut self, key: &str) -> Understood<Option<u32>> {
        self.read(key, number)
    }

    pub(super) fn flag(&mut self, key: &str) -> Understood<Option<bool>> {
        self.read(key, |value| if let Expr::Bool(flag) = value { Some(*flag) } else { None })
    }

    pub(super) fn is(&mut self, key: &str) -> Understood<bool> {
        Ok(self.flag(key)? == Some(true))
    }

    /// What is left, less the options that change nothing in the result.
    pub(super) fn unread(self) -> impl Iterator<Item = &'a str> {
        const IDLE: [&str; 8] =
            ["force", "if_not_exists", "algorithm", "after", "first", "internal", "version", "cascade"];
        self.pairs.into_iter().map(|(key, _)| key).filter(|key| !IDLE.contains(key))
    }
}

pub(super) fn number(value: &Expr) -> Option<u32> {
    match value {
        Expr::Integer(digits) | Expr::Str(digits) => digits.parse().ok(),
        _ => None,
    }
}

/// The name in a call's positional argument.
pub(super) fn name_at(arguments: &[Node], position: usize) -> Understood<&str> {
    let name = arguments.get(position).and_then(|argument| argument.expr.text()).filter(|name| !name.is_empty());
    name.ok_or_else(|| "a name in it is missing, or only known at run time".into())
}
