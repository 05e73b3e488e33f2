//! The changes that only migrations can tell: a rename, and a drop that is followed by something of the same name.

use rustc_hash::FxHashSet;

use super::breaking::ignored_by_all;
use super::change::{Action, Change, Object};
use super::context::Context;
use crate::document::{Connection, TableRef};
use crate::migrations::{Recreated, Rename, Renamed, Replay};
use crate::sql::Name;

const OLD_NAME_IS_USED: &str = "Running code still uses the old name.";
const VALUES_ARE_LOST: &str = "A migration drops it and makes it again, so its values are lost.";
const ROWS_ARE_LOST: &str = "A migration drops it and makes it again, so its rows are lost.";

/// `base` is the database under its old names.
pub(super) struct Renames<'a, 'c> {
    pub context: &'a Context<'c>,
    pub replay: &'a Replay,
    pub base: &'a Connection,
}

fn table<'a>(connection: &'a Connection, name: &Name) -> Option<TableRef<'a>> {
    let found = connection.tables.iter().find(|table| table.name == name.name && table.schema == name.schema)?;
    Some(TableRef::new(connection, found))
}

impl Renames<'_, '_> {
    pub(super) fn changes(&self) -> impl Iterator<Item = Change> {
        self.replay.renames.iter().filter(|rename| !rename.follows_another).map(|rename| self.change(rename))
    }

    fn change(&self, rename: &Rename) -> Change {
        let object = match rename.what {
            Renamed::Table => Object::Table,
            Renamed::View => Object::View,
            Renamed::Enum => Object::Enum,
            Renamed::Column => Object::Column,
            Renamed::Index => Object::Index,
        };
        let (table, old) = (rename.table.as_ref().map(Name::to_string), rename.from.to_string());
        let mut change = Change::new(Action::Renamed, object, table.as_deref(), &rename.to.to_string());
        change.from = Some(table.map_or_else(|| old.clone(), |table| format!("{table}.{old}")));
        (change.migration, change.pending) = (Some(rename.at.file.to_string()), rename.is_pending);
        match (rename.what, &rename.table) {
            (Renamed::Column, Some(table)) if !self.ignored_in(table).contains(&*old) => {
                change.breaking = Some(OLD_NAME_IS_USED.into());
                let users = self.table_in_base(table).map(|table| self.context.users.of_columns(&table));
                change.used_by = users.map(|users| users.of(&old)).unwrap_or_default();
            }
            // A view under the old name keeps running code working.
            (Renamed::Table | Renamed::View, _)
                if self.replay.foretold.rails().views.iter().all(|view| view.name != old) =>
            {
                change.breaking = Some(OLD_NAME_IS_USED.into());
                change.used_by = self.context.users.of_table(&old);
            }
            _ => {}
        }
        change
    }

    /// Of the name that it ends up with.
    fn table_in_base(&self, name: &Name) -> Option<TableRef<'_>> {
        let rename = self.replay.renames.iter().find(|rename| rename.what == Renamed::Table && rename.to == *name);
        table(self.base, rename.map_or(name, |rename| &rename.from))
    }

    fn ignored_in(&self, table: &Name) -> FxHashSet<&str> {
        let models = self.table_in_base(table).and_then(|table| self.context.base_models.get(&table.table.id));
        models.map(|models| ignored_by_all(models)).unwrap_or_default()
    }

    /// Makes each a breaking change, also where the dumps show none.
    pub(super) fn add_recreated(&self, changes: &mut Vec<Change>) {
        for Recreated { table, column, at } in &self.replay.recreated {
            let name = table.to_string();
            let (mut lost, reason) = match column {
                Some(column) if self.ignored_in(table).contains(&**column) => continue,
                Some(column) => (Change::new(Action::Changed, Object::Column, Some(&name), column), VALUES_ARE_LOST),
                None => (Change::new(Action::Changed, Object::Table, None, &name), ROWS_ARE_LOST),
            };
            (lost.migration, lost.pending) = (Some(at.file.to_string()), self.replay.unrun.contains(&*at.file));
            lost.breaking = Some(reason.into());
            match changes.iter_mut().find(|change| change.object == lost.object && change.name == lost.name) {
                Some(listed) => listed.breaking = lost.breaking,
                None => changes.push(lost),
            }
        }
    }
}
