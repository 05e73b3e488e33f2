//! Runs migrations on a catalog, one after another.

use super::migrator::Migrator;
use super::reader;
use super::risk::Risk;
use crate::app::{App, Environment};
use crate::document::RiskKind;
use crate::error::{Result, error};

/// `paths` are in the order in which they run. Only a limit is an error.
///
/// The dump is written in development, and locks and rows matter in production. So migrations that ask for
/// `Rails.env` are run in both.
pub(crate) fn replay(app: &App, start: Migrator, paths: &[String]) -> Result<Migrator> {
    let mut migrator = reader::run(app, start.clone(), paths, Environment::Development);
    if let Some(refusal) = migrator.refusal.take() {
        return Err(error!("{} {refusal}", refusal.at.file));
    }
    if migrator.depends_on_environment {
        let raises = |risk: &Risk| risk.finding.kind == RiskKind::FailingMigration;
        let in_production = reader::run(app, start, paths, Environment::Production).risks;
        migrator.risks.retain(raises);
        migrator.risks.extend(in_production.into_iter().filter(|risk| !raises(risk)));
    }
    Ok(migrator)
}
