//! The documents that tools and exports see: always fresh, and with the settings' hiding applied.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::base::{AtRevision, Target};
use super::connected::{self, Drifting};
use super::replays::{WithCatalogs, replays};
use super::searchable::{Hidden, Searchable, Searched};
use super::stages::{self, Built, Catalogs, Comparisons, Extent, Live, Overrides};
use crate::app::git::{self, Beside};
use crate::app::{Derived, Files, SETTINGS_FILE, Settings};
use crate::document::{Both, Document, Snapshot};
use crate::error::{Error, Result, error};
use crate::hide::{self, HiddenValues, Hiding};
use crate::migrations::Replay;

/// A wrong database name must not fill the memory.
const MOST_DOCUMENTS: usize = 16;

/// Tells the user, and not the agent, of a fault in the settings.
pub(crate) type Warn = fn(&str);

pub(crate) struct Session {
    /// The app's, or the folder of the pinned document.
    root: PathBuf,
    files: Files,
    /// An app has far more code than models. It is read through these, so that only the answers that rest on it wait
    /// for the check that it is fresh.
    code_files: Arc<Files>,
    pinned: Option<Arc<Snapshot>>,
    comparisons: Comparisons,
    overrides: Overrides,
    /// What has been built since a file last changed.
    built: Vec<(Extent, Kept)>,
    /// The last that were asked for, until a file or something of git's changes.
    sides: Option<KeptSides>,
    /// Until a file changes.
    searched: Option<Arc<Searched>>,
    warn: Warn,
    /// What `warn` was last given, which is not repeated.
    warnings: Vec<String>,
}

#[derive(Clone)]
struct Kept {
    snapshot: Arc<Snapshot>,
    /// Nothing in them is hidden.
    catalogs: Arc<Catalogs>,
    /// What was taken out of the snapshot, if the settings hide anything.
    hidden: Option<Arc<Hidden>>,
}

struct KeptSides {
    base: Option<String>,
    extent: Extent,
    sides: Arc<Sides>,
}

/// A revision and the work tree, with the same names hidden in both.
pub(crate) struct Sides {
    pub base: AtRevision,
    pub current: Searchable,
    /// Of the migrations that are new since the base.
    pub replays: Vec<Replay>,
    /// On the dumps that are new since the base.
    pub notes: Vec<String>,
    pub derived: Derived,
}

/// Stands for a cause that may hold a hidden name.
fn nothing_is_served() -> Error {
    error!("Nothing is served, since what {SETTINGS_FILE} hides cannot be told apart; `laranex lint` says why")
}

fn base_cannot_be_read() -> Error {
    error!("The base cannot be read with what {SETTINGS_FILE} hides kept hidden; `laranex diff` sees everything")
}

fn screened(hiding: &Hiding, cause: Error) -> Error {
    if hiding.may_show(&cause.0) { cause } else { base_cannot_be_read() }
}

impl Session {
    pub(crate) fn of_app(root: &Path, comparisons: Comparisons, warn: Warn) -> Self {
        let (built, warnings) = (Vec::new(), Vec::new());
        let files = Files::work_tree(root);
        Self {
            root: root.into(),
            code_files: Arc::new(files.watched_apart(root)),
            files,
            pinned: None,
            comparisons,
            overrides: Overrides::default(),
            built,
            sides: None,
            searched: None,
            warn,
            warnings,
        }
    }

    pub(crate) fn of_document(path: &Path, comparisons: Comparisons, warn: Warn) -> Result<Self> {
        let pinned = Some(Arc::new(Snapshot::open(path)?));
        let folder = crate::app::find_root(Some(&path.with_file_name(".")))?;
        Ok(Self { pinned, ..Self::of_app(&folder, comparisons, warn) })
    }

    pub(crate) fn with(self, overrides: Overrides) -> Self {
        Self { overrides, ..self }
    }

    /// For a command, which keeps nothing for a second answer.
    pub(crate) fn for_one_answer(self) -> Self {
        Self { code_files: Arc::new(Files::work_tree(&self.root)), ..self }
    }

    pub(crate) fn root(&self) -> &Path {
        &self.root
    }

    pub(crate) fn files(&self) -> &Files {
        &self.files
    }

    pub(crate) fn has_comparisons(&self) -> bool {
        !self.comparisons.requests.is_empty()
    }

    pub(crate) fn is_pinned(&self) -> bool {
        self.pinned.is_some()
    }

    /// Catches up with the files, and gives the settings as they now are. Every answer starts here.
    pub(crate) fn refresh(&mut self) -> Result<Arc<Settings>> {
        if self.files.refresh() {
            // Freeing a large document takes as long as a call, so it is done on the side.
            let stale = (std::mem::take(&mut self.built), self.sides.take(), self.searched.take());
            rayon::spawn(move || drop(stale));
        }
        self.settings()
    }

