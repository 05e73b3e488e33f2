//! Column types, in the one spelling that both dump formats come to.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;
use sqlparser::tokenizer::Token;

use super::cursor::{self, Cursor};
use super::dialect::{Dialect, quote_string};
use super::error::Parsed;
use super::name::Name;
use crate::text::rows;

#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Type {
    /// `character varying`, `timestamp with time zone`, `audit.level`. Empty for an untyped SQLite column.
    pub base: String,
    /// What is in the parentheses.
    pub arguments: Option<String>,
    /// Of MySQL's `enum(…)`.
    pub values: Option<Vec<String>>,
    pub unsigned: bool,
    pub zerofill: bool,
    pub dimensions: usize,
}

impl std::fmt::Display for Type {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.text())
    }
}

impl Type {
    pub(crate) fn parse(text: &str, dialect: Dialect) -> Parsed<Self> {
        cursor::read(text, dialect, |cursor| Self::read(cursor, |_| false))
    }

    pub(crate) fn text(&self) -> String {
        let mut text = match &self.arguments {
            Some(arguments) => {
                let (name, zone) = self.base.split_at(self.base.find(" with").unwrap_or(self.base.len()));
                [name, "(", arguments, ")", zone].concat()
            }
            None => self.base.clone(),
        };
        text += if self.unsigned { " unsigned" } else { "" };
        text += if self.zerofill { " zerofill" } else { "" };
        text + &"[]".repeat(self.dimensions)
    }

    /// A user's type as PostgreSQL names it, without the default schema.
    pub(crate) fn name_text(name: &Name) -> String {
        let is_plain = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '_';
        let part =
            |part: &String| if part.chars().all(is_plain) { part.clone() } else { Dialect::Postgres.quote(part) };
        match name.schema.as_ref().filter(|schema| !matches!(schema.as_str(), "public" | "pg_catalog")) {
            Some(schema) => format!("{}.{}", part(schema), part(&name.name)),
            None => part(&name.name),
        }
    }

    /// Reads a type, up to where `stop` holds.
    pub(crate) fn read(cursor: &mut Cursor, stop: impl Fn(&Cursor) -> bool) -> Parsed<Self> {
        let mut found = Self::default();
        while !cursor.is_empty() && !stop(cursor) {
            if cursor.at(&Token::LParen) && found.arguments.is_none() {
                found.read_arguments(cursor)?;
            } else if cursor.at(&Token::LBracket) {
                cursor.step();
                found.dimensions += 1;
            } else if found.base.is_empty() && cursor.dialect == Dialect::Postgres {
                found.base = Self::name_text(&cursor.name()?);
            } else if found.base.is_empty() && cursor.dialect == Dialect::Unknown {
                found.base = cursor.name()?.to_string().to_ascii_lowercase();
            } else if cursor.dialect == Dialect::MySql
                && let Some(word) = cursor.eat_any(&["UNSIGNED", "ZEROFILL", "SIGNED"])
            {
                found.unsigned |= word != "SIGNED";
                found.zerofill |= word == "ZEROFILL";
            } else if cursor.dialect == Dialect::Postgres && cursor.eat("ARRAY") {
                found.dimensions += usize::from(!cursor.at(&Token::LBracket));
            } else if found.base.is_empty() || cursor.dialect == Dialect::Sqlite || cursor.at_any(LATER_WORDS) {
                found.base += if found.base.is_empty() { "" } else { " " };
                found.base += &cursor.identifier()?.to_ascii_lowercase();
            } else {
                return cursor.expected("the end of the type");
            }
        }
        Ok(found.canonical(cursor.dialect))
    }

    fn read_arguments(&mut self, cursor: &mut Cursor) -> Parsed<()> {
        let dialect = cursor.dialect;
        let items = cursor.group()?.items();
        let items: Vec<String> = if dialect == Dialect::MySql && matches!(&*self.base, "enum" | "set") {
            let values = items.map(|mut item| item.string()).collect::<Parsed<Vec<_>>>()?;
            let quoted = values.iter().map(|value| quote_string(value, dialect)).collect();
            self.values = (self.base == "enum").then_some(values);
            quoted
        } else {
            items.map(|item| item.text().into()).collect()
        };
        self.arguments = Some(items.join(","));
        Ok(())
    }

