//! PostgreSQL.

use std::ops::ControlFlow;

use futures_util::TryStreamExt;
use itertools::Itertools;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use sqlx::postgres::{PgConnectOptions, PgConnection, PgRow};
use sqlx::{AssertSqlSafe, Column, Connection, Executor, Row, SqlSafeStr, Statement, ValueRef};

use super::driver::{Access, Driver};
use super::server::{ServerSession, unreachable};
use crate::app::Server;
use crate::live::guard::Checked;
use crate::live::objects::Objects;
use crate::live::problem::{Problem, Result};
use crate::live::rows::{Cell, Rows};
use crate::live::stop::Stop;
use crate::live::structure::Structure;
use crate::sql::{Dialect, Engine, quote_string};

const LOOK_UP: &str = include_str!("postgres/look_up.sql");
const DEFINITIONS: &str = include_str!("postgres/definitions.sql");
/// For a superuser, a role that can read all and do nothing else. `"$user"` in the path would then mean that role.
const GIVE_UP_POWERS: &str = "SELECT set_config('search_path', array_to_string(ARRAY(SELECT quote_ident(name) \
    FROM unnest(current_schemas(false)) AS name), ','), true), set_config('role', 'pg_read_all_data', true), \
    set_config('row_security', 'off', true)";

pub(super) struct Postgres {
    session: ServerSession<PgConnection>,
    can_give_up_powers: bool,
}

fn literal(text: &str) -> String {
    quote_string(text, Dialect::Postgres)
}

/// Only a URL makes sqlx look in `.pgpass` for the host and the user that it is given.
fn options(server: &Server) -> Result<PgConnectOptions> {
    let parameters = [
        ("host", server.host.clone()),
        ("port", Some(server.port.to_string())),
        ("user", server.user.clone()),
        ("password", server.password.clone()),
        ("dbname", Some(server.database.clone())),
        ("sslmode", server.tls_mode.clone()),
        ("sslrootcert", server.tls_authority.clone()),
        ("sslcert", server.tls_certificate.clone()),
        ("sslkey", server.tls_key.clone()),
        ("application_name", Some("laranex".into())),
    ];
    let written = |(key, value): (&str, Option<String>)| {
        Some(format!("{key}={}", utf8_percent_encode(&value?, NON_ALPHANUMERIC)))
    };
    let url = format!("postgres:///?{}", parameters.into_iter().filter_map(written).join("&"));
    let mut options: PgConnectOptions = url.parse().map_err(|_| unreachable(&"its sslmode is not known"))?;
    // sqlx would take the socket in PGHOST before the host that it is given.
    if let Some(host) = &server.host {
        options = options.host(host);
    }
    Ok(options)
}

/// A row comes as text.
fn cell(row: &PgRow, position: usize) -> Cell<'_> {
    let value = row.try_get_raw(position).ok().filter(|value| !value.is_null());
    let Some(text) = value.and_then(|value| value.as_str().ok()) else { return Cell::Null };
    match sqlx::TypeInfo::name(row.column(position).type_info()) {
        "BOOL" => Cell::Bool(text == "t"),
        "INT2" | "INT4" | "INT8" | "OID" | "FLOAT4" | "FLOAT8" => Cell::Number(text),
        _ => Cell::Text(text.as_bytes()),
    }
}

fn push(rows: &mut Rows, row: &PgRow) -> ControlFlow<()> {
    if rows.columns.is_empty() {
        rows.set_columns(row.columns().iter().map(Column::name));
    }
    rows.push((0..row.len()).map(|position| cell(row, position)))
}

