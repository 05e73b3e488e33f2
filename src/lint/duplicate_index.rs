//! Two indexes that are the same in everything but their names.

use super::context::Context;
use super::indexes::{Duplicates, is_on_start_of};
use super::relation::relations;
use crate::document::{Diagnostic, LintRule};

const RULE: LintRule = LintRule::DuplicateIndex;

pub(super) fn check(context: &Context) -> Vec<Diagnostic> {
    let mut findings = Vec::new();
    for table in relations(context) {
        let duplicates = Duplicates::among(table.indexes, table.deferrable_constraints());
        for index in table.indexes.iter().filter(|index| index.backs.is_none()) {
            if index.parts.len() == table.primary_key.len() && is_on_start_of(table.primary_key, index) {
                findings.push(table.needless(RULE, index, "repeats the primary key"));
            } else if let Some(kept) = duplicates.kept_instead_of(index) {
                findings.push(table.needless(RULE, index, &format!("repeats {}", kept.label())));
            }
        }
    }
    findings
}

#[cfg(test)]
mod tests {
    use insta::assert_snapshot;

    use super::RULE;
    use crate::testing::{App, lint, lint_ok};

    fn with_indexes(indexes: &str) -> App {
        App::sql(&format!("CREATE TABLE t (id int PRIMARY KEY, a int, b int, c text);\n{indexes}"))
    }

    #[test]
    fn the_second_of_two_equal_indexes() {
        let app = with_indexes("CREATE INDEX one ON t (a);\nCREATE INDEX two ON t (a);");
        assert_snapshot!(lint(&app, RULE), @"
        info[duplicate_index]: The index two on t repeats one, so it costs space and every write, and adds nothing.
         --> db/structure.sql:3:1
          |
        3 | CREATE INDEX two ON t (a);
          | ^^^^^^^^^^^^^^^^^^^^^^^^^^
          |
          = fix: remove_index :t, name: :two
        ");
    }

    #[test]
    fn an_index_on_the_primary_key() {
        let app = with_indexes("CREATE INDEX on_key ON t (id);");
        assert_snapshot!(lint(&app, RULE), @"
        info[duplicate_index]: The index on_key on t repeats the primary key, so it costs space and every write, and adds nothing.
         --> db/structure.sql:2:1
          |
        2 | CREATE INDEX on_key ON t (id);
          | ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
          |
          = fix: remove_index :t, name: :on_key
        ");
    }

    #[test]
    fn a_plain_index_beside_a_unique_one() {
        let app = with_indexes("CREATE INDEX plain ON t (a);\nCREATE UNIQUE INDEX strict ON t (a);");
        assert_snapshot!(lint(&app, RULE), @"
        info[duplicate_index]: The index plain on t repeats strict, so it costs space and every write, and adds nothing.
         --> db/structure.sql:2:1
          |
        2 | CREATE INDEX plain ON t (a);
          | ^^^^^^^^^^^^^^^^^^^^^^^^^^^^
          |
          = fix: remove_index :t, name: :plain
        ");
    }

    #[test]
    fn another_predicate() {
        let app = with_indexes("CREATE INDEX one ON t (a); CREATE INDEX two ON t (a) WHERE b > 0;");
        lint_ok(&app, RULE);
    }

    #[test]
    fn another_method() {
        let app = with_indexes("CREATE INDEX one ON t (a); CREATE INDEX two ON t USING hash (a);");
        lint_ok(&app, RULE);
    }

    #[test]
    fn another_order() {
        let app = with_indexes("CREATE INDEX one ON t (a); CREATE INDEX two ON t (a DESC);");
        lint_ok(&app, RULE);
    }

    #[test]
    fn other_included_columns() {
        let app = with_indexes("CREATE INDEX one ON t (a); CREATE INDEX two ON t (a) INCLUDE (c);");
        lint_ok(&app, RULE);
    }

    #[test]
    fn unique_indexes_that_treat_nulls_differently() {
        let app =
            with_indexes("CREATE UNIQUE INDEX one ON t (a); CREATE UNIQUE INDEX two ON t (a) NULLS NOT DISTINCT;");
        lint_ok(&app, RULE);
    }

    #[test]
    fn a_unique_index_beside_a_deferrable_constraint() {
        let app =
            with_indexes("CREATE UNIQUE INDEX now ON t (a); ALTER TABLE t ADD CONSTRAINT later UNIQUE (a) DEFERRABLE;");
        lint_ok(&app, RULE);
    }

    #[test]
    fn a_plain_index_beside_a_deferrable_constraint() {
        let app =
            with_indexes("CREATE INDEX plain ON t (a);\nALTER TABLE t ADD CONSTRAINT later UNIQUE (a) DEFERRABLE;");
        assert_snapshot!(lint(&app, RULE), @"
        info[duplicate_index]: The index plain on t repeats later, so it costs space and every write, and adds nothing.
         --> db/structure.sql:2:1
          |
        2 | CREATE INDEX plain ON t (a);
          | ^^^^^^^^^^^^^^^^^^^^^^^^^^^^
          |
          = fix: remove_index :t, name: :plain
        ");
    }
}
