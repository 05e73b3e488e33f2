//! The graph: one link for each set of column pairs that a foreign key or a relationship joins.

use rustc_hash::FxHashMap;

use super::graph::LinkState;
use super::{DerivedLink, Document, Endpoint, Link, Relationship, TableId, Tables, digest};

type End<'a> = (&'a TableId, &'a [String]);

type Pairs<'a> = Vec<(&'a str, &'a str)>;

struct Graph<'a> {
    tables: Tables<'a>,
    links: Vec<Link>,
    /// Where in `links` the link of two tables and their sorted column pairs is.
    positions: FxHashMap<(&'a str, &'a str, Pairs<'a>), usize>,
}

impl<'a> Graph<'a> {
    /// The link between two ends, if both exist. The first to ask for it gives it its column order.
    fn link(&mut self, from: End<'a>, to: End<'a>) -> Option<&mut Link> {
        let exists = |(table, columns): End| self.tables.get(&**table).is_some_and(|(_, t)| t.has_columns(columns));
        if from.1.is_empty() || from.1.len() != to.1.len() || !exists(from) || !exists(to) {
            return None;
        }
        let mut pairs: Vec<(&str, &str)> = from.1.iter().zip(to.1).map(|(from, to)| (&**from, &**to)).collect();
        pairs.sort_unstable();
        let position = *self.positions.entry((from.0, to.0, pairs)).or_insert_with_key(|(_, _, pairs)| {
            self.links.push(Link {
                foreign_key: None,
                from: Endpoint::new(from.0, from.1),
                id: digest("l", &("link", from.0, to.0, pairs)),
                note: None,
                polymorphic: false,
                relationships: Vec::new(),
                state: LinkState::Relationship,
                to: Endpoint::new(to.0, to.1),
            });
            self.links.len() - 1
        });
        self.links.get_mut(position)
    }

    fn relate(&mut self, from: End<'a>, to: End<'a>, relationship: &Relationship) {
        let Some(link) = self.link(from, to) else { return };
        if link.relationships.last() != Some(&relationship.id) {
            link.relationships.push(relationship.id.clone());
        }
        link.polymorphic |= relationship.polymorphic.is_some();
        if link.foreign_key.is_some() {
            link.state = LinkState::Both;
        }
        if link.note.is_none() {
            link.note = relationship.note.clone().filter(|note| !note.is_empty());
        }
    }
}

/// The document's relationships must be in id order.
pub(super) fn build(document: &Document) -> (Vec<Link>, Vec<DerivedLink>) {
    let mut graph = Graph { tables: document.tables_by_id(), links: Vec::new(), positions: FxHashMap::default() };
    for (_, table) in document.tables() {
        let mut keys: Vec<_> = table.foreign_keys.iter().collect();
        keys.sort_by_key(|key| &key.id);
        for key in keys {
            if let Some(link) = graph.link((&table.id, &key.columns), (&key.foreign_table, &key.foreign_columns)) {
                link.foreign_key.get_or_insert_with(|| key.id.clone());
                link.state = LinkState::ForeignKey;
            }
        }
    }
    let mut derived = Vec::new();
    for relationship in &document.relationships {
        let related = relationship.related_table.as_ref();
        if let Some(via) = relationship.through.as_ref().filter(|via| !via.is_empty()) {
            derived.extend(related.map(|to| DerivedLink {
                from: relationship.table.clone(),
                id: digest("d", &("derived", &relationship.id)),
                relationship: relationship.id.clone(),
                to: to.clone(),
                via: via.clone(),
            }));
        } else if let Some(pivot) = &relationship.pivot {
            let parent = (&relationship.table, &*pivot.parent_columns);
            graph.relate((&pivot.table, &pivot.parent_pivot_columns), parent, relationship);
            if let Some(related) = related {
                let related = (related, &*pivot.related_columns);
                graph.relate((&pivot.table, &pivot.related_pivot_columns), related, relationship);
            }
        } else if let Some(keys) = &relationship.keys {
            graph.relate((&keys.from.table, &keys.from.columns), (&keys.to.table, &keys.to.columns), relationship);
        }
    }
    graph.links.sort_unstable_by(|a, b| a.id.cmp(&b.id));
    derived.sort_unstable_by(|a, b| a.id.cmp(&b.id));
    (graph.links, derived)
}
