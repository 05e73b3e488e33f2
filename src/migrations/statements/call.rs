//! One command, with the database that it is sent to.

use crate::app::Version;
use crate::catalog::{Action, Alteration, Catalog, Cause, Change, Kind, Mistake, Reason, Relation};
use crate::dump::statements::{Arguments, Context};
use crate::migrations::command::{Command, Sender};
use crate::migrations::failures::{self, Failure};
use crate::ruby::Value;
use crate::sql::{Dialect, Name};

/// Why a command gives no statement.
pub(in crate::migrations) enum Unmade {
    Unread(Reason),
    Raises(Box<Failure>),
}

pub(super) type Made<T = Vec<Action>> = Result<T, Unmade>;

impl From<Reason> for Unmade {
    fn from(reason: Reason) -> Self {
        Self::Unread(reason)
    }
}

pub(super) struct Call<'a> {
    pub context: &'a Context<'a>,
    pub catalog: &'a Catalog,
    pub command: &'a Command,
}

impl<'a> Call<'a> {
    pub(super) fn dialect(&self) -> Dialect {
        self.context.dialect()
    }

    /// The older rules that a migration's own methods keep. A table's methods go past those, to the connection.
    pub(super) fn own_rules(&self) -> Version {
        if self.command.sender == Sender::Migration { self.context.rules } else { self.context.running }
    }

    pub(super) fn arguments(&self) -> Made<Arguments<'a>> {
        Ok(Arguments::new(&self.command.arguments)?)
    }

    /// As it is given, even if it is a hash. `nil` for one that is not.
    pub(super) fn value(&self, position: usize) -> &'a Value {
        self.command.arguments.get(position).unwrap_or(&Value::Nil)
    }

    pub(super) fn name(&self, position: usize) -> Made<&'a str> {
        let alone = self.command.arguments.get(position..=position).unwrap_or_default();
        Ok(Arguments::new(alone)?.name(0)?)
    }

    /// The names that an argument lists. Nothing if it is `nil`, or is the options.
    pub(super) fn names(&self, position: usize) -> Made<Option<Vec<String>>> {
        match self.value(position) {
            Value::Nil | Value::Hash(_) => Ok(None),
            listed => Ok(Some(listed.texts().ok_or(Reason::RunTimeColumns)?)),
        }
    }

    /// The value that a statement is given, or the `to:` of its `from:` and `to:`.
    pub(super) fn new_value(&self, position: usize) -> &'a Value {
        match self.value(position) {
            Value::Hash(pairs) if is_from_and_to(self.value(position)) => pairs.option("to"),
            other => other,
        }
    }

    /// The table that its first argument names.
    pub(super) fn table_name(&self) -> Made<Name> {
        Ok(self.context.table_name(self.name(0)?))
    }

    /// That table, for a statement that looks into it.
    pub(super) fn table(&self) -> Made<&'a Relation> {
        let name = self.table_name()?;
        self.catalog.table(&name).ok_or_else(|| self.raises(Failure::no_table(self.catalog, &name), Kind::Table))
    }

    /// Whether the database surely has no such table. Rails then finds no index or key on it, and does not raise.
    pub(super) fn lacks_table(&self) -> bool {
        matches!(self.table(), Err(Unmade::Raises(_)))
    }

    /// For when the statement finds nothing of a kind, which may be only because the dump does not show it.
    pub(super) fn raises(&self, failure: Failure, sought: Kind) -> Unmade {
        if failures::is_sure(self.context, self.catalog, &failure) {
            Unmade::Raises(failure.into())
        } else {
            Unmade::Unread(Reason::NotInTheDump(sought))
        }
    }

    pub(super) fn refuses(&self, mistake: Mistake) -> Unmade {
        let table = self.table_name().ok().filter(|_| !self.is_about_no_table());
        Unmade::Raises(Failure::Mistake { table, column: None, mistake }.into())
    }

    fn is_about_no_table(&self) -> bool {
        ["enum", "schema", "extension"].iter().any(|other| self.command.method.contains(other))
    }

    /// From Rails 7.1, a table's methods refuse `if_exists:` and `if_not_exists:`.
    pub(super) fn check_conditions(&self) -> Made<()> {
        let is_checked = self.command.sender != Sender::Migration && self.context.rules >= Version(7, 1);
        let options = self.arguments()?.options;
        match ["if_exists", "if_not_exists"].into_iter().find(|key| is_checked && options.has(key)) {
            Some(key) => Err(self.refuses(Mistake::ConditionInBlock(key))),
            None => Ok(()),
        }
    }

    pub(super) fn alteration(&self, change: Change) -> Alteration {
        Alteration::new(self.command.at.line, change)
    }

    pub(super) fn unread(&self, cause: Cause) -> Alteration {
        self.alteration(Change::Unread(cause.into()))
    }

    pub(super) fn alter(&self, changes: impl IntoIterator<Item = Change>) -> Made {
        self.alter_with(changes.into_iter().map(|change| self.alteration(change)).collect())
    }

    pub(super) fn alter_with(&self, alterations: Vec<Alteration>) -> Made {
        Ok(vec![Action::alter(self.table_name()?, alterations)])
    }

    /// For a change that Rails makes on SQLite by copying the table.
    pub(super) fn alter_or_recreate(&self, alterations: impl IntoIterator<Item = Alteration>) -> Made {
        let mut alterations: Vec<Alteration> = alterations.into_iter().collect();
        if self.dialect() == Dialect::Sqlite {
            // The copy gives the foreign keys that are left other names.
            let drops =
                alterations.iter().take_while(|first| matches!(first.change, Change::DropConstraint { .. })).count();
            alterations.insert(drops, self.alteration(Change::Recreate));
        }
        self.alter_with(alterations)
    }
}

pub(super) fn is_from_and_to(value: &Value) -> bool {
    let Value::Hash(pairs) = value else { return false };
    ["from", "to"].iter().all(|key| pairs.contains_key(&Value::symbol(key)))
}
