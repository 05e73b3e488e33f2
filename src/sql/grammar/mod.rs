//! One DDL grammar for the three dialects. This file tells statements apart.

mod columns;
mod keys;
mod objects;
mod tables;

use sqlparser::tokenizer::Token;

use super::cursor::{self, Cursor, Parsed};
use super::{Dialect, KeyPart, Name, Piece, Statement, TableOptions, Target, split};

/// Statements that say nothing about what we keep, by their first words.
const SILENT: &[&str] = &[
    "CREATE SEQUENCE",
    "ALTER SEQUENCE",
    "CREATE UNLOGGED SEQUENCE",
    "GRANT",
    "REVOKE",
    "BEGIN",
    "COMMIT",
    "END",
    "START TRANSACTION",
    "USE",
    "LOCK",
    "UNLOCK",
    "PRAGMA",
    "ANALYZE",
    "VACUUM",
    "REFRESH",
    "RESET",
    "DELETE",
    "UPDATE",
    "SECURITY LABEL",
    "CREATE STATISTICS",
    "CREATE OPERATOR",
    "CREATE CAST",
    "CREATE COLLATION",
    "CREATE TEXT SEARCH",
    "CREATE DATABASE",
    "CREATE SERVER",
    "CREATE USER",
    "CREATE ROLE",
    "CREATE FOREIGN DATA WRAPPER",
    "CREATE LANGUAGE",
    "CREATE PROCEDURAL LANGUAGE",
    "CREATE OR REPLACE PROCEDURAL LANGUAGE",
    "CREATE PUBLICATION",
    "CREATE SUBSCRIPTION",
    "CREATE CONVERSION",
    "CREATE DEFAULT CONVERSION",
    "CREATE ACCESS METHOD",
    "CREATE TRANSFORM",
    "CREATE TABLESPACE",
];

/// The words that start a statement of a dump, when they start a line.
const STARTS: [&str; 4] = ["CREATE ", "ALTER TABLE ", "COMMENT ON ", "INSERT INTO "];

impl<'a> Piece<'a> {
    /// Where a later statement seems to start inside this one, as after a lost quote or semicolon.
    pub(crate) fn swallowed(&self) -> Option<usize> {
        let line_starts = memchr::memchr_iter(b'\n', self.text.as_bytes()).map(|at| at + 1);
        line_starts.into_iter().find(|at| STARTS.iter().any(|start| self.text[*at..].starts_with(start)))
    }

    /// The table that a statement which cannot be read is about.
    pub(crate) fn table(&self, dialect: Dialect) -> Option<Name> {
        let text: &'a str = self.text;
        let (tokens, _) = cursor::tokenize(text, dialect);
        subject(Cursor::new(text, &tokens, 1, dialect))
    }
}

pub(crate) fn parse(piece: &Piece, dialect: Dialect) -> Statement {
    let whole = piece.swallowed().is_none();
    // A third of a dump is sequences, and tokenizing is most of the work.
    if whole && SILENT[..2].iter().any(|start| piece.text.starts_with(start)) {
        return Statement::Silent;
    }
    let text = split::unveil(piece.text, dialect);
    let (tokens, tokenized) = cursor::tokenize(&text, dialect);
    let start = Cursor::new(&text, &tokens, piece.line, dialect);
    // What is kept as text need not tokenize to its end.
    match (statement(&mut { start }), tokenized) {
        (Ok(Statement::Silent), _) if !whole && !start.at_any(&["COMMENT"]) => {
            Statement::Unreadable { table: None, reason: "it runs into the next statement".into() }
        }
        (Ok(statement @ (Statement::Silent | Statement::Definition(_))), _) | (Ok(statement), Ok(())) => statement,
        (_, Err(reason)) | (Err(reason), _) => Statement::Unreadable { table: subject(start), reason },
    }
}

fn subject(mut cursor: Cursor) -> Option<Name> {
    cursor.eat_any(&["CREATE", "ALTER"])?;
    while cursor.eat_any(&["UNLOGGED", "FOREIGN", "UNIQUE"]).is_some() {}
    if cursor.eat_any(&["TABLE", "INDEX"])? == "INDEX" {
        cursor.until(|ahead| ahead.at_any(&["ON"]));
    }
    while cursor.eat_any(&["ON", "IF NOT EXISTS", "IF EXISTS", "ONLY"]).is_some() {}
    cursor.name().ok()
}

