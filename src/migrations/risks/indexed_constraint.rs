//! A primary key, a unique constraint or an exclusion constraint, for which PostgreSQL builds an index.

use itertools::Itertools;

use super::not_null;
use super::ruby::{self, WITHOUT_TRANSACTION};
use super::situation::Altered;
use crate::catalog::{Change, Constraint, Index, Rule, postgres_identifier};
use crate::document::RiskKind;
use crate::migrations::risk::Finding;
use crate::sql::{Dialect, Type};
use crate::text::ruby_string;

pub(super) fn check(altered: &Altered) -> Option<Finding> {
    let Change::AddConstraint(constraint) = altered.change else { return None };
    let (what, fix) = match &constraint.rule {
        // The column's own rule reports the rewrite that numbers the rows.
        Rule::PrimaryKey(columns) if columns.iter().any(|name| is_new_and_filled(altered, name)) => return None,
        Rule::PrimaryKey(columns) => ("primary key", fix_for_primary_key(altered, columns)),
        Rule::Unique(index) => ("unique constraint", fix_for_unique(altered, constraint, index)),
        Rule::Exclusion(_) => {
            let fix = "PostgreSQL has no way to build it concurrently. Add it while the table is small, or when the app \
                       can wait.";
            ("exclusion constraint", fix.into())
        }
        Rule::ForeignKey(_) | Rule::Check { .. } => return None,
    };
    let work = format!("PostgreSQL reads all of {} to build the index of the {what}.", altered.name());
    Some(altered.blocking(RiskKind::BlockingIndex, &work, fix))
}

fn is_new_and_filled(altered: &Altered, name: &str) -> bool {
    let is_filled = altered.column(name).is_some_and(|column| column.auto_increment || column.identity.is_some());
    is_filled && altered.situation.lineage.is_new_column(altered.name(), name)
}

/// The statement that builds a constraint's index beforehand, and that index's name.
fn index_first(altered: &Altered, index: &Index, label: &str) -> (String, String) {
    let name =
        postgres_identifier(&format!("{}_{}_{label}", altered.name().name, index.columns().join("_"))).to_owned();
    let index = Index { name: Some(name.clone()), unique: true, ..index.clone() };
    (ruby::add_index_concurrently(altered.name(), &index, altered.situation.context), name)
}

fn fix_for_unique(altered: &Altered, constraint: &Constraint, index: &Index) -> String {
    let (build, name) = index_first(altered, index, "key");
    let options = [
        Some(format!("using_index: {}", ruby_string(&name))),
        ruby::own_name(constraint).map(|name| format!("name: {}", ruby_string(name))),
        ruby::deferrable(constraint),
    ];
    let adopt = format!("add_unique_constraint {}, {}", altered.symbol(), options.into_iter().flatten().join(", "));
    format!("{WITHOUT_TRANSACTION}, write `{build}` and then `{adopt}`.")
}

fn fix_for_primary_key(altered: &Altered, columns: &[String]) -> String {
    let (build, name) = index_first(altered, &Index::on(columns), "pkey");
    let (table, index) = (Type::name_text(altered.name()), Dialect::Postgres.quote(&name));
    let adopt = ruby::sql(&format!("ALTER TABLE {table} ADD PRIMARY KEY USING INDEX {index}"));
    let nullable = columns.iter().filter(|name| not_null::needs_scan(altered, name)).join(", ");
    let first = if nullable.is_empty() { String::new() } else { format!("First make {nullable} NOT NULL. ") };
    format!("{first}{WITHOUT_TRANSACTION}, write `{build}` and then `execute {adopt}`.")
}

#[cfg(test)]
mod tests {
    use insta::assert_snapshot;

    use crate::migrations::risks::testing::POSTGRESQL;

    #[test]
    fn a_unique_constraint_can_take_over_an_index() {
        assert_snapshot!(POSTGRESQL.risks("add_unique_constraint :orders, [:number, :state], deferrable: :deferred"), @r#"
        blocking_index: PostgreSQL reads all of orders to build the index of the unique constraint. Meanwhile it blocks reads and writes of orders.
        fix: In a migration with `disable_ddl_transaction!`, write `add_index :orders, [:number, :state], name: "orders_number_state_key", unique: true, algorithm: :concurrently` and then `add_unique_constraint :orders, using_index: "orders_number_state_key", deferrable: :deferred`.
        "#);
    }

    #[test]
    fn taking_over_an_index_is_safe() {
        POSTGRESQL.is_safe("add_unique_constraint :orders, using_index: 'index_orders_on_number'");
    }

    #[test]
    fn an_exclusion_constraint_has_no_safe_form() {
        assert_snapshot!(POSTGRESQL.risks("add_exclusion_constraint :orders, 'total WITH =', using: :gist"), @r"
        blocking_index: PostgreSQL reads all of orders to build the index of the exclusion constraint. Meanwhile it blocks reads and writes of orders.
        fix: PostgreSQL has no way to build it concurrently. Add it while the table is small, or when the app can wait.
        rejected_rows: This fails if orders has two rows that the constraint excludes.
        fix: Look for such rows in production, and mend or delete them first.
        ");
    }
}
