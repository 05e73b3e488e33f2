//! Runs the stages over an app's files: dumps and models, then lints, then links and comparisons.

use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::app::{App, Database, Files, Gems, SETTINGS_FILE, Settings, Unread};
use crate::catalog::{Catalog, Converted};
use crate::document::{Certainty, Diagnostic, DiagnosticKind, Document, Request, Severity, Source, Subject, rails};
use crate::error::{Result, bail};
use crate::live::Structure;
use crate::migrations::{Pending, Risk, Side};
use crate::{code, dump, lint, migrations, models};

/// How much of an app an answer needs.
#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Extent {
    /// One database's dump, by default the primary one's. The others are only named.
    Dump(Option<String>),
    /// The models, with the names of their tables. No dump is read, and none need exist.
    Models,
    /// Dumps and models.
    Facts,
    /// The same, for a command that goes on to search the app's code and tests.
    Searched,
    /// With the linter's findings.
    Everything,
    /// The same, of the schema as its pending migrations will leave it, and with the findings about the app's code.
    Migrated,
}

/// By the name of the database, what its dump holds, for migrations to be replayed on.
pub(crate) type Catalogs = FxHashMap<String, Arc<Catalog>>;

pub(crate) struct Built {
    pub document: Document,
    pub catalogs: Catalogs,
}

impl Built {
    /// In order and linked.
    pub(crate) fn finished(mut self) -> Self {
        self.document.finish();
        self
    }
}

impl Extent {
    fn has_findings(&self) -> bool {
        matches!(self, Self::Everything | Self::Migrated)
    }
}

/// What `--compare` asks for.
#[derive(Debug, Clone, Default)]
pub(crate) struct Comparisons {
    pub requests: Vec<Request>,
    pub limit: usize,
}

impl Comparisons {
    pub(super) fn store(&self, document: &mut Document) -> Result<()> {
        let pairs = self.requests.iter().map(|request| request.expand(document)).collect::<Result<Vec<_>>>()?;
        if !pairs.is_empty() {
            document.compare(pairs.concat(), self.limit);
        }
        Ok(())
    }
}

/// What the command line says, over the settings.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Overrides {
    pub from_migrations: bool,
}

pub(crate) fn settings(files: &Files, overrides: Overrides) -> Result<Arc<Settings>> {
    let mut settings = Settings::read(files)?;
    if overrides.from_migrations {
        Arc::make_mut(&mut settings).from_migrations = true;
    }
    let mut named = settings.lint.disable.iter().chain(settings.lint.ignore.keys());
    if let Some(unknown) = named.find(|name| !lint::names().any(|known| known == **name)) {
        bail!(
            "{SETTINGS_FILE} names {unknown}, which is not a lint rule; there are: {}",
            lint::names().collect::<Vec<_>>().join(", ")
        );
    }
    Ok(settings)
}

pub(crate) fn exemptions(settings: &Settings) -> lint::Exemptions<'_> {
    lint::Exemptions::new(&settings.lint.disable, &settings.lint.ignore, SETTINGS_FILE)
}

/// The whole, finished document of an app, with nothing hidden.
pub(crate) fn document(files: &Files, settings: &Settings, comparisons: &Comparisons) -> Result<Document> {
    let mut document = with_dump(files, settings, &Extent::Everything)?.finished().document;
    comparisons.store(&mut document).map(|()| document)
}

/// What the stages give, before it is put in order and linked.
pub(crate) fn with_dump(files: &Files, settings: &Settings, extent: &Extent) -> Result<Built> {
    let inputs = Inputs::read(files, extent);
    let app = &inputs.app;
    let has_schema = |database| dump::exists(app, database) || is_read_from_migrations(app, database, settings);
    if *extent != Extent::Models && !app.databases.iter().any(has_schema) {
        return Err(dump::none_found(app));
    }
    read(inputs, settings, extent)
}

/// What is read before the dumps.
pub(super) struct Inputs<'a> {
    app: App<'a>,
    /// The parsed models, if the extent has any.
    sources: Option<Result<models::Sources>>,
    live: Option<Live<'a>>,
}

/// One database as it describes itself, which is read in place of its dump.
#[derive(Clone, Copy)]
pub(crate) struct Live<'a> {
    pub database: &'a str,
    pub structure: &'a Structure,
}

impl<'a> Inputs<'a> {
    /// Parsing the models needs none of the configuration, so it does not wait for that.
    pub(super) fn read(files: &'a Files, extent: &Extent) -> Self {
        match extent {
            Extent::Dump(_) => Self { app: App::read(files), sources: None, live: None },
            Extent::Models | Extent::Facts | Extent::Searched | Extent::Everything | Extent::Migrated => {
                let (sources, app) = rayon::join(|| models::gather(files, &Gems::read(files)), || App::read(files));
                Self { app, sources: Some(sources), live: None }
            }
        }
    }

    pub(super) fn with_live(self, live: Live<'a>) -> Self {
        Self { live: Some(live), ..self }
    }
}

/// What reading the databases gives beside the document.
#[derive(Default)]
struct Beside {
    catalogs: Catalogs,
    /// For each of the document's databases, the risks of its pending migrations.
    risks: Vec<Vec<Risk>>,
}

