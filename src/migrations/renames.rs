//! What migrations have renamed, or dropped and made again, when all of them have run.
//!
//! Two schemas are compared under the names that they end up with. So the renames are applied to the earlier one, and to
//! the later one if it does not show them yet.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::copies::Copies;
use super::dumped::{self, Side};
use super::lineage::Origin;
use super::migrator::Migrator;
use crate::app::App;
use crate::catalog::{Action, Alteration, Catalog, Change, Kind, NewName, Object, Operation, Position};
use crate::document::{Connection, DefaultKind, Table};
use crate::error::Result;
use crate::sql::Name;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Renamed {
    Table,
    View,
    Enum,
    Column,
    Index,
}

#[derive(Debug, Clone)]
pub(crate) struct Rename {
    pub what: Renamed,
    /// Of a column or an index, by the name that it ends up with.
    pub table: Option<Name>,
    pub from: Name,
    pub to: Name,
    pub at: Position,
    /// The dump still has the old name.
    pub is_pending: bool,
    /// Rails renames an index along with its table or its column.
    pub follows_another: bool,
}

/// A table or a column that ends up with its old name and none of its values.
#[derive(Debug, Clone)]
pub(crate) struct Recreated {
    pub table: Name,
    pub column: Option<String>,
    pub at: Position,
}

impl Rename {
    fn new(what: Renamed, table: Option<&Name>, from: Name, to: Name, at: &Position) -> Self {
        Self { what, table: table.cloned(), from, to, at: at.clone(), is_pending: false, follows_another: false }
    }

    /// Whether a catalog has something of this kind by a name. `table` is what that catalog calls the table.
    fn is_in(&self, catalog: &Catalog, table: Option<&Name>, name: &Name) -> bool {
        let table = table.and_then(|table| catalog.table(table));
        match self.what {
            Renamed::Table | Renamed::View => catalog.table(name).is_some(),
            Renamed::Enum => catalog.has_type(name),
            Renamed::Column => table.is_some_and(|table| table.columns.get(&name.name).is_some()),
            Renamed::Index => table.is_some_and(|table| table.indexes.get(&name.name).is_some()),
        }
    }

    fn action(&self, from: &Name, to: &Name) -> Vec<Action> {
        let (old, new) = (from.name.clone(), to.name.clone());
        let change = match self.what {
            Renamed::Column => Change::RenameColumn { from: old, to: new },
            Renamed::Index => Change::RenameIndex { from: old, to: new },
            Renamed::Table | Renamed::View | Renamed::Enum => {
                let kind = if self.what == Renamed::Enum { Kind::Type } else { Kind::Table };
                let rename = |name, to| Action::Rename { object: Object::new(kind, name).into(), to, if_exists: true };
                let mut actions = vec![rename(from.clone(), NewName::Name(new.clone()))];
                if from.schema != to.schema {
                    let schema = NewName::Schema(to.schema.clone().unwrap_or_else(|| "public".into()));
                    actions.push(rename(Name { schema: from.schema.clone(), name: new }, schema));
                }
                return actions;
            }
        };
        self.table.iter().map(|table| Action::alter(table.clone(), vec![Alteration::new(0, change.clone())])).collect()
    }
}

/// Every rename that the lineage has, whether or not the old name was there at the start. Tables come first.
fn all(migrator: &Migrator) -> Vec<Rename> {
    let mut renames = Vec::new();
    for (name, table) in &migrator.lineage.0 {
        if let Some(Origin::Renamed(from, at)) = &table.origin {
            let what = match migrator.catalog.table(name) {
                Some(relation) if relation.view.is_some() => Renamed::View,
                Some(_) => Renamed::Table,
                None => Renamed::Enum,
            };
            renames.push(Rename::new(what, None, from.clone(), name.clone(), at));
        }
    }
    for (name, table) in migrator.lineage.0.iter().filter(|(name, _)| !migrator.lineage.is_new_table(name)) {
        for (what, parts) in [(Renamed::Column, &table.columns), (Renamed::Index, &table.indexes)] {
            for (to, origin) in parts {
                if let Origin::Renamed(from, at) = origin {
                    renames.push(Rename::new(what, Some(name), Name::bare(from), Name::bare(to), at));
                }
            }
        }
    }
    renames
}

/// `is_run` says whether the version of the target's dump covers a migration.
pub(super) fn find(
    migrator: &Migrator,
    base: &Catalog,
    target: &Catalog,
    is_run: impl Fn(&str) -> bool,
) -> (Vec<Rename>, Vec<Recreated>) {
    let candidates = all(migrator);
    let (mut renames, mut recreated) = (Vec::<Rename>::new(), Vec::new());
    for mut rename in candidates.iter().cloned() {
        let of_table = renames.iter().find(|other| other.table.is_none() && Some(&other.to) == rename.table.as_ref());
        let in_base = of_table.map(|other| &other.from).or(rename.table.as_ref());
        let in_target = of_table.filter(|other| other.is_pending).map(|other| &other.from).or(rename.table.as_ref());
        if !rename.is_in(base, in_base, &rename.from)
            || !rename.is_in(&migrator.catalog, rename.table.as_ref(), &rename.to)
        {
            continue;
        }
        let was_taken = rename.is_in(base, in_base, &rename.to);
        if was_taken && !is_vacated(&candidates, rename.what, rename.table.as_ref(), &rename.to) {
            recreated.extend(taking_the_place(&rename));
            continue;
        }
        rename.is_pending =
            match (rename.is_in(target, in_target, &rename.from), rename.is_in(target, in_target, &rename.to)) {
                (true, true) => was_taken && !is_run(&rename.at.file),
                (has_old, _) => has_old,
            };
        rename.follows_another = rename.what == Renamed::Index
            && renames.iter().any(|other| other.at == rename.at && other.what != Renamed::Index);
        renames.push(rename);
    }
    recreated.extend(made_again(migrator, base, &renames));
    (renames, recreated)
}

