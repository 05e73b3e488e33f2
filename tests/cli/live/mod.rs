//! Live databases. SQLite is always tested; `fixtures/live/test` starts PostgreSQL and MariaDB, and runs the rest.

/// Makes a test for each engine of an async function that takes one.
macro_rules! on_every_engine {
    ($($test:ident),+ $(,)?) => {$(
        mod $test {
            on_every_engine!(@one $test sqlite Sqlite);
            on_every_engine!(@one $test postgresql Postgresql #[ignore = "needs a server"]);
            on_every_engine!(@one $test mysql Mysql #[ignore = "needs a server"]);
        }
    )+};
    (@one $test:ident $name:ident $engine:ident $(#[$ignored:meta])?) => {
        #[tokio::test]
        $(#[$ignored])?
        async fn $name() {
            super::$test(crate::live::site::Engine::$engine).await;
        }
    };
}

macro_rules! on_every_server {
    ($($test:ident),+ $(,)?) => {$(
        mod $test {
            on_every_engine!(@one $test postgresql Postgresql #[ignore = "needs a server"]);
            on_every_engine!(@one $test mysql Mysql #[ignore = "needs a server"]);
        }
    )+};
}

mod agent;
mod drift;
mod grants;
mod hiding;
mod proposals;
mod queries;
mod servers;
mod site;
