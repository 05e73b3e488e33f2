//! The views, triggers and functions that use a table or a column.

use super::{Dependent, Impact, Target};
use crate::document::Connection;
use crate::document::rails::{Definition, View};
use crate::sql::{self, Dialect, Name};
use crate::text::mentions;

fn bare(name: &str) -> &str {
    name.rsplit('.').next().unwrap_or(name)
}

/// The views that use a table or view, or one of its columns, and then those that are built on them.
pub(super) fn views(connection: &Connection, name: &str, column: Option<&str>) -> Vec<Dependent> {
    let all = &connection.rails().views;
    let dependent = |view: &View, how: String, likely| Dependent {
        likely,
        ..Dependent::new(&*view.name, how, connection.rails().at(view.line))
    };
    let mut found: Vec<Dependent> = all
        .iter()
        .filter_map(|view| Some(dependent(view, String::new(), !uses(connection, view, name, column)?)))
        .collect();
    let mut next = 0;
    while let Some(Dependent { name: base, likely, .. }) = found.get(next).cloned() {
        for view in all {
            if found.iter().all(|known| known.name != view.name)
                && let Some(is_sure) = uses(connection, view, &base, None)
            {
                found.push(dependent(view, format!("built on {base}"), likely || !is_sure));
            }
        }
        next += 1;
    }
    found
}

/// If a view uses it: whether that is sure, or only a match of its text.
fn uses(connection: &Connection, view: &View, name: &str, column: Option<&str>) -> Option<bool> {
    if view.name == name || !mentions(&view.sql, bare(name)) {
        return None;
    }
    let dialect = Dialect::of_driver(connection.driver.as_ref().map(AsRef::as_ref)).unwrap_or(Dialect::Postgres);
    let equal = |a: &str, b: &str| a == b || (dialect != Dialect::Postgres && a.eq_ignore_ascii_case(b));
    let is = |written: &Name, name: &str| {
        let schema = written.schema.as_ref().filter(|schema| connection.default_schema.as_ref() != Some(schema));
        // A bare name is found by the search path, which starts at the view's own schema in old dumps.
        let in_own_schema = || {
            view.name
                .split_once('.')
                .is_some_and(|(own, _)| written.schema.is_none() && name == format!("{own}.{}", written.name))
        };
        equal(&Name { schema: schema.cloned(), name: written.name.clone() }.to_string(), name) || in_own_schema()
    };
    let has_column = |written: &Name, wanted: &str| {
        let mut named = connection
            .tables
            .iter()
            .filter(|table| equal(&table.name, &written.name) && is(written, &connection.name_of(table)));
        named.any(|table| table.columns.iter().any(|column| equal(&column.name, wanted)))
    };
    let Some(usage) = sql::usage(&view.sql, dialect, &has_column) else {
        return column.is_none_or(|column| mentions(&view.sql, column) || view.sql.contains('*')).then_some(false);
    };
    let is_used = match column {
        None => usage.tables.iter().any(|table| is(table, name)),
        Some(wanted) => usage
            .columns
            .iter()
            .any(|(table, used)| is(table, name) && used.as_ref().is_none_or(|used| equal(used, wanted))),
    };
    is_used.then_some(true)
}

/// Their bodies are not parsed, so all but a trigger's own table is a match of the text.
pub(super) fn add_definitions(target: Target, impact: &mut Impact) {
    let (rails, name) = (target.connection.rails(), impact.table.clone());
    let has_column = |sql: &str| target.column.is_none_or(|column| mentions(sql, &column.name));
    let describe = |found: &Definition| {
        let is_on_it = found.table.as_ref() == Some(&name);
        let mut called =
            rails.functions.iter().filter(|function| is_on_it && mentions(&found.sql, bare(&function.name)));
        let names_it = (is_on_it || mentions(&found.sql, &target.table.name))
            && (has_column(&found.sql) || called.any(|f| has_column(&f.sql)));
        let how = found.table.as_ref().map(|table| format!("on {table}")).unwrap_or_default();
        names_it.then(|| Dependent {
            likely: !is_on_it || target.column.is_some(),
            ..Dependent::new(&*found.name, how, target.at(found.line))
        })
    };
    impact.triggers.extend(rails.triggers.iter().filter_map(describe));
    impact.functions.extend(rails.functions.iter().filter_map(describe));
    impact.others.extend(rails.others.iter().chain(&rails.virtual_tables).filter_map(describe));
}
