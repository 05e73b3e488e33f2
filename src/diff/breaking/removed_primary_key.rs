//! A table has lost its primary key.

use super::changed_table::ChangedTable;
use crate::diff::change::{Action, Object};
use crate::diff::difference::Difference;

pub(super) fn check(difference: &Difference, _: &ChangedTable) -> Option<String> {
    let is_removed = difference.object() == Object::PrimaryKey && difference.action() == Action::Removed;
    is_removed.then(|| "Running code finds rows by it.".into())
}

#[cfg(test)]
mod tests {
    use insta::assert_snapshot;

    use crate::testing::{App, breaking, not_breaking};

    #[test]
    fn a_primary_key() {
        let base = App::sql("CREATE TABLE t (id int PRIMARY KEY);");
        let target = App::sql("CREATE TABLE t (id int NOT NULL);");
        assert_snapshot!(breaking(&base, &target), @"
        Breaking
          - primary key t: id
              Running code finds rows by it.

        1 change, 1 breaking.
        ");
    }

    #[test]
    fn another_unique_key() {
        let base = App::sql("CREATE TABLE t (a int, CONSTRAINT k UNIQUE (a));");
        let target = App::sql("CREATE TABLE t (a int);");
        not_breaking(&base, &target);
    }
}
