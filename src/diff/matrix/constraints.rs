//! Every change from one table to another, where they differ in a unique key or in where null is allowed.

use itertools::Itertools;

use super::recording::{Dump, Row, Server, Tally, compare};
use crate::document::Document;

struct Table<'a> {
    sql: String,
    document: Document,
    /// For each write, whether the server accepted it.
    accepts: &'a [bool],
}

impl<'a> Table<'a> {
    /// Nothing if `schema.rb` cannot say it.
    fn of(row: &'a Row, dump: Dump, server: Server) -> Option<Self> {
        let [columns, later, ruby] = &row.fields[..] else { panic!("{:?} is not three fields", row.fields) };
        let later = later.trim_start_matches('-');
        let document = match dump {
            Dump::StructureSql => server.app(dump, columns, later),
            Dump::SchemaRb if ruby == "-" => return None,
            Dump::SchemaRb => server.app(dump, ruby, ""),
        };
        Some(Self { sql: format!("{columns}; {later}"), document, accepts: &row.passed })
    }

    /// The writes do not know the column `c`, so it can only be one that a change adds.
    fn has_new_column(&self) -> bool {
        self.sql.contains(", c ")
    }

    /// A new check is judged only by the single columns in which it refuses null. So this one is only an old check,
    /// which must vouch for neither column.
    fn has_check_for_either_column(&self) -> bool {
        self.sql.contains("CHECK") && self.sql.contains(" OR ")
    }
}

/// The server's answer, and the only rules by which a verdict may depart from it.
fn should_break(old: &Table, new: &Table, server: Server) -> bool {
    let refuses_more = itertools::zip_eq(old.accepts, new.accepts).any(|(before, after)| *before && !after);
    let stops_ignoring_case = compares_in_any_case(old, server) && !compares_in_any_case(new, server);
    // No dump says what the app's own collation ignores, so a key under it vouches for no key that ignores case.
    let rests_on_own_collation = old.sql.contains("any_case") && new.sql.contains("UNIQUE") && ignores_case(new);
    refuses_more || stops_ignoring_case || rests_on_own_collation
}

/// Of the column `a` itself, whatever its indexes do.
fn compares_in_any_case(table: &Table, server: Server) -> bool {
    let column = table.sql.split([',', ';']).next().unwrap_or_default();
    match server {
        Server::Postgresql => column.contains("citext"),
        Server::Sqlite => column.contains("NOCASE"),
        Server::Mariadb => column.contains("char") && !column.contains("_bin") && !column.contains("_cs"),
    }
}

fn ignores_case(table: &Table) -> bool {
    table.sql.contains("citext") || table.sql.contains("lower(")
}

fn assert_agrees(server: Server, subject: &str) {
    let rows = server.rows(subject);
    for dump in [Dump::StructureSql, Dump::SchemaRb] {
        let tables = rows.iter().filter_map(|row| Table::of(row, dump, server)).collect_vec();
        let mut tally = Tally::default();
        for old in tables.iter().filter(|table| !table.has_new_column()) {
            assert!(old.accepts[0], "the server took no row into {}", old.sql);
            for new in tables.iter().filter(|table| !table.has_check_for_either_column()) {
                let is_called_breaking = compare(&old.document, &new.document).breaking_changes().next().is_some();
                tally.add(&old.sql, &new.sql, should_break(old, new, server), is_called_breaking);
            }
        }
        tally.assert_all_agree(dump);
    }
}

#[test]
fn unique_keys_on_postgresql() {
    assert_agrees(Server::Postgresql, "keys");
}

#[test]
fn unique_keys_on_mariadb() {
    assert_agrees(Server::Mariadb, "keys");
}

#[test]
fn unique_keys_on_sqlite() {
    assert_agrees(Server::Sqlite, "keys");
}

#[test]
fn nulls_on_postgresql() {
    assert_agrees(Server::Postgresql, "nulls");
}

#[test]
fn nulls_on_mariadb() {
    assert_agrees(Server::Mariadb, "nulls");
}

#[test]
fn nulls_on_sqlite() {
    assert_agrees(Server::Sqlite, "nulls");
}
