//! What Rails adds to connections and tables.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::Exclusion;
use super::place::Place;
use crate::document::{Index, Source};
use crate::text::{file_name, numeric};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Format {
    Ruby,
    Sql,
}

sparse! {
    struct Connection {
        dump: Option<String>,
        enums: Vec<EnumType>,
        extensions: Vec<String>,
        format: Option<Format>,
        /// It has no dump, and is what its migrations make.
        from_migrations: bool,
        functions: Vec<Definition>,
        /// Its tables are as its pending migrations leave them. Only `lint` reads a database so.
        is_migrated: bool,
        /// The app may have tables or views that this dump leaves out.
        may_omit: bool,
        /// Paths, oldest first.
        migrations: Vec<String>,
        /// Domains, composite types, rules and policies.
        others: Vec<Definition>,
        /// What the migrations that the dump lacks will do, in order.
        pending: Vec<PendingChange>,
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

    struct PendingChange {
        /// In words.
        change: String,
        /// The columns, indexes and constraints that it names.
        names: Vec<String>,
        source: Option<Source>,
        /// Or the view, the enum or the like, as the dump calls it.
        table: Option<String>,
    }

    struct EnumType {
        file: Option<Arc<str>>,
        line: u32,
        name: String,
        values: Vec<String>,
    }

    /// Something that is kept as its SQL.
    struct Definition {
        file: Option<Arc<str>>,
        line: u32,
        name: String,
        sql: String,
        table: Option<String>,
    }

    struct View {
        file: Option<Arc<str>>,
        indexes: Vec<Index>,
        line: u32,
        materialized: bool,
        name: String,
        sql: String,
    }

    struct Table {
        charset: Option<String>,
        collation: Option<String>,
        exclusion_constraints: Vec<Exclusion>,
        file: Option<Arc<str>>,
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
        indexes: Vec<Index>,
        name: String,
    }
}

placed!(EnumType, Definition, View, Table);

/// The digits that a migration's file name starts with.
pub(crate) fn migration_version(path: &str) -> &str {
    let file = file_name(path);
    file.split('_').next().unwrap_or(file)
}

impl Connection {
    /// The SQL of its views, functions, triggers and other definitions.
    pub(crate) fn own_sql(&self) -> impl Iterator<Item = &str> {
        let definitions = [&self.functions, &self.triggers, &self.others].into_iter().flatten();
        self.views.iter().map(|view| &*view.sql).chain(definitions.map(|definition| &*definition.sql))
    }

    /// The migrations that the dump lacks: those that it has skipped, and then those that are newer than it.
    pub(crate) fn pending_migrations(&self) -> impl Iterator<Item = &String> {
        let from_version = |version: &str| {
            let is_older = |path: &String| numeric(migration_version(path)) < numeric(version);
            &self.migrations[self.migrations.partition_point(is_older)..]
        };
        let skipped = self
            .skipped_versions
            .iter()
            .filter_map(move |version| from_version(version).first().filter(|path| migration_version(path) == version));
        let newer = self.version.as_deref().into_iter().flat_map(from_version).filter(|path| self.is_newer(path));
        skipped.chain(newer)
    }

    /// Whether a migration may still change what the tables show.
    pub(crate) fn has_pending_migrations(&self) -> bool {
        !self.is_migrated && self.pending_migrations().next().is_some()
    }

    /// Of a table's name as the dump has it.
    pub(crate) fn pending_on<'a>(&'a self, table: &'a str) -> impl DoubleEndedIterator<Item = &'a PendingChange> {
        self.pending.iter().filter(move |change| change.table.as_deref() == Some(table))
    }

    /// Whether a migration is newer than the dump's version.
    pub(crate) fn is_newer(&self, migration: &str) -> bool {
        self.version.as_ref().is_some_and(|version| numeric(migration_version(migration)) > numeric(version))
    }

    /// Whether its tables are known.
    pub(crate) fn is_read(&self) -> bool {
        self.dump.is_some() || self.from_migrations
    }

    pub(crate) fn at(&self, place: Place) -> Option<Source> {
        place.file.or(self.dump.as_deref()).map(|file| Source::new(file, place.line))
    }
}
