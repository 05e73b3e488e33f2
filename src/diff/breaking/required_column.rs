//! A new NOT NULL column that has no value for some rows.

use super::changed_table::ChangedTable;
use crate::diff::difference::Difference;

pub(super) fn check(difference: &Difference, table: &ChangedTable) -> Option<String> {
    let column = difference.added_column()?;
    if !column.nullable && table.columns.may_generate_null(column) {
        return Some("It is NOT NULL, and its expression can give null.".into());
    }
    column.is_required().then(|| "It is required and has no default, so inserts by running code fail.".into())
}

#[cfg(test)]
mod tests {
    use insta::assert_snapshot;

    use crate::testing::{App, breaking, not_breaking};

    #[test]
    fn not_null_without_a_default() {
        let base = App::table("");
        let target = App::table("t.text :a, null: false");
        assert_snapshot!(breaking(&base, &target), @"
        Breaking
          + column things.a: text, not null
              It is required and has no default, so inserts by running code fail.

        1 change, 1 breaking.
        ");
    }

    #[test]
    fn not_null_with_a_default() {
        let base = App::table("");
        let target = App::table("t.text :a, null: false, default: ''");
        not_breaking(&base, &target);
    }

    #[test]
    fn a_column_that_may_be_null() {
        let base = App::table("");
        let target = App::table("t.text :a");
        not_breaking(&base, &target);
    }
}
