//! `SET LOGGED` and `SET UNLOGGED`, for which PostgreSQL writes a table anew.

use super::situation::Altered;
use crate::catalog::Change;
use crate::document::RiskKind;
use crate::migrations::risk::Finding;
use crate::text::mentions;

pub(super) fn check(altered: &Altered) -> Option<Finding> {
    let Change::SetOption { key, text } = altered.change else { return None };
    let is_unlogged = altered.table.options.others.iter().any(|option| mentions(option, "UNLOGGED"));
    if key != "UNLOGGED" || is_unlogged == text.is_some() {
        return None;
    }
    let (table, kind) = (altered.name(), if is_unlogged { "logged" } else { "unlogged" });
    let work = format!("PostgreSQL rewrites all of {table} and its indexes to make it {kind}.");
    let fix = format!("Create a new {kind} table beside {table}, and move the app over to it.");
    Some(altered.blocking(RiskKind::TableRewrite, &work, fix))
}

#[cfg(test)]
mod tests {
    use insta::assert_snapshot;

    use crate::migrations::risks::testing::POSTGRESQL;

    #[test]
    fn a_change_is_a_rewrite() {
        assert_snapshot!(POSTGRESQL.risks("execute 'ALTER TABLE orders SET UNLOGGED'"), @r"
        table_rewrite: PostgreSQL rewrites all of orders and its indexes to make it unlogged. Meanwhile it blocks reads and writes of orders.
        fix: Create a new unlogged table beside orders, and move the app over to it.
        ");
    }

    #[test]
    fn saying_what_it_is_already_is_safe() {
        POSTGRESQL.is_safe("execute 'ALTER TABLE orders SET LOGGED'");
    }
}
