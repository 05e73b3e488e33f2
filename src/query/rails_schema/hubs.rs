//! Where to start in a large schema: the tables that most others refer to.

use std::cmp::Reverse;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::document::{Connection, Document, TableId};

const MOST_HUBS: usize = 10;
/// A table with fewer is no better a start than any other.
const FEWEST_REFERRERS: usize = 3;

answers! {
    struct Hub {
        name: String,
        referenced_by: usize,
    }
}

/// By foreign keys alone, since the tool's overview does not wait for the models.
pub(super) fn hubs(connection: &Connection) -> Vec<Hub> {
    let tables = connection.tables.iter();
    let keys = tables.flat_map(|table| table.foreign_keys.iter().map(|key| (&table.id, &key.foreign_table)));
    let referrers = count_referrers(keys);
    let counted = connection.tables.iter().filter_map(|table| Some((table, *referrers.get(&table.id)?)));
    let busiest = counted.filter(|(_, count)| *count >= FEWEST_REFERRERS).sorted_by_key(|(_, count)| Reverse(*count));
    let hubs = busiest.map(|(table, referenced_by)| Hub { name: connection.name_of(table).into(), referenced_by });
    hubs.take(MOST_HUBS).collect()
}

/// For each table, how many others refer to it by a foreign key or an association.
pub(crate) fn referrers(document: &Document) -> FxHashMap<&TableId, usize> {
    count_referrers(document.links.iter().map(|link| (&link.from.table, &link.to.table)))
}

fn count_referrers<'a>(references: impl Iterator<Item = (&'a TableId, &'a TableId)>) -> FxHashMap<&'a TableId, usize> {
    let mut referrers = FxHashMap::default();
    for (_, referenced) in references.filter(|(holder, referenced)| holder != referenced).unique() {
        *referrers.entry(referenced).or_default() += 1;
    }
    referrers
}
