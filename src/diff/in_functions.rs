//! The database's own functions and triggers that still name what a change takes away. The server drops or renames it
//! all the same, and they fail when they next run.

use itertools::Itertools;

use super::in_code::gone;
use super::report::Report;
use crate::document::rails::Definition;
use crate::document::{Both, Connection, Document, Table, without_schema};
use crate::migrations::Replay;
use crate::sql::Dialect;
use crate::text::{is_word_char, mentions};

const STILL_NAMED: &str = "The models ignore it, but the database's own code still names it.";

pub(super) fn add_failing_functions(report: &mut Report, documents: Both<&Document>, replays: &[Replay]) {
    for change in &mut report.changes {
        let Some(subject) = gone(change) else { continue };
        let Some(connections) = change.connections(documents, replays) else { continue };
        let mut tables = connections.base.tables.iter();
        let Some(table) = tables.find(|table| connections.base.name_of(table) == subject.table) else { continue };
        let uses_it = |(_, routine): &(&str, &Definition)| match subject.column {
            Some(column) => uses_column(routine, connections.target, table, column),
            None => mentions(&without_comments(&routine.sql), &table.name) && !is_on(routine, subject.table),
        };
        let users = routines(connections.target).filter(uses_it).map(|(kind, own)| format!("the {kind} {}", own.name));
        let users = users.collect_vec();
        if subject.column.is_some() && !users.is_empty() {
            change.breaking.get_or_insert_with(|| STILL_NAMED.into());
        }
        change.used_by.extend(users);
    }
}

/// Those that the server keeps as text. PostgreSQL's triggers have no body, and SQLite rewrites its own.
fn routines(connection: &Connection) -> impl Iterator<Item = (&'static str, &Definition)> {
    let (rails, dialect) = (connection.rails(), Dialect::of_driver(connection.driver_name()));
    let triggers = rails.triggers.iter().filter(move |_| dialect == Dialect::MySql);
    rails.functions.iter().map(|own| ("function", own)).chain(triggers.map(|own| ("trigger", own)))
}

fn is_on(trigger: &Definition, table: &str) -> bool {
    trigger.table.as_deref() == Some(table)
}

fn without_comments(sql: &str) -> String {
    sql.lines().filter(|line| !line.trim_start().starts_with("--")).join("\n")
}

/// As a field of a trigger's row, or in SQL in which no other table has such a column.
fn uses_column(routine: &Definition, connection: &Connection, table: &Table, column: &str) -> bool {
    if !mentions(&routine.sql, column) {
        return false;
    }
    let (sql, name) = (without_comments(&routine.sql), connection.name_of(table));
    let calls_it =
        |trigger: &Definition| is_on(trigger, &name) && mentions(&trigger.sql, without_schema(&routine.name));
    let is_its_trigger = is_on(routine, &name) || connection.rails().triggers.iter().any(calls_it);
    let has_field = |owner: &str| has_path(&sql, owner, column);
    let may_mean_another = || {
        let mut others = connection.tables.iter().filter(|other| other.id != table.id);
        others.any(|other| other.column(column).is_some() && mentions(&sql, &other.name))
    };
    (is_its_trigger && (has_field("new") || has_field("old")))
        || has_field(&table.name)
        || (mentions(&sql, &table.name) && mentions(&sql, column) && !may_mean_another())
}

/// Whether `owner.field` stands in some SQL, in any quotes.
fn has_path(sql: &str, owner: &str, field: &str) -> bool {
    let unquoted = sql.replace(['"', '`'], "");
    let paths = unquoted.split(|c| !is_word_char(c) && c != '.');
    let mut pairs = paths.flat_map(|path| path.split('.').tuple_windows());
    pairs.any(|(one, next): (&str, &str)| one.eq_ignore_ascii_case(owner) && next.eq_ignore_ascii_case(field))
}

#[cfg(test)]
mod tests {
    use insta::assert_snapshot;

    use crate::testing::{App, breaking, not_breaking};

    fn counters(columns: &str, body: &str) -> App {
        App::sql(&format!(
            "CREATE TABLE counters (id int{columns}); CREATE TABLE notes (id int, n int);
             CREATE FUNCTION count_up() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN\n{body};\nRETURN NEW; END $$;
             CREATE TRIGGER up BEFORE INSERT ON counters FOR EACH ROW EXECUTE FUNCTION count_up();"
        ))
        .model("Counter", "self.ignored_columns += %w[n]")
    }

    #[test]
    fn an_ignored_column_that_a_function_names() {
        for body in ["UPDATE counters SET n = n + 1", "NEW.n := 1", "SELECT counters.n FROM counters, notes"] {
            insta::allow_duplicates! {
                assert_snapshot!(breaking(&counters(", n int", body), &counters("", body)), @"
                Breaking
                  - column counters.n: integer
                      The models ignore it, but the database's own code still names it.
                      Still used by the function count_up

                1 change, 1 breaking.
                ");
            }
        }
    }

    #[test]
    fn one_that_is_another_tables_or_in_a_comment() {
        for body in ["UPDATE notes SET n = NEW.name FROM counters", "-- Was n.\nUPDATE counters SET id = 1"] {
            not_breaking(&counters(", n int", body), &counters("", body));
        }
    }

    #[test]
    fn one_that_the_function_has_let_go_of() {
        not_breaking(&counters(", n int", "NEW.n := 1"), &counters("", "NEW.id := 1"));
    }
}
