//! The views that use a table or a column, and those that are built on them.

use std::borrow::Cow;
use std::cell::OnceCell;

use rustc_hash::{FxHashMap, FxHashSet};

use super::answer::Dependent;
use crate::document::rails::View;
use crate::document::{Certainty, Connection, Table, group, without_schema};
use crate::sql::{self, Dialect, Name, Usage};
use crate::text::{Mentions, mentions};

/// First the views that use a table, a view or one of its columns, and then those built on them, the nearest first.
pub(super) fn dependents(connection: &Connection, relation: &str, column: Option<&str>) -> Vec<Dependent> {
    let views = Views::new(connection);
    let mut found: Vec<Dependent> = Vec::new();
    let mut listed: FxHashSet<&str> = FxHashSet::default();
    for view in views.all() {
        if let Some(certainty) = views.use_of(view, relation, column) {
            listed.insert(&view.name);
            found.push(views.dependent(view, "", certainty));
        }
    }
    if found.is_empty() {
        return found;
    }
    let readers = views.readers();
    let mut next = 0;
    while let Some(base) = found.get(next).cloned() {
        for reader in readers.of(&views, &base.name) {
            if listed.insert(&reader.view.name) {
                let certainty = reader.certainty.and(Certainty::certain_if(!base.likely));
                found.push(views.dependent(reader.view, &format!("built on {}", base.name), certainty));
            }
        }
        next += 1;
    }
    found
}

/// One database's views, with its rules for names.
struct Views<'a> {
    connection: &'a Connection,
    dialect: Dialect,
    /// By folded name. Only a question about a column needs them.
    tables: OnceCell<FxHashMap<String, Vec<TableColumns<'a>>>>,
}

struct TableColumns<'a> {
    table: &'a Table,
    folded_names: OnceCell<FxHashSet<Cow<'a, str>>>,
}

/// A view that selects from another.
#[derive(Clone, Copy)]
struct Reader<'a> {
    /// Among the database's views.
    position: usize,
    view: &'a View,
    certainty: Certainty,
}

/// The views that select from each view.
#[derive(Default)]
struct Readers<'a> {
    /// Those whose SQL was parsed, by the folded name of what they select from.
    parsed: FxHashMap<String, Vec<Reader<'a>>>,
    /// The others, by each view's name that stands in their text.
    unparsed: FxHashMap<&'a str, Vec<Reader<'a>>>,
}

impl<'a> Readers<'a> {
    fn of(&self, views: &Views, name: &str) -> Vec<Reader<'a>> {
        let parsed = self.parsed.get(&*views.fold(name));
        let unparsed = self.unparsed.get(without_schema(name));
        let mut readers: Vec<Reader> = parsed.into_iter().chain(unparsed).flatten().copied().collect();
        readers.sort_by_key(|reader| reader.position);
        readers
    }
}

impl<'a> Views<'a> {
    fn new(connection: &'a Connection) -> Self {
        Self { connection, dialect: Dialect::of_driver(connection.driver_name()), tables: OnceCell::new() }
    }

