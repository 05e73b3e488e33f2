//! Runs migrations on a catalog, one after another.

use super::migrator::Migrator;
use super::reader;
use crate::app::App;
use crate::error::{Result, error};

/// `paths` are in the order in which they run. Only a limit is an error.
pub(crate) fn replay(app: &App, migrator: Migrator, paths: &[String]) -> Result<Migrator> {
    let mut migrator = reader::run(app, migrator, paths);
    match migrator.refusal.take() {
        Some(refusal) => Err(error!("{} {refusal}", refusal.at.file)),
        None => Ok(migrator),
    }
}
