//! A column's new collation tells capitals from small letters, where the old one did not.

use itertools::Itertools;

use super::changed_table::ChangedTable;
use crate::diff::difference::Difference;
use crate::diff::types::Equality;
use crate::document::{Both, Column};

pub(super) fn check(difference: &Difference, table: &ChangedTable) -> Option<String> {
    let stops_ignoring_case = |columns: &Both<&Column>| {
        let ignores_case = |column, encoding| Equality::of(column, encoding, table.target.connection).ignores_case;
        let Both { base: did, target: does } = columns.zip_with(table.columns.encodings(*columns), ignores_case);
        did && !does
    };
    let retyped = table.retyped_columns(difference).into_iter();
    let names = retyped.filter(stops_ignoring_case).map(|columns| &columns.target.name).join(", ");
    (!names.is_empty()).then(|| format!("Running code's queries on {names} stop ignoring case."))
}

#[cfg(test)]
mod tests {
    use insta::assert_snapshot;

    use crate::testing::{App, breaking, not_breaking};

    fn collated(adapter: &str, collation: &str) -> App {
        App::on(adapter).schema(&format!("create_table(:t) {{ |t| t.string :a, collation: {collation} }}"))
    }

    #[test]
    fn nocase_is_lost_on_sqlite() {
        assert_snapshot!(breaking(&collated("sqlite3", "'NOCASE'"), &collated("sqlite3", "nil")), @"
        Breaking
          ~ column t.a
              collation: NOCASE → (none)
              Running code's queries on a stop ignoring case.

        1 change, 1 breaking.
        ");
    }

    #[test]
    fn a_binary_collation_on_mysql() {
        let [loose, exact] = ["'utf8mb4_general_ci'", "'utf8mb4_bin'"].map(|name| collated("mysql2", name));
        assert!(breaking(&loose, &exact).contains("stop ignoring case"));
        not_breaking(&exact, &loose);
    }
}
