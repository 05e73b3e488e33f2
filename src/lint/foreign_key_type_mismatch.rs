//! A key that cannot hold, or cannot be compared with, the values of the column that it refers to.

use super::context::{Context, Own};
use super::finding;
use crate::document::{Capacity, Certainty, Column, Diagnostic, LintRule, Relationship, Subject};
use crate::text::ruby_symbol;

const RULE: LintRule = LintRule::ForeignKeyTypeMismatch;

pub(super) fn check(context: &Context) -> Vec<Diagnostic> {
    let mut findings = Vec::new();
    for own in context.own_tables() {
        let enforced =
            own.table.foreign_keys.iter().map(|key| (&key.columns, &key.foreign_table, &key.foreign_columns, false));
        let declared = context.keyed_in(own.table).filter_map(|relationship| {
            let keys = relationship.keys.as_ref()?;
            Some((&keys.from.columns, &keys.to.table, &keys.to.columns, relationship.polymorphic.is_some()))
        });
        let mut seen = Vec::new();
        for (columns, target, references, is_polymorphic) in enforced.chain(declared) {
            let Some(&(connection, target)) = context.tables.get(&**target) else { continue };
            // Only a referenced key has values that the other side must be able to hold.
            let is_key = target.is_unique(references);
            for (from, to) in columns.iter().zip(references).filter(|_| is_key && connection.driver.is_some()) {
                let (Some(from), Some(to), false) = (own.table.column(from), target.column(to), seen.contains(&from))
                else {
                    continue;
                };
                let capacities = [from.capacity(own.connection.is_mysql()), to.capacity(connection.is_mysql())];
                // A column of text that also holds other tables' names cannot become a number.
                let holds_text_too = |other: &Relationship| {
                    let keys = other.keys.as_ref().filter(|keys| keys.from.columns == *columns);
                    let end =
                        keys.and_then(|keys| context.tables.get(&*keys.to.table)?.1.column(keys.to.columns.first()?));
                    end.is_some_and(|end| matches!(end.capacity(false), Capacity::Text { .. }))
                };
                if matches!(capacities[0], Capacity::Text { .. }) && context.keyed_in(own.table).any(holds_text_too) {
                    continue;
                }
                let referenced = format!("{}.{}", connection.name_of(target), to.name);
                if let Some(found) = mismatch(own, [from, to], capacities, &referenced, is_polymorphic) {
                    findings.push(found);
                    seen.push(&from.name);
                }
            }
        }
    }
    findings
}

fn mismatch(
    own: Own,
    [from, to]: [&Column; 2],
    [held, needed]: [Capacity; 2],
    referenced: &str,
    is_polymorphic: bool,
) -> Option<Diagnostic> {
    let (why, is_sure) = match (held, needed) {
        // Every integer of SQLite has 64 bits.
        (Capacity::Integer { .. }, Capacity::Integer { .. }) if own.connection.is_sqlite() => return None,
        (Capacity::Integer { .. }, Capacity::Integer { .. }) if held.positive_bits() < needed.positive_bits() => {
            ("Writes fail once those values outgrow it", true)
        }
        // A polymorphic key is text so that it can hold any kind of id.
        (Capacity::Text { .. }, _) if is_polymorphic => return None,
        _ if held.is_comparable_with(needed) || from.r#type.ends_with(']') => return None,
        (Capacity::Integer { .. }, Capacity::Other("uuid")) | (Capacity::Other("uuid"), Capacity::Integer { .. }) => {
            ("Neither can hold the other's values", true)
        }
        _ => ("A join on them needs a cast, and cannot use an index", false),
    };
    let name = std::slice::from_ref(&from.name);
    let message = format!(
        "{} is {}, and {referenced}, which it refers to, is {}. {why}.",
        own.columns(name),
        from.r#type,
        to.r#type
    );
    let fix = format!("change_column {}, {}, {}", own.symbol(), ruby_symbol(&from.name), ruby_symbol(&to.r#type));
    Some(
        finding(RULE, Subject::columns(own.table, name), message)
            .certainty(Certainty::certain_if(is_sure && own.is_whole))
            .at(own.at_column(&from.name))
            .fix(fix),
    )
}
