//! The lines of the app's code that use a table or a column.

use super::answer::Impact;
use crate::code::{Code, Subject};
use crate::document::Connection;

const HOW_CODE_IS_SEARCHED: &str = "A likely use needs a look. Names that are put together at run time, JavaScript and \
                                    YAML are not searched.";

pub(super) fn add(code: &Code, connection: &Connection, impact: &mut Impact) {
    let subject =
        Subject { database: connection.name_unless_primary(), table: &impact.table, column: impact.column.as_deref() };
    let (found, in_tests) = code.uses_and_tests(subject);
    impact.note = HOW_CODE_IS_SEARCHED;
    impact.code = found.uses;
    impact.ruled_out = Some(found.ruled_out);
    impact.undecided = found.undecided;
    impact.unread = found.unread;
    impact.in_tests = in_tests;
}
