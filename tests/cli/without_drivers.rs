//! The binary that `--no-default-features` gives.

use crate::app::{App, BINARY};

#[test]
fn it_says_that_it_cannot_connect() {
    let app = App::shop();
    for command in ["drift", "connect --level read"] {
        let config = tempfile::tempdir().unwrap();
        let run =
            crate::app::Run::of(app.command(BINARY).args(command.split(' ')).env("XDG_CONFIG_HOME", config.path()));
        run.exits(2).notes(&["built without its live feature"]);
    }
}

#[test]
fn it_holds_no_driver() {
    let binary = std::fs::read(BINARY).unwrap();
    for sign in ["SCRAM-SHA-256", "mysql_native_password", "SQLite format 3"] {
        assert!(memchr::memmem::find(&binary, sign.as_bytes()).is_none(), "{sign}");
    }
}
