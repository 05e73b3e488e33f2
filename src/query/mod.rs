//! Every tool as a pure function from documents and arguments to an answer.

/// A struct of an answer. A field marked `?` is written only when it is set.
macro_rules! answers {
    ($($(#[$meta:meta])* struct $name:ident { $($field:ident: $type:ty,)* $(? $($optional:ident: $optional_type:ty,)+)? })+) => {$(
        $(#[$meta])*
        #[derive(Debug, Clone, Default, PartialEq, serde::Serialize)]
        pub(crate) struct $name {
            $(pub $field: $type,)*
            $($(#[serde(skip_serializing_if = "crate::document::is_default")] pub $optional: $optional_type,)+)?
        }
    )+};
}

mod arguments;
mod bounds;
pub(crate) mod changes;
pub(crate) mod diagnostics;
pub(crate) mod impact;
pub(crate) mod join_path;
pub(crate) mod laranex;
pub(crate) mod lookup;
pub(crate) mod rails_schema;
pub(crate) mod status;
mod tools;

pub(crate) use arguments::Arguments;
pub(crate) use tools::{Tool, offered};

use crate::document::{Category, Connection, Diagnostic, Document, Severity, compact};
use crate::sql::Dialect;

/// What a tool gives: compact JSON, or for the laranex tools' errors, plain text.
#[derive(Debug)]
pub(crate) struct Answer {
    pub text: String,
    pub is_error: bool,
}

impl Answer {
    fn of(value: &impl serde::Serialize) -> Self {
        Self { text: compact(value), is_error: false }
    }
}

answers! {
    /// The error of a `rails_*` tool.
    struct Failure {
        error: String,
        ?
        available_tables: Vec<String>,
        more_available_tables: usize,
        warnings: Vec<rails_schema::Warning>,
    }
}

impl From<String> for Failure {
    fn from(error: String) -> Self {
        Self { error: crate::text::clip(&error, 2_000), ..Self::default() }
    }
}

impl From<crate::Error> for Failure {
    fn from(error: crate::Error) -> Self {
        error.0.into()
    }
}

impl From<Failure> for Answer {
    fn from(failure: Failure) -> Self {
        Self { is_error: true, ..Self::of(&failure) }
    }
}

fn dialect_of(connection: &Connection) -> Dialect {
    Dialect::of_driver(connection.driver_name())
}

/// Why an answer from a database's dump may be short of something.
fn dump_warning(document: &Document, connection: &Connection) -> Option<&'static str> {
    let dump = connection.rails().dump.as_deref();
    let is_unread = |found: &Diagnostic| {
        found.category == Category::Extraction
            && found.severity != Severity::Info
            && found.rails().locations.first().is_some_and(|place| Some(&*place.file) == dump)
    };
    let warning = "Not all of the dump could be read, so keys and other parts may be missing; see the diagnostics.";
    document.diagnostics.iter().any(is_unread).then_some(warning)
}
