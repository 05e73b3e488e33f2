//! The warning that an answer may be short of something.

use crate::document::{Connection, Diagnostic, Document, Severity, Source};

const DUMP_IS_INCOMPLETE: &str =
    "Not all of the dump could be read, so keys and other parts may be missing; see the diagnostics.";

pub(super) fn dump_warning(document: &Document, connection: &Connection) -> Option<&'static str> {
    let rails = connection.rails();
    let sources = if rails.from_migrations { &rails.migrations[..] } else { rails.dump.as_slice() };
    let is_source = |at: &Source| sources.iter().any(|source| **source == *at.file);
    let is_in_dump = |problem: &Diagnostic| problem.rails().locations.first().is_some_and(is_source);
    let mut problems =
        document.diagnostics.iter().filter(|found| found.is_unread() && found.severity != Severity::Info);
    problems.any(is_in_dump).then_some(DUMP_IS_INCOMPLETE)
}
