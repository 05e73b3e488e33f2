//! A uniqueness validation or a `has_one` that the database does not enforce.

use super::context::{Context, Own};
use super::{add_index, finding};
use crate::document::{Cardinality, Certainty, Diagnostic, Index, LintRule, Relationship, Subject};
use crate::text::mentions;

const RULE: LintRule = LintRule::MissingUniqueIndex;

pub(super) fn check(context: &Context) -> Vec<Diagnostic> {
    let mut findings = Vec::new();
    // A subclass's rule holds for only some of its table's rows.
    for (model, own) in context.own_models().filter(|(model, _)| model.rails().inheritance_column.is_none()) {
        for validation in model.rails().uniqueness.iter().filter(|validation| !validation.conditional) {
            let what = format!("{} validates the uniqueness of", model.class_name);
            let is_plain = !validation.allow_blank && !model.rails().default_scope;
            findings.extend(
                unenforced(own, &validation.columns, &what, is_plain, validation.case_insensitive)
                    .map(|found| found.at(validation.source.clone())),
            );
        }
    }
    for own in context.own_tables() {
        let is_bare = |r: &&Relationship| {
            r.cardinality == Cardinality::OneToOne && r.constraints.is_empty() && r.rails().r#macro.is_none()
        };
        for relationship in context.keyed_in(own.table).filter(is_bare) {
            let related = relationship.related_model.as_ref().and_then(|id| context.models.get(&**id));
            let (Some(keys), Some(related)) = (&relationship.keys, related) else { continue };
            // Beside a `has_many` on the same key, a `has_one` picks one of many.
            let shares_key = |other: &Relationship| other.keys.as_ref().is_some_and(|other| other.from == keys.from);
            let is_shared = context
                .keyed_in(own.table)
                .any(|other| shares_key(other) && (other.collection || !other.constraints.is_empty()));
            let is_from_key =
                context.tables.get(&*keys.to.table).is_some_and(|(_, table)| table.is_unique(&keys.to.columns));
            // Without `as:`, it reads an id that other tables' rows share.
            let is_bare_id = relationship.polymorphic.is_none()
                && context
                    .keyed_in(own.table)
                    .filter_map(|other| other.polymorphic.as_ref())
                    .any(|by| keys.from.columns.contains(&by.id_column));
            let mut ends = context.models.get(&*relationship.model).into_iter().chain([related]);
            if is_shared || is_bare_id || !is_from_key || ends.any(|model| model.rails().inheritance_column.is_some()) {
                continue;
            }
            let type_column = relationship.polymorphic.as_ref().map(|polymorphic| &polymorphic.type_column);
            let columns: Vec<String> = type_column.into_iter().chain(&keys.from.columns).cloned().collect();
            let found = unenforced(
                own,
                &columns,
                &format!("{} is a has_one by", relationship.id),
                !related.rails().default_scope,
                false,
            );
            findings.extend(found.map(|found| found.at(relationship.source.clone())));
        }
    }
    findings
}

fn unenforced(own: Own, columns: &[String], what: &str, is_sure: bool, ignores_case: bool) -> Option<Diagnostic> {
    // `lower(email)` enforces more than `email`, and a partial index is how soft deletion keeps a value unique.
    let is_on_them = |text: &str| {
        own.table.columns.iter().all(|column| columns.contains(&column.name) || !mentions(text, &column.name))
    };
    let enforces = |index: &Index| index.unique && index.parts.iter().all(|part| is_on_them(part.text()));
    let is_generated_key = |index: &Index| {
        let expression =
            |name| own.table.column(name).and_then(|column| column.generated.as_ref()).map_or(name, |g| &g.expression);
        index.unique && !index.expression && index.columns().all(|name| is_on_them(expression(name)))
    };
    if !own.table.has_columns(columns)
        || own.table.is_unique(columns)
        || own.table.indexes.iter().any(|i| enforces(i) || is_generated_key(i))
    {
        return None;
    }
    let message = format!(
        "{what} {}, which has no unique index. Two requests at once can both write a row.",
        own.columns(columns)
    );
    let fix = add_index::unique(own, columns, ignores_case);
    Some(
        finding(RULE, Subject::columns(own.table, columns), message)
            .certainty(Certainty::certain_if(is_sure && own.is_whole))
            .fix(fix),
    )
}
