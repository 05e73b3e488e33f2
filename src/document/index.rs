//! An index, and its columns and expressions.

use std::collections::BTreeMap;
use std::num::NonZeroU32;

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use strum::Display;

use super::{Drift, Extensions, Provenance, rails};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize, Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub(crate) enum Order {
    Asc,
    Desc,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize, Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub(crate) enum Nulls {
    First,
    Last,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum BackingKind {
    PrimaryKey,
    UniqueConstraint,
}

entities! {
    struct Index {
        backs: Option<Backing>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        dialect_options: Option<BTreeMap<String, IndexOptions>>,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        drift: Vec<Drift>,
        expression: bool,
        #[serde(default, skip_serializing_if = "Extensions::is_absent")]
        extensions: Extensions<rails::Index>,
        id: String,
        included: Vec<String>,
        method: Option<String>,
        name: Option<String>,
        partial: bool,
        parts: Vec<IndexPart>,
        predicate: Option<String>,
        provenance: Provenance,
        unique: bool,
    }

    struct Backing {
        constraint: Option<String>,
        kind: BackingKind,
    }

    struct IndexOptions {
        #[serde(default, skip_serializing_if = "Option::is_none")]
        included: Option<Vec<String>>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        method: Option<String>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        options: Option<Map<String, Value>>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        predicate: Option<String>,
    }

    #[derive(Default, Eq, Hash)]
    struct IndexPart {
        collation: Option<String>,
        column: Option<String>,
        expression: Option<String>,
        length: Option<NonZeroU32>,
        nulls: Option<Nulls>,
        opclass: Option<String>,
        order: Option<Order>,
    }
}

impl Index {
    /// A plain, unnamed index on some columns.
    pub(crate) fn on(columns: &[String]) -> Self {
        let part = |column: &String| IndexPart { column: Some(column.clone()), ..IndexPart::default() };
        Self {
            backs: None,
            dialect_options: None,
            drift: Vec::new(),
            expression: false,
            extensions: Extensions::default(),
            id: String::new(),
            included: Vec::new(),
            method: None,
            name: None,
            partial: false,
            parts: columns.iter().map(part).collect(),
            predicate: None,
            provenance: Provenance::DECLARED,
            unique: false,
        }
    }

    pub(crate) fn columns(&self) -> impl Iterator<Item = &str> {
        self.parts.iter().filter_map(|part| part.column.as_deref())
    }

    /// Whether it only restates the primary key or a constraint that is listed itself.
    pub(crate) fn is_implied(&self) -> bool {
        self.backs.as_ref().is_some_and(|backs| backs.kind == BackingKind::PrimaryKey || backs.constraint.is_some())
    }

    /// Whether it makes some columns unique in all rows, and is not only there for a key that is listed itself.
    pub(super) fn is_unique_key(&self) -> bool {
        self.unique && !self.partial && !self.expression && !self.is_implied()
    }

    /// Its name, or else what it is on.
    pub(crate) fn label(&self) -> String {
        self.name.clone().unwrap_or_else(|| format!("({})", self.listed_parts()))
    }

    /// Its columns and expressions, with commas between.
    pub(crate) fn listed_parts(&self) -> String {
        self.parts.iter().map(IndexPart::text).join(", ")
    }

    /// Its expressions and its predicate.
    pub(crate) fn sql(&self) -> impl Iterator<Item = &str> {
        self.parts.iter().filter_map(|part| part.expression.as_deref()).chain(self.predicate.as_deref())
    }
}

impl IndexPart {
    /// Its column or its expression.
    pub(crate) fn text(&self) -> &str {
        self.column.as_deref().or(self.expression.as_deref()).unwrap_or_default()
    }
}
