//! A name in `ignored_columns` whose column has been dropped.

use super::context::Context;
use super::finding;
use crate::document::{Certainty, Diagnostic, LintRule, Subject};

const RULE: LintRule = LintRule::StaleIgnoredColumn;

pub(super) fn check(context: &Context) -> Vec<Diagnostic> {
    let mut findings = Vec::new();
    for (model, own) in context.own_models() {
        let ignored = model.rails().ignored_columns.iter();
        for stale in ignored.filter(|ignored| !ignored.shared && own.table.column(&ignored.name).is_none()) {
            let message = format!(
                "{} ignores the column {}, which {} does not have. It would hide a new column of that name.",
                model.class_name,
                stale.name,
                own.name()
            );
            let subject = Subject { columns: Some(vec![stale.name.clone()]), ..Subject::model(&model.class_name) };
            let found =
                finding(RULE, subject, message).certainty(Certainty::certain_if(own.is_whole)).at(stale.source.clone());
            findings.push(
                found.fix(
                    "# Once the migration that drops it has run everywhere, take it out of ignored_columns.".into(),
                ),
            );
        }
    }
    findings
}
