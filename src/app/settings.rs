//! `.laranex.yml`.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Deserializer};

use super::Files;
use crate::error::{Result, bail, error};
use crate::limits::{APPROVAL_TIME, QUERY_TIME};

pub(crate) const SETTINGS_FILE: &str = ".laranex.yml";

/// A section in which an unknown key is an error, and a key with nothing under it is empty.
macro_rules! sections {
    ($(struct $name:ident { $($(#[$doc:meta])* $field:ident: $type:ty,)+ })+) => {$(
        #[derive(Debug, Clone, Default, Deserialize)]
        #[serde(default, deny_unknown_fields)]
        pub(crate) struct $name {
            $($(#[$doc])* #[serde(deserialize_with = "or_empty")] pub $field: $type,)+
        }
    )+};
}

sections! {
    struct HideSettings {
        databases: Vec<String>,
        tables: Vec<String>,
        columns: Vec<String>,
    }

    struct Lint {
        disable: Vec<String>,
        /// For each rule, globs of tables or of `table.column`.
        ignore: BTreeMap<String, Vec<String>>,
    }

    struct Diff {
        accept: Vec<String>,
    }

    struct Connections {
        query_seconds: Option<u64>,
        approval_seconds: Option<u64>,
    }
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Settings {
    /// The schema is what the migrations make, whether or not there is a dump.
    pub from_migrations: bool,
    #[serde(deserialize_with = "or_empty")]
    pub hide: HideSettings,
    /// All of them when the key is absent, and none when nothing is under it.
    #[serde(deserialize_with = "listed")]
    pub tools: Option<Vec<String>>,
    #[serde(deserialize_with = "or_empty")]
    pub lint: Lint,
    #[serde(deserialize_with = "or_empty")]
    pub diff: Diff,
    #[serde(deserialize_with = "or_empty")]
    pub connections: Connections,
}

fn or_empty<'de, D: Deserializer<'de>, T: Deserialize<'de> + Default>(deserializer: D) -> Result<T, D::Error> {
    Option::deserialize(deserializer).map(Option::unwrap_or_default)
}

fn listed<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Vec<String>>, D::Error> {
    or_empty(deserializer).map(Some)
}

/// The settings can shorten a limit, and never lengthen it.
fn at_most(limit: Duration, seconds: Option<u64>) -> Duration {
    seconds.map_or(limit, |seconds| limit.min(Duration::from_secs(seconds.max(1))))
}

impl Connections {
    pub(crate) fn query_time(&self) -> Duration {
        at_most(QUERY_TIME, self.query_seconds)
    }

    pub(crate) fn approval_time(&self) -> Duration {
        at_most(APPROVAL_TIME, self.approval_seconds)
    }
}

impl HideSettings {
    pub(crate) fn is_empty(&self) -> bool {
        self.databases.is_empty() && self.tables.is_empty() && self.columns.is_empty()
    }
}

impl Settings {
    pub(crate) fn read(files: &Files) -> Result<Arc<Self>> {
        // What it hides would be shown if it were passed over.
        if files.exists(".laranex.yaml") {
            bail!(".laranex.yaml is not read; rename it to {SETTINGS_FILE}");
        }
        if !files.exists(SETTINGS_FILE) && !files.is_folder(SETTINGS_FILE) {
            return Ok(Arc::default());
        }
        files.parsed(SETTINGS_FILE, 0, Self::parse).map_err(|problem| error!("{SETTINGS_FILE} {problem}"))
    }

    fn parse(text: &str) -> Result<Self> {
        if text.lines().all(|line| line.split('#').next().is_none_or(|code| matches!(code.trim(), "" | "---"))) {
            return Ok(Self::default());
        }
        let options = serde_saphyr::options! { with_snippet: false };
        let settings: Option<Self> = serde_saphyr::from_str_with_options(text, options).map_err(|cause| {
            let starred = text.lines().any(|line| ["- *", "[*", ", *"].iter().any(|start| line.contains(start)));
            error!("is not valid: {cause}{}", if starred { ". Put a pattern that starts with * in quotes" } else { "" })
        })?;
        let settings = settings.unwrap_or_default();
        if let Some(pattern) = settings.hide.columns.iter().find(|pattern| !pattern.contains('.')) {
            bail!("has {pattern} under hide.columns, which takes TABLE.COLUMN; write \"*.{pattern}\" for every table");
        }
        Ok(settings)
    }
}
