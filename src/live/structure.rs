//! What a database says of its own schema.

use crate::sql::Engine;

pub(crate) struct Structure {
    pub engine: Engine,
    /// The statements that would make it, as a dump tool writes them.
    pub definitions: String,
    /// The rows of `schema_migrations`.
    pub versions: Vec<String>,
}
