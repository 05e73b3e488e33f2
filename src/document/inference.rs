//! Inferred associations: what a foreign key implies between models that declare nothing over it.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::graph::{Confidence, Evidence, EvidenceKind, InferenceKind};
use super::table::KeyKind;
use super::{Cardinality, Document, Extensions, InferredAssociation, Link, Model, Table, TableId, digest, group};

type Models<'a> = FxHashMap<&'a str, Vec<&'a Model>>;

pub(super) fn infer(document: &Document) -> Vec<InferredAssociation> {
    let models = document.models_by_table();
    let enforced = document.links.iter().filter(|link| link.foreign_key.is_some());
    let by_table = group(enforced.map(|link| (&*link.from.table, link)));
    let mut found = Vec::new();
    for (_, table) in document.tables() {
        let Some(links) = by_table.get(&*table.id) else { continue };
        let mut uncovered: Vec<&Link> = links.iter().copied().filter(|link| link.relationships.is_empty()).collect();
        uncovered.retain(|link| models.contains_key(&*link.to.table));
        uncovered.sort_by_key(|link| &link.foreign_key);
        for (position, &link) in uncovered.iter().enumerate() {
            if models.contains_key(&*table.id) {
                let rivals = links.iter().filter(|other| other.to.table == link.to.table).count() > 1;
                found.push(association(&models, table, &[link], rivals));
                continue;
            }
            for &other in &uncovered[position + 1..] {
                let disjoint = link.from.columns.iter().all(|column| !other.from.columns.contains(column));
                if disjoint && !key_evidence(table, &[link, other]).is_empty() {
                    found.push(association(&models, table, &[link, other], false));
                }
            }
        }
    }
    found.sort_by(|a, b| a.id.cmp(&b.id));
    found
}

/// The table's keys whose columns are exactly those of the links.
fn key_evidence(table: &Table, links: &[&Link]) -> BTreeSet<(EvidenceKind, String)> {
    let columns: BTreeSet<&str> = links.iter().flat_map(|link| &link.from.columns).map(String::as_str).collect();
    let matching = table.keys().filter(|(_, _, key)| key.iter().copied().collect::<BTreeSet<_>>() == columns);
    let evidence = |kind| match kind {
        KeyKind::Primary => EvidenceKind::PrimaryKey,
        KeyKind::Constraint => EvidenceKind::UniqueConstraint,
        KeyKind::Index => EvidenceKind::UniqueIndex,
    };
    matching.map(|(kind, id, _)| (evidence(kind), id.to_owned())).collect()
}

/// One link is a plain foreign key of `table`; two make `table` an association table.
fn association(models: &Models, table: &Table, links: &[&Link], rivals: bool) -> InferredAssociation {
    let mut evidence = key_evidence(table, links);
    let (kind, cardinality, ends): (_, _, [&TableId; 2]) = match links {
        [a, b] => (InferenceKind::AssociationTable, Cardinality::ManyToMany, [&a.to.table, &b.to.table]),
        _ if evidence.is_empty() => {
            (InferenceKind::ForeignKey, Cardinality::ManyToOne, [&table.id, &links[0].to.table])
        }
        _ => (InferenceKind::ForeignKey, Cardinality::OneToOne, [&table.id, &links[0].to.table]),
    };
    let via = (kind == InferenceKind::AssociationTable).then(|| table.id.clone());
    let [owners, related] = ends.map(|table| &models[&**table]);
    let foreign_keys: Vec<String> = links.iter().filter_map(|link| link.foreign_key.clone()).collect();
    evidence.extend(foreign_keys.iter().map(|id| (EvidenceKind::ForeignKey, id.clone())));
    evidence.extend(owners.iter().chain(related).map(|model| (EvidenceKind::ModelMapping, model.id.to_string())));
    let doubts = [
        ("multiple_foreign_keys", rivals),
        ("multiple_models", owners.len() > 1 || related.len() > 1),
        ("self_reference", ends[0] == ends[1]),
    ];
    let ambiguities: Vec<String> = doubts.iter().filter(|(_, holds)| *holds).map(|(name, _)| (*name).into()).collect();
    InferredAssociation {
        confidence: [Confidence::High, Confidence::Medium, Confidence::Low][ambiguities.len().min(2)],
        ambiguities,
        cardinality,
        evidence: evidence.into_iter().map(|(kind, id)| Evidence { confirmed: true, id, kind }).collect(),
        extensions: Extensions::default(),
        id: digest("i", &("inferred", kind, &foreign_keys, &via)),
        foreign_keys,
        kind,
        links: links.iter().map(|link| link.id.clone()).collect::<BTreeSet<_>>().into_iter().collect(),
        model: owners[0].id.clone(),
        related_model: related[0].id.clone(),
        related_table: ends[1].clone(),
        table: ends[0].clone(),
        via,
    }
}
