//! Replays the migrations that one build of an app has and an earlier one lacks.

use std::cell::LazyCell;

use super::stages::{Catalogs, exemptions};
use crate::app::{App, Files, Gems, Settings};
use crate::document::{Both, Connection, Diagnostic, Document};
use crate::error::Result;
use crate::lint;
use crate::migrations::{self, Replay, Side};

/// One side of a comparison. A stored document has no catalogs.
#[derive(Clone, Copy)]
pub(crate) struct WithCatalogs<'a> {
    pub document: &'a Document,
    pub catalogs: &'a Catalogs,
}

impl<'a> WithCatalogs<'a> {
    fn side(self, connection: &'a Connection) -> Option<Side<'a>> {
        Some(Side { connection, catalog: self.catalogs.get(&connection.name)? })
    }
}

/// One for each database that both sides have, and that has gained migrations. `files` are the target's.
pub(crate) fn replays(files: &Files, Both { base, target }: Both<WithCatalogs>) -> Result<Vec<Replay>> {
    let app = LazyCell::new(|| App::read(files));
    let mut replays = Vec::new();
    for connection in &target.document.connections {
        let earlier = base.document.connections.iter().find(|earlier| earlier.is_same_database(connection));
        let sides = Both { base: earlier.and_then(|earlier| base.side(earlier)), target: target.side(connection) };
        if let Some(sides) = sides.present().filter(|sides| migrations::has_any_to_replay(*sides)) {
            replays.push(migrations::replay_added(&app, sides)?);
        }
    }
    Ok(replays)
}

/// The risks of the replayed migrations as findings about the target's `document`, less what the settings excuse.
pub(crate) fn findings_of(
    replays: &[Replay],
    document: &Document,
    files: &Files,
    settings: &Settings,
) -> Vec<Diagnostic> {
    let (gems, exemptions, subjects) = (Gems::read(files), exemptions(settings), document.subject_tables());
    let mut findings = Vec::new();
    for connection in &document.connections {
        let risks = replays.iter().filter(|replay| replay.database == connection.name).map(|replay| &replay.risks);
        findings.extend(risks.flat_map(|risks| lint::of_risks(risks, connection, &gems, &settings.diff.accept)));
    }
    findings.retain(|finding| !exemptions.excuse(finding, &subjects));
    findings
}
