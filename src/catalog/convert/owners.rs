//! Which framework or gem a well-known table belongs to.

use std::sync::LazyLock;

use wildmatch::WildMatch;

use crate::app::Gems;
use crate::document::{Owner, OwnerKind};
use crate::text::rows;

static TABLES: LazyLock<Vec<(WildMatch, [&str; 5])>> = LazyLock::new(|| {
    rows::<5>(include_str!("../../../grammars/gem_tables.tsv"))
        .map(|row @ [_, _, pattern, ..]| (WildMatch::new(pattern), row))
        .collect()
});

pub(super) fn owner(table: &str, has_column: impl Fn(&str) -> bool, gems: &Gems) -> Owner {
    let known = TABLES.iter().find(|(pattern, [gem, _, _, column, needs])| {
        pattern.matches(table) && (column.is_empty() || has_column(column)) && (needs.is_empty() || gems.has(gem))
    });
    Owner {
        kind: known.and_then(|(_, [_, kind, ..])| kind.parse().ok()).unwrap_or(OwnerKind::Application),
        package: known.map(|(_, [gem, ..])| (*gem).into()),
    }
}
