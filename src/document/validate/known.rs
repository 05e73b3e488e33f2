//! Every id of a document, each of which must occur once.

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use crate::document::{Diagnostic, DiagnosticKind, Document, Endpoint, SubjectType, TableId, Tables};
use crate::error::Result;

pub(super) struct Known<'a> {
    pub document: &'a Document,
    pub tables: Tables<'a>,
    ids: FxHashMap<SubjectType, FxHashSet<&'a str>>,
    /// The kind and the subject's id of each diagnostic.
    reported: FxHashSet<(&'a DiagnosticKind, &'a str)>,
}

/// The names as a set, unless one is empty or repeated.
pub(super) fn distinct<'a>(what: &str, names: impl Iterator<Item = &'a str>) -> Result<FxHashSet<&'a str>> {
    let mut seen = FxHashSet::with_capacity_and_hasher(names.size_hint().0, FxBuildHasher);
    for name in names {
        require!(!name.is_empty(), "an empty {what}");
        require!(seen.insert(name), "the {what} {name} occurs twice");
    }
    Ok(seen)
}

fn ids_by_type(document: &Document) -> Result<FxHashMap<SubjectType, FxHashSet<&str>>> {
    let tables = || document.tables().map(|(_, table)| table);
    let connections = document.connections.iter().map(|connection| &*connection.id);
    let indexes = tables().flat_map(|table| &table.indexes).map(|index| &*index.id);
    let foreign_keys = tables().flat_map(|table| &table.foreign_keys).map(|key| &*key.id);
    let constraints = tables().flat_map(|table| &table.constraints).map(|constraint| &*constraint.id);
    let relationships = document.relationships.iter().map(|relationship| &*relationship.id);
    let derived_links = document.derived_links.iter().map(|link| &*link.id);
    let links = document.links.iter().map(|link| &*link.id).chain(derived_links);
    let comparisons = document.comparisons.iter().map(|comparison| &*comparison.id);
    let inferred = document.inferred_associations.iter().map(|association| &*association.id);
    Ok(FxHashMap::from_iter([
        (SubjectType::Connection, distinct("connection id", connections)?),
        (SubjectType::Table, distinct("table id", tables().map(|table| &*table.id))?),
        (SubjectType::Index, distinct("index id", indexes)?),
        (SubjectType::ForeignKey, distinct("foreign key id", foreign_keys)?),
        (SubjectType::Constraint, distinct("constraint id", constraints)?),
        (SubjectType::Model, distinct("model id", document.models.iter().map(|model| &*model.id))?),
        (SubjectType::Relationship, distinct("relationship id", relationships)?),
        (SubjectType::Link, distinct("link id", links)?),
        (SubjectType::Comparison, distinct("comparison id", comparisons)?),
        (SubjectType::Migration, distinct("migration id", document.migrations.iter().map(|track| &*track.id))?),
        (SubjectType::InferredAssociation, distinct("inferred association id", inferred)?),
    ]))
}

impl<'a> Known<'a> {
    pub(super) fn of(document: &'a Document) -> Result<Self> {
        let ids = ids_by_type(document)?;
        distinct("connection name", document.connections.iter().map(|connection| &*connection.name))?;
        distinct("diagnostic id", document.diagnostics.iter().map(|diagnostic| &*diagnostic.id))?;
        let differences = document.comparisons.iter().flat_map(|comparison| &comparison.differences);
        distinct("difference id", differences.map(|difference| &*difference.id))?;
        let report = |diagnostic: &'a Diagnostic| Some((&diagnostic.kind, diagnostic.subject.id.as_deref()?));
        let reported = document.diagnostics.iter().filter_map(report).collect();
        Ok(Self { document, tables: Tables::of(document), ids, reported })
    }

    pub(super) fn has(&self, r#type: SubjectType, id: &str) -> bool {
        self.ids.get(&r#type).is_some_and(|ids| ids.contains(id))
    }

    pub(super) fn has_tables<'i>(&self, ids: impl IntoIterator<Item = &'i TableId>) -> bool {
        ids.into_iter().all(|id| self.tables.get(id).is_some())
    }

    /// Whether both ends name existing columns, and equally many.
    pub(super) fn can_join(&self, from: &Endpoint, to: &Endpoint) -> bool {
        let exists = |end: &Endpoint| !end.columns.is_empty() && self.tables.has_columns(&end.table, &end.columns);
        exists(from) && exists(to) && from.columns.len() == to.columns.len()
    }

    pub(super) fn is_reported(&self, kind: &DiagnosticKind, id: &str) -> bool {
        self.reported.contains(&(kind, id))
    }
}
