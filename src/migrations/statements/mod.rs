//! What each of Rails' schema statements means for a database as it now is.

use std::fmt;

use super::command::Command;
use super::failures::Failure;
use crate::catalog::{Catalog, Reason};
use crate::dump::statements::{self, Arguments, Context, Statement};
use crate::ruby::Value;

/// Why a command gives no statement.
pub(super) enum Unmade {
    Unread(Reason),
    Raises(Failure),
}

/// Why Rails cannot undo a command.
pub(super) struct Irreversible(String);

pub(super) fn is_statement(method: &str) -> bool {
    matches!(method, "create_table" | "add_column" | "add_index" | "add_reference" | "add_foreign_key")
}

pub(super) fn statement<'a>(context: &'a Context, _: &Catalog, command: &Command) -> Result<Statement<'a>, Unmade> {
    let arguments = Arguments::new(&command.arguments).map_err(Unmade::Unread)?;
    statements::statement(context, &command.method, arguments, command.at.line).map_err(Unmade::Unread)
}

/// Nothing if the command is no question about the database.
pub(super) fn answer(_: &Context, _: &Catalog, command: &Command) -> Option<Value> {
    command.method.ends_with("exists?").then_some(Value::Unknown)
}

/// What a call on the `t` of `change_table` comes to.
pub(super) fn of_table(_table: &Value, _: Command) -> Option<Vec<Command>> {
    None
}

pub(super) fn inverse(command: Command) -> Result<Command, Irreversible> {
    match &*command.method {
        "execute" => Err(Irreversible(command.method)),
        _ => Ok(command),
    }
}

impl Irreversible {
    pub(super) fn fix(&self) -> String {
        "Write `up` and `down` in place of `change`, or put it in `reversible` or `up_only`.".into()
    }
}

/// A whole sentence.
impl fmt::Display for Irreversible {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Rails cannot undo `{}`.", self.0)
    }
}
