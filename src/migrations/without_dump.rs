//! A database that is read from its migrations alone.

use std::sync::Arc;

use super::dumped;
use super::gap::{Gap, Reach};
use super::migrator::Migrator;
use super::replay::replay;
use super::risk::Risk;
use crate::app::{App, Database};
use crate::catalog::{Catalog, Converted};
use crate::document::rails::migration_version;
use crate::document::{Connection, Diagnostic, DiagnosticKind, Feature, RiskKind, State, Subject};
use crate::dump::{self, Read};
use crate::error::Result;

pub(crate) fn read_without_dump(app: &App, database: &Database) -> Result<Read> {
    let paths = database.migrations(app.files);
    let migrator = replay(app, Migrator::without_risks(Catalog::empty_database(database.adapter.engine())), &paths)?;
    let mut outline = dump::outline(app, database).converted.connection;
    let rails = &mut outline.extensions.rails;
    (rails.dump, rails.from_migrations) = (None, true);
    rails.version = paths.last().map(|path| migration_version(path).into());
    rails.migrations = paths;

    let Converted { mut connection, mut diagnostics } = dumped::convert(app, &migrator.catalog, &outline)?;
    for gap in &migrator.gaps {
        diagnostics.extend(diagnostics_of(gap, &connection));
    }
    let failures =
        migrator.risks.iter().filter(|risk| risk.finding.kind == RiskKind::FailingMigration && risk.table.is_some());
    diagnostics.extend(failures.map(|failure| diagnostic_of_failure(failure, &connection)));
    if !migrator.gaps.is_empty() {
        mark_as_partial(&mut connection, &migrator.gaps);
    }
    Ok(Read { converted: Converted { connection, diagnostics }, catalog: Some(Arc::new(migrator.catalog)) })
}

/// One for each table that it could have changed, or else one for the database.
fn diagnostics_of(gap: &Gap, connection: &Connection) -> Vec<Diagnostic> {
    let mut of_database = gap.diagnostic(Subject::connection(connection));
    let Reach::Names(names) = &gap.reach else { return vec![of_database] };
    let tables = connection.tables.iter().filter(|table| gap.reach.includes(&table.name));
    let of_tables: Vec<Diagnostic> = tables.map(|table| gap.diagnostic(Subject::table(table))).collect();
    of_database.extensions.rails.unread_table = names.first().filter(|_| names.len() == 1).cloned();
    if of_tables.is_empty() { vec![of_database] } else { of_tables }
}

/// An old migration may raise on a new database and have worked in its day, so this is no finding.
fn diagnostic_of_failure(failure: &Risk, connection: &Connection) -> Diagnostic {
    let table = failure
        .table
        .as_ref()
        .and_then(|name| connection.tables.iter().find(|table| table.name == name.name && table.schema == name.schema));
    let subject = table.map_or_else(|| Subject::connection(connection), |table| Subject::table(table));
    let message =
        format!("A migration raises on a new database, and is followed without that. {}", failure.finding.message);
    let mut diagnostic = Diagnostic::extraction(DiagnosticKind::UnsupportedMetadata, subject, message);
    diagnostic.extensions.rails.dangling = true;
    diagnostic.at(Some(failure.at.clone()))
}

fn mark_as_partial(connection: &mut Connection, gaps: &[Gap]) {
    let mut named = Reach::default();
    gaps.iter().filter(|gap| gap.reach != Reach::Anything).for_each(|gap| named.widen(&gap.reach));
    for table in connection.tables.iter_mut().filter(|table| named.includes(&table.name)) {
        Arc::make_mut(table).extensions.rails.partial = true;
    }
    let features = connection.coverage.declared.iter().flat_map(|coverage| &coverage.features);
    let complete: Vec<Feature> =
        features.filter(|(_, state)| **state == State::Complete).map(|(feature, _)| *feature).collect();
    for feature in complete {
        connection.set_coverage(feature, State::Partial);
    }
}
