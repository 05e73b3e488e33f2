//! `SET NOT NULL`, for which PostgreSQL reads every row, unless a valid check proves that none is null.

use super::ruby;
use super::situation::Altered;
use crate::catalog::{Change, Constraint, Rule, postgres_identifier};
use crate::document::RiskKind;
use crate::migrations::risk::Finding;
use crate::sql::{Condition, Dialect};
use crate::text::{mentions, ruby_string, ruby_symbol};

const BACKFILL_FIRST: &str = "First give the nulls their value, in batches and in an earlier migration. ";

pub(super) fn check(altered: &Altered) -> Option<Finding> {
    let Change::SetNotNull { column, not_null: true } = altered.change else { return None };
    if !needs_scan(altered, column) {
        return None;
    }
    let work = format!("PostgreSQL reads all of {} to see that {column} is never null.", altered.name());
    let backfill = if altered.has_just_written() { BACKFILL_FIRST } else { "" };
    Some(altered.blocking(RiskKind::BlockingValidation, &work, format!("{backfill}{}", fix(altered, column))))
}

pub(super) fn needs_scan(altered: &Altered, column: &str) -> bool {
    let is_nullable = altered.column(column).is_some_and(|column| !column.not_null);
    is_nullable
        && !altered.table.primary_key().iter().any(|key| key == column)
        && proofs(altered, column).all(|check| check.not_valid)
}

/// The checks that say, in so many words, that a column is not null.
fn proofs<'a>(altered: &'a Altered, column: &'a str) -> impl Iterator<Item = &'a Constraint> {
    altered.table.constraints.items().filter(move |constraint| match &constraint.rule {
        Rule::Check { expression, .. } if mentions(expression, column) => {
            Condition::of(expression, Dialect::Postgres).states_not_null(column)
        }
        _ => false,
    })
}

fn fix(altered: &Altered, column: &str) -> String {
    let table = altered.symbol();
    let set = format!("change_column_null {table}, {}, false", ruby_symbol(column));
    if let Some(unvalidated) = proofs(altered, column).next() {
        let name = ruby_string(&altered.table.name_of(unvalidated));
        return format!(
            "In a migration of its own, write `validate_check_constraint {table}, name: {name}` before `{set}`."
        );
    }
    let name = format!("{}_{column}_null", altered.name().name);
    let name = postgres_identifier(&name);
    let [add, validate] =
        ruby::check_in_two_steps(&table, &format!("{} IS NOT NULL", Dialect::Postgres.quote(column)), name);
    let remove = format!("remove_check_constraint {table}, name: {}", ruby_string(name));
    format!("Write `{add}`. Then, in a later migration, `{validate}`, `{set}` and `{remove}`.")
}

#[cfg(test)]
mod tests {
    use insta::assert_snapshot;

    use crate::migrations::risks::testing::POSTGRESQL;

    const SET: &str = "change_column_null :orders, :total, false";

    fn after_check(expression: &str) -> String {
        format!(
            "add_check_constraint :orders, '{expression}', name: 'c', validate: false \
             >> validate_check_constraint :orders, name: 'c'\n{SET}"
        )
    }

    #[test]
    fn it_reads_every_row() {
        assert_snapshot!(POSTGRESQL.risks(SET), @r#"
        blocking_validation: PostgreSQL reads all of orders to see that total is never null. Meanwhile it blocks reads and writes of orders.
        fix: Write `add_check_constraint :orders, '"total" IS NOT NULL', name: "orders_total_null", validate: false`. Then, in a later migration, `validate_check_constraint :orders, name: "orders_total_null"`, `change_column_null :orders, :total, false` and `remove_check_constraint :orders, name: "orders_total_null"`.
        rejected_rows: This fails if orders has a row whose total is null.
        fix: Look for such rows in production, and mend or delete them first.
        "#);
    }

    #[test]
    fn the_fix_keeps_the_value_for_the_nulls() {
        assert!(POSTGRESQL.risks(&format!("{SET}, 0")).contains("fix: First give the nulls their value"));
    }

    #[test]
    fn a_valid_check_proves_it() {
        POSTGRESQL.is_safe(&after_check("total IS NOT NULL AND total > 0"));
    }

    #[test]
    fn a_check_that_lets_null_in_proves_nothing() {
        assert!(POSTGRESQL.risks(&after_check("total > 0")).contains("blocking_validation"));
    }

    #[test]
    fn allowing_null_is_safe() {
        POSTGRESQL.is_safe("change_column_null :orders, :total, true");
    }
}
