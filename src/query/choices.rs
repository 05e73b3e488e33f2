//! The arguments that take one of a few words.

use serde::Serialize;
use strum::{EnumString, VariantNames};

/// How much `rails_schema` shows.
#[derive(Debug, Clone, Copy, PartialEq, EnumString, VariantNames)]
#[strum(serialize_all = "snake_case", ascii_case_insensitive)]
pub(crate) enum Detail {
    Overview,
    Full,
}

/// What `schema_get_table` lists.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, EnumString, VariantNames)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub(super) enum TableSection {
    Columns,
    Indexes,
    ForeignKeys,
    Constraints,
    Models,
    Relationships,
    Links,
    DerivedLinks,
    Diagnostics,
}

/// What `schema_get_relationships` lists.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, EnumString, VariantNames)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub(super) enum RelationshipKind {
    Orm,
    ForeignKey,
}

/// What `schema_compare` lists.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, EnumString, VariantNames)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub(super) enum CompareSection {
    Comparisons,
    Differences,
}
