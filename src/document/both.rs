//! The two sides of a comparison, and the ways to match what is on them.

use std::collections::{BTreeMap, VecDeque};
use std::hash::Hash;

use rustc_hash::FxHashMap;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Both<T> {
    pub base: T,
    pub target: T,
}

impl<T> Both<T> {
    pub(crate) fn map<U>(self, mut change: impl FnMut(T) -> U) -> Both<U> {
        Both { base: change(self.base), target: change(self.target) }
    }

    /// Combines each side with the same side of another.
    pub(crate) fn zip_with<U, V>(self, other: Both<U>, mut combine: impl FnMut(T, U) -> V) -> Both<V> {
        Both { base: combine(self.base, other.base), target: combine(self.target, other.target) }
    }

    pub(crate) fn as_ref(&self) -> Both<&T> {
        Both { base: &self.base, target: &self.target }
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &T> {
        [&self.base, &self.target].into_iter()
    }

    pub(crate) fn differ(&self) -> bool
    where
        T: PartialEq,
    {
        self.base != self.target
    }
}

impl<T> Both<Option<T>> {
    /// Both, if neither side lacks it.
    pub(crate) fn present(self) -> Option<Both<T>> {
        Some(Both { base: self.base?, target: self.target? })
    }
}

impl<K: Ord, V, I: Iterator<Item = (K, V)>> Both<I> {
    /// Each key that either side has, with what each side has under it.
    pub(crate) fn by_key(self) -> BTreeMap<K, Both<Option<V>>> {
        let mut matched: BTreeMap<K, Both<Option<V>>> = BTreeMap::new();
        for (key, value) in self.base {
            matched.entry(key).or_default().base = Some(value);
        }
        for (key, value) in self.target {
            matched.entry(key).or_default().target = Some(value);
        }
        matched
    }
}

impl<T> Both<Vec<T>> {
    /// Takes out of both lists the pairs with an equal identity, in their order. What has no identity stays.
    pub(crate) fn take_pairs<K: Hash + Eq>(&mut self, identity: impl Fn(&T) -> Option<K>) -> Vec<Both<T>> {
        if self.base.is_empty() || self.target.is_empty() {
            return Vec::new();
        }
        let mut waiting: FxHashMap<K, VecDeque<usize>> = FxHashMap::default();
        for (position, item) in self.target.iter().enumerate() {
            if let Some(key) = identity(item) {
                waiting.entry(key).or_default().push_back(position);
            }
        }
        let mut unpaired: Vec<Option<T>> = self.target.drain(..).map(Some).collect();
        let mut pairs = Vec::new();
        for base in std::mem::take(&mut self.base) {
            let position = identity(&base).and_then(|key| waiting.get_mut(&key)?.pop_front());
            match position.and_then(|position| unpaired[position].take()) {
                Some(target) => pairs.push(Both { base, target }),
                None => self.base.push(base),
            }
        }
        self.target.extend(unpaired.into_iter().flatten());
        pairs
    }

    /// Each item alone on its side, the base's first.
    pub(crate) fn into_unpaired(self) -> impl Iterator<Item = Both<Option<T>>> {
        let only_in_base = self.base.into_iter().map(|item| Both { base: Some(item), target: None });
        only_in_base.chain(self.target.into_iter().map(|item| Both { base: None, target: Some(item) }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn items_of_one_identity_are_paired_in_their_order() {
        let mut words = Both { base: vec!["a1", "a2", "b1", ""], target: vec!["c2", "a3", ""] };
        assert_eq!(words.take_pairs(|word| word.chars().next()), [Both { base: "a1", target: "a3" }]);
        assert_eq!(words, Both { base: vec!["a2", "b1", ""], target: vec!["c2", ""] });
    }
}
