//! A change of type on PostgreSQL. Even one that keeps the rows may build an index again, or validate a check again.

use super::casts;
use super::ruby::{self, WITHOUT_TRANSACTION};
use super::situation::Altered;
use crate::catalog::{Change, Column, Constraint, Index, KeyPart, Rule};
use crate::document::RiskKind;
use crate::migrations::risk::Finding;
use crate::sql::{Dialect, Type, names_column};
use crate::text::ruby_string;

/// A change that keeps the rows as they are.
struct Relabelling<'a> {
    column: &'a str,
    sorts_alike: bool,
    keeps_collation: bool,
}

pub(super) fn check(altered: &Altered) -> Option<Finding> {
    let Change::SetType { column, r#type, collation, using } = altered.change else { return None };
    let (old, catalog) = (altered.column(column)?, altered.situation.catalog);
    let converts = using.as_ref().is_some_and(|using| !casts::is_plain_cast(using, column, r#type));
    if converts || !casts::keeps_bytes(&old.r#type, r#type, catalog) {
        return Some(rewrite(altered, old, r#type));
    }
    let relabelling = Relabelling {
        column,
        sorts_alike: casts::sort_alike(&old.r#type, r#type, catalog),
        keeps_collation: own_collation(old.collation.as_deref()) == own_collation(collation.as_deref()),
    };
    rebuilt_index(altered, &relabelling)
        .or_else(|| rebuilt_constraint(altered, &relabelling))
        .or_else(|| revalidated_check(altered, column))
}

fn own_collation(collation: Option<&str>) -> Option<&str> {
    collation.filter(|collation| *collation != "default")
}

fn rewrite(altered: &Altered, old: &Column, new: &Type) -> Finding {
    let (table, Column { name, r#type, .. }) = (altered.name(), old);
    let change = if r#type == new { format!("convert {name}") } else { format!("change {name} from {type} to {new}") };
    let work = format!("PostgreSQL rewrites all of {table} and its indexes to {change}.");
    altered.blocking(RiskKind::TableRewrite, &work, ruby::replace_column(table, name))
}

impl Relabelling<'_> {
    fn is_in(&self, sql: &str) -> bool {
        names_column(sql, self.column, Dialect::Postgres)
    }

    fn is_part(&self, part: &KeyPart) -> bool {
        if part.is_expression { self.is_in(&part.text) } else { part.text == self.column }
    }

    fn rebuilds(&self, index: &Index) -> bool {
        let mut own_parts = index.parts.iter().filter(|part| self.is_part(part));
        // PostgreSQL does not look into an expression or a predicate, and takes the worst.
        if index.has_expression() || index.predicate.is_some() {
            let is_in_predicate = index.predicate.as_ref().is_some_and(|predicate| self.is_in(predicate));
            return own_parts.next().is_some()
                || is_in_predicate
                || index.included.iter().any(|name| name == self.column);
        }
        own_parts.any(|part| {
            (!self.sorts_alike && part.opclass.is_none()) || (!self.keeps_collation && part.collation.is_none())
        })
    }

    fn rebuilds_constraint(&self, constraint: &Constraint) -> bool {
        match &constraint.rule {
            Rule::PrimaryKey(columns) => self.rebuilds(&Index::on(columns)),
            Rule::Unique(index) => self.rebuilds(index),
            _ => false,
        }
    }
}

fn index_finding(altered: &Altered, column: &str, index: &str, fix: String) -> Finding {
    let work =
        format!("To change the type of {column}, PostgreSQL reads all of {} and builds {index} again.", altered.name());
    altered.blocking(RiskKind::BlockingIndex, &work, fix)
}

fn rebuilt_index(altered: &Altered, change: &Relabelling) -> Option<Finding> {
    let index = altered.table.indexes.items().find(|index| change.rebuilds(index))?;
    let fix = match &index.name {
        // Without it for a while, rows could repeat.
        Some(name) if !index.unique => format!(
            "{WITHOUT_TRANSACTION}, write `remove_index {}, name: {}, algorithm: :concurrently` before the change, and `{}` after it.",
            altered.symbol(),
            ruby_string(name),
            ruby::add_index_concurrently(altered.name(), index, altered.situation.context)
        ),
        _ => ruby::replace_column(altered.name(), change.column),
    };
    Some(index_finding(altered, change.column, index.name.as_deref().unwrap_or("an index"), fix))
}

fn rebuilt_constraint(altered: &Altered, change: &Relabelling) -> Option<Finding> {
    let constraint = altered.table.constraints.items().find(|constraint| change.rebuilds_constraint(constraint))?;
    let fix = ruby::replace_column(altered.name(), change.column);
    Some(index_finding(altered, change.column, &altered.table.name_of(constraint), fix))
}

fn revalidated_check(altered: &Altered, column: &str) -> Option<Finding> {
    let (check, expression) = altered.table.constraints.items().find_map(|constraint| match &constraint.rule {
        Rule::Check { expression, .. }
            if !constraint.not_valid && names_column(expression, column, Dialect::Postgres) =>
        {
            Some((constraint, expression))
        }
        _ => None,
    })?;
    let (table, name) = (altered.symbol(), altered.table.name_of(check));
    let [add, validate] = ruby::check_in_two_steps(&table, expression, &name);
    let fix = format!(
        "Write `remove_check_constraint {table}, name: {}` before the change, and `{add}` after it. Then, in a later \
         migration, `{validate}`.",
        ruby_string(&name)
    );
    let work = format!(
        "To change the type of {column}, PostgreSQL reads all of {} and validates the check {name} again.",
        altered.name()
    );
    Some(altered.blocking(RiskKind::BlockingValidation, &work, fix))
}

#[cfg(test)]
mod tests {
    use insta::assert_snapshot;

    use crate::migrations::risks::testing::POSTGRESQL;

    #[test]
    fn a_wider_integer_is_a_rewrite() {
        assert_snapshot!(POSTGRESQL.risks("change_column :orders, :quantity, :bigint"), @r"
        table_rewrite: PostgreSQL rewrites all of orders and its indexes to change quantity from integer to bigint. Meanwhile it blocks reads and writes of orders.
        fix: Add a column of the new kind beside orders.quantity, and write to both. Copy the old values in batches, in a later migration with `disable_ddl_transaction!`. Then move the reads over, and drop the old column.
        ");
    }

    #[test]
    fn a_longer_string_is_safe_even_in_an_index() {
        POSTGRESQL.is_safe("change_column :orders, :number, :text");
    }

    #[test]
    fn more_digits_before_the_point_are_safe() {
        POSTGRESQL.is_safe("change_column :orders, :total, :decimal, precision: 12, scale: 2");
    }

    #[test]
    fn a_time_zone_is_safe() {
        POSTGRESQL.is_safe("change_column :orders, :placed_at, :timestamptz");
    }

    #[test]
    fn a_partial_index_is_built_again() {
        assert_snapshot!(POSTGRESQL.risks("change_column :customers, :email, :text"), @r#"
        blocking_index: To change the type of email, PostgreSQL reads all of customers and builds index_customers_on_email again. Meanwhile it blocks reads and writes of customers.
        fix: In a migration with `disable_ddl_transaction!`, write `remove_index :customers, name: "index_customers_on_email", algorithm: :concurrently` before the change, and `add_index :customers, :email, where: "name IS NOT NULL", algorithm: :concurrently` after it.
        "#);
    }

    #[test]
    fn a_check_is_validated_again() {
        assert_snapshot!(POSTGRESQL.risks("change_column :customers, :name, :text"), @r#"
        blocking_index: To change the type of name, PostgreSQL reads all of customers and builds index_customers_on_email again. Meanwhile it blocks reads and writes of customers.
        fix: In a migration with `disable_ddl_transaction!`, write `remove_index :customers, name: "index_customers_on_email", algorithm: :concurrently` before the change, and `add_index :customers, :email, where: "name IS NOT NULL", algorithm: :concurrently` after it.
        "#);
    }
}
