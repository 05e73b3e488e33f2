//! A table that no model or association uses.

use rustc_hash::FxHashSet;

use super::context::Context;
use super::finding;
use crate::document::{Certainty, Diagnostic, LintRule, Severity, Subject};

const RULE: LintRule = LintRule::TableWithoutModel;

pub(super) fn check(context: &Context) -> Vec<Diagnostic> {
    let document = context.document;
    let pivots: FxHashSet<_> = document.relationships.iter().filter_map(|r| Some(&r.pivot.as_ref()?.table)).collect();
    // Where no table has a model, the models are somewhere that we do not see.
    let modelled =
        document.connections.iter().filter(|c| c.tables.iter().any(|table| !context.models_of(table).is_empty()));
    let modelled: Vec<&String> =
        modelled.filter(|_| document.models.iter().any(|m| m.rails().gem.is_none())).map(|c| &c.id).collect();
    let is_sure = context.knows_all_models();
    let unused = context.own_tables().filter(|own| {
        let is_used = !context.models_of(own.table).is_empty() || pivots.contains(&own.table.id);
        !is_used && own.table.rails().inherits.is_empty() && modelled.contains(&&own.connection.id)
    });
    let report = |own: super::context::Own| {
        let message =
            format!("No model or association uses {}. If no SQL or gem does either, it is left over.", own.name());
        let found = finding(RULE, Subject::table(own.table), message)
            .severity(Severity::Info)
            .certainty(Certainty::certain_if(is_sure));
        found.at(own.at(own.table.rails().line))
    };
    unused.map(report).collect()
}
