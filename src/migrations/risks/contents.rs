//! What the steps so far tell of the rows that were there before them.

use std::collections::{BTreeMap, BTreeSet};

use crate::catalog::{Action, Alteration, Catalog, Change, Column, Index, KeyPart, Kind, Position, Relation, Rule};
use crate::migrations::step::{Effect, Step, Write};
use crate::sql::{Condition, Dialect, Literal, Name};
use crate::text::mentions;

/// What all those rows have in a new column.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Values {
    Null,
    /// One value, which is not null.
    Constant,
}

#[derive(Clone)]
pub(super) struct NewColumn {
    pub values: Values,
    pub at: Position,
}

/// How a table has lost all its rows.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::migrations) enum Emptied {
    /// The server still has to go through the room that they took.
    Deleted,
    Truncated,
}

#[derive(Clone, Default)]
pub(super) struct Contents {
    emptied: BTreeMap<Name, Emptied>,
    new_columns: BTreeMap<Name, BTreeMap<String, NewColumn>>,
    /// Tables as they were before they lost an index or a constraint, which their rows still obey.
    before_drops: BTreeMap<Name, Relation>,
    written: BTreeSet<Name>,
    has_written_unknown_table: bool,
    pub last_write: Option<Position>,
}

impl Values {
    /// Nothing if they are computed.
    pub(super) fn of_new(column: &Column, dialect: Dialect) -> Option<Self> {
        if column.auto_increment || column.identity.is_some() || column.generated.is_some() {
            return None;
        }
        match column.default.as_ref().map_or(Some(Literal::Null), |sql| Literal::parse(sql, dialect))? {
            // MySQL gives them the type's zero.
            Literal::Null if column.not_null && dialect == Dialect::MySql => Some(Self::Constant),
            Literal::Null => Some(Self::Null),
            _ => Some(Self::Constant),
        }
    }
}

impl Contents {
    pub(super) fn new_column(&self, table: &Name, column: &str) -> Option<&NewColumn> {
        self.new_columns.get(table)?.get(column)
    }

    /// Whether the migrations may have mended a table's rows.
    pub(super) fn may_have_written(&self, table: &Name) -> bool {
        self.has_written_unknown_table || self.written.contains(table)
    }

    pub(super) fn emptied(&self, table: &Name) -> Option<Emptied> {
        self.emptied.get(table).copied()
    }

    pub(super) fn empty(&mut self, table: Name, how: Emptied) {
        self.emptied.insert(table, how);
    }

    /// A table, or else any, may have got a row.
    pub(super) fn refill(&mut self, table: Option<&Name>) {
        match table {
            Some(table) => _ = self.emptied.remove(table),
            None => self.emptied.clear(),
        }
    }

    fn now_and_before<'a>(&'a self, table: &'a Relation) -> impl Iterator<Item = &'a Relation> {
        [table].into_iter().chain(self.before_drops.get(&table.name))
    }

    /// Whether a valid check keeps null out of a column, or did so before these migrations.
    pub(super) fn has_no_null(&self, table: &Relation, column: &str, dialect: Dialect) -> bool {
        let constraints = self.now_and_before(table).flat_map(|table| table.constraints.items());
        constraints.filter(|check| !check.not_valid).any(|check| match &check.rule {
            Rule::Check { expression, .. } if mentions(expression, column) => {
                Condition::of(expression, dialect).columns_refusing_null().contains(column)
            }
            _ => false,
        })
    }

    /// Whether a key or an index that is at least as strict as a new one is there, or was before these migrations.
    pub(super) fn is_unique_in(&self, table: &Relation, new: &Index, dialect: Dialect) -> bool {
        self.now_and_before(table).any(|table| {
            let of_constraints = table.constraints.items().filter_map(|constraint| match &constraint.rule {
                Rule::Unique(index) => Some(index),
                _ => None,
            });
            let primary_key = Index::on(table.primary_key());
            let mut known =
                table.indexes.items().filter(|index| index.unique).chain(of_constraints).chain([&primary_key]);
            known.any(|old| is_as_strict(old, new, dialect))
        })
    }

