//! Whether PostgreSQL has to compute a default for each row.

use crate::catalog::{Catalog, Definition, Kind};
use crate::sql::{self, Dialect, Name};
use crate::text::words;

/// PostgreSQL's own, and those of pgcrypto and uuid-ossp, that give a new value at each call.
const VOLATILE: [&str; 14] = [
    "clock_timestamp",
    "gen_random_bytes",
    "gen_random_uuid",
    "gen_salt",
    "nextval",
    "random",
    "random_normal",
    "timeofday",
    "uuid_generate_v1",
    "uuid_generate_v1mc",
    "uuid_generate_v4",
    "uuid_generate_v7",
    "uuidv4",
    "uuidv7",
];

/// The first volatile function that an expression calls. One that we know nothing of is not counted.
pub(super) fn volatile_function(expression: &str, catalog: &Catalog) -> Option<Name> {
    sql::functions_called(expression, Dialect::Postgres).into_iter().find(|function| {
        VOLATILE.contains(&&*function.name)
            || catalog.definitions_named(Kind::Function, function).into_iter().any(is_volatile)
    })
}

/// A function is volatile unless it says otherwise. But a simple one in SQL is replaced by its body first.
fn is_volatile(function: &Definition) -> bool {
    let words: Vec<String> = words(&function.sql).map(str::to_lowercase).collect();
    let has_any = |wanted: &[&str]| words.iter().any(|word| wanted.contains(&&**word));
    let is_inlined = words.windows(2).any(|pair| pair == ["language", "sql"]) && !has_any(&["from"]);
    !has_any(&["immutable", "stable"]) && (!is_inlined || has_any(&VOLATILE))
}
