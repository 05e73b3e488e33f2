//! Which tables and columns were there before the migrations, and under which names.

use std::collections::BTreeMap;

use crate::catalog::{Action, Catalog, Change, Existing, Kind, NewName, Position};
use crate::sql::Name;

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Origin<N> {
    /// It had this name, and the position is that of its last rename.
    Renamed(N, Position),
    Created(Position),
}

#[derive(Debug, Clone, Default)]
pub(crate) struct TableLineage {
    /// Nothing if it has kept its name.
    pub origin: Option<Origin<Name>>,
    /// By their present names, those that are new or renamed.
    pub columns: BTreeMap<String, Origin<String>>,
    /// The same of its indexes.
    pub indexes: BTreeMap<String, Origin<String>>,
}

/// By their present names, the tables that are new or renamed or have such parts, and the renamed enums.
#[derive(Debug, Clone, Default)]
pub(crate) struct Lineage(pub BTreeMap<Name, TableLineage>);

impl<N: PartialEq> Origin<N> {
    /// After a rename. Nothing if that brings the first name back.
    fn after_rename(known: Option<Self>, from: N, to: &N, at: &Position) -> Option<Self> {
        let first = match known {
            Some(created @ Self::Created(_)) => return Some(created),
            Some(Self::Renamed(first, _)) => first,
            None => from,
        };
        (first != *to).then(|| Self::Renamed(first, at.clone()))
    }
}

impl Lineage {
    /// Of a full name.
    pub(crate) fn is_new_table(&self, table: &Name) -> bool {
        self.0.get(table).is_some_and(|table| matches!(table.origin, Some(Origin::Created(_))))
    }

    pub(crate) fn is_new_column(&self, table: &Name, column: &str) -> bool {
        let origin = self.0.get(table).and_then(|table| table.columns.get(column));
        self.is_new_table(table) || matches!(origin, Some(Origin::Created(_)))
    }

    /// Follows an action that is about to be applied to `catalog`.
    pub(super) fn follow(&mut self, action: &Action, at: &Position, catalog: &Catalog) {
        match action {
            Action::CreateTable(table) if table.existing != Existing::Kept || catalog.table(&table.name).is_none() => {
                self.create(catalog.full_name(&table.name), at);
            }
            Action::CreateView { name, if_not_exists: true, .. } if catalog.table_in_place_of(name).is_some() => {}
            Action::CreateView { name, .. } | Action::CreateEnum { name, .. } => {
                self.create(catalog.full_name(name), at);
            }
            Action::Drop { object, .. } if matches!(object.kind, Kind::Table | Kind::View | Kind::Type) => {
                self.0.remove(&catalog.full_name(&object.name));
            }
            Action::Rename { object, to, .. } if matches!(object.kind, Kind::Table | Kind::View | Kind::Type) => {
                let from = catalog.full_name(&object.name);
                let to = new_name(&from, to, catalog);
                let mut table = self.0.remove(&from).unwrap_or_default();
                table.origin = Origin::after_rename(table.origin, from, &to, at);
                self.0.insert(to, table);
            }
            Action::Rename { object, to: NewName::Name(to), .. } if object.kind == Kind::Index => {
                if let Some(table) = catalog.table_of_index(object) {
                    rename(&mut self.0.entry(table.name.clone()).or_default().indexes, &object.name.name, to, at);
                }
            }
            Action::AlterTable(alter) => {
                let Some(table) = catalog.table(&alter.table) else { return };
                for alteration in &alter.alterations {
                    let has = |column: &str| table.columns.get(column).is_some();
                    self.0.entry(table.name.clone()).or_default().follow(&alteration.change, at, has);
                }
            }
            _ => {}
        }
    }

    fn create(&mut self, name: Name, at: &Position) {
        self.0.insert(name, TableLineage { origin: Some(Origin::Created(at.clone())), ..TableLineage::default() });
    }
}

impl TableLineage {
    fn follow(&mut self, change: &Change, at: &Position, has: impl Fn(&str) -> bool) {
        match change {
            Change::AddColumn { column, .. } if !has(&column.name) => {
                self.columns.insert(column.name.clone(), Origin::Created(at.clone()));
            }
            Change::DropColumn { name, .. } => _ = self.columns.remove(name),
            Change::RenameColumn { from, to } if has(from) => rename(&mut self.columns, from, to, at),
            Change::ReplaceColumn { name, column, .. } if has(name) && *name != column.name => {
                rename(&mut self.columns, name, &column.name, at);
            }
            Change::AddIndex(index) => {
                self.indexes.extend(index.name.clone().map(|name| (name, Origin::Created(at.clone()))));
            }
            Change::RenameIndex { from, to } => rename(&mut self.indexes, from, to, at),
            _ => {}
        }
    }
}

fn rename(parts: &mut BTreeMap<String, Origin<String>>, from: &str, to: &String, at: &Position) {
    let origin = Origin::after_rename(parts.remove(from), from.to_owned(), to, at);
    parts.extend(origin.map(|origin| (to.clone(), origin)));
}

/// The full name that a rename gives.
pub(super) fn new_name(from: &Name, to: &NewName, catalog: &Catalog) -> Name {
    match to {
        NewName::Name(name) => Name { schema: from.schema.clone(), name: name.clone() },
        NewName::Schema(schema) => catalog.full_name(&Name { schema: Some(schema.clone()), name: from.name.clone() }),
    }
}
