//! What the rules about surplus indexes share.

use super::context::Own;
use super::finding;
use crate::document::{Diagnostic, Index, LintRule, Subject, SubjectType};
use crate::text::ruby_symbol;

/// Whether two indexes hold the same rows in the same kind of structure, whatever their columns.
pub(super) fn are_alike(a: &Index, b: &Index) -> bool {
    let is_live = |index: &Index| !index.extensions.rails.invisible;
    (&a.method, &a.predicate) == (&b.method, &b.predicate) && is_live(a) && is_live(b)
}

pub(super) fn is_btree(index: &Index) -> bool {
    index.method.as_deref().is_none_or(|method| method == "btree")
}

/// The primary key's columns, if an index is a plain one on the first of them.
pub(super) fn leads_primary_key(own: Own, index: &Index) -> bool {
    let is_plain = index.parts.iter().all(|part| {
        part.order.is_none()
            && part.nulls.is_none()
            && part.length.is_none()
            && part.opclass.is_none()
            && part.collation.is_none()
    });
    let key = own.table.primary_key.iter().take(index.parts.len());
    is_plain
        && is_btree(index)
        && !index.partial
        && !index.expression
        && index.included.is_empty()
        && index.columns().eq(key)
}

pub(super) fn surplus(rule: LintRule, own: Own, index: &Index, how: &str) -> Diagnostic {
    let message = format!(
        "The index {} on {} {how}, so it costs space and every write, and adds nothing.",
        index.label(),
        own.name()
    );
    let subject = Subject::new(SubjectType::Index, &index.id, &index.label());
    let found = finding(rule, subject, message).at(own.at(index.extensions.rails.line));
    match &index.name {
        Some(name) => found.fix(format!("remove_index {}, name: {}", own.symbol(), ruby_symbol(name))),
        None => found,
    }
}
