//! What MySQL and MariaDB cannot do while writes go on. InnoDB makes any other change in place or at once.

use super::mysql_columns::needs_copy;
use super::ruby::{self, IN_BATCHES};
use super::situation::Altered;
use crate::catalog::{Action, Algorithm, Change, Column, Constraint, Index, Rule};
use crate::document::RiskKind;
use crate::migrations::risk::Finding;
use crate::sql::{self, Dialect, Engine, Expression, Literal};
use crate::text::mentions;

const USE_A_TOOL: &str =
    "Make the change with an online tool such as gh-ost or pt-online-schema-change, or when the app can wait.";

/// Why the table is copied, and what to do instead.
struct TableCopy {
    purpose: String,
    fix: String,
}

impl TableCopy {
    fn unavoidable(purpose: impl Into<String>) -> Self {
        Self { purpose: purpose.into(), fix: USE_A_TOOL.into() }
    }
}

pub(super) fn check(altered: &Altered) -> Option<Finding> {
    let engine = altered.situation.catalog.engine()?;
    let (server, table) = (if engine == Engine::MariaDb { "MariaDB" } else { "MySQL" }, altered.name());
    let (kind, work, fix) = if let Some(TableCopy { purpose, fix }) = copy(altered, engine) {
        (RiskKind::TableRewrite, format!("copies all of {table} {purpose}"), fix)
    } else {
        let index = blocking_index(altered.change)?;
        (RiskKind::BlockingIndex, format!("reads all of {table} to build {index}"), USE_A_TOOL.into())
    };
    Some(Finding { kind, message: format!("{server} {work}. Meanwhile it blocks writes to {table}."), fix: Some(fix) })
}

fn blocking_index(change: &Change) -> Option<&'static str> {
    let Change::AddIndex(index) = change else { return None };
    match index.method.as_deref() {
        Some("fulltext") => Some("a full-text index"),
        Some("spatial") => Some("a spatial index"),
        _ => index.has_expression().then_some("an index on an expression"),
    }
}

fn copy(altered: &Altered, engine: Engine) -> Option<TableCopy> {
    let by_nature = match altered.change {
        // The server refuses these, rather than copy.
        _ if matches!(altered.alteration.algorithm, Some(Algorithm::Instant | Algorithm::Nocopy)) => None,
        Change::AddColumn { column, .. } => to_fill(altered, column, engine),
        Change::ReplaceColumn { name, column, .. } => to_redefine(altered, altered.column(name)?, column, engine),
        Change::AddConstraint(constraint) => to_validate(altered, constraint),
        Change::DropPrimaryKey => to_drop_primary_key(altered),
        Change::DropColumn { name, .. } if altered.table.primary_key() == [&**name] => to_drop_primary_key(altered),
        Change::SetCharset { charset, collation, convert: true } => {
            to_convert(altered, charset.as_ref(), collation.as_ref(), engine)
        }
        Change::SetOption { key, text } if key.eq_ignore_ascii_case("ENGINE") => to_move(altered, text.as_deref()),
        _ => None,
    };
    by_nature.or_else(|| for_full_text(altered)).or_else(|| on_request(altered))
}

fn to_fill(altered: &Altered, column: &Column, engine: Engine) -> Option<TableCopy> {
    let (name, add) = (&column.name, ruby::add_plain_column(&altered.symbol(), column));
    if column.auto_increment {
        Some(TableCopy::unavoidable(format!("to number its rows in {name}")))
    } else if column.generated.as_ref().is_some_and(|generated| generated.stored) {
        let fix =
            format!("Leave `stored:` out, so that {name} is computed when it is read. It can still have an index.");
        Some(TableCopy { purpose: format!("to store the generated column {name}"), fix })
    } else if has_computed_default(column, engine) {
        let fix = format!("Write `{add}`, and set its value in the app. Fill the old rows {IN_BATCHES}.");
        Some(TableCopy { purpose: format!("to compute the default of {name}"), fix })
    } else {
        None
    }
}

/// MySQL computes any expression for each row, and MariaDB only one that may differ between rows.
fn has_computed_default(column: &Column, engine: Engine) -> bool {
    let Some(default) = &column.default else { return false };
    if engine == Engine::MariaDb {
        let is_unique = |function: &sql::Name| ["uuid", "uuid_short", "sys_guid"].contains(&&*function.name);
        let uses_row = Expression::parse(default, Dialect::MySql).is_some_and(|parsed| !parsed.columns().is_empty());
        return uses_row || sql::functions_called(default, Dialect::MySql).iter().any(is_unique);
    }
    let base = &column.r#type.base;
    match Literal::parse(default, Dialect::MySql) {
        Some(Literal::Null) => false,
        // These take a default only as an expression.
        Some(_) => base.ends_with("text") || base.ends_with("blob") || base == "json",
        None => !["current_timestamp", "now", "localtime"].iter().any(|now| default.to_lowercase().starts_with(now)),
    }
}

fn to_redefine(altered: &Altered, old: &Column, new: &Column, engine: Engine) -> Option<TableCopy> {
    let name = &old.name;
    let purpose = if old.r#type == new.r#type {
        format!("to define {name} anew")
    } else {
        format!("to change {name} from {} to {}", old.r#type, new.r#type)
    };
    needs_copy(altered.table, old, new, engine)
        .then(|| TableCopy { purpose, fix: ruby::replace_column(altered.name(), name) })
}

