//! What a reader gives: the things that its source does to a database, in order, each with its place.

use super::budget::{Budget, Cost};
use super::parts::{Column, Constraint, Definition, Index, Kind, Rule, TableOptions, View};
use super::position::Position;
use super::problem::Cause;
use crate::document::rails::Deferral;
use crate::sql::{Name, Type};

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Operation {
    pub at: Position,
    pub action: Action,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Action {
    CreateTable(Box<NewTable>),
    /// Of which we keep only that it is there.
    CreateTemporaryTable(Name),
    /// Also adds an index to a materialized view.
    AlterTable(AlterTable),
    CreateView {
        name: Name,
        view: View,
        if_not_exists: bool,
    },
    CreateEnum {
        name: Name,
        values: Vec<String>,
    },
    AlterEnum {
        name: Name,
        change: EnumChange,
    },
    Define {
        definition: Box<Definition>,
        or_replace: bool,
    },
    CreateExtension(String),
    CreateSchema(String),
    Drop {
        object: Box<Object>,
        options: DropOptions,
    },
    Rename {
        object: Box<Object>,
        to: NewName,
        if_exists: bool,
    },
    Comment {
        target: CommentTarget,
        text: Option<String>,
    },
    SetSearchPath(Vec<String>),
    /// MySQL's `FOREIGN_KEY_CHECKS`.
    CheckForeignKeys(bool),
    /// Rows of `schema_migrations`.
    RecordVersions(Vec<String>),
    /// Says that every migration up to this one has run.
    AssumeMigratedUpTo(String),
    /// A statement that could not be read, and the table that it is about.
    Unread {
        table: Option<Name>,
        cause: Cause,
    },
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct NewTable {
    pub name: Name,
    pub options: TableOptions,
    pub existing: Existing,
    /// Its columns, indexes and constraints.
    pub elements: Vec<Alteration>,
}

/// What becomes of a table that already has the name.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Existing {
    /// The database refuses the statement.
    Conflicts,
    /// `IF NOT EXISTS`.
    Kept,
    /// `force:`.
    Dropped { cascade: bool },
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct AlterTable {
    pub table: Name,
    pub if_exists: bool,
    /// `ONLY`: the tables that inherit from it stay as they are.
    pub only: bool,
    pub alterations: Vec<Alteration>,
}

/// An element of `CREATE TABLE`, or an action of `ALTER TABLE`.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Alteration {
    /// In its operation's file.
    pub line: u32,
    pub change: Change,
    /// `IF NOT EXISTS` on what is added, or `IF EXISTS` on what is dropped.
    pub if_needed: bool,
    /// It is written on this column of `ADD COLUMN IF NOT EXISTS`, and is skipped with it.
    pub skipped_with: Option<Box<str>>,
    pub algorithm: Option<Algorithm>,
}

/// How the database is asked to make a change. The result is the same, and the locks are not.
#[derive(Debug, Clone, Copy, PartialEq, strum::EnumString)]
#[strum(ascii_case_insensitive)]
pub(crate) enum Algorithm {
    Concurrently,
    Default,
    Copy,
    Inplace,
    Nocopy,
    Instant,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Change {
    AddColumn {
        column: Box<Column>,
        place: Option<Place>,
    },
    /// MySQL's `MODIFY` and `CHANGE`, which give the whole definition anew.
    ReplaceColumn {
        name: String,
        column: Box<Column>,
        place: Option<Place>,
    },
    DropColumn {
        name: String,
        cascade: bool,
    },
    RenameColumn {
        from: String,
        to: String,
    },
    SetType {
        column: String,
        r#type: Box<Type>,
        collation: Option<String>,
        using: Option<String>,
    },
    SetDefault {
        column: String,
        sql: Option<String>,
    },
    SetNotNull {
        column: String,
        not_null: bool,
    },
    SetIdentity {
        column: String,
        sql: Option<String>,
    },
    AddIndex(Box<Index>),
    DropIndex(String),
    RenameIndex {
        from: String,
        to: String,
    },
    AddConstraint(Box<Constraint>),
    DropConstraint {
        name: String,
        cascade: bool,
    },
    DropPrimaryKey,
    RenameConstraint {
        from: String,
        to: String,
    },
    ValidateConstraint(String),
    AttachPartition {
        partition: Name,
        bound: String,
    },
    Inherit(Name),
    /// `DETACH PARTITION`.
    DetachPartition(Name),
    /// `NO INHERIT`.
    Disinherit(Name),
    /// `ADD CONSTRAINT … USING INDEX`: a unique index becomes a key, which gets its columns.
    AdoptIndex {
        index: String,
        constraint: Box<Constraint>,
    },
    /// `ALTER CONSTRAINT`.
    SetDeferrable {
        constraint: String,
        deferrable: Option<Deferral>,
    },
    SetIndexVisible {
        index: String,
        visible: bool,
    },
    /// A generated column becomes a plain one.
    DropExpression(String),
    /// MySQL's default for new columns. With `convert`, the columns that are there take it too.
    SetCharset {
        charset: Option<String>,
        collation: Option<String>,
        convert: bool,
    },
    /// Such as `ENGINE=MyISAM` or `UNLOGGED`. Without a text, the option goes back to its default.
    SetOption {
        key: String,
        text: Option<String>,
    },
    /// `LIKE`, in `CREATE TABLE`.
    Like {
        table: Name,
        including: Including,
    },
    /// Rails changes an SQLite table by making a new one, which lacks what Rails does not know of.
    Recreate,
    /// A part of the statement that could not be read, or not in full.
    Unread(Box<Cause>),
}

/// What `LIKE` copies beside the columns' names and types, and `NOT NULL`.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) struct Including {
    pub defaults: bool,
    pub generated: bool,
    pub identity: bool,
    pub comments: bool,
    pub checks: bool,
    /// Also the primary key, and unique and exclusion constraints.
    pub indexes: bool,
}

/// Where a column or an enum's value goes, when not last.
#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Place {
    First,
    Before(String),
    After(String),
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum EnumChange {
    AddValue { value: String, place: Option<Place>, if_not_exists: bool },
    RenameValue { from: String, to: String },
}

/// Something that is dropped or renamed.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Object {
    pub kind: Kind,
    pub name: Name,
    /// Of an index, a trigger, a policy, a rule or a sequence, if the statement says.
    pub table: Option<Name>,
    /// The types of a function's arguments, if the statement says.
    pub arguments: Option<Vec<String>>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) struct DropOptions {
    pub if_exists: bool,
    pub cascade: bool,
    pub algorithm: Option<Algorithm>,
    /// The statement drops several things, which may depend on each other.
    pub among_others: bool,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum NewName {
    Name(String),
    /// `SET SCHEMA`.
    Schema(String),
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum CommentTarget {
    Table(Name),
    Column { table: Name, column: String },
    Index(Name),
}

impl Action {
    pub(crate) fn alter(table: Name, alterations: Vec<Alteration>) -> Self {
        Self::AlterTable(AlterTable { table, if_exists: false, only: false, alterations })
    }

    fn cost(&self) -> Cost {
        let of_all = |alterations: &[Alteration]| alterations.iter().map(|one| one.change.cost()).sum::<Cost>();
        match self {
            Self::CreateTable(table) => table.options.cost() + of_all(&table.elements),
            Self::AlterTable(alter) => Cost::of_object([]) + of_all(&alter.alterations),
            Self::CreateEnum { values: list, .. } | Self::SetSearchPath(list) | Self::RecordVersions(list) => {
                Cost::of_object([]) + Cost::of_list(list)
            }
            Self::Define { definition, .. } => {
                Cost::of_object([&definition.sql]) + Cost::of_list(definition.arguments.iter().flatten())
            }
            Self::Drop { object, .. } | Self::Rename { object, .. } => {
                Cost::of_object([]) + Cost::of_list(object.arguments.iter().flatten())
            }
            _ => Cost::of_object([]),
        }
    }
}

impl Including {
    pub(crate) const ALL: Self =
        Self { defaults: true, generated: true, identity: true, comments: true, checks: true, indexes: true };
}

impl Alteration {
    pub(crate) fn new(line: u32, change: Change) -> Self {
        Self { line, change, if_needed: false, skipped_with: None, algorithm: None }
    }
}

impl Change {
    pub(crate) fn adds_foreign_key(&self) -> bool {
        matches!(self, Self::AddConstraint(constraint) if matches!(constraint.rule, Rule::ForeignKey(_)))
    }

    pub(crate) fn cost(&self) -> Cost {
        match self {
            Self::AddColumn { column, .. } | Self::ReplaceColumn { column, .. } => column.cost(),
            Self::AddIndex(index) => index.cost(),
            Self::AddConstraint(constraint) | Self::AdoptIndex { constraint, .. } => constraint.cost(),
            Self::SetDefault { sql, .. } => Cost::of_object(sql),
            Self::SetType { r#type, .. } => Cost::of_object(r#type.arguments.iter().chain([&r#type.base])),
            _ => Cost::of_object([]),
        }
    }
}

impl Object {
    pub(crate) fn new(kind: Kind, name: Name) -> Self {
        Self { kind, name, table: None, arguments: None }
    }
}

/// A reader's operations. Past a limit, the list ends with one that the catalog refuses.
#[derive(Default)]
pub(crate) struct Operations {
    list: Vec<Operation>,
    budget: Budget,
}

impl Operations {
    pub(crate) fn push(&mut self, at: Position, action: Action) {
        if self.is_full() {
            return;
        }
        let action = match self.budget.spend(action.cost()) {
            Ok(()) => action,
            Err(limit) => Action::Unread { table: None, cause: limit.into() },
        };
        self.list.push(Operation { at, action });
    }

    /// Whether a limit is passed, so that there is no use in reading on.
    pub(crate) fn is_full(&self) -> bool {
        let last = self.list.last().map(|operation| &operation.action);
        matches!(last, Some(Action::Unread { cause, .. }) if cause.limit().is_some())
    }

    pub(crate) fn actions(&self) -> impl Iterator<Item = &Action> {
        self.list.iter().map(|operation| &operation.action)
    }

    pub(crate) fn has_damage(&self) -> bool {
        self.actions().any(|action| matches!(action, Action::Unread { cause: Cause::Damage(_), .. }))
    }
}

impl IntoIterator for Operations {
    type Item = Operation;
    type IntoIter = std::vec::IntoIter<Operation>;

    fn into_iter(self) -> Self::IntoIter {
        self.list.into_iter()
    }
}
