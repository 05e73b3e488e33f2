//! What can go wrong when a migration runs.

use serde::{Deserialize, Serialize};
use strum::{AsRefStr, Display, EnumIter};

/// Each has a section in `docs/risks.md`, and all but the last are also the name of a lint rule.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize, AsRefStr, Display, EnumIter)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub(crate) enum RiskKind {
    FailingMigration,
    IrreversibleMigration,
    BlockingIndex,
    BlockingValidation,
    BlockingBackfill,
    TableRewrite,
    RejectedRows,
    ForcedDrop,
    CascadingDelete,
    JsonColumn,
    DroppedTable,
}
