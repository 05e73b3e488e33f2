//! A column that does not allow null has lost its default.

use super::changed_table::ChangedTable;
use crate::diff::difference::Difference;
use crate::diff::rows::Nulls;

pub(super) fn check(difference: &Difference, table: &ChangedTable) -> Option<String> {
    let columns = difference.changed_column()?;
    let refuses_null = table.columns.nulls(&columns.target.name).target != Nulls::Allowed;
    let is_newly_required = refuses_null && columns.base.fills_itself() && !columns.target.fills_itself();
    is_newly_required.then(|| "It has lost its default, so inserts that leave it out fail.".into())
}

#[cfg(test)]
mod tests {
    use insta::assert_snapshot;

    use crate::testing::{App, breaking, not_breaking};

    #[test]
    fn a_column_that_is_not_null() {
        let base = App::table("t.integer :a, null: false, default: 0");
        let target = App::table("t.integer :a, null: false");
        assert_snapshot!(breaking(&base, &target), @"
        Breaking
          ~ column things.a
              default: 0 → (none)
              It has lost its default, so inserts that leave it out fail.

        1 change, 1 breaking.
        ");
    }

    #[test]
    fn a_column_that_may_be_null() {
        let base = App::table("t.integer :a, default: 0");
        let target = App::table("t.integer :a");
        not_breaking(&base, &target);
    }
}
