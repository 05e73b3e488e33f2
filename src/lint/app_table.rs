//! A table that the app owns and that was read in full. Only such a table gets findings.

use std::sync::OnceLock;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::bundle::Bundle;
use super::indexes::is_plain;
use crate::app::Config;
use crate::document::rails::Place;
use crate::document::{Cardinality, Certainty, ForeignKey, Relationship, Source, TableRef, group};
use crate::sql::Dialect;
use crate::text::mentions;

pub(super) struct AppTable<'a> {
    pub table: &'a TableRef<'a>,
    pub config: &'a Config,
    /// How sure it is that the database has no more than the dump. It is only likely while a migration is pending.
    pub dump_certainty: Certainty,
    /// The associations whose key is in this table, and that surely exist. Those with sure keys come first, so that
    /// of two findings that are one, the surer is kept.
    pub keyed_here: Vec<&'a Relationship>,
    /// Whether a fix should let writes go on. PostgreSQL cannot do that for a partitioned table.
    pub avoids_locks: bool,
    key_columns: FxHashSet<&'a String>,
    /// The type column of each polymorphic id.
    polymorphic_ids: FxHashMap<&'a String, &'a String>,
    foreign_keys_by_column: FxHashMap<&'a String, Vec<&'a ForeignKey>>,
    /// The names of the indexes that only speed up lookups, by their columns.
    plain_indexes: OnceLock<FxHashMap<Vec<String>, String>>,
}

impl<'a> AppTable<'a> {
    pub(super) fn new(
        table: &'a TableRef<'a>,
        mut keyed_here: Vec<&'a Relationship>,
        bundle: Bundle,
        config: &'a Config,
    ) -> Self {
        keyed_here.retain(|relationship| !relationship.rails().conditional);
        keyed_here.sort_by_key(|relationship| relationship.rails().key_certainty());
        let polymorphic = keyed_here.iter().filter_map(|relationship| relationship.polymorphic.as_ref());
        let key_columns = table.foreign_keys.iter().flat_map(|key| key.columns.iter().map(move |column| (column, key)));
        let keys = keyed_here.iter().filter_map(|relationship| relationship.keys.as_ref());
        Self {
            table,
            config,
            avoids_locks: bundle.avoids_locks_on(table.connection) && table.rails().partition_by.is_none(),
            key_columns: keys.flat_map(|keys| &keys.from.columns).collect(),
            dump_certainty: Certainty::certain_if(!table.connection.rails().has_pending_migrations()),
            polymorphic_ids: polymorphic.map(|key| (&key.id_column, &key.type_column)).collect(),
            keyed_here,
            foreign_keys_by_column: group(key_columns),
            plain_indexes: OnceLock::new(),
        }
    }

    /// Otherwise it is not known what the server fills in or refuses: SQL Server writes a `rowversion` itself.
    pub(super) fn is_on_known_server(&self) -> bool {
        self.dialect() != Dialect::Unknown
    }

    pub(super) fn belongs_tos(&self) -> impl Iterator<Item = &'a Relationship> {
        self.keyed_here.iter().copied().filter(|relationship| relationship.cardinality == Cardinality::ManyToOne)
    }

    /// Of a finding that rests on the dump and on an association's keys.
    pub(super) fn certainty_with(&self, relationship: &Relationship) -> Certainty {
        self.dump_certainty.and(relationship.rails().key_certainty())
    }

    /// Whether one of the columns holds the ids of several tables.
    pub(super) fn has_polymorphic_id_among(&self, columns: &[String]) -> bool {
        columns.iter().any(|column| self.polymorphic_ids.contains_key(column))
    }

    /// The column that says which table an id is of, if the key is one polymorphic id.
    pub(super) fn type_column_of(&self, key: &[String]) -> Option<&'a String> {
        let [id] = key else { return None };
        self.polymorphic_ids.get(id).copied().filter(|type_column| self.column(type_column).is_some())
    }

    /// Whether one foreign key has all the columns, and perhaps more.
    pub(super) fn has_foreign_key_on(&self, columns: &[String]) -> bool {
        let keys_with = |column| self.foreign_keys_by_column.get(column).map_or(&[][..], Vec::as_slice);
        let candidates = columns.iter().map(keys_with).min_by_key(|keys| keys.len()).unwrap_or_default();
        candidates.iter().any(|key| columns.iter().all(|column| key.columns.contains(column)))
    }

    /// Whether the columns are one column of a key, or the two of a polymorphic key.
    pub(super) fn is_key(&self, columns: &[String]) -> bool {
        match columns {
            [column] => self.foreign_keys_by_column.contains_key(column) || self.key_columns.contains(column),
            [type_column, id] => self.polymorphic_ids.get(id) == Some(&type_column),
            _ => false,
        }
    }

    /// The name of an index on just these columns that does nothing but speed up lookups.
    pub(super) fn plain_index_on(&self, columns: &[String]) -> Option<&str> {
        let by_columns = self.plain_indexes.get_or_init(|| {
            let plain = self.indexes.iter().filter(|index| !index.unique && is_plain(index));
            plain.filter_map(|index| Some((index.columns().map_into().collect(), index.name.clone()?))).collect()
        });
        by_columns.get(columns).map(String::as_str)
    }

    /// Whether the table is partitioned by this column, or by an expression on it.
    pub(super) fn is_partitioned_by(&self, column: &str) -> bool {
        self.rails().partition_by.as_deref().is_some_and(|key| mentions(key, column))
    }

    pub(super) fn has_trigger(&self) -> bool {
        self.connection.rails().triggers.iter().any(|trigger| trigger.table.as_deref() == Some(&self.full_name()))
    }

    pub(super) fn dialect(&self) -> Dialect {
        Dialect::of_driver(self.connection.driver_name())
    }

    /// Its name in a migration.
    pub(super) fn symbol(&self) -> String {
        self.config.table_symbol(&self.full_name())
    }

    /// `orders.user_id`, or `orders (shop_id, number)`.
    pub(super) fn describe(&self, columns: &[String]) -> String {
        match columns {
            [one] => format!("{}.{one}", self.full_name()),
            several => format!("{} ({})", self.full_name(), several.join(", ")),
        }
    }

    pub(super) fn at(&self, place: Place) -> Option<Source> {
        self.connection.rails().at(place)
    }

    pub(super) fn at_column(&self, name: &str) -> Option<Source> {
        self.at(self.column(name)?.rails().place())
    }
}

/// A table's name in SQL.
pub(super) fn quoted_name(table: &TableRef) -> String {
    let dialect = Dialect::of_driver(table.connection.driver_name());
    let schema = table.schema.iter().filter(|_| table.schema != table.connection.default_schema);
    schema.chain([&table.name]).map(|part| dialect.quote(part)).join(".")
}

impl<'a> std::ops::Deref for AppTable<'a> {
    type Target = TableRef<'a>;

    fn deref(&self) -> &TableRef<'a> {
        self.table
    }
}
