//! An index on the first columns of a wider one, which serves the same queries.

use rustc_hash::FxHashMap;

use super::context::Context;
use super::indexes::{Duplicates, Shape, is_btree, is_on_start_of};
use super::relation::{Relation, relations};
use crate::document::{Diagnostic, Index, LintRule};

const RULE: LintRule = LintRule::RedundantIndex;

pub(super) fn check(context: &Context) -> Vec<Diagnostic> {
    relations(context).flat_map(|table| check_table(&table)).collect()
}

fn check_table(table: &Relation) -> Vec<Diagnostic> {
    let widest = widest_by_prefix(table.indexes);
    if widest.is_empty() && table.primary_key.len() < 2 {
        return Vec::new();
    }
    let duplicates = Duplicates::among(table.indexes, table.deferrable_constraints());
    let mut findings = Vec::new();
    for index in table.indexes.iter().filter(|index| only_speeds_lookups(index)) {
        let starts_primary_key = is_on_start_of(table.primary_key, index);
        let is_primary_key = starts_primary_key && index.parts.len() == table.primary_key.len();
        // Those are `duplicate_index`'s to report.
        if is_primary_key || duplicates.kept_instead_of(index).is_some() {
            continue;
        }
        let wider = match Shape::of(index).and_then(|shape| widest.get(&shape)) {
            Some(wider) => wider.label(),
            None if starts_primary_key => "the primary key".into(),
            None => continue,
        };
        findings.push(table.needless(RULE, index, &format!("is on the first columns of {wider}")));
    }
    findings
}

fn only_speeds_lookups(index: &Index) -> bool {
    !index.unique && is_btree(index) && index.included.is_empty()
}

/// For each way in which an index starts, the widest that does. That one is not redundant itself, so it is still
/// there when every finding has been followed.
fn widest_by_prefix(indexes: &[Index]) -> FxHashMap<Shape<'_>, &Index> {
    let mut widest: FxHashMap<Shape, &Index> = FxHashMap::default();
    for index in indexes {
        let Some(shape) = Shape::of(index) else { continue };
        for length in 1..shape.parts.len() {
            let so_far = widest.entry(shape.prefix(length)).or_insert(index);
            if index.parts.len() >= so_far.parts.len() {
                *so_far = index;
            }
        }
    }
    widest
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
    fn the_first_column_of_a_wider_index() {
        let app = with_indexes("CREATE INDEX narrow ON t (a);\nCREATE INDEX wide ON t (a, b);");
        assert_snapshot!(lint(&app, RULE), @"
        info[redundant_index]: The index narrow on t is on the first columns of wide, so it costs space and every write, and adds nothing.
         --> db/structure.sql:2:1
          |
        2 | CREATE INDEX narrow ON t (a);
          | ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
          |
          = fix: remove_index :t, name: :narrow
        ");
    }

    #[test]
    fn the_first_column_of_the_primary_key() {
        let app = App::sql("CREATE TABLE t (a int, b int, PRIMARY KEY (a, b));\nCREATE INDEX narrow ON t (a);");
        assert_snapshot!(lint(&app, RULE), @"
        info[redundant_index]: The index narrow on t is on the first columns of the primary key, so it costs space and every write, and adds nothing.
         --> db/structure.sql:2:1
          |
        2 | CREATE INDEX narrow ON t (a);
          | ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
          |
          = fix: remove_index :t, name: :narrow
        ");
    }

    #[test]
    fn a_unique_index() {
        let app = with_indexes("CREATE UNIQUE INDEX narrow ON t (a); CREATE INDEX wide ON t (a, b);");
        lint_ok(&app, RULE);
    }

    #[test]
    fn a_duplicate_is_left_to_its_own_rule() {
        let app = with_indexes(
            "CREATE INDEX plain ON t (a); CREATE UNIQUE INDEX strict ON t (a); CREATE INDEX wide ON t (a, b);",
        );
        lint_ok(&app, RULE);
    }

    #[test]
    fn another_predicate() {
        let app = with_indexes("CREATE INDEX narrow ON t (a) WHERE b > 0; CREATE INDEX wide ON t (a, b);");
        lint_ok(&app, RULE);
    }

    #[test]
    fn another_method() {
        let app = with_indexes("CREATE INDEX narrow ON t USING hash (a); CREATE INDEX wide ON t (a, b);");
        lint_ok(&app, RULE);
    }

    #[test]
    fn another_order() {
        let app = with_indexes("CREATE INDEX narrow ON t (a DESC); CREATE INDEX wide ON t (a, b);");
        lint_ok(&app, RULE);
    }

    #[test]
    fn included_columns() {
        let app = with_indexes("CREATE INDEX narrow ON t (a) INCLUDE (c); CREATE INDEX wide ON t (a, b);");
        lint_ok(&app, RULE);
    }

    #[test]
    fn another_operator_class() {
        let app = with_indexes("CREATE INDEX narrow ON t (c text_pattern_ops); CREATE INDEX wide ON t (c, a);");
        lint_ok(&app, RULE);
    }

    #[test]
    fn a_wider_index_on_prefixes() {
        let app = App::on("mysql2")
            .schema("create_table(:t) { |t| t.string :a, :b; t.index :a; t.index [:a, :b], length: 8 }");
        lint_ok(&app, RULE);
    }

    #[test]
    fn on_a_materialized_view() {
        let app = with_indexes(
            "CREATE MATERIALIZED VIEW v AS SELECT a, b FROM t;\nCREATE INDEX narrow ON v (a);\nCREATE UNIQUE INDEX wide ON v (a, b);",
        );
        assert_snapshot!(lint(&app, RULE), @"
        info[redundant_index]: The index narrow on v is on the first columns of wide, so it costs space and every write, and adds nothing.
         --> db/structure.sql:3:1
          |
        3 | CREATE INDEX narrow ON v (a);
          | ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
          |
          = fix: remove_index :v, name: :narrow
        ");
    }
}