fn statement(cursor: &mut Cursor) -> Parsed<Statement> {
    if cursor.eat("ALTER TABLE") || cursor.eat("ALTER FOREIGN TABLE") {
        return tables::alter(cursor);
    }
    if cursor.is_empty() || cursor.at_any(SILENT) {
        return Ok(Statement::Silent);
    }
    if cursor.eat("DROP INDEX") {
        while cursor.eat_any(&["CONCURRENTLY", "IF EXISTS"]).is_some() {}
        let name = cursor.name()?;
        return Ok(Statement::DropIndex { name, table: cursor.eat("ON").then(|| cursor.name()).transpose()? });
    }
    match cursor.eat_any(&[
        "CREATE",
        "COMMENT ON",
        "SET",
        "SELECT",
        "INSERT",
        "DROP TABLE",
        "DROP VIEW",
        "DROP MATERIALIZED VIEW",
        "DROP",
        "ALTER",
    ]) {
        Some("CREATE") => objects::create(cursor),
        Some("COMMENT ON") => comment(cursor),
        Some("SET") if cursor.eat("search_path") => {
            cursor.step();
            let schemas = cursor.items().filter_map(|mut item| item.string().or_else(|_| item.identifier()).ok());
            Ok(Statement::SearchPath(schemas.filter(|s| !matches!(&**s, "" | "$user" | "pg_catalog")).collect()))
        }
        Some("INSERT") => versions(cursor),
        Some("DROP TABLE" | "DROP VIEW" | "DROP MATERIALIZED VIEW") => {
            cursor.eat("IF EXISTS");
            cursor.items().map(|mut item| item.name()).collect::<Parsed<_>>().map(Statement::DropTables)
        }
        // Of what is not a table, dumps only alter the owner and settings.
        Some("ALTER") => {
            cursor.until(|ahead| ahead.at_any(&["RENAME", "ADD VALUE"]));
            cursor.finish().map(|()| Statement::Silent)
        }
        Some(_) => Ok(Statement::Silent),
        None => cursor.expected("a statement that a dump holds"),
    }
}

fn comment(cursor: &mut Cursor) -> Parsed<Statement> {
    let target = match cursor.eat_any(&["TABLE", "FOREIGN TABLE", "COLUMN", "INDEX"]) {
        None => return Ok(Statement::Silent),
        Some("INDEX") => Target::Index(cursor.name()?),
        Some("COLUMN") => {
            let mut path = cursor.path()?;
            let column = path.pop().unwrap_or_default();
            Target::Column(cursor.name_of(path), column)
        }
        Some(_) => Target::Table(cursor.name()?),
    };
    cursor.expect("IS")?;
    let text = if cursor.eat("NULL") { None } else { Some(cursor.string()?) };
    cursor.finish().map(|()| Statement::Comment { target, text })
}

fn versions(cursor: &mut Cursor) -> Parsed<Statement> {
    cursor.eat("INTO");
    if !cursor.name().is_ok_and(|table| table.name.contains("schema_migrations")) {
        return Ok(Statement::Silent);
    }
    cursor.until(|ahead| ahead.at_any(&["VALUES"]));
    cursor.expect("VALUES")?;
    let mut versions = Vec::new();
    while cursor.at(&Token::LParen) {
        let version = cursor.group()?.step().text().trim_matches(['\'', '"']);
        versions.extend(version.bytes().all(|byte| byte.is_ascii_digit()).then(|| version.into()));
        cursor.eat_token(&Token::Comma);
    }
    if !cursor.at_any(&["ON"]) {
        cursor.finish()?;
    }
    Ok(Statement::Versions(versions))
}

/// The parts of an index that `schema.rb` gives as one string of SQL.
pub(crate) fn key_parts(sql: &str, dialect: Dialect) -> Result<Vec<KeyPart>, String> {
    cursor::read(sql, dialect, |cursor| keys::parts(cursor.rest()))
}

/// What follows a table's columns, as `schema.rb` gives it in `options:`.
pub(crate) fn table_options(sql: &str, dialect: Dialect) -> Result<TableOptions, String> {
    cursor::read(sql, dialect, tables::options)
}
