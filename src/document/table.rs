//! A table, and its unique keys.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use strum::EnumString;

use super::{Column, Constraint, ConstraintKind, Drift, Extensions, ForeignKey, Index, Provenance, TableId, rails};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, EnumString)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub(crate) enum OwnerKind {
    Application,
    Framework,
    Package,
}

entities! {
    struct Table {
        columns: Vec<Column>,
        comment: Option<String>,
        constraints: Vec<Constraint>,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        drift: Vec<Drift>,
        #[serde(default, skip_serializing_if = "Extensions::is_absent")]
        extensions: Extensions<rails::Table>,
        foreign_keys: Vec<ForeignKey>,
        id: TableId,
        indexes: Vec<Index>,
        name: String,
        note: Option<String>,
        owner: Owner,
        primary_key: Vec<String>,
        provenance: Provenance,
        schema: Option<String>,
    }

    struct Owner {
        kind: OwnerKind,
        package: Option<String>,
    }
}

/// `events` of `audit.events`.
pub(crate) fn without_schema(name: &str) -> &str {
    name.rsplit_once('.').map_or(name, |(_, own)| own)
}

impl Table {
    pub(crate) fn rails(&self) -> &rails::Table {
        &self.extensions.rails
    }

    pub(crate) fn column(&self, name: &str) -> Option<&Column> {
        self.columns.iter().find(|column| column.name == name)
    }

    pub(crate) fn has_columns(&self, names: &[String]) -> bool {
        names.iter().all(|name| self.column(name).is_some())
    }

    /// The ids of its indexes, foreign keys and constraints.
    pub(crate) fn part_ids(&self) -> impl Iterator<Item = &str> {
        let indexes = self.indexes.iter().map(|index| &*index.id);
        let foreign_keys = self.foreign_keys.iter().map(|key| &*key.id);
        indexes.chain(foreign_keys).chain(self.constraints.iter().map(|constraint| &*constraint.id))
    }

    /// The indexes that back its constraints, by the constraint's id.
    pub(crate) fn indexes_by_constraint(&self) -> FxHashMap<&String, &Index> {
        self.indexes.iter().filter_map(|index| Some((index.backs.as_ref()?.constraint.as_ref()?, index))).collect()
    }

    /// Every set of columns that is unique in all rows.
    pub(crate) fn unique_keys(&self) -> impl Iterator<Item = UniqueKey<'_>> {
        let constraints = self.constraints.iter().filter(|constraint| constraint.kind == ConstraintKind::Unique);
        let indexes = self.indexes.iter().filter(|index| index.is_unique_key());
        std::iter::once(UniqueKey::new(KeyKind::Primary, &self.id, &self.primary_key))
            .chain(
                constraints.map(|constraint| UniqueKey::new(KeyKind::Constraint, &constraint.id, &constraint.columns)),
            )
            .chain(indexes.map(|index| UniqueKey {
                kind: KeyKind::Index,
                id: &index.id,
                columns: index.columns().collect(),
            }))
            .filter(|key| !key.columns.is_empty())
    }
}

pub(crate) struct UniqueKey<'a> {
    pub kind: KeyKind,
    /// Of the table, the constraint or the index.
    pub id: &'a str,
    pub columns: Vec<&'a str>,
}

#[derive(Clone, Copy)]
pub(crate) enum KeyKind {
    Primary,
    Constraint,
    Index,
}

impl<'a> UniqueKey<'a> {
    fn new(kind: KeyKind, id: &'a str, columns: &'a [String]) -> Self {
        Self { kind, id, columns: columns.iter().map(String::as_str).collect() }
    }
}
