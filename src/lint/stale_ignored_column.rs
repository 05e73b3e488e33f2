//! A name in `ignored_columns` whose column has been dropped.

use super::app_table::AppTable;
use super::context::Context;
use super::finding::finding;
use crate::document::rails::IgnoredColumn;
use crate::document::{Diagnostic, LintRule, Model, Subject};

const RULE: LintRule = LintRule::StaleIgnoredColumn;

pub(super) fn check(context: &Context) -> Vec<Diagnostic> {
    let mut findings = Vec::new();
    for (model, table) in context.app_models() {
        // A list that many tables share names columns that only some of them have.
        let own = model.rails().ignored_columns.iter().filter(|ignored| !ignored.shared);
        let stale = own.filter(|ignored| table.column(&ignored.name).is_none());
        findings.extend(stale.map(|ignored| report(model, table, ignored)));
    }
    findings
}

fn report(model: &Model, table: &AppTable, ignored: &IgnoredColumn) -> Diagnostic {
    let message = format!(
        "{} ignores the column {}, which {} does not have. It would hide a new column of that name.",
        model.class_name,
        ignored.name,
        table.full_name()
    );
    let subject = Subject { columns: Some(vec![ignored.name.clone()]), ..Subject::model(&model.class_name) };
    finding(RULE, subject, message)
        .certainty(table.dump_certainty)
        .at(ignored.source.clone())
        .fix(Some("# Once the migration that drops it has run everywhere, take it out of ignored_columns.".into()))
}

#[cfg(test)]
mod tests {
    use insta::assert_snapshot;

    use super::RULE;
    use crate::testing::{App, lint, lint_ok};

    fn users() -> App {
        App::ruby("create_table(:users) { |t| t.text :kept }")
    }

    #[test]
    fn a_dropped_column() {
        let app = users().model("User", "self.ignored_columns += %w[gone]");
        assert_snapshot!(lint(&app, RULE), @"
        info[stale_ignored_column]: User ignores the column gone, which users does not have. It would hide a new column of that name.
         --> app/models/user.rb:2:1
          |
        2 | self.ignored_columns += %w[gone]
          | ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
          |
          = fix: # Once the migration that drops it has run everywhere, take it out of ignored_columns.
        ");
    }

    #[test]
    fn a_column_that_is_still_there() {
        let app = users().model("User", "self.ignored_columns += %w[kept]");
        lint_ok(&app, RULE);
    }

    #[test]
    fn the_list_of_a_base_class() {
        let app = users().model("Base", "self.abstract_class = true\nself.ignored_columns = %w[legacy]").subclass(
            "User",
            "Base",
            "self.ignored_columns += %w[kept]",
        );
        lint_ok(&app, RULE);
    }
}
