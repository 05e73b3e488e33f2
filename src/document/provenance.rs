//! Whether something was seen in a database, declared in code, or both.

use serde::{Deserialize, Serialize};
use serde_json::Value;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Observer {
    Database,
    Declared,
}

/// Which sources observed an entity, in the order written.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub(crate) struct Provenance(&'static [Observer]);

impl Provenance {
    pub(crate) const DECLARED: Self = Self(&[Observer::Declared]);

    pub(super) fn has(self, observer: Observer) -> bool {
        self.0.contains(&observer)
    }
}

impl<'de> Deserialize<'de> for Provenance {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        use Observer::{Database, Declared};
        const VALID: [&[Observer]; 4] = [&[Declared], &[Database], &[Database, Declared], &[Declared, Database]];
        let written = Vec::<Observer>::deserialize(deserializer)?;
        let valid = VALID.into_iter().find(|valid| *valid == written);
        valid.map(Self).ok_or_else(|| serde::de::Error::custom("provenance lists database, declared or both, once"))
    }
}

entities! {
    struct Drift {
        database: Value,
        declared: Value,
        field: String,
    }
}
