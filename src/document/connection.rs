//! One database.

use std::borrow::Cow;
use std::sync::Arc;

use super::{Column, ColumnType, Coverage, Coverages, Driver, Extensions, Feature, State, Table, rails};

entities! {
    struct Connection {
        coverage: Coverages,
        default_schema: Option<String>,
        driver: Option<Driver>,
        #[serde(default, skip_serializing_if = "Extensions::is_absent")]
        extensions: Extensions<rails::Connection>,
        id: String,
        name: String,
        /// Shared with the cache of the dump that they were read from.
        tables: Vec<Arc<Table>>,
    }
}

impl Connection {
    /// The primary database is the same one under any name, so it goes by none.
    pub(crate) fn name_unless_primary(&self) -> Option<&str> {
        (!self.rails().primary).then_some(&self.name)
    }

    pub(crate) fn is_same_database(&self, other: &Self) -> bool {
        self.name_unless_primary() == other.name_unless_primary()
    }

    pub(crate) fn rails(&self) -> &rails::Connection {
        &self.extensions.rails
    }

    pub(crate) fn driver_name(&self) -> Option<&str> {
        self.driver.as_ref().map(AsRef::as_ref)
    }

    pub(crate) fn is_mysql(&self) -> bool {
        self.driver.as_ref().is_some_and(Driver::is_mysql)
    }

    pub(crate) fn is_sqlite(&self) -> bool {
        self.driver == Some(Driver::Sqlite)
    }

    pub(crate) fn is_postgresql(&self) -> bool {
        self.driver == Some(Driver::Postgresql)
    }

    pub(crate) fn type_of<'a>(&self, column: &'a Column) -> ColumnType<'a> {
        ColumnType::of(column, self.driver.as_ref())
    }

    /// What was read of the database itself, or else of its declaration.
    pub(crate) fn coverage(&self) -> Option<&Coverage> {
        self.coverage.database.as_ref().or(self.coverage.declared.as_ref())
    }

    /// The schemas that were read. Nothing where the database has none.
    pub(crate) fn listed_schemas(&self) -> Option<&[String]> {
        self.coverage()?.schemas.as_deref()
    }

    pub(crate) fn covers(&self, feature: Feature) -> bool {
        self.coverage().and_then(|coverage| coverage.features.get(&feature)).is_some_and(|state| state.is_whole())
    }

    /// Whether every model was found, and all that each declares was read.
    pub(crate) fn covers_declarations(&self) -> bool {
        self.covers(Feature::Models) && self.covers(Feature::Relationships)
    }

    pub(crate) fn set_coverage(&mut self, feature: Feature, state: State) {
        if let Some(coverage) = &mut self.coverage.declared {
            coverage.features.insert(feature, state);
            coverage.complete = coverage.features.values().all(|state| state.is_whole());
        }
    }

    /// A table's name as Rails and people write it: `users`, or `audit.events` outside the default schema.
    pub(crate) fn name_of<'a>(&self, table: &'a Table) -> Cow<'a, str> {
        match &table.schema {
            Some(schema) if table.schema != self.default_schema => Cow::Owned(format!("{schema}.{}", table.name)),
            _ => Cow::Borrowed(&table.name),
        }
    }
}
