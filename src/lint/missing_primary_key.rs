//! A table whose rows cannot be told apart.

use super::context::{Context, Own, foreign_key_on};
use super::finding;
use crate::document::{Certainty, Diagnostic, LintRule, Subject};

const RULE: LintRule = LintRule::MissingPrimaryKey;

pub(super) fn check(context: &Context) -> Vec<Diagnostic> {
    let pivots: Vec<_> = context.document.relationships.iter().filter_map(|r| Some(&r.pivot.as_ref()?.table)).collect();
    let mut findings = Vec::new();
    for own in context.own_tables().filter(|own| own.table.primary_key.is_empty()) {
        let rails = own.table.rails();
        // A table that inherits is a partition of the old kind.
        if pivots.contains(&&own.table.id)
            || is_join_table(own)
            || !rails.inherits.is_empty()
            || rails.partition_by.is_some()
        {
            continue;
        }
        let models = context.models_of(own.table);
        let is_stranded = !models.is_empty() && models.iter().all(|model| model.primary_key.is_empty());
        let message = format!(
            "{} has no primary key. Active Record cannot update or destroy one of its rows, and logical replication needs one.",
            own.name()
        );
        let fix = match own.table.column("id") {
            Some(_) => {
                format!("execute {:?}", format!("ALTER TABLE {} ADD PRIMARY KEY (id)", own.name())).replace('#', "\\#")
            }
            None => format!("add_column {}, :id, :primary_key", own.symbol()),
        };
        let is_sure = is_stranded && own.is_whole && own.table.unique_keys().next().is_none();
        findings.push(
            finding(RULE, Subject::table(own.table), message)
                .certainty(Certainty::certain_if(is_sure))
                .at(own.at(rails.line))
                .fix(fix),
        );
    }
    findings
}

/// Two or more references, and nothing else but timestamps and the type of a polymorphic one.
fn is_join_table(own: Own) -> bool {
    let names = || own.table.columns.iter().map(|column| &column.name);
    let is_reference =
        |name: &String| name.ends_with("_id") || foreign_key_on(own.table, std::slice::from_ref(name)).is_some();
    let is_incidental =
        |name: &String| name.ends_with("_type") || matches!(&**name, "created_at" | "updated_at" | "position");
    names().filter(|name| is_reference(name)).count() >= 2
        && names().all(|name| is_reference(name) || is_incidental(name))
}
