//! The answer of `rails_join_path`.

use crate::query::bounds::Omitted;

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
        sql: String,
        ?
        active_record: Option<String>,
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
