//! What a schema statement means depends on the database, the version of Rails and the app's settings.

use crate::app::{Config, Version};
use crate::sql::{Dialect, Engine, Name};

pub(crate) struct Context<'a> {
    pub engine: Option<Engine>,
    pub config: &'a Config,
    /// The Rails whose defaults hold.
    pub rules: Version,
    /// The file says which, as in `Schema[7.1]`, and so is not loaded by whichever Rails is running.
    pub states_rules: bool,
    /// The Rails that runs the call. A dump does not say, and is taken to be run by the Rails of its rules.
    pub running: Version,
    /// A dump says what the database has. A migration says what it wants, and Rails may ignore or refuse that.
    pub is_migration: bool,
}

impl Context<'_> {
    pub(crate) fn dialect(&self) -> Dialect {
        Dialect::of(self.engine)
    }

    /// A name with its schema, where the database has schemas.
    pub(crate) fn name(&self, written: &str) -> Name {
        let unquoted = |part: &str| part.trim_matches('"').to_owned();
        match written.split_once('.') {
            Some((schema, name)) if self.dialect().has_schemas() && !schema.is_empty() && !name.is_empty() => {
                Name { schema: Some(unquoted(schema)), name: unquoted(name) }
            }
            _ => Name::bare(written),
        }
    }

    /// Statements name a table without the app's prefix and suffix, and running them puts those back.
    pub(crate) fn table_name(&self, written: &str) -> Name {
        let name = self.name(written);
        Name { name: [&*self.config.table_name_prefix, &name.name, &self.config.table_name_suffix].concat(), ..name }
    }

    /// Whether the call is a migration's, on a database for which we know what Rails ignores and refuses.
    pub(crate) fn is_strict(&self) -> bool {
        self.is_migration && self.dialect() != Dialect::Unknown
    }

    /// The type of an implicit id, and of a reference to one.
    pub(super) fn reference_type(&self) -> &'static str {
        if self.rules >= Version(5, 1) && self.dialect() != Dialect::Sqlite { "bigint" } else { "integer" }
    }
}
