//! The paths that the app has named itself, as associations between the two tables.

use super::associations::Associations;
use super::edges::{self, Node};
use super::graph::Graph;
use super::step::{End, Ends, Filter, MOST_HOPS, Step};
use crate::document::{Document, Model, Pivot, Polymorphic, Relationship, TableId};

/// `through` nests no deeper in a document of ours. A stored one may go round in a circle.
const DEEPEST_THROUGH: usize = 13;

pub(super) struct Declared<'a> {
    pub association: &'a Relationship,
    pub steps: Vec<Step<'a>>,
    /// It is declared at the path's end, and leads back.
    pub is_reversed: bool,
    /// No scope or subclass on the way leaves out rows that the steps join.
    pub is_exact: bool,
    /// The association itself comes last.
    pub arrivals: Vec<Arrival<'a>>,
}

/// One of the associations that a `through` is made of, with where it ends.
pub(super) struct Arrival<'a> {
    pub association: &'a Relationship,
    /// Of its related table among the path's, counted from the association's own.
    pub position: usize,
    /// It has no scope, or the steps have all of it.
    pub holds_scope: bool,
}

pub(super) fn paths<'a>(
    document: &'a Document,
    associations: &Associations<'a>,
    graph: &Graph<'a>,
    ends: Ends<Node>,
    named: Ends<Option<&Model>>,
) -> Vec<Declared<'a>> {
    let (from, to) = (&graph.table(ends.from).id, &graph.table(ends.to).id);
    let path = |association: &'a Relationship| {
        let (own, related) = (&association.table, association.related_table.as_ref()?);
        let classes = (associations.model(&association.model), associations.related_model(association));
        let leads = |start: Option<&Model>, end: Option<&Model>| {
            associations.may_share_rows(start, classes.0) && associations.may_share_rows(end, classes.1)
        };
        let is_reversed = match (own, related) {
            tables if tables == (from, to) && leads(named.from, named.to) => false,
            tables if tables == (to, from) && leads(named.to, named.from) => true,
            _ => return None,
        };
        let mut tracer = Tracer { graph, associations, steps: Vec::new(), is_exact: true, arrivals: Vec::new() };
        tracer.trace(association, related, DEEPEST_THROUGH)?;
        let Tracer { mut steps, is_exact, arrivals, .. } = tracer;
        if is_reversed {
            steps = steps.into_iter().rev().map(Step::reversed).collect();
        }
        Some(Declared { association, steps, is_reversed, is_exact, arrivals })
    };
    document.relationships.iter().filter_map(path).collect()
}

/// Turns one association into steps.
struct Tracer<'a, 'g> {
    graph: &'g Graph<'a>,
    associations: &'g Associations<'a>,
    steps: Vec<Step<'a>>,
    is_exact: bool,
    arrivals: Vec<Arrival<'a>>,
}

impl<'a> Tracer<'a, '_> {
    /// Adds the steps of an association that leads to `destination`. Nothing if the graph lacks one of them.
    fn trace(&mut self, association: &'a Relationship, destination: &TableId, depth_left: usize) -> Option<()> {
        if association.rails().source.is_some() {
            let (halves, depth_left) = (self.associations.halves(association)?, depth_left.checked_sub(1)?);
            self.trace(halves.through, halves.through.related_table.as_ref()?, depth_left)?;
            self.trace(halves.source, destination, depth_left)?;
        } else if let Some(pivot) = &association.pivot {
            self.cross_join_table(association, pivot)?;
        } else if let (Some(polymorphic), None) = (&association.polymorphic, &association.related_table) {
            self.follow_polymorphic_key(association, polymorphic, destination)?;
        } else {
            self.follow_key(association)?;
        }
        let holds_scope = self.add_scope(association);
        self.arrivals.push(Arrival { association, position: self.steps.len(), holds_scope });
        let leads_to_subclass = self.associations.related_model(association).is_some_and(Model::is_subclass_on_table);
        self.is_exact &= holds_scope && !leads_to_subclass && !association.rails().conditional;
        (self.steps.len() <= MOST_HOPS).then_some(())
    }

    fn push(&mut self, edge: usize, towards: End) {
        self.steps.push(Step { edge, towards, filter: None });
    }

    fn follow_key(&mut self, association: &Relationship) -> Option<()> {
        let filter = edges::filter_of(association, self.graph.scopes);
        let (edge, _) =
            self.graph.edges_of(association).find(|(_, edge)| edge.filters.binary_search(&filter).is_ok())?;
        self.push(edge, edges::related_end(association));
        Some(())
    }

    fn cross_join_table(&mut self, association: &Relationship, pivot: &Pivot) -> Option<()> {
        let edge_on = |columns: &[String]| {
            self.graph.edges_of(association).find(|(_, edge)| edge.link.from.columns == columns).map(|(edge, _)| edge)
        };
        let (to_own, to_related) = (edge_on(&pivot.parent_pivot_columns)?, edge_on(&pivot.related_pivot_columns)?);
        self.push(to_own, End::Holder);
        self.push(to_related, End::Referenced);
        Some(())
    }

    /// A polymorphic `belongs_to`, which a `source_type` leads to one table.
    fn follow_polymorphic_key(&mut self, association: &Relationship, key: &Polymorphic, table: &TableId) -> Option<()> {
        let (holder, referenced) = (self.graph.find_node(&association.table)?, self.graph.find_node(table)?);
        let mut edges = self.graph.edges_between(holder, referenced);
        let (edge, _) = edges.find(|(_, edge)| edge.type_condition.is_some_and(|on| on.column == key.type_column))?;
        self.push(edge, End::Referenced);
        Some(())
    }

    /// Puts a literal scope on the association's last step. Tells whether the steps now hold all of its scope.
    fn add_scope(&mut self, association: &Relationship) -> bool {
        match (self.graph.scopes.get(association), self.steps.last_mut()) {
            (Some(conditions), Some(last @ Step { filter: None, .. })) => {
                last.filter = Some(Filter { on: last.towards, conditions });
                true
            }
            _ => self.graph.keeps_all_rows(association, self.associations),
        }
    }
}
