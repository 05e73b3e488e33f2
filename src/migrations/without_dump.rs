//! A database that is read from its migrations alone.

use super::gap::{Gap, Reach};
use super::replay::replay;
use crate::app::{App, Database};
use crate::catalog::{self, Catalog, Converted, Origin};
use crate::document::rails::migration_version;
use crate::document::{Connection, Diagnostic, DiagnosticKind, RiskKind, Subject};
use crate::error::Result;

pub(crate) fn read_without_dump(app: &App, database: &Database) -> Result<Converted> {
    let paths = database.migrations(app.files);
    let migrator = replay(app, Catalog::new(database.adapter.engine()), &paths)?;
    let origin = Origin { database: &database.name, config: &app.config, gems: &app.gems, file: "", text: "" };
    let Converted { mut connection, mut diagnostics } = catalog::convert(&migrator.catalog, &origin)?;
    diagnostics.extend(migrator.gaps.iter().map(|gap| diagnostic_of(gap, &connection)));
    for risk in migrator.risks.iter().filter(|risk| risk.finding.kind == RiskKind::FailingMigration) {
        let message = format!("A migration raises: {}", risk.finding.message);
        let failure =
            Diagnostic::extraction(DiagnosticKind::UnsupportedMetadata, Subject::connection(&connection), message);
        diagnostics.push(failure.at(Some(risk.at.clone())));
    }
    let rails = &mut connection.extensions.rails;
    rails.from_migrations = true;
    rails.primary = database.name == app.databases[0].name;
    rails.version = paths.last().map(|path| migration_version(path).into());
    rails.migrations = paths;
    Ok(Converted { connection, diagnostics })
}

fn diagnostic_of(gap: &Gap, connection: &Connection) -> Diagnostic {
    let message = format!("A part of a migration is not followed: {}.", gap.cause);
    let _ = Reach::Anything;
    Diagnostic::extraction(DiagnosticKind::UnsupportedMetadata, Subject::connection(connection), message)
        .at(Some(gap.at.source()))
}
