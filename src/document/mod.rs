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
mod blocks;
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
mod grouping;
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
mod risk_kind;
mod root;
mod snapshot;
mod source;
mod subject_tables;
mod table;
mod tables;
mod uses;
mod validate;

pub(crate) use association::Association;
pub(crate) use blocks::Blocks;
pub(crate) use both::Both;
pub(crate) use canonical::compact;
pub(crate) use certainty::Certainty;
pub(crate) use column::{Column, DefaultKind, DefaultValue, Enum, Generated, OrmDefault, Storage};
pub(crate) use column_sets::ColumnSets;
pub(crate) use column_type::{ColumnType, Family};
pub(crate) use compare::Request;
pub(crate) use comparison::{Change, Comparison, Difference, ObjectType, Scope};
pub(crate) use connection::Connection;
pub(crate) use constraints::{Action, Constraint, ConstraintKind, ForeignKey, Initially, is_rails_name};
pub(crate) use coverage::{Coverage, Coverages, Feature, State};
pub(crate) use diagnostic::{Category, Diagnostic, Severity, Subject, SubjectType};
pub(crate) use diagnostic_kind::{DiagnosticKind, LintRule};
pub(crate) use driver::Driver;
pub(crate) use extensions::{Extensions, Namespaces, is_default};
pub(crate) use graph::{DerivedLink, InferredAssociation, Link, LinkState};
pub(crate) use grouping::group;
pub(crate) use ids::{ModelId, PartIds, RelationshipId, TableId, digest};
pub(crate) use index::{Backing, BackingKind, Index, IndexPart, Nulls, Order};
pub(crate) use migration::Track;
pub(crate) use model::{Model, Models};
pub(crate) use provenance::{Drift, Provenance};
pub(crate) use relationship::{Cardinality, Endpoint, Join, Keys, Pivot, Polymorphic, Relationship};
pub(crate) use risk_kind::RiskKind;
pub(crate) use root::{Document, Mode};
pub(crate) use snapshot::Snapshot;
pub(crate) use source::Source;
pub(crate) use subject_tables::SubjectTables;
pub(crate) use table::{KeyKind, Owner, OwnerKind, Table, without_schema};
pub(crate) use tables::{TableRef, Tables};
pub(crate) use uses::{AssociationRole, AssociationUse, ModelRole, ModelUse, TableUses, Uses};
