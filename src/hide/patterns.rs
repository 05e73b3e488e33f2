//! The patterns of `hide:`, and which databases, tables and columns they match. Case never counts.

use wildmatch::WildMatch;

use crate::app::HideSettings;
use crate::document::{Connection, without_schema};
use crate::text::casefold;

/// A name in which `*` is any text and `?` one character.
pub(super) struct Glob {
    pub text: String,
    matcher: WildMatch,
}

impl Glob {
    pub(super) fn new(pattern: &str) -> Self {
        let text = casefold(pattern).into_owned();
        Self { matcher: WildMatch::new(&text), text }
    }

    pub(super) fn matches(&self, name: &str) -> bool {
        self.matcher.matches(&casefold(name))
    }
}

/// Whether a pattern says anything about a name beyond its length.
pub(super) fn has_letters(pattern: &str) -> bool {
    pattern.contains(char::is_alphanumeric)
}

/// `users`, `audit.events` or `primary:users`. Views, virtual tables and partitions count as tables.
pub(super) struct TablePattern(Glob);

impl TablePattern {
    pub(super) fn new(pattern: &str) -> Self {
        Self(Glob::new(pattern))
    }

    /// `name` is as [`Connection::name_of`] gives it. A star never reaches into a qualifier that the pattern does
    /// not have: `p*` is not `public.users`.
    pub(super) fn matches(&self, connection: &Connection, name: &str) -> bool {
        let (schema, bare) = match name.split_once('.') {
            Some((schema, bare)) => (Some(schema), bare),
            None => (connection.default_schema.as_deref(), name),
        };
        let in_database = |name: &str| {
            self.0.matches(name)
                || (self.0.text.contains(':') && self.0.matches(&format!("{}:{name}", connection.name)))
        };
        in_database(bare)
            || schema.is_some_and(|schema| self.0.text.contains('.') && in_database(&format!("{schema}.{bare}")))
    }

    /// Without its database.
    pub(super) fn qualified_name(&self) -> &str {
        self.0.text.rsplit(':').next().unwrap_or_default()
    }

    /// Without its database and its schema.
    pub(super) fn name(&self) -> &str {
        without_schema(self.qualified_name())
    }

    pub(super) fn schema(&self) -> Option<&str> {
        self.qualified_name().rsplit_once('.').map(|(schema, _)| schema)
    }
}

/// A table, a dot and a column.
pub(super) struct ColumnPattern {
    pub table: TablePattern,
    pub column: Glob,
}

/// The settings refuse a pattern for columns that has no dot.
pub(super) fn split_column(pattern: &str) -> (&str, &str) {
    pattern.rsplit_once('.').unwrap_or(("*", pattern))
}

impl ColumnPattern {
    pub(super) fn new(pattern: &str) -> Self {
        let (table, column) = split_column(pattern);
        Self { table: TablePattern::new(table), column: Glob::new(column) }
    }
}

pub(super) struct Patterns {
    pub databases: Vec<Glob>,
    pub tables: Vec<TablePattern>,
    pub columns: Vec<ColumnPattern>,
}

impl Patterns {
    pub(super) fn new(settings: &HideSettings) -> Self {
        Self {
            databases: settings.databases.iter().map(|pattern| Glob::new(pattern)).collect(),
            tables: settings.tables.iter().map(|pattern| TablePattern::new(pattern)).collect(),
            columns: settings.columns.iter().map(|pattern| ColumnPattern::new(pattern)).collect(),
        }
    }

    pub(super) fn hide_database(&self, name: &str) -> bool {
        self.databases.iter().any(|pattern| pattern.matches(name))
    }

    pub(super) fn hide_table(&self, connection: &Connection, name: &str) -> bool {
        self.hide_database(&connection.name) || self.tables.iter().any(|pattern| pattern.matches(connection, name))
    }

    pub(super) fn for_columns_of<'a>(&'a self, connection: &Connection, name: &str) -> Vec<&'a Glob> {
        let own = self.columns.iter().filter(|pattern| pattern.table.matches(connection, name));
        own.map(|pattern| &pattern.column).collect()
    }
}

/// The names of all in a database that a pattern for tables may match, but for its tables.
pub(super) fn other_relations(connection: &Connection) -> impl Iterator<Item = &String> {
    let rails = connection.rails();
    let partitions = connection.tables.iter().flat_map(|table| &table.rails().partitions);
    (rails.views.iter().map(|view| &view.name))
        .chain(rails.virtual_tables.iter().map(|table| &table.name))
        .chain(partitions.map(|partition| &partition.name))
        .chain(&rails.unread)
}
