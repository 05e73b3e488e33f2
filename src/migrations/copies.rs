//! The new tables and columns that were filled while the old one of their name was still there.

use std::collections::{BTreeMap, BTreeSet};

use super::gap::Reach;
use super::lineage::new_name;
use super::step::{Effect, Step, Write};
use crate::catalog::{Action, Catalog, Change, Existing, Kind};
use crate::sql::Name;

/// What has become of the tables, or of one table's columns. A time is the number of a step.
#[derive(Default)]
struct Fates {
    /// By its present name, the first name of each old one that is renamed.
    first_names: BTreeMap<String, String>,
    /// By their first names.
    dropped_at: BTreeMap<String, usize>,
    /// The new ones are by their present names.
    empty: BTreeSet<String>,
    filled_at: BTreeMap<String, usize>,
}

impl Fates {
    fn create(&mut self, name: String) {
        self.empty.insert(name);
    }

    fn fill(&mut self, name: &str, now: usize) {
        self.filled_at.extend(self.empty.take(name).map(|name| (name, now)));
    }

    fn fill_those_in(&mut self, reach: &Reach, now: usize) {
        let filled = self.empty.extract_if(.., |name| reach.includes(name));
        self.filled_at.extend(filled.map(|name| (name, now)));
    }

    fn drop(&mut self, name: &str, now: usize) {
        if !self.empty.remove(name) && self.filled_at.remove(name).is_none() {
            let first = self.first_names.remove(name).unwrap_or_else(|| name.into());
            self.dropped_at.entry(first).or_insert(now);
        }
    }

    fn rename(&mut self, from: &str, to: String) {
        if self.empty.remove(from) {
            self.empty.insert(to);
        } else if let Some(time) = self.filled_at.remove(from) {
            self.filled_at.insert(to, time);
        } else {
            let first = self.first_names.remove(from).unwrap_or_else(|| from.into());
            self.first_names.insert(to, first);
        }
    }

    fn is_copy(&self, name: &str) -> bool {
        self.filled_at.get(name).zip(self.dropped_at.get(name)).is_some_and(|(filled, dropped)| filled < dropped)
    }
}

#[derive(Default)]
pub(super) struct Copies {
    tables: Fates,
    /// By the present names of their tables.
    columns: BTreeMap<Name, Fates>,
}

impl Copies {
    /// `catalog` tells the full names.
    pub(super) fn of(steps: &[Step], catalog: &Catalog) -> Self {
        let mut copies = Self::default();
        for (now, step) in steps.iter().enumerate() {
            match &step.effect {
                Effect::Schema(action) => copies.follow(action, now, catalog),
                Effect::Write(write) => copies.fill(write, now),
                Effect::Truncate(_) => {}
            }
        }
        copies
    }

    pub(super) fn has_table(&self, table: &Name) -> bool {
        self.tables.is_copy(&table.to_string())
    }

    pub(super) fn has_column(&self, table: &Name, column: &str) -> bool {
        self.columns.get(table).is_some_and(|columns| columns.is_copy(column))
    }

    fn fill(&mut self, write: &Write, now: usize) {
        let Some(table) = &write.table else {
            self.tables.fill_those_in(&write.columns, now);
            return self.columns.values_mut().for_each(|columns| columns.fill_those_in(&write.columns, now));
        };
        self.tables.fill(&table.to_string(), now);
        if let Some(columns) = self.columns.get_mut(table) {
            columns.fill_those_in(&write.columns, now);
        }
    }

    fn follow(&mut self, action: &Action, now: usize, catalog: &Catalog) {
        match action {
            Action::CreateTable(table) => {
                let name = catalog.full_name(&table.name).to_string();
                if let Existing::Dropped { .. } = table.existing {
                    self.tables.drop(&name, now);
                }
                self.tables.create(name);
            }
            Action::Drop { object, .. } if object.kind == Kind::Table => {
                self.tables.drop(&catalog.full_name(&object.name).to_string(), now);
            }
            Action::Rename { object, to, .. } if object.kind == Kind::Table => {
                let from = catalog.full_name(&object.name);
                let to = new_name(&from, to, catalog);
                self.tables.rename(&from.to_string(), to.to_string());
                let columns = self.columns.remove(&from).unwrap_or_default();
                self.columns.insert(to, columns);
            }
            Action::AlterTable(alter) => {
                let columns = self.columns.entry(alter.table.clone()).or_default();
                for alteration in &alter.alterations {
                    match &alteration.change {
                        Change::AddColumn { column, .. } => columns.create(column.name.clone()),
                        Change::DropColumn { name, .. } => columns.drop(name, now),
                        Change::RenameColumn { from, to } => columns.rename(from, to.clone()),
                        Change::ReplaceColumn { name, column, .. } => columns.rename(name, column.name.clone()),
                        _ => {}
                    }
                }
            }
            _ => {}
        }
    }
}
