//! The tables that `TRUNCATE … CASCADE` empties without naming them, and what is no risk on a truncated table.

use super::cascading_delete::listed;
use super::contents::Emptied;
use super::situation::{Altered, Situation};
use crate::document::RiskKind;
use crate::migrations::risk::Finding;
use crate::migrations::step::Truncation;

pub(super) fn check(truncation: &Truncation, situation: &Situation) -> Option<Finding> {
    let losing = truncation.cascaded.iter().filter(|table| situation.may_have_rows(table));
    let tables = listed(losing.map(ToString::to_string))?;
    let message = format!("With `CASCADE`, this also deletes every row of {tables}, even those that refer to nothing.");
    let fix =
        "Use `DELETE`, which heeds each foreign key's `on_delete:`. Or name every table that is meant to be emptied.";
    Some(Finding { kind: RiskKind::CascadingDelete, message, fix: Some(fix.into()) })
}

/// No work on a truncated table takes long.
pub(super) fn still_holds(finding: &Finding, altered: &Altered) -> bool {
    let goes_through_rows =
        matches!(finding.kind, RiskKind::BlockingIndex | RiskKind::BlockingValidation | RiskKind::TableRewrite);
    !goes_through_rows || altered.situation.earlier.contents.emptied(altered.name()) != Some(Emptied::Truncated)
}

#[cfg(test)]
mod tests {
    use crate::migrations::risks::testing::POSTGRESQL;

    #[test]
    fn cascade_goes_on_through_each_table_that_it_reaches() {
        let risks = POSTGRESQL.risks(
            "add_foreign_key :orders, :customers, on_delete: :nullify, validate: false
             create_table(:notes) { |t| t.references :order, foreign_key: true }
             create_table(:drafts) { |t| t.references :order, foreign_key: true }
             >> execute 'INSERT INTO notes (order_id) SELECT id FROM orders'
             execute 'TRUNCATE customers CASCADE'",
        );
        insta::assert_snapshot!(risks, @"
        cascading_delete: With `CASCADE`, this also deletes every row of notes and orders, even those that refer to nothing.
        fix: Use `DELETE`, which heeds each foreign key's `on_delete:`. Or name every table that is meant to be emptied.
        ");
    }

    #[test]
    fn a_table_that_may_not_be_truncated_keeps_its_risks() {
        let risks = POSTGRESQL.risks("truncate :orders if ENV['RESET']\nadd_index :orders, :state");
        assert!(risks.contains("blocking_index"), "{risks}");
    }

    #[test]
    fn json_is_a_risk_for_the_rows_to_come() {
        assert!(POSTGRESQL.risks("truncate :orders\nadd_column :orders, :extras, :json").contains("json_column"));
    }
}
