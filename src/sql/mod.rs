//! SQL text in; statements, key parts, types and the names that a query uses out.
//!
//! sqlparser's own grammar rejects much of a real dump, and printing its tree changes values. So statements are cut
//! by bytes, tokenized one at a time, and read by a small grammar that slices expressions from the source.

mod cursor;
mod ddl;
mod equivalence;
mod grammar;
mod literal;
mod split;
mod types;
mod usage;

use sqlparser::dialect::{MySqlDialect, PostgreSqlDialect, SQLiteDialect};

pub(crate) use ddl::{
    Change, Column, Constraint, Definition, DefinitionKind, Exclusion, ForeignKey, Index, KeyPart, Name, Rule,
    Statement, TableOptions, Target, Timing,
};
pub(crate) use equivalence::equivalent;
pub(crate) use grammar::{key_parts, parse, table_options};
pub(crate) use literal::{Literal, plain_number, quote_string, unwrap_parentheses};
pub(crate) use split::{Piece, split};
pub(crate) use types::Type;
pub(crate) use usage::{Usage, names_column, usage};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Dialect {
    Postgres,
    /// MariaDB too.
    MySql,
    Sqlite,
}

impl Dialect {
    pub(crate) fn of_driver(driver: Option<&str>) -> Option<Self> {
        match driver? {
            "postgresql" => Some(Self::Postgres),
            "mysql" | "mariadb" => Some(Self::MySql),
            "sqlite" => Some(Self::Sqlite),
            _ => None,
        }
    }

    fn rules(self) -> &'static dyn sqlparser::dialect::Dialect {
        match self {
            Self::Postgres => &PostgreSqlDialect {},
            Self::MySql => &MySqlDialect {},
            Self::Sqlite => &SQLiteDialect {},
        }
    }

    /// An identifier that is safe in any statement.
    pub(crate) fn quote(self, name: &str) -> String {
        let quote = if self == Self::MySql { "`" } else { "\"" };
        format!("{quote}{}{quote}", name.replace(quote, &quote.repeat(2)))
    }
}