    /// Builds anew the documents that a change of files has made stale, but for those that rest on all of the code.
    pub(crate) fn read_again(&mut self) {
        let extents = self.built.iter().map(|(extent, _)| extent.clone()).filter(|own| *own != Extent::Migrated);
        let extents: Vec<Extent> = extents.collect();
        // The next call meets the same failure, and reports it.
        let _ = self.refresh().and_then(|_| extents.into_iter().try_for_each(|extent| self.kept(extent).map(drop)));
    }

    /// Those whose files the documents are made of.
    pub(crate) fn folders_of_documents(&self) -> BTreeSet<PathBuf> {
        self.files.folders_of_parsed_files().iter().map(|folder| self.root.join(folder)).collect()
    }

    pub(crate) fn settings(&self) -> Result<Arc<Settings>> {
        stages::settings(&self.files, self.overrides)
    }

    pub(crate) fn document(&mut self, extent: Extent) -> Result<Arc<Snapshot>> {
        self.kept(extent).map(|kept| kept.snapshot)
    }

    /// For an answer that is read from the app's files. Only hiding needs a document, to know what the settings name.
    pub(crate) fn with_files<T>(&mut self, read: impl FnOnce(&Files, Option<&Hiding>) -> Result<T>) -> Result<T> {
        if self.settings()?.hide.is_empty() {
            return read(&self.files, None);
        }
        let hidden = self.kept(Extent::Everything)?.hidden.ok_or_else(nothing_is_served)?;
        let hiding = &hidden.hiding;
        read(&self.files, Some(hiding))
            .map_err(|cause| if hiding.may_show(&cause.0) { cause } else { nothing_is_served() })
    }

    pub(crate) fn searched(&mut self) -> Result<Arc<Searched>> {
        let extent = if self.code_files.is_served() { Extent::Facts } else { Extent::Searched };
        let Kept { snapshot, hidden, .. } = self.kept(extent)?;
        let searchable = self.with_code(snapshot, hidden);
        Ok(self.searched.get_or_insert_with(|| Arc::new(Searched::of(searchable))).clone())
    }

    fn with_code(&mut self, snapshot: Arc<Snapshot>, hidden: Option<Arc<Hidden>>) -> Searchable {
        self.refresh_code();
        Searchable { snapshot, hidden, files: (!self.is_pinned()).then(|| self.code_files.clone()) }
    }

    fn refresh_code(&mut self) {
        if self.code_files.is_served() && self.code_files.refresh() {
            (self.sides, self.searched) = (None, None);
            self.built.retain(|(extent, _)| *extent != Extent::Migrated);
        }
    }

    fn kept(&mut self, extent: Extent) -> Result<Kept> {
        let settings = self.settings()?;
        let hides = !settings.hide.is_empty();
        let extent = match extent {
            Extent::Migrated if !self.is_pinned() => extent,
            // What counts as giving a name away depends on all other names, the models' too.
            _ if self.is_pinned() || hides => Extent::Everything,
            // Linting is cheap beside reading the models, and one document then serves every tool.
            Extent::Facts => Extent::Everything,
            other => other,
        };
        if extent == Extent::Migrated {
            self.refresh_code();
        }
        if let Some((_, built)) = self.built.iter().find(|(known, _)| *known == extent) {
            return Ok(built.clone());
        }
        if let Some(pinned) = self.pinned.clone().filter(|_| !hides && !self.has_comparisons()) {
            return Ok(Kept { snapshot: pinned, catalogs: Arc::default(), hidden: None });
        }
        let Built { mut document, catalogs } = self.unhidden(&settings, &extent)?;
        let hidden = if hides {
            self.report(hide::warnings(&settings.hide, &document));
            let hiding = Hiding::new(&settings.hide, &document, None, &[]).map_err(|_| nothing_is_served())?;
            Some(Hidden::take_out_of(&mut document, hiding))
        } else {
            document.finish();
            None
        };
        if extent == Extent::Everything {
            self.comparisons.store(&mut document)?;
        }
        let built = Kept { snapshot: Arc::new(document.into()), catalogs: Arc::new(catalogs), hidden };
        if self.built.len() > MOST_DOCUMENTS {
            self.built.retain(|(known, _)| !matches!(known, Extent::Dump(_)));
        }
        self.built.push((extent, built.clone()));
        Ok(built)
    }

    fn unhidden(&self, settings: &Settings, extent: &Extent) -> Result<Built> {
        if let Some(pinned) = &self.pinned {
            return Ok(Built { document: pinned.document.clone(), catalogs: Catalogs::default() });
        }
        let files = if matches!(extent, Extent::Searched | Extent::Migrated) { &self.code_files } else { &self.files };
        stages::with_dump(files, settings, extent)
            .map_err(|cause| if hide::may_show_failure(&settings.hide, &cause.0) { cause } else { nothing_is_served() })
    }

