//! A new column that PostgreSQL has to fill or test row by row. A constant default is stored once, and takes no time.

use super::ruby::{self, IN_BATCHES};
use super::situation::Altered;
use super::{casts, volatility};
use crate::catalog::Change;
use crate::document::RiskKind;
use crate::migrations::risk::Finding;
use crate::text::ruby_symbol;

pub(super) fn check(altered: &Altered) -> Option<Finding> {
    let Change::AddColumn { column, .. } = altered.change else { return None };
    let (name, table, catalog) = (&column.name, altered.symbol(), altered.situation.catalog);
    let add = ruby::add_plain_column(&table, column);
    let (purpose, first) = if column.auto_increment || column.identity.is_some() {
        (format!("number its rows in {name}"), format!("Write `{add}`, and give it a sequence as its default."))
    } else if column.generated.as_ref().is_some_and(|generated| generated.stored) {
        (
            format!("store the generated column {name}"),
            format!("Write `{add}`, and keep it up to date by a trigger or a callback."),
        )
    } else if let Some(default) = &column.default
        && let Some(function) = volatility::volatile_function(default, catalog)
    {
        let set = format!(
            "change_column_default {table}, {}, from: nil, to: -> {{ {} }}",
            ruby_symbol(name),
            ruby::sql(default)
        );
        (format!("give each row its own {name} from {function}()"), format!("Write `{add}` and `{set}`."))
    } else if casts::is_constrained_domain(&column.r#type, catalog) {
        let purpose = format!("test {name} against the domain {}", column.r#type);
        (purpose, "Give it the domain's base type, and a check that is validated later.".into())
    } else {
        return None;
    };
    let work = format!("PostgreSQL rewrites all of {} and its indexes to {purpose}.", altered.name());
    Some(altered.blocking(RiskKind::TableRewrite, &work, format!("{first} Fill the old rows {IN_BATCHES}.")))
}

#[cfg(test)]
mod tests {
    use insta::assert_snapshot;

    use crate::migrations::risks::testing::POSTGRESQL;

    #[test]
    fn a_volatile_default() {
        assert_snapshot!(POSTGRESQL.risks("add_column :orders, :token, :uuid, default: 'gen_random_uuid()'"), @r#"
        table_rewrite: PostgreSQL rewrites all of orders and its indexes to give each row its own token from gen_random_uuid(). Meanwhile it blocks reads and writes of orders.
        fix: Write `add_column :orders, :token, :uuid` and `change_column_default :orders, :token, from: nil, to: -> { "gen_random_uuid()" }`. Fill the old rows in batches, in a later migration with `disable_ddl_transaction!`.
        "#);
    }

    #[test]
    fn a_stored_generated_column() {
        assert_snapshot!(POSTGRESQL.risks("add_column :orders, :tax, :virtual, type: :decimal, as: 'total / 5', stored: true"), @r"
        table_rewrite: PostgreSQL rewrites all of orders and its indexes to store the generated column tax. Meanwhile it blocks reads and writes of orders.
        fix: Write `add_column :orders, :tax, :numeric`, and keep it up to date by a trigger or a callback. Fill the old rows in batches, in a later migration with `disable_ddl_transaction!`.
        ");
    }

    #[test]
    fn a_serial() {
        assert_snapshot!(POSTGRESQL.risks("add_column :orders, :position, :bigserial"), @r"
        table_rewrite: PostgreSQL rewrites all of orders and its indexes to number its rows in position. Meanwhile it blocks reads and writes of orders.
        fix: Write `add_column :orders, :position, :bigint`, and give it a sequence as its default. Fill the old rows in batches, in a later migration with `disable_ddl_transaction!`.
        ");
    }

    #[test]
    fn the_time_of_the_transaction_is_one_value() {
        POSTGRESQL.is_safe("add_column :orders, :seen_at, :datetime, default: -> { 'now()' }, null: false");
    }

    #[test]
    fn a_string_is_no_call() {
        POSTGRESQL.is_safe("add_column :orders, :formula, :string, default: 'random()'");
    }
}
