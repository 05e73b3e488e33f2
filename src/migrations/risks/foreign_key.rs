//! A foreign key that PostgreSQL validates as it adds it.

use super::contents::Values;
use super::ruby;
use super::situation::Altered;
use crate::catalog::{Change, Constraint, ForeignKey, Relation, Rule};
use crate::document::RiskKind;
use crate::migrations::risk::Finding;
use crate::sql::Name;

pub(super) fn check(altered: &Altered) -> Option<Finding> {
    let Change::AddConstraint(constraint) = altered.change else { return None };
    let Rule::ForeignKey(key) = &constraint.rule else { return None };
    let reads_no_rows =
        is_part_of_empty_column(altered, constraint, key) || is_on_every_partition(altered, constraint, key);
    if constraint.not_valid || constraint.not_enforced || reads_no_rows {
        return None;
    }
    let fix = if altered.table.options.partition_by.is_some() {
        fix_for_partitions(altered, constraint, key)
    } else if matches!(&key.columns[..], [column] if altered.has_just_added(column)) {
        format!(
            "Give the reference no foreign key, and write {}",
            in_two_steps(altered, altered.name(), constraint, key)
        )
    } else {
        format!("Write {}", in_two_steps(altered, altered.name(), constraint, key))
    };
    let work = format!("PostgreSQL reads all of {} to validate the foreign key to {}.", altered.name(), key.table);
    Some(altered.blocking(RiskKind::BlockingValidation, &work, fix))
}

fn in_two_steps(altered: &Altered, table: &Name, constraint: &Constraint, key: &ForeignKey) -> String {
    let context = altered.situation.context;
    format!(
        "`{}, validate: false`. Then, in a later migration, `validate_foreign_key {}`.",
        ruby::add_foreign_key(table, constraint, key, context),
        ruby::key_arguments(table, key, context)
    )
}

/// A partitioned table allows no `NOT VALID` before PostgreSQL 18, but takes over the keys that its partitions have.
fn fix_for_partitions(altered: &Altered, constraint: &Constraint, key: &ForeignKey) -> String {
    let first = "Add it to each partition first, so that this statement only attaches those.";
    // schema.rb may not show them.
    let Some(lacking) = partition_without(altered, constraint, key) else { return first.into() };
    let unnamed = Constraint { name: None, ..constraint.clone() };
    format!("{first} For each, write the like of {}", in_two_steps(altered, &lacking.name, &unnamed, key))
}

/// And validated there.
pub(super) fn is_on_every_partition(altered: &Altered, constraint: &Constraint, key: &ForeignKey) -> bool {
    altered.table.options.partition_by.is_some()
        && altered.situation.catalog.partitions(altered.table).next().is_some()
        && partition_without(altered, constraint, key).is_none()
}

fn partition_without<'a>(altered: &Altered<'a>, constraint: &Constraint, key: &ForeignKey) -> Option<&'a Relation> {
    let situation = altered.situation;
    let is_same = |(own, its_key): (&Constraint, &ForeignKey)| {
        !own.not_valid
            && own.deferrable == constraint.deferrable
            && its_key.table == situation.catalog.full_name(&key.table)
            && (&its_key.columns, its_key.on_delete, its_key.on_update) == (&key.columns, key.on_delete, key.on_update)
    };
    let mut partitions = situation.catalog.partitions(altered.table);
    partitions.find(|one| situation.table_in_use(&one.name).is_some() && !one.foreign_keys().any(is_same))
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
