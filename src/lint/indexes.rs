//! What the rules about needless indexes share.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::document::{Index, IndexPart};

/// Which rows an index holds, in what kind of structure, and on which columns. Its name is no part of that.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Shape<'a> {
    method: Option<&'a str>,
    predicate: Option<&'a str>,
    pub parts: &'a [IndexPart],
}

impl<'a> Shape<'a> {
    /// Nothing for an invisible index, which neither serves queries nor is compared with others.
    pub(super) fn of(index: &'a Index) -> Option<Self> {
        let (method, predicate) = (index.method.as_deref(), index.predicate.as_deref());
        (!index.extensions.rails.invisible).then_some(Self { method, predicate, parts: &index.parts })
    }

    /// The shape of an index on only the first parts.
    pub(super) fn prefix(self, length: usize) -> Self {
        Self { parts: &self.parts[..length], ..self }
    }
}

/// What an index must do to stand in for another.
#[derive(PartialEq, Eq, Hash)]
struct Duty<'a> {
    shape: Shape<'a>,
    included: &'a [String],
    uniqueness: Uniqueness,
    /// It lets rows repeat until a transaction ends, and `ON CONFLICT` cannot use it.
    is_deferrable: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Uniqueness {
    None,
    NullsDistinct,
    NullsNotDistinct,
}

impl<'a> Duty<'a> {
    fn of(index: &'a Index, deferrable: &FxHashSet<&String>) -> Option<Self> {
        let constraint = index.backs.as_ref().and_then(|backs| backs.constraint.as_ref());
        let is_deferrable = constraint.is_some_and(|constraint| deferrable.contains(constraint));
        let uniqueness = match (index.unique, index.extensions.rails.nulls_not_distinct) {
            (false, _) => Uniqueness::None,
            (true, false) => Uniqueness::NullsDistinct,
            (true, true) => Uniqueness::NullsNotDistinct,
        };
        Some(Self { shape: Shape::of(index)?, included: &index.included, uniqueness, is_deferrable })
    }
}

/// Of one table's indexes that do the same, the one to keep.
pub(super) struct Duplicates<'a> {
    kept: FxHashMap<Duty<'a>, &'a Index>,
    /// The ids of the table's deferrable constraints.
    deferrable: FxHashSet<&'a String>,
}

impl<'a> Duplicates<'a> {
    pub(super) fn among(indexes: &'a [Index], deferrable: FxHashSet<&'a String>) -> Self {
        let mut duplicates = Self { kept: FxHashMap::default(), deferrable };
        for index in indexes {
            let Some(duty) = Duty::of(index, &duplicates.deferrable) else { continue };
            if index.unique {
                // A unique index also does all that a plain one does.
                duplicates.offer(Duty { uniqueness: Uniqueness::None, is_deferrable: false, ..duty }, index);
            }
            duplicates.offer(duty, index);
        }
        duplicates
    }

    fn offer(&mut self, duty: Duty<'a>, index: &'a Index) {
        let kept = self.kept.entry(duty).or_insert(index);
        if order_of_keeping(index) < order_of_keeping(kept) {
            *kept = index;
        }
    }

    /// The index that does all that this one does, and is kept in its place.
    pub(super) fn kept_instead_of(&self, index: &'a Index) -> Option<&'a Index> {
        self.kept.get(&Duty::of(index, &self.deferrable)?).copied().filter(|kept| !std::ptr::eq(*kept, index))
    }
}

/// First one that backs a constraint, then a unique one, and then the first by id.
fn order_of_keeping(index: &Index) -> impl Ord {
    (index.backs.is_none(), !index.unique, &index.id, &index.name)
}

pub(super) fn is_btree(index: &Index) -> bool {
    index.method.as_deref().is_none_or(|method| method == "btree")
}

fn is_bare_column(part: &IndexPart) -> bool {
    let IndexPart { column, expression: _, order, nulls, length, opclass, collation } = part;
    column.is_some()
        && order.is_none()
        && nulls.is_none()
        && length.is_none()
        && opclass.is_none()
        && collation.is_none()
}

/// Whether it is the usual kind of index, on whole columns of all rows.
pub(super) fn is_plain(index: &Index) -> bool {
    is_btree(index) && !index.partial && index.included.is_empty() && index.parts.iter().all(is_bare_column)
}

/// Whether an index is a plain one on a key's first columns, or on all of them.
pub(super) fn is_on_start_of(key: &[String], index: &Index) -> bool {
    is_plain(index) && index.columns().eq(key.iter().take(index.parts.len()))
}
