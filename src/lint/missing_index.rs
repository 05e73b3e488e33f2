//! A foreign key or a `belongs_to` whose columns no index starts with.

use super::context::{Context, Own, foreign_key_on};
use super::{add_index, finding};
use crate::document::{Cardinality, Certainty, Diagnostic, Index, IndexPart, LintRule, Relationship, Subject};
use crate::text::words;

const RULE: LintRule = LintRule::MissingIndex;

pub(super) fn check(context: &Context) -> Vec<Diagnostic> {
    let mut findings = Vec::new();
    for own in context.own_tables() {
        for key in &own.table.foreign_keys {
            let why = format!("Deleting a row of {}, or finding the rows that refer to one,", key.foreign_table.name());
            findings.extend(unindexed(own, &key.columns, None, "The foreign key on", &why));
        }
        let belongs = |r: &&Relationship| r.cardinality == Cardinality::ManyToOne && r.rails().through.is_none();
        for relationship in context.keyed_in(own.table).filter(belongs) {
            let (columns, type_column) = match (&relationship.keys, &relationship.polymorphic) {
                (Some(keys), _) => (&keys.from.columns[..], None),
                (_, Some(polymorphic)) => {
                    (std::slice::from_ref(&polymorphic.id_column), Some(&polymorphic.type_column))
                }
                _ => continue,
            };
            if own.table.has_columns(columns)
                && relationship.rails().missing.is_empty()
                && foreign_key_on(own.table, columns).is_none()
            {
                let found = unindexed(
                    own,
                    columns,
                    type_column,
                    "The belongs_to key",
                    "Finding the rows that belong to a record",
                );
                findings.extend(found.map(|found| found.at(relationship.source.clone())));
            }
        }
    }
    findings
}

fn unindexed(own: Own, columns: &[String], type_column: Option<&String>, what: &str, why: &str) -> Option<Diagnostic> {
    let table = own.table;
    // A lookup can use any index that starts with one of the key's columns, after the type of a polymorphic one.
    let serves = |mut parts: &mut dyn Iterator<Item = &str>| {
        (&mut parts)
            .find(|part| type_column.is_none_or(|skipped| skipped != part))
            .is_some_and(|part| columns.iter().any(|c| c == part))
    };
    let is_cover = |index: &&Index| {
        !matches!(index.method.as_deref(), Some("fulltext" | "spatial"))
            && serves(&mut index.parts.iter().map(IndexPart::text))
    };
    if table.indexes.iter().filter(is_cover).any(|index| !index.partial)
        || table.unique_keys().any(|key| serves(&mut key.columns.into_iter()))
        || table
            .rails()
            .exclusion_constraints
            .iter()
            .any(|x| x.predicate.is_none() && serves(&mut words(&x.expression)))
        || table.rails().partitions.iter().flat_map(|partition| &partition.indexes).any(|index| is_cover(&index))
    {
        return None;
    }
    let is_partly = table.indexes.iter().any(|index| is_cover(&index));
    let columns: Vec<String> = type_column.into_iter().chain(columns).cloned().collect();
    let (lack, scans) = if is_partly { ("has only a partial index", "may scan") } else { ("has no index", "scans") };
    let message = format!("{what} {} {lack}. {why} {scans} the whole table.", own.columns(&columns));
    let found = finding(RULE, Subject::columns(table, &columns), message)
        .certainty(Certainty::certain_if(!is_partly && own.is_whole));
    Some(found.at(own.at_column(&columns[columns.len() - 1])).fix(add_index::plain(own, &columns)))
}
