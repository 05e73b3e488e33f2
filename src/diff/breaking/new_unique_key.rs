//! A new or stricter unique key, which rows that are valid today may break.

use super::changed_table::ChangedTable;
use super::lost_deferral;
use crate::diff::change::Action;
use crate::diff::difference::Difference;
use crate::diff::field::Field;
use crate::diff::item::Entity;
use crate::diff::rows::Refusal;

/// A change to one of these can make a key refuse rows that it allowed.
const TIGHTENING_FIELDS: [Field; 7] = [
    Field::Columns,
    Field::Unique,
    Field::Where,
    Field::Length,
    Field::Collation,
    Field::NullsNotDistinct,
    Field::Deferrable,
];

pub(super) fn check(difference: &Difference, table: &ChangedTable) -> Option<String> {
    let Entity::UniqueKey(key) = &difference.items.target.as_ref()?.entity else { return None };
    let is_new = difference.action() == Action::Added
        || TIGHTENING_FIELDS.into_iter().any(|field| difference.has_changed(field));
    if !is_new {
        return None;
    }
    Some(match table.refusal_by(key)? {
        Refusal::Duplicates => "Existing rows, and writes by running code, may not be unique.".into(),
        Refusal::PassingDuplicates => lost_deferral::REASON.into(),
    })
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

    #[test]
    fn a_key_that_is_no_longer_deferred() {
        let base = App::table("t.integer :a; t.unique_constraint [:a], name: 'k', deferrable: :deferred");
        let target = App::table("t.integer :a; t.unique_constraint [:a], name: 'k'");
        assert_snapshot!(breaking(&base, &target), @"
        Breaking
          ~ index things.k
              deferrable: deferred → (none)
              It is checked sooner, so running code that breaks it inside a transaction fails.

        1 change, 1 breaking.
        ");
    }

    fn one_pinned(default: bool) -> App {
        App::table(&format!(
            "t.text :a; t.boolean :pinned, default: {default}; t.index :a, unique: true, where: 'pinned'"
        ))
    }

    #[test]
    fn a_predicate_on_a_new_flag_that_no_row_has() {
        not_breaking(&App::table("t.text :a"), &one_pinned(false));
    }

    #[test]
    fn a_predicate_on_a_new_flag_that_every_row_has() {
        assert!(breaking(&App::table("t.text :a"), &one_pinned(true)).contains("may not be unique"));
    }

    #[test]
    fn nulls_not_distinct_beside_a_plain_key_breaks_only_where_there_can_be_nulls() {
        let keys = "t.text :a; t.text :b, null: false; t.index :a, unique: true; t.index :b, unique: true";
        let second = |on| format!("{keys}; t.index :{on}, name: 'k', unique: true, nulls_not_distinct: true");
        assert!(breaking(&App::table(keys), &App::table(&second("a"))).contains("may not be unique"));
        not_breaking(&App::table(keys), &App::table(&second("b")));
    }
}
