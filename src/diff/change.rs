//! The result of a diff. `docs/ci.md` describes its JSON.

use serde::Serialize;
use strum::Display;

use super::field::{Field, FieldChange};
use crate::code::Use;
use crate::document::{Both, Connection, Document, RiskKind, is_default};
use crate::migrations::Replay;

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
    Renamed,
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
    /// In the order in which the migrations run.
    #[serde(skip_serializing_if = "is_default")]
    pub risks: Vec<Risk>,
    pub migrations: Vec<String>,
    /// Only against a live database: the versions that it has run, and of which the app has no file.
    #[serde(skip_serializing_if = "is_default")]
    pub applied_and_missing: Vec<String>,
    /// The paths of the migrations that it has not run.
    #[serde(skip_serializing_if = "is_default")]
    pub not_applied: Vec<String>,
    pub notes: Vec<String>,
    /// Migrations were added, and could not be replayed.
    #[serde(skip)]
    pub is_unreplayed: bool,
    /// An app that has no migrations need not be told of each change that none explains it.
    #[serde(skip)]
    pub expects_migrations: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub(crate) struct Risk {
    pub kind: RiskKind,
    pub message: String,
    /// `file:line`.
    pub at: String,
    #[serde(skip_serializing_if = "is_default")]
    pub fix: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub accepted: bool,
}

#[derive(Debug, Clone, Serialize)]
pub(crate) struct Change {
    pub action: Action,
    pub object: Object,
    /// What `diff.accept` matches: `users`, `users.email`, `users.index_users_on_email`.
    pub name: String,
    /// The name that it had before it was renamed.
    #[serde(skip_serializing_if = "is_default")]
    pub from: Option<String>,
    /// The table that it is in, with which its name starts.
    #[serde(skip)]
    pub table: Option<String>,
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
    /// The lines of the target's code that do.
    #[serde(skip_serializing_if = "is_default")]
    pub code: Vec<Use>,
    /// How many more hold its name, with nothing to tell whose that is.
    #[serde(skip_serializing_if = "is_default")]
    pub undecided_lines: usize,
    /// The path of the migration that makes it.
    #[serde(skip_serializing_if = "is_default")]
    pub migration: Option<String>,
    /// The dump does not show it yet.
    #[serde(skip_serializing_if = "is_default")]
    pub pending: bool,
    /// The dump shows it, and no added migration can have made it.
    #[serde(skip_serializing_if = "is_default")]
    pub unexplained: bool,
}

impl Diff {
    pub(crate) fn has_drift(&self) -> bool {
        self.changes.iter().any(|change| !change.accepted)
            || !self.applied_and_missing.is_empty()
            || !self.not_applied.is_empty()
    }

    pub(crate) fn open_risks(&self) -> impl Iterator<Item = &Risk> {
        self.risks.iter().filter(|risk| !risk.accepted)
    }

    pub(crate) fn unexplained_changes(&self) -> impl Iterator<Item = &Change> {
        self.changes.iter().filter(|change| change.unexplained && !change.accepted)
    }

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
    /// Its database on each side. The target's is as the added migrations leave it, if its dump does not show the change yet.
    pub(super) fn connections<'a>(
        &self,
        documents: Both<&'a Document>,
        replays: &'a [Replay],
    ) -> Option<Both<&'a Connection>> {
        let is_meant = |connection: &&Connection| connection.name_unless_primary() == self.database.as_deref();
        let mut connections = documents.map(|document| document.connections.iter().find(is_meant)).present()?;
        if self.pending {
            connections.target = &replays.iter().find(|replay| replay.database == connections.target.name)?.foretold;
        }
        Some(connections)
    }

    /// Before anything is said of it.
    pub(super) fn new(action: Action, object: Object, table: Option<&str>, label: &str) -> Self {
        let name = match (table, label) {
            (None, label) => label.into(),
            (Some(table), "") => table.into(),
            (Some(table), label) => format!("{table}.{label}"),
        };
        Self {
            action,
            object,
            name,
            from: None,
            table: table.map(Into::into),
            database: None,
            definition: String::new(),
            contents: Vec::new(),
            fields: Vec::new(),
            breaking: None,
            accepted: false,
            used_by: Vec::new(),
            undecided_lines: 0,
            code: Vec::new(),
            migration: None,
            pending: false,
            unexplained: false,
        }
    }

    /// Its table's name, or its own if it is in none. A trigger's name starts with its table's.
    pub(super) fn owner(&self) -> &str {
        let of_trigger =
            || self.name.rsplit_once('.').filter(|_| self.object == Object::Trigger).map(|(table, _)| table);
        self.table.as_deref().or_else(of_trigger).unwrap_or(&self.name)
    }

    /// Its name within its owner.
    pub(super) fn own_name(&self) -> &str {
        self.name.get(self.owner().len() + 1..).unwrap_or(&self.name)
    }

    /// What is added or removed, is so with all its fields.
    pub(super) fn concerns(&self, field: Field) -> bool {
        self.action != Action::Changed || self.fields.iter().any(|change| change.field == field)
    }

    pub(super) fn is_empty(&self) -> bool {
        self.action == Action::Changed && self.fields.is_empty()
    }

    /// A model's enum labels are the one thing about a table that its dump does not hold.
    pub(super) fn is_in_dump(&self) -> bool {
        self.action != Action::Changed || self.fields.iter().any(|change| change.field != Field::ModelEnum)
    }

    pub(crate) fn breaks(&self) -> bool {
        self.breaking.is_some() && !self.accepted
    }

    pub(crate) fn full_name(&self) -> String {
        self.database.as_ref().map_or_else(|| self.name.clone(), |database| format!("{database}:{}", self.name))
    }
}
