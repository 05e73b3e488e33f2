//! What a rule is given.

use super::contents::{Contents, Emptied, Values};
use super::copying::Copying;
use super::locks::{self, Locks};
use super::ruby;
use crate::catalog::{Action, Alteration, Catalog, Change, Column, Kind, Position, Relation};
use crate::document::RiskKind;
use crate::dump::statements::Context;
use crate::migrations::lineage::{Lineage, new_name};
use crate::migrations::risk::Finding;
use crate::migrations::step::{Effect, Step};
use crate::sql::{Dialect, Name};

/// How things stand just before a step.
pub(in crate::migrations) struct Situation<'a> {
    pub context: &'a Context<'a>,
    pub catalog: &'a Catalog,
    pub lineage: &'a Lineage,
    pub earlier: &'a Earlier,
    pub is_in_transaction: bool,
    pub copying: Copying,
    /// What the same statement goes on to do.
    pub following: &'a [Action],
}

/// What the steps so far, of all the change's migrations, mean for the next.
#[derive(Clone, Default)]
pub(in crate::migrations) struct Earlier {
    /// Of the open transaction.
    pub(super) locks: Locks,
    pub(super) contents: Contents,
}

/// One change to a table that was there before the migrations, and so has rows and users.
pub(super) struct Altered<'a> {
    pub situation: &'a Situation<'a>,
    pub table: &'a Relation,
    pub alteration: &'a Alteration,
    pub change: &'a Change,
    /// `ONLY`.
    pub spares_partitions: bool,
    at: &'a Position,
}

fn table_in_use<'a>(name: &Name, catalog: &'a Catalog, lineage: &Lineage) -> Option<&'a Relation> {
    catalog.table(name).filter(|table| table.view.is_none() && !lineage.is_new_table(&table.name))
}

impl Situation<'_> {
    pub(super) fn table_in_use(&self, name: &Name) -> Option<&Relation> {
        table_in_use(name, self.catalog, self.lineage)
    }

    pub(super) fn may_have_rows(&self, table: &Name) -> bool {
        let contents = &self.earlier.contents;
        contents.emptied(table).is_none() && (self.table_in_use(table).is_some() || contents.may_have_written(table))
    }
}

impl Earlier {
    /// Takes note of a step that is about to be applied to `catalog`.
    pub(in crate::migrations) fn follow(&mut self, step: &Step, catalog: &Catalog, lineage: &Lineage) {
        self.contents.follow(step, catalog);
        if Dialect::of(catalog.engine()) == Dialect::Postgres {
            let taken = locks::of_effect(&step.effect, catalog).into_iter();
            self.locks
                .extend(taken.filter_map(|(name, blocked)| {
                    Some((table_in_use(&name, catalog, lineage)?.name.clone(), blocked))
                }));
        }
        if let Effect::Schema(Action::Rename { object, to, .. }) = &step.effect
            && object.kind == Kind::Table
        {
            let from = catalog.full_name(&object.name);
            let to = new_name(&from, to, catalog);
            self.locks.rename(&from, &to);
            self.contents.rename_table(&from, &to);
        }
    }

    /// After code that we do not follow, and that may have written any rows.
    pub(in crate::migrations) fn forget_rows(&mut self) {
        self.contents.forget();
    }

    pub(in crate::migrations) fn empty(&mut self, table: Name, how: Emptied) {
        self.contents.empty(table, how);
    }

    pub(in crate::migrations) fn refill(&mut self, table: Option<&Name>) {
        self.contents.refill(table);
    }

    pub(in crate::migrations) fn release_locks(&mut self) {
        self.locks = Locks::default();
    }
}

impl<'a> Altered<'a> {
    /// Nothing for any other action, or if `IF NOT EXISTS` leaves it with nothing to do.
    pub(super) fn of(action: &'a Action, at: &'a Position, situation: &'a Situation<'a>) -> Option<Self> {
        let Action::AlterTable(alter) = action else { return None };
        let (table, alteration) = (situation.table_in_use(&alter.table)?, alter.alterations.first()?);
        let change = &alteration.change;
        let is_done = alteration.if_needed && table.has_done(change);
        (!is_done).then_some(Self { situation, table, alteration, change, spares_partitions: alter.only, at })
    }

    pub(super) fn name(&self) -> &Name {
        &self.table.name
    }

    pub(super) fn dialect(&self) -> Dialect {
        self.situation.context.dialect()
    }

    pub(super) fn column(&self, name: &str) -> Option<&'a Column> {
        self.table.columns.get(name)
    }

    /// The table, as a migration names it.
    pub(super) fn symbol(&self) -> String {
        ruby::table(self.name(), self.situation.context)
    }

    /// What the old rows have in a column that the change adds, as long as nothing has written to them.
    pub(super) fn values(&self, column: &str) -> Option<Values> {
        self.situation.earlier.contents.new_column(self.name(), column).map(|new| new.values)
    }

    /// Whether this very statement has added a column, as `add_reference` does before its index and its key.
    pub(super) fn has_just_added(&self, column: &str) -> bool {
        self.situation.earlier.contents.new_column(self.name(), column).is_some_and(|new| new.at == *self.at)
    }

    /// Whether this very statement has written rows, as `change_column_null` does with its fourth argument.
    pub(super) fn has_just_written(&self) -> bool {
        self.situation.earlier.contents.last_write.as_ref() == Some(self.at)
    }

    /// A finding on PostgreSQL, whose message goes on to say what this step's locks and the transaction's block.
    pub(super) fn blocking(&self, kind: RiskKind, work: &str, fix: String) -> Finding {
        let mut locks = self.situation.earlier.locks.clone();
        let taken = locks::of_alteration(self.name(), self.alteration, self.situation.catalog).into_iter();
        locks.extend(
            taken.filter_map(|(name, blocked)| Some((self.situation.table_in_use(&name)?.name.clone(), blocked))),
        );
        Finding { kind, message: format!("{work} Meanwhile it blocks {locks}."), fix: Some(fix) }
    }
}
