//! Holds the dump's changes against what the added migrations foretell: each is explained, pending or unexplained.

use rustc_hash::{FxHashMap, FxHashSet};

use super::change::{Action, Change, Object};
use super::field::{Field, FieldChange};
use super::report::Report;
use super::traces::Traces;
use crate::migrations::Replay;
use crate::text::words;

/// One database, compared in each way. All sides have the names that the migrations end up with.
pub(super) struct Comparisons {
    /// From the base to the target.
    pub shown: Vec<Change>,
    /// From the base to the base after the migrations.
    pub foretold: Vec<Change>,
    /// From the target to the base after the migrations.
    pub lacking: Vec<Change>,
    /// The other way round.
    pub beyond: Vec<Change>,
    /// To the target from the base after only those migrations that have run, when some have not.
    pub beyond_those_run: Option<Vec<Change>>,
}

type Key<'a> = (Object, &'a str);
type ByKey<'a> = FxHashMap<Key<'a>, &'a Change>;

fn key(change: &Change) -> Key<'_> {
    (change.object, &change.name)
}

fn by_key(changes: &[Change]) -> ByKey<'_> {
    changes.iter().map(|change| (key(change), change)).collect()
}

struct Judge<'a> {
    replay: &'a Replay,
    traces: Traces<'a>,
    foretold: ByKey<'a>,
    /// The tables that the migrations change.
    touched: &'a FxHashSet<String>,
    /// If not, none of the migrations has run, whatever its date.
    dump_has_changed: bool,
}

/// The shown changes with their marks, and then those that the dump does not show yet.
pub(super) fn changes(
    comparisons: Comparisons,
    replay: &Replay,
    touched: &FxHashSet<String>,
    report: &mut Report,
) -> Vec<Change> {
    let Comparisons { mut shown, foretold, lacking, beyond, beyond_those_run } = comparisons;
    let dump_has_changed = shown.iter().any(Change::is_in_dump);
    let judge = Judge { replay, traces: Traces::of(replay), foretold: by_key(&foretold), touched, dump_has_changed };
    let (lacking, beyond) = (without_respelt_checks(lacking), without_respelt_checks(beyond));
    let beyond_those_run = beyond_those_run.map(without_respelt_checks);
    let (beyond, beyond_those_run) = (by_key(&beyond), beyond_those_run.as_deref().map(by_key));
    for change in shown.iter_mut().filter(|change| change.is_in_dump()) {
        let is_made = [Some(&beyond), beyond_those_run.as_ref()].into_iter().flatten().any(|b| judge.agrees(change, b));
        match judge.traces.migration_of(change).filter(|_| is_made) {
            Some(migration) => change.migration = Some(migration.into()),
            None => change.unexplained = !judge.is_undecided(change),
        }
        if let Some(rest) = beyond.get(&key(change)).filter(|_| change.unexplained) {
            report.notes.extend(judge.disagreements(change, rest));
        }
    }
    let shown_by_key = by_key(&shown);
    let more = lacking.iter().filter_map(|change| judge.not_shown(change, &shown_by_key, &beyond));
    let more: Vec<Change> = more.collect();
    let covered = more.iter().filter(|change| change.pending).filter_map(|change| change.migration.as_ref());
    for migration in covered.filter(|path| replay.has_version && !replay.unrun.contains(*path)) {
        report.note(format!(
            "The dump's version says that {migration} has run, so a database that is loaded from the dump never gets \
             its pending changes."
        ));
    }
    shown.extend(more);
    shown
}

