//! What only Rails means: the contents of `extensions.rails`. `docs/document.md` describes them for users.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use strum::Display;

use super::{ModelId, Source, TableId};
use crate::text::numeric;

/// A struct that writes only the fields that are set. As in the contract's own, they are in key order.
macro_rules! sparse {
    ($($(#[$meta:meta])* struct $name:ident { $($(#[$doc:meta])* $field:ident: $type:ty),* $(,)? })+) => {$(
        $(#[$meta])*
        #[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
        #[serde(default, deny_unknown_fields, rename_all = "camelCase")]
        pub(crate) struct $name {
            $($(#[$doc])* #[serde(skip_serializing_if = "super::is_default")] pub $field: $type),*
        }
    )+};
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Format {
    Ruby,
    Sql,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub(crate) enum Deferral {
    Immediate,
    Deferred,
}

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
        f.write_str(&super::compact(self))
    }
}

pub(crate) type Labels = BTreeMap<String, Stored>;

/// A model's labels in the order of their values, which is how people declare them.
pub(crate) fn by_value(labels: &Labels) -> Vec<(&String, &Stored)> {
    let mut labels: Vec<_> = labels.iter().collect();
    labels.sort_by_key(|(_, value)| *value);
    labels
}

sparse! {
    /// For the entities to which we add nothing.
    struct Nothing {}

    struct App {
        rails_version: Option<String>,
    }

    struct Connection {
        dump: Option<String>,
        enums: Vec<EnumType>,
        extensions: Vec<String>,
        format: Option<Format>,
        functions: Vec<Definition>,
        /// The app may have tables or views that this dump leaves out.
        may_omit: bool,
        /// Paths, oldest first.
        migrations: Vec<String>,
        /// Domains, composite types, rules and policies.
        others: Vec<Definition>,
        primary: bool,
        /// The Rails, major and minor, by whose rules a `schema.rb` is read.
        rules: Option<[u32; 2]>,
        schemas: Vec<String>,
        search_path: Vec<String>,
        /// Of the migrations that are older than `version` and that the dump does not list as run, oldest first.
        skipped_versions: Vec<String>,
        triggers: Vec<Definition>,
        /// Tables that the dump names but that could not be read.
        unread: Vec<String>,
        version: Option<String>,
        views: Vec<View>,
        virtual_tables: Vec<Definition>,
    }

    struct EnumType {
        line: u32,
        name: String,
        values: Vec<String>,
    }

    /// Something that is kept as its SQL.
    struct Definition {
        line: u32,
        name: String,
        sql: String,
        table: Option<String>,
    }

    struct View {
        indexes: Vec<super::Index>,
        line: u32,
        materialized: bool,
        name: String,
        sql: String,
    }

    struct Table {
        charset: Option<String>,
        collation: Option<String>,
        exclusion_constraints: Vec<Exclusion>,
        inherits: Vec<String>,
        line: u32,
        options: Option<String>,
        /// A statement about this table could not be read.
        partial: bool,
        partition_by: Option<String>,
        partitions: Vec<Partition>,
    }

    struct Partition {
        bound: Option<String>,
        /// Those that its parent does not have.
        indexes: Vec<super::Index>,
        name: String,
    }

    struct Exclusion {
        deferrable: Option<Deferral>,
        expression: String,
        line: u32,
        name: Option<String>,
        predicate: Option<String>,
        using: Option<String>,
    }

    struct Column {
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
        invisible: bool,
        line: u32,
        nulls_not_distinct: bool,
        storage: Option<String>,
    }

    struct ForeignKey {
        line: u32,
        /// The database checks no row against it.
        not_enforced: bool,
        not_valid: bool,
        /// The columns of `ON DELETE SET NULL (…)`.
        set_columns: Vec<String>,
    }

    struct Constraint {
        deferrable: Option<Deferral>,
        line: u32,
        not_valid: bool,
        nulls_not_distinct: bool,
    }

    struct Model {
        /// Those of a model without a table, which the contract's relationships cannot hold.
        associations: Vec<Association>,
        /// Set when the model has no table.
        database: Option<String>,
        default_scope: bool,
        enums: Vec<ModelEnum>,
        /// The gem that defines the class.
        gem: Option<String>,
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

/// The digits that a migration's file name starts with.
pub(crate) fn migration_version(path: &str) -> &str {
    let file = path.rsplit('/').next().unwrap_or(path);
    file.split('_').next().unwrap_or(file)
}

impl Connection {
    /// The migrations that the dump lacks: those that it has skipped, and then those that are newer than it.
    pub(crate) fn pending_migrations(&self) -> Vec<&String> {
        let Some(newest) = &self.version else { return Vec::new() };
        let count_before =
            |version: &str| self.migrations.partition_point(|path| numeric(migration_version(path)) < numeric(version));
        let skipped = self.skipped_versions.iter().filter_map(|version| {
            self.migrations.get(count_before(version)).filter(|path| migration_version(path) == version)
        });
        let newer = self.migrations[count_before(newest)..].iter().filter(|path| self.is_newer(path));
        skipped.chain(newer).collect()
    }

    /// Whether a migration is newer than the dump's version.
    pub(crate) fn is_newer(&self, migration: &str) -> bool {
        self.version.as_ref().is_some_and(|version| numeric(migration_version(migration)) > numeric(version))
    }

    /// A line of the dump.
    pub(crate) fn at(&self, line: u32) -> Option<Source> {
        self.dump.as_deref().map(|file| Source::new(file, line))
    }
}
