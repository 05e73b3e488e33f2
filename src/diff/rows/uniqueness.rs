//! Whether a unique key can refuse rows that the old keys let in.

use std::collections::BTreeSet;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::columns::{Columns, Filling};
use super::key_part::{Collations, KeyPart};
use crate::diff::unique_key::UniqueKey;
use crate::document::Table;
use crate::document::rails::Deferral;
use crate::sql::{Condition, Expression};

/// A key is held against this many old ones on each of its columns, so that the work stays linear.
const KEYS_A_COLUMN: usize = 64;

#[derive(Clone, Copy)]
pub(in crate::diff) enum Refusal {
    Duplicates,
    /// The rows are unique in the end, but the key no longer waits for that.
    PassingDuplicates,
}

/// The old keys of a table.
pub(in crate::diff) struct Uniqueness {
    /// Each is filed under one of its columns: the one that had the fewest keys.
    by_column: FxHashMap<String, Vec<Key>>,
}

struct Key {
    parts: Vec<KeyPart>,
    predicate: Condition,
    nulls_not_distinct: bool,
    deferral: Option<Deferral>,
}

impl Uniqueness {
    pub(in crate::diff) fn new(base: &Table, columns: &Columns) -> Self {
        let mut by_column: FxHashMap<String, Vec<Key>> = FxHashMap::default();
        for key in UniqueKey::all_of(base) {
            let key = Key::of(&key, columns, Collations::Old);
            let emptiest = key.columns().into_iter().min_by_key(|name| by_column.get(name).map_or(0, Vec::len));
            by_column.entry(emptiest.unwrap_or_default()).or_default().push(key);
        }
        Self { by_column }
    }

    /// Why a new or changed key may refuse rows. Where only a new collation makes it, that is the column's change.
    pub(in crate::diff) fn refusal(&self, key: &UniqueKey, columns: &Columns) -> Option<Refusal> {
        self.refusal_under(Collations::Old, key, columns)?;
        self.refusal_under(Collations::New, key, columns)
    }

    /// The columns whose new type or collation makes values collide in one of the table's keys.
    pub(in crate::diff) fn colliding_columns(&self, target: &Table, columns: &Columns) -> FxHashSet<String> {
        let mut colliding = FxHashSet::default();
        for key in UniqueKey::all_of(target) {
            let (old, new) = (Key::of(&key, columns, Collations::Old), Key::of(&key, columns, Collations::New));
            let coarser = old.parts.iter().filter(|part| !part.follows_from(&new.parts)).collect_vec();
            if !coarser.is_empty()
                && self.refusal_under(Collations::Old, &key, columns).is_none()
                && self.refusal_under(Collations::New, &key, columns).is_some()
            {
                colliding.extend(coarser.into_iter().flat_map(KeyPart::columns));
            }
        }
        colliding
    }

    fn refusal_under(&self, collations: Collations, written: &UniqueKey, columns: &Columns) -> Option<Refusal> {
        let key = Key::of(written, columns, collations);
        if key.is_kept_by_new_column(columns) || written.predicate.is_some_and(|sql| leaves_out_all_rows(sql, columns))
        {
            return None;
        }
        let on_its_columns = key.columns().into_iter().filter_map(|name| self.by_column.get(&name));
        let candidates = on_its_columns.flat_map(|keys| keys.iter().take(KEYS_A_COLUMN));
        match candidates.filter(|old| key.follows_from(old, columns)).map(|old| old.deferral).min() {
            None => Some(Refusal::Duplicates),
            Some(soonest) => (key.deferral < soonest).then_some(Refusal::PassingDuplicates),
        }
    }
}

impl Key {
    fn of(key: &UniqueKey, columns: &Columns, collations: Collations) -> Self {
        Self {
            parts: key.parts.iter().map(|part| KeyPart::of(part, columns, collations)).collect(),
            predicate: key.predicate.map_or_else(Condition::always, |sql| Condition::of(sql, columns.dialect)),
            nulls_not_distinct: key.nulls_not_distinct,
            deferral: key.deferral,
        }
    }

    fn columns(&self) -> BTreeSet<String> {
        self.parts.iter().flat_map(KeyPart::columns).collect()
    }

    /// Whether it has a new column in which no two rows are equal. Nulls are not, unless the key says so.
    fn is_kept_by_new_column(&self, columns: &Columns) -> bool {
        self.parts.iter().flat_map(KeyPart::nulling_columns).any(|name| match columns.filling(&name) {
            Some(Filling::Distinct) => true,
            Some(Filling::Null) => !self.nulls_not_distinct,
            _ => false,
        })
    }

    /// Whether two rows that collide in this key would have collided in the old one.
    fn follows_from(&self, old: &Self, columns: &Columns) -> bool {
        if !old.parts.iter().all(|part| part.follows_from(&self.parts)) {
            return false;
        }
        let parts_without_null = if self.nulls_not_distinct { &[] } else { &self.parts[..] };
        let mut never_null = self.predicate.columns_never_null();
        never_null.extend(parts_without_null.iter().flat_map(KeyPart::nulling_columns));
        let is_nullable = |name: &str| !never_null.contains(name) && columns.may_be_null(name);
        let may_be_null = |part: &KeyPart| !parts_without_null.contains(part) && part.may_be_null(&is_nullable);
        let escapes_by_null = !old.nulls_not_distinct && old.parts.iter().any(may_be_null);
        !escapes_by_null && self.predicate.implies(&old.predicate, &|name| !is_nullable(name))
    }
}

/// Whether a predicate asks of a new column what no row has yet, as `WHERE pinned` does when the default is false.
fn leaves_out_all_rows(predicate: &str, columns: &Columns) -> bool {
    let dialect = columns.dialect;
    let known_of = |name: &String| match columns.filling(name)? {
        Filling::Null => Some(format!("{} IS NULL", dialect.quote(name))),
        Filling::Same(default) => Some(format!("{} = ({default})", dialect.quote(name))),
        Filling::Distinct | Filling::Generated(_) => None,
    };
    let named = Expression::parse(predicate, dialect).map(|parsed| parsed.columns()).unwrap_or_default();
    let known = named.iter().filter_map(known_of).join(" AND ");
    let predicate = Condition::of(predicate, dialect);
    let is_null_everywhere = |name: &String| matches!(columns.filling(name), Some(Filling::Null));
    predicate.columns_never_null().iter().any(is_null_everywhere)
        || (!known.is_empty() && Condition::of(&known, dialect).implies(&predicate.negated(), &|_| false))
}