    fn remember(&mut self, table: &Relation) {
        self.before_drops.entry(table.name.clone()).or_insert_with(|| table.clone());
    }

    pub(super) fn follow(&mut self, step: &Step, catalog: &Catalog) {
        match &step.effect {
            Effect::Write(Write { table: Some(table), .. }) => {
                self.last_write = Some(step.at.clone());
                self.new_columns.remove(table);
                self.written.insert(table.clone());
                self.refill(Some(table));
            }
            Effect::Write(_) => self.forget(),
            Effect::Schema(Action::AlterTable(alter)) => {
                let Some(table) = catalog.table(&alter.table) else { return };
                for Alteration { change, .. } in alter.alterations.iter().filter(|one| !table.has_done(&one.change)) {
                    if matches!(change, Change::DropConstraint { .. } | Change::DropIndex(_) | Change::DropPrimaryKey) {
                        self.remember(table);
                    }
                    let columns = self.new_columns.entry(table.name.clone()).or_default();
                    follow_change(columns, change, &step.at, Dialect::of(catalog.engine()));
                }
            }
            Effect::Schema(Action::Drop { object, .. }) if object.kind == Kind::Index => {
                if let Some(table) = catalog.table_of_index(object) {
                    self.remember(table);
                }
            }
            Effect::Schema(Action::Drop { object, .. }) => {
                let table = catalog.full_name(&object.name);
                self.new_columns.remove(&table);
                self.emptied.remove(&table);
            }
            Effect::Schema(_) | Effect::Truncate(_) => {}
        }
    }

    pub(super) fn rename_table(&mut self, from: &Name, to: &Name) {
        rename(&mut self.new_columns, from, to);
        rename(&mut self.before_drops, from, to);
        rename(&mut self.emptied, from, to);
        if self.written.remove(from) {
            self.written.insert(to.clone());
        }
    }

    /// After something that may have written to any table.
    pub(super) fn forget(&mut self) {
        self.new_columns.clear();
        self.refill(None);
        self.has_written_unknown_table = true;
    }
}

/// Of two unique indexes: the old one has no other parts, and covers every row of the new one.
fn is_as_strict(old: &Index, new: &Index, dialect: Dialect) -> bool {
    let is_in_new = |part: &KeyPart| new.parts.iter().any(|other| other.text == part.text);
    let rows =
        |index: &Index| index.predicate.as_ref().map_or_else(Condition::always, |sql| Condition::of(sql, dialect));
    let can_repeat_only_if_set =
        |column: &str| !new.nulls_not_distinct && new.parts.iter().any(|part| part.text == column);
    !old.parts.is_empty()
        && old.parts.iter().all(is_in_new)
        && (old.nulls_not_distinct || !new.nulls_not_distinct)
        && rows(new).implies(&rows(old), &can_repeat_only_if_set)
}

fn follow_change(columns: &mut BTreeMap<String, NewColumn>, change: &Change, at: &Position, dialect: Dialect) {
    match change {
        Change::AddColumn { column, .. } => {
            let new = Values::of_new(column, dialect).map(|values| NewColumn { values, at: at.clone() });
            columns.extend(new.map(|new| (column.name.clone(), new)));
        }
        Change::DropColumn { name, .. } | Change::SetType { column: name, using: Some(_), .. } => {
            columns.remove(name);
        }
        // It may be the default of a column that was just added.
        Change::Unread(_) => columns.clear(),
        Change::RenameColumn { from, to } => rename(columns, from, to),
        Change::ReplaceColumn { name, column, .. } => rename(columns, name, &column.name),
        _ => {}
    }
}

fn rename<N: Ord + Clone, Known>(by_name: &mut BTreeMap<N, Known>, from: &N, to: &N) {
    if let Some(known) = by_name.remove(from) {
        by_name.insert(to.clone(), known);
    }
}
