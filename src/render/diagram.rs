//! The tables and links that a picture shows, whatever its format.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::document::{Connection, Document, Link, Table, TableId, TableRef, Tables};

type LinksByTable<'a> = FxHashMap<&'a TableId, Vec<&'a Link>>;

pub(crate) struct Diagram<'a> {
    pub(super) document: &'a Document,
    /// The primary database's first.
    pub(super) tables: Vec<&'a Table>,
    pub(super) links: Vec<&'a Link>,
    /// In a neighbourhood, the tables that are shown only for their links to those nearer its centre.
    outermost: FxHashSet<&'a TableId>,
    all_tables: Tables<'a>,
    links_by_table: LinksByTable<'a>,
    primary: Option<&'a Connection>,
}

impl<'a> Diagram<'a> {
    /// The tables within `depth` links of some; with none, all tables.
    pub(crate) fn around(document: &'a Document, centres: &[&'a Table], depth: usize) -> Self {
        let mut links: Vec<&Link> = document.links.iter().collect();
        links.sort_by_key(|link| (&link.from.table, &link.from.columns, &link.to.table));
        let links_by_table = by_table(&links);
        let mut tables: Vec<(&Connection, &Table)> = document.tables().collect();
        tables.sort_by_key(|(connection, _)| !connection.rails().primary);
        let mut outermost = FxHashSet::default();
        if !centres.is_empty() {
            let near = Neighbourhood::around(centres, depth.min(links.len()), &links_by_table);
            links.retain(|link| near.tables.contains(&link.from.table) && near.tables.contains(&link.to.table));
            tables.retain(|(_, table)| near.tables.contains(&table.id));
            outermost = near.outermost;
        }
        Self {
            document,
            tables: tables.into_iter().map(|(_, table)| table).collect(),
            links,
            outermost,
            all_tables: Tables::of(document),
            links_by_table,
            primary: document.primary(),
        }
    }

    pub(super) fn table(&self, id: &TableId) -> &TableRef<'a> {
        self.all_tables.get(id).expect("a document's links are between its tables")
    }

    pub(super) fn is_outermost(&self, id: &TableId) -> bool {
        self.outermost.contains(id)
    }

    /// Every link from or to a table, also with tables that are not shown.
    pub(super) fn links_of(&self, id: &TableId) -> &[&'a Link] {
        self.links_by_table.get(id).map_or(&[], Vec::as_slice)
    }

    /// A table's name, after its database's outside the primary one.
    pub(super) fn name(&self, id: &TableId) -> String {
        let table = self.table(id);
        if self.primary.is_some_and(|primary| primary.id == table.connection.id) {
            table.full_name().into()
        } else {
            format!("{}:{}", table.connection.name, table.full_name())
        }
    }
}

fn by_table<'a>(links: &[&'a Link]) -> LinksByTable<'a> {
    let mut by_table = LinksByTable::default();
    for link in links {
        by_table.entry(&link.from.table).or_default().push(link);
        if link.to.table != link.from.table {
            by_table.entry(&link.to.table).or_default().push(link);
        }
    }
    by_table
}

struct Neighbourhood<'a> {
    tables: FxHashSet<&'a TableId>,
    /// Those that only the last step reached.
    outermost: FxHashSet<&'a TableId>,
}

impl<'a> Neighbourhood<'a> {
    fn around(centres: &[&'a Table], depth: usize, links_by_table: &LinksByTable<'a>) -> Self {
        let mut reached: Vec<&TableId> = centres.iter().map(|table| &table.id).collect();
        let mut tables: FxHashSet<&TableId> = reached.iter().copied().collect();
        for _ in 0..depth {
            let links = reached.iter().filter_map(|table| links_by_table.get(table)).flatten();
            let neighbours = links.flat_map(|link| [&link.from.table, &link.to.table]);
            reached = neighbours.filter(|table| tables.insert(table)).collect();
        }
        let outermost = if depth == 0 { FxHashSet::default() } else { reached.into_iter().collect() };
        Self { tables, outermost }
    }
}
