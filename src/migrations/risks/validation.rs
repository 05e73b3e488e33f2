//! Validating a constraint blocks nothing, unless an earlier step of the transaction holds a lock.

use super::ruby;
use super::situation::Altered;
use crate::catalog::{Change, Rule};
use crate::document::RiskKind;
use crate::migrations::risk::Finding;
use crate::text::ruby_string;

pub(super) fn check(altered: &Altered) -> Option<Finding> {
    let Change::ValidateConstraint(name) = altered.change else { return None };
    let constraint = altered.table.constraint(name).filter(|constraint| constraint.not_valid)?;
    if altered.situation.earlier.locks.is_empty() {
        return None;
    }
    let table = altered.name();
    let (what, statement) = match &constraint.rule {
        Rule::ForeignKey(key) => (
            format!("the foreign key to {}", key.table),
            format!("validate_foreign_key {}", ruby::key_arguments(table, key, altered.situation.context)),
        ),
        _ => (
            format!("the check {name}"),
            format!("validate_check_constraint {}, name: {}", altered.symbol(), ruby_string(name)),
        ),
    };
    let work =
        format!("PostgreSQL reads all of {table} to validate {what}, while the transaction holds its earlier locks.");
    Some(altered.blocking(
        RiskKind::BlockingValidation,
        &work,
        format!("Move `{statement}` to a migration of its own."),
    ))
}

#[cfg(test)]
mod tests {
    use insta::assert_snapshot;

    use crate::migrations::risks::testing::POSTGRESQL;

    const ADD: &str = "add_foreign_key :orders, :customers, validate: false";
    const VALIDATE: &str = "validate_foreign_key :orders, :customers";

    #[test]
    fn in_the_transaction_that_added_the_key() {
        assert_snapshot!(POSTGRESQL.risks(&format!("{ADD}\n{VALIDATE}")), @r"
        blocking_validation: PostgreSQL reads all of orders to validate the foreign key to customers, while the transaction holds its earlier locks. Meanwhile it blocks writes to customers and orders.
        fix: Move `validate_foreign_key :orders, :customers, column: :customer_id` to a migration of its own.
        ");
    }

    #[test]
    fn in_a_later_migration() {
        POSTGRESQL.is_safe(&format!("{ADD} >> {VALIDATE}"));
    }

    #[test]
    fn without_a_transaction() {
        POSTGRESQL.is_safe(&format!("disable_ddl_transaction!\n{ADD}\n{VALIDATE}"));
    }

    #[test]
    fn a_lock_on_a_new_table_blocks_nobody() {
        POSTGRESQL.is_safe(&format!("{ADD} >> create_table :notes\nadd_column :notes, :body, :text\n{VALIDATE}"));
    }
}
