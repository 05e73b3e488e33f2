//! What the rules about needless indexes share.

use rustc_hash::FxHashMap;

use super::app_table::AppTable;
use super::finding::finding;
use crate::document::{Diagnostic, Index, IndexPart, LintRule, Subject, SubjectType};
use crate::text::ruby_symbol;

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
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Uniqueness {
    None,
    NullsDistinct,
    NullsNotDistinct,
}

impl<'a> Duty<'a> {
    fn of(index: &'a Index) -> Option<Self> {
        let uniqueness = match (index.unique, index.extensions.rails.nulls_not_distinct) {
            (false, _) => Uniqueness::None,
            (true, false) => Uniqueness::NullsDistinct,
            (true, true) => Uniqueness::NullsNotDistinct,
        };
        Some(Self { shape: Shape::of(index)?, included: &index.included, uniqueness })
    }
}

/// Of one table's indexes that do the same, the one to keep.
pub(super) struct Duplicates<'a>(FxHashMap<Duty<'a>, &'a Index>);

impl<'a> Duplicates<'a> {
    pub(super) fn among(indexes: &'a [Index]) -> Self {
        let mut duplicates = Self(FxHashMap::default());
        for index in indexes {
            let Some(duty) = Duty::of(index) else { continue };
            if index.unique {
                // A unique index also does all that a plain one does.
                duplicates.offer(Duty { uniqueness: Uniqueness::None, ..duty }, index);
            }
            duplicates.offer(duty, index);
        }
        duplicates
    }

    fn offer(&mut self, duty: Duty<'a>, index: &'a Index) {
        let kept = self.0.entry(duty).or_insert(index);
        if order_of_keeping(index) < order_of_keeping(kept) {
            *kept = index;
        }
    }

    /// The index that does all that this one does, and is kept in its place.
    pub(super) fn kept_instead_of(&self, index: &'a Index) -> Option<&'a Index> {
        self.0.get(&Duty::of(index)?).copied().filter(|kept| kept.id != index.id)
    }
}

/// First one that backs a constraint, then a unique one, and then the first by id.
fn order_of_keeping(index: &Index) -> impl Ord {
    (index.backs.is_none(), !index.unique, &index.id)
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

/// Whether an index is a plain one on the primary key's first columns, or on all of them.
pub(super) fn is_on_start_of_primary_key(table: &AppTable, index: &Index) -> bool {
    let is_plain = is_btree(index) && !index.partial && index.included.is_empty();
    is_plain
        && index.parts.iter().all(is_bare_column)
        && index.columns().eq(table.primary_key.iter().take(index.parts.len()))
}

/// `why` completes "The index … on the table".
pub(super) fn needless(rule: LintRule, table: &AppTable, index: &Index, why: &str) -> Diagnostic {
    let label = index.label();
    let message = format!(
        "The index {label} on {} {why}, so it costs space and every write, and adds nothing.",
        table.full_name()
    );
    let subject = Subject::new(SubjectType::Index, &index.id, &label);
    let finding = finding(rule, subject, message).at(table.at(index.extensions.rails.line));
    match &index.name {
        Some(name) => finding.fix(format!("remove_index {}, name: {}", table.symbol(), ruby_symbol(name))),
        None => finding,
    }
}
