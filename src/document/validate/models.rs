//! The rules for models, relationships, migration tracks and the graph.

use super::known::Known;
use crate::document::graph::InferenceKind;
use crate::document::{DiagnosticKind, InferredAssociation, Link, LinkState, Pivot, Relationship, SubjectType, Track};
use crate::error::Result;

pub(super) fn check(known: &Known) -> Result<()> {
    let document = known.document;
    for model in &document.models {
        require!(known.has_tables(&model.tables), "model {} has an unknown table", model.id);
    }
    for relationship in &document.relationships {
        check_relationship(known, relationship)?;
    }
    for track in &document.migrations {
        check_track(known, track)?;
    }
    for link in &document.links {
        check_link(known, link)?;
    }
    for link in &document.derived_links {
        let resolves = known.has_tables(link.via.iter().chain([&link.from, &link.to]))
            && known.has(SubjectType::Relationship, &link.relationship);
        require!(resolves, "derived link {} has an unknown reference", link.id);
    }
    document.inferred_associations.iter().try_for_each(|association| check_inferred(known, association))
}

fn check_relationship(known: &Known, relationship: &Relationship) -> Result<()> {
    let id = &relationship.id;
    require!(!relationship.name.is_empty(), "relationship {id} has no name");
    let related_resolves = match &relationship.related_model {
        Some(model) => known.has(SubjectType::Model, model),
        None => relationship.polymorphic.is_some() || known.is_reported(&DiagnosticKind::UnresolvedRelationship, id),
    };
    require!(related_resolves && known.has(SubjectType::Model, &relationship.model), "{id} has an unknown model");
    require!(known.has_tables(relationship.tables()), "relationship {id} has an unknown table");
    let keys_are_valid = relationship.keys.as_ref().is_none_or(|keys| known.can_join(&keys.from, &keys.to));
    let pivot_is_valid = relationship.pivot.as_ref().is_none_or(|pivot| is_valid_pivot(known, pivot));
    require!(keys_are_valid && pivot_is_valid, "relationship {id} does not pair known columns");
    if let Some(inverse) = &relationship.inverse {
        require!(known.has(SubjectType::Relationship, inverse), "relationship {id} has an unknown inverse");
    }
    Ok(())
}

fn is_valid_pivot(known: &Known, pivot: &Pivot) -> bool {
    pivot.parent_columns.len() == pivot.parent_pivot_columns.len()
        && pivot.related_columns.len() == pivot.related_pivot_columns.len()
        && known.tables.has_columns(&pivot.table, &pivot.parent_pivot_columns)
        && known.tables.has_columns(&pivot.table, &pivot.related_pivot_columns)
        && known.tables.has_columns(&pivot.table, &pivot.columns)
}

fn check_track(known: &Known, track: &Track) -> Result<()> {
    let tables = track.coverage.iter().filter_map(|row| row.table.as_ref()).chain(&track.version_table);
    let resolves = known.has(SubjectType::Connection, &track.connection) && known.has_tables(tables);
    require!(resolves, "migration track {} has an unknown connection or table", track.id);
    Ok(())
}

fn check_link(known: &Known, link: &Link) -> Result<()> {
    let resolves = known.can_join(&link.from, &link.to)
        && link.foreign_key.as_ref().is_none_or(|key| known.has(SubjectType::ForeignKey, key))
        && link.relationships.iter().all(|id| known.has(SubjectType::Relationship, id));
    require!(resolves, "link {} has an unknown reference", link.id);
    let state_fits = link.foreign_key.is_some() == (link.state != LinkState::Relationship)
        && link.relationships.is_empty() == (link.state == LinkState::ForeignKey);
    require!(state_fits, "the state of link {} does not match what it links", link.id);
    Ok(())
}

fn check_inferred(known: &Known, association: &InferredAssociation) -> Result<()> {
    let InferredAssociation { id, kind, table, related_table, via, model, related_model, .. } = association;
    let resolves = known.has_tables(via.iter().chain([table, related_table]))
        && known.has(SubjectType::Model, model)
        && known.has(SubjectType::Model, related_model)
        && association.foreign_keys.iter().all(|key| known.has(SubjectType::ForeignKey, key))
        && association.links.iter().all(|link| known.has(SubjectType::Link, link))
        && via.is_some() == (*kind == InferenceKind::AssociationTable);
    require!(resolves, "inferred association {id} has an unknown reference");
    Ok(())
}
