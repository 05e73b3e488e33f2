//! One database's tables, and the joins that foreign keys and associations allow between them.

use rustc_hash::{FxHashMap, FxHashSet};

use super::polymorphic::Typed;
use crate::document::{Connection, Document, Endpoint, Link, Relationship, Table};

/// A join. Its `from` table holds the key.
pub(super) struct Edge<'a> {
    pub link: &'a Link,
    /// The nodes of its `from` and `to` tables.
    pub ends: [usize; 2],
    /// The type column of a polymorphic key, and the class that it must hold.
    pub typed: Option<(&'a str, &'a str)>,
    pub relationships: Vec<&'a Relationship>,
}

/// An edge taken in one direction.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Step {
    pub edge: usize,
    /// From the table that holds the key to the one that it refers to.
    pub upward: bool,
}

pub(super) struct Graph<'a> {
    pub tables: Vec<&'a Table>,
    pub edges: Vec<Edge<'a>>,
    pub steps: Vec<Vec<Step>>,
    /// How many tables refer to each.
    pub referrers: Vec<usize>,
    nodes: FxHashMap<&'a str, usize>,
    linked: usize,
}

impl<'a> Graph<'a> {
    pub(super) fn new(document: &'a Document, connection: &'a Connection, unlinked: &'a [Typed<'a>]) -> Self {
        let tables: Vec<&Table> = connection.tables.iter().map(|table| &**table).collect();
        let nodes: FxHashMap<&str, usize> = tables.iter().enumerate().map(|(node, table)| (&*table.id, node)).collect();
        let by_id: FxHashMap<&str, &Relationship> =
            document.relationships.iter().map(|found| (&*found.id, found)).collect();
        let mut edges = Vec::new();
        for link in &document.links {
            let (Some(&from), Some(&to)) = (nodes.get(&*link.from.table), nodes.get(&*link.to.table)) else { continue };
            let typed = |found: &&'a Relationship| {
                found.polymorphic.as_ref().and_then(|by| Some((&*by.type_column, by.type_value.as_deref()?)))
            };
            let all: Vec<&Relationship> =
                link.relationships.iter().filter_map(|id| by_id.get(&**id).copied()).collect();
            let mut types: Vec<_> = all.iter().filter_map(typed).map(Some).collect();
            types.sort_unstable();
            types.dedup();
            // Without its type, a polymorphic key would match the rows of other tables too.
            let is_bare_id = |column: &String| {
                column.strip_suffix("_id").is_some_and(|stem| tables[from].column(&format!("{stem}_type")).is_some())
            };
            let is_scoped = all.iter().all(|found| !found.constraints.is_empty());
            if types.is_empty()
                && !(link.polymorphic
                    || link.foreign_key.is_none() && is_scoped && link.from.columns.iter().any(is_bare_id))
            {
                types.push(None);
            }
            for wanted in types {
                let relationships = all.iter().copied().filter(|found| typed(found) == wanted).collect();
                edges.push(Edge { link, ends: [from, to], typed: wanted, relationships });
            }
        }
        let mut known: FxHashSet<_> = edges.iter().map(|edge| (&edge.link.from, edge.ends[1])).collect();
        for Typed { link, typed } in unlinked {
            let (Some(&from), Some(&to)) = (nodes.get(&*link.from.table), nodes.get(&*link.to.table)) else { continue };
            let exists = tables[from].has_columns(&link.from.columns) && tables[to].has_columns(&link.to.columns);
            if exists && known.insert((&link.from, to)) {
                edges.push(Edge { link, ends: [from, to], typed: Some(*typed), relationships: Vec::new() });
            }
        }
        edges.sort_by_key(|edge| (edge.ends, &edge.link.from.columns));
        let (mut steps, mut referrers, mut seen) =
            (vec![Vec::new(); tables.len()], vec![0; tables.len()], FxHashSet::default());
        for (edge, Edge { ends: [from, to], .. }) in edges.iter().enumerate() {
            steps[*from].push(Step { edge, upward: true });
            steps[*to].push(Step { edge, upward: false });
            referrers[*to] += usize::from(from != to && seen.insert((*from, *to)));
        }
        let linked = steps.iter().filter(|steps| !steps.is_empty()).count();
        Self { tables, edges, steps, referrers, nodes, linked }
    }

    pub(super) fn node(&self, table: &Table) -> usize {
        self.nodes[&*table.id]
    }

    /// The node that a step leaves, and the one that it reaches.
    pub(super) fn ends(&self, step: Step) -> [usize; 2] {
        let [from, to] = self.edges[step.edge].ends;
        if step.upward { [from, to] } else { [to, from] }
    }

    /// What a step compares, which is the same for two tables that each belong to the other by one pair of columns.
    pub(super) fn sides(&self, step: Step) -> ([&'a Endpoint; 2], Option<(&'a str, &'a str)>) {
        let Edge { link, typed, .. } = self.edges[step.edge];
        (if step.upward { [&link.from, &link.to] } else { [&link.to, &link.from] }, typed)
    }

    /// Whether so much belongs to a table that two rows which share one of its rows have little else in common.
    pub(super) fn is_hub(&self, node: usize) -> bool {
        let referrers = self.referrers[node];
        (referrers >= 3 && referrers * 2 >= self.linked)
            || (referrers >= 8 && referrers * 4 >= self.linked)
            || referrers >= 40
    }

    /// Whether one row can have several at the other end.
    pub(super) fn multiplies(&self, step: Step) -> bool {
        let edge = &self.edges[step.edge];
        let mut columns = if step.upward { &edge.link.to.columns } else { &edge.link.from.columns }.clone();
        columns.extend(edge.typed.filter(|_| !step.upward).map(|(column, _)| column.into()));
        !self.tables[self.ends(step)[1]].is_unique(&columns)
    }
}
