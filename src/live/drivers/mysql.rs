//! MySQL and MariaDB.

use std::path::Path;

use futures_util::TryStreamExt;
use itertools::Itertools;
use sqlx::mysql::{MySqlConnectOptions, MySqlConnection, MySqlRow, MySqlSslMode};
use sqlx::{AssertSqlSafe, Column, Connection, Executor, Row, SqlSafeStr, Statement, TypeInfo};

use super::driver::{Access, Driver};
use super::server::{ServerSession, unreachable};
use crate::app::Server;
use crate::live::guard::Checked;
use crate::live::objects::{self, Objects, Relation};
use crate::live::problem::{Problem, Result};
use crate::live::rows::{Cell, Rows};
use crate::live::stop::Stop;
use crate::live::structure::Structure;
use crate::sql::{Dialect, Engine, quote_string};

/// Where the client libraries of Debian, Homebrew and Fedora look.
const USUAL_SOCKETS: [&str; 3] = ["/run/mysqld/mysqld.sock", "/tmp/mysql.sock", "/var/lib/mysql/mysql.sock"];
/// As strict as Rails, and with none of the modes that change what a quote or a backslash means.
const MODE: &str = "STRICT_ALL_TABLES,NO_AUTO_VALUE_ON_ZERO,NO_ENGINE_SUBSTITUTION";
/// A query that the server refuses from the app is refused here too.
const GROUPING_MODE: &str = "if(find_in_set('ONLY_FULL_GROUP_BY', @@sql_mode), ',ONLY_FULL_GROUP_BY', '')";
/// Each kind of object, and the column in which `SHOW CREATE` gives its statement. In an order that can be read.
const KINDS: [(&str, &str, usize); 6] = [
    (
        "TABLE",
        "SELECT table_name FROM information_schema.tables WHERE table_type NOT IN ('VIEW', 'SEQUENCE') AND table_schema",
        1,
    ),
    ("VIEW", "SELECT table_name FROM information_schema.views WHERE table_schema", 1),
    (
        "FUNCTION",
        "SELECT routine_name FROM information_schema.routines WHERE routine_type = 'FUNCTION' AND routine_schema",
        2,
    ),
    (
        "PROCEDURE",
        "SELECT routine_name FROM information_schema.routines WHERE routine_type = 'PROCEDURE' AND routine_schema",
        2,
    ),
    ("TRIGGER", "SELECT trigger_name FROM information_schema.triggers WHERE trigger_schema", 2),
    ("EVENT", "SELECT event_name FROM information_schema.events WHERE event_schema", 3),
];

pub(super) struct MySql {
    session: ServerSession<MySqlConnection>,
    engine: Engine,
}

/// No one can listen in on a socket, and a handshake takes longer than a query. But there, MySQL 8 wants a password that
/// it has not cached as it is, and sqlx sends it so only inside TLS.
fn tls_on_a_socket(server: &Server) -> MySqlSslMode {
    if server.password.is_some() { MySqlSslMode::Preferred } else { MySqlSslMode::Disabled }
}

fn options(server: &Server) -> Result<MySqlConnectOptions> {
    let mut options = MySqlConnectOptions::new()
        .port(server.port)
        .database(&server.database)
        .pipes_as_concat(false)
        .no_engine_substitution(false);
    let usual_socket = || USUAL_SOCKETS.into_iter().find(|path| Path::new(path).exists());
    options = match server.host.as_deref().or_else(usual_socket) {
        Some(socket) if socket.starts_with('/') => options.socket(socket).ssl_mode(tls_on_a_socket(server)),
        host => options.host(host.unwrap_or("localhost")),
    };
    let mode = server.tls_mode.as_deref().map(|mode| mode.trim_start_matches(':').parse());
    if let Some(mode) = mode.transpose().map_err(|_| unreachable(&"its ssl_mode is not known"))? {
        options = options.ssl_mode(mode);
    }
    options = server.user.iter().fold(options, |options, user| options.username(user));
    options = server.password.iter().fold(options, |options, password| options.password(password));
    options = server.tls_authority.iter().fold(options, MySqlConnectOptions::ssl_ca);
    options = server.tls_certificate.iter().fold(options, MySqlConnectOptions::ssl_client_cert);
    Ok(server.tls_key.iter().fold(options, MySqlConnectOptions::ssl_client_key))
}

fn bytes(row: &MySqlRow, position: usize) -> Option<&[u8]> {
    row.try_get_unchecked::<Option<&[u8]>, _>(position).ok().flatten()
}

/// A row comes as text. A string with a binary collation has a binary type too, so it goes by the bytes.
fn cell(row: &MySqlRow, position: usize) -> Cell<'_> {
    let Some(bytes) = bytes(row, position) else { return Cell::Null };
    let name = row.column(position).type_info().name().trim_end_matches(" UNSIGNED");
    let is_number =
        matches!(name, "BOOLEAN" | "TINYINT" | "SMALLINT" | "MEDIUMINT" | "INT" | "BIGINT" | "FLOAT" | "DOUBLE");
    match std::str::from_utf8(bytes) {
        Ok(digits) if is_number => Cell::Number(digits),
        Ok(text) if !text.contains('\0') && !matches!(name, "BIT" | "GEOMETRY") => Cell::Text(bytes),
        _ => Cell::Bytes(bytes),
    }
}

