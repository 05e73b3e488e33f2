//! Which migration makes a change.

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::change::{Action, Change};
use crate::document::group;
use crate::migrations::{Replay, Trace};
use crate::text::words;

pub(super) struct Traces<'a> {
    replay: &'a Replay,
    /// Each list is of places in `replay.traces`, in order.
    by_owner: FxHashMap<String, Vec<usize>>,
    /// By their owner, if they have one, and each part that they name.
    by_part: FxHashMap<(Option<String>, &'a str), Vec<usize>>,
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
        let owner = |trace: &Trace| trace.subject.owner.as_ref().map(ToString::to_string);
        let placed = || replay.traces.iter().enumerate();
        let by_owner = group(placed().filter_map(|(place, trace)| Some((owner(trace)?, place))));
        let by_part = group(placed().flat_map(|(place, trace)| {
            trace.subject.parts.iter().map(move |part| ((owner(trace), part.as_str()), place))
        }));
        Self { replay, by_owner, by_part, added: replay.added.iter().map(String::as_str).collect() }
    }

    /// As against one that the base has too, and that the base's dump lacks.
    pub(super) fn is_added(&self, migration: &str) -> bool {
        self.added.contains(migration)
    }

    /// The places of an owner's steps that name what has changed, in order.
    fn naming(&self, owner: Option<&str>, change: &Change) -> Vec<usize> {
        let parts = [change.own_name()].into_iter().chain(words(change.own_name()).take(1));
        let candidates = parts.filter_map(|part| self.by_part.get(&(owner.map(String::from), part)).cloned()).flatten();
        candidates.filter(|place| names(&self.replay.traces[*place], change)).sorted().collect()
    }

    /// The migration that fits a change best: the first that names what is added, and otherwise the last.
    pub(super) fn migration_of(&self, change: &Change) -> Option<&'a str> {
        let traces = &self.replay.traces;
        let of_owner = self.by_owner.get(change.owner()).map_or(&[][..], Vec::as_slice);
        let naming = if change.table.is_none() { of_owner.to_vec() } else { self.naming(Some(change.owner()), change) };
        let best = if change.action == Action::Added && !change.pending { naming.first() } else { naming.last() };
        let found = best
            .copied()
            .or_else(|| self.naming(None, change).pop())
            .or(of_owner.last().copied())
            .or_else(|| traces.iter().rposition(|trace| trace.reaches_others))
            .or(traces.len().checked_sub(1));
        found.map(|place| &*traces[place].at.file)
    }

    /// Whether a migration that has not run names what has changed.
    pub(super) fn unrun_names(&self, change: &Change) -> bool {
        let is_unrun = |place: usize| self.replay.unrun.contains(&*self.replay.traces[place].at.file);
        self.naming(Some(change.owner()), change).into_iter().any(is_unrun)
    }
}
