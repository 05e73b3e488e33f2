//! What the rules know of the table that a change is in.

use std::cell::OnceCell;

use rustc_hash::FxHashSet;

use super::ignored::ignored_by_all;
use crate::diff::change::Object;
use crate::diff::difference::Difference;
use crate::diff::field::Field;
use crate::diff::rows::{Columns, Refusal, Uniqueness};
use crate::diff::unique_key::UniqueKey;
use crate::document::{Both, Column, Connection, Model, Table, TableRef};

pub(in crate::diff) struct ChangedTable<'a> {
    pub base: TableRef<'a>,
    pub target: TableRef<'a>,
    pub(super) columns: Columns<'a>,
    pub(super) has_models: bool,
    /// The columns that the running code no longer reads or writes.
    pub(super) ignored_columns: FxHashSet<&'a str>,
    /// Most changes touch no key, so these two are worked out when they are first needed.
    uniqueness: OnceCell<Uniqueness>,
    colliding_columns: OnceCell<FxHashSet<String>>,
}

impl<'a> ChangedTable<'a> {
    pub(in crate::diff) fn new(
        connections: Both<&'a Connection>,
        tables: Both<&'a Table>,
        base_models: &[&'a Model],
    ) -> Self {
        let Both { base, target } = connections.zip_with(tables, TableRef::new);
        Self {
            base,
            target,
            columns: Columns::new(connections.target, tables),
            has_models: !base_models.is_empty(),
            ignored_columns: ignored_by_all(base_models),
            uniqueness: OnceCell::new(),
            colliding_columns: OnceCell::new(),
        }
    }

    fn uniqueness(&self) -> &Uniqueness {
        self.uniqueness.get_or_init(|| Uniqueness::new(&self.base, &self.columns))
    }

    pub(super) fn refusal_by(&self, key: &UniqueKey) -> Option<Refusal> {
        self.uniqueness().refusal(key, &self.columns)
    }

    /// Whether a unique key now takes values of a column for equal that it told apart.
    pub(super) fn has_collisions_in(&self, column: &Column) -> bool {
        let find = || self.uniqueness().colliding_columns(&self.target, &self.columns);
        self.colliding_columns.get_or_init(find).contains(&self.columns.dialect.fold(&column.name))
    }

    /// The columns to which a difference gives another type, character set or collation.
    pub(super) fn retyped_columns(&self, difference: &Difference<'a>) -> Vec<Both<&'a Column>> {
        if ![Field::Type, Field::Charset, Field::Collation].into_iter().any(|field| difference.has_changed(field)) {
            Vec::new()
        } else if difference.object() == Object::Table {
            self.inheriting_columns().collect()
        } else {
            difference.changed_column().into_iter().collect()
        }
    }

    /// The columns that have not changed themselves, and take their character set and collation from the table.
    fn inheriting_columns(&self) -> impl Iterator<Item = Both<&'a Column>> {
        let inherits = |column: &&Column| column.collation.is_none() && column.rails().charset.is_none();
        let kept = self.target.table.columns.iter().filter_map(|column| self.columns.get(&column.name).present());
        kept.filter(move |columns| columns.iter().all(inherits) && !columns.map(|column| &column.r#type).differ())
    }
}
