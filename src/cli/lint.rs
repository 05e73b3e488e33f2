//! `laranex lint`.

use std::path::Path;

use clap::{Args, ValueEnum};
use rustc_hash::FxHashSet;
use serde_json::json;

use super::options::{Input, one_of};
use super::outcome::Outcome;
use super::output;
use crate::app::git::Beside;
use crate::app::{Files, find_root, repository_prefix};
use crate::build::{self, AtRevision, Comparisons, Extent, Target};
use crate::document::{Certainty, Diagnostic, Severity, Snapshot};
use crate::error::Result;
use crate::hide;
use crate::render::{github, sarif};
use crate::text::count;

/// Report faults in the schema and the models, and what could not be read
#[derive(Args)]
#[command(
    after_help = "Examples:\n  laranex lint\n  laranex lint --since main... --format github\n  laranex lint --severity info --certainty likely"
)]
pub(super) struct Lint {
    /// Keep only the findings that are new since this git revision
    #[arg(long, value_name = "REV")]
    since: Option<String>,
    /// Show, and fail on, findings at least this grave
    #[arg(long, value_name = "LEVEL", value_parser = one_of::<Severity>(), default_value = "warning")]
    severity: Severity,
    /// Show, and fail on, findings at least this sure
    #[arg(long, value_parser = one_of::<Certainty>(), default_value = "certain")]
    certainty: Certainty,
    /// How to print them
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
    #[command(flatten)]
    input: Input,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Format {
    Text,
    Json,
    Github,
    Sarif,
}

impl Lint {
    pub(super) fn run(self) -> Result<Outcome> {
        let beside = |snapshot: &Path| find_root(Some(&snapshot.with_file_name(".")));
        let root = self.input.snapshot.as_deref().map_or_else(|| self.input.root.find(), beside)?;
        let files = output::keep(Files::work_tree(&root));
        let settings = build::settings(files)?;
        crate::query::offered(settings.tools.as_ref())?;
        let document = output::keep(match &self.input.snapshot {
            Some(path) => Snapshot::open(path)?.document,
            None => build::document(files, &settings, &Comparisons::default())?,
        });
        let (exemptions, subjects) = (build::exemptions(&settings), document.subject_tables());
        let idle: Vec<Diagnostic> =
            hide::faults(&settings.hide, document).into_iter().map(|message| exemptions.unused(message)).collect();
        let mut found: Vec<&Diagnostic> =
            document.diagnostics.iter().filter(|d| !exemptions.excuse(d, &subjects)).collect();
        let all = found.len();
        if let Some(revision) = &self.since {
            let base = AtRevision::read(&root, files, revision, Beside::WorkTree, &settings, &Extent::Everything)?;
            let base = output::keep(base);
            base.vouch_as_base_of(document, Target::WorkTree)?.iter().for_each(|note| output::note(note));
            let known: FxHashSet<&String> = base.document.diagnostics.iter().map(|diagnostic| &diagnostic.id).collect();
            // A damaged dump hides findings, however long it has been so.
            found.retain(|diagnostic| !known.contains(&diagnostic.id) || diagnostic.severity == Severity::Error);
        }
        let (older, new) = (all - found.len(), found.len() + idle.len());
        found.extend(&idle);
        found.retain(|diagnostic| diagnostic.severity <= self.severity && diagnostic.certainty <= self.certainty);
        found.sort_by_key(|diagnostic| (diagnostic.severity, diagnostic.rails().locations.first()));
        let below = new - found.len();
        let mut summary =
            if found.is_empty() { "No findings.".into() } else { format!("{}.", count(found.len(), "finding")) };
        summary.extend((below > 0).then(|| format!(" {below} more with --severity info --certainty likely.")));
        summary.extend(
            self.since
                .iter()
                .filter(|_| older > 0)
                .map(|revision| format!(" {older} were already there at {revision}.")),
        );
        match self.format {
            Format::Text => {
                let snippets = output::with_snippets(&found, self.input.snapshot.is_none().then_some(files));
                output::styled(&format!("{snippets}{}\n", crate::text::printable(&summary)))
            }
            Format::Json => output::json(&json!({ "findings": found, "below_thresholds": below, "older": older })),
            Format::Github => output::raw(github::render(&found, &repository_prefix(&root)).as_bytes()),
            Format::Sarif => output::json(&sarif::render(&found, &repository_prefix(&root))),
        }?;
        if self.format != Format::Text {
            output::note(&summary);
        }
        Ok(Outcome::findings_if(!found.is_empty()))
    }
}