    fn all(&self) -> &'a [View] {
        &self.connection.rails().views
    }

    fn dependent(&self, view: &View, how: &str, certainty: Certainty) -> Dependent {
        Dependent::new(&*view.name, how, self.connection.rails().at(view.place())).with_certainty(certainty)
    }

    /// A name as the database compares it.
    fn fold<'n>(&self, name: &'n str) -> Cow<'n, str> {
        if self.dialect.ignores_case() { name.to_ascii_lowercase().into() } else { name.into() }
    }

    /// The folded names that a table's name, as it is written in a view, can stand for.
    fn meanings(&self, view: &View, written: &Name) -> impl Iterator<Item = String> {
        let is_in_default_schema = written.schema == self.connection.default_schema;
        let as_written = if is_in_default_schema { written.name.clone() } else { written.to_string() };
        // A bare name is found by the search path, which starts at the view's own schema in old dumps.
        let own_schema = view.name.split_once('.').filter(|_| written.schema.is_none());
        let in_own_schema = own_schema.map(|(schema, _)| format!("{schema}.{}", written.name));
        std::iter::once(as_written).chain(in_own_schema).map(|name| self.fold(&name).into_owned())
    }

    fn has_column(&self, view: &View, table: &Name, column: &str) -> bool {
        let tables = self.tables.get_or_init(|| {
            group(self.connection.tables.iter().map(|table| {
                let name = self.fold(&self.connection.name_of(table)).into_owned();
                (name, TableColumns { table, folded_names: OnceCell::new() })
            }))
        });
        let mut candidates = self.meanings(view, table).filter_map(|name| tables.get(&name)).flatten();
        candidates.any(|TableColumns { table, folded_names }| {
            let fold_all = || table.columns.iter().map(|column| self.fold(&column.name)).collect();
            folded_names.get_or_init(fold_all).contains(&*self.fold(column))
        })
    }

    /// The tables and views that a view selects from. Nothing if its SQL cannot be parsed.
    fn tables_used(&self, view: &View) -> Option<Usage> {
        sql::usage(&view.sql, self.dialect, &|_, _| false)
    }

    /// The same, with each column that it uses tied to its table.
    fn columns_used(&self, view: &View) -> Option<Usage> {
        sql::usage(&view.sql, self.dialect, &|table, column| self.has_column(view, table, column))
    }

    /// Whether a view uses a relation or one of its columns. A match of the text alone is only likely.
    fn use_of(&self, view: &View, relation: &str, column: Option<&str>) -> Option<Certainty> {
        if view.name == relation || !mentions(&view.sql, without_schema(relation)) {
            return None;
        }
        let relation = self.fold(relation);
        let is_relation = |written: &Name| self.meanings(view, written).any(|name| name == relation);
        let Some(column) = column else {
            let Some(usage) = self.tables_used(view) else { return Some(Certainty::Likely) };
            return usage.tables.iter().any(is_relation).then_some(Certainty::Certain);
        };
        let Some(usage) = self.columns_used(view) else {
            return (mentions(&view.sql, column) || view.sql.contains('*')).then_some(Certainty::Likely);
        };
        let is_column = |used: &String| self.fold(used) == self.fold(column);
        let mut of_relation = usage.columns.iter().filter(|(table, _)| is_relation(table));
        of_relation.any(|(_, used)| used.as_ref().is_none_or(is_column)).then_some(Certainty::Certain)
    }

    /// Parses each view that names another, once.
    fn readers(&self) -> Readers<'a> {
        let bare_names: FxHashSet<&str> = self.all().iter().map(|view| without_schema(&view.name)).collect();
        let view_names = Mentions::of(bare_names.into_iter().map(|name| (name, name)));
        let mut readers = Readers::default();
        for (position, view) in self.all().iter().enumerate().filter(|(_, view)| view_names.any_in(&view.sql)) {
            if let Some(usage) = self.tables_used(view) {
                let reader = Reader { position, view, certainty: Certainty::Certain };
                for name in usage.tables.iter().flat_map(|table| self.meanings(view, table)) {
                    readers.parsed.entry(name).or_default().push(reader);
                }
            } else {
                let reader = Reader { position, view, certainty: Certainty::Likely };
                for name in view_names.found_in(&view.sql) {
                    readers.unparsed.entry(name).or_default().push(reader);
                }
            }
        }
        readers
    }
}

#[cfg(test)]
mod tests {
    use insta::assert_snapshot;

    use crate::testing::{App, impact};

    #[test]
    fn views_are_listed_once_with_the_nearest_first() {
        let app = App::sql(
            "CREATE TABLE t (a int, b int);
             CREATE VIEW top AS SELECT * FROM middle, base;
             CREATE VIEW roof AS SELECT * FROM top;
             CREATE VIEW middle AS SELECT * FROM base;
             CREATE VIEW base AS SELECT a FROM t;
             CREATE VIEW other AS SELECT b AS base FROM t;",
        );
        assert_snapshot!(impact(&app, "t.a"), @"
        t.a, db/structure.sql:1

        Views
          base                   db/structure.sql:5
          middle  built on base  db/structure.sql:4
          top     built on base  db/structure.sql:2
          roof    built on top   db/structure.sql:3

        No model was read, so there may be more.
        ");
    }

    #[test]
    fn what_is_built_on_a_view_that_cannot_be_parsed_is_only_likely() {
        let app = App::sql(
            "CREATE TABLE t (a int);
             CREATE VIEW base AS SELECT a FROM t;
             CREATE VIEW odd AS SELECT a FROM base ??? ;
             CREATE VIEW top AS SELECT a FROM odd;",
        );
        assert_snapshot!(impact(&app, "base"), @"
        base, db/structure.sql:2

        Views
          odd  likely                db/structure.sql:3
          top  likely, built on odd  db/structure.sql:4
        ");
    }

    #[test]
    fn a_view_of_the_same_name_in_another_schema_is_another_view() {
        let app = App::sql(
            "CREATE TABLE one.t (a int);
             CREATE VIEW one.base AS SELECT a FROM one.t;
             CREATE VIEW one.top AS SELECT a FROM one.base;
             CREATE VIEW two.base AS SELECT 1 AS a;
             CREATE VIEW two.top AS SELECT a FROM two.base;",
        );
        assert_snapshot!(impact(&app, "one.t"), @"
        one.t, db/structure.sql:1

        Views
          one.base                     db/structure.sql:2
          one.top   built on one.base  db/structure.sql:3

        No model was read, so there may be more.
        ");
    }
}
