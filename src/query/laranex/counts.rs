//! Counts that several tools give.

use serde_json::{Map, Value};
use strum::IntoEnumIterator;

/// How many of some values are each variant of their enum, also those that none is.
pub(super) fn by_variant<T>(values: impl Iterator<Item = T>) -> Map<String, Value>
where
    T: IntoEnumIterator + Into<&'static str> + PartialEq,
{
    let values: Vec<T> = values.collect();
    let mut counts = Map::new();
    for variant in T::iter() {
        let count = values.iter().filter(|value| **value == variant).count();
        counts.insert(variant.into().to_owned(), count.into());
    }
    counts
}
