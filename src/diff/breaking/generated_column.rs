//! A column that could be written is now generated.

use super::changed_table::ChangedTable;
use crate::diff::difference::Difference;

pub(super) fn check(difference: &Difference, _: &ChangedTable) -> Option<String> {
    let columns = difference.changed_column()?;
    let is_newly_generated = columns.base.generated.is_none() && columns.target.generated.is_some();
    is_newly_generated.then(|| "It is now generated, so running code that writes it fails.".into())
}

#[cfg(test)]
mod tests {
    use insta::assert_snapshot;

    use crate::testing::{App, breaking, not_breaking};

    #[test]
    fn a_plain_column_that_becomes_generated() {
        let base = App::sql("CREATE TABLE t (a int, b int);");
        let target = App::sql("CREATE TABLE t (a int, b int GENERATED ALWAYS AS (a) STORED);");
        assert_snapshot!(breaking(&base, &target), @"
        Breaking
          ~ column t.b
              generated: (none) → a
              storage: (none) → stored
              It is now generated, so running code that writes it fails.

        1 change, 1 breaking.
        ");
    }

    #[test]
    fn another_expression() {
        let base = App::sql("CREATE TABLE t (a int, b int GENERATED ALWAYS AS (a) STORED);");
        let target = App::sql("CREATE TABLE t (a int, b int GENERATED ALWAYS AS (a * 2) STORED);");
        not_breaking(&base, &target);
    }
}
