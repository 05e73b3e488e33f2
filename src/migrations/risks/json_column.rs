//! PostgreSQL cannot compare `json`, so one such column breaks every `SELECT DISTINCT` of whole rows.

use super::situation::Altered;
use crate::catalog::Change;
use crate::document::RiskKind;
use crate::migrations::risk::Finding;
use crate::text::ruby_symbol;

pub(super) fn check(altered: &Altered) -> Option<Finding> {
    let Change::AddColumn { column, .. } = altered.change else { return None };
    // Where there is one already, no query that works can break.
    if column.r#type.base != "json" || altered.table.columns.items().any(|other| other.r#type.base == "json") {
        return None;
    }
    let message = format!(
        "PostgreSQL cannot compare json, so with {} any query that takes distinct rows of {} fails.",
        column.name,
        altered.name()
    );
    let array = if column.r#type.dimensions > 0 { ", array: true" } else { "" };
    let fix = format!("Use jsonb: `add_column {}, {}, :jsonb{array}`.", altered.symbol(), ruby_symbol(&column.name));
    Some(Finding { kind: RiskKind::JsonColumn, message, fix: Some(fix) })
}

#[cfg(test)]
mod tests {
    use insta::assert_snapshot;

    use crate::migrations::risks::testing::{MYSQL, POSTGRESQL};

    #[test]
    fn json_breaks_distinct() {
        assert_snapshot!(POSTGRESQL.risks("add_column :orders, :extras, :json"), @r"
        json_column: PostgreSQL cannot compare json, so with extras any query that takes distinct rows of orders fails.
        fix: Use jsonb: `add_column :orders, :extras, :jsonb`.
        ");
    }

    #[test]
    fn jsonb_does_not() {
        POSTGRESQL.is_safe("add_column :orders, :extras, :jsonb");
    }

    #[test]
    fn mysql_compares_json() {
        MYSQL.is_safe("add_column :orders, :extras, :json");
    }
}
