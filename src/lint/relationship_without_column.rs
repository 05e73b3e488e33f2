//! An association that names a column or a join table which the dump does not have.

use super::context::Context;
use super::finding;
use crate::document::{Certainty, Diagnostic, LintRule, Subject};
use crate::text::{mentions, ruby_symbol};

const RULE: LintRule = LintRule::RelationshipWithoutColumn;

pub(super) fn check(context: &Context) -> Vec<Diagnostic> {
    let mut findings = Vec::new();
    for relationship in &context.document.relationships {
        let rails = relationship.rails();
        let Some(missing) = rails.missing.first().filter(|_| !rails.conditional && rails.r#macro.is_none()) else {
            continue;
        };
        // Such a scope throws the association's own condition away.
        let is_rescoped = relationship
            .constraints
            .iter()
            .any(|scope| ["unscope", "rewhere", "except", "none"].iter().any(|word| mentions(scope, word)));
        let named = |id: &&crate::document::TableId| {
            context.tables.get(&***id).is_some_and(|(_, table)| table.name == missing.table)
        };
        let Some(own) = context.own(relationship.tables().find(named).unwrap_or(&relationship.table)) else { continue };
        if is_rescoped || relationship.source.is_none() || own.connection.rails().unread.contains(&missing.table) {
            continue;
        }
        let what = match &missing.column {
            Some(column) => format!("the column {}.{column}", missing.table),
            None => format!("the join table {}", missing.table),
        };
        let message = format!(
            "{} needs {what}, which is not in the dump. Using it fails, or always gives nothing.",
            relationship.id
        );
        let subject = Subject {
            columns: missing.column.clone().map(|column| vec![column]),
            ..Subject::relationship(&relationship.id)
        };
        let found = finding(RULE, subject, message)
            .certainty(Certainty::certain_if(own.is_whole))
            .at(relationship.source.clone());
        findings.push(match missing.column.as_ref().and_then(|column| column.strip_suffix("_id")) {
            Some(stem) => found.fix(format!(
                "add_reference {}, {} # or correct or remove the association",
                ruby_symbol(&missing.table),
                ruby_symbol(stem)
            )),
            None => found,
        });
    }
    findings
}
