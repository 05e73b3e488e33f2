//! Which framework or gem a well-known table belongs to.

use std::sync::LazyLock;

use crate::app::Gems;
use crate::document::{Owner, OwnerKind};
use crate::text::{glob, rows};

static TABLES: LazyLock<Vec<[&str; 5]>> =
    LazyLock::new(|| rows(include_str!("../../grammars/gem_tables.tsv")).collect());

pub(super) fn owner(table: &str, has_column: impl Fn(&str) -> bool, gems: &Gems) -> Owner {
    let known = TABLES.iter().find(|[gem, _, pattern, column, needs]| {
        glob(pattern, table) && (column.is_empty() || has_column(column)) && (needs.is_empty() || gems.has(gem))
    });
    Owner {
        kind: known.and_then(|[_, kind, ..]| kind.parse().ok()).unwrap_or(OwnerKind::Application),
        package: known.map(|[gem, ..]| (*gem).into()),
    }
}
