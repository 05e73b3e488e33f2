//! Migration tracks. Other producers write them; we only check and count them.

use serde::{Deserialize, Serialize};

use super::{Certainty, Extensions, TableId, rails};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Status {
    UpToDate,
    Behind,
    Diverged,
    Uninitialized,
    Unknown,
}

entities! {
    struct Track {
        connection: String,
        coverage: Vec<CoveredTable>,
        current: Option<Vec<String>>,
        #[serde(default, skip_serializing_if = "Extensions::is_absent")]
        extensions: Extensions<rails::Nothing>,
        history: Option<History>,
        id: String,
        pending: Option<Vec<String>>,
        provider: String,
        schema: Option<String>,
        status: Status,
        unknown_revisions: Vec<String>,
        version_table: Option<TableId>,
    }

    struct History {
        heads: Vec<String>,
        missing: Vec<String>,
        revisions: Vec<Revision>,
    }

    struct Revision {
        branch_labels: Vec<String>,
        id: String,
        parents: Vec<String>,
    }

    struct CoveredTable {
        autogenerate: String,
        certainty: Certainty,
        declared: bool,
        evidence: Vec<Evidence>,
        migration_managed: String,
        name: String,
        table: Option<TableId>,
    }

    struct Evidence {
        detail: String,
        kind: String,
    }
}
