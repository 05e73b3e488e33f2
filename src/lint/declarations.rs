//! Associations that a concern or a base class declares once for many tables.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::document::{Document, Relationship, group};

/// The associations whose one declaration has its column in none of several tables, and so is itself the fault. By
/// the association's id, each with how many tables that is.
pub(super) fn broken_everywhere(document: &Document) -> FxHashMap<&str, usize> {
    let lacks_column = |relationship: &Relationship| !relationship.rails().missing.is_empty();
    if !document.relationships.iter().any(lacks_column) {
        return FxHashMap::default();
    }
    let declared = document.relationships.iter().filter_map(|relationship| {
        let source = relationship.source.as_ref()?;
        Some(((&source.file, source.line, &relationship.name), relationship))
    });
    let mut broken = FxHashMap::default();
    for sharing in group(declared).into_values().filter(|sharing| sharing.iter().all(|found| lacks_column(found))) {
        let tables = sharing.iter().map(|relationship| &relationship.rails().missing[0].table).unique().count();
        if tables > 1 {
            broken.extend(sharing.iter().map(|relationship| (&*relationship.id, tables)));
        }
    }
    broken
}
