//! The tables and links that a picture shows, whatever its format.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::document::{Column, Connection, Document, Link, Table, TableId, TableRef, Tables};
use crate::text::Patterns;

type LinksByTable<'a> = FxHashMap<&'a TableId, Vec<&'a Link>>;

#[derive(Clone, Copy, PartialEq, strum::Display, strum::EnumString, strum::VariantNames)]
#[strum(serialize_all = "snake_case")]
pub(crate) enum Columns {
    All,
    /// Those of primary keys, and those that a link joins on.
    Keys,
    None,
}

/// What of a document is drawn.
#[derive(Clone, Copy)]
pub(crate) struct Part<'a> {
    /// With none, all tables.
    pub centres: &'a [&'a Table],
    /// How many links away from a centre a table may be.
    pub depth: usize,
    /// Patterns for the names of tables. No neighbour is reached through one.
    pub excluded: &'a [String],
    pub database: Option<&'a Connection>,
    pub columns: Columns,
}

pub(crate) struct Diagram<'a> {
    pub(super) document: &'a Document,
    pub(super) part: Part<'a>,
    /// The primary database's first.
    pub(super) tables: Vec<&'a Table>,
    pub(super) links: Vec<&'a Link>,
    /// In a neighbourhood, the tables that are shown only for their links to those nearer its centre.
    outermost: FxHashSet<&'a TableId>,
    all_tables: Tables<'a>,
    links_by_table: LinksByTable<'a>,
    /// The tables that are not excluded.
    kept: FxHashSet<&'a TableId>,
}

impl Part<'_> {
    pub(crate) fn excludes(patterns: &Patterns, connection: &Connection, table: &Table) -> bool {
        patterns.match_name(&connection.name_of(table))
    }
}

impl<'a> Diagram<'a> {
    pub(crate) fn of(document: &'a Document, part: Part<'a>) -> Self {
        let excluded = Patterns::new(part.excluded);
        let mut tables: Vec<(&Connection, &Table)> = document.tables().collect();
        tables.retain(|(connection, table)| {
            let is_in_database = part.database.is_none_or(|wanted| wanted.id == connection.id);
            let is_centre = part.centres.iter().any(|centre| centre.id == table.id);
            is_centre || (is_in_database && !Part::excludes(&excluded, connection, table))
        });
        tables.sort_by_key(|(connection, _)| !connection.rails().primary);
        let kept: FxHashSet<&TableId> = tables.iter().map(|(_, table)| &table.id).collect();
        let mut links: Vec<&Link> = document.links.iter().collect();
        links.sort_by_key(|link| (&link.from.table, &link.from.columns, &link.to.table));
        let links_by_table = by_table(&links);
        links.retain(|link| kept.contains(&link.from.table) && kept.contains(&link.to.table));
        let mut outermost = FxHashSet::default();
        if !part.centres.is_empty() {
            let near = Neighbourhood::around(part.centres, part.depth.min(links.len()), &by_table(&links));
            links.retain(|link| near.tables.contains(&link.from.table) && near.tables.contains(&link.to.table));
            tables.retain(|(_, table)| near.tables.contains(&table.id));
            outermost = near.outermost;
        }
        let tables = tables.into_iter().map(|(_, table)| table).collect();
        Self { document, part, tables, links, outermost, all_tables: Tables::of(document), links_by_table, kept }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.tables.is_empty()
    }

    pub(super) fn table(&self, id: &TableId) -> &TableRef<'a> {
        self.all_tables.get(id).expect("a document's links are between its tables")
    }

    pub(super) fn is_outermost(&self, id: &TableId) -> bool {
        self.outermost.contains(id)
    }

    fn all_links_of(&self, id: &TableId) -> impl Iterator<Item = &'a Link> {
        self.links_by_table.get(id).into_iter().flatten().copied()
    }

    /// Its links with all tables that are not excluded, also beyond the neighbourhood.
    pub(super) fn links_of(&self, id: &TableId) -> Vec<&'a Link> {
        let is_kept = |link: &&Link| self.kept.contains(&link.from.table) && self.kept.contains(&link.to.table);
        self.all_links_of(id).filter(is_kept).collect()
    }

    /// The columns with which a table refers to any other.
    pub(super) fn referring_columns(&self, id: &TableId) -> FxHashSet<&'a String> {
        self.all_links_of(id).filter(|link| link.from.table == *id).flat_map(|link| &link.from.columns).collect()
    }

    pub(super) fn columns<'t>(&self, table: &'t Table) -> Vec<&'t Column> {
        match self.part.columns {
            Columns::All => table.columns.iter().collect(),
            Columns::None => Vec::new(),
            Columns::Keys => {
                let ends = self.all_links_of(&table.id).flat_map(|link| [&link.from, &link.to]);
                let joined = ends.filter(|end| end.table == table.id).flat_map(|end| &end.columns);
                let keys: FxHashSet<&String> = joined.chain(&table.primary_key).collect();
                table.columns.iter().filter(|column| keys.contains(&column.name)).collect()
            }
        }
    }

    /// A table's name, after its database's if the diagram is mainly of another.
    pub(super) fn name(&self, id: &TableId) -> String {
        format!("{}{}", self.database_prefix(id), self.table(id).full_name())
    }

    pub(super) fn database_prefix(&self, id: &TableId) -> String {
        let (own, main) = (self.table(id).connection, self.part.database.or_else(|| self.document.primary()));
        if main.is_some_and(|main| main.id == own.id) { String::new() } else { format!("{}:", own.name) }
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
