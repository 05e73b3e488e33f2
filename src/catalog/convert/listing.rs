//! Which of a catalog's tables the document lists, which it lists on their parent, and which it leaves out.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::app::Config;
use crate::catalog::parts::Kind;
use crate::catalog::relation::Relation;
use crate::catalog::state::{Catalog, RelationId};
use crate::limits::NESTING;
use crate::sql::{Dialect, Name};

/// What SQLite's modules add to a virtual table's name for the tables that hold its data.
const SHADOW_SUFFIXES: &[&str] = &[
    "data",
    "idx",
    "content",
    "docsize",
    "config",
    "segments",
    "segdir",
    "stat",
    "node",
    "parent",
    "rowid",
    "rowids",
    "info",
    "chunks",
    "auxiliary",
];
/// The same, for those that go on with a number or a word.
const SHADOW_STEMS: &[&str] = &["vector_chunks", "metadata"];

#[derive(Default)]
pub(super) struct Listing<'a> {
    pub tables: Vec<&'a Relation>,
    /// By the table at the top of their tree, and in order of name.
    pub partitions: FxHashMap<&'a Name, Vec<&'a Relation>>,
    /// In order of name.
    pub views: Vec<&'a Relation>,
}

impl<'a> Listing<'a> {
    pub(super) fn of(catalog: &'a Catalog, config: &Config) -> Self {
        let virtual_tables = catalog.definitions.keys().filter(|key| key.kind == Kind::VirtualTable);
        let virtual_tables: FxHashSet<&str> = virtual_tables.map(|key| &*key.name.name).collect();
        let parents: FxHashMap<RelationId, RelationId> =
            catalog.relation_ids().filter_map(|id| Some((id, partitioned_parent(catalog, id)?))).collect();
        let mut listing = Self::default();
        let mut partitions = Vec::new();
        for id in catalog.relation_ids().filter(|id| !is_timescales_own(&catalog.relation(*id).name)) {
            let relation = catalog.relation(id);
            let name = &relation.name;
            let is_sqlites = catalog.dialect() == Dialect::Sqlite && is_sqlites_own(&name.name, &virtual_tables);
            if relation.view.is_some() {
                listing.views.push(relation);
            } else if let Some(top) = top_of(id, &parents) {
                partitions.push((&catalog.relation(top).name, relation));
            } else if !is_sqlites && !is_rails_own(&name.name, config) {
                listing.tables.push(relation);
            }
        }
        listing.views.sort_by_key(|view| &view.name);
        partitions.sort_by_key(|(_, partition)| &partition.name);
        for (top, partition) in partitions {
            listing.partitions.entry(top).or_default().push(partition);
        }
        listing
    }
}

fn partitioned_parent(catalog: &Catalog, id: RelationId) -> Option<RelationId> {
    let options = &catalog.relation(id).options;
    if let Some(partition) = &options.partition {
        return catalog.id(&partition.parent);
    }
    // Rails 8 dumps a partition as a table that inherits.
    let mut parents = options.inherits.iter().filter_map(|parent| catalog.id(parent));
    parents.find(|parent| catalog.relation(*parent).options.partition_by.is_some())
}

/// The table at the top of a partition's tree. A table whose parents form a circle has none.
fn top_of(id: RelationId, parents: &FxHashMap<RelationId, RelationId>) -> Option<RelationId> {
    let ancestors = std::iter::successors(parents.get(&id), |parent| parents.get(parent));
    ancestors.take(NESTING).find(|ancestor| !parents.contains_key(ancestor)).copied()
}

fn is_rails_own(table: &str, config: &Config) -> bool {
    let bare =
        table.strip_prefix(&config.table_name_prefix).and_then(|rest| rest.strip_suffix(&config.table_name_suffix));
    matches!(bare.unwrap_or(table), "schema_migrations" | "ar_internal_metadata")
}

fn is_sqlites_own(table: &str, virtual_tables: &FxHashSet<&str>) -> bool {
    let is_shadow = |(at, _): (usize, &str)| {
        let suffix = &table[at + 1..];
        (SHADOW_SUFFIXES.contains(&suffix) || SHADOW_STEMS.iter().any(|stem| suffix.starts_with(stem)))
            && virtual_tables.contains(&table[..at])
    };
    table.starts_with("sqlite_") || table.match_indices('_').any(is_shadow)
}

/// TimescaleDB keeps a hypertable's chunks there, which come and go with the data.
pub(super) fn is_timescales_own(name: &Name) -> bool {
    name.schema.as_ref().is_some_and(|schema| schema.starts_with("_timescaledb_"))
}
