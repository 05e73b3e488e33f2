//! An association of a model that has a table.

use serde::{Deserialize, Serialize};

use super::{Extensions, ModelId, RelationshipId, Source, TableId, rails};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Cardinality {
    OneToOne,
    OneToMany,
    ManyToOne,
    ManyToMany,
}

entities! {
    struct Relationship {
        cardinality: Cardinality,
        collection: bool,
        constraints: Vec<String>,
        #[serde(default, skip_serializing_if = "Extensions::is_absent")]
        extensions: Extensions<rails::Relationship>,
        id: RelationshipId,
        inverse: Option<RelationshipId>,
        join: Option<Box<Join>>,
        keys: Option<Keys>,
        model: ModelId,
        name: String,
        note: Option<String>,
        pivot: Option<Box<Pivot>>,
        polymorphic: Option<Box<Polymorphic>>,
        read_only: bool,
        related_model: Option<ModelId>,
        related_table: Option<TableId>,
        source: Option<Source>,
        table: TableId,
        through: Option<Vec<TableId>>,
        r#type: String,
    }

    struct Join {
        primary: Option<String>,
        secondary: Option<String>,
    }

    struct Keys {
        from: Endpoint,
        to: Endpoint,
    }

    #[derive(Eq, Hash)]
    struct Endpoint {
        columns: Vec<String>,
        table: TableId,
    }

    struct Pivot {
        columns: Vec<String>,
        parent_columns: Vec<String>,
        parent_pivot_columns: Vec<String>,
        related_columns: Vec<String>,
        related_pivot_columns: Vec<String>,
        table: TableId,
    }

    struct Polymorphic {
        id_column: String,
        type_column: String,
        type_value: Option<String>,
    }
}

impl Endpoint {
    pub(crate) fn new(table: &TableId, columns: &[String]) -> Self {
        Self { columns: columns.to_vec(), table: table.clone() }
    }
}

impl Relationship {
    pub(crate) fn rails(&self) -> &rails::Relationship {
        &self.extensions.rails
    }

    /// The tables that it starts at, ends at or passes.
    pub(crate) fn tables(&self) -> impl Iterator<Item = &TableId> {
        let pivot = self.pivot.as_ref().map(|pivot| &pivot.table);
        std::iter::once(&self.table).chain(&self.related_table).chain(pivot).chain(self.through.iter().flatten())
    }

    pub(crate) fn touches(&self, table: &TableId) -> bool {
        self.tables().any(|own| own == table)
    }

    /// The table that holds its key: its own for `belongs_to`, else the related one.
    pub(crate) fn key_table(&self) -> Option<&TableId> {
        match &self.keys {
            Some(keys) => Some(&keys.from.table),
            None if self.cardinality == Cardinality::ManyToOne => Some(&self.table),
            None => self.related_table.as_ref(),
        }
    }

    /// Each column that it joins on or names, with its table.
    pub(crate) fn columns<'a>(&'a self) -> Vec<(&'a TableId, &'a String)> {
        let mut all = Vec::new();
        let mut add = |table: &'a TableId, columns: &'a [String]| all.extend(columns.iter().map(|name| (table, name)));
        if let Some(Keys { from, to }) = &self.keys {
            add(&from.table, &from.columns);
            add(&to.table, &to.columns);
        }
        if let Some(pivot) = &self.pivot {
            add(&pivot.table, &pivot.parent_pivot_columns);
            add(&pivot.table, &pivot.related_pivot_columns);
            add(&pivot.table, &pivot.columns);
            add(&self.table, &pivot.parent_columns);
            if let Some(related) = &self.related_table {
                add(related, &pivot.related_columns);
            }
        }
        if let Some(key_table) = self.key_table() {
            if let Some(polymorphic) = &self.polymorphic {
                add(key_table, std::slice::from_ref(&polymorphic.id_column));
                add(key_table, std::slice::from_ref(&polymorphic.type_column));
            }
            add(key_table, &self.rails().foreign_key);
        }
        if let Some(referenced) = self.referenced_table() {
            add(referenced, &self.rails().primary_key);
        }
        all
    }

    /// The table that its key refers to.
    pub(crate) fn referenced_table(&self) -> Option<&TableId> {
        if self.key_table() == Some(&self.table) { self.related_table.as_ref() } else { Some(&self.table) }
    }
}
