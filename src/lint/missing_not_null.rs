//! A column that its model requires, and that the database lets be null.

use super::app_table::AppTable;
use super::context::Context;
use super::finding::finding;
use super::validated::{Validated, validated};
use crate::document::{Action, Diagnostic, LintRule, Model, Subject};
use crate::text::{mentions, ruby_symbol};

const RULE: LintRule = LintRule::MissingNotNull;

pub(super) fn check(context: &Context) -> Vec<Diagnostic> {
    let mut findings = Vec::new();
    for table in context.app_tables() {
        // A subclass has only some of the rows, and a second model may write others.
        let [model] = context.topmost_models(table)[..] else { continue };
        let required = validated(context, model).into_iter().filter(Validated::requires_value);
        let nullable = required.filter(|found| table.column(found.column).is_some_and(|column| column.nullable));
        let unguarded =
            nullable.filter(|found| !is_checked(table, found.column) && !is_set_to_null(table, found.column));
        findings.extend(unguarded.map(|found| report(table, model, &found)));
    }
    findings
}

/// A check may refuse null, also while the column is on its way to NOT NULL.
fn is_checked(table: &AppTable, column: &str) -> bool {
    let mut checks = table.constraints.iter().filter_map(|constraint| constraint.expression.as_deref());
    checks.any(|check| mentions(check, column) && mentions(check, "null"))
}

/// When the row that it refers to is deleted.
fn is_set_to_null(table: &AppTable, column: &str) -> bool {
    let nullified = table.keyed_here.iter().filter(|own| own.rails().dependent.as_deref() == Some("nullify"));
    let by_rails = nullified.filter_map(|own| own.keys.as_ref()).flat_map(|keys| &keys.from.columns);
    let by_database = table.foreign_keys.iter().filter(|key| key.on_delete == Some(Action::SetNull));
    by_rails.chain(by_database.flat_map(|key| &key.columns)).any(|own| own == column)
}

fn report(table: &AppTable, model: &Model, found: &Validated) -> Diagnostic {
    let columns = [found.column.to_owned()];
    let message = format!(
        "{} requires {}, but {} may be null. Whatever skips validations can store a row that the model then refuses to save.",
        model.class_name,
        found.attribute,
        table.describe(&columns)
    );
    let fix = format!(
        "# Once no row holds null: change_column_null {}, {}, false",
        table.symbol(),
        ruby_symbol(found.column)
    );
    finding(RULE, Subject::columns(table, &columns), message)
        .certainty(table.dump_certainty)
        .at(found.validation.source.clone())
        .fix(Some(fix))
}

#[cfg(test)]
mod tests {
    use insta::assert_snapshot;

    use super::RULE;
    use crate::testing::{App, lint, lint_ok};

    fn thing(column: &str, body: &str) -> App {
        App::table(column).model("Thing", body)
    }

    #[test]
    fn a_presence_validation() {
        assert_snapshot!(lint(&thing("t.text :name", "validates :name, presence: true"), RULE), @"
        info[missing_not_null]: Thing requires name, but things.name may be null. Whatever skips validations can store a row that the model then refuses to save.
         --> app/models/thing.rb:2:1
          |
        2 | validates :name, presence: true
          | ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
          |
          = fix: # Once no row holds null: change_column_null :things, :name, false
        ");
    }

    #[test]
    fn a_required_belongs_to() {
        let app = thing("t.bigint :thing_id", "belongs_to :thing, optional: false");
        assert!(lint(&app, RULE).contains("Thing requires thing, but things.thing_id may be null"));
    }

    #[test]
    fn a_key_that_a_delete_sets_to_null() {
        lint_ok(
            &thing("t.bigint :thing_id", "belongs_to :thing, optional: false\nhas_many :things, dependent: :nullify"),
            RULE,
        );
    }

    #[test]
    fn a_validation_that_does_not_always_hold() {
        for options in ["on: :create", "allow_nil: true", "if: :named?"] {
            lint_ok(&thing("t.text :name", &format!("validates :name, presence: true, {options}")), RULE);
        }
    }

    #[test]
    fn a_subclass_that_has_only_some_of_the_rows() {
        lint_ok(&thing("t.text :name, :type", "").subclass("Gadget", "Thing", "validates :name, presence: true"), RULE);
    }

    #[test]
    fn a_check_that_refuses_null() {
        lint_ok(&thing("t.text :name; t.check_constraint 'name IS NOT NULL'", "validates :name, presence: true"), RULE);
    }
}
