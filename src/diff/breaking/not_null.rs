//! A column no longer allows null.

use super::changed_table::ChangedTable;
use crate::diff::difference::Difference;
use crate::diff::rows::Nulls;

pub(super) fn check(difference: &Difference, table: &ChangedTable) -> Option<String> {
    let columns = difference.changed_column().filter(|columns| columns.base.nullable && !columns.target.nullable)?;
    let may_have_nulls = match columns.target.generated {
        Some(_) => table.columns.may_generate_null(columns.target),
        None => true,
    };
    let was_refused = table.columns.nulls(&columns.base.name).base == Nulls::Refused;
    (may_have_nulls && !was_refused).then(|| "Existing nulls, and running code that writes null, fail.".into())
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

    #[test]
    fn after_a_validated_check() {
        let base = App::table("t.text :a; t.check_constraint 'a IS NOT NULL', name: 'k'");
        not_breaking(&base, &App::table("t.text :a, null: false"));
    }

    #[test]
    fn after_a_check_that_is_not_validated() {
        let base = App::table("t.text :a; t.check_constraint 'a IS NOT NULL', name: 'k', validate: false");
        assert!(breaking(&base, &App::table("t.text :a, null: false")).contains("Existing nulls"));
    }
}
