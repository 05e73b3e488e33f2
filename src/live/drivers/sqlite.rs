//! SQLite. Its second lock is the file opened read-only, and an authorizer that sees every column that is read.

use std::path::Path;
use std::sync::Arc;

use itertools::Itertools;
use rusqlite::hooks::{AuthAction, AuthContext, Authorization};
use rusqlite::limits::Limit;
use rusqlite::types::ValueRef;
use rusqlite::{Connection, ErrorCode, OpenFlags};

use super::driver::{Access, Driver};
use crate::hide::{HiddenValues, Visibility};
use crate::live::guard::{Checked, Known, is_known};
use crate::live::objects::{Column, Objects, Relation};
use crate::live::problem::{About, Complaint, Obstacle, Problem, Result};
use crate::live::rows::{Cell, Rows};
use crate::live::stop::Stop;
use crate::live::structure::Structure;
use crate::sql::statement::Statement;
use crate::sql::{Dialect, Engine};
use crate::text::mentions;

/// The query runs in this process, and could otherwise ask for a gigabyte with each value.
const VALUE_BYTES: i32 = 64 << 20;
/// Of SQLite's machine, between two looks at the clock.
const STEPS: i32 = 1_000;
const BUSY_TIME: std::time::Duration = std::time::Duration::from_secs(5);

pub(super) struct Sqlite {
    connection: Connection,
    stop: Stop,
}

/// A row of `sqlite_master`.
struct Definition {
    kind: String,
    name: String,
    sql: String,
}

fn authorize(action: AuthAction, hidden: &HiddenValues) -> Authorization {
    let is_listed = |kind, name| is_known(Dialect::Sqlite, kind, name);
    let is_allowed = match action {
        AuthAction::Select | AuthAction::Recursive => true,
        AuthAction::Function { function_name } => !is_listed(Known::ClosedFunction, function_name),
        AuthAction::Pragma { pragma_name, .. } => is_listed(Known::OpenPragma, pragma_name),
        AuthAction::Read { table_name: table, column_name: column } => {
            !is_listed(Known::ClosedCatalog, table)
                && !hidden.hide_table(None, table)
                && hidden.of_column(None, table, column) == Visibility::Shown
        }
        _ => false,
    };
    if is_allowed { Authorization::Allow } else { Authorization::Deny }
}

impl Sqlite {
    pub(super) fn open(path: &Path, access: Access, stop: &Stop) -> Result<Self> {
        let flags =
            if access == Access::Read { OpenFlags::SQLITE_OPEN_READ_ONLY } else { OpenFlags::SQLITE_OPEN_READ_WRITE };
        let open = || {
            let (mut connection, stop) = (Connection::open_with_flags(path, flags)?, stop.clone());
            connection.busy_timeout(BUSY_TIME.min(stop.limit))?;
            connection.set_limit(Limit::SQLITE_LIMIT_LENGTH, VALUE_BYTES)?;
            // As Rails has it. With this, a misspelt column in double quotes is an error and not a string.
            connection.set_db_config(rusqlite::config::DbConfig::SQLITE_DBCONFIG_DQS_DML, false)?;
            connection.pragma_update(None, "foreign_keys", true)?;
            connection.pragma_update(None, "query_only", access == Access::Read)?;
            connection.query_row("SELECT count(*) FROM sqlite_master", [], |_| Ok(()))?;
            connection.progress_handler(STEPS, Some(move || stop.check().is_err()))?;
            Ok(connection)
        };
        let connection =
            open().map_err(|cause: rusqlite::Error| Problem::NoConnection(Obstacle::Unreachable, cause.to_string()))?;
        Ok(Self { connection, stop: stop.clone() })
    }

    fn problem(&self, error: &rusqlite::Error, about: About) -> Problem {
        if let (Some(ErrorCode::OperationInterrupted), Err(stopped)) = (error.sqlite_error_code(), self.stop.check()) {
            return stopped;
        }
        let (code, message) = match error {
            rusqlite::Error::SqlInputError { error, msg, .. } => (error.extended_code.get(), msg.clone()),
            other => (other.sqlite_error().map_or(1, |own| own.extended_code.get()), other.to_string()),
        };
        // SQLite has one code for every mistake in a statement.
        let is_unknown_name = ["no such table", "no such column"].iter().any(|start| message.starts_with(start));
        // A constraint's error names columns and no values, unless a trigger raised it.
        let is_of_constraint = error.sqlite_error_code() == Some(ErrorCode::ConstraintViolation)
            && code != rusqlite::ffi::SQLITE_CONSTRAINT_TRIGGER;
        let about = if is_unknown_name {
            About::UnknownName
        } else if is_of_constraint {
            About::Statement
        } else {
            about
        };
        Problem::Server(Complaint { about, code: code.to_string(), message: Some(message) })
    }

