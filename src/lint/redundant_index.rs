//! An index on the first columns of a wider one, which serves the same queries.

use super::context::Context;
use super::duplicate_index::are_twins;
use super::indexes::{are_alike, is_btree, leads_primary_key, surplus};
use crate::document::{Diagnostic, Index, LintRule};

const RULE: LintRule = LintRule::RedundantIndex;

pub(super) fn check(context: &Context) -> Vec<Diagnostic> {
    let mut findings = Vec::new();
    for own in context.own_tables() {
        let indexes = &own.table.indexes;
        let is_duplicate = |index: &Index| {
            indexes.iter().any(|other| (other.unique || other.id < index.id) && are_twins(index, other))
        };
        for index in indexes.iter().filter(|index| !index.unique && is_btree(index) && index.included.is_empty()) {
            let covers = |wider: &&Index| {
                wider.parts.len() > index.parts.len()
                    && wider.parts.starts_with(&index.parts)
                    && are_alike(index, wider)
            };
            // The widest is not redundant itself, so following every finding leaves it.
            let wider = indexes.iter().filter(covers).max_by_key(|wider| wider.parts.len()).map(Index::label);
            let in_key = index.parts.len() < own.table.primary_key.len() && leads_primary_key(own, index);
            let is_key = !in_key && leads_primary_key(own, index);
            if let Some(wider) =
                wider.or_else(|| in_key.then(|| "the primary key".into())).filter(|_| !is_key && !is_duplicate(index))
            {
                findings.push(surplus(RULE, own, index, &format!("is on the first columns of {wider}")));
            }
        }
    }
    findings
}
