//! `laranex drift`.

use clap::Args;

use super::options::{DiffFormat, LiveDatabase, Root};
use super::outcome::Outcome;
use super::output;
use crate::app::Files;
use crate::build::{self, Drifting, Extent, Live};
use crate::error::{Error, Result};
use crate::live::{Call, Cancel, Stop};
use crate::query::changes::{self, Migrations};

/// Compare a real database with its dump and its migrations; exits 1 if they differ
#[derive(Args)]
#[command(
    after_help = "Examples:\n  laranex drift\n  laranex drift queue --url-env STAGING_QUEUE_URL --format markdown"
)]
pub(super) struct Drift {
    #[command(flatten)]
    live: LiveDatabase,
    /// How to print it
    #[arg(long, value_enum, default_value_t)]
    format: DiffFormat,
    #[command(flatten)]
    root: Root,
}

impl Drift {
    pub(super) fn run(self) -> Result<Outcome> {
        let root = self.root.find()?;
        let files = output::keep(Files::work_tree(&root));
        let settings = build::settings(files, self.root.overrides())?;
        let place = self.live.locate(&root, files)?;
        let call = Call { address: &place.address, stop: Stop::after(crate::limits::DRIFT_TIME, Cancel::default()) };
        let structure = &call.structure(&place.versions_table).map_err(|problem| Error(problem.for_person()))?;
        let (live, extent) =
            (Live { database: &place.database, structure }, Extent::Dump(Some(place.database.clone())));
        let Drifting { documents, applied_and_missing, not_applied } =
            build::beside_dump(files, &settings, &extent, live)?;
        let migrations = Migrations { applied_and_missing, not_applied };
        let drift =
            changes::drift(output::keep(documents).as_ref(), &place.database, migrations, &settings.diff.accept);
        self.format.print(&drift)?;
        Ok(if !drift.damage.is_empty() || drift.undecided {
            Outcome::Failed
        } else {
            Outcome::findings_if(drift.has_drift())
        })
    }
}
