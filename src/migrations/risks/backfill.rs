//! Rows that are written while the transaction holds the locks of a schema change.

use super::ruby::IN_BATCHES;
use super::situation::Situation;
use crate::document::RiskKind;
use crate::migrations::risk::Finding;
use crate::sql::Name;

pub(super) fn check(table: Option<&Name>, situation: &Situation) -> Option<Finding> {
    let locks = &situation.earlier.locks;
    if locks.is_empty() {
        return None;
    }
    let rows = table.map_or("rows".into(), |table| format!("rows of {table}"));
    let message = format!(
        "This writes {rows} while the transaction holds the locks of its schema changes. Meanwhile it blocks {locks}."
    );
    Some(Finding { kind: RiskKind::BlockingBackfill, message, fix: Some(format!("Write the {rows} {IN_BATCHES}.")) })
}

#[cfg(test)]
mod tests {
    use insta::assert_snapshot;

    use crate::migrations::risks::testing::{MYSQL, POSTGRESQL, SQLITE};

    const ADD: &str = "add_column :orders, :rank, :integer";
    const FILL: &str = "execute 'UPDATE orders SET rank = 1'";

    #[test]
    fn after_a_new_column() {
        assert_snapshot!(POSTGRESQL.risks(&format!("{ADD}\n{FILL}")), @r"
        blocking_backfill: This writes rows of orders while the transaction holds the locks of its schema changes. Meanwhile it blocks reads and writes of orders.
        fix: Write the rows of orders in batches, in a later migration with `disable_ddl_transaction!`.
        ");
    }

    #[test]
    fn a_new_table_locks_those_that_it_refers_to() {
        let migration = "create_table(:notes) { |t| t.references :order, :customer, foreign_key: true }
                         execute 'INSERT INTO notes (order_id) SELECT id FROM orders'";
        assert_snapshot!(POSTGRESQL.risks(migration), @r"
        blocking_backfill: This writes rows of notes while the transaction holds the locks of its schema changes. Meanwhile it blocks writes to customers and orders.
        fix: Write the rows of notes in batches, in a later migration with `disable_ddl_transaction!`.
        ");
    }

    #[test]
    fn a_renamed_table_is_named_once_and_as_others_know_it() {
        let migration = format!(
            "{ADD}\nrename_table :orders, :sales\nremove_column :sales, :total\nexecute 'UPDATE sales SET rank = 1'"
        );
        assert!(POSTGRESQL.risks(&migration).contains("it blocks reads and writes of orders."));
    }

    #[test]
    fn a_few_listed_rows_are_no_backfill() {
        POSTGRESQL.is_safe(&format!("{ADD}\nOrder.insert_all([{{ rank: 1 }}, {{ rank: 2 }}])"));
    }

    #[test]
    fn in_a_later_migration() {
        POSTGRESQL.is_safe(&format!("{ADD} >> {FILL}"));
    }

    #[test]
    fn before_the_schema_change() {
        POSTGRESQL.is_safe(&format!("execute 'UPDATE orders SET total = 1'\n{ADD}"));
    }

    #[test]
    fn other_databases_hold_no_such_lock() {
        MYSQL.is_safe(&format!("{ADD}\n{FILL}"));
        SQLITE.is_safe(&format!("{ADD}\n{FILL}"));
    }
}
