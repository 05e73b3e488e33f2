//! `.laranex.yml`.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::Deserialize;

use super::Files;
use crate::error::{Result, bail, error};

pub(crate) const SETTINGS_FILE: &str = ".laranex.yml";

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Settings {
    pub hide: Hide,
    /// All of them when absent.
    #[serde(deserialize_with = "listed")]
    pub tools: Option<Vec<String>>,
    pub lint: Lint,
    pub diff: Diff,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Hide {
    pub databases: Vec<String>,
    pub tables: Vec<String>,
    pub columns: Vec<String>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Lint {
    pub disable: Vec<String>,
    /// For each rule, globs of tables or of `table.column`.
    pub ignore: BTreeMap<String, Vec<String>>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Diff {
    pub accept: Vec<String>,
}

/// `tools:` with nothing under it offers none, and not all.
fn listed<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<Option<Vec<String>>, D::Error> {
    Option::deserialize(deserializer).map(|tools| Some(tools.unwrap_or_default()))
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
