//! The result of a diff. `docs/ci.md` describes its JSON.

use serde::Serialize;
use strum::Display;

use super::field::FieldChange;
use crate::document::is_default;

/// A kind of thing that can change, in the order in which changes are listed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub(crate) enum Object {
    Database,
    Schema,
    Extension,
    Enum,
    Table,
    Column,
    PrimaryKey,
    Index,
    ForeignKey,
    Check,
    Exclusion,
    Partition,
    View,
    VirtualTable,
    Function,
    Trigger,
    Definition,
    Model,
    Association,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub(crate) enum Action {
    Added,
    Removed,
    Changed,
}

#[derive(Debug, Clone, Default, Serialize)]
pub(crate) struct Diff {
    pub base: String,
    pub target: String,
    pub summary: String,
    /// Why the two cannot be compared. There are then no changes.
    #[serde(skip_serializing_if = "is_default")]
    pub damage: Vec<String>,
    /// Something of the base's is not found, and may be in what could not be read.
    #[serde(skip_serializing_if = "is_default")]
    pub undecided: bool,
    /// The breaking ones first.
    pub changes: Vec<Change>,
    pub migrations: Vec<String>,
    pub notes: Vec<String>,
}

#[derive(Debug, Clone, Serialize)]
pub(crate) struct Change {
    pub action: Action,
    pub object: Object,
    /// What `diff.accept` matches: `users`, `users.email`, `users.index_users_on_email`.
    pub name: String,
    /// Set outside the primary database.
    #[serde(skip_serializing_if = "is_default")]
    pub database: Option<String>,
    /// What was added or removed, in short.
    #[serde(skip_serializing_if = "is_default")]
    pub definition: String,
    /// What an added table holds.
    #[serde(skip_serializing_if = "is_default")]
    pub contents: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub fields: Vec<FieldChange>,
    /// Why it breaks running code.
    #[serde(skip_serializing_if = "is_default")]
    pub breaking: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub accepted: bool,
    /// The models and associations that still use what was removed.
    #[serde(skip_serializing_if = "is_default")]
    pub used_by: Vec<String>,
}

impl Diff {
    pub(crate) fn breaking_changes(&self) -> impl Iterator<Item = &Change> {
        self.changes.iter().filter(|change| change.breaks())
    }

    /// Those that are safe, or that the settings accept.
    pub(crate) fn other_changes(&self) -> impl Iterator<Item = &Change> {
        self.changes.iter().filter(|change| !change.breaks())
    }
}

impl Object {
    pub(crate) fn noun(self) -> String {
        self.to_string().replace('_', " ")
    }
}

impl Change {
    pub(crate) fn breaks(&self) -> bool {
        self.breaking.is_some() && !self.accepted
    }

    pub(crate) fn full_name(&self) -> String {
        self.database.as_ref().map_or_else(|| self.name.clone(), |database| format!("{database}:{}", self.name))
    }
}
