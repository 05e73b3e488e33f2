//! Runs the stages over an app's files: dumps and models, then lints, then links and comparisons.

use std::sync::Arc;

use rayon::prelude::*;

use crate::app::{App, Database, Files, Gems, SETTINGS_FILE, Settings, Unread};
use crate::document::{Certainty, Diagnostic, DiagnosticKind, Document, Request, Severity, Source, Subject, rails};
use crate::error::{Result, bail};
use crate::{dump, lint, migrations, models};

/// How much of an app an answer needs.
#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Extent {
    /// One database's dump, by default the primary one's. The others are only named.
    Dump(Option<String>),
    Dumps,
    /// Dumps and models.
    Facts,
    /// With the linter's findings.
    Everything,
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
    let mut document = with_dump(files, settings, &Extent::Everything)?;
    document.finish();
    comparisons.store(&mut document).map(|()| document)
}

/// What the stages give, before it is put in order and linked.
pub(crate) fn with_dump(files: &Files, settings: &Settings, extent: &Extent) -> Result<Document> {
    let inputs = Inputs::read(files, extent);
    let app = &inputs.app;
    if !app.databases.iter().any(|database| dump::exists(app, database) || is_migrated(app, database, settings)) {
        return Err(dump::none_found(app));
    }
    read(inputs, settings, extent)
}

/// What is read before the dumps.
pub(super) struct Inputs<'a> {
    app: App<'a>,
    /// The parsed models, if the extent has any.
    sources: Option<Result<models::Sources>>,
}

impl<'a> Inputs<'a> {
    /// Parsing the models needs none of the configuration, so it does not wait for that.
    pub(super) fn read(files: &'a Files, extent: &Extent) -> Self {
        match extent {
            Extent::Dump(_) | Extent::Dumps => Self { app: App::read(files), sources: None },
            Extent::Facts | Extent::Everything => {
                let (sources, app) = rayon::join(|| models::gather(files, &Gems::read(files)), || App::read(files));
                Self { app, sources: Some(sources) }
            }
        }
    }
}

pub(super) fn read(inputs: Inputs, settings: &Settings, extent: &Extent) -> Result<Document> {
    let app = &inputs.app;
    let mut document = match inputs.sources {
        None => read_dumps(app, settings, extent)?,
        Some(sources) => models::read(app, &sources?, || read_dumps(app, settings, extent))?,
    };
    document.diagnostics.extend(app.unread.iter().map(diagnostic_of));
    if *extent == Extent::Everything {
        let findings = lint::run(&document, &app.gems, &exemptions(settings));
        document.diagnostics.extend(findings);
    }
    Ok(document)
}

/// Whether a database is read from its migrations. One that has none, such as Solid Queue's, keeps its dump.
fn is_migrated(app: &App, database: &Database, settings: &Settings) -> bool {
    settings.from_migrations && !database.migrations(app.files).is_empty()
}

/// A document that has only its databases.
fn read_dumps(app: &App, settings: &Settings, extent: &Extent) -> Result<Document> {
    let read_one = |database: &Database| {
        if is_migrated(app, database, settings) {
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
        _ => app.databases.par_iter().map(read_one).collect(),
    };
    let mut document = Document::new(rails::App { rails_version: app.gems.rails().map(Into::into) });
    for read in dumps {
        let read = read?;
        document.connections.push(read.connection);
        document.diagnostics.extend(read.diagnostics);
    }
    Ok(document)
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
