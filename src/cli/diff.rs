//! `laranex diff`.

use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};

use super::options::{DiffFormat, Root};
use super::outcome::Outcome;
use super::output;
use crate::app::git::{self, Beside, Revision};
use crate::app::{Files, Settings};
use crate::build::{self, AtRevision, Built, Catalogs, Extent, Target, WithCatalogs};
use crate::code::Code;
use crate::document::{Both, Document, Snapshot};
use crate::error::{Result, bail, error};
use crate::migrations::Replay;
use crate::query::changes::{self, Labelled};

/// Show what changed in the schema, what of that breaks running code, and what its migrations risk
#[derive(Args)]
#[command(
    after_help = "Examples:\n  laranex diff\n  laranex diff main... --format markdown --fail-on breaking,risky,unexplained\n  laranex diff v1.2 v1.3"
)]
pub(super) struct Diff {
    /// A git revision (main... is the merge base), an app's folder or a document
    #[arg(default_value = "HEAD")]
    base: String,
    /// The same [default: the work tree]
    target: Option<String>,
    /// How to print it
    #[arg(long, value_enum, default_value_t)]
    format: DiffFormat,
    /// Exit 1 on any of these, unless it is accepted
    #[arg(long, value_enum, value_name = "KINDS", value_delimiter = ',')]
    fail_on: Vec<FailOn>,
    #[command(flatten)]
    root: Root,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum FailOn {
    Breaking,
    Risky,
    Unexplained,
    Any,
}

impl FailOn {
    fn is_met_by(self, diff: &crate::diff::Diff) -> bool {
        match self {
            Self::Breaking => diff.breaking_changes().next().is_some(),
            Self::Risky => diff.open_risks().next().is_some(),
            Self::Unexplained => diff.unexplained_changes().next().is_some(),
            Self::Any => diff.changes.iter().any(|change| !change.accepted) || Self::Risky.is_met_by(diff),
        }
    }

    /// A gate does not pass for want of input.
    fn cannot_judge(self, diff: &crate::diff::Diff) -> bool {
        diff.undecided || (diff.is_unreplayed && matches!(self, Self::Risky | Self::Unexplained))
    }
}

enum Side {
    Revision(AtRevision),
    /// An app's folder or a stored document.
    Files {
        built: Built,
        /// Of a folder other than the work tree.
        files: Option<Files>,
        label: String,
        /// The folder's path, or the hash of the document.
        identity: String,
        is_work_tree: bool,
    },
}

impl Side {
    fn with_catalogs(&self) -> WithCatalogs<'_> {
        match self {
            Self::Revision(revision) => revision.with_catalogs(),
            Self::Files { built: Built { document, catalogs }, .. } => WithCatalogs { document, catalogs },
        }
    }

    fn document(&self) -> &Document {
        self.with_catalogs().document
    }

    /// Replays on `base` the migrations that this side has added.
    fn replays_on(&self, base: &Self, work_tree: &Files) -> Result<Vec<Replay>> {
        let replay = |files: &Files| build::replays(files, Both { base, target: self }.map(Self::with_catalogs));
        match self {
            Self::Revision(revision) => revision.reading(replay),
            Self::Files { files, .. } => replay(files.as_ref().unwrap_or(work_tree)),
        }
    }

    /// Nothing for a document.
    fn code<'a>(&'a self, work_tree: &'a Files) -> Option<Code<'a>> {
        match self {
            Self::Revision(revision) => Some(revision.code()),
            Self::Files { built, files, is_work_tree, .. } => {
                Some(Code::new(files.as_ref().or(is_work_tree.then_some(work_tree))?, &built.document))
            }
        }
    }

    /// Fails if git could not give one of its files.
    fn confirm(&self) -> Result<()> {
        if let Self::Revision(revision) = self { revision.reading(|_| Ok(())) } else { Ok(()) }
    }

    fn label(&self) -> String {
        match self {
            Self::Revision(revision) => revision.label(),
            Self::Files { label, .. } => label.clone(),
        }
    }

    /// Equal for two sides that are one and the same.
    fn identity(&self) -> &str {
        match self {
            Self::Revision(revision) => revision.short_commit(),
            Self::Files { identity, .. } => identity,
        }
    }

    fn as_target(&self) -> Target<'_> {
        match self {
            Self::Revision(revision) => Target::Commit(revision.short_commit()),
            Self::Files { is_work_tree: true, .. } => Target::WorkTree,
            Self::Files { .. } => Target::Elsewhere,
        }
    }
}

struct Sides<'a> {
    /// Two folders or documents need no app here, so a failure to find one waits until it matters.
    root: Result<PathBuf>,
    files: &'a Files,
    settings: &'a Settings,
}

/// Not every folder is meant, so that a branch may be called `docs`.
fn is_folder(name: &str) -> bool {
    Path::new(name).join("db").is_dir() || (Path::new(name).is_dir() && name.starts_with(['.', '/']))
}

fn is_file(name: &str) -> bool {
    Path::new(name).is_file() || Path::new(name).extension().is_some_and(|extension| extension == "json")
}

