//! A check now refuses null in a column, as NOT NULL would.

use itertools::Itertools;

use super::changed_table::ChangedTable;
use crate::diff::difference::Difference;
use crate::diff::item::Entity;
use crate::diff::rows::Nulls;
use crate::document::Both;
use crate::sql::Condition;

pub(super) fn check(difference: &Difference, table: &ChangedTable) -> Option<String> {
    let Entity::Check(check) = difference.items.target.as_ref()?.entity else { return None };
    // `schema.rb` has checks from Rails 6.1, so an older one cannot say that this was not there.
    if table.base.connection.rails().rules.is_some_and(|rules| rules < [6, 1]) {
        return None;
    }
    let is_newly_refused = |name: &&String| match table.columns.get(name) {
        // NOT NULL is reported on the column.
        Both { target: Some(column), .. } if !column.nullable => false,
        Both { base: None, target: Some(added) } => !added.fills_itself() || table.columns.may_generate_null(added),
        Both { base: Some(_), target: Some(_) } => table.columns.nulls(name).base < Nulls::under_check(check),
        Both { target: None, .. } => false,
    };
    let refused = Condition::of(check.expression.as_ref()?, table.columns.dialect).columns_refusing_null();
    let names = refused.iter().filter(is_newly_refused).join(", ");
    (!names.is_empty()).then(|| format!("It refuses null in {names}, which existing rows or running code may have."))
}

#[cfg(test)]
mod tests {
    use insta::assert_snapshot;

    use crate::testing::{App, breaking, not_breaking};

    fn checking(expression: &str) -> App {
        App::table(&format!("t.integer :a; t.check_constraint '{expression}', name: 'k'"))
    }

    #[test]
    fn a_check_for_null() {
        assert_snapshot!(breaking(&App::table("t.integer :a"), &checking("a IS NOT NULL")), @"
        Breaking
          + check things.k: a IS NOT NULL
              It refuses null in a, which existing rows or running code may have.

        1 change, 1 breaking.
        ");
    }

    #[test]
    fn a_check_that_null_passes() {
        not_breaking(&App::table("t.integer :a"), &checking("a > 0"));
    }

    #[test]
    fn a_check_that_an_older_rails_did_not_dump() {
        let older = "ActiveRecord::Schema[6.0].define(version: 1) { create_table(:things) { |t| t.integer :a } }";
        not_breaking(&App::on("postgresql").with("db/schema.rb", older), &checking("a IS NOT NULL"));
    }
}
