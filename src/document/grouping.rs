//! Grouping with the quick hasher.

use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap};

/// Gathers the values of equal keys, in their order.
pub(crate) fn group<K: std::hash::Hash + Eq, V>(pairs: impl IntoIterator<Item = (K, V)>) -> FxHashMap<K, Vec<V>> {
    pairs.into_iter().into_group_map_with_hasher(FxBuildHasher)
}
