//! The warning that an answer may be short of something.

use crate::document::{Connection, Diagnostic, Document, Severity};

const DUMP_IS_INCOMPLETE: &str =
    "Not all of the dump could be read, so keys and other parts may be missing; see the diagnostics.";

pub(super) fn dump_warning(document: &Document, connection: &Connection) -> Option<&'static str> {
    let dump = connection.rails().dump.as_deref()?;
    let is_in_dump = |problem: &Diagnostic| problem.rails().locations.first().is_some_and(|at| *at.file == *dump);
    let mut problems =
        document.diagnostics.iter().filter(|found| found.is_unread() && found.severity != Severity::Info);
    problems.any(is_in_dump).then_some(DUMP_IS_INCOMPLETE)
}
