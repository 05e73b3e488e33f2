//! Enums, schemas, extensions and virtual tables.

use super::call::{Call, Made};
use crate::app::Version;
use crate::catalog::{Action, DropOptions, EnumChange, Kind, Mistake, NewName, Object, Place, Reason};
use crate::dump::statements::{self, Statement};
use crate::migrations::failures::Failure;
use crate::ruby::Value;
use crate::sql::{Dialect, Name};

fn drop(kind: Kind, name: Name, if_exists: bool, cascade: bool) -> Action {
    Action::Drop {
        object: Object::new(kind, name).into(),
        options: DropOptions { if_exists, cascade, ..DropOptions::default() },
    }
}

fn rename(kind: Kind, name: Name, to: &str) -> Vec<Action> {
    vec![Action::Rename { object: Object::new(kind, name).into(), to: NewName::Name(to.into()), if_exists: false }]
}

impl Call<'_> {
    fn as_in_schema_rb(&self) -> Made {
        let Call { context, command, .. } = self;
        let mut arguments = self.arguments()?;
        // Rails ignores what else these are given.
        arguments.options = statements::Options::default();
        match statements::statement(context, &command.method, arguments, command.at.line)? {
            Statement::Actions(actions) => Ok(actions),
            Statement::Table(_) | Statement::Sql { .. } => Err(Reason::unknown_method(&command.method).into()),
        }
    }

    /// Only a table's name takes the app's prefix.
    fn own_name(&self) -> Made<Name> {
        Ok(self.context.name(self.name(0)?))
    }

    /// Rails leaves a type that is already there as it is.
    pub(super) fn create_enum(&self) -> Made {
        if self.catalog.enum_values(&self.own_name()?).is_some() { Ok(Vec::new()) } else { self.as_in_schema_rb() }
    }

    pub(super) fn drop_enum(&self) -> Made {
        Ok(vec![drop(Kind::Type, self.own_name()?, self.arguments()?.options.is("if_exists")?, false)])
    }

    pub(super) fn rename_enum(&self) -> Made {
        let to = match self.arguments()?.options.name("to")? {
            Some(to) => to,
            None => self.name(1)?.into(),
        };
        Ok(rename(Kind::Type, self.own_name()?, &to))
    }

    pub(super) fn add_enum_value(&self) -> Made {
        let mut options = self.arguments()?.options;
        let place = match (options.text("before")?, options.text("after")?) {
            (Some(_), Some(_)) => return Err(self.refuses(Mistake::Together("`before:`", "`after:`"))),
            (before, after) => before.map(Place::Before).or(after.map(Place::After)),
        };
        let value = self.value(1).text().ok_or(Reason::RunTimeValues)?.into();
        let change = EnumChange::AddValue { value, place, if_not_exists: options.is("if_not_exists")? };
        Ok(vec![Action::AlterEnum { name: self.own_name()?, change }])
    }

    pub(super) fn rename_enum_value(&self) -> Made {
        let mut options = self.arguments()?.options;
        // The activerecord-postgres_enum gem takes the two as arguments.
        let mut side = |key, position| match (options.text(key)?, self.value(position).text()) {
            (Some(value), _) => Ok(value),
            (None, Some(value)) => Ok(value.into()),
            (None, None) if self.command.arguments.iter().all(Value::is_known) => {
                Err(self.refuses(Mistake::MissingOption(key)))
            }
            (None, None) => Err(Reason::RunTimeValues.into()),
        };
        let change = EnumChange::RenameValue { from: side("from", 1)?, to: side("to", 2)? };
        Ok(vec![Action::AlterEnum { name: self.own_name()?, change }])
    }

    pub(super) fn create_schema(&self) -> Made {
        let (name, mut options) = (self.name(0)?, self.arguments()?.options);
        let create = Action::CreateSchema(name.into());
        match (options.is("force")?, options.is("if_not_exists")?) {
            (true, true) => Err(self.refuses(Mistake::Together("`force:`", "`if_not_exists:`"))),
            (true, false) => Ok(vec![drop(Kind::Schema, Name::bare(name), true, true), create]),
            (false, false) if self.catalog.has_schema(name) => {
                Err(self.raises(Failure::duplicate(Kind::Schema, None, name), Kind::Schema))
            }
            (false, _) => Ok(vec![create]),
        }
    }

    pub(super) fn drop_schema(&self) -> Made {
        Ok(vec![drop(Kind::Schema, Name::bare(self.name(0)?), self.arguments()?.options.is("if_exists")?, true)])
    }

    pub(super) fn rename_schema(&self) -> Made {
        Ok(rename(Kind::Schema, Name::bare(self.name(0)?), self.name(1)?))
    }

    /// The other adapters do nothing.
    fn has_extensions(&self) -> bool {
        !matches!(self.dialect(), Dialect::MySql | Dialect::Sqlite)
    }

    pub(super) fn enable_extension(&self) -> Made {
        if self.has_extensions() { self.as_in_schema_rb() } else { Ok(Vec::new()) }
    }

    pub(super) fn disable_extension(&self) -> Made {
        let is_forced = self.arguments()?.options.take("force").is_some_and(|force| force.text() == Some("cascade"));
        let cascade = is_forced || self.context.rules < Version(7, 1);
        let name = Name::bare(&self.own_name()?.name);
        Ok(self.has_extensions().then(|| drop(Kind::Extension, name, true, cascade)).into_iter().collect())
    }

    /// The other adapters do nothing, and SQLite's leaves one that is already there.
    pub(super) fn create_virtual_table(&self) -> Made {
        let is_new =
            self.dialect() == Dialect::Sqlite && !self.catalog.has_definition(Kind::VirtualTable, &self.own_name()?);
        if is_new { self.as_in_schema_rb() } else { Ok(Vec::new()) }
    }

    pub(super) fn drop_virtual_table(&self) -> Made {
        let name = self.own_name()?;
        Ok((self.dialect() == Dialect::Sqlite).then(|| drop(Kind::Table, name, false, false)).into_iter().collect())
    }
}
