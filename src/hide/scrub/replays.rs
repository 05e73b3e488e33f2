//! What replaying a change's migrations has found.

use std::sync::Arc;

use super::connections;
use crate::document::rails::migration_version;
use crate::document::{Both, Connection};
use crate::hide::secrets::Secrets;
use crate::migrations::{Recreated, Rename, Replay, Risk};
use crate::sql::Name;

pub(in crate::hide) fn scrub(replay: &mut Replay, secrets: &Secrets) {
    let Replay {
        added,
        as_run,
        foretold,
        gaps,
        recreated,
        renamed: Both { base, target },
        renames,
        risks,
        traces,
        unrun,
        // These two are only compared with names, and never shown.
        database: _,
        undecided: _,
        has_version: _,
    } = replay;
    for connection in [as_run, base, target].into_iter().flatten().chain([&mut *foretold]) {
        connections::scrub(connection, secrets);
    }
    let judge = Judge { connection: foretold, secrets };
    for path in added {
        *path = judge.shown_path(path);
    }
    *unrun = unrun.iter().map(|path| judge.shown_path(path)).collect();
    // Of a trace only the file is shown.
    for trace in traces {
        judge.scrub_path(&mut trace.at.file);
    }
    gaps.retain_mut(|gap| {
        judge.scrub_path(&mut gap.at.file);
        !secrets.are_in(&gap.message())
    });
    renames.retain_mut(|Rename { at, from, table, to, follows_another: _, is_pending: _, what: _ }| {
        judge.scrub_path(&mut at.file);
        [&*from, &*to].into_iter().all(|name| !judge.reveals(table.as_ref().or(Some(name)), &[], &name.name))
    });
    recreated.retain_mut(|Recreated { at, column, table }| {
        judge.scrub_path(&mut at.file);
        !judge.reveals(Some(table), column.as_slice(), "")
    });
    risks.retain_mut(|Risk { at, finding, parts, table, is_assured: _ }| {
        judge.scrub_path(&mut at.file);
        finding.fix.take_if(|fix| judge.reveals(table.as_ref(), &[], fix));
        !judge.reveals(table.as_ref(), parts, &finding.message)
    });
}

struct Judge<'a> {
    connection: &'a Connection,
    secrets: &'a Secrets,
}

impl Judge<'_> {
    fn reveals(&self, table: Option<&Name>, names: &[String], text: &str) -> bool {
        self.secrets.are_in_step(self.connection, table.map(Name::to_string).as_deref(), names, text)
    }

    /// A migration that is named after something hidden goes by its version.
    fn shown_path(&self, path: &str) -> String {
        if self.secrets.are_in_path(path) { format!("migration {}", migration_version(path)) } else { path.into() }
    }

    fn scrub_path(&self, path: &mut Arc<str>) {
        *path = self.shown_path(path).into();
    }
}
