//! A model ignores a column that every insert must fill.

use super::app_table::AppTable;
use super::context::Context;
use super::finding::finding;
use crate::document::rails::IgnoredColumn;
use crate::document::{Certainty, Column, Diagnostic, LintRule, Model, Subject};
use crate::text::ruby_symbols;

const RULE: LintRule = LintRule::IgnoredRequiredColumn;

pub(super) fn check(context: &Context) -> Vec<Diagnostic> {
    let mut findings = Vec::new();
    for (model, table) in
        context.app_models().filter(|(model, table)| !model.rails().read_only && table.is_on_known_server())
    {
        let is_required = |ignored: &&IgnoredColumn| table.column(&ignored.name).is_some_and(Column::is_required);
        // Another model may be the one that inserts.
        let is_sure = !table.has_trigger() && context.topmost_models(table).len() == 1 && !model.is_subclass_on_table();
        let certainty = table.dump_certainty.and(Certainty::certain_if(is_sure));
        let required = model.rails().ignored_columns.iter().filter(is_required);
        findings.extend(required.map(|ignored| report(model, table, ignored).certainty(certainty)));
    }
    findings
}

fn report(model: &Model, table: &AppTable, ignored: &IgnoredColumn) -> Diagnostic {
    let columns = std::slice::from_ref(&ignored.name);
    let message = format!(
        "{} ignores {}, which is NOT NULL with no default. So creating a record raises.",
        model.class_name,
        table.describe(columns)
    );
    let subject = Subject { columns: Some(columns.to_vec()), ..Subject::model(&model.class_name) };
    let fix = format!("change_column_null {}, {}, true", table.symbol(), ruby_symbols(columns));
    finding(RULE, subject, message).at(ignored.source.clone()).fix(Some(fix))
}

#[cfg(test)]
mod tests {
    use insta::assert_snapshot;

    use super::RULE;
    use crate::testing::{App, lint, lint_ok};

    const IGNORING: &str = "self.ignored_columns += %w[fax]";

    #[test]
    fn a_column_with_no_default() {
        assert_snapshot!(lint(&App::table("t.text :fax, null: false").model("Thing", IGNORING), RULE), @"
        warning[ignored_required_column]: Thing ignores things.fax, which is NOT NULL with no default. So creating a record raises.
         --> app/models/thing.rb:2:1
          |
        2 | self.ignored_columns += %w[fax]
          | ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
          |
          = fix: change_column_null :things, :fax, true
        ");
    }

    #[test]
    fn a_column_that_an_insert_may_leave_out() {
        lint_ok(&App::table("t.text :fax").model("Thing", IGNORING), RULE);
        lint_ok(&App::table("t.text :fax, null: false, default: ''").model("Thing", IGNORING), RULE);
    }

    #[test]
    fn a_model_that_only_reads() {
        let body = format!("{IGNORING}\ndef readonly? = true");
        lint_ok(&App::table("t.text :fax, null: false").model("Thing", &body), RULE);
    }
}
