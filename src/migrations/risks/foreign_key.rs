//! A foreign key that PostgreSQL validates as it adds it.

use super::contents::Values;
use super::ruby;
use super::situation::Altered;
use crate::catalog::{Change, Constraint, ForeignKey, Rule};
use crate::document::RiskKind;
use crate::migrations::risk::Finding;

pub(super) fn check(altered: &Altered) -> Option<Finding> {
    let Change::AddConstraint(constraint) = altered.change else { return None };
    let Rule::ForeignKey(key) = &constraint.rule else { return None };
    if constraint.not_valid || constraint.not_enforced || is_part_of_empty_column(altered, constraint, key) {
        return None;
    }
    let (table, context) = (altered.name(), altered.situation.context);
    let first = match &key.columns[..] {
        [column] if altered.has_just_added(column) => "Give the reference no foreign key, and write",
        _ => "Write",
    };
    let fix = format!(
        "{first} `{}, validate: false`. Then, in a later migration, `validate_foreign_key {}`.",
        ruby::add_foreign_key(table, constraint, key, context),
        ruby::key_arguments(table, key, context)
    );
    let work = format!("PostgreSQL reads all of {table} to validate the foreign key to {}.", key.table);
    Some(altered.blocking(RiskKind::BlockingValidation, &work, fix))
}

/// PostgreSQL skips the rows for `ADD COLUMN … REFERENCES`. Rails adds a reference's key apart, and names it.
fn is_part_of_empty_column(altered: &Altered, constraint: &Constraint, key: &ForeignKey) -> bool {
    let is_empty = |column: &String| altered.has_just_added(column) && altered.values(column) == Some(Values::Null);
    constraint.name.is_none() && key.columns.iter().all(is_empty)
}

#[cfg(test)]
mod tests {
    use insta::assert_snapshot;

    use crate::migrations::risks::testing::POSTGRESQL;

    #[test]
    fn it_blocks_writes_to_both_tables() {
        assert_snapshot!(POSTGRESQL.risks("add_foreign_key :orders, :customers, on_delete: :cascade"), @r"
        blocking_validation: PostgreSQL reads all of orders to validate the foreign key to customers. Meanwhile it blocks writes to customers and orders.
        fix: Write `add_foreign_key :orders, :customers, column: :customer_id, on_delete: :cascade, validate: false`. Then, in a later migration, `validate_foreign_key :orders, :customers, column: :customer_id`.
        rejected_rows: This fails if orders has a row whose customer_id is not in customers.
        fix: Look for such rows in production, and mend or delete them first.
        ");
    }

    #[test]
    fn a_new_reference_is_validated_too() {
        assert_snapshot!(POSTGRESQL.risks("add_reference :customers, :order, index: false, foreign_key: true"), @r"
        blocking_validation: PostgreSQL reads all of customers to validate the foreign key to orders. Meanwhile it blocks reads and writes of customers, and writes to orders.
        fix: Give the reference no foreign key, and write `add_foreign_key :customers, :orders, column: :order_id, validate: false`. Then, in a later migration, `validate_foreign_key :customers, :orders, column: :order_id`.
        ");
    }

    #[test]
    fn without_validation_it_is_safe() {
        POSTGRESQL.is_safe("add_foreign_key :orders, :customers, validate: false");
    }

    #[test]
    fn a_new_table_has_no_rows_to_validate() {
        POSTGRESQL.is_safe("create_table(:notes) { |t| t.references :order, :customer, foreign_key: true }");
    }
}
