//! What a model does: its scopes, validations and callbacks, and the attributes that are no column of their own.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::labels::Stored;
use crate::document::{Source, is_default};

/// Options by name. What is no plain value is given as Ruby.
pub(crate) type Options = BTreeMap<String, Stored>;

/// Unlike the others, it always has one key, `attributes`, also when that is empty.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Validation {
    pub attributes: Vec<String>,
    /// It has `if`, `unless` or `on`, or is declared under a condition.
    #[serde(skip_serializing_if = "is_default")]
    pub conditional: bool,
    /// `presence`, `length`, the name of the app's own validator, `block` for `validates_each`, or `validate`.
    pub kind: String,
    #[serde(skip_serializing_if = "is_default")]
    pub r#macro: Option<String>,
    /// Of `validate`.
    #[serde(skip_serializing_if = "is_default")]
    pub method: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub options: Options,
    #[serde(skip_serializing_if = "is_default")]
    pub source: Option<Source>,
}

sparse! {
    struct Scope {
        /// Nothing if it is only known at run time.
        body: Option<String>,
        /// Declared under a condition that is decided at run time.
        conditional: bool,
        r#macro: Option<String>,
        /// Empty for a default scope.
        name: String,
        source: Option<Source>,
    }

    struct Callback {
        conditional: bool,
        r#macro: Option<String>,
        /// Nothing for a block or an object.
        method: Option<String>,
        /// As it is written: `before_save`.
        on: String,
        options: Options,
        source: Option<Source>,
    }

    /// An alias, a stored or an encrypted attribute, an attachment, or a column that a macro needs.
    struct Attribute {
        /// Where its value is kept, unless that has its own name or is another table.
        column: Option<String>,
        r#macro: Option<String>,
        name: String,
        source: Option<Source>,
    }

    /// One call of `delegate`.
    struct Delegation {
        methods: Vec<String>,
        /// The model's own methods have this and `_` before their names.
        prefix: Option<String>,
        source: Option<Source>,
        to: String,
    }

    struct StateMachine {
        column: String,
        events: Vec<String>,
        initial: Option<String>,
        /// `aasm` or `state_machine`.
        r#macro: String,
        /// It may have more states and events, which only the running app knows.
        partial: bool,
        source: Option<Source>,
        states: Vec<String>,
    }
}

impl Delegation {
    /// What the model calls one of the methods.
    pub(crate) fn own_name(&self, method: &str) -> String {
        self.prefix.as_ref().map_or_else(|| method.into(), |prefix| format!("{prefix}_{method}"))
    }
}
