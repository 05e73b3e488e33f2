//! Inferred associations: what a foreign key implies between models that declare nothing over it.

use std::collections::BTreeSet;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::graph::{Confidence, Evidence, EvidenceKind, InferenceKind};
use super::table::{KeyKind, UniqueKey};
use super::{Cardinality, Document, Extensions, InferredAssociation, Link, Model, Table, TableId, digest, group};

type ModelsByTable<'a> = FxHashMap<&'a TableId, Vec<&'a Model>>;

/// Columns whose order does not count.
type Columns<'a> = BTreeSet<&'a str>;

pub(super) fn infer(document: &Document) -> Vec<InferredAssociation> {
    let models = document.models_by_table();
    let enforced = document.links.iter().filter(|link| link.foreign_key.is_some());
    let links_by_table = group(enforced.map(|link| (&link.from.table, link)));
    let mut inferred = Vec::new();
    for (_, table) in document.tables() {
        let Some(links) = links_by_table.get(&table.id) else { continue };
        let is_undeclared = |link: &&Link| link.relationships.is_empty() && models.contains_key(&link.to.table);
        let undeclared: Vec<&Link> = links.iter().copied().filter(is_undeclared).collect();
        if undeclared.is_empty() {
            continue;
        }
        let keys = group(table.unique_keys().map(|key| (key.columns.iter().copied().collect(), key)));
        let holder = Holder { table, keys, models: &models };
        if models.contains_key(&table.id) {
            let links_to = links.iter().counts_by(|link| &link.to.table);
            inferred.extend(undeclared.iter().map(|link| holder.over_foreign_key(link, links_to[&link.to.table])));
        } else {
            inferred.extend(holder.as_association_table(&undeclared));
        }
    }
    inferred.sort_by(|a, b| a.id.cmp(&b.id));
    inferred
}

fn key_columns(link: &Link) -> Columns<'_> {
    link.from.columns.iter().map(String::as_str).collect()
}

/// A table that holds foreign keys.
struct Holder<'a> {
    table: &'a Table,
    /// Its unique keys, by their columns.
    keys: FxHashMap<Columns<'a>, Vec<UniqueKey<'a>>>,
    models: &'a ModelsByTable<'a>,
}

/// What the two kinds of inference differ in.
struct Inference<'a> {
    kind: InferenceKind,
    cardinality: Cardinality,
    links: &'a [&'a Link],
    table: &'a TableId,
    related_table: &'a TableId,
    /// The unique keys on exactly the links' columns.
    keys: &'a [UniqueKey<'a>],
    has_multiple_foreign_keys: bool,
}

