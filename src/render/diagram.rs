//! The tables and links that a picture shows, whatever its format.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::document::{Connection, Document, Link, Table, TablesById, group};

pub(crate) struct Diagram<'a> {
    pub document: &'a Document,
    pub tables: Vec<(&'a Connection, &'a Table)>,
    pub links: Vec<&'a Link>,
    /// In a neighbourhood, the tables that are shown only for their links to those nearer its centre.
    pub(super) rim: FxHashSet<&'a str>,
    pub(super) all: TablesById<'a>,
    pub(super) links_by_table: FxHashMap<&'a str, Vec<&'a Link>>,
}

impl<'a> Diagram<'a> {
    /// The tables within `depth` links of some; with none, all tables.
    pub(crate) fn around(document: &'a Document, centres: &[&'a Table], depth: usize) -> Self {
        let mut links: Vec<&Link> = document.links.iter().collect();
        links.sort_by_key(|link| (&link.from.table, &link.from.columns, &link.to.table));
        let ends = |&link: &&'a Link| {
            [Some(&*link.from.table), Some(&*link.to.table).filter(|_| link.to.table != link.from.table)]
                .into_iter()
                .flatten()
                .map(move |end| (end, link))
        };
        let links_by_table = group(links.iter().flat_map(ends));
        let mut shown: FxHashSet<&str> = centres.iter().map(|table| &*table.id).collect();
        let mut edge: Vec<&str> = centres.iter().map(|table| &*table.id).collect();
        let depth = depth.min(links.len());
        for _ in 0..depth {
            let near = edge.iter().filter_map(|table| links_by_table.get(table)).flatten();
            edge = near
                .flat_map(|link| [&*link.from.table, &*link.to.table])
                .filter(|table| shown.insert(table))
                .collect();
        }
        let is_shown = |table: &str| centres.is_empty() || shown.contains(table);
        links.retain(|link| is_shown(&link.from.table) && is_shown(&link.to.table));
        let mut tables: Vec<_> = document.tables().filter(|(_, table)| is_shown(&table.id)).collect();
        tables.sort_by_key(|(connection, _)| !connection.rails().primary);
        let rim = edge.into_iter().filter(|_| depth > 0).collect();
        Self { document, tables, links, rim, all: document.tables_by_id(), links_by_table }
    }

    /// A table's name, after its database's outside the primary one.
    pub(super) fn name(&self, id: &str) -> String {
        let (connection, table) = self.all[id];
        let is_primary = self.document.primary().is_some_and(|primary| primary.id == connection.id);
        if is_primary {
            connection.name_of(table).into()
        } else {
            format!("{}:{}", connection.name, connection.name_of(table))
        }
    }
}
