//! A column no longer allows null.

use super::changed_table::ChangedTable;
use crate::diff::difference::Difference;

pub(super) fn check(difference: &Difference, _: &ChangedTable) -> Option<String> {
    let columns = difference.changed_column()?;
    let now_refuses_null = columns.base.nullable && !columns.target.nullable;
    now_refuses_null.then(|| "Existing nulls, and running code that writes null, fail.".into())
}

#[cfg(test)]
mod tests {
    use insta::assert_snapshot;

    use crate::testing::{App, breaking, not_breaking};

    #[test]
    fn a_column_that_becomes_not_null() {
        let base = App::table("t.text :a");
        let target = App::table("t.text :a, null: false");
        assert_snapshot!(breaking(&base, &target), @"
        Breaking
          ~ column things.a
              not null: false → true
              Existing nulls, and running code that writes null, fail.

        1 change, 1 breaking.
        ");
    }

    #[test]
    fn a_column_that_comes_to_allow_null() {
        let base = App::table("t.text :a, null: false");
        let target = App::table("t.text :a");
        not_breaking(&base, &target);
    }
}
