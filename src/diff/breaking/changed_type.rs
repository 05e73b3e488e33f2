//! A column's new type does not hold every value of the old one.

use super::changed_table::ChangedTable;
use crate::diff::difference::Difference;
use crate::diff::field::Field;
use crate::document::{Both, Column, ColumnType, Driver, Family};

pub(super) fn check(difference: &Difference, table: &ChangedTable) -> Option<String> {
    let columns = difference.changed_column().filter(|_| difference.has_changed(Field::Type))?;
    match &table.target.connection.driver {
        None | Some(Driver::Other(_)) => on_unknown_database(columns),
        Some(driver) => on_database(driver, columns),
    }
}

/// Bare `text` or `datetime` holds less on MySQL than elsewhere, so a change is safe only if it is so on both.
fn on_unknown_database(columns: Both<&Column>) -> Option<String> {
    let only_on = |name, reason| format!("{reason} That is so on {name}, and this database's types are not known.");
    match (on_database(&Driver::Postgresql, columns), on_database(&Driver::Mysql, columns)) {
        (Some(reason), Some(_)) => Some(reason),
        (Some(reason), None) => Some(only_on("PostgreSQL", reason)),
        (None, Some(reason)) => Some(only_on("MySQL", reason)),
        (None, None) => None,
    }
}

fn on_database(driver: &Driver, columns: Both<&Column>) -> Option<String> {
    let Both { base: old, target: new } = columns.map(|column| ColumnType::of(column, Some(driver)));
    // Whether an enum loses values is another rule's question.
    let stays_enum = old.element == Family::Enum && new.element == Family::Enum && old.is_array == new.is_array;
    if new.holds(old) || stays_enum {
        None
    } else if !old.is_comparable_with(new) {
        Some(format!("Running code reads and writes it as {}.", old.text))
    } else if *driver == Driver::Sqlite {
        // SQLite enforces no width.
        None
    } else {
        Some(format!("{} cannot hold every value of {}.", new.text, old.text))
    }
}

#[cfg(test)]
mod tests {
    use insta::assert_snapshot;

    use crate::testing::{App, breaking, not_breaking};

    #[test]
    fn a_narrower_integer() {
        let base = App::table("t.bigint :a");
        let target = App::table("t.integer :a");
        assert_snapshot!(breaking(&base, &target), @"
        Breaking
          ~ column things.a
              type: bigint → integer
              integer cannot hold every value of bigint.

        1 change, 1 breaking.
        ");
    }

    #[test]
    fn another_kind_of_value() {
        let base = App::table("t.text :a");
        let target = App::table("t.uuid :a");
        assert_snapshot!(breaking(&base, &target), @"
        Breaking
          ~ column things.a
              type: text → uuid
              Running code reads and writes it as text.

        1 change, 1 breaking.
        ");
    }

    #[test]
    fn what_only_mysql_narrows_on_a_database_that_is_not_known() {
        let base = App::without_adapter().structure("CREATE TABLE t (a mediumtext);");
        let target = App::without_adapter().structure("CREATE TABLE t (a text);");
        assert_snapshot!(breaking(&base, &target), @"
        Breaking
          ~ column t.a
              type: mediumtext → text
              text cannot hold every value of mediumtext. That is so on MySQL, and this database's types are not known.

        1 change, 1 breaking.
        ");
    }

    #[test]
    fn a_wider_integer() {
        let base = App::table("t.integer :a");
        let target = App::table("t.bigint :a");
        not_breaking(&base, &target);
    }

    #[test]
    fn a_shorter_string_on_sqlite() {
        let base = App::on("sqlite3").schema("create_table(:t) { |t| t.string :a, limit: 20 }");
        let target = App::on("sqlite3").schema("create_table(:t) { |t| t.string :a, limit: 10 }");
        not_breaking(&base, &target);
    }

    #[test]
    fn another_enum_type_with_the_same_values() {
        let base = App::sql("CREATE TYPE old AS ENUM ('a'); CREATE TABLE t (e old);");
        let target = App::sql("CREATE TYPE new AS ENUM ('a'); CREATE TABLE t (e new);");
        not_breaking(&base, &target);
    }
}
