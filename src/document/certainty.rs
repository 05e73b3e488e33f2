//! How sure a statement is.

use serde::{Deserialize, Serialize};
use strum::{EnumIter, EnumString, IntoStaticStr, VariantNames};

/// The surest first.
#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    EnumIter,
    EnumString,
    IntoStaticStr,
    VariantNames,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case", const_into_str)]
pub(crate) enum Certainty {
    Certain,
    Likely,
}

impl Certainty {
    pub(crate) fn certain_if(is_proven: bool) -> Self {
        if is_proven { Self::Certain } else { Self::Likely }
    }

    /// Of what rests on both: the less sure of the two.
    pub(crate) fn and(self, other: Self) -> Self {
        self.max(other)
    }
}
