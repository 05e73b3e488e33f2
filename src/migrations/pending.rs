//! The migrations that an app's dump does not show yet.

use super::dumped::{self, Side};
use super::history::duplicates;
use super::lineage::Origin;
use super::migrator::Migrator;
use super::replay::replay;
use super::risk::Risk;
use crate::app::App;
use crate::catalog::Converted;
use crate::document::rails::PendingChange;
use crate::document::{Diagnostic, Severity, Subject};
use crate::error::Result;
use crate::sql::Name;

/// One database after its pending migrations.
pub(crate) struct Pending(Migrator);

impl Pending {
    /// Nothing if there is none.
    pub(crate) fn replay(app: &App, side: Side) -> Result<Option<Self>> {
        let paths: Vec<String> = side.connection.rails().pending_migrations().cloned().collect();
        if paths.is_empty() {
            return Ok(None);
        }
        replay(app, Migrator::new(side.catalog.clone()), &paths).map(|migrator| Some(Self(migrator)))
    }

    /// Two migrations that Rails cannot tell apart stop it whether or not they are pending.
    pub(crate) fn risks(pending: Option<&Self>, side: Side) -> Vec<Risk> {
        let mut risks = duplicates(&side.connection.rails().migrations, |_| false);
        risks.extend(pending.into_iter().flat_map(|pending| pending.0.risks.iter().cloned()));
        risks
    }

    /// Each with the name that its table has in the dump.
    pub(crate) fn changes(&self) -> Vec<PendingChange> {
        let in_dump = |table: &Name| match self.0.lineage.0.get(table).and_then(|lineage| lineage.origin.as_ref()) {
            Some(Origin::Renamed(first, _)) => first.to_string(),
            _ => table.to_string(),
        };
        let changes = self.0.traces.iter().filter_map(|trace| {
            Some(PendingChange {
                change: trace.words.clone()?,
                names: trace.subject.parts.clone(),
                source: Some(trace.at.source()),
                table: trace.subject.owner.as_ref().map(in_dump),
            })
        });
        changes.collect()
    }

    /// What could not be followed. The dump itself is whole, so these are no warnings.
    pub(crate) fn diagnostics(&self, side: Side) -> impl Iterator<Item = Diagnostic> {
        self.0.gaps.iter().map(move |gap| gap.diagnostic(Subject::connection(side.connection)).severity(Severity::Info))
    }

    /// The database as it will be.
    pub(crate) fn outcome(&self, app: &App, side: Side) -> Result<Converted> {
        let mut converted = dumped::convert(app, &self.0.catalog, side.connection)?;
        converted.connection.extensions.rails.is_migrated = self.0.gaps.is_empty();
        Ok(converted)
    }
}
