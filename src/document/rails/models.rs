//! What Rails adds to models and relationships.

use std::collections::BTreeMap;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::document::{Certainty, ModelId, Source, TableId, compact};

/// Why a model has neither a table nor a view.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Unmapped {
    /// Its database's dump has nothing of that name.
    Missing,
    /// Its database has no dump.
    NoDump,
    /// Its table's name or database is decided at run time, or the table could not be read.
    Unknown,
}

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

sparse! {
    struct Model {
        /// Those of a model without a table, which the contract's relationships cannot hold.
        associations: Vec<Association>,
        /// Set when the model has no table.
        database: Option<String>,
        default_scope: bool,
        enums: Vec<ModelEnum>,
        /// The gem that defines the class.
        gem: Option<String>,
        /// Those that its parent on the table ignores, and it does not.
        heeded_columns: Vec<String>,
        ignored_columns: Vec<IgnoredColumn>,
        /// Set when the model shares its parent's table and is told apart by this column.
        inheritance_column: Option<String>,
        /// The nearest superclass that is a model.
        parent: Option<ModelId>,
        read_only: bool,
        /// What its inheritance column holds, when that is not the class's name.
        sti_name: Option<String>,
        /// Set when the model has no table.
        table_name: Option<String>,
        uniqueness: Vec<Uniqueness>,
        /// It mixes in a module that is only known at run time, which may make it abstract or name its table.
        unknown_module: bool,
        unmapped: Option<Unmapped>,
        view: Option<String>,
    }

    struct ModelEnum {
        column: String,
        /// Empty when they are only known at run time.
        labels: Labels,
        source: Option<Source>,
        /// The model declares the attribute itself, so that it needs no column, or has a type of its own.
        r#virtual: bool,
    }

    struct IgnoredColumn {
        name: String,
        /// Written in a base class or a concern, for many tables.
        shared: bool,
        source: Option<Source>,
    }

    struct Uniqueness {
        /// Blank values may repeat.
        allow_blank: bool,
        case_insensitive: bool,
        /// The attribute's columns, then the scope's.
        columns: Vec<String>,
        conditional: bool,
        source: Option<Source>,
    }

    struct Association {
        details: Relationship,
        name: String,
        related_model: Option<ModelId>,
        related_table: Option<TableId>,
        source: Option<Source>,
        r#type: String,
    }

    struct Relationship {
        /// Declared under a condition that is decided at run time.
        conditional: bool,
        counter_cache: Option<String>,
        dependent: Option<String>,
        /// With `primary_key`, the columns that it names when `keys` is null.
        foreign_key: Vec<String>,
        /// The macro of Rails or a gem that declares it.
        r#macro: Option<String>,
        /// What it names and the dump does not have.
        missing: Vec<Missing>,
        optional: Option<bool>,
        primary_key: Vec<String>,
        /// With `through`, the association that leads on from there.
        source: Option<String>,
        /// The association that it goes through.
        through: Option<String>,
        touch: Option<String>,
        /// The classes of a `delegated_type`.
        types: Vec<ModelId>,
        /// Options that Rails does not have. A gem may give them a meaning, and so other keys.
        unknown_options: Vec<String>,
    }

    struct Missing {
        /// Null when the table itself is missing.
        column: Option<String>,
        table: String,
    }
}

impl Relationship {
    /// How sure it is that the association joins on the columns that Rails' own rules give it.
    pub(crate) fn key_certainty(&self) -> Certainty {
        Certainty::certain_if(self.unknown_options.is_empty())
    }
}
