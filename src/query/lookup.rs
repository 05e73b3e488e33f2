//! Finds what a person or an agent means by a name.

use std::borrow::Cow;

use itertools::Itertools;

use super::answer::Failure;
use super::bounds;
use crate::document::rails::{Definition, View};
use crate::document::{Connection, Document, Model, Table};
use crate::text::{casefold, clip};

/// Of the list of tables in the error for a name that means nothing.
const SUGGESTION_BYTES: usize = 4_000;
/// A name with no more edits than this is taken for a typo.
const TYPO_EDITS: usize = 2;
const MOST_NAMESAKES: usize = 5;

/// Something that a query can select from.
#[derive(Clone, Copy)]
pub(crate) enum Relation<'a> {
    Table(&'a Table),
    View(&'a View),
    Virtual(&'a Definition),
}

#[derive(Clone, Copy)]
pub(crate) struct Named<'a> {
    pub connection: &'a Connection,
    pub relation: Relation<'a>,
    /// Set when it was named by a model's class.
    pub model: Option<&'a Model>,
}

#[derive(Clone, Copy)]
pub(crate) struct NamedTable<'a> {
    pub connection: &'a Connection,
    pub table: &'a Table,
    /// Set when it was named by a model's class.
    pub model: Option<&'a Model>,
}

impl<'a> Named<'a> {
    pub(crate) fn table(&self) -> Option<&'a Table> {
        match self.relation {
            Relation::Table(table) => Some(table),
            Relation::View(_) | Relation::Virtual(_) => None,
        }
    }

    /// With its schema, outside the default one.
    fn name(&self) -> Cow<'a, str> {
        match self.relation {
            Relation::Table(table) => self.connection.name_of(table),
            Relation::View(View { name, .. }) | Relation::Virtual(Definition { name, .. }) => name.into(),
        }
    }

    /// Whether two names led to one thing.
    pub(super) fn is_same_as(&self, other: &Self) -> bool {
        match (self.relation, other.relation) {
            (Relation::Table(a), Relation::Table(b)) => std::ptr::eq(a, b),
            (Relation::View(a), Relation::View(b)) => std::ptr::eq(a, b),
            (Relation::Virtual(a), Relation::Virtual(b)) => std::ptr::eq(a, b),
            _ => false,
        }
    }

    fn is_relation_of(&self, model: &Model) -> bool {
        match self.table() {
            Some(table) => model.tables.first() == Some(&table.id),
            None => model.is_on_view(&self.connection.name, &self.name()),
        }
    }
}

fn relations(connection: &Connection) -> impl Iterator<Item = Named<'_>> {
    let tables = connection.tables.iter().map(|table| Relation::Table(table));
    let views = connection.rails().views.iter().map(Relation::View);
    let virtual_tables = connection.rails().virtual_tables.iter().map(Relation::Virtual);
    tables.chain(views).chain(virtual_tables).map(move |relation| Named { connection, relation, model: None })
}

/// What follows a qualifier and its separator, if a name starts with them.
fn after<'a>(name: &'a str, qualifier: &str, separator: char) -> Option<&'a str> {
    name.strip_prefix(qualifier)?.strip_prefix(separator)
}

pub(crate) struct Lookup<'a> {
    document: &'a Document,
    /// Those to look in, the first choice first. There is at least one.
    connections: Vec<&'a Connection>,
}

impl<'a> Lookup<'a> {
    /// Looks in one database, or in all with the primary one first.
    pub(crate) fn new(document: &'a Document, database: Option<&str>) -> Result<Self, Failure> {
        let is_wanted = |connection: &&Connection| database.is_none_or(|name| connection.name == name);
        let mut connections: Vec<&Connection> = document.connections.iter().filter(is_wanted).collect();
        if connections.is_empty() {
            let Some(name) = database else { return Err("There is no database to show".to_owned().into()) };
            let known = document.connections.iter().map(|connection| &connection.name).join(", ");
            return Err(format!("Unknown database {}; there are: {known}", clip(name, 100)).into());
        }
        let primary = document.primary().map(|primary| &primary.id);
        connections.sort_by_key(|connection| Some(&connection.id) != primary);
        Ok(Self { document, connections })
    }

    pub(crate) fn connections(&self) -> &[&'a Connection] {
        &self.connections
    }

