//! `laranex diff`.

use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};

use super::options::Root;
use super::{Outcome, output};
use crate::app::{Files, Settings, git};
use crate::build::{self, Extent};
use crate::document::{Document, Snapshot};
use crate::error::{Result, bail, error};
use crate::query::changes;
use crate::render::{diff_markdown, diff_text};

/// Show what changed in the schema, and what of that breaks running code
#[derive(Args)]
#[command(
    after_help = "Examples:\n  laranex diff\n  laranex diff main... --format markdown --fail-on breaking\n  laranex diff v1.2 v1.3"
)]
pub(super) struct Diff {
    /// A git revision (main... is the merge base), an app's folder or a document
    #[arg(default_value = "HEAD")]
    base: String,
    /// The same [default: the work tree]
    target: Option<String>,
    /// How to print it
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
    /// Exit 1 on such a change, unless .laranex.yml accepts it
    #[arg(long, value_enum, value_name = "KIND")]
    fail_on: Option<FailOn>,
    #[command(flatten)]
    root: Root,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Text,
    Markdown,
    Json,
}

#[derive(Clone, Copy, ValueEnum)]
enum FailOn {
    Breaking,
    Any,
}

struct Side {
    document: Document,
    label: String,
    /// Equal for two sides that are one and the same.
    identity: String,
}

struct Sides<'a> {
    root: Result<PathBuf>,
    files: &'a Files,
    settings: &'a Settings,
}

impl Sides<'_> {
    fn folder(&self, folder: &Path, label: &str) -> Result<Side> {
        let folder = crate::app::find_root(Some(folder))?;
        let other = (self.root.as_ref() != Ok(&folder)).then(|| Files::work_tree(&folder));
        let document = build::with_dump(other.as_ref().unwrap_or(self.files), self.settings, &Extent::Facts);
        Ok(Side {
            document: document.map_err(|problem| error!("in {label}, {problem}"))?,
            label: label.into(),
            identity: folder.display().to_string(),
        })
    }

    /// A name is a path if it is a file or an app's folder, so that a branch may be called `docs`.
    fn read(&self, name: Option<&str>) -> Result<Side> {
        let Some(name) = name else { return self.folder(&self.root.clone()?, "the work tree") };
        let path = Path::new(name);
        if path.join("db").is_dir() || (path.is_dir() && name.starts_with(['.', '/'])) {
            return self.folder(path, name);
        }
        if path.is_file() && path.extension().is_some_and(|extension| extension == "rb" || extension == "sql") {
            bail!(
                "{name} is a dump; a side is a git revision, an app's folder or a document, as in `laranex diff main...`"
            );
        }
        if path.is_file() || path.extension().is_some_and(|extension| extension == "json") {
            let snapshot = Snapshot::open(path)?;
            return Ok(Side { identity: snapshot.revision().into(), document: snapshot.document, label: name.into() });
        }
        let (document, commit) =
            build::at_revision(&self.root.clone()?, self.files, name, self.settings, &Extent::Facts)?;
        let label = if commit.starts_with(name) || name.starts_with(&commit) {
            commit.clone()
        } else {
            format!("{name} ({commit})")
        };
        Ok(Side { document, label, identity: commit })
    }
}

impl Diff {
    /// Git's `A..B` and `A...B` name both sides.
    fn names(&self) -> (&str, Option<&str>) {
        let is_range = self.target.is_none() && !Path::new(&self.base).exists() && !self.base.starts_with('.');
        match (self.base.split_once("..."), self.base.split_once("..")) {
            (Some((_, to)), _) if is_range && !to.is_empty() => (&self.base, Some(to)),
            (None, Some((from, to))) if is_range => (from, Some(to).filter(|to| !to.is_empty())),
            _ => (&self.base, self.target.as_deref()),
        }
    }

    pub(super) fn run(self) -> Result<Outcome> {
        // Two folders or documents need no app here.
        let root = self.root.find();
        let files = output::keep(Files::work_tree(root.as_deref().unwrap_or(Path::new("."))));
        let settings = build::settings(files)?;
        let (sides, names) = (Sides { root, files, settings: &settings }, self.names());
        let target = output::keep(sides.read(names.1)?);
        let base = output::keep(sides.read(Some(names.0))?);
        let labels = [base.label.clone(), target.label.clone()];
        let mut diff = changes::between([&base.document, &target.document], labels, &settings.diff.accept, false);
        let is_checked_out =
            || names.1.is_none() && sides.root.as_ref().is_ok_and(|root| git::is_checked_out(root, &base.identity));
        if base.identity == target.identity || (diff.changes.is_empty() && is_checked_out()) {
            let branch =
                sides.root.as_ref().ok().filter(|_| self.base == "HEAD").and_then(|root| git::default_branch(root));
            let hint = branch
                .map(|branch| format!(" To see what a branch changes, give its base: `laranex diff {branch}...`"));
            diff.notes.push(format!("Both sides are one and the same.{}", hint.unwrap_or_default()));
        }
        match self.format {
            Format::Text => output::styled(&diff_text::render(&diff)),
            Format::Markdown => output::raw(diff_markdown::render(&diff).as_bytes()),
            Format::Json => output::json(&diff),
        }?;
        Ok(match self.fail_on {
            _ if !diff.damage.is_empty() => Outcome::Failed,
            Some(_) if diff.undecided => Outcome::Failed,
            Some(FailOn::Breaking) => Outcome::findings_if(diff.changes.iter().any(crate::diff::Change::breaks)),
            Some(FailOn::Any) => Outcome::findings_if(diff.changes.iter().any(|change| !change.accepted)),
            None => Outcome::Clean,
        })
    }
}