    fn report(&mut self, warnings: Vec<String>) {
        warnings.iter().filter(|warning| !self.warnings.contains(warning)).for_each(|warning| (self.warn)(warning));
        self.warnings = warnings;
    }

    /// The values that must not leave a live database.
    pub(crate) fn hidden_values(&mut self, database: &str) -> Result<HiddenValues> {
        let Kept { snapshot, hidden, .. } = self.kept(Extent::Models)?;
        let whole = hidden.as_ref().map_or(&snapshot.document, |hidden| &hidden.whole);
        let mut values = HiddenValues::new(whole, database).ok_or_else(nothing_is_served)?;
        if let Some(hidden) = hidden {
            hidden.hiding.add_to(&mut values);
        }
        Ok(values)
    }

    /// The document, with one database as it is.
    pub(crate) fn live_document(&self, live: Live) -> Result<Document> {
        let settings = self.settings()?;
        if !settings.hide.is_empty() {
            return Ok(self.drifting(live)?.documents.target);
        }
        let mut document = connected::document(&self.files, &settings, &Extent::Facts, live)?;
        document.finish();
        Ok(document)
    }

    /// A database beside its dump, with the same names hidden in both.
    pub(crate) fn drifting(&self, live: Live) -> Result<Drifting> {
        let settings = self.settings()?;
        if settings.hide.is_empty() {
            return connected::beside_dump(&self.files, &settings, &Extent::Dump(Some(live.database.into())), live);
        }
        let mut sides =
            connected::beside_dump(&self.files, &settings, &Extent::Facts, live).map_err(|_| nothing_is_served())?;
        let Both { base, target } = &mut sides.documents;
        let hiding = Hiding::new(&settings.hide, base, Some(target), &[]).map_err(|_| nothing_is_served())?;
        hiding.apply(base);
        hiding.apply(target);
        sides.not_applied.retain(|path| hiding.may_show_path(path));
        Ok(sides)
    }

    /// The base is a revision, by default where the work branched off.
    pub(crate) fn sides(&mut self, base: Option<&str>, extent: &Extent) -> Result<Arc<Sides>> {
        self.refresh_code();
        let is_wanted = |kept: &KeptSides| kept.base.as_deref() == base && kept.extent == *extent;
        let sides = match self.sides.take().filter(|kept| is_wanted(kept) && kept.sides.base.is_current()) {
            Some(kept) => kept.sides,
            None => Arc::new(self.read_sides(base, extent)?),
        };
        self.sides = Some(KeptSides { base: base.map(Into::into), extent: extent.clone(), sides: sides.clone() });
        Ok(sides)
    }

    fn read_sides(&mut self, base: Option<&str>, extent: &Extent) -> Result<Sides> {
        let branched = || git::default_branch(&self.root).map_or("HEAD".into(), |branch| branch + "...");
        let (name, settings) = (base.map_or_else(branched, Into::into), self.settings()?);
        let base = AtRevision::read(&self.root, &self.files, &name, Beside::WorkTree, &settings, extent);
        if settings.hide.is_empty() {
            let (base, Kept { snapshot, catalogs, .. }) = (base?, self.kept(extent.clone())?);
            let notes = base.vouch_as_base_of(&snapshot.document, Target::WorkTree)?;
            let target = WithCatalogs { document: &snapshot.document, catalogs: &catalogs };
            let replays = replays(&self.files, Both { base: base.with_catalogs(), target })?;
            return Ok(Sides {
                base,
                current: self.with_code(snapshot, None),
                replays,
                notes,
                derived: Derived::default(),
            });
        }
        let Built { document: mut current, catalogs } = self.unhidden(&settings, extent)?;
        let target = WithCatalogs { document: &current, catalogs: &catalogs };
        let replayed = base.as_ref().map(|base| replays(&self.files, Both { base: base.with_catalogs(), target }));
        let mut replays = replayed.unwrap_or(Ok(Vec::new())).map_err(|_| base_cannot_be_read())?;
        let older = base.as_ref().ok().map(|base| &base.document);
        let hiding = Hiding::new(&settings.hide, &current, older, &replays).map_err(|_| base_cannot_be_read())?;
        let mut base = base.map_err(|cause| screened(&hiding, cause))?;
        hiding.apply(&mut base.document);
        hiding.apply_to_replays(&mut replays);
        let hidden = Hidden::take_out_of(&mut current, hiding);
        let notes =
            base.vouch_as_base_of(&current, Target::WorkTree).map_err(|cause| screened(&hidden.hiding, cause))?;
        Ok(Sides {
            base,
            current: self.with_code(Arc::new(current.into()), Some(hidden)),
            replays,
            notes,
            derived: Derived::default(),
        })
    }
}
