//! The lines of the app's code that use a table or a column.

use super::answer::Impact;
use crate::code::{Code, Subject};

const HOW_CODE_IS_SEARCHED: &str = "A likely use needs a look. Names that are put together at run time, JavaScript and \
                                    YAML are not searched.";

/// Searches the code while `in_schema` finds what else depends on the subject.
pub(super) fn beside(in_schema: impl FnOnce() -> Impact + Send, code: Option<&Code>, subject: Subject) -> Impact {
    let Some(code) = code else { return in_schema() };
    let ((found, in_tests), impact) = rayon::join(|| code.uses_and_tests(subject), in_schema);
    Impact {
        note: HOW_CODE_IS_SEARCHED,
        code: found.uses,
        ruled_out: Some(found.ruled_out),
        undecided: found.undecided,
        unread: found.unread,
        in_tests,
        ..impact
    }
}
