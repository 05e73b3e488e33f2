//! How far a person lets an agent go with a database.

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, VariantNames};

/// Each includes those before it.
#[derive(
    Debug,
    Clone,
    Copy,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    Display,
    EnumString,
    VariantNames,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub(crate) enum Level {
    #[default]
    Off,
    Structure,
    Read,
    Propose,
}

impl Level {
    /// What an agent may then do.
    pub(crate) fn meaning(self) -> &'static str {
        match self {
            Self::Off => "nothing",
            Self::Structure => "see the database's tables and its drift, and no rows",
            Self::Read => "see the structure, run queries that read, and see their rows and plans",
            Self::Propose => "read, and propose changes, each of which runs only if you approve it",
        }
    }
}
