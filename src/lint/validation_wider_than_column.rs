//! A length validation that passes text which its column cannot hold.

use super::app_table::AppTable;
use super::context::Context;
use super::finding::finding;
use super::validated::{Validated, validated};
use crate::document::rails::{Stored, Validation};
use crate::document::{ColumnType, Diagnostic, Family, LintRule, Model, Subject};
use crate::sql::Dialect;

const RULE: LintRule = LintRule::ValidationWiderThanColumn;

pub(super) fn check(context: &Context) -> Vec<Diagnostic> {
    let mut findings = Vec::new();
    // SQLite takes text of any length.
    for (model, table) in
        context.app_models().filter(|(_, table)| matches!(table.dialect(), Dialect::Postgres | Dialect::MySql))
    {
        let all = validated(context, model);
        for found in all.iter().filter(|found| found.is_whole_column) {
            let (Some(allowed), Some(held)) = (longest_allowed(found.validation), longest_held(table, found.column))
            else {
                continue;
            };
            let fits = |other: &Validated| {
                other.column == found.column && longest_allowed(other.validation).is_some_and(|own| own <= held)
            };
            if allowed > held && !all.iter().any(fits) {
                findings.push(report(table, model, found, allowed, held));
            }
        }
    }
    findings
}

fn longest_allowed(validation: &Validation) -> Option<u64> {
    let option = ["maximum", "is", "in", "within"].iter().find_map(|name| validation.options.get(*name));
    match option.filter(|_| validation.kind == "length")? {
        Stored::Integer(length) => u64::try_from(*length).ok(),
        Stored::Text(range) => match range.split_once("...") {
            Some((_, beyond)) => beyond.parse::<u64>().ok()?.checked_sub(1),
            None => range.split_once("..")?.1.parse().ok(),
        },
        Stored::Null | Stored::Boolean(_) => None,
    }
}

fn longest_held(table: &AppTable, column: &str) -> Option<u64> {
    match ColumnType::of(table.column(column)?, table.connection.driver.as_ref()).family() {
        Family::Text { length, .. } => Some(length),
        _ => None,
    }
}

fn report(table: &AppTable, model: &Model, found: &Validated, allowed: u64, held: u64) -> Diagnostic {
    let columns = [found.column.to_owned()];
    let message = format!(
        "{} lets {} have {allowed} characters, but {} holds {held}. A longer value passes the validation, and saving it raises.",
        model.class_name,
        found.attribute,
        table.describe(&columns)
    );
    finding(RULE, Subject::columns(table, &columns), message)
        .certainty(table.dump_certainty)
        .at(found.validation.source.clone())
        .fix(Some(format!("# Validate a maximum of {held}, or widen the column.")))
}

#[cfg(test)]
mod tests {
    use insta::assert_snapshot;

    use super::RULE;
    use crate::testing::{App, lint, lint_ok};

    fn thing(adapter: &str, length: &str) -> App {
        let app = App::on(adapter).schema("create_table(:things) { |t| t.string :name, limit: 10 }");
        app.model("Thing", &format!("validates :name, length: {length}"))
    }

    #[test]
    fn a_maximum_over_the_limit() {
        assert_snapshot!(lint(&thing("postgresql", "{ maximum: 11 }"), RULE), @"
        info[validation_wider_than_column]: Thing lets name have 11 characters, but things.name holds 10. A longer value passes the validation, and saving it raises.
         --> app/models/thing.rb:2:1
          |
        2 | validates :name, length: { maximum: 11 }
          | ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
          |
          = fix: # Validate a maximum of 10, or widen the column.
        ");
    }

    #[test]
    fn a_range_counts_by_its_last_value() {
        lint(&thing("mysql2", "1..11"), RULE);
        lint_ok(&thing("mysql2", "{ in: 1...11 }"), RULE);
    }

    #[test]
    fn a_maximum_that_is_only_known_at_run_time() {
        lint_ok(&thing("postgresql", "{ maximum: Settings.longest }"), RULE);
    }

    #[test]
    fn sqlite_has_no_limit() {
        lint_ok(&thing("sqlite3", "{ maximum: 11 }"), RULE);
    }
}
