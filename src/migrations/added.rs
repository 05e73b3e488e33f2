//! Replays the migrations that a change adds, on the database as it was before the change.

use rustc_hash::FxHashSet;

use super::dumped::{self, Side};
use super::gap::{Gap, Reach};
use super::history::{added_migrations, duplicates};
use super::migrator::Migrator;
use super::renames::{self, Recreated, Rename};
use super::replay::replay;
use super::risk::Risk;
use super::step::Trace;
use crate::app::App;
use crate::document::{Both, Connection};
use crate::error::Result;

/// What the added migrations of one database do.
pub(crate) struct Replay {
    /// As the target calls it.
    pub database: String,
    /// Paths, in the order in which they run.
    pub added: Vec<String>,
    /// Those that the version of the target's dump does not cover.
    pub unrun: FxHashSet<String>,
    /// Whether the target's dump states a version at all.
    pub has_version: bool,
    /// The base after them all.
    pub foretold: Connection,
    /// The base after those that have run, when only some have.
    pub as_run: Option<Connection>,
    pub renames: Vec<Rename>,
    /// Each side under the new names, if it has old ones.
    pub renamed: Both<Option<Connection>>,
    pub recreated: Vec<Recreated>,
    pub traces: Vec<Trace>,
    pub risks: Vec<Risk>,
    pub gaps: Vec<Gap>,
    /// What the gaps could have changed.
    pub undecided: Reach,
}

/// The base's own dump may lack migrations, on which the new ones build, or which the target's dump now shows.
fn overdue(sides: Both<Side>) -> Vec<String> {
    let Both { base, target } = sides.map(|side| side.connection.rails());
    let kept: FxHashSet<&String> = target.migrations.iter().collect();
    base.pending_migrations().filter(|path| kept.contains(path)).cloned().collect()
}

/// Whether the target has added migrations, or has run some that the base had not.
pub(crate) fn has_any_to_replay(sides: Both<Side>) -> bool {
    let Both { base, target } = sides.map(|side| side.connection.rails());
    !added_migrations(&base.migrations, &target.migrations).is_empty()
        || target.pending_migrations().count() < overdue(sides).len()
}

/// `app` is the target's.
pub(crate) fn replay_added(app: &App, sides: Both<Side>) -> Result<Replay> {
    let Both { base, target } = sides.map(|side| side.connection.rails());
    let added = added_migrations(&base.migrations, &target.migrations);
    let unrun: FxHashSet<String> = target.pending_migrations().cloned().collect();
    let start = replay(app, Migrator::new(sides.base.catalog.clone()), &overdue(sides))?.into_history();
    let run: Vec<String> = added.iter().filter(|path| !unrun.contains(*path)).cloned().collect();
    let is_partly_run = !run.is_empty() && run.len() < added.len();
    let as_run = is_partly_run.then(|| replay(app, start.clone(), &run)).transpose()?;
    let migrator = replay(app, start, &added)?;

    let (renames, recreated) =
        renames::find(&migrator, sides.base.catalog, sides.target.catalog, |path| !unrun.contains(path));
    let to_apply: Both<Vec<&Rename>> =
        Both { base: renames.iter().collect(), target: renames.iter().filter(|rename| rename.is_pending).collect() };
    let foretold = dumped::connection(app, &migrator.catalog, sides.base)?;
    let renamed = sides.zip_with(to_apply.clone(), |side, renames| under_new_names(app, side, &renames, &foretold));
    let as_run =
        as_run.map(|run| dumped::connection(app, &renames::applied(&run.catalog, &to_apply.target), sides.base));

    let new: FxHashSet<&str> = added.iter().map(String::as_str).collect();
    let mut risks = duplicates(&target.migrations, |path| new.contains(&**path));
    risks.retain(|risk| new.contains(&*risk.at.file));
    risks.extend(migrator.risks);
    Ok(Replay {
        database: sides.target.connection.name.clone(),
        as_run: as_run.transpose()?,
        renamed: Both { base: renamed.base?, target: renamed.target? },
        traces: migrator.traces,
        gaps: migrator.gaps,
        undecided: migrator.undecided,
        added,
        unrun,
        has_version: target.version.is_some(),
        foretold,
        renames,
        recreated,
        risks,
    })
}

impl Replay {
    pub(crate) fn connections(&self) -> impl Iterator<Item = &Connection> {
        self.renamed.iter().chain([&self.as_run]).flatten().chain([&self.foretold])
    }
}

fn under_new_names(app: &App, side: Side, renames: &[&Rename], foretold: &Connection) -> Result<Option<Connection>> {
    if renames.is_empty() {
        return Ok(None);
    }
    let mut connection = renames::connection(app, &renames::applied(side.catalog, renames), side, renames)?;
    renames::rename_sequences(&mut connection, foretold, renames);
    Ok(Some(connection))
}
