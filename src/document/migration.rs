//! Migration tracks. Other producers write them; we only check and count them.

use super::{Certainty, Extensions, TableId, rails};
use crate::text::vocabulary;

vocabulary!(Status {
    UpToDate = "up_to_date",
    Behind = "behind",
    Diverged = "diverged",
    Uninitialized = "uninitialized",
    Unknown = "unknown",
});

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
