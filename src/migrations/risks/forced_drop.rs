//! `create_table` with `force:`, which drops the table that has the name.

use super::ruby;
use super::situation::Situation;
use crate::catalog::{Existing, NewTable};
use crate::document::RiskKind;
use crate::migrations::risk::Finding;

pub(super) fn check(new: &NewTable, situation: &Situation) -> Option<Finding> {
    let Existing::Dropped { .. } = new.existing else { return None };
    let table = &situation.table_in_use(&new.name)?.name;
    let message = format!("`force:` drops the table {table}, which is there already, with all its rows.");
    let fix = format!(
        "Leave `force:` out, and change the table that is there. If its rows are meant to go, write `drop_table {}` first.",
        ruby::table(table, situation.context)
    );
    Some(Finding { kind: RiskKind::ForcedDrop, message, fix: Some(fix) })
}

#[cfg(test)]
mod tests {
    use insta::assert_snapshot;

    use crate::migrations::risks::testing::{POSTGRESQL, SQLITE};

    #[test]
    fn it_drops_the_rows_on_any_database() {
        assert_snapshot!(SQLITE.risks("create_table :orders, force: :cascade"), @r"
        forced_drop: `force:` drops the table orders, which is there already, with all its rows.
        fix: Leave `force:` out, and change the table that is there. If its rows are meant to go, write `drop_table :orders` first.
        ");
    }

    #[test]
    fn with_no_such_table_it_drops_nothing() {
        POSTGRESQL.is_safe("create_table :notes, force: true");
    }
}
