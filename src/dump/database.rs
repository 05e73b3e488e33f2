//! One database as the document has it: its dump's tables, and how the dump stands to the files around it.

use std::sync::Arc;

use itertools::Itertools;

use super::choose::{self, Choice};
use super::parse::{parse, parse_definitions};
use crate::app::{App, Database, DumpFormat, fingerprint};
use crate::catalog::{self, Catalog, Converted};
use crate::document::rails::migration_version;
use crate::document::{Diagnostic, DiagnosticKind, Severity, Source, Subject};
use crate::error::{Error, Result, bail, error};
use crate::limits::DATABASES;
use crate::sql::Engine;
use crate::text::words;

pub(crate) struct Read {
    pub converted: Converted,
    /// What migrations are replayed on. Nothing if the tables are not known.
    pub catalog: Option<Arc<Catalog>>,
}

pub(crate) fn exists(app: &App, database: &Database) -> bool {
    choose::candidates(app, database).next().is_some()
}

/// A database's name and dump, for the answers that need no more of it.
pub(crate) fn outline(app: &App, database: &Database) -> Read {
    let mut connection = catalog::without_tables(&database.name, database.adapter.engine());
    connection.extensions.rails.primary = is_primary(app, database);
    connection.extensions.rails.dump = choose::candidates(app, database).next().map(|dump| dump.path.clone());
    Read { converted: Converted { connection, diagnostics: Vec::new() }, catalog: None }
}

pub(crate) fn read(app: &App, database: &Database) -> Result<Read> {
    if app.databases.len() > DATABASES {
        bail!("the app is over the limit of 1,000 databases");
    }
    let Some(Choice { dump, reason }) = choose::choose(app, database) else { return Ok(without_dump(app, database)) };
    let context = fingerprint(&(&database.name, database.adapter, &app.gems, app.config.fingerprint));
    let (parsed, migrations) = rayon::join(
        || app.files.parsed(&dump.path, context, |text| parse(app, database, dump, text)),
        || database.migrations(app.files),
    );
    let parsed = parsed.map_err(|problem| error!("{} {problem}", dump.path))?;
    let Converted { mut connection, mut diagnostics } = parsed.converted.clone();
    for other in choose::candidates(app, database).filter(|other| other.path != dump.path) {
        let message = format!("{} is not read: {reason}.", other.path);
        let passed_over =
            Diagnostic::extraction(DiagnosticKind::IgnoredDump, Subject::connection(&connection), message);
        diagnostics.push(passed_over.severity(Severity::Info).at(Some(Source::new(&*other.path, 0))));
    }
    let rails = &mut connection.extensions.rails;
    // schema.rb has no views unless a gem writes them, and leaves out the tables that it is told to.
    let may_omit_views = dump.format == DumpFormat::Ruby
        && rails.views.is_empty()
        && migrations.iter().any(|path| makes_view(app, path));
    rails.may_omit = app.config.ignores_tables || may_omit_views;
    rails.primary = is_primary(app, database);
    // Damage may have taken a part of the list of versions.
    let is_whole = diagnostics.iter().all(|diagnostic| diagnostic.severity != Severity::Error);
    let versions = migrations.iter().filter(|_| is_whole).map(|path| migration_version(path));
    rails.skipped_versions = versions.filter(|version| parsed.catalog.has_skipped(version)).map(Into::into).collect();
    rails.migrations = migrations;
    Ok(Read { converted: Converted { connection, diagnostics }, catalog: Some(parsed.catalog.clone()) })
}

/// A database as it describes itself, in place of its dump.
pub(crate) fn read_live(app: &App, database: &Database, engine: Engine, definitions: &str) -> Result<Read> {
    let parsed = parse_definitions(app, database, &format!("the database {}", database.name), engine, definitions)?;
    let mut converted = parsed.converted;
    converted.connection.extensions.rails.primary = is_primary(app, database);
    Ok(Read { converted, catalog: None })
}

/// Only a migration that is named after views is opened. One that cannot be read may make one.
fn makes_view(app: &App, migration: &str) -> bool {
    let has_statement = |text: &str| {
        let text = text.to_lowercase();
        let makes_one = |(before, word): (&str, &str)| {
            matches!(word, "create_view" | "create_materialized_view")
                || (word == "view" && matches!(before, "create" | "replace" | "materialized" | "definer" | "invoker"))
        };
        Ok(words(&text).tuple_windows().any(makes_one))
    };
    migration.contains("_view") && app.files.parsed(migration, 0, has_statement).map_or(true, |found| *found)
}

fn is_primary(app: &App, database: &Database) -> bool {
    database.name == app.databases[0].name
}

fn without_dump(app: &App, database: &Database) -> Read {
    let mut outline = outline(app, database);
    if !database.is_dumped {
        return outline;
    }
    let name = &database.name;
    let is_twin = |other: &&Database| other.aliases.first() == database.aliases.first() && exists(app, other);
    let message = match app.databases.iter().filter(|_| !database.aliases.is_empty()).find(is_twin) {
        Some(twin) => format!("The database {name} is the same as {}, where its tables are listed.", twin.name),
        None => format!("The database {name} has no dump, so its tables are not known."),
    };
    let missing = Diagnostic::extraction(
        DiagnosticKind::MissingDump,
        Subject::connection(&outline.converted.connection),
        message,
    );
    let severity = if is_primary(app, database) { Severity::Warning } else { Severity::Info };
    outline.converted.diagnostics.push(missing.severity(severity));
    outline
}

/// Says where a dump was looked for, and how to get one.
pub(crate) fn none_found(app: &App) -> Error {
    let database = &app.databases[0];
    let places: Vec<&str> =
        database.named_dump.iter().chain(&database.usual_dumps[..2]).map(|dump| &*dump.path).collect();
    let has_migrations = app.databases.iter().any(|database| !database.migrations(app.files).is_empty());
    let other_way =
        if has_migrations { ". If the app keeps no dump, read its migrations with --from-migrations" } else { "" };
    error!(
        "no schema dump was found: looked for {} in the app's folder. Run `bin/rails db:schema:dump` there, or give \
         another folder with --root{other_way}",
        places.join(" and ")
    )
}
