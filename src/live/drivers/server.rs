//! What PostgreSQL and MySQL share: one connection, on which no wait outlasts the call.

use std::pin::pin;
use std::time::Duration;

use sqlx::{ConnectOptions, Connection};
use tokio::runtime::Runtime;
use tokio::time::timeout;

use crate::limits::CONNECT_TIME;
use crate::live::problem::{About, Complaint, Obstacle, Problem, Result};
use crate::live::stop::Stop;

/// How often a wait looks whether it must end.
const POLL_INTERVAL: Duration = Duration::from_millis(20);
/// For saying goodbye, and for stopping a query.
const CLOSE_TIMEOUT: Duration = Duration::from_secs(3);

pub(super) struct ServerSession<C: Connection> {
    /// Only nothing while it is dropped.
    connection: Option<C>,
    options: C::Options,
    pub stop: Stop,
    /// What a second connection sends to stop this one's query.
    pub canceller: Option<Canceller<C>>,
    /// The server may still be at work on the last statement.
    pub is_busy: bool,
    runtime: Runtime,
}

pub(super) type Canceller<C> = Box<dyn FnOnce(C) -> futures_util::future::BoxFuture<'static, ()>>;

fn wait<T>(runtime: &Runtime, stop: &Stop, work: impl Future<Output = T>) -> Result<T> {
    runtime.block_on(async {
        let mut work = pin!(work);
        loop {
            stop.check()?;
            if let Ok(done) = timeout(POLL_INTERVAL, &mut work).await {
                return Ok(done);
            }
        }
    })
}

pub(super) fn unreachable(cause: &dyn std::fmt::Display) -> Problem {
    Problem::NoConnection(Obstacle::Unreachable, cause.to_string())
}

fn state_of(error: &sqlx::Error) -> String {
    error.as_database_error().and_then(sqlx::error::DatabaseError::code).unwrap_or_default().into_owned()
}

fn mysql_number(error: &sqlx::Error) -> Option<u16> {
    Some(error.as_database_error()?.try_downcast_ref::<sqlx::mysql::MySqlDatabaseError>()?.number())
}

fn obstacle(error: &sqlx::Error) -> Problem {
    let obstacle = match (&*state_of(error), mysql_number(error)) {
        ("3D000", _) | (_, Some(1049)) => Obstacle::NoSuchDatabase,
        ("28000" | "28P01" | "42501", _) | (_, Some(1044 | 1130)) => Obstacle::LoginRefused,
        _ => Obstacle::Unreachable,
    };
    let cause = error.as_database_error().map_or_else(|| error.to_string(), |own| own.message().into());
    Problem::NoConnection(obstacle, cause)
}

impl<C: Connection> ServerSession<C> {
    pub(super) fn open(options: C::Options, stop: &Stop) -> Result<Self> {
        let runtime =
            tokio::runtime::Builder::new_current_thread().enable_all().build().map_err(|cause| unreachable(&cause))?;
        let connected = wait(&runtime, stop, async { timeout(CONNECT_TIME, options.connect()).await })?;
        let connection =
            connected.map_err(|_| unreachable(&"it does not answer"))?.map_err(|error| obstacle(&error))?;
        Ok(Self { connection: Some(connection), options, stop: stop.clone(), canceller: None, is_busy: false, runtime })
    }

    pub(super) fn run<T>(&mut self, work: impl AsyncFnOnce(&mut C) -> sqlx::Result<T>) -> Result<T> {
        let connection = self.connection.as_mut().ok_or(Problem::Lost)?;
        self.is_busy = true;
        let outcome = wait(&self.runtime, &self.stop, work(connection))?;
        self.is_busy = false;
        outcome.map_err(|error| self.problem(&error))
    }

    fn problem(&self, error: &sqlx::Error) -> Problem {
        let Some(complaint) = error.as_database_error() else { return Problem::Lost };
        let code = state_of(error);
        let about = match (&*code, mysql_number(error)) {
            // The server's own limit, which is the call's.
            ("57014", _) | (_, Some(1969 | 3024)) if self.stop.check().is_err() => {
                return Problem::TimedOut(self.stop.limit);
            }
            ("57P01" | "57P02", _) | (_, Some(1053 | 1927)) => return Problem::Lost,
            ("42P01" | "42703" | "42704" | "42S02" | "42S22", _) => About::UnknownName,
            // MySQL's text then names the user and the host.
            (_, Some(1044 | 1142 | 1143 | 1227 | 1370 | 1449)) => {
                let message = Some("the connection's user may not do that".into());
                return Problem::Server(Complaint { about: About::Statement, code, message });
            }
            (state, _) if ["0A", "25", "42", "57"].iter().any(|class| state.starts_with(class)) => About::Statement,
            // An ambiguous column, a misplaced aggregate, a subquery without an alias, or a wrong number of columns.
            (_, Some(1052 | 1111 | 1222 | 1241 | 1242 | 1248)) => About::Statement,
            _ => About::Values,
        };
        Problem::Server(Complaint { about, code, message: Some(complaint.message().into()) })
    }
}

impl<C: Connection> Drop for ServerSession<C> {
    fn drop(&mut self) {
        let (connection, canceller) = (self.connection.take(), self.canceller.take().filter(|_| self.is_busy));
        let parting = async {
            match (canceller, connection) {
                (Some(cancel), _still_open) => cancel(self.options.connect().await.ok()?).await,
                (None, connection) => connection?.close().await.ok()?,
            }
            Some(())
        };
        let _ = self.runtime.block_on(async { timeout(CLOSE_TIMEOUT, parting).await });
    }
}
