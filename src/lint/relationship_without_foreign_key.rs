//! A `belongs_to` that no foreign key backs, in an app that uses them.

use super::context::{Context, foreign_key_on};
use super::{finding, symbols};
use crate::document::{Cardinality, Certainty, Diagnostic, LintRule, OwnerKind, Severity, Subject};
use crate::text::ruby_symbol;

const RULE: LintRule = LintRule::RelationshipWithoutForeignKey;

pub(super) fn check(context: &Context) -> Vec<Diagnostic> {
    let enforcing = context.document.connections.iter().filter(|connection| {
        connection
            .tables
            .iter()
            .any(|table| table.owner.kind == OwnerKind::Application && !table.foreign_keys.is_empty())
    });
    let enforcing: Vec<&String> = enforcing.map(|connection| &connection.id).collect();
    let mut findings = Vec::new();
    for own in context.own_tables().filter(|own| enforcing.contains(&&own.connection.id)) {
        for relationship in context.keyed_in(own.table).filter(|r| r.cardinality == Cardinality::ManyToOne) {
            let Some(keys) =
                relationship.keys.as_ref().filter(|keys| foreign_key_on(own.table, &keys.from.columns).is_none())
            else {
                continue;
            };
            let Some(&(connection, target)) = context.tables.get(&*keys.to.table) else { continue };
            // The id of a polymorphic key refers to several tables, whatever else is declared on it.
            let is_polymorphic = context
                .keyed_in(own.table)
                .filter_map(|r| r.polymorphic.as_ref())
                .any(|p| keys.from.columns.contains(&p.id_column));
            if connection.id != own.connection.id || is_polymorphic || !target.is_unique(&keys.to.columns) {
                continue;
            }
            let (to, columns) = (connection.name_of(target), &keys.from.columns);
            let message = format!(
                "{} has no foreign key to {to}, so it can outlive the row that it refers to.",
                own.columns(columns)
            );
            let key = if keys.to.columns == ["id"] {
                String::new()
            } else {
                format!(", primary_key: {}", symbols(&keys.to.columns))
            };
            let fix =
                format!("add_foreign_key {}, {}, column: {}{key}", own.symbol(), ruby_symbol(&to), symbols(columns));
            let found = finding(RULE, Subject::columns(own.table, columns), message).severity(Severity::Info);
            findings
                .push(found.certainty(Certainty::certain_if(own.is_whole)).at(relationship.source.clone()).fix(fix));
        }
    }
    findings
}
