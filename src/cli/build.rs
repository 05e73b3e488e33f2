//! `laranex build`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use clap::Args;

use super::destination::{Destination, Inputs};
use super::options::{Compare, Root};
use super::outcome::Outcome;
use super::output;
use crate::app::{Files, git};
use crate::build;
use crate::document::{Category, Certainty, Diagnostic, Document, Severity, Snapshot};
use crate::error::{Result, error};
use crate::limits::{DOCUMENT_BYTES, MIB};
use crate::query::changes::{self, Labelled};
use crate::render::diff_text;
use crate::text::count;

const DEFAULT_OUTPUT: &str = "schema-viewer.json";
const MOST_PROBLEMS: usize = 10;

/// Write the app's laranex document, or check a stored one
#[derive(Args)]
#[command(
    after_help = "Examples:\n  laranex build\n  laranex build --check\n  laranex build --compare primary=shard_two --output -"
)]
pub(super) struct Build {
    #[command(flatten)]
    root: Root,
    /// Where to write it; - for standard output [default: schema-viewer.json in the app's folder]
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Write nothing; exit 1 if the stored tables, models or associations are no longer the app's
    #[arg(long)]
    check: bool,
    /// With --check, fail on any byte
    #[arg(long, requires = "check")]
    exact: bool,
    #[command(flatten)]
    compare: Compare,
}

impl Build {
    pub(super) fn run(self) -> Result<Outcome> {
        let root = self.root.find()?;
        let files = output::keep(Files::work_tree(&root));
        let document = output::keep(build::document(
            files,
            &*build::settings(files, self.root.overrides())?,
            &self.compare.into(),
        )?);
        report_problems(document, files);
        let inputs = Inputs { files, snapshot: None };
        let path = relative_to_here(&self.output.clone().unwrap_or_else(|| root.join(DEFAULT_OUTPUT)));
        if self.check {
            return check(document, &path, self.exact);
        }
        let destination = match self.output {
            Some(_) => Destination::given(&path, &inputs)?,
            None => Destination::in_repository(&path, &root, &inputs)?,
        };
        let write = |document: &Document| destination.write(|out| write_valid(document, out));
        write(document)
            .or_else(|failure| if drop_behaviour_if_too_large(document) { write(document) } else { Err(failure) })?;
        let written = if path == Path::new("-") { "the document".into() } else { path.display().to_string() };
        output::note(&format!("Wrote {written}: {}.", summary(document)));
        if destination.file().is_some_and(git::is_untracked) {
            output::note(&format!(
                "hint: git neither tracks nor ignores {written}. It lists your whole schema; add it to .gitignore."
            ));
        }
        Ok(Outcome::findings_if(document.damage().next().is_some()))
    }
}

/// `12 tables in 2 databases, 10 models, 31 associations, 1 lint finding`.
fn summary(document: &Document) -> String {
    let mut tables = count(document.tables().count(), "table");
    if document.connections.len() > 1 {
        tables += &format!(" in {} databases", document.connections.len());
    }
    let findings =
        document.diagnostics.iter().filter(|found| found.category == Category::Lint && is_sure_warning(found));
    let (models, associations) =
        (count(document.models.len(), "model"), count(document.relationships.len(), "association"));
    [tables, models, associations, count(findings.count(), "lint finding")].join(", ")
}

fn relative_to_here(path: &Path) -> PathBuf {
    let here = std::env::current_dir().unwrap_or_default();
    path.strip_prefix(here).unwrap_or(path).into()
}

fn is_sure_warning(diagnostic: &Diagnostic) -> bool {
    diagnostic.severity != Severity::Info && diagnostic.certainty == Certainty::Certain
}

fn report_problems(document: &Document, files: &Files) {
    let mut problems: Vec<&Diagnostic> =
        document.diagnostics.iter().filter(|d| d.category != Category::Lint && d.severity != Severity::Info).collect();
    problems.sort_by_key(|problem| (problem.severity, problem.certainty, problem.rails().locations.first()));
    // What only a running app can say is common, and a few of those are enough to show the kind.
    let sure = problems.partition_point(|problem| is_sure_warning(problem));
    let (shown, rest) = problems.split_at(sure.clamp(3, MOST_PROBLEMS).min(problems.len()));
    output::styled_note(&output::with_snippets(shown, Some(files)));
    if !rest.is_empty() {
        output::note(&format!("{} more could not be read; `laranex lint --certainty likely` lists them.", rest.len()));
    }
}

/// Refuses to take more than other laranex readers would read.
struct Limited<'a> {
    out: &'a mut dyn Write,
    room: u64,
}

impl Write for Limited<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let too_large = || {
            let limit = DOCUMENT_BYTES / MIB;
            io::Error::other(format!(
                "the document is over the limit of {limit} MiB that laranex readers accept. `laranex mcp --root` serves the app without one"
            ))
        };
        self.room = self.room.checked_sub(bytes.len() as u64).ok_or_else(too_large)?;
        self.out.write_all(bytes).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}

/// A document that is over the limit may fit without what its models do. Tells whether that was left out.
fn drop_behaviour_if_too_large(document: &mut Document) -> bool {
    let is_too_large = document.write(Limited { out: &mut io::sink(), room: DOCUMENT_BYTES }).is_err();
    if is_too_large && document.extensions.rails.behaviour {
        document.forget_behaviour();
        output::warning(
            "The document would be too large with the models' scopes, validations and callbacks, so they are left out.",
        );
        return true;
    }
    false
}

/// Validation runs beside the writing, and a destination keeps nothing unless both succeed.
fn write_valid(document: &Document, out: &mut dyn Write) -> io::Result<()> {
    let mut validation = Ok(());
    rayon::in_place_scope(|scope| {
        scope.spawn(|_| validation = document.validate());
        document.write(Limited { out, room: DOCUMENT_BYTES })
    })?;
    validation.map_err(|cause| {
        io::Error::other(format!(
            "the document would not be valid ({cause}). This is a fault of laranex; please report it"
        ))
    })
}

fn check(document: &mut Document, path: &Path, exact: bool) -> Result<Outcome> {
    let (stored, name) = (output::keep(Snapshot::open(path)?), path.display());
    let diff = changes::including_models(
        Labelled::new(&stored.document, &name.to_string()),
        Labelled::new(document, "the app"),
    );
    let is_unsure = !diff.damage.is_empty() || diff.undecided;
    if is_unsure || !diff.changes.is_empty() {
        output::styled(&diff_text::render(&diff, output::width()))?;
        if is_unsure {
            return Ok(Outcome::Failed);
        }
        output::note(&format!("{name} is out of date. Run `laranex build`."));
        return Ok(Outcome::Findings);
    }
    if exact && !stored.document.extensions.rails.behaviour {
        drop_behaviour_if_too_large(document);
    }
    if exact && let Some(line) = first_differing_line(document, path)? {
        output::note(&format!(
            "{name} has the app's tables, models and associations, but other bytes from line {line}. Run `laranex build`."
        ));
        return Ok(Outcome::Findings);
    }
    output::note(&format!("{name} is up to date."));
    Ok(Outcome::Clean)
}

fn first_differing_line(document: &Document, path: &Path) -> Result<Option<u32>> {
    let (stored, mut fresh) = (std::fs::read(path).unwrap_or_default(), Vec::new());
    document.write(&mut fresh).map_err(|cause| error!("{cause}"))?;
    let same = stored.iter().zip(&fresh).take_while(|(old, new)| old == new).count();
    Ok((stored != fresh).then(|| crate::text::newlines(&stored[..same]) + 1))
}
