//! One database's tables and joins, and what a step along a join does to the rows.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::associations::Associations;
use super::edges::{Edge, EdgeFinder, Node};
use super::polymorphic::PolymorphicLink;
use super::scopes::LiteralScopes;
use super::simple_scope::Scoped;
use super::step::{Condition, End, Step};
use crate::document::{Connection, Document, Relationship, RelationshipId, Table, TableId, TableRef, Tables, group};

pub(super) struct Graph<'a> {
    pub scopes: &'a LiteralScopes<'a>,
    tables: Vec<&'a TableRef<'a>>,
    nodes: FxHashMap<&'a TableId, Node>,
    edges: Vec<Edge<'a>>,
    edges_by_relationship: FxHashMap<&'a RelationshipId, Vec<usize>>,
    /// For each table, the steps that leave it.
    steps: Vec<Vec<Step<'a>>>,
    /// For each table, how many others refer to it.
    referrers: Vec<usize>,
    /// How many tables have any join.
    joined_tables: usize,
}

impl<'a> Graph<'a> {
    pub(super) fn new(
        document: &'a Document,
        connection: &Connection,
        tables: &'a Tables,
        scopes: &'a LiteralScopes,
        polymorphic_links: &'a [PolymorphicLink],
    ) -> Self {
        let tables: Vec<&TableRef> = tables.iter().filter(|table| table.connection.id == connection.id).collect();
        let nodes = tables.iter().enumerate().map(|(node, found)| (&found.table.id, node)).collect();
        let edges = EdgeFinder { tables: &tables, nodes: &nodes, scopes }.all(document, polymorphic_links);
        let mut steps = vec![Vec::new(); tables.len()];
        for (position, edge) in edges.iter().enumerate() {
            for &filter in &edge.filters {
                steps[edge.holder].push(Step { edge: position, towards: End::Referenced, filter });
                steps[edge.referenced].push(Step { edge: position, towards: End::Holder, filter });
            }
        }
        // The edges between two tables are next to each other.
        let mut referrers = vec![0; tables.len()];
        for (holder, referenced) in edges.iter().map(|edge| (edge.holder, edge.referenced)).dedup() {
            referrers[referenced] += usize::from(holder != referenced);
        }
        let edges_by_relationship = group(edges.iter().enumerate().flat_map(|(position, edge)| {
            edge.relationships.iter().map(move |&relationship| (&relationship.id, position))
        }));
        let joined_tables = steps.iter().filter(|leaving| !leaving.is_empty()).count();
        Self { scopes, tables, nodes, edges, edges_by_relationship, steps, referrers, joined_tables }
    }

    pub(super) fn node(&self, table: &Table) -> Node {
        self.nodes[&table.id]
    }

    pub(super) fn find_node(&self, id: &TableId) -> Option<Node> {
        self.nodes.get(id).copied()
    }

    pub(super) fn table(&self, node: Node) -> &'a TableRef<'a> {
        self.tables[node]
    }

    pub(super) fn edge(&self, step: Step) -> &Edge<'a> {
        &self.edges[step.edge]
    }

    /// The edges that an association joins over, each with its position.
    pub(super) fn edges_of(&self, relationship: &Relationship) -> impl Iterator<Item = (usize, &Edge<'a>)> {
        let positions = self.edges_by_relationship.get(&relationship.id).map_or(&[][..], Vec::as_slice);
        positions.iter().map(|&position| (position, &self.edges[position]))
    }

    /// The edges on which one table refers to another, each with its position.
    pub(super) fn edges_between(&self, holder: Node, referenced: Node) -> impl Iterator<Item = (usize, &Edge<'a>)> {
        let first = self.edges.partition_point(|edge| (edge.holder, edge.referenced) < (holder, referenced));
        let from_first = self.edges.iter().enumerate().skip(first);
        from_first.take_while(move |(_, edge)| (edge.holder, edge.referenced) == (holder, referenced))
    }

    pub(super) fn steps_from(&self, node: Node) -> &[Step<'a>] {
        &self.steps[node]
    }

    pub(super) fn origin(&self, step: Step) -> Node {
        self.edge(step).node(step.towards.other())
    }

    pub(super) fn destination(&self, step: Step) -> Node {
        self.edge(step).node(step.towards)
    }

    /// What a step asks of one of its tables, besides that the keys are equal.
    pub(super) fn conditions(&self, step: Step<'a>, end: End) -> impl Iterator<Item = Condition<'a>> {
        let type_condition = self.edge(step).type_condition.filter(|_| end == End::Holder);
        type_condition.into_iter().chain(step.filter_on(end).iter().copied())
    }

    /// Whether an association has no scope, or one that only orders its rows.
    pub(super) fn keeps_all_rows(&self, association: &Relationship, associations: &Associations) -> bool {
        let read = |scope: &String| {
            let table = self.table(self.find_node(association.related_table.as_ref()?)?);
            Scoped { model: associations.related_model(association)?, table, associations }.read(scope)
        };
        association.constraints.iter().all(|scope| read(scope).is_some_and(|restrictions| restrictions.is_empty()))
    }

    /// Those over a step's join that are declared on the table that it leaves.
    pub(super) fn associations_along(&self, step: Step) -> impl Iterator<Item = &'a Relationship> {
        let origin = &self.table(self.origin(step)).id;
        self.edge(step).relationships.iter().copied().filter(move |own| own.table == *origin)
    }

    pub(super) fn referrers(&self, node: Node) -> usize {
        self.referrers[node]
    }

    /// Whether so much belongs to a table that two rows which share one of its rows have little else in common.
    /// The larger a schema is, the smaller the share of it that makes a hub.
    pub(super) fn is_hub(&self, node: Node) -> bool {
        match self.referrers(node) {
            0..3 => false,
            referrers @ 3..8 => referrers * 2 >= self.joined_tables,
            referrers @ 8..40 => referrers * 4 >= self.joined_tables,
            _ => true,
        }
    }

    /// Whether one row can have several at the other end.
    pub(super) fn multiplies(&self, step: Step<'a>) -> bool {
        let key = self.edge(step).endpoint(step.towards).columns.iter().map(String::as_str);
        let fixed = self.conditions(step, step.towards).map(|condition| condition.column);
        !self.table(self.destination(step)).is_unique(&key.chain(fixed).collect_vec())
    }

    /// Whether a path comes up to a shared parent and leaves it downward into many rows, as from an order to the
    /// other things of its customer.
    pub(super) fn meets(&self, arriving: Step, leaving: Step<'a>) -> bool {
        arriving.is_upward() && !leaving.is_upward() && self.multiplies(leaving)
    }

    /// The tables at which a path does that.
    pub(super) fn meetings(&self, path: &[Step<'a>]) -> impl Iterator<Item = Node> {
        let meeting = path.iter().tuple_windows().filter(|(arriving, leaving)| self.meets(**arriving, **leaving));
        meeting.map(|(arriving, _)| self.destination(*arriving))
    }
}
