//! The tables of each scope, and what differs between the two sides in how they are read.

use rustc_hash::{FxHashMap, FxHashSet};
use strum::IntoEnumIterator;

use super::normalize;
use crate::document::provenance::Observer;
use crate::document::{Connection, Document, Feature, ForeignKey, Mode, Provenance, Scope, Table, Tables, group};

/// Made once for all comparisons, since a database of tenants has a scope for each.
pub(super) struct Scopes<'a> {
    document: &'a Document,
    tables: Tables<'a>,
    /// By the connection's id and the schema, which is also filled in for the default one.
    tables_by_scope: FxHashMap<(&'a str, Option<&'a str>), Vec<&'a Table>>,
    /// Each connection's id with each schema that its coverage lists.
    listed_schemas: FxHashSet<(&'a str, &'a str)>,
}

impl<'a> Scopes<'a> {
    pub(super) fn of(document: &'a Document) -> Self {
        let tables_by_scope = group(document.tables().map(|(connection, table)| {
            let schema = table.schema.as_deref().or(connection.default_schema.as_deref());
            ((&*connection.id, schema), table)
        }));
        let mut listed_schemas = FxHashSet::default();
        for connection in &document.connections {
            let schemas = connection.listed_schemas().unwrap_or_default();
            listed_schemas.extend(schemas.iter().map(|schema| (&*connection.id, &**schema)));
        }
        Self { document, tables: Tables::of(document), tables_by_scope, listed_schemas }
    }

    pub(super) fn side<'s>(&'s self, scope: &'s Scope) -> Option<Scoped<'s>> {
        let connection = self.document.connection_of(scope)?;
        Some(Scoped { scopes: self, connection, written_schema: scope.schema.as_deref() })
    }
}

/// One side of a comparison.
pub(super) struct Scoped<'a> {
    scopes: &'a Scopes<'a>,
    pub connection: &'a Connection,
    written_schema: Option<&'a str>,
}

impl<'a> Scoped<'a> {
    fn schema(&self) -> Option<&'a str> {
        self.written_schema.or(self.connection.default_schema.as_deref())
    }

    /// In a combined document, only what the database itself has is compared.
    pub(super) fn is_compared(&self, provenance: Provenance) -> bool {
        self.scopes.document.source != Mode::Combined || provenance.has(Observer::Database)
    }

    pub(super) fn tables(&self) -> impl Iterator<Item = &'a Table> {
        let tables = self.scopes.tables_by_scope.get(&(&*self.connection.id, self.schema()));
        tables.into_iter().flatten().copied().filter(|table| self.is_compared(table.provenance))
    }

    pub(super) fn normalize(&self, sql: Option<&str>) -> String {
        normalize::sql(sql.unwrap_or_default(), self.written_schema, self.connection.driver.as_ref())
    }

    /// The name of the table that a key refers to, without its schema.
    pub(super) fn referenced_name(&self, key: &'a ForeignKey) -> &'a str {
        self.scopes.tables.get(&key.foreign_table).map_or(&key.foreign_table, |target| &target.table.name)
    }

    /// What a comparison looks at, and was not read in full on this side.
    pub(super) fn unread(&self) -> Vec<&'static str> {
        let compared = Feature::iter()
            .filter(|feature| !matches!(feature, Feature::IncludedColumns | Feature::Models | Feature::Relationships));
        let mut unread: Vec<&str> =
            compared.filter(|feature| !self.connection.covers(*feature)).map(Into::into).collect();
        if let Some(schema) = self.schema()
            && self.connection.listed_schemas().is_some()
            && !self.scopes.listed_schemas.contains(&(&*self.connection.id, schema))
        {
            unread.push("its schema");
        }
        unread
    }
}
