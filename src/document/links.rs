//! Works out the graph: one link for each set of column pairs that a foreign key or a relationship joins.

use rustc_hash::FxHashMap;

use super::{
    DerivedLink, Document, Endpoint, ForeignKey, Link, LinkState, Relationship, Table, TableId, Tables, digest,
};

/// An [`Endpoint`] that only borrows, since most links are asked for several times.
#[derive(Clone, Copy)]
struct End<'a> {
    table: &'a TableId,
    columns: &'a [String],
}

impl<'a> From<&'a Endpoint> for End<'a> {
    fn from(endpoint: &'a Endpoint) -> Self {
        Self { table: &endpoint.table, columns: &endpoint.columns }
    }
}

/// What makes two joins one link.
#[derive(PartialEq, Eq, Hash)]
struct Identity<'a> {
    from: &'a TableId,
    to: &'a TableId,
    sorted_column_pairs: Vec<(&'a String, &'a String)>,
}

struct Links<'a> {
    tables: &'a Tables<'a>,
    links: Vec<Link>,
    positions: FxHashMap<Identity<'a>, usize>,
}

impl<'a> Links<'a> {
    /// The link between two ends, if both exist. The first to ask for it gives it its column order.
    fn between(&mut self, from: End<'a>, to: End<'a>) -> Option<&mut Link> {
        let exists = |end: End| self.tables.has_columns(end.table, end.columns);
        if from.columns.is_empty() || from.columns.len() != to.columns.len() || !exists(from) || !exists(to) {
            return None;
        }
        let mut sorted_column_pairs: Vec<_> = from.columns.iter().zip(to.columns).collect();
        sorted_column_pairs.sort_unstable();
        let identity = Identity { from: from.table, to: to.table, sorted_column_pairs };
        let position = *self.positions.entry(identity).or_insert_with_key(|identity| {
            self.links.push(Link {
                foreign_key: None,
                from: Endpoint::new(from.table, from.columns),
                id: digest("l", &("link", identity.from, identity.to, &identity.sorted_column_pairs)),
                note: None,
                polymorphic: false,
                relationships: Vec::new(),
                state: LinkState::Relationship,
                to: Endpoint::new(to.table, to.columns),
            });
            self.links.len() - 1
        });
        self.links.get_mut(position)
    }

    fn add_foreign_keys(&mut self, table: &'a Table) {
        let mut keys: Vec<&ForeignKey> = table.foreign_keys.iter().collect();
        keys.sort_by_key(|key| &key.id);
        for key in keys {
            let from = End { table: &table.id, columns: &key.columns };
            let to = End { table: &key.foreign_table, columns: &key.foreign_columns };
            if let Some(link) = self.between(from, to) {
                link.foreign_key.get_or_insert_with(|| key.id.clone());
                link.state = LinkState::ForeignKey;
            }
        }
    }

    fn add_relationship(&mut self, relationship: &'a Relationship) {
        if let Some(pivot) = &relationship.pivot {
            let from = End { table: &pivot.table, columns: &pivot.parent_pivot_columns };
            self.add_join(from, End { table: &relationship.table, columns: &pivot.parent_columns }, relationship);
            if let Some(related) = &relationship.related_table {
                let from = End { table: &pivot.table, columns: &pivot.related_pivot_columns };
                self.add_join(from, End { table: related, columns: &pivot.related_columns }, relationship);
            }
        } else if let Some(keys) = &relationship.keys {
            self.add_join((&keys.from).into(), (&keys.to).into(), relationship);
        }
    }

    fn add_join(&mut self, from: End<'a>, to: End<'a>, relationship: &Relationship) {
        let Some(link) = self.between(from, to) else { return };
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

/// The tables that a `through` passes. Nothing for any other relationship.
fn tables_passed(relationship: &Relationship) -> Option<&Vec<TableId>> {
    relationship.through.as_ref().filter(|tables| !tables.is_empty())
}

/// The document's relationships must be in id order.
pub(super) fn links(document: &Document) -> Vec<Link> {
    let mut all = Links { tables: &Tables::of(document), links: Vec::new(), positions: FxHashMap::default() };
    for (_, table) in document.tables() {
        all.add_foreign_keys(table);
    }
    for relationship in document.relationships.iter().filter(|relationship| tables_passed(relationship).is_none()) {
        all.add_relationship(relationship);
    }
    all.links.sort_unstable_by(|a, b| a.id.cmp(&b.id));
    all.links
}

pub(super) fn derived_links(document: &Document) -> Vec<DerivedLink> {
    let derive = |relationship: &Relationship| {
        Some(DerivedLink {
            via: tables_passed(relationship)?.clone(),
            to: relationship.related_table.clone()?,
            from: relationship.table.clone(),
            id: digest("d", &("derived", &relationship.id)),
            relationship: relationship.id.clone(),
        })
    };
    let mut derived: Vec<DerivedLink> = document.relationships.iter().filter_map(derive).collect();
    derived.sort_unstable_by(|a, b| a.id.cmp(&b.id));
    derived
}
