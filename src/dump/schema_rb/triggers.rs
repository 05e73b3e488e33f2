//! hairtrigger's `create_trigger(…).on(…).after(…) do … end`.

use itertools::Itertools;

use crate::catalog::{Action, Definition, Kind, Reason};
use crate::dump::statements::{Arguments, Context, Understood};
use crate::ruby::{Closure, Message, Value};
use crate::sql::Name;

/// What the chain has said so far.
pub(super) struct Trigger {
    name: String,
    table: Option<String>,
}

impl Trigger {
    /// The fx gem has a `create_trigger` too, which is given its SQL.
    pub(super) fn begun_by(message: &Message) -> Option<Self> {
        let has_sql = |last: &Value| matches!(last, Value::Hash(options) if !options.option("sql_definition").is_nil());
        if message.method != "create_trigger" || message.arguments.last().is_some_and(has_sql) {
            return None;
        }
        Some(Self { name: Arguments::of(message).ok()?.name(0).unwrap_or("trigger").into(), table: None })
    }

    pub(super) fn after(&self, link: &Message) -> Understood<Self> {
        let table = if link.method == "on" { Some(Arguments::of(link)?.name(0)?.into()) } else { self.table.clone() };
        Ok(Self { name: self.name.clone(), table })
    }

    /// Its definition is the Ruby of the whole chain, without the indentation.
    pub(super) fn define(self, body: &Closure, context: &Context) -> Understood<Action> {
        let table = Some(context.table_name(&self.table.ok_or(Reason::RunTimeName)?));
        let trigger =
            Definition::new(Kind::Trigger, Name::bare(&self.name), body.text().lines().map(str::trim).join("\n"));
        Ok(Action::Define { definition: Definition { table, ..trigger }.into(), or_replace: false })
    }
}