fn is_revision(name: &str) -> bool {
    !is_folder(name) && !is_file(name)
}

impl Sides<'_> {
    fn work_tree(&self) -> Result<Side> {
        self.folder(&self.root.clone()?, "the work tree")
    }

    fn folder(&self, folder: &Path, label: &str) -> Result<Side> {
        let folder = crate::app::find_root(Some(folder))?;
        let is_work_tree = self.root.as_ref() == Ok(&folder);
        let other = (!is_work_tree).then(|| Files::work_tree(&folder));
        let built = build::with_dump(other.as_ref().unwrap_or(self.files), self.settings, &Extent::Facts);
        let built = built.map_err(|problem| error!("in {label}, {problem}"))?;
        Ok(Side::Files {
            built,
            files: other,
            label: label.into(),
            identity: folder.display().to_string(),
            is_work_tree,
        })
    }

    /// git compares the revision with the work tree while that is read.
    fn beside_work_tree(&self, base: &str) -> Result<Both<Side>> {
        if !is_revision(base) {
            let target = self.work_tree()?;
            return Ok(Both { base: self.read(base, Beside::WorkTree)?, target });
        }
        let root = self.root.clone()?;
        let (target, revision) = std::thread::scope(|scope| {
            let revision = scope.spawn(|| Revision::open(&root, base, Beside::WorkTree));
            (self.work_tree(), revision.join().expect("running git does not panic"))
        });
        let target = target?;
        let base = AtRevision::of(revision?, &root, self.files, base, self.settings, &Extent::Facts)?;
        Ok(Both { base: Side::Revision(base), target })
    }

    fn both(&self, base: &str, target: Option<&str>) -> Result<Both<Side>> {
        let Some(target) = target else { return self.beside_work_tree(base) };
        let target = self.read(target, Beside::Other)?;
        let beside = if matches!(target.as_target(), Target::WorkTree) { Beside::WorkTree } else { Beside::Other };
        Ok(Both { base: self.read(base, beside)?, target })
    }

    fn read(&self, name: &str, beside: Beside) -> Result<Side> {
        let path = Path::new(name);
        if is_folder(name) {
            return self.folder(path, name);
        }
        if path.is_file() && path.extension().is_some_and(|extension| extension == "rb" || extension == "sql") {
            bail!(
                "{name} is a dump; a side is a git revision, an app's folder or a document, as in `laranex diff main...`"
            );
        }
        if is_file(name) {
            let snapshot = Snapshot::open(path)?;
            let identity = snapshot.revision().into();
            let built = Built { document: snapshot.document, catalogs: Catalogs::default() };
            return Ok(Side::Files { identity, built, files: None, label: name.into(), is_work_tree: false });
        }
        AtRevision::read(&self.root.clone()?, self.files, name, beside, self.settings, &Extent::Facts)
            .map(Side::Revision)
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

    fn same_sides_note(&self, root: Option<&Path>) -> String {
        let branch = root.filter(|_| self.base == "HEAD").and_then(git::default_branch);
        let hint =
            branch.map(|branch| format!(" To see what a branch changes, give its base: `laranex diff {branch}...`"));
        format!("Both sides are one and the same.{}", hint.unwrap_or_default())
    }

    pub(super) fn run(self) -> Result<Outcome> {
        let root = self.root.find();
        let files = output::keep(Files::work_tree(root.as_deref().unwrap_or(Path::new("."))));
        let settings = build::settings(files, self.root.overrides())?;
        let (sides, (base_name, target_name)) = (Sides { root, files, settings: &settings }, self.names());
        let Both { base, target } = &*output::keep(sides.both(base_name, target_name)?);
        let new_dumps = match base {
            Side::Revision(base) => base.vouch_as_base_of(target.document(), target.as_target())?,
            Side::Files { .. } => Vec::new(),
        };
        let code = output::keep(Both { base: base.code(files), target: target.code(files) });
        let labels = output::keep(Both { base: base.label(), target: target.label() });
        let mut diff = changes::between(
            Labelled::new(base.document(), &labels.base).with_code(code.base.as_ref()),
            Labelled::new(target.document(), &labels.target).with_code(code.target.as_ref()),
            output::keep(target.replays_on(base, files)?),
            &settings.diff.accept,
        );
        base.confirm().and(target.confirm())?;
        diff.expects_migrations |= self.fail_on.contains(&FailOn::Unexplained);
        diff.notes.extend(new_dumps);
        let root = sides.root.as_deref().ok();
        let is_checked_out = || target_name.is_none() && matches!(base, Side::Revision(own) if own.is_checked_out());
        let has_nothing = diff.changes.is_empty() && diff.migrations.is_empty();
        if base.identity() == target.identity() || (has_nothing && is_checked_out()) {
            diff.notes.push(self.same_sides_note(root));
        }
        self.format.print(&diff)?;
        if !diff.damage.is_empty() || self.fail_on.iter().any(|kind| kind.cannot_judge(&diff)) {
            return Ok(Outcome::Failed);
        }
        Ok(Outcome::findings_if(self.fail_on.iter().any(|kind| kind.is_met_by(&diff))))
    }
}
