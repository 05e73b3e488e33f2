//! A model's `enum` that does not fit its column.

use super::context::{Context, Own};
use super::finding;
use crate::document::rails::{ModelEnum, Stored};
use crate::document::{Capacity, Certainty, Column, DefaultKind, Diagnostic, LintRule, Subject};

const RULE: LintRule = LintRule::EnumMismatch;

pub(super) fn check(context: &Context) -> Vec<Diagnostic> {
    let mut findings = Vec::new();
    for (model, own) in context.own_models() {
        for declared in model.rails().enums.iter().filter(|declared| !declared.r#virtual && !declared.labels.is_empty())
        {
            let name = std::slice::from_ref(&declared.column);
            let (subject, problem) = match own.table.column(&declared.column) {
                Some(column) => (Subject::columns(own.table, name), mismatch(own, column, declared)),
                None => (Subject::model(&model.class_name), Some((format!("{} has no such column", own.name()), true))),
            };
            let Some((problem, is_sure)) = problem else { continue };
            let message = format!("{} has the enum {}, but {problem}.", model.class_name, declared.column);
            findings.push(
                finding(RULE, subject, message)
                    .certainty(Certainty::certain_if(is_sure && own.is_whole))
                    .at(declared.source.clone()),
            );
        }
    }
    findings
}

/// What is wrong, and whether that is sure.
fn mismatch(own: Own, column: &Column, declared: &ModelEnum) -> Option<(String, bool)> {
    let values = || declared.labels.values().filter(|value| **value != Stored::Null);
    let text = |value: &Stored| if let Stored::Text(text) = value { text.clone() } else { value.to_string() };
    let unfit = |value: &Stored| match (value, column.capacity(own.connection.is_mysql())) {
        (Stored::Integer(_), Capacity::Text { .. }) | (Stored::Text(_), Capacity::Integer { .. }) => true,
        _ => column.r#enum.as_ref().is_some_and(|allowed| !allowed.values.contains(&text(value))),
    };
    if let Some(value) = values().find(|value| unfit(value)) {
        return Some((
            format!(
                "its value {value} is not one that the {} column gives back, so it reads as nil or cannot be saved",
                column.r#type
            ),
            true,
        ));
    }
    let is_mapped = |stored: &str| values().any(|value| text(value) == stored || matches!(value, Stored::Boolean(_)));
    let default =
        column.default.as_ref().filter(|default| default.kind == DefaultKind::Literal && !column.r#type.ends_with(']'));
    if let Some(default) = default.filter(|default| !is_mapped(&default.value.trim_matches('\'').replace("''", "'"))) {
        // The model may give a default of its own.
        return Some((
            format!("the column's default, {}, is none of its values and reads as nil", default.value),
            false,
        ));
    }
    let unmapped = column.r#enum.iter().flat_map(|allowed| &allowed.values).find(|stored| !is_mapped(stored))?;
    Some((format!("the column also allows '{unmapped}', which reads as nil"), false))
}
