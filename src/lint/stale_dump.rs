//! A migration that the dump lacks.

use super::context::Context;
use super::finding;
use crate::document::{Diagnostic, LintRule, Source, Subject};

const RULE: LintRule = LintRule::StaleDump;

pub(super) fn check(context: &Context) -> Vec<Diagnostic> {
    let mut findings = Vec::new();
    let is_damaged = |id: &String| context.document.damage().any(|damage| damage.subject.id.as_ref() == Some(id));
    for connection in context.document.connections.iter().filter(|connection| !is_damaged(&connection.id)) {
        let rails = connection.rails();
        for path in rails.pending_migrations() {
            let (name, dump) = (path.rsplit('/').next().unwrap_or(path), rails.dump.as_deref().unwrap_or_default());
            let how = if rails.is_newer(path) { "is newer than" } else { "is not listed as run in" };
            let message =
                format!("The migration {name} {how} {dump}. A database loaded from the dump lacks what it does.");
            let found = finding(RULE, Subject::connection(connection), message).at(Some(Source::new(&**path, 1)));
            findings.push(found.fix("bin/rails db:migrate # and commit the dump".into()));
        }
    }
    findings
}
