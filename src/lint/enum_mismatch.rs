//! A model's `enum` that does not fit its column.

use rustc_hash::FxHashSet;

use super::app_table::AppTable;
use super::context::Context;
use super::finding::finding;
use crate::document::rails::{ModelEnum, Stored};
use crate::document::{Certainty, Column, ColumnType, DefaultKind, Diagnostic, Family, LintRule, Model, Subject};

const RULE: LintRule = LintRule::EnumMismatch;

struct Mismatch {
    /// Completes "The model has the enum, but".
    problem: String,
    certainty: Certainty,
}

pub(super) fn check(context: &Context) -> Vec<Diagnostic> {
    let mut findings = Vec::new();
    for (model, table) in context.app_models() {
        let enums = model.rails().enums.iter().filter(|declared| !declared.r#virtual && !declared.labels.is_empty());
        findings.extend(enums.filter_map(|declared| check_enum(model, table, declared)));
    }
    findings
}

fn check_enum(model: &Model, table: &AppTable, declared: &ModelEnum) -> Option<Diagnostic> {
    let (subject, mismatch) = if let Some(column) = table.column(&declared.column) {
        let column_type = table.connection.type_of(column);
        let mismatch = unfit_value(table, declared, column).or_else(|| unlabelled(declared, column, column_type))?;
        (Subject::columns(table, std::slice::from_ref(&column.name)), mismatch)
    } else {
        let problem = format!("{} has no such column", table.full_name());
        (Subject::model(&model.class_name), Mismatch { problem, certainty: Certainty::Certain })
    };
    let message = format!("{} has the enum {}, but {}.", model.class_name, declared.column, mismatch.problem);
    let certainty = mismatch.certainty.and(table.dump_certainty);
    Some(finding(RULE, subject, message).certainty(certainty).at(declared.source.clone()))
}

fn values(declared: &ModelEnum) -> impl Iterator<Item = &Stored> {
    declared.labels.values().filter(|value| **value != Stored::Null)
}

/// A value as the database would print it.
fn as_text(value: &Stored) -> String {
    match value {
        Stored::Text(text) => text.clone(),
        other => other.to_string(),
    }
}

/// A value of the enum that the column cannot hold, or gives back as something else.
fn unfit_value(table: &AppTable, declared: &ModelEnum, column: &Column) -> Option<Mismatch> {
    let column_type = table.connection.type_of(column);
    let allowed: Option<FxHashSet<&String>> = column.r#enum.as_ref().map(|allowed| allowed.values.iter().collect());
    let value = values(declared).find(|value| match (value, column_type.family()) {
        (Stored::Integer(_) | Stored::Boolean(_), Family::Text { .. })
        | (Stored::Text(_) | Stored::Boolean(_), Family::Integer { .. }) => true,
        // An app may tell Rails to read MySQL's `tinyint(1)` as a number.
        (Stored::Integer(_) | Stored::Text(_), Family::Boolean) => !table.connection.is_mysql(),
        _ => allowed.as_ref().is_some_and(|allowed| !allowed.contains(&as_text(value))),
    })?;
    let problem = format!(
        "its value {value} is not one that the {} column gives back, so it reads as nil or cannot be saved",
        column_type.text
    );
    Some(Mismatch { problem, certainty: Certainty::Certain })
}

/// A value that the column can have and the enum has no label for. It may never be stored: the model may give a
/// default of its own, and never write the others.
fn unlabelled(declared: &ModelEnum, column: &Column, column_type: ColumnType) -> Option<Mismatch> {
    // Each database spells a boolean in its own way.
    if values(declared).any(|value| matches!(value, Stored::Boolean(_))) {
        return None;
    }
    let labelled: FxHashSet<String> = values(declared).map(as_text).collect();
    let problem = if let Some(default) = &column.default
        && default.kind == DefaultKind::Literal
        && !column_type.is_array
        && !labelled.contains(&default.value.trim_matches('\'').replace("''", "'"))
    {
        format!("the column's default, {}, is none of its values and reads as nil", default.value)
    } else {
        let value = column.r#enum.as_ref()?.values.iter().find(|value| !labelled.contains(*value))?;
        format!("the column also allows '{value}', which reads as nil")
    };
    Some(Mismatch { problem, certainty: Certainty::Likely })
}

#[cfg(test)]
mod tests {
    use insta::assert_snapshot;

    use super::RULE;
    use crate::testing::{App, lint, lint_ok};

    fn order(column: &str, body: &str) -> App {
        App::ruby(&format!("create_enum :size, %w[s m]\ncreate_table(:orders) {{ |t| {column} }}")).model("Order", body)
    }

    #[test]
    fn no_column() {
        let app = order("t.integer :other", "enum :state, %i[open]");
        assert_snapshot!(lint(&app, RULE), @"
        warning[enum_mismatch]: Order has the enum state, but orders has no such column.
         --> app/models/order.rb:2:1
          |
        2 | enum :state, %i[open]
          | ^^^^^^^^^^^^^^^^^^^^^
        ");
    }

    #[test]
    fn integers_in_a_string_column() {
        let app = order("t.string :state", "enum :state, %i[open]");
        assert_snapshot!(lint(&app, RULE), @"
        warning[enum_mismatch]: Order has the enum state, but its value 0 is not one that the character varying column gives back, so it reads as nil or cannot be saved.
         --> app/models/order.rb:2:1
          |
        2 | enum :state, %i[open]
          | ^^^^^^^^^^^^^^^^^^^^^
        ");
    }

    #[test]
    fn strings_in_an_integer_column() {
        let app = order("t.integer :state", "enum :state, { open: 'open' }");
        assert_snapshot!(lint(&app, RULE), @r#"
        warning[enum_mismatch]: Order has the enum state, but its value "open" is not one that the integer column gives back, so it reads as nil or cannot be saved.
         --> app/models/order.rb:2:1
          |
        2 | enum :state, { open: 'open' }
          | ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
        "#);
    }

    #[test]
    fn a_value_that_the_databases_enum_lacks() {
        let app = order("t.enum :size, enum_type: :size", "enum :size, { s: 's', l: 'l' }");
        assert_snapshot!(lint(&app, RULE), @r#"
        warning[enum_mismatch]: Order has the enum size, but its value "l" is not one that the size column gives back, so it reads as nil or cannot be saved.
         --> app/models/order.rb:2:1
          |
        2 | enum :size, { s: 's', l: 'l' }
          | ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
        "#);
    }

    #[test]
    fn a_value_of_the_databases_enum_without_a_label() {
        let app = order("t.enum :size, enum_type: :size", "enum :size, { s: 's' }");
        assert_snapshot!(lint(&app, RULE), @"
        warning[enum_mismatch, likely]: Order has the enum size, but the column also allows 'm', which reads as nil.
         --> app/models/order.rb:2:1
          |
        2 | enum :size, { s: 's' }
          | ^^^^^^^^^^^^^^^^^^^^^^
        ");
    }

    #[test]
    fn a_default_without_a_label() {
        let app = order("t.integer :state, default: 7", "enum :state, %i[open]");
        assert_snapshot!(lint(&app, RULE), @"
        warning[enum_mismatch, likely]: Order has the enum state, but the column's default, 7, is none of its values and reads as nil.
         --> app/models/order.rb:2:1
          |
        2 | enum :state, %i[open]
          | ^^^^^^^^^^^^^^^^^^^^^
        ");
    }

    #[test]
    fn integers_in_an_integer_column() {
        let app = order("t.integer :state, default: 0", "enum :state, %i[open]");
        lint_ok(&app, RULE);
    }

    #[test]
    fn an_attribute_that_the_model_declares() {
        let app = order("t.integer :other", "attribute :state, :integer\nenum :state, %i[open]");
        lint_ok(&app, RULE);
    }

    #[test]
    fn booleans_in_an_integer_column() {
        let app = order("t.integer :state", "enum :state, { on: true, off: false }");
        assert_snapshot!(lint(&app, RULE), @"
        warning[enum_mismatch]: Order has the enum state, but its value false is not one that the integer column gives back, so it reads as nil or cannot be saved.
         --> app/models/order.rb:2:1
          |
        2 | enum :state, { on: true, off: false }
          | ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
        ");
    }

    #[test]
    fn integers_in_a_boolean_column() {
        let app = order("t.boolean :state", "enum :state, %i[off on]");
        assert_snapshot!(lint(&app, RULE), @"
        warning[enum_mismatch]: Order has the enum state, but its value 0 is not one that the boolean column gives back, so it reads as nil or cannot be saved.
         --> app/models/order.rb:2:1
          |
        2 | enum :state, %i[off on]
          | ^^^^^^^^^^^^^^^^^^^^^^^
        ");
    }

    #[test]
    fn booleans_in_a_boolean_column() {
        let app = order("t.boolean :state, default: false", "enum :state, { on: true, off: false }");
        lint_ok(&app, RULE);
    }

    #[test]
    fn an_alias_and_a_label_for_nil() {
        let app = order("t.integer :Kind", "alias_attribute :state, :Kind\nenum :state, { open: 0, unknown: nil }");
        lint_ok(&app, RULE);
    }
}
