//! The triggers, functions and other kept SQL that use a table or a column.
//!
//! Their bodies are not parsed, so all but a trigger's own table is a match of the text.

use super::answer::{Dependent, Impact};
use super::target::Target;
use crate::document::rails::Definition;
use crate::document::{Certainty, without_schema};
use crate::text::{Mentions, mentions};

pub(super) fn add(target: &Target, impact: &mut Impact) {
    let rails = target.connection.rails();
    let with_column = rails.functions.iter().filter(|function| mentions_column(target, &function.sql));
    let functions_with_column = Mentions::of(with_column.map(|function| (without_schema(&function.name), ())));
    let dependent = |definition| dependent(target, definition, &functions_with_column);
    impact.triggers.extend(rails.triggers.iter().filter_map(dependent));
    impact.functions.extend(rails.functions.iter().filter_map(dependent));
    impact.others.extend(rails.others.iter().chain(&rails.virtual_tables).filter_map(dependent));
}

fn mentions_column(target: &Target, sql: &str) -> bool {
    target.column.is_none_or(|column| mentions(sql, &column.name))
}

fn dependent(target: &Target, definition: &Definition, functions_with_column: &Mentions<()>) -> Option<Dependent> {
    let Definition { name, sql, table, .. } = definition;
    let is_on_table = table.as_ref() == Some(&target.table_name);
    let uses_target = if is_on_table {
        mentions_column(target, sql) || functions_with_column.any_in(sql)
    } else {
        mentions(sql, &target.table.name) && mentions_column(target, sql)
    };
    if !uses_target {
        return None;
    }
    let how = table.as_ref().map(|table| format!("on {table}")).unwrap_or_default();
    let certainty = Certainty::certain_if(is_on_table && target.column.is_none());
    Some(Dependent::new(name, how, target.at(definition.place())).with_certainty(certainty))
}
