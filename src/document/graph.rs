//! What follows by rule from foreign keys and relationships: links and inferred associations.

use serde::{Deserialize, Serialize};

use super::{Cardinality, Endpoint, Extensions, ModelId, RelationshipId, TableId, rails};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum LinkState {
    Both,
    Relationship,
    ForeignKey,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum InferenceKind {
    ForeignKey,
    AssociationTable,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Confidence {
    High,
    Medium,
    Low,
}

/// In the order in which evidence is listed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum EvidenceKind {
    ForeignKey,
    ModelMapping,
    PrimaryKey,
    UniqueConstraint,
    UniqueIndex,
}

entities! {
    struct Link {
        foreign_key: Option<String>,
        from: Endpoint,
        id: String,
        note: Option<String>,
        polymorphic: bool,
        relationships: Vec<RelationshipId>,
        state: LinkState,
        to: Endpoint,
    }

    struct DerivedLink {
        from: TableId,
        id: String,
        relationship: RelationshipId,
        to: TableId,
        via: Vec<TableId>,
    }

    struct InferredAssociation {
        ambiguities: Vec<String>,
        cardinality: Cardinality,
        confidence: Confidence,
        evidence: Vec<Evidence>,
        #[serde(default, skip_serializing_if = "Extensions::is_absent")]
        extensions: Extensions<rails::Nothing>,
        foreign_keys: Vec<String>,
        id: String,
        kind: InferenceKind,
        links: Vec<String>,
        model: ModelId,
        related_model: ModelId,
        related_table: TableId,
        table: TableId,
        via: Option<TableId>,
    }

    struct Evidence {
        confirmed: bool,
        id: String,
        kind: EvidenceKind,
    }
}
