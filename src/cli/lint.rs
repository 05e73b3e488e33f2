//! `laranex lint`.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};
use serde_json::json;

use super::options::{Input, one_of};
use super::outcome::Outcome;
use super::output;
use crate::app::git::Beside;
use crate::app::{Files, Settings, find_root, repository_prefix};
use crate::build::{self, AtRevision, Built, Catalogs, Extent, Target, WithCatalogs};
use crate::document::{Both, Certainty, Diagnostic, DiagnosticKind, Document, Severity, Snapshot};
use crate::error::{Result, error};
use crate::query::TableFilter;
use crate::query::diagnostics::count_kinds;
use crate::render::lint_summary::Summary;
use crate::render::{github, sarif};
use crate::{hide, lint};

/// A finding about no line is nearly always about a database.
const FILES_OF_AN_APP: [&str; 4] = ["config/database.yml", "db/schema.rb", "db/structure.sql", "config/application.rb"];

/// Report faults in the schema and the models, and what could not be read
#[derive(Args)]
#[command(
    after_help = "Examples:\n  laranex lint\n  laranex lint --since main... --format github\n  laranex lint --severity info --certainty likely\n  laranex lint --rule missing_index --table orders"
)]
pub(super) struct Lint {
    /// Keep only the findings that are new since this git revision
    #[arg(long, value_name = "REV")]
    since: Option<String>,
    /// Keep only this rule's findings; may be repeated
    #[arg(long = "rule", value_name = "NAME", value_parser = rule_name)]
    rules: Vec<String>,
    /// Keep only the findings about this table, or this model's; may be repeated
    #[arg(long = "table", value_name = "NAME")]
    tables: Vec<String>,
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

/// Any kind that `lint` can print, also those that the settings cannot turn off.
fn rule_name(name: &str) -> std::result::Result<String, String> {
    use DiagnosticKind::{DamagedDump, IgnoredDump, MissingDump, UnusedSetting};
    let always_on = [DamagedDump, IgnoredDump, MissingDump, UnusedSetting].map(|kind| kind.to_string());
    let known: Vec<String> = lint::names().chain(always_on).collect();
    known.iter().find(|known| *known == name).cloned().ok_or_else(|| format!("the rules are: {}", known.join(", ")))
}

impl Lint {
    pub(super) fn run(self) -> Result<Outcome> {
        let root = self.root()?;
        let files = output::keep(Files::work_tree(&root));
        let settings = build::settings(files, self.input.root.overrides())?;
        crate::query::offered(settings.tools.as_ref(), crate::live::Level::Off)?;
        let Built { document, catalogs } = output::keep(match &self.input.snapshot {
            Some(path) => Built { document: Snapshot::open(path)?.document, catalogs: Catalogs::default() },
            None => build::with_dump(files, &settings, &Extent::Migrated)?.finished(),
        });
        let (exemptions, subjects) = (build::exemptions(&settings), document.subject_tables());
        let not_excused = document.diagnostics.iter().filter(|found| !exemptions.excuse(found, &subjects));
        let selected = self.selected(document, not_excused.collect())?;
        let (new, risks) = self.new_among(&selected, WithCatalogs { document, catalogs }, &root, files, &settings)?;
        // A fault in `hide` may show what should be hidden, however long it has been there.
        let in_hide: Vec<Diagnostic> =
            hide::faults(&settings.hide, document).into_iter().map(|message| exemptions.unused(message)).collect();

        let all = new.iter().map(AsRef::as_ref).chain(self.selected(document, in_hide.iter().chain(&risks).collect())?);
        let (mut shown, below): (Vec<&Diagnostic>, Vec<&Diagnostic>) =
            all.partition(|found| found.severity <= self.severity && found.certainty <= self.certainty);
        shown.sort_by_key(|found| (found.severity, found.rails().locations.first()));
        let summary = Summary {
            by_rule: count_kinds(shown.iter().copied()),
            below_thresholds: below.len(),
            older: selected
                .iter()
                .filter(|found| !matches!(found.kind, DiagnosticKind::Risk(_)))
                .count()
                .saturating_sub(new.len()),
            since: self.since.as_deref(),
        };
        self.print(&shown, &summary, &root, files)?;
        Ok(Outcome::findings_if(!shown.is_empty()))
    }

    /// The app's folder, or the one that the document is in.
    fn root(&self) -> Result<PathBuf> {
        match &self.input.snapshot {
            Some(snapshot) => find_root(Some(&snapshot.with_file_name("."))),
            None => self.input.root.find(),
        }
    }

    /// What `--rule` and `--table` leave. A damaged dump may hide just those findings, so its error stays.
    fn selected<'a>(&self, document: &Document, mut diagnostics: Vec<&'a Diagnostic>) -> Result<Vec<&'a Diagnostic>> {
        if !self.rules.is_empty() {
            diagnostics.retain(|found| found.is_damage() || self.rules.iter().any(|rule| rule == found.kind.as_ref()));
        }
        if !self.tables.is_empty() {
            let filter = TableFilter::new(document, &self.tables).map_err(|failure| error!("{}", failure.error))?;
            diagnostics.retain(|found| found.is_damage() || filter.keeps(found));
        }
        Ok(diagnostics)
    }

    /// All of them, without `--since`. With it, also the risks of the migrations that are new.
    fn new_among<'a>(
        &self,
        diagnostics: &[&'a Diagnostic],
        target: WithCatalogs<'a>,
        root: &Path,
        files: &Files,
        settings: &Settings,
    ) -> Result<(Vec<Cow<'a, Diagnostic>>, Vec<Diagnostic>)> {
        let (diagnostics, document) = (diagnostics.iter().copied(), target.document);
        let Some(revision) = &self.since else { return Ok((diagnostics.map(Cow::Borrowed).collect(), Vec::new())) };
        let base =
            output::keep(AtRevision::read(root, files, revision, Beside::WorkTree, settings, &Extent::Migrated)?);
        base.vouch_as_base_of(document, Target::WorkTree)?.iter().for_each(|note| output::note(note));
        let replays = build::replays(files, Both { base: base.with_catalogs(), target })?;
        let risks = build::findings_of(&replays, document, files, settings);
        Ok((lint::since(&base.document, document, diagnostics, &replays), risks))
    }

    fn print(&self, shown: &[&Diagnostic], summary: &Summary, root: &Path, files: &Files) -> Result<()> {
        match self.format {
            Format::Text => {
                let snippets = output::with_snippets(shown, self.input.snapshot.is_none().then_some(files));
                return output::styled(&format!("{snippets}{}{}\n", summary.counts(), summary.sentence()));
            }
            Format::Json => output::json(&json!({
                "findings": shown,
                "rules": summary.by_rule,
                "below_thresholds": summary.below_thresholds,
                "older": summary.older,
            })),
            Format::Github => output::raw(github::render(shown, &repository_prefix(root)).as_bytes()),
            Format::Sarif => {
                let fallback =
                    FILES_OF_AN_APP.into_iter().find(|path| files.exists(path)).unwrap_or(FILES_OF_AN_APP[0]);
                output::json(&sarif::render(shown, &sarif::Places { prefix: &repository_prefix(root), fallback }))
            }
        }?;
        output::note(&summary.sentence());
        Ok(())
    }
}
