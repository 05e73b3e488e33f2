//! A check that PostgreSQL validates as it adds it.

use super::ruby;
use super::situation::Altered;
use crate::catalog::{Change, Rule};
use crate::document::RiskKind;
use crate::migrations::risk::Finding;

pub(super) fn check(altered: &Altered) -> Option<Finding> {
    let Change::AddConstraint(constraint) = altered.change else { return None };
    let Rule::Check { expression, .. } = &constraint.rule else { return None };
    if constraint.not_valid || constraint.not_enforced {
        return None;
    }
    let [add, validate] = ruby::check_in_two_steps(&altered.symbol(), expression, &altered.table.name_of(constraint));
    let work = format!("PostgreSQL reads all of {} to validate the check.", altered.name());
    let fix = format!("Write `{add}`. Then, in a later migration, `{validate}`.");
    Some(altered.blocking(RiskKind::BlockingValidation, &work, fix))
}

#[cfg(test)]
mod tests {
    use insta::assert_snapshot;

    use crate::migrations::risks::testing::POSTGRESQL;

    #[test]
    fn it_blocks_reads_and_writes() {
        assert_snapshot!(POSTGRESQL.risks("add_check_constraint :orders, 'total > 0', name: 'paid'"), @r#"
        blocking_validation: PostgreSQL reads all of orders to validate the check. Meanwhile it blocks reads and writes of orders.
        fix: Write `add_check_constraint :orders, "total > 0", name: "paid", validate: false`. Then, in a later migration, `validate_check_constraint :orders, name: "paid"`.
        rejected_rows: This fails if orders has a row that the check refuses.
        fix: Look for such rows in production, and mend or delete them first.
        "#);
    }

    #[test]
    fn without_validation_it_is_safe() {
        POSTGRESQL.is_safe("add_check_constraint :orders, 'total > 0', validate: false");
    }
}
