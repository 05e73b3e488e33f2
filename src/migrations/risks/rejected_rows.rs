//! A step that works on an empty table, and may fail on the rows of a real one.
//!
//! Any new constraint may, so a mere doubt is told only of a statement that blocks anyway. The forms that teams use
//! daily, such as a concurrent unique index, are reported only where the rows are known to fail.

use itertools::Itertools;

use super::contents::Values;
use super::foreign_key::is_on_every_partition;
use super::ruby::{self, IN_BATCHES};
use super::situation::Altered;
use super::{casts, narrowing, not_null};
use crate::catalog::{Action, Algorithm, Change, Column, Constraint, ForeignKey, Index, Rule};
use crate::document::RiskKind;
use crate::migrations::risk::Finding;
use crate::sql::{self, Condition, Dialect, Engine, Expression, Type};

pub(super) fn check(altered: &Altered) -> Option<Finding> {
    if !altered.situation.may_have_rows(altered.name()) {
        return None;
    }
    match altered.change {
        Change::AddColumn { column, .. } => new_column(altered, column).or_else(|| computed_default(altered, column)),
        Change::SetNotNull { column, not_null: true } => not_null(altered, column),
        Change::SetType { column, r#type, using, .. } => {
            // Other SQL is there to deal with the values.
            let is_plain = using.as_ref().is_none_or(|using| casts::is_plain_cast(using, column, r#type));
            new_type(altered, altered.column(column).filter(|_| is_plain)?, r#type)
        }
        Change::ReplaceColumn { name, column, .. } => {
            let old = altered.column(name)?;
            new_type(altered, old, &column.r#type).or_else(|| not_null(altered, name).filter(|_| column.not_null))
        }
        Change::AddIndex(index) if index.unique => unique(altered, index),
        Change::AddConstraint(constraint) => new_constraint(altered, constraint),
        _ => None,
    }
}

fn finding(message: String, fix: String) -> Finding {
    Finding { kind: RiskKind::RejectedRows, message, fix: Some(fix) }
}

/// Nothing if the migrations write to the table first, as they then have most likely seen to it.
fn doubt(altered: &Altered, condition: &str) -> Option<Finding> {
    let table = altered.name();
    (!altered.situation.earlier.contents.may_have_written(table)).then(|| {
        let fix = "Look for such rows in production, and mend or delete them first.".into();
        finding(format!("This fails if {table} has {condition}."), fix)
    })
}

fn new_column(altered: &Altered, column: &Column) -> Option<Finding> {
    let is_refused = match altered.situation.catalog.engine()? {
        // The type's zero stands in, which MySQL refuses for a date.
        Engine::MySql => {
            matches!(&*column.r#type.base, "date" | "datetime")
                && column.default.is_none()
                && column.generated.is_none()
        }
        _ => Values::of_new(column, altered.dialect()) == Some(Values::Null),
    };
    (column.not_null && is_refused && !has_unread_option(altered)).then(|| {
        let (table, name) = (altered.name(), &column.name);
        let add = ruby::add_plain_column(&altered.symbol(), column);
        finding(
            format!("The new column {name} is NOT NULL and has no default, so this fails if {table} has any row."),
            format!("Give it a default. Or write `{add}`, fill it {IN_BATCHES}, and then make it NOT NULL."),
        )
    })
}

/// SQLite adds a column without going through the rows, so it cannot compute a value for them.
fn computed_default(altered: &Altered, column: &Column) -> Option<Finding> {
    let default = column.default.as_deref().filter(|_| altered.dialect() == Dialect::Sqlite)?;
    let is_now = |word: &&str| sql::has_keyword(default, word, Dialect::Sqlite);
    let is_computed = ["current_timestamp", "current_date", "current_time"].iter().any(is_now)
        || !sql::functions_called(default, Dialect::Sqlite).is_empty();
    is_computed.then(|| {
        finding(
            format!(
                "The default of the new column {} is computed, so this fails if {} has any row.",
                column.name,
                altered.name()
            ),
            "Add it with no default, and then call `change_column_default`.".into(),
        )
    })
}

/// Such as a default that only the running app knows. It comes after the statement's columns.
fn has_unread_option(altered: &Altered) -> bool {
    altered.situation.following.iter().any(|action| {
        let Action::AlterTable(later) = action else { return false };
        later.alterations.iter().any(|alteration| matches!(alteration.change, Change::Unread(_)))
    })
}

fn not_null(altered: &Altered, name: &str) -> Option<Finding> {
    let table = altered.name();
    if altered.column(name)?.not_null {
        return None;
    }
    match altered.values(name) {
        Some(Values::Null) => Some(finding(
            format!("The column {name} is new and no backfill is seen, so NOT NULL fails if {table} has any row."),
            format!("First fill {table}.{name} {IN_BATCHES}."),
        )),
        None if altered.dialect() == Dialect::Postgres
            && not_null::needs_scan(altered, name)
            && !altered.situation.earlier.contents.has_no_null(altered.table, name, altered.dialect()) =>
        {
            doubt(altered, &format!("a row whose {name} is null"))
        }
        _ => None,
    }
}

fn new_type(altered: &Altered, old: &Column, new: &Type) -> Option<Finding> {
    // SQLite stores any value in any column.
    if altered.dialect() == Dialect::Sqlite || old.r#type == *new || altered.values(&old.name).is_some() {
        return None;
    }
    let may_refuse = narrowing::may_refuse(&old.r#type, new, altered.dialect())
        || casts::is_constrained_domain(new, altered.situation.catalog)
        || (new.values.is_some() && old.r#type.values.is_none());
    doubt(altered, &format!("a row whose {} does not fit {new}", old.name)).filter(|_| may_refuse)
}

fn new_constraint(altered: &Altered, constraint: &Constraint) -> Option<Finding> {
    match &constraint.rule {
        _ if constraint.not_valid || constraint.not_enforced => None,
        Rule::PrimaryKey(columns) => unique(altered, &Index::on(columns)),
        Rule::Unique(index) => unique(altered, index),
        // Rails turns SQLite's foreign keys off while it changes a table, and a check has no other form there.
        Rule::ForeignKey(_) | Rule::Check { .. } if altered.dialect() == Dialect::Sqlite => None,
        Rule::ForeignKey(key) if is_on_every_partition(altered, constraint, key) => None,
        Rule::ForeignKey(key) => foreign_key(altered, key),
        Rule::Check { expression, .. } => new_check(altered, expression),
        Rule::Exclusion(_) => doubt(altered, "two rows that the constraint excludes"),
    }
}

fn unique(altered: &Altered, index: &Index) -> Option<Finding> {
    let columns = index.columns();
    let values = columns.iter().map(|column| altered.values(column)).collect_vec();
    if values.contains(&Some(Values::Null)) && !index.nulls_not_distinct {
        return None;
    }
    let (table, list) = (altered.name(), columns.join(", "));
    if values.iter().all(Option::is_some) {
        return index.predicate.is_none().then(|| {
            finding(
                format!("All rows have the same new {list}, so the unique index fails if {table} has two rows."),
                format!("First give each row of {table} its own value, {IN_BATCHES}."),
            )
        });
    }
    let blocks =
        altered.dialect() == Dialect::Postgres && altered.alteration.algorithm != Some(Algorithm::Concurrently);
    // A new column that is not constant is filled by the database, most likely with values that differ.
    let is_filled =
        |column: &String| altered.situation.lineage.is_new_column(table, column) && altered.values(column).is_none();
    let is_in_doubt = blocks
        && !columns.iter().any(is_filled)
        && !altered.situation.earlier.contents.is_unique_in(altered.table, index, altered.dialect())
        && !skips_all_rows(altered, index);
    doubt(altered, &format!("two rows with the same {list}")).filter(|_| is_in_doubt)
}

/// Whether its predicate asks for a value in a column that has none yet.
fn skips_all_rows(altered: &Altered, index: &Index) -> bool {
    let needed = index.predicate.iter().flat_map(|sql| Condition::of(sql, altered.dialect()).columns_never_null());
    needed.into_iter().any(|column| altered.values(&column) == Some(Values::Null))
}

fn foreign_key(altered: &Altered, key: &ForeignKey) -> Option<Finding> {
    let values = key.columns.iter().map(|column| altered.values(column)).collect_vec();
    if values.contains(&Some(Values::Null)) || !altered.situation.catalog.checks_foreign_keys() {
        return None;
    }
    let (table, list) = (altered.name(), key.columns.join(", "));
    if values.iter().all(Option::is_some) {
        return Some(finding(
            format!(
                "All rows of {table} have the same new {list}, so the foreign key fails unless {} has that row.",
                key.table
            ),
            format!("Let {list} be null at first, and fill it {IN_BATCHES}."),
        ));
    }
    doubt(altered, &format!("a row whose {list} is not in {}", key.table))
}

fn new_check(altered: &Altered, expression: &str) -> Option<Finding> {
    let is_empty = |column: &String| altered.values(column) == Some(Values::Null);
    let refusing = Condition::of(expression, altered.dialect()).columns_refusing_null();
    if let Some(name) = refusing.iter().find(|column| is_empty(column)) {
        return not_null(altered, name);
    }
    // Whoever adds a column and its check has most likely made the two agree.
    let columns = Expression::parse(expression, altered.dialect())?.columns();
    let is_about_new_column =
        columns.iter().any(|column| altered.situation.lineage.is_new_column(altered.name(), column));
    doubt(altered, "a row that the check refuses").filter(|_| !is_about_new_column)
}

#[cfg(test)]
mod tests {
    use insta::assert_snapshot;

    use crate::migrations::risks::testing::{MYSQL, POSTGRESQL, SQLITE};

    #[test]
    fn not_null_without_a_default() {
        assert_snapshot!(POSTGRESQL.risks("add_column :orders, :rank, :integer, null: false"), @r"
        rejected_rows: The new column rank is NOT NULL and has no default, so this fails if orders has any row.
        fix: Give it a default. Or write `add_column :orders, :rank, :integer`, fill it in batches, in a later migration with `disable_ddl_transaction!`, and then make it NOT NULL.
        ");
    }

    #[test]
    fn a_table_is_empty_only_if_that_is_sure() {
        let is_reported = |code: &str| {
            let migration = format!("{code}\nadd_column :orders, :rank, :integer, null: false");
            POSTGRESQL.risks_despite_gaps(&migration).contains("rejected_rows")
        };
        assert!(!is_reported("Order.delete_all"));
        assert!(is_reported("Order.delete_all if ENV['RESET']"));
        assert!(is_reported("begin; Order.delete_all; rescue; end"));
        assert!(is_reported("truncate :orders; execute 'WITH n AS (SELECT 1) INSERT INTO orders (id) TABLE n'"));
        assert!(is_reported("truncate :orders; execute %q(COPY orders FROM '/orders.csv')"));
        assert!(is_reported("Order.delete_all; Rake::Task['db:seed'].invoke"));
        assert!(is_reported("execute \"DELETE FROM orders #{ENV['WHERE']}\""));
    }

    #[test]
    fn mysql_fills_in_a_zero_but_for_dates() {
        MYSQL.is_safe("add_column :orders, :rank, :integer, null: false");
        assert!(MYSQL.risks("add_column :orders, :due_on, :date, null: false").contains("rejected_rows"));
    }

    #[test]
    fn not_null_on_a_column_that_nothing_has_filled() {
        assert_snapshot!(SQLITE.risks("add_column :orders, :rank, :integer >> change_column_null :orders, :rank, false"), @r"
        rejected_rows: The column rank is new and no backfill is seen, so NOT NULL fails if orders has any row.
        fix: First fill orders.rank in batches, in a later migration with `disable_ddl_transaction!`.
        ");
    }

    #[test]
    fn what_is_known_of_the_rows_follows_a_renamed_table() {
        let renamed = "rename_table :orders, :sales\nchange_column_null :sales, :rank, false";
        let risks = SQLITE.risks(&format!("add_column :orders, :rank, :integer\n{renamed}"));
        assert!(risks.contains("no backfill is seen"), "{risks}");
        let risks = POSTGRESQL.risks(&format!(
            "add_column :orders, :rank, :integer >> execute 'UPDATE orders SET rank = 1' >> {renamed}"
        ));
        assert!(!risks.contains("rejected_rows"), "{risks}");
    }

    #[test]
    fn not_null_after_a_backfill() {
        SQLITE.is_safe(
            "add_column :orders, :rank, :integer >> execute 'UPDATE orders SET rank = 1'
             change_column_null :orders, :rank, false",
        );
    }

    #[test]
    fn even_a_concurrent_unique_index_fails_on_a_constant() {
        let migration = "disable_ddl_transaction!\nadd_column :orders, :code, :string, default: ''
                         add_index :orders, :code, unique: true, algorithm: :concurrently";
        assert_snapshot!(POSTGRESQL.risks(migration), @r"
        rejected_rows: All rows have the same new code, so the unique index fails if orders has two rows.
        fix: First give each row of orders its own value, in batches, in a later migration with `disable_ddl_transaction!`.
        ");
    }

    #[test]
    fn a_default_that_is_only_known_at_run_time() {
        assert_eq!(POSTGRESQL.risks_despite_gaps("add_timestamps :orders, default: Time.zone.now"), "");
    }

    #[test]
    fn other_code_may_have_filled_it() {
        for code in ["Rake::Task['fill'].invoke", "FillRanks.new.call", "execute 'CALL fill_ranks()'"] {
            let migration =
                format!("add_column :orders, :rank, :integer\n{code}\nchange_column_null :orders, :rank, false");
            assert!(!POSTGRESQL.risks_despite_gaps(&migration).contains("rejected_rows"), "{code}");
        }
    }

    #[test]
    fn the_rows_obey_a_stricter_index_that_was_just_removed() {
        let migration = "remove_index :orders, :number\nadd_index :orders, :number, unique: true, where: 'total > 0'";
        assert!(!POSTGRESQL.risks(migration).contains("rejected_rows"));
    }

    #[test]
    fn an_index_that_leaves_out_only_nulls_is_as_strict() {
        let migration = "disable_ddl_transaction!
                         add_index :orders, :state, unique: true, where: 'state IS NOT NULL', algorithm: :concurrently
                         add_index :orders, :state, unique: true, name: 'all_states'";
        assert!(!POSTGRESQL.risks(migration).contains("rejected_rows"));
    }

    #[test]
    fn nulls_do_not_repeat() {
        SQLITE.is_safe("add_column :orders, :code, :string\nadd_index :orders, :code, unique: true");
    }

    #[test]
    fn a_narrower_type() {
        assert_snapshot!(MYSQL.risks("change_column :orders, :state, :string, limit: 5"), @r"
        table_rewrite: MySQL copies all of orders to change state from varchar(20) to varchar(5). Meanwhile it blocks writes to orders.
        fix: Add a column of the new kind beside orders.state, and write to both. Copy the old values in batches, in a later migration with `disable_ddl_transaction!`. Then move the reads over, and drop the old column.
        rejected_rows: This fails if orders has a row whose state does not fit varchar(5).
        fix: Look for such rows in production, and mend or delete them first.
        ");
    }

    #[test]
    fn sqlite_enforces_no_length() {
        SQLITE.is_safe("change_column :orders, :state, :string, limit: 5");
    }
}
