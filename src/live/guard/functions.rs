//! Which of PostgreSQL's functions a query may call. A label is only a promise, so a body is read as well.

use rustc_hash::FxHashSet;

use super::findings::{Findings, names_in_body};
use super::known::{Known, is_known};
use super::relations::Seen;
use crate::hide::HiddenValues;
use crate::live::objects::Relation;
use crate::sql::Dialect::Postgres;

/// Whether a function may write, lock or the like.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Effects {
    Refused,
    /// A person approves them.
    Allowed,
}

/// Whether no overload, and nothing that its body names, may act or read what is hidden.
pub(super) fn is_harmless(name: &str, effects: Effects, findings: &Findings, hidden: &HiddenValues) -> bool {
    let (mut seen, mut waiting) = (FxHashSet::default(), vec![name.to_owned()]);
    while let Some(name) = waiting.pop() {
        if is_known(Postgres, Known::ClosedFunction, &name) {
            return false;
        }
        for function in findings.functions(&name) {
            // What is volatile and has a body is the app's or an extension's, whatever its name.
            let is_excused = function.body.is_none() && is_known(Postgres, Known::OpenFunction, &name);
            if function.is_opaque || (function.is_volatile && !is_excused && effects == Effects::Refused) {
                return false;
            }
            for inner in function.body.iter().flat_map(|body| names_in_body(body)) {
                if inner == "execute" || findings.relations(&inner).iter().any(|own| may_hold_hidden(own, hidden)) {
                    return false;
                }
                waiting.extend(seen.insert(inner.clone()).then_some(inner));
            }
        }
    }
    true
}

/// A body is not taken apart, so any view counts.
fn may_hold_hidden(relation: &Relation, hidden: &HiddenValues) -> bool {
    let seen = Seen::of(relation, hidden, Postgres);
    let is_closed =
        relation.is_catalog && (hidden.hide_names() || is_known(Postgres, Known::ClosedCatalog, &relation.name));
    // information_schema has views with names as common as `columns`, which are only found with their schema.
    let can_be_meant = relation.is_in_path || !relation.is_catalog;
    can_be_meant && (seen.is_absent || seen.has_hidden() || is_closed || relation.query.is_some())
}
