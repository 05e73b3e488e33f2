//! The foreign keys that depend on a table or a column, and those that a cascading delete meets.

use std::collections::VecDeque;

use rustc_hash::{FxHashMap, FxHashSet};

use super::answer::{Dependent, Impact};
use super::target::Target;
use crate::document::{Action, ForeignKey, Table, TableId, group};

/// A foreign key, with the table that it is on.
#[derive(Clone, Copy)]
struct Reference<'a> {
    table: &'a Table,
    key: &'a ForeignKey,
}

fn references(table: &Table) -> impl Iterator<Item = Reference<'_>> {
    table.foreign_keys.iter().map(move |key| Reference { table, key })
}

pub(super) fn add(target: &Target, impact: &mut Impact) {
    let all = target.connection.tables.iter().flat_map(|table| references(table));
    let by_referenced_table = group(all.map(|reference| (&reference.key.foreign_table, reference)));
    let mut incoming = by_referenced_table.get(&target.table.id).cloned().unwrap_or_default();
    incoming.retain(|reference| target.is_among(&reference.key.foreign_columns));
    impact.foreign_keys.extend(incoming.iter().map(|reference| dependent(target, *reference)));
    if let Some(column) = target.column {
        let outgoing = references(target.table).filter(|reference| reference.key.columns.contains(&column.name));
        impact.foreign_keys.extend(outgoing.map(|reference| dependent(target, reference)));
    }
    let met = met_by_cascades(target.table, &incoming, &by_referenced_table);
    impact.cascades.extend(met.into_iter().map(|reference| dependent(target, reference)));
}

/// Deleting a row deletes those that cascade from it, and so meets the foreign keys that refer to them too.
fn met_by_cascades<'a>(
    start: &Table,
    incoming: &[Reference<'a>],
    by_referenced_table: &FxHashMap<&TableId, Vec<Reference<'a>>>,
) -> Vec<Reference<'a>> {
    let mut met = Vec::new();
    let mut reached = FxHashSet::from_iter([&start.id]);
    let mut waiting: VecDeque<Reference> = incoming.iter().copied().collect();
    while let Some(Reference { table, key }) = waiting.pop_front() {
        if key.on_delete == Some(Action::Cascade) && reached.insert(&table.id) {
            let onward = by_referenced_table.get(&table.id).map_or(&[][..], Vec::as_slice);
            met.extend(onward);
            waiting.extend(onward);
        }
    }
    met
}

fn dependent(target: &Target, Reference { table, key }: Reference) -> Dependent {
    let name = format!("{}.{}", target.connection.name_of(table), key.columns.join(", "));
    let referenced = format!("{}.{}", key.foreign_table.name(), key.foreign_columns.join(", "));
    let action = key.on_delete.and_then(Action::rails_word).unwrap_or("refused");
    Dependent::new(
        name,
        format!("refers to {referenced}; on delete: {action}"),
        target.at(key.extensions.rails.place()),
    )
}
