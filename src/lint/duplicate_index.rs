//! Two indexes that are the same in everything but their names.

use super::context::Context;
use super::indexes::{are_alike, leads_primary_key, surplus};
use crate::document::{Diagnostic, Index, LintRule};

const RULE: LintRule = LintRule::DuplicateIndex;

pub(super) fn are_twins(a: &Index, b: &Index) -> bool {
    let nulls_differ =
        a.unique && b.unique && a.extensions.rails.nulls_not_distinct != b.extensions.rails.nulls_not_distinct;
    a.parts == b.parts && a.included == b.included && are_alike(a, b) && !nulls_differ
}

pub(super) fn check(context: &Context) -> Vec<Diagnostic> {
    // Of twins, the one to keep is the one that enforces something, and else the first.
    fn rank(index: &Index) -> (bool, bool, &str) {
        (index.backs.is_none(), !index.unique, &index.id)
    }
    let mut findings = Vec::new();
    for own in context.own_tables() {
        for index in own.table.indexes.iter().filter(|index| index.backs.is_none()) {
            let twin = own.table.indexes.iter().filter(|other| are_twins(index, other)).min_by_key(|other| rank(other));
            if index.parts.len() == own.table.primary_key.len() && leads_primary_key(own, index) {
                findings.push(surplus(RULE, own, index, "repeats the primary key"));
            } else if let Some(kept) = twin.filter(|kept| kept.id != index.id) {
                findings.push(surplus(RULE, own, index, &format!("repeats {}", kept.label())));
            }
        }
    }
    findings
}