    fn relations(&self) -> impl Iterator<Item = Named<'a>> {
        self.connections.iter().flat_map(|connection| relations(connection))
    }

    /// A table, view or virtual table by its name or id; a model's; a partition's parent; or the same in any case.
    pub(crate) fn find(&self, name: &str) -> Option<Named<'a>> {
        self.by_name(name, |a, b| a == b)
            .or_else(|| self.by_model(name))
            .or_else(|| self.by_partition(name))
            .or_else(|| self.by_name(name, str::eq_ignore_ascii_case))
    }

    /// The name may start with its database's and with the default schema's.
    fn by_name(&self, written: &str, is_same: impl Fn(&str, &str) -> bool) -> Option<Named<'a>> {
        self.connections.iter().find_map(|connection| {
            let name = after(written, &connection.name, ':').unwrap_or(written);
            let bare_name = connection.default_schema.as_ref().and_then(|schema| after(name, schema, '.'));
            relations(connection).find(|candidate| {
                let own_name = candidate.name();
                is_same(&own_name, name)
                    || bare_name.is_some_and(|bare_name| is_same(&own_name, bare_name))
                    || candidate.table().is_some_and(|table| *table.id == *written)
            })
        })
    }

    fn model(&self, name: &str) -> Option<&'a Model> {
        self.document.models.iter().find(|model| model.class_name == name.trim_start_matches("::"))
    }

    fn by_model(&self, name: &str) -> Option<Named<'a>> {
        let model = self.model(name)?;
        let found = self.relations().find(|candidate| candidate.is_relation_of(model))?;
        Some(Named { model: Some(model), ..found })
    }

    fn by_partition(&self, name: &str) -> Option<Named<'a>> {
        let has_partition = |table: &Table| table.rails().partitions.iter().any(|partition| partition.name == name);
        self.relations().find(|candidate| candidate.table().is_some_and(has_partition))
    }

    /// A real table, for the tools that need its columns.
    pub(crate) fn table(&self, name: &str) -> Result<NamedTable<'a>, Failure> {
        let found = self.find(name.trim()).ok_or_else(|| self.not_found(&[name.trim()]))?;
        let table = found.table().ok_or_else(|| {
            format!("{name} is a view or a virtual table, whose columns and keys are not known; name a table")
        })?;
        Ok(NamedTable { connection: found.connection, table, model: found.model })
    }

    /// The error for names that mean nothing, with the nearest that do.
    pub(crate) fn not_found(&self, names: &[&str]) -> Failure {
        let mut available_tables = self.names_nearest_to(names.first().unwrap_or(&""));
        let more_available_tables = bounds::cut(&mut available_tables, SUGGESTION_BYTES);
        let error = match names {
            [name] if self.model(name).is_some() => format!("The model {name} has no table in a dump"),
            [name] if let Some(classes) = self.namesakes(name) => {
                format!("Table not found: {name}. Did you mean {classes}?")
            }
            _ => format!("Table not found: {}", clip(&names.join(", "), 500)),
        };
        Failure { available_tables, more_available_tables, ..error.into() }
    }

    /// `Spree::Order` for `Order`.
    fn namesakes(&self, name: &str) -> Option<String> {
        let classes = self.document.models.iter().map(|model| &model.class_name);
        let has_name = |class: &&String| class.strip_suffix(name).is_some_and(|namespace| namespace.ends_with("::"));
        Some(classes.filter(has_name).take(MOST_NAMESAKES).join(" or ")).filter(|listed| !listed.is_empty())
    }

    /// Every name: first those that a typo or a missing part would explain, and then by how many edits away they are.
    fn names_nearest_to(&self, wanted: &str) -> Vec<String> {
        let wanted = casefold(&clip(wanted, 100)).into_owned();
        let mut names: Vec<String> = self.relations().map(|found| found.name().into_owned()).sorted().dedup().collect();
        names.sort_by_cached_key(|name| {
            let name = casefold(name);
            let edits = strsim::osa_distance(&wanted, &name);
            let is_near = edits <= TYPO_EDITS || name.contains(&wanted);
            (!is_near, edits)
        });
        names
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::App;

    fn document() -> Document {
        App::sql(
            "CREATE TABLE users (id int); CREATE TABLE \"Users\" (id int); CREATE TABLE audit.events (id int);
             CREATE TABLE logs (day date) PARTITION BY RANGE (day); CREATE TABLE logs_rest PARTITION OF logs DEFAULT;
             CREATE VIEW totals AS SELECT 1;",
        )
        .schema_at("db/archive_schema.rb", "create_table :users")
        .model("Total", "")
        .model("Visit", "self.table_name = 'logs'")
        .document()
    }

    /// The database and the name of what a name means.
    fn meaning(name: &str) -> Option<String> {
        let document = document();
        let found = Lookup::new(&document, None).unwrap().find(name)?;
        Some(format!("{}:{}", found.connection.name, found.name()))
    }

    #[test]
    fn the_primary_database_comes_first_unless_another_is_named() {
        assert_eq!(meaning("users").unwrap(), "primary:users");
        assert_eq!(meaning("archive:users").unwrap(), "archive:users");
    }

    #[test]
    fn only_the_default_schema_may_be_left_out() {
        assert_eq!(meaning("public.users").unwrap(), "primary:users");
        assert_eq!(meaning("audit.events").unwrap(), "primary:audit.events");
        assert_eq!(meaning("events"), None);
    }

    #[test]
    fn another_case_counts_only_when_nothing_matches_exactly() {
        assert_eq!(meaning("Users").unwrap(), "primary:Users");
        assert_eq!(meaning("LOGS").unwrap(), "primary:logs");
    }

    #[test]
    fn a_model_means_its_table_or_view_and_a_partition_its_parent() {
        assert_eq!(meaning("::Visit").unwrap(), "primary:logs");
        assert_eq!(meaning("Total").unwrap(), "primary:totals");
        assert_eq!(meaning("logs_rest").unwrap(), "primary:logs");
    }

    #[test]
    fn a_class_without_its_namespace_is_suggested_with_it() {
        let model = "module Shop; class Order < ActiveRecord::Base; self.table_name = 'sales'; end; end";
        let document = App::ruby("create_table :sales").with("app/models/shop/order.rb", model).document();
        let failure = Lookup::new(&document, None).unwrap().not_found(&["Order"]);
        assert_eq!(failure.error, "Table not found: Order. Did you mean Shop::Order?");
    }

    #[test]
    fn a_name_that_holds_the_wanted_one_is_suggested_first() {
        let document = document();
        let failure = Lookup::new(&document, None).unwrap().not_found(&["event"]);
        assert_eq!(failure.error, "Table not found: event");
        assert_eq!(failure.available_tables[0], "audit.events");
    }
}
