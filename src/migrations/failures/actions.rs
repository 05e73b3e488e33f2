//! Which check each action and each change to a table gets.

use super::failure::Failure;
use super::scene::{Scene, Verdict};
use crate::catalog::{
    Action, AlterTable, Alteration, Catalog, Cause, Change, CommentTarget, Existing, Kind, NewTable, Relation,
};
use crate::dump::statements::Context;
use crate::migrations::step::Truncation;
use crate::sql::Dialect;

/// Asked before an action is applied. Nothing if it works, or if that is not known.
pub(in crate::migrations) fn of_action(context: &Context, catalog: &Catalog, action: &Action) -> Option<Failure> {
    Scene::new(context, catalog).action(action).err().map(|failure| *failure)
}

/// The same, if a database that may be MariaDB is MySQL.
pub(in crate::migrations) fn of_action_on_mysql(
    context: &Context,
    catalog: &Catalog,
    action: &Action,
) -> Option<Failure> {
    let scene = Scene { assumes_mysql: true, ..Scene::new(context, catalog) };
    scene.is_mysql_itself().then(|| scene.action(action).err().map(|failure| *failure))?
}

pub(in crate::migrations) fn of_truncation(
    context: &Context,
    catalog: &Catalog,
    truncation: &Truncation,
) -> Option<Failure> {
    Scene::new(context, catalog).truncate(truncation).err().map(|failure| *failure)
}

impl Scene<'_> {
    fn action(self, action: &Action) -> Verdict {
        match action {
            Action::CreateTable(table) => self.create_table(table),
            Action::AlterTable(alter) => self.alter_table(alter),
            Action::CreateView { name, view, if_not_exists: false } => self.create_view(name, view),
            Action::CreateEnum { name, values } => self.create_enum(name, values),
            Action::AlterEnum { name, change } => self.alter_enum(name, change),
            Action::Drop { object, options } => match object.kind {
                Kind::Table | Kind::View => self.drop_relation(object, *options),
                Kind::Index => self.drop_index_by_name(object, *options),
                _ => self.drop_other(object, *options),
            },
            Action::Rename { object, to, if_exists } => match object.kind {
                Kind::Table | Kind::View => self.rename_relation(object, to, *if_exists),
                Kind::Index => self.rename_index_by_name(object, to, *if_exists),
                _ => self.rename_other(object, to),
            },
            Action::Comment { target: CommentTarget::Table(table), .. } => self.table(table).map(drop),
            Action::Comment { target: CommentTarget::Column { table, column }, .. } => {
                self.table(table)?.map_or(Ok(()), |table| self.column(table, column).map(drop))
            }
            Action::Define { definition, .. } if definition.kind == Kind::Trigger => {
                definition.table.as_ref().map_or(Ok(()), |table| self.table(table).map(drop))
            }
            _ => Ok(()),
        }
    }

    /// Its elements are judged as changes to a table that grows, with the columns first and the foreign keys last.
    fn create_table(self, new: &NewTable) -> Verdict {
        let mut table = self.catalog.draft(new);
        new.elements.iter().try_for_each(|element| mistake(&table, &element.change))?;
        if new.existing == Existing::Kept && self.catalog.table_in_place_of(&new.name).is_some() {
            return Ok(());
        }
        self.make_room_for(new)?;
        let is_in_doubt = |element: &Alteration| {
            matches!(&element.change, Change::Unread(cause) if cause.hides_something())
                || matches!(element.change, Change::Like { .. })
        };
        let has_other_columns = new.elements.iter().any(is_in_doubt) || !new.options.inherits.is_empty();
        let mut elements: Vec<&Change> = new.elements.iter().map(|element| &element.change).collect();
        elements.sort_by_key(|change| (!matches!(change, Change::AddColumn { .. }), change.adds_foreign_key()));
        for change in elements {
            if !has_other_columns || matches!(change, Change::AddColumn { .. } | Change::Like { .. }) {
                self.change(&table, change)?;
            }
            table.sketch(change);
        }
        Ok(())
    }

    fn alter_table(self, alter: &AlterTable) -> Verdict {
        if alter.alterations.is_empty() || (alter.if_exists && self.catalog.table(&alter.table).is_none()) {
            return Ok(());
        }
        let Some(table) = self.table(&alter.table)? else { return Ok(()) };
        for Alteration { change, if_needed, algorithm, .. } in &alter.alterations {
            mistake(table, change)?;
            let lacks_constraint =
                matches!(change, Change::DropConstraint { name, .. } if table.constraint(name).is_none());
            let is_excused = *if_needed && (lacks_constraint || self.catalog.has_done(table, change));
            if !is_excused {
                self.change(table, change)?;
                self.check_algorithm(table, *algorithm)?;
            }
            // Rails' own removal copies the table, and so is always `if_needed`. SQLite's SQL never is.
            if let (Change::DropColumn { name, .. }, false, true) = (change, *if_needed, self.is_on(Dialect::Sqlite)) {
                self.check_is_not_indexed(table, name)?;
            }
        }
        Ok(())
    }

    fn change(self, table: &Relation, change: &Change) -> Verdict {
        match change {
            Change::AddIndex(index) => self.add_index(table, index),
            Change::DropIndex(name) => self.drop_index(table, name, false),
            Change::RenameIndex { from, to } => self.rename_index(table, from, to),
            Change::SetIndexVisible { index, .. } => self.has_index(table, index),
            // Of a view we know only the indexes.
            _ if table.view.is_some() => Ok(()),
            Change::AddColumn { column, place } => self.add_column(table, column, place.as_ref()),
            Change::ReplaceColumn { name, column, place } => self.replace_column(table, name, column, place.as_ref()),
            Change::DropColumn { name, cascade } => {
                self.drop_column(table, name, *cascade && !self.is_on(Dialect::MySql))
            }
            Change::RenameColumn { from, to } => self.rename_column(table, from, to),
            Change::SetType { column, r#type, using, .. } => self.set_type(table, column, r#type, using.is_some()),
            Change::SetDefault { column, sql } => self.set_default(table, column, sql.as_deref()),
            Change::SetNotNull { column, not_null } => self.set_not_null(table, column, *not_null),
            Change::SetIdentity { column, .. } | Change::DropExpression(column) => self.column(table, column).map(drop),
            Change::AddConstraint(constraint) => self.add_constraint(table, constraint),
            Change::AdoptIndex { index, constraint } => self.adopt_index(table, index, constraint),
            Change::DropConstraint { name, cascade } => self.drop_constraint(table, name, *cascade),
            Change::RenameConstraint { from: name, .. }
            | Change::ValidateConstraint(name)
            | Change::SetDeferrable { constraint: name, .. } => self.has_constraint(table, name),
            Change::AttachPartition { partition: other, .. }
            | Change::DetachPartition(other)
            | Change::Inherit(other)
            | Change::Like { table: other, .. } => self.table(other).map(drop),
            _ => Ok(()),
        }
    }
}

fn mistake(table: &Relation, change: &Change) -> Verdict {
    let Change::Unread(cause) = change else { return Ok(()) };
    let Cause::Mistake { column, mistake } = &**cause else { return Ok(()) };
    Err(Failure::Mistake { table: Some(table.name.clone()), column: column.clone(), mistake: (**mistake).clone() }
        .into())
}
