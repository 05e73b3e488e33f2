//! What the two rules about unique indexes share.

use std::cell::OnceCell;

use super::app_table::AppTable;
use crate::document::{ColumnSets, Index};
use crate::text::Mentions;

/// What the database keeps unique in one table.
pub(super) struct Enforcement<'a> {
    pub table: &'a AppTable<'a>,
    /// The columns that each unique index depends on. Most validations have a plain key, and do not need these.
    under_unique_indexes: OnceCell<ColumnSets>,
}

impl<'a> Enforcement<'a> {
    pub(super) fn of(table: &'a AppTable<'a>) -> Self {
        Self { table, under_unique_indexes: OnceCell::new() }
    }

    /// Whether the table has the columns, and nothing keeps them unique. `lower(email)` enforces more than `email`,
    /// and a partial index is how soft deletion keeps a value unique, so any unique index on only them counts.
    pub(super) fn lacks(&self, columns: &[String]) -> bool {
        let table = self.table;
        if !table.has_columns(columns) || table.is_unique(columns) {
            return false;
        }
        let under_unique_indexes = self.under_unique_indexes.get_or_init(|| columns_under_unique_indexes(table));
        !under_unique_indexes.any_within(&table.positions(columns))
    }
}

fn columns_under_unique_indexes(table: &AppTable) -> ColumnSets {
    let columns = Mentions::of(table.columns.iter().enumerate().map(|(position, column)| (&*column.name, position)));
    let mut sets = Vec::new();
    for index in table.indexes.iter().filter(|index| index.unique) {
        sets.push(index.parts.iter().flat_map(|part| columns.found_in(part.text())).collect());
        if !index.expression {
            sets.push(through_generated_columns(table, index).flat_map(|sql| columns.found_in(sql)).collect());
        }
    }
    sets.into_iter().collect()
}

/// An index's columns, with each generated one replaced by its expression.
fn through_generated_columns<'a>(table: &'a AppTable, index: &'a Index) -> impl Iterator<Item = &'a str> {
    index.columns().map(|name| {
        let generated = table.column(name).and_then(|column| column.generated.as_ref());
        generated.map_or(name, |generated| &generated.expression)
    })
}
