//! Which keys a table's indexes can find rows by.

use rustc_hash::FxHashSet;

use super::app_table::AppTable;
use crate::document::{Index, IndexPart, KeyKind};
use crate::sql::Condition;
use crate::text::words;

/// The columns by which rows are looked up.
#[derive(Clone, Copy)]
pub(super) struct Key<'a> {
    /// Of a polymorphic key.
    pub type_column: Option<&'a String>,
    pub columns: &'a [String],
}

#[derive(Clone, Copy)]
pub(super) enum Lack {
    NoIndex,
    OnlyPartialIndex,
}

/// What a table's indexes start with.
#[derive(Default)]
pub(super) struct Indexed<'a> {
    in_all_rows: Starts<'a>,
    in_some_rows: Starts<'a>,
    /// Those that an index has after its first.
    pub later_columns: FxHashSet<&'a str>,
}

#[derive(Default)]
struct Starts<'a> {
    first_columns: FxHashSet<&'a str>,
    first_two_columns: FxHashSet<(&'a str, &'a str)>,
}

impl<'a> Starts<'a> {
    fn add(&mut self, columns: impl IntoIterator<Item = &'a str>) {
        let mut columns = columns.into_iter();
        let Some(first) = columns.next() else { return };
        self.first_columns.insert(first);
        self.first_two_columns.extend(columns.next().map(|second| (first, second)));
    }

    /// A lookup can use any index that starts with one of the key's columns, also after a polymorphic key's type.
    fn serve(&self, key: Key) -> bool {
        if let [first, second, ..] = key.columns
            && self.first_two_columns.contains(&(first, second))
        {
            return true;
        }
        key.columns.iter().any(|column| {
            let follows = |type_column: &String| self.first_two_columns.contains(&(type_column, column));
            self.first_columns.contains(&**column) || key.type_column.is_some_and(follows)
        })
    }
}

fn finds_by_value(index: &Index) -> bool {
    !index.extensions.rails.invisible && !matches!(index.method.as_deref(), Some("fulltext" | "spatial"))
}

impl<'a> Indexed<'a> {
    pub(super) fn of(table: &'a AppTable) -> Self {
        let mut indexed = Self::default();
        for index in table.indexes.iter().filter(|index| finds_by_value(index)) {
            indexed.add(table, index);
        }
        for key in table.unique_keys().filter(|key| !matches!(key.kind, KeyKind::Index)) {
            indexed.in_all_rows.add(key.columns);
        }
        let rails = table.rails();
        for exclusion in rails.exclusion_constraints.iter().filter(|exclusion| exclusion.predicate.is_none()) {
            indexed.in_all_rows.add(words(&exclusion.expression));
        }
        for index in
            rails.partitions.iter().flat_map(|partition| &partition.indexes).filter(|index| finds_by_value(index))
        {
            indexed.in_all_rows.add(index.parts.iter().map(IndexPart::text));
        }
        indexed
    }

    /// The planner proves `key IS NOT NULL` from `key = 1`, so an index that leaves out only such rows lacks none.
    fn add(&mut self, table: &AppTable, index: &'a Index) {
        let parts: Vec<&str> = index.parts.iter().map(IndexPart::text).collect();
        self.later_columns.extend(parts.iter().skip(1));
        let dialect = table.dialect();
        let predicate = index.predicate.as_deref().map(|predicate| Condition::of(predicate, dialect));
        let leaves_out_only_nulls_in = |start: &[&str]| {
            let is_not_null = |column: &str| start.iter().any(|part| dialect.fold(part) == column);
            predicate.as_ref().is_some_and(|predicate| Condition::always().implies(predicate, &is_not_null))
        };
        if !index.partial || parts.get(..1).is_some_and(leaves_out_only_nulls_in) {
            return self.in_all_rows.add(parts);
        }
        if let [first, second, ..] = parts[..]
            && leaves_out_only_nulls_in(&[first, second])
        {
            self.in_all_rows.first_two_columns.insert((first, second));
        }
        self.in_some_rows.add(parts);
    }

    pub(super) fn lack(&self, key: Key) -> Option<Lack> {
        if self.in_all_rows.serve(key) {
            None
        } else if self.in_some_rows.serve(key) {
            Some(Lack::OnlyPartialIndex)
        } else {
            Some(Lack::NoIndex)
        }
    }
}