impl Postgres {
    pub(super) fn open(server: &Server, access: Access, stop: &Stop) -> Result<Self> {
        let mut postgres = Self { session: ServerSession::open(options(server)?, stop)?, can_give_up_powers: false };
        // A change may be one that no transaction can hold, such as an index that is built concurrently.
        let (start, is_local) = if access == Access::Read { ("BEGIN READ ONLY;", true) } else { ("", false) };
        let settings = [
            ("statement_timeout", Some(stop.limit.as_millis().to_string())),
            ("standard_conforming_strings", Some("on".into())),
            ("jit", Some("off".into())),
            ("search_path", server.search_path.clone()),
        ];
        let set = |(name, value): (&str, Option<String>)| {
            // The path comes from the app's files, and is read before strings are known to conform.
            Some(format!("pg_catalog.set_config('{name}', {}, {is_local})", literal(&value?.replace('\\', ""))))
        };
        let facts = postgres.texts(format!(
            "{start} SELECT pg_backend_pid()::text, (current_setting('is_superuser') = 'on' AND \
             current_setting('server_version_num')::int >= 140000)::text, {}",
            settings.into_iter().filter_map(set).join(", ")
        ))?;
        let [process, is_superuser, ..] = &facts[..] else { return Err(Problem::Lost) };
        let cancel = format!("SELECT pg_cancel_backend({})", literal(process));
        postgres.session.canceller = Some(Box::new(|mut other| {
            Box::pin(async move {
                let _ = other.execute(AssertSqlSafe(cancel)).await;
                let _ = other.close().await;
            })
        }));
        postgres.can_give_up_powers = is_superuser == "true";
        Ok(postgres)
    }

    /// Every value that one of our own queries gives, row after row.
    fn texts(&mut self, sql: String) -> Result<Vec<String>> {
        self.session.run(async |connection| {
            let rows = connection.fetch_all(AssertSqlSafe(sql)).await?;
            rows.iter().flat_map(|row| (0..row.len()).map(|position| row.try_get_unchecked(position))).collect()
        })
    }

    /// It is prepared first, and the server prepares nothing but one statement.
    fn run_one(&mut self, sql: String) -> Result<u64> {
        let query = sqlx::query(AssertSqlSafe(sql)).persistent(false);
        self.session.run(async |connection| Ok(query.execute(connection).await?.rows_affected()))
    }

    fn give_up_powers(&mut self, query: &Checked) -> Result<()> {
        if self.can_give_up_powers && !query.needs_own_role {
            self.texts(GIVE_UP_POWERS.into())?;
        }
        Ok(())
    }
}

impl Driver for Postgres {
    fn look_up(&mut self, names: &[String]) -> Result<Objects> {
        let list = format!("ARRAY[{}]::name[]", names.iter().map(|name| literal(name)).join(", "));
        let json = self.texts(LOOK_UP.replace(":names", &list))?.concat();
        serde_json::from_str(&json).map_err(|_| Problem::Lost)
    }

    /// Through a cursor, the server computes no row past those that are fetched.
    fn read(&mut self, query: &Checked, rows: &mut Rows) -> Result<()> {
        self.give_up_powers(query)?;
        self.run_one(format!("DECLARE laranex NO SCROLL CURSOR FOR {}", query.sql))?;
        let fetch = AssertSqlSafe(format!("FETCH {} FROM laranex", rows.limit + 1)).into_sql_str();
        self.session.run(async |connection| {
            let mut stream = connection.fetch(fetch.clone());
            while let Some(row) = stream.try_next().await? {
                if push(rows, &row).is_break() {
                    return Ok(());
                }
            }
            drop(stream);
            if rows.rows.is_empty() {
                rows.set_columns(connection.prepare(fetch).await?.columns().iter().map(Column::name));
            }
            Ok(())
        })
    }

    fn plan(&mut self, query: &Checked, rows: &mut Rows) -> Result<()> {
        self.give_up_powers(query)?;
        let explain = sqlx::query(AssertSqlSafe(format!("EXPLAIN (ANALYZE false) {}", query.sql))).persistent(false);
        let lines = self.session.run(async |connection| explain.fetch_all(connection).await)?;
        let _ = lines.iter().try_for_each(|line| push(rows, line));
        Ok(())
    }

    fn write(&mut self, sql: &str) -> Result<u64> {
        self.run_one(sql.into())
    }

    fn structure(&mut self, versions: &str) -> Result<Structure> {
        let table = Dialect::Postgres.quote(versions);
        let exists = self.texts(format!("SELECT (to_regclass({}) IS NOT NULL)::text", literal(&table)))? == ["true"];
        let versions = if exists { self.texts(format!("SELECT version::text FROM {table}"))? } else { Vec::new() };
        let path = self.texts("SELECT current_setting('search_path')".into())?.concat();
        // With no path, every name is written with its schema, as pg_dump writes it.
        let mut statements =
            self.texts(format!("SET LOCAL search_path = ''; SET LOCAL intervalstyle = postgres; {DEFINITIONS}"))?;
        statements.push(format!("SET search_path TO {path};"));
        Ok(Structure { engine: Engine::Postgres, definitions: statements.join("\n"), versions })
    }
}
