//! The laranex-schema 2.0 contract: its types, its bytes, and the parts of it that follow by rule.
//!
//! Fields are declared in the code point order of their JSON keys, which makes serializing them canonical.

/// Declares objects of the contract, in which a key that may be null must still be there.
/// Serde would take a missing `Option` as null, unless it is told how to read the field.
macro_rules! entities {
    ($($(#[$meta:meta])* struct $name:ident { $($(#[$attribute:meta])* $field:ident: $type:ty),+ $(,)? })+) => {$(
        #[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize)]
        #[serde(rename_all = "camelCase")]
        $(#[$meta])*
        pub(crate) struct $name {
            $($(#[$attribute])* #[serde(deserialize_with = "serde::Deserialize::deserialize")] pub $field: $type),+
        }
    )+};
}

mod association;
mod both;
mod canonical;
mod certainty;
mod column;
mod column_sets;
mod column_type;
mod compare;
mod comparison;
mod connection;
mod constraints;
mod coverage;
mod diagnostic;
mod diagnostic_kind;
mod driver;
mod extensions;
mod graph;
mod ids;
mod index;
mod inference;
mod links;
mod migration;
mod model;
mod provenance;
pub(crate) mod rails;
mod read;
mod relationship;
mod revision;
mod source;
mod subject_tables;
mod table;
mod tables;
mod uses;
mod validate;

use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap};
use serde::{Deserialize, Serialize};
use strum::Display;

pub(crate) use association::Association;
pub(crate) use both::Both;
pub(crate) use canonical::compact;
pub(crate) use certainty::Certainty;
pub(crate) use column::{Column, DefaultKind, DefaultValue, Enum, Generated, OrmDefault, Storage};
pub(crate) use column_sets::ColumnSets;
pub(crate) use column_type::{ColumnType, Family};
pub(crate) use compare::Request;
pub(crate) use comparison::{Change, Comparison, Difference, ObjectType, Scope};
pub(crate) use connection::Connection;
pub(crate) use constraints::{Action, Constraint, ConstraintKind, ForeignKey, Initially};
pub(crate) use coverage::{Coverage, Coverages, Feature, State};
pub(crate) use diagnostic::{Category, Diagnostic, Severity, Subject, SubjectType};
pub(crate) use diagnostic_kind::{DiagnosticKind, LintRule};
pub(crate) use driver::Driver;
pub(crate) use extensions::{Extensions, Namespaces, is_default};
pub(crate) use graph::{DerivedLink, InferredAssociation, Link, LinkState};
pub(crate) use ids::{ModelId, PartIds, RelationshipId, TableId, digest};
pub(crate) use index::{Backing, BackingKind, Index, IndexPart, Nulls, Order};
pub(crate) use migration::Track;
pub(crate) use model::{Model, Models};
pub(crate) use provenance::{Drift, Provenance};
pub(crate) use relationship::{Cardinality, Endpoint, Join, Keys, Pivot, Polymorphic, Relationship};
pub(crate) use source::Source;
pub(crate) use subject_tables::SubjectTables;
pub(crate) use table::{Owner, OwnerKind, Table, without_schema};
pub(crate) use tables::{TableRef, Tables};
pub(crate) use uses::{AssociationRole, AssociationUse, ModelRole, ModelUse, TableUses, Uses};

const FORMAT: &str = "laranex-schema";

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub(crate) enum Mode {
    Declared,
    Database,
    Combined,
}

entities! {
    struct Document {
        comparisons: Vec<Comparison>,
        connections: Vec<Connection>,
        derived_links: Vec<DerivedLink>,
        diagnostics: Vec<Diagnostic>,
        #[serde(default, skip_serializing_if = "Extensions::is_absent")]
        extensions: Extensions<rails::App>,
        format: String,
        generator: Generator,
        inferred_associations: Vec<InferredAssociation>,
        links: Vec<Link>,
        migrations: Vec<Track>,
        models: Vec<Model>,
        note: Option<String>,
        relationships: Vec<Relationship>,
        source: Mode,
        version: String,
    }

    struct Generator {
        name: String,
        orm: Option<String>,
    }
}

impl Document {
    pub(crate) fn new(app: rails::App) -> Self {
        Self {
            comparisons: Vec::new(),
            connections: Vec::new(),
            derived_links: Vec::new(),
            diagnostics: Vec::new(),
            extensions: app.into(),
            format: FORMAT.into(),
            generator: Generator { name: "laranex".into(), orm: Some("activerecord".into()) },
            inferred_associations: Vec::new(),
            links: Vec::new(),
            migrations: Vec::new(),
            models: Vec::new(),
            note: None,
            relationships: Vec::new(),
            source: Mode::Declared,
            version: "2.0".into(),
        }
    }

    pub(crate) fn tables(&self) -> impl Iterator<Item = (&Connection, &Table)> {
        self.connections.iter().flat_map(|connection| connection.tables.iter().map(move |table| (connection, &**table)))
    }

    /// For one id that is only text, as in an argument. [`Tables`] is for many.
    pub(crate) fn table_with_id(&self, id: &str) -> Option<(&Connection, &Table)> {
        self.tables().find(|(_, table)| *table.id == *id)
    }

    pub(crate) fn models_by_id(&self) -> Models<'_> {
        self.models.iter().map(|model| (model.id.clone(), model)).collect()
    }

    pub(crate) fn models_by_table(&self) -> FxHashMap<&TableId, Vec<&Model>> {
        group(self.models.iter().flat_map(|model| model.tables.iter().map(move |table| (table, model))))
    }

    /// The database that a question is about when it names none.
    pub(crate) fn primary(&self) -> Option<&Connection> {
        let marked = self.connections.iter().find(|connection| connection.rails().primary);
        let named = || self.connections.iter().find(|connection| connection.name == "primary");
        marked.or_else(named).or(self.connections.first())
    }

    /// The errors that say that a dump is not whole.
    pub(crate) fn damage(&self) -> impl Iterator<Item = &Diagnostic> {
        self.diagnostics.iter().filter(|diagnostic| diagnostic.is_unread() && diagnostic.severity == Severity::Error)
    }

    /// Puts every list in the contract's order, and fills in what follows from the rest by rule.
    pub(crate) fn finish(&mut self) {
        self.connections.sort_by(|a, b| a.name.cmp(&b.name));
        for connection in &mut self.connections {
            connection.tables.sort_by(|a, b| a.id.cmp(&b.id));
        }
        self.models.sort_by(|a, b| a.id.cmp(&b.id));
        self.relationships.sort_by_cached_key(|relationship| relationship.id.clone());
        diagnostic::put_in_order(&mut self.diagnostics);
        self.links = links::links(self);
        self.derived_links = links::derived_links(self);
        self.inferred_associations = inference::infer(self);
    }
}

/// A finished document, with its revision once that is asked for.
pub(crate) struct Snapshot {
    pub document: Document,
    revision: std::sync::OnceLock<String>,
}

impl Snapshot {
    pub(crate) fn revision(&self) -> &str {
        self.revision.get_or_init(|| revision::of_document(&self.document))
    }
}

impl From<Document> for Snapshot {
    fn from(document: Document) -> Self {
        Self { document, revision: std::sync::OnceLock::new() }
    }
}

/// Gathers the values of equal keys, in their order.
pub(crate) fn group<K: std::hash::Hash + Eq, V>(pairs: impl IntoIterator<Item = (K, V)>) -> FxHashMap<K, Vec<V>> {
    pairs.into_iter().into_group_map_with_hasher(FxBuildHasher)
}
