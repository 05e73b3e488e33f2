//! The inserts that name a unique index which a change removes, renames or alters.

use std::cell::LazyCell;

use itertools::Itertools;

use super::change::{Action, Change, Object};
use super::field::Field;
use super::report::Report;
use crate::code::{Code, Upsert, Use};
use crate::document::{Both, Connection, Document, Index, Table};
use crate::migrations::Replay;

const STILL_NAMED: &str = "An insert names it in unique_by or ON CONFLICT, and raises without it.";

/// `code` is the target's.
pub(super) fn add_failing_inserts(report: &mut Report, code: &Code, documents: Both<&Document>, replays: &[Replay]) {
    let upserts = LazyCell::new(|| code.upserts());
    for change in report.changes.iter_mut().filter(|own| own.object == Object::Index && own.action != Action::Added) {
        let Some(tables) = tables_of(change, documents, replays) else { continue };
        let Some(index) = unique_indexes(tables.base).find(|index| index.label() == old_name(change)) else { continue };
        let fails = |upsert: &&Upsert| {
            upsert.table.as_ref().is_none_or(|table| *table == tables.base.name)
                && is_named(index, upsert)
                && !has_key_for(tables.target, upsert)
        };
        // Other tables may have a key on the same columns, but none has one of the same name.
        let is_certain = |upsert: &Upsert| upsert.table.is_some() || upsert.key == index.name.as_slice();
        for (file, own) in &upserts.iter().filter(fails).chunk_by(|upsert| &upsert.file) {
            let (certain, likely): (Vec<&Upsert>, Vec<&Upsert>) = own.partition(|upsert| is_certain(upsert));
            let [certain, likely] = [certain, likely].map(|some| some.iter().map(|own| own.line).sorted().collect());
            change.code.push(Use { file: file.clone(), certain, likely });
        }
        if change.code.iter().any(|own| !own.certain.is_empty()) {
            change.breaking.get_or_insert_with(|| STILL_NAMED.into());
        }
    }
}

fn tables_of<'a>(change: &Change, documents: Both<&'a Document>, replays: &'a [Replay]) -> Option<Both<&'a Table>> {
    let connections = change.connections(documents, replays)?;
    let table_in = |connection: &'a Connection| {
        connection.tables.iter().map(|table| &**table).find(|table| connection.name_of(table) == change.owner())
    };
    connections.map(table_in).present()
}

fn old_name(change: &Change) -> &str {
    let of_field = change.fields.iter().find(|own| own.field == Field::Name).and_then(|own| own.from.as_deref());
    let of_rename = change.from.as_deref().and_then(|from| from.get(change.owner().len() + 1..));
    of_rename.or(of_field).unwrap_or(change.own_name())
}

fn unique_indexes(table: &Table) -> impl Iterator<Item = &Index> {
    table.indexes.iter().filter(|index| index.unique)
}

fn is_named(index: &Index, upsert: &Upsert) -> bool {
    let columns = index.parts.iter().map(|part| part.column.as_ref()).sorted();
    upsert.key == index.name.as_slice() || columns.eq(upsert.key.iter().map(Some).sorted())
}

fn has_key_for(table: &Table, upsert: &Upsert) -> bool {
    unique_indexes(table).any(|index| is_named(index, upsert))
        || table.primary_key.iter().sorted().eq(upsert.key.iter().sorted())
}
