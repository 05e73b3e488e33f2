//! Where a database is, and how to log in to it.

use std::path::PathBuf;

use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};

use crate::sql::Dialect;

/// What parts a target, so that no two addresses give the same one.
const SEPARATORS: &AsciiSet = &CONTROLS.add(b'%').add(b'@').add(b':').add(b'/').add(b'?').add(b' ');

/// It holds a password, and so has no `Debug`.
#[derive(Clone, PartialEq)]
pub(crate) enum Address {
    Postgres(Server),
    /// MariaDB too.
    MySql(Server),
    /// By its real path.
    Sqlite(PathBuf),
}

#[derive(Clone, PartialEq)]
pub(crate) struct Server {
    /// A name, an address, or the path of a socket or of PostgreSQL's folder of sockets. Nothing for the usual socket.
    pub host: Option<String>,
    pub port: u16,
    /// Nothing for the client's default.
    pub user: Option<String>,
    pub password: Option<String>,
    pub database: String,
    pub search_path: Option<String>,
    pub tls_mode: Option<String>,
    pub tls_authority: Option<String>,
    pub tls_certificate: Option<String>,
    pub tls_key: Option<String>,
}

impl Address {
    pub(crate) fn dialect(&self) -> Dialect {
        match self {
            Self::Postgres(_) => Dialect::Postgres,
            Self::MySql(_) => Dialect::MySql,
            Self::Sqlite(_) => Dialect::Sqlite,
        }
    }

    /// All but the password: what a person is shown, and what a grant is pinned to.
    pub(crate) fn target(&self) -> String {
        match self {
            Self::Postgres(server) => format!("postgresql://{}", server.target()),
            Self::MySql(server) => format!("mysql://{}", server.target()),
            Self::Sqlite(path) => format!("sqlite3:{}", path.display()),
        }
    }
}

impl Server {
    fn target(&self) -> String {
        let escaped = |text: &str| utf8_percent_encode(text, SEPARATORS).to_string();
        let user = self.user.as_deref().map(|user| escaped(user) + "@").unwrap_or_default();
        let host = match self.host.as_deref() {
            None => "[local socket]".into(),
            Some(host) if host.contains(['/', ':']) => format!("[{}]", host.replace(['[', ']'], "")),
            Some(host) => escaped(host),
        };
        let tls = self.tls_mode.as_deref().map(|mode| format!("?sslmode={}", escaped(mode))).unwrap_or_default();
        format!("{user}{host}:{}/{}{tls}", self.port, escaped(&self.database))
    }
}
