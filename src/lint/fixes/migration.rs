//! A fix, as one line of a migration.

use std::fmt;

use itertools::Itertools;

/// Statements, and what the user must know before running them.
#[derive(Default)]
pub(super) struct Migration {
    statements: Vec<String>,
    caveats: Vec<String>,
}

impl Migration {
    pub(super) fn call(&mut self, method: &str, arguments: &[String]) {
        self.statements.push(format!("{method} {}", arguments.join(", ")));
    }

    pub(super) fn caveat(&mut self, caveat: impl Into<String>) {
        self.caveats.push(caveat.into());
    }

    /// The option that builds or drops an index while writes go on. No transaction may be open then.
    pub(super) fn concurrently(&mut self) -> String {
        self.caveat("in a migration with disable_ddl_transaction!");
        "algorithm: :concurrently".into()
    }
}

impl fmt::Display for Migration {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.statements.join("; "))?;
        if !self.caveats.is_empty() {
            write!(f, " # {}", self.caveats.iter().unique().join("; "))?;
        }
        Ok(())
    }
}
