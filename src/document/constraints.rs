//! Foreign keys, unique constraints and checks.

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, IntoStaticStr};

use super::{Drift, Extensions, Provenance, TableId, rails};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize, Display, IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case", const_into_str)]
pub(crate) enum ConstraintKind {
    Unique,
    Check,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub(crate) enum Initially {
    Deferred,
    Immediate,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, Display, EnumString)]
#[serde(rename_all = "UPPERCASE")]
#[strum(serialize_all = "UPPERCASE")]
pub(crate) enum Action {
    Cascade,
    #[serde(rename = "SET NULL")]
    #[strum(serialize = "SET NULL")]
    SetNull,
    #[serde(rename = "SET DEFAULT")]
    #[strum(serialize = "SET DEFAULT")]
    SetDefault,
    Restrict,
    #[serde(rename = "NO ACTION")]
    #[strum(serialize = "NO ACTION")]
    NoAction,
}

entities! {
    struct ForeignKey {
        columns: Vec<String>,
        deferrable: Option<bool>,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        drift: Vec<Drift>,
        #[serde(default, skip_serializing_if = "Extensions::is_absent")]
        extensions: Extensions<rails::ForeignKey>,
        foreign_columns: Vec<String>,
        foreign_table: TableId,
        id: String,
        initially: Option<Initially>,
        name: Option<String>,
        on_delete: Option<Action>,
        on_update: Option<Action>,
        provenance: Provenance,
    }

    struct Constraint {
        columns: Vec<String>,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        drift: Vec<Drift>,
        expression: Option<String>,
        #[serde(default, skip_serializing_if = "Extensions::is_absent")]
        extensions: Extensions<rails::Constraint>,
        id: String,
        kind: ConstraintKind,
        name: Option<String>,
        provenance: Provenance,
    }
}

impl ForeignKey {
    pub(crate) fn deferral(&self) -> Option<rails::Deferral> {
        match (self.deferrable, self.initially) {
            (Some(true), Some(Initially::Deferred)) => Some(rails::Deferral::Deferred),
            (Some(true), _) => Some(rails::Deferral::Immediate),
            _ => None,
        }
    }
}

impl Action {
    /// As `add_foreign_key` takes it; nothing for the default.
    pub(crate) fn rails_word(self) -> Option<&'static str> {
        match self {
            Self::Cascade => Some("cascade"),
            Self::SetNull => Some("nullify"),
            Self::SetDefault => Some("set_default"),
            Self::Restrict => Some("restrict"),
            Self::NoAction => None,
        }
    }
}

/// As in `fk_rails_1a2b3c4d5e`, which `schema.rb` leaves out.
pub(crate) fn is_rails_name(name: &str) -> bool {
    let digest = name.split_once("_rails_").map(|(_, digest)| digest);
    digest.is_some_and(|digest| digest.len() == 10 && digest.bytes().all(|byte| byte.is_ascii_hexdigit()))
}
