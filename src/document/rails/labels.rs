//! Plain values of Ruby's, and an enum's labels for them.

use std::collections::BTreeMap;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::document::compact;

/// What a label of a model's `enum` is stored as.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(untagged)]
pub(crate) enum Stored {
    Null,
    Boolean(bool),
    Integer(i64),
    Text(String),
}

impl std::fmt::Display for Stored {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&compact(self))
    }
}

pub(crate) type Labels = BTreeMap<String, Stored>;

/// A model's labels in the order of their values, which is how people declare them.
pub(crate) fn by_value(labels: &Labels) -> Vec<(&String, &Stored)> {
    labels.iter().sorted_by_key(|(_, value)| *value).collect()
}

/// `cart: 0, paid: 1`. Nothing if there are none.
pub(crate) fn listed_labels(labels: &Labels) -> Option<String> {
    let mut pairs = by_value(labels).into_iter().map(|(label, value)| format!("{label}: {value}"));
    (!labels.is_empty()).then(|| pairs.join(", "))
}