/// Whether what had a name at the start has been given another.
fn is_vacated(renames: &[Rename], what: Renamed, table: Option<&Name>, name: &Name) -> bool {
    renames.iter().any(|other| other.what == what && other.table.as_ref() == table && other.from == *name)
}

fn taking_the_place(rename: &Rename) -> Option<Recreated> {
    let at = rename.at.clone();
    match rename.what {
        Renamed::Table => Some(Recreated { table: rename.to.clone(), column: None, at }),
        Renamed::Column => Some(Recreated { table: rename.table.clone()?, column: Some(rename.to.name.clone()), at }),
        Renamed::View | Renamed::Enum | Renamed::Index => None,
    }
}

fn made_again(migrator: &Migrator, base: &Catalog, renames: &[Rename]) -> Vec<Recreated> {
    let (mut found, copies) = (Vec::new(), Copies::of(&migrator.steps, &migrator.catalog));
    for (name, lineage) in &migrator.lineage.0 {
        let first_name = if let Some(Origin::Renamed(from, _)) = &lineage.origin { from } else { name };
        let Some((old, new)) = base.table(first_name).zip(migrator.catalog.table(name)) else { continue };
        if let Some(Origin::Created(at)) = &lineage.origin {
            if old.view.is_none() && !is_vacated(renames, Renamed::Table, None, name) && !copies.has_table(name) {
                found.push(Recreated { table: name.clone(), column: None, at: at.clone() });
            }
            continue;
        }
        for (column, origin) in &lineage.columns {
            let Origin::Created(at) = origin else { continue };
            let holds_values = new.columns.get(column).is_some_and(|column| column.generated.is_none());
            let was_dropped = old.columns.get(column).is_some()
                && !is_vacated(renames, Renamed::Column, Some(name), &Name::bare(column));
            if holds_values && was_dropped && !copies.has_column(name, column) {
                found.push(Recreated { table: name.clone(), column: Some(column.clone()), at: at.clone() });
            }
        }
    }
    found
}

/// The catalog after some renames. Each goes by way of a name of its own, since two may swap.
pub(super) fn applied(catalog: &Catalog, renames: &[&Rename]) -> Catalog {
    let mut catalog = catalog.clone();
    let (of_parts, of_tables): (Vec<&Rename>, Vec<&Rename>) = renames.iter().partition(|rename| rename.table.is_some());
    for group in [of_tables, of_parts] {
        let stop = |rename: &Rename, number| Name {
            schema: rename.from.schema.clone(),
            name: format!("being_renamed_{number}"),
        };
        let numbered = || group.iter().enumerate();
        let there = numbered().map(|(number, rename)| (rename, rename.action(&rename.from, &stop(rename, number))));
        let on = numbered().map(|(number, rename)| (rename, rename.action(&stop(rename, number), &rename.to)));
        for (rename, actions) in there.chain(on) {
            for action in actions {
                // The migrator has made the same rename, and reported what came of it.
                _ = catalog.attempt(Operation { at: rename.at.clone(), action });
            }
        }
    }
    catalog
}

/// A side under the new names, with what its models say of its columns.
pub(super) fn connection(app: &App, renamed: &Catalog, side: Side, renames: &[&Rename]) -> Result<Connection> {
    let mut connection = dumped::connection(app, renamed, side)?;
    connection.coverage.clone_from(&side.connection.coverage);
    let known: FxHashMap<Name, &Arc<Table>> =
        side.connection.tables.iter().map(|table| (name_of(table), table)).collect();
    let first_name = |table: Option<&Name>, name: Name| {
        let is_it =
            |rename: &&&Rename| rename.what != Renamed::Index && rename.table.as_ref() == table && rename.to == name;
        renames.iter().find(is_it).map_or_else(|| name.clone(), |rename| rename.from.clone())
    };
    for table in &mut connection.tables {
        let name = name_of(table);
        let Some(old) = known.get(&first_name(None, name.clone())).filter(|old| !Arc::ptr_eq(old, table)) else {
            continue;
        };
        for column in &mut Arc::make_mut(table).columns {
            if let Some(old) = old.column(&first_name(Some(&name), Name::bare(&column.name)).name) {
                column.extensions.rails.labels.clone_from(&old.rails().labels);
            }
        }
    }
    Ok(connection)
}

/// Rails renames a table's sequence along with it, which is no change of its own.
pub(super) fn rename_sequences(connection: &mut Connection, foretold: &Connection, renames: &[&Rename]) {
    for rename in renames.iter().filter(|rename| rename.what == Renamed::Table) {
        let Some(table) = connection.tables.iter_mut().find(|table| name_of(table) == rename.to) else { continue };
        let Some(later) = foretold.tables.iter().find(|later| later.id == table.id) else { continue };
        for column in &mut Arc::make_mut(table).columns {
            let defaults =
                column.default.as_mut().zip(later.column(&column.name).and_then(|later| later.default.as_ref()));
            if let Some((own, later)) =
                defaults.filter(|(own, later)| [own.kind, later.kind] == [DefaultKind::Sequence; 2])
            {
                own.clone_from(later);
            }
        }
    }
}

fn name_of(table: &Table) -> Name {
    Name { schema: table.schema.clone(), name: table.name.clone() }
}
