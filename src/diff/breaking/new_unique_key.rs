//! A new or stricter unique key, which rows that are valid today may break.

use super::changed_table::ChangedTable;
use crate::diff::change::Action;
use crate::diff::difference::Difference;
use crate::diff::field::Field;
use crate::diff::item::{Entity, Value};

/// A change to one of these can make a key refuse rows that it allowed.
const TIGHTENING_FIELDS: [Field; 5] =
    [Field::Columns, Field::Unique, Field::Where, Field::Length, Field::NullsNotDistinct];

pub(super) fn check(difference: &Difference, table: &ChangedTable) -> Option<String> {
    let key = difference.items.target.as_ref()?;
    let Entity::UniqueKey(parts) = &key.entity else { return None };
    let is_new = difference.action() == Action::Added
        || TIGHTENING_FIELDS.into_iter().any(|field| difference.has_changed(field));
    // A new column is null in every row, and nulls do not collide.
    let is_on_filled_columns = parts.iter().all(|part| table.filled_columns.any_in(part));
    if !is_new || !is_on_filled_columns {
        return None;
    }
    let now_counts_nulls =
        difference.has_changed(Field::NullsNotDistinct) && key.get(Field::NullsNotDistinct) == Some(&Value::Flag(true));
    let rows_are_unique_already = table.base.is_unique(parts) && !now_counts_nulls;
    (!rows_are_unique_already).then(|| "Existing rows, and writes by running code, may not be unique.".into())
}

#[cfg(test)]
mod tests {
    use insta::assert_snapshot;

    use crate::testing::{App, breaking, not_breaking};

    #[test]
    fn an_existing_column() {
        let base = App::table("t.text :a");
        let target = App::table("t.text :a, index: { unique: true }");
        assert_snapshot!(breaking(&base, &target), @"
        Breaking
          + index things.index_things_on_a: (a), unique
              Existing rows, and writes by running code, may not be unique.

        1 change, 1 breaking.
        ");
    }

    #[test]
    fn a_new_column_with_one_default() {
        let base = App::sql("CREATE TABLE t (a int);");
        let target = App::sql("CREATE TABLE t (a int, b text DEFAULT '', CONSTRAINT k UNIQUE (b));");
        assert_snapshot!(breaking(&base, &target), @"
        Breaking
          + index t.k: (b), unique, constraint
              Existing rows, and writes by running code, may not be unique.

        Changes
          + column t.b: text, default ''

        2 changes, 1 breaking.
        ");
    }

    #[test]
    fn nulls_that_are_no_longer_distinct() {
        let base = App::sql("CREATE TABLE t (a int, CONSTRAINT k UNIQUE (a));");
        let target = App::sql("CREATE TABLE t (a int, CONSTRAINT k UNIQUE NULLS NOT DISTINCT (a));");
        assert_snapshot!(breaking(&base, &target), @"
        Breaking
          ~ index t.k
              nulls not distinct: false → true
              Existing rows, and writes by running code, may not be unique.

        1 change, 1 breaking.
        ");
    }

    #[test]
    fn a_new_column_without_a_default() {
        let base = App::table("t.text :a");
        let target = App::table("t.text :a; t.text :b, index: { unique: true }");
        not_breaking(&base, &target);
    }

    #[test]
    fn more_columns_than_an_old_key() {
        let base = App::sql("CREATE TABLE t (a int, b int, CONSTRAINT k UNIQUE (a));");
        let target = App::sql("CREATE TABLE t (a int, b int, CONSTRAINT k UNIQUE (a, b));");
        not_breaking(&base, &target);
    }
}
