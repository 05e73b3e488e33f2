//! A document's tables, for code that looks up many tables, columns or keys.

use std::borrow::Cow;
use std::sync::OnceLock;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::{Column, ColumnSets, Connection, Document, Table, TableId};

/// Up to this many columns, a pass over them is quicker than sorting them.
const FEW_COLUMNS: usize = 64;

pub(crate) struct Tables<'a> {
    in_order: Vec<TableRef<'a>>,
    positions: FxHashMap<&'a str, usize>,
}

impl<'a> Tables<'a> {
    pub(crate) fn of(document: &'a Document) -> Self {
        let in_order: Vec<TableRef> =
            document.tables().map(|(connection, table)| TableRef::new(connection, table)).collect();
        let positions = in_order.iter().enumerate().map(|(position, found)| (&*found.table.id, position)).collect();
        Self { in_order, positions }
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &TableRef<'a>> {
        self.in_order.iter()
    }

    pub(crate) fn get(&self, id: &TableId) -> Option<&TableRef<'a>> {
        self.with_id(id)
    }

    /// For an id that is only text, as in a diagnostic's subject.
    pub(crate) fn with_id(&self, id: &str) -> Option<&TableRef<'a>> {
        self.positions.get(id).map(|position| &self.in_order[*position])
    }

    /// Whether there is such a table, and it has all the columns.
    pub(crate) fn has_columns(&self, id: &TableId, columns: &[String]) -> bool {
        self.get(id).is_some_and(|table| table.has_columns(columns))
    }
}

/// A table with its connection. Finding one of its columns or keys is quick however many it has.
pub(crate) struct TableRef<'a> {
    pub connection: &'a Connection,
    pub table: &'a Table,
    /// The columns' positions, in the order of their names.
    sorted_columns: OnceLock<Vec<usize>>,
    unique_keys: OnceLock<ColumnSets>,
}

impl<'a> TableRef<'a> {
    pub(crate) fn new(connection: &'a Connection, table: &'a Table) -> Self {
        Self { connection, table, sorted_columns: OnceLock::new(), unique_keys: OnceLock::new() }
    }

    /// `users`, or `audit.events` outside the default schema.
    pub(crate) fn full_name(&self) -> Cow<'a, str> {
        self.connection.name_of(self.table)
    }

    fn position(&self, name: &str) -> Option<usize> {
        let columns = &self.table.columns;
        if columns.len() <= FEW_COLUMNS {
            return columns.iter().position(|column| column.name == name);
        }
        let name_at = |position: &usize| columns[*position].name.as_str();
        let sorted = self.sorted_columns.get_or_init(|| (0..columns.len()).sorted_by_key(name_at).collect());
        sorted.binary_search_by_key(&name, name_at).ok().map(|found| sorted[found])
    }

    /// Where some columns are in the table. Names that it does not have are left out.
    pub(crate) fn positions(&self, names: &[impl AsRef<str>]) -> Vec<usize> {
        names.iter().filter_map(|name| self.position(name.as_ref())).collect()
    }

    pub(crate) fn column(&self, name: &str) -> Option<&'a Column> {
        self.position(name).map(|position| &self.table.columns[position])
    }

    pub(crate) fn has_columns(&self, names: &[String]) -> bool {
        names.iter().all(|name| self.column(name).is_some())
    }

    /// Whether no two rows can agree on all of `columns`.
    pub(crate) fn is_unique(&self, columns: &[impl AsRef<str>]) -> bool {
        let keys = || self.table.unique_keys().map(|key| self.positions(&key.columns)).collect();
        self.unique_keys.get_or_init(keys).any_within(&self.positions(columns))
    }
}

impl std::ops::Deref for TableRef<'_> {
    type Target = Table;

    fn deref(&self) -> &Table {
        self.table
    }
}
