//! Which migration makes a change.

use rustc_hash::{FxHashMap, FxHashSet};

use super::change::{Action, Change};
use crate::document::group;
use crate::migrations::{Replay, Trace};
use crate::text::words;

pub(super) struct Traces<'a> {
    replay: &'a Replay,
    by_owner: FxHashMap<String, Vec<&'a Trace>>,
    added: FxHashSet<&'a str>,
}

/// Whether a step names the column, the index or the constraint that has changed, or all the columns that it is on.
fn names(trace: &Trace, change: &Change) -> bool {
    let (parts, name) = (&trace.subject.parts, change.own_name());
    let has = |name: &str| parts.iter().any(|part| part == name);
    has(name) || (words(name).next().is_some() && words(name).all(has))
}

impl<'a> Traces<'a> {
    pub(super) fn of(replay: &'a Replay) -> Self {
        let owned = replay.traces.iter().filter_map(|trace| Some((trace.subject.owner.as_ref()?.to_string(), trace)));
        Self { replay, by_owner: group(owned), added: replay.added.iter().map(String::as_str).collect() }
    }

    /// As against one that the base has too, and that the base's dump lacks.
    pub(super) fn is_added(&self, migration: &str) -> bool {
        self.added.contains(migration)
    }

    fn of_owner(&self, change: &Change) -> &[&'a Trace] {
        self.by_owner.get(change.owner()).map_or(&[], Vec::as_slice)
    }

    /// The migration that fits a change best: the first that names what is added, and otherwise the last.
    pub(super) fn migration_of(&self, change: &Change) -> Option<&'a str> {
        let of_owner = self.of_owner(change);
        let is_whole = change.table.is_none();
        let mut naming = of_owner.iter().copied().filter(|trace| is_whole || names(trace, change));
        let best = if change.action == Action::Added && !change.pending { naming.next() } else { naming.next_back() };
        let all = || self.replay.traces.iter().rev();
        let found = best
            .or_else(|| all().find(|trace| names(trace, change) && trace.subject.owner.is_none()))
            .or(of_owner.last().copied())
            .or_else(|| all().find(|trace| trace.reaches_others))
            .or_else(|| all().next());
        found.map(|trace| &*trace.at.file)
    }

    /// Whether a migration that has not run names what has changed.
    pub(super) fn unrun_names(&self, change: &Change) -> bool {
        self.of_owner(change).iter().any(|trace| names(trace, change) && self.replay.unrun.contains(&*trace.at.file))
    }
}
