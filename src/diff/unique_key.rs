//! A primary key, a unique index or a unique constraint, in one shape.

use crate::document::rails::Deferral;
use crate::document::{Constraint, ConstraintKind, Index, IndexPart, Table};

pub(super) struct UniqueKey<'a> {
    pub parts: Vec<IndexPart>,
    pub predicate: Option<&'a str>,
    pub nulls_not_distinct: bool,
    pub deferral: Option<Deferral>,
}

impl<'a> UniqueKey<'a> {
    pub(super) fn on(columns: &[String]) -> Self {
        Self { parts: Index::on(columns).parts, predicate: None, nulls_not_distinct: false, deferral: None }
    }

    pub(super) fn of_index(index: &'a Index) -> Self {
        Self {
            parts: index.parts.clone(),
            predicate: index.predicate.as_deref(),
            nulls_not_distinct: index.extensions.rails.nulls_not_distinct,
            deferral: None,
        }
    }

    /// `backing` is its index, which on MySQL may be on a prefix.
    pub(super) fn of_constraint(constraint: &Constraint, backing: Option<&Index>) -> Self {
        let rails = &constraint.extensions.rails;
        Self {
            parts: backing.map_or_else(|| Index::on(&constraint.columns).parts, |index| index.parts.clone()),
            predicate: None,
            nulls_not_distinct: rails.nulls_not_distinct,
            deferral: rails.deferrable,
        }
    }

    pub(super) fn all_of(table: &'a Table) -> Vec<Self> {
        let primary = (!table.primary_key.is_empty()).then(|| Self::on(&table.primary_key));
        let indexes = table.indexes.iter().filter(|index| index.unique && !index.is_implied()).map(Self::of_index);
        let backing = table.indexes_by_constraint();
        let constraints = table.constraints.iter().filter(|constraint| constraint.kind == ConstraintKind::Unique);
        let constraints = constraints.map(|unique| Self::of_constraint(unique, backing.get(&unique.id).copied()));
        primary.into_iter().chain(indexes).chain(constraints).collect()
    }
}
