//! The databases that we tell apart, and the SQL that each speaks.

use sqlparser::dialect::{GenericDialect, MySqlDialect, PostgreSqlDialect, SQLiteDialect};

/// A kind of database server, spelled as in the document and in `grammars/`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, strum::Display, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
pub(crate) enum Driver {
    #[strum(serialize = "postgresql")]
    Postgres,
    MySql,
    MariaDb,
    Sqlite,
    #[strum(serialize = "sqlsrv")]
    SqlServer,
    Oracle,
    ClickHouse,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Dialect {
    Postgres,
    /// MariaDB too.
    MySql,
    Sqlite,
    /// Of any other database, or of one that nothing names. Names and types stay as they are written.
    Unknown,
}

impl Dialect {
    pub(crate) fn of(driver: Option<Driver>) -> Self {
        match driver {
            Some(Driver::Postgres) => Self::Postgres,
            Some(Driver::MySql | Driver::MariaDb) => Self::MySql,
            Some(Driver::Sqlite) => Self::Sqlite,
            Some(Driver::SqlServer | Driver::Oracle | Driver::ClickHouse) | None => Self::Unknown,
        }
    }

    /// Of the driver that a document names.
    pub(crate) fn of_driver(driver: Option<&str>) -> Self {
        Self::of(driver.and_then(|word| word.parse().ok()))
    }

    pub(super) fn rules(self) -> &'static dyn sqlparser::dialect::Dialect {
        match self {
            Self::Postgres => &PostgreSqlDialect {},
            Self::MySql => &MySqlDialect {},
            Self::Sqlite => &SQLiteDialect {},
            Self::Unknown => &GenericDialect {},
        }
    }

    /// In MySQL and SQLite, what stands before a table's name is the database's own name.
    pub(crate) fn has_schemas(self) -> bool {
        matches!(self, Self::Postgres | Self::Unknown)
    }

    /// An identifier that is safe in any statement.
    pub(crate) fn quote(self, name: &str) -> String {
        let quote = if self == Self::MySql { "`" } else { "\"" };
        format!("{quote}{}{quote}", name.replace(quote, &quote.repeat(2)))
    }
}
