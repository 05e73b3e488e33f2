//! PostgreSQL's locks on tables, by what they keep others from doing. Each lasts until its transaction ends.

use std::collections::BTreeMap;
use std::fmt;

use itertools::Itertools;

use crate::catalog::{
    Action, Algorithm, Alteration, Catalog, Change, Existing, ForeignKey, Kind, NewTable, Relation, Rule,
};
use crate::migrations::step::Effect;
use crate::sql::Name;
use crate::text::first_few;

/// A message names no more tables than this of each kind.
const NAMED_TABLES: usize = 5;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Blocked {
    /// `SHARE` and `SHARE ROW EXCLUSIVE`.
    Writes,
    /// `ACCESS EXCLUSIVE`.
    ReadsAndWrites,
}

/// The strongest on each table, by its present name.
#[derive(Clone, Default)]
pub(super) struct Locks(BTreeMap<Name, Held>);

#[derive(Clone)]
struct Held {
    blocked: Blocked,
    /// Others see no rename until the commit.
    known_as: Name,
}

type Taken = Vec<(Name, Blocked)>;

impl Locks {
    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn extend(&mut self, taken: impl Iterator<Item = (Name, Blocked)>) {
        for (table, blocked) in taken {
            let held = self.0.entry(table).or_insert_with_key(|table| Held { blocked, known_as: table.clone() });
            held.blocked = blocked.max(held.blocked);
        }
    }

    pub(super) fn rename(&mut self, from: &Name, to: &Name) {
        if let Some(held) = self.0.remove(from) {
            self.0.insert(to.clone(), held);
        }
    }

    fn tables(&self, wanted: Blocked) -> Option<String> {
        let tables = self.0.values().filter(|held| held.blocked == wanted).map(|held| held.known_as.to_string());
        first_few(tables, NAMED_TABLES)
    }
}

/// "reads and writes of orders, and writes to customers"
impl fmt::Display for Locks {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let all = self.tables(Blocked::ReadsAndWrites).map(|tables| format!("reads and writes of {tables}"));
        let writes = self.tables(Blocked::Writes).map(|tables| format!("writes to {tables}"));
        f.write_str(&all.into_iter().chain(writes).join(", and "))
    }
}

pub(super) fn of_effect(effect: &Effect, catalog: &Catalog) -> Taken {
    match effect {
        Effect::Schema(action) => of_action(action, catalog),
        Effect::Truncate(truncation) => {
            truncation.tables().map(|table| (table.clone(), Blocked::ReadsAndWrites)).collect()
        }
        Effect::Write(_) => Vec::new(),
    }
}

fn of_action(action: &Action, catalog: &Catalog) -> Taken {
    let whole = |table: &Name| vec![(table.clone(), Blocked::ReadsAndWrites)];
    match action {
        Action::AlterTable(alter) => {
            alter.alterations.iter().flat_map(|one| of_alteration(&alter.table, one, catalog)).collect()
        }
        Action::CreateTable(table) => of_creation(table, catalog),
        Action::Drop { options, .. } if options.algorithm == Some(Algorithm::Concurrently) => Vec::new(),
        Action::Drop { object, .. } => match object.kind {
            Kind::Table => with_dropped_keys(&object.name, catalog, |_| true),
            Kind::Index => catalog.table_of_index(object).map_or_else(Vec::new, |table| whole(&table.name)),
            _ => object.table.as_ref().map_or_else(Vec::new, whole),
        },
        Action::Rename { object, .. } if object.kind == Kind::Table => whole(&object.name),
        Action::Define { definition, .. } if definition.kind == Kind::Trigger => {
            definition.table.iter().map(|table| (table.clone(), Blocked::Writes)).collect()
        }
        _ => Vec::new(),
    }
}

pub(super) fn of_alteration(table: &Name, alteration: &Alteration, catalog: &Catalog) -> Taken {
    if let Some(key) = added_key(&alteration.change) {
        return vec![(table.clone(), Blocked::Writes), (key.table.clone(), Blocked::Writes)];
    }
    match &alteration.change {
        _ if alteration.algorithm == Some(Algorithm::Concurrently) => Vec::new(),
        Change::ValidateConstraint(_) | Change::RenameIndex { .. } | Change::Unread(_) => Vec::new(),
        Change::AddIndex(_) => vec![(table.clone(), Blocked::Writes)],
        Change::AttachPartition { partition, .. } => vec![(partition.clone(), Blocked::ReadsAndWrites)],
        Change::DropColumn { name, .. } => with_dropped_keys(table, catalog, |key| key.columns.contains(name)),
        Change::DropConstraint { name, .. } => {
            let dropped = catalog.table(table).and_then(|table| table.constraint(name)).map(|dropped| &dropped.rule);
            with_dropped_keys(table, catalog, |key| matches!(dropped, Some(Rule::ForeignKey(one)) if one == key))
        }
        _ => vec![(table.clone(), Blocked::ReadsAndWrites)],
    }
}

fn added_key(change: &Change) -> Option<&ForeignKey> {
    let Change::AddConstraint(constraint) = change else { return None };
    let Rule::ForeignKey(key) = &constraint.rule else { return None };
    Some(key)
}

/// A new table locks those that it refers to, and the one that it is a partition of.
fn of_creation(table: &NewTable, catalog: &Catalog) -> Taken {
    if table.existing == Existing::Kept && catalog.table(&table.name).is_some() {
        return Vec::new();
    }
    let keys = table.elements.iter().filter_map(|element| added_key(&element.change));
    let parent = table.options.partition.iter().map(|partition| (partition.parent.clone(), Blocked::ReadsAndWrites));
    keys.map(|key| (key.table.clone(), Blocked::Writes)).chain(parent).collect()
}

/// Dropping a foreign key drops its triggers, which are also on the table that it refers to.
fn with_dropped_keys(table: &Name, catalog: &Catalog, is_dropped: impl Fn(&ForeignKey) -> bool) -> Taken {
    let keys = catalog.table(table).into_iter().flat_map(Relation::foreign_keys).map(|(_, key)| key);
    let referenced = keys.filter(|key| is_dropped(key)).map(|key| &key.table);
    referenced.chain([table]).map(|name| (name.clone(), Blocked::ReadsAndWrites)).collect()
}
