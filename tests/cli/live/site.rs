//! An app with a real database of its own, and a user's configuration folder.

use std::fs::File;
use std::io::Write;
use std::os::fd::FromRawFd;
use std::path::PathBuf;
use std::process::Command;
use std::sync::atomic::{AtomicUsize, Ordering};

use crate::app::{App, BINARY, Run};

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Engine {
    Postgresql,
    Mysql,
    Sqlite,
}

pub(super) struct Site {
    pub engine: Engine,
    pub app: App,
    /// Outside the app: the configuration, the server's log and the files that a statement may try for.
    pub outside: tempfile::TempDir,
    pub database: String,
}

impl Engine {
    pub(super) fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }

    /// The server's socket, or its folder.
    pub(super) fn socket(self) -> String {
        std::env::var(format!("LARANEX_TEST_{}", self.name().to_uppercase())).expect("run fixtures/live/test")
    }

    /// As a superuser, through the server's own client.
    fn run(self, database: Option<&str>, sql: &str) -> String {
        let mut script = tempfile::NamedTempFile::new().unwrap();
        script.write_all(sql.as_bytes()).unwrap();
        let mut client = Command::new(if self == Self::Postgresql { "psql" } else { "mariadb" });
        match self {
            Self::Postgresql => client.args(["-XqAt", "-vON_ERROR_STOP=1", "-Upostgres", "-h", &self.socket()]),
            _ => client.args(["--no-defaults", "-N", "-uroot", "-S", &self.socket()]),
        };
        Run::of(client.args(database).stdin(script.reopen().unwrap())).exits(0).out.trim().into()
    }
}

impl Site {
    pub(super) fn empty(engine: Engine) -> Self {
        static SITES: AtomicUsize = AtomicUsize::new(0);
        let database = format!("site_{}_{}", std::process::id(), SITES.fetch_add(1, Ordering::Relaxed));
        let settings = match engine {
            Engine::Postgresql => format!("adapter: postgresql, host: {}, username: postgres", engine.socket()),
            Engine::Mysql => format!("adapter: mysql2, socket: {}", engine.socket()),
            Engine::Sqlite => "adapter: sqlite3".into(),
        };
        let app =
            App::empty().with("config/database.yml", &format!("development: {{ {settings}, database: {database} }}"));
        if engine == Engine::Sqlite {
            app.write(&database, "");
        } else {
            engine.run(None, &format!("CREATE DATABASE {database}"));
        }
        Self { engine, app, outside: tempfile::tempdir().unwrap(), database }
    }

    /// With the tables of `fixtures/live`.
    pub(super) fn shop(engine: Engine) -> Self {
        let site = Self::empty(engine);
        site.load("schema");
        site
    }

    pub(super) fn granted(engine: Engine, level: &str) -> Self {
        let site = Self::shop(engine);
        site.grant(level);
        site
    }

    pub(super) fn load(&self, name: &str) {
        self.run_sql(&std::fs::read_to_string(format!("fixtures/live/{name}.{}.sql", self.engine.name())).unwrap());
    }

    fn sqlite(&self) -> rusqlite::Connection {
        rusqlite::Connection::open(self.app.path(&self.database)).unwrap()
    }

    pub(super) fn run_sql(&self, sql: &str) {
        match self.engine {
            Engine::Sqlite => self.sqlite().execute_batch(sql).unwrap(),
            server => _ = server.run(Some(&self.database), sql),
        }
    }

    pub(super) fn number(&self, sql: &str) -> i64 {
        match self.engine {
            Engine::Sqlite => self.sqlite().query_row(sql, [], |row| row.get(0)).unwrap(),
            server => server.run(Some(&self.database), sql).parse().unwrap(),
        }
    }

    pub(super) fn path(&self, name: &str) -> PathBuf {
        self.outside.path().join(name)
    }

    pub(super) fn command(&self, arguments: &str) -> Command {
        let mut command = self.app.command(BINARY);
        let leads_elsewhere = |name: &String| name.starts_with("PG") || name.ends_with("DATABASE_URL");
        for name in std::env::vars().map(|(name, _)| name).filter(leads_elsewhere) {
            command.env_remove(name);
        }
        command.args(arguments.split(' ')).env("XDG_CONFIG_HOME", self.path("config")).env("HOME", self.outside.path());
        command
    }

    pub(super) fn run(&self, arguments: &str) -> Run {
        Run::of(&mut self.command(arguments))
    }

    pub(super) fn grant(&self, level: &str) {
        at_terminal(self.command(&format!("connect --level {level}")), "yes").exits(0);
    }
}

/// Runs a command at a terminal at which a line is typed. All that the terminal shows is its `err`.
#[expect(unsafe_code, reason = "the standard library cannot open a terminal")]
pub(super) fn at_terminal(mut command: Command, line: &str) -> Run {
    let (mut keyboard, terminal) = unsafe {
        let (mut outer, mut inner) = (0, 0);
        assert_eq!(
            libc::openpty(
                &raw mut outer,
                &raw mut inner,
                std::ptr::null_mut(),
                std::ptr::null_mut(),
                std::ptr::null_mut()
            ),
            0
        );
        libc::fcntl(outer, libc::F_SETFL, libc::O_NONBLOCK);
        (File::from_raw_fd(outer), File::from_raw_fd(inner))
    };
    writeln!(keyboard, "{line}").unwrap();
    let run = Run::of(command.stdin(terminal.try_clone().unwrap()).stderr(terminal.try_clone().unwrap()));
    let mut shown = Vec::new();
    let _ = std::io::Read::read_to_end(&mut keyboard, &mut shown);
    Run { err: String::from_utf8(shown).unwrap(), ..run }
}
