//! A column's new type or character set cannot stand in for the old one.

use super::changed_table::ChangedTable;
use crate::diff::difference::Difference;
use crate::diff::types::{Encoding, Loss, loss};
use crate::document::{Both, Column, Driver};

pub(super) fn check(difference: &Difference, table: &ChangedTable) -> Option<String> {
    table.retyped_columns(difference).into_iter().find_map(|columns| {
        let encodings = table.columns.encodings(columns);
        match &table.target.connection.driver {
            None | Some(Driver::Other(_)) => on_unknown_database(columns, encodings),
            Some(driver) => on_database(driver, columns, encodings),
        }
    })
}

/// Bare `text` or `datetime` holds less on MySQL than elsewhere, so a change is safe only if it is so on both.
fn on_unknown_database(columns: Both<&Column>, encodings: Both<Encoding>) -> Option<String> {
    let only_on = |name, reason| format!("{reason} That is so on {name}, and this database's types are not known.");
    match (on_database(&Driver::Postgresql, columns, encodings), on_database(&Driver::Mysql, columns, encodings)) {
        (Some(reason), Some(_)) => Some(reason),
        (Some(reason), None) => Some(only_on("PostgreSQL", reason)),
        (None, Some(reason)) => Some(only_on("MySQL", reason)),
        (None, None) => None,
    }
}

fn on_database(driver: &Driver, columns: Both<&Column>, encodings: Both<Encoding>) -> Option<String> {
    let Both { base: old, target: new } = columns.map(|column| &column.r#type);
    let Both { base: old_charset, target: new_charset } = encodings.map(|encoding| encoding.charset.0);
    Some(match loss(columns, encodings, driver)? {
        Loss::Values if old_charset != new_charset => {
            format!("{new} in {new_charset} cannot hold every value of {old} in {old_charset}.")
        }
        Loss::Values => format!("{new} cannot hold every value of {old}."),
        Loss::Characters => format!("{new_charset} cannot hold every character of {old_charset}."),
        Loss::Kind => format!("Running code reads and writes it as {old}."),
        Loss::Exactness => format!("{new} cannot hold every value of {old} exactly."),
        Loss::CaseInsensitivity => "Running code's queries on it stop ignoring case.".into(),
        Loss::Operators => format!("{new} lacks the operators of {old}, so queries that compare or search it fail."),
    })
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

    #[test]
    fn jsonb_to_json() {
        assert_snapshot!(breaking(&App::table("t.jsonb :a"), &App::table("t.json :a")), @"
        Breaking
          ~ column things.a
              type: jsonb → json
              json lacks the operators of jsonb, so queries that compare or search it fail.

        1 change, 1 breaking.
        ");
    }

    #[test]
    fn citext_to_text() {
        assert_snapshot!(breaking(&App::table("t.citext :a"), &App::table("t.text :a")), @"
        Breaking
          ~ column things.a
              type: citext → text
              Running code's queries on it stop ignoring case.

        1 change, 1 breaking.
        ");
    }

    fn in_charset(charset: &str, columns: &str) -> App {
        App::on("mysql2").schema(&format!("create_table(:t, charset: '{charset}') {{ |t| {columns} }}"))
    }

    #[test]
    fn a_tables_narrower_character_set() {
        assert_snapshot!(breaking(&in_charset("utf8mb4", "t.string :a"), &in_charset("latin1", "t.string :a")), @"
        Breaking
          ~ table t
              charset: utf8mb4 → latin1
              latin1 cannot hold every character of utf8mb4.

        1 change, 1 breaking.
        ");
    }

    #[test]
    fn a_tables_wider_character_set() {
        not_breaking(&in_charset("latin1", "t.string :a"), &in_charset("utf8mb4", "t.string :a"));
    }

    #[test]
    fn a_wider_character_set_that_takes_more_of_a_texts_bytes() {
        assert_snapshot!(breaking(&in_charset("latin1", "t.text :a"), &in_charset("utf8mb4", "t.text :a")), @"
        Breaking
          ~ table t
              charset: latin1 → utf8mb4
              text in utf8mb4 cannot hold every value of text in latin1.

        1 change, 1 breaking.
        ");
    }

    #[test]
    fn a_tables_character_set_that_no_column_takes() {
        let base = in_charset("utf8mb4", "t.string :a; t.integer :b");
        let target = in_charset("latin1", "t.string :a, charset: 'utf8mb4'; t.integer :b");
        not_breaking(&base, &target);
    }

    #[test]
    fn a_string_to_text_on_a_database_that_is_not_known() {
        let with = |column| App::without_adapter().schema(&format!("create_table(:t) {{ |t| t.{column} :a }}"));
        not_breaking(&with("string"), &with("text"));
    }

    #[test]
    fn citext_from_another_schema() {
        not_breaking(&App::sql("CREATE TABLE t (a text);"), &App::sql("CREATE TABLE t (a extensions.citext);"));
    }
}