impl MySql {
    pub(super) fn open(server: &Server, access: Access, stop: &Stop) -> Result<Self> {
        let mut mysql = Self { session: ServerSession::open(options(server)?, stop)?, engine: Engine::MySql };
        let facts = mysql.texts("SELECT CONNECTION_ID(), VERSION()".into())?.concat();
        let [id, version] = &facts[..] else { return Err(Problem::Lost) };
        let kill = format!("KILL QUERY {}", id.parse::<u64>().map_err(|_| Problem::Lost)?);
        mysql.session.canceller = Some(Box::new(|mut other| {
            Box::pin(async move {
                let _ = other.execute(AssertSqlSafe(kill)).await;
                let _ = other.close().await;
            })
        }));
        let time_limit = if version.contains("MariaDB") {
            mysql.engine = Engine::MariaDb;
            format!("max_statement_time = {}", stop.limit.as_secs())
        } else {
            format!("max_execution_time = {}", stop.limit.as_millis())
        };
        // With only the transaction's word TRUNCATE runs, and with only the session's, MariaDB's SET STATEMENT does.
        let start = match access {
            Access::Read => "SET SESSION TRANSACTION READ ONLY; START TRANSACTION READ ONLY",
            Access::Write => "SET SESSION autocommit = 1",
        };
        mysql.texts(format!(
            "SET SESSION sql_mode = concat('{MODE}', {GROUPING_MODE}), sql_select_limit = {}, {time_limit}; {start}",
            u64::MAX
        ))?;
        Ok(mysql)
    }

    /// The rows of one of our own queries. `NULL` is empty.
    fn texts(&mut self, sql: String) -> Result<Vec<Vec<String>>> {
        let rows = self.session.run(async |connection| connection.fetch_all(AssertSqlSafe(sql)).await)?;
        let text = |row: &MySqlRow, position| String::from_utf8_lossy(bytes(row, position).unwrap_or_default()).into();
        Ok(rows.iter().map(|row| (0..row.len()).map(|position| text(row, position)).collect()).collect())
    }

    /// It is prepared first, and the server prepares nothing but one statement.
    fn fetch(&mut self, sql: String, rows: &mut Rows) -> Result<()> {
        let sql = AssertSqlSafe(sql).into_sql_str();
        self.session.run(async |connection| {
            rows.set_columns(connection.prepare(sql.clone()).await?.columns().iter().map(Column::name));
            let mut stream = connection.fetch(sql);
            while let Some(row) = stream.try_next().await? {
                // The columns of a plan are not known until it is made.
                if rows.rows.is_empty() {
                    rows.set_columns(row.columns().iter().map(Column::name));
                }
                if rows.push((0..row.len()).map(|position| cell(&row, position))).is_break() {
                    break;
                }
            }
            Ok(())
        })?;
        // A query's own LIMIT outweighs the session's.
        self.session.is_busy = rows.cut.is_some();
        Ok(())
    }
}

impl Driver for MySql {
    fn look_up(&mut self, names: &[String]) -> Result<Objects> {
        let list = names.iter().map(|name| quote_string(name, Dialect::MySql)).join(", ");
        let among = format!("table_schema = DATABASE() AND LOWER(table_name) IN ({list})");
        let views =
            self.texts(format!("SELECT table_name, view_definition FROM information_schema.views WHERE {among}"))?;
        let columns = self.texts(format!(
            "SELECT table_name, column_name, extra, generation_expression FROM information_schema.columns WHERE {among} \
             ORDER BY BINARY table_name, ordinal_position"
        ))?;
        let column = |row: &Vec<String>| objects::Column {
            name: row[1].clone(),
            is_invisible: row[2].contains("INVISIBLE"),
            expression: Some(row[3].clone()).filter(|text| !text.is_empty()),
        };
        let relation = |rows: &[Vec<String>]| Relation {
            name: rows[0][0].clone(),
            is_in_path: true,
            query: views.iter().find(|view| view[0] == rows[0][0]).map(|view| view[1].clone()),
            columns: rows.iter().map(column).collect(),
            ..Relation::default()
        };
        let stored = self.texts(format!(
            "SELECT LOWER(routine_name) FROM information_schema.routines WHERE routine_type = 'FUNCTION' \
             AND routine_schema = DATABASE() AND LOWER(routine_name) IN ({list})"
        ))?;
        let function = |name| objects::Function { name, is_opaque: true, ..objects::Function::default() };
        Ok(Objects {
            relations: columns.chunk_by(|a, b| a[0] == b[0]).map(relation).collect(),
            functions: stored.into_iter().flatten().map(function).collect(),
        })
    }

    fn read(&mut self, query: &Checked, rows: &mut Rows) -> Result<()> {
        self.texts(format!("SET SESSION sql_select_limit = {}", rows.limit + 1))?;
        self.fetch(query.sql.clone(), rows)
    }

    fn plan(&mut self, query: &Checked, rows: &mut Rows) -> Result<()> {
        // The other formats quote the values of a row that the planner has read.
        self.fetch(format!("EXPLAIN FORMAT=TRADITIONAL {}", query.sql), rows)
    }

    fn write(&mut self, sql: &str) -> Result<u64> {
        let query = sqlx::query(AssertSqlSafe(sql)).persistent(false);
        self.session.run(async |connection| Ok(query.execute(connection).await?.rows_affected()))
    }

    fn structure(&mut self, versions: &str) -> Result<Structure> {
        let mut structure =
            Structure { engine: self.engine, definitions: "DELIMITER ;;\n".into(), versions: Vec::new() };
        for (kind, listing, position) in KINDS {
            for name in self.texts(format!("{listing} = DATABASE() ORDER BY 1"))?.concat() {
                let quoted = Dialect::MySql.quote(&name);
                let shown = self.texts(format!("SHOW CREATE {kind} {quoted}"))?.concat();
                structure.definitions += &format!("{};;\n", shown.get(position).ok_or(Problem::Lost)?);
                if kind == "TABLE" && name == versions {
                    structure.versions = self.texts(format!("SELECT version FROM {quoted}"))?.concat();
                }
            }
        }
        Ok(structure)
    }
}