    fn own_query<T>(
        &self,
        sql: &str,
        name: &[&str],
        of_row: impl FnMut(&rusqlite::Row) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>> {
        let rows = self
            .connection
            .prepare(sql)
            .and_then(|mut own| own.query_map(rusqlite::params_from_iter(name), of_row)?.collect());
        rows.map_err(|error| self.problem(&error, About::Statement))
    }

    fn definitions(&self) -> Result<Vec<Definition>> {
        self.own_query("SELECT type, name, sql FROM sqlite_master WHERE sql IS NOT NULL ORDER BY rowid", &[], |row| {
            Ok(Definition { kind: row.get(0)?, name: row.get(1)?, sql: row.get(2)? })
        })
    }

    fn relation(&self, own: &Definition, all: &[Definition]) -> Result<Relation> {
        // 1 is a virtual table's own column, and 2 and 3 are generated ones, whose expression only the table's text has.
        let columns = self.own_query("SELECT name, hidden FROM pragma_table_xinfo(?)", &[&own.name], |row| {
            let (name, kind): (String, u8) = (row.get(0)?, row.get(1)?);
            let expression = (kind > 1).then(|| column_definition(&own.sql, &name));
            Ok(Column { name, is_invisible: kind == 1, expression })
        })?;
        Ok(Relation {
            name: own.name.clone(),
            is_in_path: true,
            query: (own.kind == "view").then(|| own.sql.clone()),
            module: modules_of(&own.name, all),
            columns,
            ..Relation::default()
        })
    }

    fn fetch(&mut self, sql: &str, hidden: Arc<HiddenValues>, rows: &mut Rows) -> Result<()> {
        let authorizer = move |context: AuthContext| authorize(context.action, &hidden);
        self.connection.authorizer(Some(authorizer)).map_err(|_| Problem::Lost)?;
        let mut statement = self.connection.prepare(sql).map_err(|error| self.problem(&error, About::Statement))?;
        rows.set_columns(statement.column_names());
        let (width, mut found) = (statement.column_count(), statement.raw_query());
        while let Some(row) = found.next().map_err(|error| self.problem(&error, About::Values))? {
            let values: Vec<ValueRef> = (0..width).map(|position| row.get_ref_unwrap(position)).collect();
            let digits: Vec<String> = values.iter().map(digits_of).collect();
            if rows.push(values.iter().zip(&digits).map(|(value, digits)| cell(value, digits))).is_break() {
                break;
            }
        }
        Ok(())
    }
}

/// The virtual tables that a table is or serves, and those that they read, as `fts5vocab` reads an index.
fn modules_of(table: &str, all: &[Definition]) -> Option<String> {
    let is_virtual =
        |own: &&Definition| own.sql.get(..14).is_some_and(|start| start.eq_ignore_ascii_case("CREATE VIRTUAL"));
    let is_served =
        |own: &&Definition| table.strip_prefix(&own.name).is_some_and(|rest| rest.is_empty() || rest.starts_with('_'));
    let served = all.iter().filter(is_virtual).filter(is_served).map(|own| &own.sql).join(" ");
    let named = all.iter().filter(is_virtual).filter(|own| is_served(own) || mentions(&served, &own.name));
    Some(named.map(|own| &own.sql).join(" ")).filter(|text| !text.is_empty())
}

fn digits_of(value: &ValueRef) -> String {
    match value {
        ValueRef::Integer(number) => number.to_string(),
        ValueRef::Real(number) => format!("{number:?}"),
        _ => String::new(),
    }
}

fn cell<'a>(value: &ValueRef<'a>, digits: &'a str) -> Cell<'a> {
    match *value {
        ValueRef::Null => Cell::Null,
        ValueRef::Integer(_) | ValueRef::Real(_) => Cell::Number(digits),
        ValueRef::Text(bytes) => Cell::Text(bytes),
        ValueRef::Blob(bytes) => Cell::Bytes(bytes),
    }
}

impl Driver for Sqlite {
    fn look_up(&mut self, names: &[String]) -> Result<Objects> {
        let all = self.definitions()?;
        let named =
            all.iter().filter(|own| matches!(&*own.kind, "table" | "view") && names.contains(&own.name.to_lowercase()));
        Ok(Objects {
            relations: named.map(|own| self.relation(own, &all)).collect::<Result<_>>()?,
            functions: Vec::new(),
        })
    }

    fn read(&mut self, query: &Checked, rows: &mut Rows) -> Result<()> {
        self.fetch(&query.sql, query.hidden.clone(), rows)
    }

    fn plan(&mut self, query: &Checked, rows: &mut Rows) -> Result<()> {
        self.fetch(&format!("EXPLAIN QUERY PLAN {}", query.sql), query.hidden.clone(), rows)
    }

    fn write(&mut self, sql: &str) -> Result<u64> {
        let mut statement = self.connection.prepare(sql).map_err(|error| self.problem(&error, About::Statement))?;
        let mut returned = statement.raw_query();
        while returned.next().map_err(|error| self.problem(&error, About::Values))?.is_some() {}
        Ok(self.connection.changes())
    }

    fn structure(&mut self, versions: &str) -> Result<Structure> {
        let all = self.definitions()?;
        let query = format!("SELECT CAST(version AS text) FROM {}", Dialect::Sqlite.quote(versions));
        let has_versions = all.iter().any(|own| own.name == versions);
        let versions = if has_versions { self.own_query(&query, &[], |row| row.get(0))? } else { Vec::new() };
        let definitions = all.iter().flat_map(|own| [&*own.sql, "\n;\n"]).collect();
        Ok(Structure { engine: Engine::Sqlite, definitions, versions })
    }
}

/// All of the table's text, if the column's own part cannot be told.
fn column_definition(table: &str, column: &str) -> String {
    let statement = Statement::parse(table, Dialect::Sqlite).ok();
    statement.as_ref().and_then(|own| own.column_definition(column)).unwrap_or(table).into()
}
