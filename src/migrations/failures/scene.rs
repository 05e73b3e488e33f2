//! The database that an action is judged against.

use super::certainty::is_sure;
use super::failure::Failure;
use crate::catalog::{Catalog, Column, Kind, Relation};
use crate::document::rails::migration_version;
use crate::dump::statements::Context;
use crate::sql::{Dialect, Engine, Name};

/// An error is a failure that is sure, so that one which is not hides no other.
pub(super) type Verdict = Result<(), Box<Failure>>;

#[derive(Clone, Copy)]
pub(super) struct Scene<'a> {
    pub context: &'a Context<'a>,
    pub catalog: &'a Catalog,
    /// It is taken for MySQL, though it may be MariaDB.
    pub assumes_mysql: bool,
}

/// MySQL refuses a longer name of any kind.
const MYSQL_NAME_LENGTH: usize = 64;

/// A migration's name starts with its version.
fn is_dump(path: &str) -> bool {
    !migration_version(path).starts_with(|first: char| first.is_ascii_digit())
}

impl<'a> Scene<'a> {
    pub(super) fn new(context: &'a Context<'a>, catalog: &'a Catalog) -> Self {
        Self { context, catalog, assumes_mysql: false }
    }

    pub(super) fn is_on(self, dialect: Dialect) -> bool {
        self.context.dialect() == dialect
    }

    /// Its adapters serve MariaDB too, so only what MariaDB does not dump tells that it is MySQL: a collation, or `json`.
    pub(super) fn is_mysql_itself(self) -> bool {
        let has_own_collation =
            |table: &Relation| table.options.collation.as_ref().is_some_and(|name| name.contains("_0900_"));
        let has_dumped_json = |table: &Relation| {
            table.columns_with_files().any(|(column, file)| column.r#type.base == "json" && is_dump(file))
        };
        self.context.engine == Some(Engine::MySql)
            && (self.assumes_mysql
                || self.catalog.relations().any(|own| has_own_collation(own) || has_dumped_json(own)))
    }

    /// Whether it is the draft of a table that the action creates.
    pub(super) fn is_new(self, table: &Relation) -> bool {
        !self.catalog.table(&table.name).is_some_and(|known| std::ptr::eq(known, table))
    }

    pub(super) fn fails(self, failure: Failure) -> Verdict {
        if is_sure(self.context, self.catalog, &failure) { Err(failure.into()) } else { Ok(()) }
    }

    pub(super) fn fails_if(self, failure: Option<Failure>) -> Verdict {
        failure.map_or(Ok(()), |failure| self.fails(failure))
    }

    /// Nothing if the catalog lacks it and the database may not.
    pub(super) fn table(self, name: &Name) -> Result<Option<&'a Relation>, Box<Failure>> {
        match self.catalog.table(name) {
            None => self.fails(Failure::no_table(self.catalog, name)).map(|()| None),
            found => Ok(found),
        }
    }

    /// Nothing if the catalog lacks it and the database may not.
    pub(super) fn column<'t>(self, table: &'t Relation, name: &str) -> Result<Option<&'t Column>, Box<Failure>> {
        match table.columns.get(name) {
            None if table.lists_columns() => self.fails(Failure::no_column(table, name)).map(|()| None),
            found => Ok(found),
        }
    }

    pub(super) fn check_length(self, kind: Kind, name: &str) -> Verdict {
        let is_too_long = self.is_on(Dialect::MySql) && name.chars().count() > MYSQL_NAME_LENGTH;
        self.fails_if(is_too_long.then(|| Failure::NameTooLong { kind, name: name.into(), limit: MYSQL_NAME_LENGTH }))
    }

    /// Whether the database refuses what would break a foreign key. SQLite minds only if there are rows.
    pub(super) fn guards_foreign_keys(self) -> bool {
        self.is_on(Dialect::Postgres) || (self.is_on(Dialect::MySql) && self.catalog.checks_foreign_keys())
    }
}
