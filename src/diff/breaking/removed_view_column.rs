//! A view no longer gives a column, and the running code does not ignore it yet.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::changed_database::ChangedDatabase;
use super::ignored::ignored_by_all;
use crate::diff::change::Object;
use crate::diff::difference::Difference;
use crate::diff::field::Field;
use crate::document::Both;
use crate::sql::Outputs;

pub(super) fn check(difference: &Difference, database: &ChangedDatabase) -> Option<String> {
    if difference.object() != Object::View || !difference.has_changed(Field::Sql) {
        return None;
    }
    let queries = difference.items.as_ref().map(|view| view.as_ref()?.get(Field::Sql)?.as_str());
    let Both { base: old, target: new } = queries.map(|query| Outputs::of(query?, database.dialect)).present()?;
    if new.has_others {
        return None;
    }
    let models = database.view_models.get(difference.item().label());
    let mut unaffected: FxHashSet<&str> = models.map(|models| ignored_by_all(models)).unwrap_or_default();
    unaffected.extend(new.names.iter().map(String::as_str));
    let removed = old.names.iter().filter(|name| !unaffected.contains(name.as_str())).join(", ");
    (!removed.is_empty()).then(|| format!("Running code that reads {removed} from it fails."))
}

#[cfg(test)]
mod tests {
    use insta::assert_snapshot;

    use crate::testing::{App, breaking, not_breaking};

    fn selecting(columns: &str) -> App {
        App::sql(&format!("CREATE TABLE t (a int, b int); CREATE VIEW pairs AS SELECT {columns} FROM t;"))
    }

    #[test]
    fn a_column_under_another_name() {
        assert_snapshot!(breaking(&selecting("t.a, t.b"), &selecting("a, b AS c")), @"
        Breaking
          ~ view pairs
              sql: SELECT t.a, t.b FROM t → SELECT a, b AS c FROM t
              Running code that reads b from it fails.

        1 change, 1 breaking.
        ");
    }

    #[test]
    fn a_new_column() {
        not_breaking(&selecting("a"), &selecting("a, b"));
    }

    #[test]
    fn a_star_which_may_stand_for_it() {
        not_breaking(&selecting("a, b"), &selecting("*"));
    }

    #[test]
    fn a_column_that_its_model_ignores() {
        not_breaking(&selecting("a, b").model("Pair", "self.ignored_columns = %w[b]"), &selecting("a"));
    }
}
