//! The documents that tools and exports see: always fresh, and with the settings' hiding applied.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::base::{AtRevision, Target};
use super::stages::{self, Comparisons, Extent};
use crate::app::git::{self, Beside};
use crate::app::{Files, Settings};
use crate::document::{Document, Snapshot};
use crate::error::Result;

pub(crate) struct Session {
    /// The app's, or the folder of the pinned document.
    root: PathBuf,
    files: Files,
    pinned: Option<Arc<Snapshot>>,
    comparisons: Comparisons,
    /// What has been built since a file last changed.
    built: Vec<(Extent, Arc<Snapshot>)>,
}

/// The one place where hiding is applied.
fn reveal(mut document: Document, settings: &Settings) -> Document {
    let hidden = stages::hidden(settings);
    if !hidden.is_empty() {
        document.hide(&hidden);
    }
    document.finish();
    document
}

impl Session {
    pub(crate) fn of_app(root: &Path, comparisons: Comparisons) -> Self {
        Self { root: root.into(), files: Files::work_tree(root), pinned: None, comparisons, built: Vec::new() }
    }

    pub(crate) fn of_document(path: &Path, comparisons: Comparisons) -> Result<Self> {
        let pinned = Some(Arc::new(Snapshot::open(path)?));
        let folder = crate::app::find_root(Some(&path.with_file_name(".")))?;
        Ok(Self { pinned, ..Self::of_app(&folder, comparisons) })
    }

    pub(crate) fn files(&self) -> &Files {
        &self.files
    }

    pub(crate) fn is_pinned(&self) -> bool {
        self.pinned.is_some()
    }

    /// Catches up with the files, and gives the settings as they now are. Every answer starts here.
    pub(crate) fn refresh(&mut self) -> Result<Arc<Settings>> {
        if self.files.refresh() {
            // Freeing a large document takes as long as a call, so it is done on the side.
            let stale = std::mem::take(&mut self.built);
            rayon::spawn(move || drop(stale));
        }
        self.settings()
    }

    pub(crate) fn settings(&self) -> Result<Arc<Settings>> {
        stages::settings(&self.files)
    }

    pub(crate) fn document(&mut self, extent: Extent) -> Result<Arc<Snapshot>> {
        let settings = self.settings()?;
        let hides = !stages::hidden(&settings).is_empty();
        let extent = match extent {
            // What counts as giving a name away depends on all other names, the models' too.
            _ if self.is_pinned() || hides => Extent::Everything,
            // Linting is cheap beside reading the models, and one document then serves every tool.
            Extent::Facts => Extent::Everything,
            other => other,
        };
        if let Some((_, built)) = self.built.iter().find(|(known, _)| *known == extent) {
            return Ok(built.clone());
        }
        let document = match &self.pinned {
            Some(pinned) if !hides && self.comparisons.requests.is_empty() => return Ok(pinned.clone()),
            Some(pinned) => pinned.document.clone(),
            None => stages::with_dump(&self.files, &settings, &extent)?,
        };
        let mut document = reveal(document, &settings);
        if extent == Extent::Everything {
            self.comparisons.store(&mut document)?;
        }
        let built = Arc::new(Snapshot::from(document));
        // A wrong database name must not fill the memory.
        if self.built.len() > 16 {
            self.built.retain(|(known, _)| !matches!(known, Extent::Dump(_)));
        }
        self.built.push((extent, built.clone()));
        Ok(built)
    }

    /// The app at a revision, by default where it branched off, as the base of a comparison with `current`.
    pub(crate) fn base(&self, name: Option<&str>, current: &Document) -> Result<(AtRevision, Vec<String>)> {
        let branched = || git::default_branch(&self.root).map_or("HEAD".into(), |branch| branch + "...");
        let (name, settings) = (name.map_or_else(branched, Into::into), self.settings()?);
        let mut base = AtRevision::read(&self.root, &self.files, &name, Beside::WorkTree, &settings, &Extent::Facts)?;
        base.document = reveal(base.document, &settings);
        let notes = base.vouch_as_base_of(current, Target::WorkTree)?;
        Ok((base, notes))
    }
}
