//! A column under a unique key has a new type or collation, which takes more values for equal.

use itertools::Itertools;

use super::changed_table::ChangedTable;
use crate::diff::difference::Difference;

pub(super) fn check(difference: &Difference, table: &ChangedTable) -> Option<String> {
    let retyped = table.retyped_columns(difference).into_iter().map(|columns| columns.target);
    let names = retyped.filter(|column| table.has_collisions_in(column)).map(|column| &column.name).join(", ");
    (!names.is_empty())
        .then(|| format!("Values of {names} that differed may now be equal, which a unique key refuses."))
}

#[cfg(test)]
mod tests {
    use insta::assert_snapshot;

    use crate::testing::{App, breaking, not_breaking};

    fn collated(collation: &str) -> App {
        App::on("mysql2").schema(&format!(
            "create_table(:t, charset: 'utf8mb4', collation: '{collation}') {{ |t|
               t.string :a, index: {{ unique: true }}; t.string :b; t.integer :c, index: {{ unique: true }} }}"
        ))
    }

    #[test]
    fn a_unique_string_that_comes_to_ignore_case() {
        let base = App::table("t.string :a, index: { unique: true }");
        let target = App::table("t.citext :a, index: { unique: true }");
        assert_snapshot!(breaking(&base, &target), @"
        Breaking
          ~ column things.a
              type: character varying → citext
              Values of a that differed may now be equal, which a unique key refuses.

        1 change, 1 breaking.
        ");
    }

    #[test]
    fn a_tables_collation() {
        assert_snapshot!(breaking(&collated("utf8mb4_bin"), &collated("utf8mb4_unicode_ci")), @"
        Breaking
          ~ table t
              collation: utf8mb4_bin → utf8mb4_unicode_ci
              Values of a that differed may now be equal, which a unique key refuses.

        1 change, 1 breaking.
        ");
    }

    #[test]
    fn a_collation_that_tells_more_apart() {
        not_breaking(&collated("utf8mb4_0900_ai_ci"), &collated("utf8mb4_0900_as_ci"));
    }

    #[test]
    fn a_string_that_was_unique_in_any_case_already() {
        let base = App::table("t.string :a; t.index 'lower((a)::text)', name: 'k', unique: true");
        let target = App::table("t.citext :a; t.index :a, name: 'k', unique: true");
        not_breaking(&base, &target);
    }
}
