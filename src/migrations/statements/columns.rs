//! Adding to a table that is there, and removing and renaming its columns.

use super::call::{Call, Made, Unmade};
use super::constraints::KeyQuery;
use super::indexes;
use crate::app::Version;
use crate::catalog::{Action, Alteration, Change, Column, Reason, Rule};
use crate::dump::statements::{self, Arguments, Statement, index_name};
use crate::migrations::command::Sender;
use crate::migrations::failures;
use crate::ruby::Value;
use crate::sql::Dialect;

impl Call<'_> {
    /// What an `add_…` statement does, which does not depend on the database.
    pub(super) fn additions(&self, method: &str, arguments: &[Value]) -> Made<Vec<Alteration>> {
        match statements::statement(self.context, method, Arguments::new(arguments)?, self.command.at.line)? {
            Statement::Table(table) => Ok(table.into_alterations()),
            Statement::Actions(_) | Statement::Sql { .. } => Err(Reason::unknown_method(method).into()),
        }
    }

    pub(super) fn add(&self) -> Made {
        self.check_conditions()?;
        self.alter_adding(self.additions(&self.command.method, &self.command.arguments)?)
    }

    /// The inverse of `remove_columns`.
    pub(super) fn add_columns(&self) -> Made {
        let mut options = self.command.options();
        let r#type = options.shift_remove(&Value::symbol("type")).ok_or(Reason::MissingOption("type"))?;
        let mut alterations = Vec::new();
        for column in &self.arguments()?.names()?[1..] {
            let arguments =
                [self.value(0).clone(), Value::string(column), r#type.clone(), Value::Hash(options.clone())];
            alterations.extend(self.additions("add_column", &arguments)?);
        }
        self.alter_adding(alterations)
    }

    fn alter_adding(&self, mut alterations: Vec<Alteration>) -> Made {
        // What Rails refuses comes last, so that the next statements find what this one was meant to add.
        alterations.sort_by_key(|alteration| matches!(alteration.change, Change::Unread(_)));
        let needs_new_table = |alteration: &Alteration| match &alteration.change {
            Change::AddColumn { column, .. } => {
                let is_stored = column.generated.as_ref().is_some_and(|generated| generated.stored);
                is_stored || (column.not_null && column.default.is_none())
            }
            Change::AddConstraint(_) => true,
            _ => false,
        };
        if self.command.method == "add_timestamps" || alterations.iter().any(needs_new_table) {
            self.alter_or_recreate(alterations)
        } else {
            self.alter_with(alterations)
        }
    }

    pub(super) fn remove_column(&self) -> Made {
        self.alter_or_recreate(self.drop_column(self.name(1)?, self.arguments()?.options.is("if_exists")?, true)?)
    }

    pub(super) fn remove_columns(&self, columns: &[&str]) -> Made {
        self.check_conditions()?;
        // Before Rails 7, this calls `remove_column` for each.
        let drops_keys = self.context.running < Version(7, 0);
        let drops = columns.iter().map(|column| self.drop_column(column, false, drops_keys));
        self.alter_or_recreate(drops.collect::<Made<Vec<_>>>()?.concat())
    }

    /// MySQL would refuse to drop the column of a foreign key, so with `drops_key` Rails drops that first.
    fn drop_column(&self, name: &str, if_exists: bool, drops_key: bool) -> Made<Vec<Alteration>> {
        let mut alterations = Vec::new();
        let drops_key = drops_key && self.dialect() == Dialect::MySql && self.command.sender != Sender::BulkTable;
        if let Some(table) = self.catalog.table(&self.table_name()?).filter(|_| drops_key) {
            let key = table
                .constraints
                .items()
                .find(|key| matches!(&key.rule, Rule::ForeignKey(key) if key.columns == [name]));
            alterations.extend(key.map(|key| self.drop_constraint(table, key)));
        }
        // On SQLite, Rails copies the table without the column, whether or not it had one.
        let if_needed = if_exists || self.dialect() == Dialect::Sqlite;
        alterations.push(Alteration {
            if_needed,
            ..self.alteration(Change::DropColumn { name: name.into(), cascade: false })
        });
        Ok(alterations)
    }

    pub(super) fn remove_reference(&self) -> Made {
        self.check_conditions()?;
        let (name, mut options) = (self.name(1)?, self.arguments()?.options);
        let (id, if_exists) = (format!("{name}_id"), options.is("if_exists")?);
        let mut alterations = Vec::new();
        let is_plain_key = options.peek("foreign_key").is_some_and(|key| !matches!(key.0, Value::Hash(_)));
        if let Some(mut of_key) = options.nested("foreign_key")? {
            let usual_table = is_plain_key.then(|| self.context.referenced_table(name));
            let mut query = KeyQuery::new(self.context, usual_table.as_deref(), &mut of_key)?;
            query.columns.get_or_insert_with(|| vec![id.clone()]);
            alterations.extend(self.drop_foreign_key(&query, if_exists)?);
        }
        alterations.extend(self.drop_column(&id, if_exists, alterations.is_empty())?);
        if options.nested("polymorphic")?.is_some() {
            alterations.extend(self.drop_column(&format!("{name}_type"), if_exists, false)?);
        }
        self.alter_or_recreate(alterations)
    }

    /// Rails also renames the indexes that it named after the column.
    pub(super) fn rename_column(&self) -> Made<Vec<Action>> {
        let (from, to) = (self.name(1)?, self.name(2)?);
        let mut changes = self.loss_of_primary_key(from)?;
        changes.push(Change::RenameColumn { from: from.into(), to: to.into() });
        let is_alone = self.command.sender != Sender::BulkTable || self.dialect() != Dialect::MySql;
        if let Some(table) = self.catalog.table(&self.table_name()?).filter(|_| is_alone) {
            let name_of = |columns: &[String]| index_name(&table.name, columns, self.context.running);
            for index in indexes::listed(table).filter(|index| !index.parts.has_expression()) {
                let renamed: Vec<String> =
                    index.columns.iter().map(|old| if old == from { to } else { old }.into()).collect();
                if renamed != index.columns && index.name == name_of(&index.columns) {
                    if let Some(mistake) = self.context.mistake_in_name(&name_of(&renamed)) {
                        return Err(self.refuses(mistake));
                    }
                    changes.push(Change::RenameIndex { from: index.name, to: name_of(&renamed) });
                }
            }
        }
        self.alter_or_recreate(changes.into_iter().map(|change| self.alteration(change)))
    }

    /// When Rails copies an SQLite table, it knows the primary key by its old name, and so does not find it.
    fn loss_of_primary_key(&self, renamed: &str) -> Made<Vec<Change>> {
        let table = self
            .catalog
            .table(&self.table_name()?)
            .filter(|table| self.dialect() == Dialect::Sqlite && table.primary_key() == [renamed]);
        let Some((table, key)) = table.zip(table.and_then(|table| table.columns.get(renamed))) else {
            return Ok(Vec::new());
        };
        if let Some(failure) = failures::of_losing_primary_key(self.catalog, table, renamed) {
            return Err(Unmade::Raises(failure.into()));
        }
        let column = Column { auto_increment: false, not_null: true, ..key.clone() }.into();
        Ok(vec![Change::DropPrimaryKey, Change::ReplaceColumn { name: renamed.into(), column, place: None }])
    }
}
