//! A column that the database requires, and that its model lets be nil.

use rustc_hash::FxHashSet;

use super::app_table::AppTable;
use super::context::Context;
use super::finding::finding;
use super::validated::{columns_of, validated};
use crate::document::{Certainty, Column, Diagnostic, LintRule, Model, Subject, rails};
use crate::text::Patterns;

const RULE: LintRule = LintRule::MissingPresenceValidation;

pub(super) fn check(context: &Context) -> Vec<Diagnostic> {
    let (mut findings, of_gems) = (Vec::new(), context.columns_of_gems());
    let of_gems = Patterns::new(&of_gems);
    for table in context.app_tables().filter(|table| table.is_on_known_server() && context.has_only_app_models(table)) {
        let ([topmost], models) = (&context.topmost_models(table)[..], context.models_of(table)) else { continue };
        if topmost.rails().read_only || topmost.rails().unknown_module {
            continue;
        }
        let cared_for: FxHashSet<&str> = models.iter().flat_map(|model| columns_cared_for(context, model)).collect();
        let is_sure = !models.iter().any(|model| may_fill_in_or_check(model.rails())) && !table.has_trigger();
        let open = table.columns.iter().filter(|column| {
            needs_value(table, column) && !cared_for.contains(&*column.name) && !of_gems.match_name(&column.name)
        });
        let certainty = table.dump_certainty.and(Certainty::certain_if(is_sure));
        findings.extend(open.map(|column| report(table, topmost, column).certainty(certainty)));
    }
    findings
}

fn needs_value(table: &AppTable, column: &Column) -> bool {
    column.is_required() && !table.primary_key.contains(&column.name)
}

/// Those with a validation of any kind, and those that a declaration may give a default.
fn columns_cared_for<'a>(context: &Context<'a>, model: &'a Model) -> Vec<&'a str> {
    let rails = model.rails();
    let mut columns: Vec<&str> = validated(context, model).iter().map(|found| found.column).collect();
    columns.extend(rails.virtual_attributes.iter().chain(&rails.inheritance_column).map(String::as_str));
    columns.extend(rails.filled_in.iter().flat_map(|attribute| columns_of(context, model, attribute).0));
    columns.extend(rails.enums.iter().map(|declared| &*declared.column));
    columns.extend(rails.state_machines.iter().map(|machine| &*machine.column));
    columns.extend(rails.stored.iter().filter_map(|attribute| attribute.column.as_deref()));
    columns.extend(rails.ignored_columns.iter().map(|ignored| &*ignored.name));
    columns
}

/// Whether code that we do not follow runs before a row is written.
fn may_fill_in_or_check(model: &rails::Model) -> bool {
    let runs_before = |on: &str| {
        !on.ends_with("destroy")
            && (!on.starts_with("after_") || on.ends_with("initialize") || on.ends_with("validation"))
    };
    model.foreign_macros
        || model.default_scope
        || model.callbacks.iter().any(|callback| runs_before(&callback.on))
        || model.validations.iter().any(|validation| validation.attributes.is_empty())
}

fn report(table: &AppTable, model: &Model, column: &Column) -> Diagnostic {
    let columns = std::slice::from_ref(&column.name);
    let message = format!(
        "{} is NOT NULL with no default, and {} does not validate it. Saving without it raises, where a validation would give an error.",
        table.describe(columns),
        model.class_name
    );
    finding(RULE, Subject::columns(table, columns), message).at(table.at_column(&column.name))
}

#[cfg(test)]
mod tests {
    use insta::assert_snapshot;

    use super::RULE;
    use crate::testing::{App, lint, lint_ok};

    fn thing(body: &str) -> App {
        App::table("t.text :name, null: false").model("Thing", body)
    }

    #[test]
    fn a_required_column() {
        assert_snapshot!(lint(&thing(""), RULE), @"
        info[missing_presence_validation]: things.name is NOT NULL with no default, and Thing does not validate it. Saving without it raises, where a validation would give an error.
         --> db/schema.rb:2:1
          |
        2 | create_table(:things) { |t| t.text :name, null: false }
          | ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
        ");
    }

    #[test]
    fn a_callback_may_fill_it_in() {
        assert!(lint(&thing("before_save :name_it"), RULE).contains("likely"));
    }

    #[test]
    fn one_with_a_validation_or_a_default_of_the_model() {
        for body in ["validates :name, inclusion: %w[a]", "attribute :name, default: 'a'", "has_secure_token :name"] {
            lint_ok(&thing(body), RULE);
        }
    }

    #[test]
    fn the_key_of_a_belongs_to_only_if_that_is_optional() {
        let app = |optional| {
            App::table("t.bigint :thing_id, null: false")
                .model("Thing", &format!("belongs_to :thing, optional: {optional}"))
        };
        lint_ok(&app(false), RULE);
        lint(&app(true), RULE);
    }

    #[test]
    fn timestamps_and_defaults() {
        lint_ok(&App::table("t.timestamps; t.integer :stock, null: false, default: 0").model("Thing", ""), RULE);
    }
}
