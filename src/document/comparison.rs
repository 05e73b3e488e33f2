//! Stored comparisons between two scopes of one document.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use strum::{EnumString, VariantNames};

use super::{Certainty, Extensions, Severity, TableId, digest, rails};

/// In the order in which differences are listed.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, EnumString, VariantNames,
)]
#[serde(rename_all = "camelCase")]
#[strum(serialize_all = "camelCase")]
pub(crate) enum ObjectType {
    Table,
    Column,
    PrimaryKey,
    Index,
    ForeignKey,
    Constraint,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, EnumString, VariantNames)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub(crate) enum Change {
    Missing,
    Extra,
    Changed,
}

entities! {
    struct Comparison {
        baseline: Scope,
        complete: bool,
        differences: Vec<Difference>,
        #[serde(default, skip_serializing_if = "Extensions::is_absent")]
        extensions: Extensions<rails::Nothing>,
        id: String,
        omitted: usize,
        summary: Summary,
        target: Scope,
    }

    #[derive(Eq, PartialOrd, Ord)]
    struct Scope {
        connection: String,
        schema: Option<String>,
    }

    struct Summary {
        changed: usize,
        extra: usize,
        missing: usize,
    }

    struct Difference {
        baseline: Option<Side>,
        certainty: Certainty,
        change: Change,
        #[serde(default, skip_serializing_if = "Extensions::is_absent")]
        extensions: Extensions<rails::Nothing>,
        fields: Vec<Field>,
        id: String,
        key: Vec<String>,
        object_type: ObjectType,
        severity: Severity,
        target: Option<Side>,
    }

    struct Side {
        id: Option<String>,
        label: String,
        table: TableId,
    }

    struct Field {
        baseline: Value,
        field: String,
        target: Value,
    }
}

impl Comparison {
    pub(super) fn id_for(baseline: &Scope, target: &Scope) -> String {
        digest("c", &("comparison", &baseline.connection, &baseline.schema, &target.connection, &target.schema))
    }
}

impl Difference {
    pub(super) fn expected_id(&self, comparison_id: &str) -> String {
        digest("x", &("difference", comparison_id, self.object_type, &self.key))
    }
}
