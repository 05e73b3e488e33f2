//! The answer of `rails_join_path`.

use serde::{Serialize, Serializer};

use crate::query::bounds::Omitted;

/// One string in JSON, and a line for each clause at a terminal.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Sql {
    pub clauses: Vec<String>,
}

impl Serialize for Sql {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.clauses.join(" ").serialize(serializer)
    }
}

answers! {
    struct Paths {
        from: String,
        to: String,
        routes: Vec<JoinPath>,
        ?
        message: Option<String>,
        warning: Option<&'static str>,
        omitted: Omitted,
    }

    struct JoinPath {
        hops: Vec<Hop>,
        sql: Sql,
        ?
        active_record: Option<String>,
        default_scopes: Vec<String>,
        warning: Option<String>,
    }

    struct Hop {
        to: String,
        on: String,
        ?
        multiplies_rows: bool,
        unenforced: bool,
    }
}
