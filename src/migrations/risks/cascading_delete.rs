//! A table that Rails copies on SQLite while foreign keys are on. Dropping the original fires their `ON DELETE`.

use itertools::Itertools;

use super::contents::Values;
use super::copying::Copying;
use super::situation::Situation;
use crate::app::Version;
use crate::catalog::{Action, Change, ForeignKey, Relation};
use crate::document::{Action as OnDelete, RiskKind};
use crate::migrations::risk::Finding;
use crate::text::first_few;

/// From this Rails, a connection to SQLite has foreign keys on.
const ENFORCES_KEYS: Version = Version(5, 1);
/// A message names no more than this of the tables that lose rows, and of the columns that lose values.
const NAMED: usize = 5;

pub(super) fn check(action: &Action, situation: &Situation) -> Option<Finding> {
    let Action::AlterTable(alter) = action else { return None };
    if !matches!(alter.alterations.first()?.change, Change::Recreate) || !has_keys_on(situation) {
        return None;
    }
    let table = situation.catalog.table(&alter.table).filter(|table| situation.may_have_rows(&table.name))?;
    // The first copy has no foreign keys, so the table's own rows are safe.
    let keys = situation.catalog.keys_to(&table.name).filter(|(referrer, _)| referrer.name != table.name);
    let keys = keys.filter(|(referrer, key)| may_refer(referrer, key, situation)).collect_vec();
    let with = |actions: &[OnDelete]| {
        keys.iter().filter(|(_, key)| key.on_delete.is_some_and(|own| actions.contains(&own))).collect_vec()
    };
    let emptied = with(&[OnDelete::Cascade]).into_iter().map(|(referrer, _)| referrer.name.to_string());
    let cleared = with(&[OnDelete::SetNull, OnDelete::SetDefault])
        .into_iter()
        .flat_map(|(referrer, key)| key.columns.iter().map(|column| format!("{}.{column}", referrer.name)));
    let losses = [
        listed(emptied).map(|tables| format!("deletes every row of {tables} that refers to it")),
        listed(cleared).map(|columns| format!("clears {columns}")),
    ];
    let losses = losses.into_iter().flatten().join(", and ");
    if losses.is_empty() {
        return None;
    }
    let message = format!(
        "To make this change on SQLite, Rails copies {} and drops the original, with foreign keys on. That {losses}.",
        table.name
    );
    Some(Finding { kind: RiskKind::CascadingDelete, message, fix: Some(fix(situation.copying).into()) })
}

fn has_keys_on(situation: &Situation) -> bool {
    situation.context.running >= ENFORCES_KEYS
        && situation.catalog.checks_foreign_keys()
        && (situation.is_in_transaction || situation.copying == Copying::TransactionFirst)
}

fn may_refer(referrer: &Relation, key: &ForeignKey, situation: &Situation) -> bool {
    let is_still_null = |column: &String| {
        situation.earlier.contents.new_column(&referrer.name, column).is_some_and(|new| new.values == Values::Null)
    };
    situation.may_have_rows(&referrer.name) && !key.columns.iter().any(is_still_null)
}

pub(super) fn listed(names: impl Iterator<Item = String>) -> Option<String> {
    first_few(names.sorted().dedup(), NAMED)
}

fn fix(copying: Copying) -> &'static str {
    match copying {
        Copying::KeysOffFirst => {
            "Put `disable_ddl_transaction!` at the top of the class, and use no `transaction` block, so that Rails can \
             turn foreign keys off."
        }
        Copying::TransactionFirst => {
            "Put `disable_ddl_transaction!` at the top of the class. Write `up` and `down`, and in each put the change in a \
             `disable_referential_integrity` block."
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::migrations::risks::testing::SQLITE;

    #[test]
    fn it_names_what_is_lost() {
        let risks = SQLITE.risks(
            "add_foreign_key :orders, :customers, on_delete: :cascade
             create_table(:notes) { |t| t.references :customer, foreign_key: { on_delete: :nullify } }
             execute 'INSERT INTO notes (customer_id) SELECT id FROM customers'
             change_column_default :customers, :name, 'x'",
        );
        insta::assert_snapshot!(risks, @"
        cascading_delete: To make this change on SQLite, Rails copies customers and drops the original, with foreign keys on. That deletes every row of orders that refers to it, and clears notes.customer_id.
        fix: Put `disable_ddl_transaction!` at the top of the class, and use no `transaction` block, so that Rails can turn foreign keys off.
        ");
    }
}
