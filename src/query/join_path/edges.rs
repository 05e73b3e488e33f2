//! The joins that foreign keys and associations allow between one database's tables.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::polymorphic::PolymorphicLink;
use super::scopes::LiteralScopes;
use super::step::{Condition, End, Filter};
use crate::document::{Cardinality, Document, Endpoint, Link, Relationship, RelationshipId, TableId, TableRef};

/// A table's position in its database.
pub(super) type Node = usize;

pub(super) struct Edge<'a> {
    pub link: &'a Link,
    pub holder: Node,
    pub referenced: Node,
    /// The type column of a polymorphic key, and the class that it must hold.
    pub type_condition: Option<Condition<'a>>,
    pub relationships: Vec<&'a Relationship>,
    /// The ways in which it may be joined: with no filter, and with the literal scope of each association over it.
    pub filters: Vec<Option<Filter<'a>>>,
}

impl<'a> Edge<'a> {
    pub(super) fn node(&self, end: End) -> Node {
        match end {
            End::Holder => self.holder,
            End::Referenced => self.referenced,
        }
    }

    pub(super) fn endpoint(&self, end: End) -> &'a Endpoint {
        match end {
            End::Holder => &self.link.from,
            End::Referenced => &self.link.to,
        }
    }
}

/// The end of its one join at which an association's related table is.
pub(super) fn related_end(relationship: &Relationship) -> End {
    if relationship.cardinality == Cardinality::ManyToOne { End::Referenced } else { End::Holder }
}

/// The filter of an association that is one join.
pub(super) fn filter_of<'a>(relationship: &Relationship, scopes: &'a LiteralScopes) -> Option<Filter<'a>> {
    let conditions = scopes.get(relationship).filter(|_| relationship.keys.is_some())?;
    Some(Filter { on: related_end(relationship), conditions })
}

pub(super) struct EdgeFinder<'a, 'g> {
    pub tables: &'g [&'a TableRef<'a>],
    pub nodes: &'g FxHashMap<&'a TableId, Node>,
    pub scopes: &'a LiteralScopes<'a>,
}

impl<'a> EdgeFinder<'a, '_> {
    pub(super) fn all(&self, document: &'a Document, polymorphic_links: &'a [PolymorphicLink]) -> Vec<Edge<'a>> {
        let by_id: FxHashMap<&RelationshipId, &Relationship> =
            document.relationships.iter().map(|relationship| (&relationship.id, relationship)).collect();
        let mut edges = Vec::new();
        for link in &document.links {
            edges.extend(self.of_link(link, link.relationships.iter().filter_map(|id| by_id.get(id).copied())));
        }
        let mut joined: FxHashSet<_> = edges.iter().map(|edge| (&edge.link.from, edge.referenced)).collect();
        for PolymorphicLink { link, type_condition } in polymorphic_links {
            if let Some(edge) = self.edge(link, Some(*type_condition), Vec::new())
                && self.tables[edge.holder].has_columns(&link.from.columns)
                && self.tables[edge.referenced].has_columns(&link.to.columns)
                && joined.insert((&link.from, edge.referenced))
            {
                edges.push(edge);
            }
        }
        edges.sort_by_key(|edge| (edge.holder, edge.referenced, &edge.link.from.columns));
        edges
    }

    /// One edge, or for a polymorphic key one for each class. Without its type, such a key would match the rows of
    /// other tables too.
    fn of_link(&self, link: &'a Link, relationships: impl Iterator<Item = &'a Relationship>) -> Vec<Edge<'a>> {
        let mut by_type: BTreeMap<Option<Condition>, Vec<&Relationship>> = BTreeMap::new();
        for relationship in relationships {
            by_type.entry(type_condition(relationship)).or_default().push(relationship);
        }
        if link.polymorphic {
            by_type.remove(&None);
        } else {
            by_type.entry(None).or_default();
        }
        by_type.into_iter().filter_map(|(condition, relationships)| self.edge(link, condition, relationships)).collect()
    }

    /// Nothing if the link is in another database, or there is no way to join on it.
    fn edge(
        &self,
        link: &'a Link,
        type_condition: Option<Condition<'a>>,
        relationships: Vec<&'a Relationship>,
    ) -> Option<Edge<'a>> {
        let (holder, referenced) = (*self.nodes.get(&link.from.table)?, *self.nodes.get(&link.to.table)?);
        let mut filters: Vec<_> = relationships.iter().map(|found| filter_of(found, self.scopes)).collect();
        if link.foreign_key.is_some() || relationships.is_empty() {
            filters.push(None);
        } else if type_condition.is_none() && self.is_typed_by_scopes(holder, link, &relationships) {
            filters.retain(Option::is_some);
        }
        filters.sort_unstable();
        filters.dedup();
        (!filters.is_empty()).then_some(Edge { link, holder, referenced, type_condition, relationships, filters })
    }

    /// Whether the key is `x_id` beside an `x_type`, and every association leaves that type to its scope.
    fn is_typed_by_scopes(&self, holder: Node, link: &Link, relationships: &[&Relationship]) -> bool {
        let has_type_column = |column: &String| {
            column.strip_suffix("_id").is_some_and(|name| self.tables[holder].column(&format!("{name}_type")).is_some())
        };
        relationships.iter().all(|relationship| !relationship.constraints.is_empty())
            && link.from.columns.iter().any(has_type_column)
    }
}

fn type_condition(relationship: &Relationship) -> Option<Condition<'_>> {
    let polymorphic = relationship.polymorphic.as_ref()?;
    Some(Condition { column: &polymorphic.type_column, value: polymorphic.type_value.as_ref()? })
}
