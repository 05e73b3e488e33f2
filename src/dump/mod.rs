//! From each database's dump to its tables. Two readers fill one catalog, and one place turns that into tables.

mod catalog;
mod choose;
mod columns;
mod conflicts;
mod connection;
mod owners;
mod problem;
mod schema_rb;
mod structure_sql;
mod tables;

use crate::app::{App, Database, Dump, DumpFormat, fingerprint};
use crate::document::{Connection, Diagnostic, DiagnosticKind, Severity, Source, Subject, rails};
use crate::error::{Result, error};

/// One database, and what could not be read of it.
#[derive(Clone)]
pub(crate) struct Read {
    pub connection: Connection,
    pub diagnostics: Vec<Diagnostic>,
}

pub(crate) fn exists(app: &App, database: &Database) -> bool {
    choose::candidates(app, database).next().is_some()
}

/// A database's name and dump, for the answers that need no more of it.
pub(crate) fn outline(app: &App, database: &Database) -> Read {
    let mut connection = connection::without_tables(database);
    connection.extensions.rails.primary = database.name == app.databases[0].name;
    connection.extensions.rails.dump = choose::candidates(app, database).next().map(|dump| dump.path.clone());
    Read { connection, diagnostics: Vec::new() }
}

pub(crate) fn read(app: &App, database: &Database) -> Result<Read> {
    let mut outline = outline(app, database);
    let subject = Subject::connection(&outline.connection);
    let Some((dump, reason)) = choose::choose(app, database) else {
        let twin = app.databases.iter().find(|other| other.aliases.contains(&database.name) && exists(app, other));
        let message = match twin {
            Some(twin) => {
                format!("The database {} is the same as {}, where its tables are listed.", database.name, twin.name)
            }
            None => format!("The database {} has no dump, so its tables are not known.", database.name),
        };
        let missing = Diagnostic::extraction(DiagnosticKind::MissingDump, subject, message);
        let is_primary = outline.connection.rails().primary;
        outline.diagnostics.push(missing.severity(if is_primary { Severity::Warning } else { Severity::Info }));
        return Ok(outline);
    };
    let context = fingerprint(&(&database.name, database.driver, &app.gems, app.config.fingerprint));
    let parse = |text: &str| parse(app, database, dump, text);
    let (read, migrations) =
        rayon::join(|| app.files.parsed(&dump.path, context, parse), || database.migrations(app.files));
    let mut read = Read::clone(&*read.map_err(|problem| error!("{} {problem}", dump.path))?);
    for other in choose::candidates(app, database).filter(|other| other.path != dump.path) {
        let message = format!("{} is not read: {reason}.", other.path);
        let passed_over = Diagnostic::extraction(DiagnosticKind::IgnoredDump, subject.clone(), message);
        read.diagnostics.push(passed_over.severity(Severity::Info).at(Some(Source::new(&*other.path, 0))));
    }
    let rails = &mut read.connection.extensions.rails;
    // schema.rb has no views unless a gem writes them, and leaves out the tables that it is told to.
    let has_views = || rails.views.is_empty() && migrations.iter().any(|path| path.contains("_view"));
    rails.may_omit = app.config.ignores_tables || (dump.format == DumpFormat::Ruby && has_views());
    (rails.primary, rails.migrations) = (outline.connection.rails().primary, migrations);
    Ok(read)
}

fn parse(app: &App, database: &Database, dump: &Dump, text: &str) -> Result<Read> {
    let (text, conflicts) = conflicts::set_aside(text);
    let (mut catalog, format) = match dump.format {
        DumpFormat::Ruby => (schema_rb::read(&text, &conflicts, app, database.driver)?, rails::Format::Ruby),
        DumpFormat::Sql => (structure_sql::read(&text, &conflicts, database.driver), rails::Format::Sql),
    };
    for conflict in &conflicts {
        catalog.report(conflict.problem());
    }
    problem::name_invisible_causes(&mut catalog.problems, &text);
    Ok(connection::build(catalog, app, database, &dump.path, format, &text))
}

/// Says where a dump was looked for, and how to get one.
pub(crate) fn none_found(app: &App) -> crate::Error {
    let database = &app.databases[0];
    let places: Vec<&str> = database.named_dump.iter().chain(&database.usual_dumps[..2]).map(|d| &*d.path).collect();
    error!(
        "no schema dump was found: looked for {} in the app's folder. Run `bin/rails db:schema:dump` there, or give \
         another folder with --root",
        places.join(" and ")
    )
}