impl Holder<'_> {
    /// `links_to_target` counts the table's foreign keys to the table that this one refers to.
    fn over_foreign_key(&self, link: &Link, links_to_target: usize) -> InferredAssociation {
        let keys = self.keys.get(&key_columns(link)).map_or(&[][..], Vec::as_slice);
        self.association(&Inference {
            kind: InferenceKind::ForeignKey,
            cardinality: if keys.is_empty() { Cardinality::ManyToOne } else { Cardinality::OneToOne },
            links: &[link],
            table: &self.table.id,
            related_table: &link.to.table,
            keys,
            has_multiple_foreign_keys: links_to_target > 1,
        })
    }

    /// One association for each two links that share no column, and together make up a unique key.
    fn as_association_table(&self, links: &[&Link]) -> Vec<InferredAssociation> {
        let by_columns = group(links.iter().map(|link| (key_columns(link), *link)));
        let by_column = group(links.iter().flat_map(|link| link.from.columns.iter().map(move |name| (&**name, *link))));
        let links_on = |column: &str| by_column.get(column).map_or(&[][..], Vec::as_slice);
        let mut inferred = Vec::new();
        for (columns, keys) in self.keys.iter().sorted_by_key(|(columns, _)| *columns) {
            // Any column of the key is in exactly one link of a pair, so the least used finds them all.
            let candidates = columns.iter().map(|column| links_on(column)).min_by_key(|links| links.len());
            for link in candidates.unwrap_or_default().iter().filter(|link| key_columns(link).is_subset(columns)) {
                for other in by_columns.get(&(columns - &key_columns(link))).into_iter().flatten() {
                    inferred.push(self.over_two_links(link, other, keys));
                }
            }
        }
        inferred
    }

    fn over_two_links(&self, one: &Link, other: &Link, keys: &[UniqueKey]) -> InferredAssociation {
        let (first, second) = if one.foreign_key <= other.foreign_key { (one, other) } else { (other, one) };
        self.association(&Inference {
            kind: InferenceKind::AssociationTable,
            cardinality: Cardinality::ManyToMany,
            links: &[first, second],
            table: &first.to.table,
            related_table: &second.to.table,
            keys,
            has_multiple_foreign_keys: false,
        })
    }

    fn association(&self, inference: &Inference) -> InferredAssociation {
        let Inference { kind, cardinality, links, table, related_table, keys, has_multiple_foreign_keys } = *inference;
        let (owners, related) = (&self.models[table], &self.models[related_table]);
        let via = (kind == InferenceKind::AssociationTable).then(|| self.table.id.clone());
        let foreign_keys: Vec<String> = links.iter().filter_map(|link| link.foreign_key.clone()).collect();
        let mut ambiguities: Vec<String> = Vec::new();
        if has_multiple_foreign_keys {
            ambiguities.push("multiple_foreign_keys".into());
        }
        if owners.len() > 1 || related.len() > 1 {
            ambiguities.push("multiple_models".into());
        }
        if table == related_table {
            ambiguities.push("self_reference".into());
        }
        InferredAssociation {
            confidence: match ambiguities.len() {
                0 => Confidence::High,
                1 => Confidence::Medium,
                _ => Confidence::Low,
            },
            ambiguities,
            cardinality,
            evidence: evidence(keys, &foreign_keys, owners.iter().chain(related).copied()),
            extensions: Extensions::default(),
            id: digest("i", &("inferred", kind, &foreign_keys, &via)),
            foreign_keys,
            kind,
            links: links.iter().map(|link| link.id.clone()).sorted().collect(),
            model: owners[0].id.clone(),
            related_model: related[0].id.clone(),
            related_table: related_table.clone(),
            table: table.clone(),
            via,
        }
    }
}

fn evidence<'a>(keys: &[UniqueKey], foreign_keys: &[String], models: impl Iterator<Item = &'a Model>) -> Vec<Evidence> {
    let kind_of = |key: &UniqueKey| match key.kind {
        KeyKind::Primary => EvidenceKind::PrimaryKey,
        KeyKind::Constraint => EvidenceKind::UniqueConstraint,
        KeyKind::Index => EvidenceKind::UniqueIndex,
    };
    let mut all: BTreeSet<(EvidenceKind, &str)> = keys.iter().map(|key| (kind_of(key), key.id)).collect();
    all.extend(foreign_keys.iter().map(|id| (EvidenceKind::ForeignKey, &**id)));
    all.extend(models.map(|model| (EvidenceKind::ModelMapping, &*model.id)));
    all.into_iter().map(|(kind, id)| Evidence { confirmed: true, id: id.into(), kind }).collect()
}

#[cfg(test)]
mod tests {
    use crate::testing::App;

    /// Each inferred association as its two models, its cardinality and the table that it goes through.
    fn inferred(dump: &str) -> Vec<String> {
        let tables = "CREATE TABLE posts (id int PRIMARY KEY); CREATE TABLE tags (id int PRIMARY KEY);";
        let document = App::sql(&format!("{tables}\n{dump}")).model("Post", "").model("Tag", "").document();
        let describe = |found: &super::InferredAssociation| {
            let via = found.via.as_ref().map_or("", |table| table.name());
            format!("{} {:?} {} {via}", found.model, found.cardinality, found.related_model)
        };
        document.inferred_associations.iter().map(describe).collect()
    }

    #[test]
    fn two_foreign_keys_that_make_up_a_unique_key_are_an_association_table() {
        let dump = "CREATE TABLE pairs (
          post_id int REFERENCES posts, tag_id int REFERENCES tags, other_id int REFERENCES tags, UNIQUE (tag_id, post_id)
        );";
        assert_eq!(inferred(dump), ["Post ManyToMany Tag pairs"]);
    }

    #[test]
    fn a_unique_key_with_a_third_column_is_not() {
        let dump = "CREATE TABLE pairs (
          post_id int REFERENCES posts, tag_id int REFERENCES tags, day date, UNIQUE (tag_id, post_id, day)
        );";
        assert_eq!(inferred(dump), [""; 0]);
    }
}
