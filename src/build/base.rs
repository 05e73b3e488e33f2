//! An app at a git revision, and the proof that it is fit to be the base of a comparison.
//!
//! A base that lacks a dump makes everything look added and nothing dropped, so a gate would pass. Only a dump that
//! is tracked, and really new, may be missing there.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::replays::WithCatalogs;
use super::stages::{self, Built, Catalogs, Extent, Inputs};
use crate::app::git::{self, Beside, Revision};
use crate::app::{Files, Settings, repository_prefix};
use crate::code::Code;
use crate::document::{Connection, Document};
use crate::error::{Result, bail, error};

pub(crate) struct AtRevision {
    pub document: Document,
    catalogs: Catalogs,
    files: Files,
    name: String,
    root: PathBuf,
    revision: Arc<Revision>,
}

/// Where the other side of a comparison is from.
#[derive(Clone, Copy)]
pub(crate) enum Target<'a> {
    WorkTree,
    Commit(&'a str),
    /// Another folder, or a document.
    Elsewhere,
}

fn dumps(document: &Document) -> impl Iterator<Item = (&Connection, &str)> {
    document.connections.iter().filter_map(|connection| Some((connection, connection.rails().dump.as_deref()?)))
}

impl AtRevision {
    /// `files` are the work tree's. The app need not have a dump at the revision.
    pub(crate) fn read(
        root: &Path,
        files: &Files,
        name: &str,
        beside: Beside,
        settings: &Settings,
        extent: &Extent,
    ) -> Result<Self> {
        Self::of(Revision::open(root, name, beside)?, root, files, name, settings, extent)
    }

    /// The same for a revision that has been opened.
    pub(crate) fn of(
        revision: Revision,
        root: &Path,
        files: &Files,
        name: &str,
        settings: &Settings,
        extent: &Extent,
    ) -> Result<Self> {
        let revision = Arc::new(revision);
        let files = files.at(revision.clone());
        let built = stages::read(Inputs::read(&files, extent), settings, extent);
        let Built { document, catalogs } =
            revision.confirm().and(built).map_err(|problem| error!("at {name}, {problem}"))?;
        Ok(Self { document, catalogs, files, name: name.into(), root: root.into(), revision })
    }

    pub(crate) fn with_catalogs(&self) -> WithCatalogs<'_> {
        WithCatalogs { document: &self.document, catalogs: &self.catalogs }
    }

    pub(crate) fn code(&self) -> Code<'_> {
        Code::new(&self.files, &self.document)
    }

    /// Reads more of its files, and fails if git does meanwhile.
    pub(crate) fn reading<T>(&self, read: impl FnOnce(&Files) -> Result<T>) -> Result<T> {
        let result = read(&self.files);
        self.revision.confirm().and(result).map_err(|problem| error!("at {}, {problem}", self.name))
    }

    pub(super) fn is_current(&self) -> bool {
        self.revision.is_current()
    }

    pub(crate) fn is_checked_out(&self) -> bool {
        self.revision.is_checked_out()
    }

    pub(crate) fn short_commit(&self) -> &str {
        &self.revision.commit()[..10]
    }

    /// `main (0123456789)`, or only the commit if that is how it was named.
    pub(crate) fn label(&self) -> String {
        let (name, commit) = (&self.name, self.short_commit());
        if commit.starts_with(name) || name.starts_with(commit) { commit.into() } else { format!("{name} ({commit})") }
    }

    /// Fails unless this base has every dump that the app had. Gives a note for each dump that is really new.
    pub(crate) fn vouch_as_base_of(&self, later: &Document, target: Target) -> Result<Vec<String>> {
        let name = &self.name;
        if let Some((_, dump)) = dumps(&self.document).find(|(_, dump)| self.revision.is_ignored(dump)) {
            bail!(
                "git ignores {dump}, so what it held at {name} is not known. Commit the dump, or compare two documents"
            );
        }
        let is_new = |connection| !dumps(&self.document).any(|(known, _)| known.is_same_database(connection));
        let new: Vec<&str> = dumps(later).filter(|(connection, _)| is_new(connection)).map(|(_, dump)| dump).collect();
        let has_none = !self.document.connections.iter().any(|connection| connection.rails().is_read());
        let later_commit = match target {
            Target::WorkTree if !new.is_empty() => None,
            Target::Commit(commit) if !new.is_empty() => Some(commit),
            _ if has_none && later.connections.iter().any(|connection| connection.rails().from_migrations) => {
                bail!("at {name}, no migration is in the app's folder")
            }
            _ if has_none => bail!("at {name}, no schema dump is in the app's folder"),
            _ => return Ok(Vec::new()),
        };
        let gone = self.revision.files_gone(later_commit)?;
        for dump in &new {
            if let Some(old) = gone.iter().find(|old| self.may_have_become(old, dump)) {
                bail!(
                    "{name} has no {dump} in the app's folder, but the repository had {old}, which may have moved there. \
                     Check {name} out with `git worktree add`, and give the app's folder in it as the base"
                );
            }
            if later_commit.is_none() && !git::is_tracked(&self.root.join(dump))? {
                bail!("git does not track {dump}, so what it held at {name} is not known. If it is new, `git add` it");
            }
        }
        Ok(new
            .iter()
            .map(|dump| format!("{dump} is new since {name}, so all that it holds counts as added."))
            .collect())
    }

    /// Whether a file that is gone, by its path from the repository's top, looks like a dump that was not compared.
    fn may_have_become(&self, old: &str, dump: &str) -> bool {
        let prefix = repository_prefix(&self.root);
        let is_compared = dumps(&self.document).any(|(_, known)| old.strip_prefix(&prefix) == Some(known));
        let (old, dump) = (Path::new(old), Path::new(dump));
        let name = old.file_name().and_then(|name| name.to_str()).unwrap_or_default();
        let in_db_folder = old.parent().is_some_and(|folder| folder.ends_with("db"));
        let is_usual =
            name.ends_with("structure.sql") || name == "schema.rb" || (in_db_folder && name.ends_with("_schema.rb"));
        !is_compared && (is_usual || old.file_name() == dump.file_name())
    }
}
