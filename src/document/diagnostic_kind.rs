//! What a diagnostic reports.

use serde::{Deserialize, Serialize};
use strum::{AsRefStr, Display, EnumIter};

use super::risk_kind::RiskKind;

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize, AsRefStr, Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub(crate) enum DiagnosticKind {
    /// A statement, an option or a declaration could not be read.
    UnsupportedMetadata,
    UnresolvedForeignKey,
    UnresolvedRelationship,
    DamagedDump,
    MissingDump,
    IgnoredDump,
    ComparisonIncomplete,
    UnusedSetting,
    /// The finding of a lint rule, whose kind is the rule's name.
    #[serde(untagged)]
    #[strum(transparent)]
    Finding(LintRule),
    /// What a migration risks.
    #[serde(untagged)]
    #[strum(transparent)]
    Risk(RiskKind),
    /// A kind that only another producer knows.
    #[serde(untagged)]
    #[strum(transparent)]
    Other(String),
}

/// Each has a file in `src/lint` and a row in `docs/rules.md`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize, AsRefStr, Display, EnumIter)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub(crate) enum LintRule {
    DuplicateIndex,
    EnumMismatch,
    ForeignKeyTypeMismatch,
    HasOneWithoutUniqueIndex,
    IgnoredRequiredColumn,
    MissingIndex,
    MissingNotNull,
    MissingPresenceValidation,
    MissingPrimaryKey,
    MissingUniqueIndex,
    ModelWithoutTable,
    RedundantIndex,
    RefusedDelete,
    RelationshipWithoutColumn,
    RelationshipWithoutForeignKey,
    StaleDump,
    StaleIgnoredColumn,
    TableWithoutModel,
    UnknownColumn,
    UnusedColumn,
    ValidationWiderThanColumn,
}

impl LintRule {
    /// Whether it holds the app's code, or what its models do, against the schema. No document stores its findings.
    pub(crate) fn is_about_code(self) -> bool {
        matches!(
            self,
            Self::MissingNotNull
                | Self::MissingPresenceValidation
                | Self::RefusedDelete
                | Self::UnknownColumn
                | Self::UnusedColumn
                | Self::ValidationWiderThanColumn
        )
    }

    /// The rule of which this one is a milder case. What the settings say of that rule holds for this one too.
    pub(crate) fn broader(self) -> Option<Self> {
        (self == Self::HasOneWithoutUniqueIndex).then_some(Self::MissingUniqueIndex)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_kind_is_one_word_in_json_and_in_text() {
        for (word, kind) in [
            ("damaged_dump", DiagnosticKind::DamagedDump),
            ("missing_index", DiagnosticKind::Finding(LintRule::MissingIndex)),
            ("orm_quirk", DiagnosticKind::Other("orm_quirk".into())),
        ] {
            assert_eq!(kind.as_ref(), word);
            assert_eq!(serde_json::to_value(&kind).unwrap(), word);
            assert_eq!(serde_json::from_value::<DiagnosticKind>(word.into()).unwrap(), kind);
        }
    }
}