    /// Takes the database's own spelling.
    pub(crate) fn canonical(mut self, dialect: Dialect) -> Self {
        if let Some(name) = own_spelling(&self.base, dialect) {
            self.base = name.into();
        }
        match (dialect, &*self.base, self.arguments.as_deref()) {
            (Dialect::MySql, "tinyint", Some("1")) => {}
            (Dialect::MySql, "bool" | "boolean", _) => {
                self.base = "tinyint".into();
                self.arguments = Some("1".into());
            }
            // A display width limits nothing, and MySQL 8 no longer reports one.
            (Dialect::MySql, "tinyint" | "smallint" | "mediumint" | "int" | "bigint" | "year", _) if !self.zerofill => {
                self.arguments = None;
            }
            (Dialect::MySql, "decimal", None) => self.arguments = Some("10,0".into()),
            (Dialect::MySql, "datetime" | "time" | "timestamp", Some("0")) => self.arguments = None,
            (Dialect::MySql, "decimal", Some(digits)) | (Dialect::Postgres, "numeric", Some(digits))
                if !digits.contains(',') =>
            {
                self.arguments = Some(format!("{digits},0"));
            }
            (Dialect::Postgres, "double precision", Some(bits)) => {
                if bits.parse().is_ok_and(|bits: u8| bits <= 24) {
                    self.base = "real".into();
                }
                self.arguments = None;
            }
            (Dialect::Postgres, "character" | "bit", None) => self.arguments = Some("1".into()),
            _ => {}
        }
        self
    }

    /// Turns a PostgreSQL serial into its integer, and tells whether it was one.
    pub(crate) fn take_serial(&mut self) -> bool {
        self.base = match &*self.base {
            "smallserial" | "serial2" => "smallint",
            "serial" | "serial4" => "integer",
            "bigserial" | "serial8" => "bigint",
            _ => return false,
        }
        .into();
        true
    }

    /// On MySQL.
    pub(crate) fn has_charset(&self) -> bool {
        self.base.ends_with("text") || matches!(&*self.base, "char" | "varchar" | "enum" | "set")
    }

    /// MySQL's types whose values are kept outside the row.
    pub(crate) fn is_large(&self) -> bool {
        self.base.ends_with("text") || self.base.ends_with("blob")
    }

    pub(crate) fn is_number(&self) -> bool {
        let base = &*self.base;
        let integer = matches!(base, "tinyint" | "smallint" | "mediumint" | "int" | "integer" | "bigint");
        let fraction = matches!(base, "numeric" | "decimal" | "float" | "real" | "double" | "double precision");
        self.dimensions == 0 && (integer || fraction)
    }
}

/// The name that a database reports for a type that is written another way.
fn own_spelling(written: &str, dialect: Dialect) -> Option<&'static str> {
    static SYNONYMS: LazyLock<FxHashMap<(Dialect, &str), &str>> = LazyLock::new(|| {
        let table = rows(include_str!("../../grammars/sql_types.tsv"));
        table.map(|[driver, spelling, name]| ((Dialect::of_driver(Some(driver)), spelling), name)).collect()
    });
    let synonyms: &FxHashMap<(Dialect, &str), &'static str> = &SYNONYMS;
    synonyms.get(&(dialect, written)).copied()
}

/// The words that can follow the first in a type's name.
const LATER_WORDS: &[&str] = &[
    "VARYING",
    "PRECISION",
    "WITH",
    "WITHOUT",
    "TIME",
    "ZONE",
    "YEAR",
    "MONTH",
    "DAY",
    "HOUR",
    "MINUTE",
    "SECOND",
    "TO",
    "CHAR",
    "CHARACTER",
    "VARCHAR",
];

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn types_take_the_databases_spelling() {
        for (dialect, written, read) in [
            (Dialect::Postgres, "TIMESTAMP (3)", "timestamp(3) without time zone"),
            (Dialect::Postgres, "public.geometry(Point, 4326)[]", "geometry(Point,4326)[]"),
            (Dialect::Postgres, r#"audit."Level""#, r#"audit."Level""#),
            (Dialect::Postgres, "decimal(8)", "numeric(8,0)"),
            (Dialect::MySql, "int(10) unsigned", "int unsigned"),
            (Dialect::MySql, r"enum('a, b', 'it\'s')", "enum('a, b','it''s')"),
            (Dialect::Sqlite, "UNSIGNED BIG INT", "unsigned big int"),
        ] {
            assert_eq!(Type::parse(written, dialect).unwrap().text(), read);
        }
    }
}
