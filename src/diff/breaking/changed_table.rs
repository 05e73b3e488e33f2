//! What the rules know of the table that a change is in.

use rustc_hash::FxHashSet;

use crate::document::{Both, Column, Connection, DefaultKind, Model, Table, TableRef};
use crate::text::Mentions;

pub(in crate::diff) struct ChangedTable<'a> {
    pub base: TableRef<'a>,
    pub target: TableRef<'a>,
    /// The columns that a model of the running code already ignores.
    pub(super) ignored_columns: FxHashSet<&'a String>,
    /// The columns in which existing rows have values that may repeat: the old ones, and those with one default.
    pub(super) filled_columns: Mentions<'a, ()>,
}

impl<'a> ChangedTable<'a> {
    pub(in crate::diff) fn new(
        connections: Both<&'a Connection>,
        tables: Both<&'a Table>,
        base_models: &[&'a Model],
    ) -> Self {
        let ignored = base_models.iter().flat_map(|model| &model.rails().ignored_columns);
        let with_default = tables.target.columns.iter().filter(|column| has_literal_default(column));
        let filled = tables.base.columns.iter().chain(with_default);
        let Both { base, target } = connections.zip_with(tables, TableRef::new);
        Self {
            base,
            target,
            ignored_columns: ignored.map(|ignored| &ignored.name).collect(),
            filled_columns: Mentions::of(filled.map(|column| (&*column.name, ()))),
        }
    }
}

fn has_literal_default(column: &Column) -> bool {
    column.default.as_ref().is_some_and(|default| default.kind == DefaultKind::Literal)
}
