//! What Rails adds to columns, indexes, foreign keys and constraints.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use strum::Display;

use super::Labels;
use super::place::Place;

/// The one that is checked sooner is the lesser.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub(crate) enum Deferral {
    Immediate,
    Deferred,
}

sparse! {
    struct Column {
        /// MySQL's, when the column names one that is not its table's, and no collation that would tell it.
        charset: Option<String>,
        file: Option<Arc<str>>,
        /// A model's `enum`, when all the table's models agree on it.
        labels: Labels,
        line: u32,
        on_update: Option<String>,
        spelling: Option<Box<Spelling>>,
    }

    /// A column as `schema.rb` writes it.
    struct Spelling {
        array: bool,
        /// JSON text.
        default: Option<String>,
        enum_type: Option<String>,
        /// The dump is older than the Rails that loads it, and the two differ on this column's precision.
        implied_precision: bool,
        /// JSON text: a number, or a spatial type's options.
        limit: Option<String>,
        precision: Option<u32>,
        scale: Option<u32>,
        size: Option<String>,
        r#type: String,
        unsigned: bool,
    }

    struct Index {
        comment: Option<String>,
        file: Option<Arc<str>>,
        invisible: bool,
        line: u32,
        nulls_not_distinct: bool,
        storage: Option<String>,
    }

    struct ForeignKey {
        file: Option<Arc<str>>,
        line: u32,
        /// The database checks no row against it.
        not_enforced: bool,
        not_valid: bool,
        /// The columns of `ON DELETE SET NULL (…)`.
        set_columns: Vec<String>,
    }

    struct Constraint {
        deferrable: Option<Deferral>,
        file: Option<Arc<str>>,
        line: u32,
        not_valid: bool,
        nulls_not_distinct: bool,
    }

    struct Exclusion {
        deferrable: Option<Deferral>,
        expression: String,
        file: Option<Arc<str>>,
        line: u32,
        name: Option<String>,
        predicate: Option<String>,
        using: Option<String>,
    }
}

placed!(Column, Index, ForeignKey, Constraint, Exclusion);
