//! What only Rails means: the contents of `extensions.rails`. `docs/document.md` describes them for users.

/// A struct that writes only the fields that are set. As in the contract's own, they are in key order.
macro_rules! sparse {
    ($($(#[$meta:meta])* struct $name:ident { $($(#[$doc:meta])* $field:ident: $type:ty),* $(,)? })+) => {$(
        $(#[$meta])*
        #[derive(Debug, Clone, Default, PartialEq, serde::Serialize, serde::Deserialize)]
        #[serde(default, deny_unknown_fields, rename_all = "camelCase")]
        pub(crate) struct $name {
            $($(#[$doc])* #[serde(skip_serializing_if = "crate::document::is_default")] pub $field: $type),*
        }
    )+};
}

/// Gives a struct that has a `file` and a `line` its `place`.
macro_rules! placed {
    ($($name:ident),+) => {$(
        impl $name {
            pub(crate) fn place(&self) -> Place<'_> {
                Place { file: self.file.as_deref(), line: self.line }
            }
        }
    )+};
}

mod behaviour;
mod databases;
mod labels;
mod models;
mod place;
mod resets;
mod table_parts;

pub(crate) use behaviour::{Attribute, Callback, Delegation, Options, Scope, StateMachine, Validation};
pub(crate) use databases::{
    Connection, Definition, EnumType, Format, Partition, PendingChange, Table, View, migration_version,
};
pub(crate) use labels::{Labels, Stored, by_value, listed_labels};
pub(crate) use models::{Association, IgnoredColumn, Missing, Model, ModelEnum, Relationship, Uniqueness, Unmapped};
pub(crate) use place::Place;
pub(crate) use resets::{Reset, Resettable, inherit};
pub(crate) use table_parts::{Column, Constraint, Deferral, Exclusion, ForeignKey, Index, Spelling};

use super::Source;

sparse! {
    /// For the entities to which we add nothing.
    struct Nothing {}

    struct App {
        /// Its models list what they do: their scopes, validations and so on.
        behaviour: bool,
        rails_version: Option<String>,
    }

    struct Diagnostic {
        /// A setting or an inflection could not be read, so any model may have another table than it seems to.
        affects_table_names: bool,
        /// A Ruby file has a syntax error or is not text, so anything that it defines may be missing.
        broken_file: bool,
        /// The statement was read, and names something that the dump does not have.
        dangling: bool,
        fix: Option<String>,
        locations: Vec<Source>,
        /// The start of the statement that could not be read.
        statement: Option<String>,
        /// The one table that was lost with the statement, as its connection's `unread` lists it.
        unread_table: Option<String>,
    }
}
