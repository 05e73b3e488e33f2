//! Every change from one type to another.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::recording::{Dump, Row, Server, Tally, compare};

struct Type<'a> {
    /// Its place in the grid.
    position: usize,
    sql: &'a str,
    ruby: &'a str,
    /// What Rails reads it as. All numbers are one kind.
    kind: &'a str,
    survives_in: &'a [bool],
}

impl<'a> Type<'a> {
    fn of((position, row): (usize, &'a Row)) -> Self {
        Self { position, sql: &row.fields[0], ruby: &row.fields[1], kind: &row.fields[2], survives_in: &row.passed }
    }

    fn is_any_of(&self, names: &[&str]) -> bool {
        names.iter().any(|name| self.sql.starts_with(name))
    }

    /// The digits after the point that Rails keeps of a number. Nothing for all of them.
    fn scale(&self) -> Option<u32> {
        match self.sql.split([',', ')']).nth(1) {
            _ if self.sql.contains("int") => Some(0),
            digits => digits?.parse().ok(),
        }
    }

    fn column(&self, name: usize, dump: Dump) -> String {
        match (dump, self.ruby.split_once(' ')) {
            (Dump::StructureSql, _) => format!("c{name} {}", self.sql),
            (Dump::SchemaRb, Some((method, options))) => format!("t.{method} :c{name}, {options}"),
            (Dump::SchemaRb, None) => format!("t.{} :c{name}", self.ruby),
        }
    }
}

/// The only reasons for which a change may be breaking although every stored value survives it.
fn running_code_fails(old: &Type, new: &Type, server: Server) -> bool {
    let is_read_as_another_class = old.kind != new.kind;
    let is_read_inexactly =
        old.is_any_of(&["numeric", "decimal"]) && old.scale() != Some(0) && new.is_any_of(&["real", "float", "double"]);
    let stops_ignoring_case = old.is_any_of(&["citext"]) && !new.is_any_of(&["citext"]);
    let loses_operators = old.is_any_of(&["jsonb"]) && !new.is_any_of(&["jsonb"]);
    let is_rounded_by_rails = server == Server::Sqlite
        && old.kind == "number"
        && new.scale().is_some_and(|kept| old.scale().is_none_or(|digits| digits > kept));
    is_read_as_another_class || is_read_inexactly || stops_ignoring_case || loses_operators || is_rounded_by_rails
}

/// One diff tries one old type against all the new ones, each in a column of its own.
fn assert_agrees_in(dump: Dump, server: Server) {
    let rows = server.rows("types");
    let can_be_written = |found: &Type| matches!(dump, Dump::StructureSql) || found.ruby != "-";
    let types = rows.iter().enumerate().map(Type::of).filter(can_be_written).collect_vec();
    let separator = if matches!(dump, Dump::SchemaRb) { "\n" } else { ", " };
    let target = server.app(dump, &types.iter().map(|new| new.column(new.position, dump)).join(separator), "");
    let mut tally = Tally::default();
    for old in &types {
        assert!(old.survives_in[old.position], "{} does not hold its own values", old.sql);
        let base = server.app(dump, &types.iter().map(|new| old.column(new.position, dump)).join(separator), "");
        let diff = compare(&base, &target);
        let breaking: FxHashSet<&String> = diff.breaking_changes().map(|change| &change.name).collect();
        for new in &types {
            let should_break = !old.survives_in[new.position] || running_code_fails(old, new, server);
            tally.add(old.sql, new.sql, should_break, breaking.contains(&format!("t.c{}", new.position)));
        }
    }
    tally.assert_all_agree(dump);
}

fn assert_agrees(server: Server) {
    assert_agrees_in(Dump::StructureSql, server);
    assert_agrees_in(Dump::SchemaRb, server);
}

#[test]
fn on_postgresql() {
    assert_agrees(Server::Postgresql);
}

#[test]
fn on_mariadb() {
    assert_agrees(Server::Mariadb);
}

#[test]
fn on_sqlite() {
    assert_agrees(Server::Sqlite);
}