fn to_convert(
    altered: &Altered,
    charset: Option<&String>,
    collation: Option<&String>,
    engine: Engine,
) -> Option<TableCopy> {
    let needs_it = |old: &Column| {
        let new = Column { charset: charset.cloned(), collation: collation.cloned(), ..old.clone() };
        old.r#type.has_charset() && needs_copy(altered.table, old, &new, engine)
    };
    altered.table.columns.items().any(needs_it).then(|| TableCopy::unavoidable("to convert its text"))
}

/// InnoDB is not among a table's options.
fn to_move(altered: &Altered, engine: Option<&str>) -> Option<TableCopy> {
    let old = altered.table.options.others.iter().find(|option| mentions(option, "ENGINE"));
    (old.map(|old| old.to_lowercase()) != engine.map(str::to_lowercase))
        .then(|| TableCopy::unavoidable("to another engine"))
}

fn to_validate(altered: &Altered, constraint: &Constraint) -> Option<TableCopy> {
    match &constraint.rule {
        Rule::ForeignKey(key) if altered.situation.catalog.checks_foreign_keys() => {
            let add = ruby::add_foreign_key(altered.name(), constraint, key, altered.situation.context);
            let fix = format!(
                "Make sure that every row refers to a row of {}. Then write `disable_referential_integrity {{ {add} }}`, \
                 which adds the key without looking at them.",
                key.table
            );
            Some(TableCopy { purpose: format!("to add the foreign key to {}", key.table), fix })
        }
        Rule::Check { .. } if !constraint.not_enforced && !is_check_of_json(altered, constraint) => {
            Some(TableCopy::unavoidable("to add the check"))
        }
        _ => None,
    }
}

/// MariaDB's JSON is text with a check, which comes with the column and has its name.
fn is_check_of_json(altered: &Altered, check: &Constraint) -> bool {
    check.name.as_ref().is_some_and(|name| altered.column(name).is_some())
}

fn to_drop_primary_key(altered: &Altered) -> Option<TableCopy> {
    let adds_one = |action: &Action| {
        let Action::AlterTable(alter) = action else { return false };
        alter.alterations.iter().any(|one| is_new_primary_key(&one.change))
    };
    let fix = "Add the new primary key in the same statement that drops the old one.".into();
    (!altered.situation.following.iter().any(adds_one))
        .then(|| TableCopy { purpose: "to drop its primary key".into(), fix })
}

fn is_new_primary_key(change: &Change) -> bool {
    matches!(change, Change::AddConstraint(constraint) if matches!(constraint.rule, Rule::PrimaryKey(_)))
}

/// A table with a full-text index can be neither changed at once nor rebuilt in place.
fn for_full_text(altered: &Altered) -> Option<TableCopy> {
    let is_stored = |column: &Column| column.generated.as_ref().is_none_or(|generated| generated.stored);
    let rebuilds = match altered.change {
        Change::AddColumn { column, .. } => is_stored(column),
        Change::DropColumn { name, .. } => is_stored(altered.column(name)?),
        Change::ReplaceColumn { name, column, .. } => altered.column(name)?.not_null != column.not_null,
        _ => false,
    };
    let is_full_text = |index: &Index| index.method.as_deref() == Some("fulltext");
    (rebuilds && altered.table.indexes.items().any(is_full_text))
        .then(|| TableCopy::unavoidable("to change its columns, as it has a full-text index"))
}

fn on_request(altered: &Altered) -> Option<TableCopy> {
    let fix = format!("Leave the algorithm out: the server can make this change to {} in place.", altered.name());
    (altered.alteration.algorithm == Some(Algorithm::Copy))
        .then(|| TableCopy { purpose: "as it is asked to".into(), fix })
}

#[cfg(test)]
mod tests {
    use insta::assert_snapshot;

    use crate::migrations::risks::testing::MYSQL;

    #[test]
    fn a_string_that_passes_255_bytes() {
        assert_snapshot!(MYSQL.risks("change_column :orders, :state, :string, limit: 64"), @r"
        table_rewrite: MySQL copies all of orders to change state from varchar(20) to varchar(64). Meanwhile it blocks writes to orders.
        fix: Add a column of the new kind beside orders.state, and write to both. Copy the old values in batches, in a later migration with `disable_ddl_transaction!`. Then move the reads over, and drop the old column.
        ");
    }

    #[test]
    fn a_string_that_stays_below() {
        MYSQL.is_safe("change_column :orders, :state, :string, limit: 63");
    }

    #[test]
    fn a_foreign_key() {
        assert_snapshot!(MYSQL.risks("add_reference :customers, :order, foreign_key: true"), @r"
        table_rewrite: MySQL copies all of customers to add the foreign key to orders. Meanwhile it blocks writes to customers.
        fix: Make sure that every row refers to a row of orders. Then write `disable_referential_integrity { add_foreign_key :customers, :orders, column: :order_id }`, which adds the key without looking at them.
        ");
    }

    #[test]
    fn a_copy_that_is_asked_for() {
        assert_snapshot!(MYSQL.risks("add_index :orders, :state, algorithm: :copy"), @r"
        table_rewrite: MySQL copies all of orders as it is asked to. Meanwhile it blocks writes to orders.
        fix: Leave the algorithm out: the server can make this change to orders in place.
        ");
    }

    #[test]
    fn a_full_text_index() {
        assert_snapshot!(MYSQL.risks("add_index :orders, :state, type: :fulltext"), @r"
        blocking_index: MySQL reads all of orders to build a full-text index. Meanwhile it blocks writes to orders.
        fix: Make the change with an online tool such as gh-ost or pt-online-schema-change, or when the app can wait.
        ");
    }

    #[test]
    fn indexes_and_not_null_are_made_in_place() {
        MYSQL.is_safe("add_index :orders, :state, unique: true\nchange_column_null :orders, :state, false");
    }
}
