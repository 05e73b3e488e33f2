//! The databases that we tell apart, and the SQL that each speaks.

use sqlparser::dialect::{GenericDialect, MySqlDialect, PostgreSqlDialect, SQLiteDialect};

/// The databases whose adapters we know, spelled as in `grammars/` and as a document's driver.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, strum::Display, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
pub(crate) enum Engine {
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
    pub(crate) fn of(engine: Option<Engine>) -> Self {
        match engine {
            Some(Engine::Postgres) => Self::Postgres,
            Some(Engine::MySql | Engine::MariaDb) => Self::MySql,
            Some(Engine::Sqlite) => Self::Sqlite,
            Some(Engine::SqlServer | Engine::Oracle | Engine::ClickHouse) | None => Self::Unknown,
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

    /// Whether the names of columns, indexes and constraints match in any case. Most databases' do.
    pub(crate) fn ignores_case(self) -> bool {
        self != Self::Postgres
    }

    /// A name in the one case in which it is compared.
    pub(crate) fn fold(self, name: &str) -> String {
        if self.ignores_case() { name.to_lowercase() } else { name.into() }
    }

    pub(crate) fn is_same_name(self, a: &str, b: &str) -> bool {
        if self.ignores_case() { a.eq_ignore_ascii_case(b) } else { a == b }
    }

    /// An identifier that is safe in any statement.
    pub(crate) fn quote(self, name: &str) -> String {
        let quote = if self == Self::MySql { "`" } else { "\"" };
        format!("{quote}{}{quote}", name.replace(quote, &quote.repeat(2)))
    }
}

pub(crate) fn quote_string(text: &str, dialect: Dialect) -> String {
    let text = text.replace('\'', "''");
    format!("'{}'", if dialect == Dialect::MySql { text.replace('\\', "\\\\") } else { text })
}

/// A name as PostgreSQL writes it: in quotes only where it needs them.
pub(super) fn postgres_identifier(name: &str) -> String {
    const KEYWORDS: &str = include_str!("../../grammars/postgresql_keywords.txt");
    let is_plain = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '_';
    let needs_quotes = !name.chars().all(is_plain)
        || name.starts_with(|c: char| c.is_ascii_digit())
        || KEYWORDS.lines().any(|keyword| keyword == name);
    if needs_quotes { Dialect::Postgres.quote(name) } else { name.into() }
}