impl Judge<'_> {
    fn is_undecided(&self, change: &Change) -> bool {
        let undecided = &self.replay.undecided;
        let is_named = |name: &str| undecided.includes(name);
        // A column's name may well be a word of some SQL that is about another table.
        is_named(change.owner()) || (change.object != Object::Column && is_named(change.own_name()))
    }

    /// Whether the migrations make a change just as the dump has it.
    fn agrees(&self, change: &Change, beyond: &ByKey) -> bool {
        let table = change.table.as_ref().or((change.object == Object::Table).then_some(&change.name));
        if table.is_some_and(|table| !self.touched.contains(table)) {
            return false;
        }
        let Some(rest) = beyond.get(&key(change)) else { return true };
        let is_disputed = |field: &FieldChange| change.concerns(field.field) && !self.is_only_respelt(rest, field);
        rest.action == Action::Changed && !rest.fields.iter().any(is_disputed)
    }

    /// Where a migration sets a field, and the dump has it otherwise, as after an edit of a migration that had run.
    fn disagreements(&self, change: &Change, rest: &Change) -> Vec<String> {
        let foretold = self.foretold.get(&key(change));
        let is_set = move |field: &&FieldChange| {
            change.concerns(field.field) && foretold.is_some_and(|own| own.concerns(field.field))
        };
        rest.fields
            .iter()
            .filter(is_set)
            .map(FieldChange::excerpt)
            .map(|FieldChange { field, from, to, .. }| {
                let [given, dumped] = [from, to].map(|value| value.unwrap_or_else(|| "none".into()));
                format!(
                    "For {}: the migrations give {} {given}, and the dump has {dumped}.",
                    change.name,
                    field.words()
                )
            })
            .collect()
    }

    /// A server writes SQL back in its own words. So where a migration sets some, any SQL in the dump may be that.
    fn is_only_respelt(&self, change: &Change, field: &FieldChange) -> bool {
        let is_new_table = |table: &String| self.foretold.contains_key(&(Object::Table, table));
        let is_set = self.foretold.get(&key(change)).is_some_and(|foretold| foretold.concerns(field.field))
            || change.table.as_ref().is_some_and(is_new_table);
        is_set && (field.is_sql || field.field == Field::Name && [&field.from, &field.to].contains(&&None))
    }

    /// What to list for something in which the dump differs from the base after the migrations.
    fn not_shown(&self, lacking: &Change, shown: &ByKey, beyond: &ByKey) -> Option<Change> {
        let foretold = self.foretold.get(&key(lacking)).copied();
        let Some(shown_too) = shown.get(&key(lacking)) else {
            return match foretold {
                Some(foretold) => self.pending(foretold.clone()),
                None => self.in_new_table(lacking, beyond),
            };
        };
        if shown_too.migration.is_none() {
            // Only the fields that the dump has left alone, of something that it has changed in another way.
            let mut rest = foretold
                .filter(|foretold| foretold.action != shown_too.action || foretold.action == Action::Changed)?
                .clone();
            rest.fields.retain(|field| !shown_too.concerns(field.field));
            return self.pending(rest);
        }
        let mut rest = foretold.filter(|_| lacking.action != Action::Changed).unwrap_or(lacking).clone();
        rest.fields.retain(|field| !(shown_too.concerns(field.field) && self.is_only_respelt(lacking, field)));
        rest.breaking.take_if(|_| shown_too.action == Action::Added);
        self.pending(rest)
    }

    /// A new table is one change. This is for a part of it that the dump lacks, or has beyond its migrations.
    fn in_new_table(&self, lacking: &Change, beyond: &ByKey) -> Option<Change> {
        if !self.foretold.contains_key(&(Object::Table, lacking.table.as_ref()?)) {
            return None;
        }
        let is_pending = lacking.action == Action::Added || self.traces.unrun_names(lacking);
        let mut change = if is_pending { lacking } else { beyond.get(&key(lacking))? }.clone();
        // No running code knows the table.
        (change.breaking, change.used_by) = (None, Vec::new());
        change.fields.retain(|field| !self.is_only_respelt(lacking, field));
        if is_pending {
            return self.pending(change);
        }
        (!change.is_empty() && !self.is_undecided(&change)).then_some(Change { unexplained: true, ..change })
    }

    fn pending(&self, mut change: Change) -> Option<Change> {
        let has_unknown_default =
            || self.replay.gaps.iter().any(|gap| gap.hides_default(change.owner(), change.own_name()));
        if (change.object, change.action) == (Object::Column, Action::Added) && has_unknown_default() {
            change.breaking = None;
        }
        let migration = self.traces.migration_of(&change).filter(|path| self.traces.is_added(path))?;
        // What we could not follow may have undone it, in a migration that has run.
        let may_have_run = self.dump_has_changed && !self.replay.unrun.contains(migration);
        let is_doubtful = may_have_run && self.is_undecided(&change);
        (!change.is_empty() && !is_doubtful).then(|| Change {
            migration: Some(migration.into()),
            pending: true,
            ..change
        })
    }
}

/// A check that Rails has named is known only by its expression. Two of a table, one removed and one added, are one in
/// other words if all that the shorter names is in the longer.
fn without_respelt_checks(mut changes: Vec<Change>) -> Vec<Change> {
    let is_unnamed = |change: &Change, action| {
        matches!(change.object, Object::Check | Object::Exclusion)
            && change.action == action
            && change.name.ends_with(')')
    };
    let mut respelt = FxHashSet::default();
    for (removed, first) in changes.iter().zip(0..).filter(|(change, _)| is_unnamed(change, Action::Removed)) {
        let is_twin = |(added, second): &(&Change, usize)| {
            is_unnamed(added, Action::Added)
                && added.table == removed.table
                && !respelt.contains(second)
                && says_the_same(removed.own_name(), added.own_name())
        };
        if let Some((_, second)) = changes.iter().zip(0..).find(is_twin) {
            respelt.extend([first, second]);
        }
    }
    let mut numbers = 0..;
    changes.retain(|_| numbers.next().is_some_and(|number| !respelt.contains(&number)));
    changes
}

fn says_the_same(one: &str, other: &str) -> bool {
    // PostgreSQL writes these as operators.
    const REWRITTEN: [&str; 8] = ["in", "not", "between", "and", "like", "ilike", "cast", "as"];
    let (shorter, longer) = if one.len() < other.len() { (one, other) } else { (other, one) };
    let (shorter, longer) = (shorter.to_lowercase(), longer.to_lowercase());
    let known: FxHashSet<&str> = words(&longer).chain(REWRITTEN).collect();
    words(&shorter).all(|word| known.contains(word))
}
