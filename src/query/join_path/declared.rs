//! The routes that the app has named itself, as associations between the two tables.

use super::graph::{Graph, Step};
use crate::document::{Associations, Cardinality, Document, Relationship};

/// `through` nests no deeper in a document of ours.
const DEPTH: usize = 13;

pub(super) struct Declared<'a> {
    pub association: &'a Relationship,
    pub steps: Vec<Step>,
    /// It is declared at the route's end, and leads back.
    pub is_reversed: bool,
    /// No scope or subclass on the way leaves out rows that the steps join.
    pub is_plain: bool,
}

pub(super) fn routes<'a>(
    document: &'a Document,
    associations: &Associations<'a>,
    graph: &Graph<'a>,
    from: usize,
    to: usize,
) -> Vec<Declared<'a>> {
    let tracer = Tracer { graph, associations };
    let [from, to] = [from, to].map(|node| &graph.tables[node].id);
    let route = |association: &'a Relationship| {
        let ends = (&association.table, association.related_table.as_ref()?);
        let is_reversed = ends != (from, to);
        if is_reversed && ends != (to, from) {
            return None;
        }
        let mut route = Declared { association, steps: Vec::new(), is_reversed, is_plain: true };
        tracer.trace(association, ends.1, DEPTH, &mut route)?;
        if is_reversed {
            route.steps = route.steps.iter().rev().map(|step| Step { upward: !step.upward, ..*step }).collect();
        }
        Some(route)
    };
    document.relationships.iter().filter_map(route).collect()
}

struct Tracer<'a, 'g> {
    graph: &'g Graph<'a>,
    associations: &'g Associations<'a>,
}

impl Tracer<'_, '_> {
    /// Adds the steps of an association that ends at the table `end`.
    fn trace(&self, found: &Relationship, end: &str, depth: usize, route: &mut Declared) -> Option<()> {
        let related = found.related_model.as_ref().and_then(|id| self.associations.models.get(&**id));
        route.is_plain &= found.constraints.is_empty()
            && !found.rails().conditional
            && related.is_none_or(|model| model.rails().inheritance_column.is_none());
        if found.rails().source.is_some() {
            let ([first, source], depth) = (self.associations.halves(found)?, depth.checked_sub(1)?);
            self.trace(first, first.related_table.as_ref()?, depth, route)?;
            return self.trace(source, end, depth, route);
        }
        let edges = &self.graph.edges;
        let step = |upward: bool, is_it: &dyn Fn(usize) -> bool| {
            (0..edges.len()).find(|edge| is_it(*edge)).map(|edge| Step { edge, upward })
        };
        let is_own = |edge: usize| edges[edge].relationships.iter().any(|known| known.id == found.id);
        match (&found.pivot, &found.polymorphic) {
            (Some(pivot), _) => {
                for (upward, columns) in [(false, &pivot.parent_pivot_columns), (true, &pivot.related_pivot_columns)] {
                    route.steps.push(step(upward, &|edge| is_own(edge) && edges[edge].link.from.columns == *columns)?);
                }
            }
            // A polymorphic `belongs_to`, which `source_type` leads to one table.
            (None, Some(by)) if found.related_table.is_none() => route.steps.push(step(true, &|edge| {
                let (link, typed) = (edges[edge].link, edges[edge].typed);
                link.from.table == found.table
                    && *link.to.table == *end
                    && typed.is_some_and(|(column, _)| column == by.type_column)
            })?),
            _ => route.steps.push(step(found.cardinality == Cardinality::ManyToOne, &is_own)?),
        }
        (route.steps.len() <= super::search::MOST_HOPS).then_some(())
    }
}
