//! How completely each feature of a database was read.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use strum::{EnumIter, IntoStaticStr};

/// In key order.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, EnumIter, IntoStaticStr)]
#[serde(rename_all = "camelCase")]
#[strum(serialize_all = "camelCase")]
pub(crate) enum Feature {
    CheckConstraints,
    ColumnTypes,
    Columns,
    Comments,
    Defaults,
    ForeignKeys,
    IncludedColumns,
    IndexExpressions,
    IndexPredicates,
    Indexes,
    Models,
    PrimaryKeys,
    ReferentialActions,
    Relationships,
    Tables,
    UniqueConstraints,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum State {
    Complete,
    Partial,
    Unavailable,
    NotApplicable,
}

impl State {
    pub(crate) fn is_whole(self) -> bool {
        matches!(self, Self::Complete | Self::NotApplicable)
    }
}

entities! {
    struct Coverages {
        database: Option<Coverage>,
        declared: Option<Coverage>,
    }

    struct Coverage {
        complete: bool,
        features: BTreeMap<Feature, State>,
        schemas: Option<Vec<String>>,
    }
}