pub(super) fn read(inputs: Inputs, settings: &Settings, extent: &Extent) -> Result<Built> {
    let (app, mut beside) = (&inputs.app, Beside::default());
    let mut document = match inputs.sources {
        None => read_databases(app, inputs.live, settings, extent, &mut beside)?,
        Some(sources) => models::read(app, &sources?, || {
            let document = read_databases(app, inputs.live, settings, extent, &mut beside);
            // The models take longer, so this thread has time to spare.
            match extent {
                Extent::Searched => code::list_ahead_with_tests(app.files),
                Extent::Migrated => code::list_ahead(app.files),
                _ => {}
            }
            document
        })?,
    };
    document.diagnostics.extend(app.unread.iter().map(diagnostic_of));
    if extent.has_findings() {
        let of_databases = document.connections.iter().zip(&beside.risks);
        let risks = of_databases.flat_map(|(own, risks)| lint::of_risks(risks, own, &app.gems, &settings.diff.accept));
        let code = (*extent == Extent::Migrated).then_some(app.files);
        let findings = lint::run(&document, app, code, risks.collect(), &exemptions(settings));
        document.diagnostics.extend(findings);
    }
    Ok(Built { document, catalogs: beside.catalogs })
}

/// Whether a database is read from its migrations. One that has none, such as Solid Queue's, keeps its dump.
fn is_read_from_migrations(app: &App, database: &Database, settings: &Settings) -> bool {
    settings.from_migrations && !database.migrations(app.files).is_empty()
}

/// A document that has only its databases.
fn read_databases(
    app: &App,
    live: Option<Live>,
    settings: &Settings,
    extent: &Extent,
    beside: &mut Beside,
) -> Result<Document> {
    let read_one = |database: &Database| {
        if let Some(Live { structure, .. }) = live.filter(|live| live.database == database.name) {
            dump::read_live(app, database, structure.engine, &structure.definitions)
        } else if is_read_from_migrations(app, database, settings) {
            migrations::read_without_dump(app, database)
        } else {
            dump::read(app, database)
        }
    };
    let dumps: Vec<_> = match extent {
        // One short dump is read sooner than threads are started.
        Extent::Dump(wanted) => {
            let wanted = wanted.as_ref().unwrap_or(&app.databases[0].name);
            let read = |database: &Database| {
                if database.name == *wanted { read_one(database) } else { Ok(dump::outline(app, database)) }
            };
            app.databases.iter().map(read).collect()
        }
        Extent::Models => app.databases.iter().map(|database| Ok(dump::outline(app, database))).collect(),
        _ => app.databases.par_iter().map(read_one).collect(),
    };
    let rails_version = app.gems.rails().map(Into::into);
    let mut document = Document::new(rails::App { rails_version, ..rails::App::default() });
    for read in dumps {
        let dump::Read { mut converted, catalog } = read?;
        let risks = match catalog.as_ref().filter(|_| extent.has_findings()) {
            Some(catalog) => add_pending(app, &mut converted, catalog, extent)?,
            None => Vec::new(),
        };
        beside.risks.push(risks);
        beside.catalogs.extend(catalog.map(|catalog| (converted.connection.name.clone(), catalog)));
        document.connections.push(converted.connection);
        document.diagnostics.extend(converted.diagnostics);
    }
    Ok(document)
}

/// Adds what a database's pending migrations will do, and gives their risks.
fn add_pending(app: &App, converted: &mut Converted, catalog: &Catalog, extent: &Extent) -> Result<Vec<Risk>> {
    let side = Side { connection: &converted.connection, catalog };
    // What a damaged dump has lost would make every migration seem to fail.
    let is_whole = converted.diagnostics.iter().all(|problem| problem.severity != Severity::Error);
    let pending = if is_whole { Pending::replay(app, side)? } else { None };
    let risks = Pending::risks(pending.as_ref(), side);
    let Some(pending) = pending else { return Ok(risks) };
    let gaps: Vec<Diagnostic> = pending.diagnostics(side).collect();
    if *extent == Extent::Migrated {
        let mut outcome = pending.outcome(app, side)?;
        // A key may have lost or found its target. All else that was wrong with the dump still is.
        let is_of_key = |problem: &Diagnostic| problem.kind == DiagnosticKind::UnresolvedForeignKey;
        outcome.diagnostics.retain(is_of_key);
        converted.diagnostics.retain(|problem| !is_of_key(problem));
        converted.diagnostics.extend(outcome.diagnostics);
        converted.connection = outcome.connection;
    }
    converted.diagnostics.extend(gaps);
    converted.connection.extensions.rails.pending = pending.changes();
    Ok(risks)
}

fn diagnostic_of(unread: &Unread) -> Diagnostic {
    let mut diagnostic =
        Diagnostic::extraction(DiagnosticKind::UnsupportedMetadata, Subject::document(), unread.message.clone());
    diagnostic.extensions.rails.affects_table_names = unread.affects_table_names;
    diagnostic
        .severity(Severity::Warning)
        .certainty(Certainty::Likely)
        .at(Some(Source::new(&*unread.file, unread.line)))
}
