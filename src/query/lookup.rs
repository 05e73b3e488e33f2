//! Finds what a person or an agent means by a name.

use rustc_hash::FxHashMap;

use super::{Failure, bounds};
use crate::document::rails::{Definition, View};
use crate::document::{Connection, Document, Model, Table};
use crate::text::{casefold, clip};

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
    pub(super) fn table(&self) -> Option<&'a Table> {
        if let Relation::Table(table) = self.relation { Some(table) } else { None }
    }

    /// Whether two names led to one thing.
    pub(super) fn is(&self, other: &Self) -> bool {
        match (self.relation, other.relation) {
            (Relation::Table(a), Relation::Table(b)) => std::ptr::eq(a, b),
            (Relation::View(a), Relation::View(b)) => std::ptr::eq(a, b),
            (Relation::Virtual(a), Relation::Virtual(b)) => std::ptr::eq(a, b),
            _ => false,
        }
    }
}

pub(crate) struct Lookup<'a> {
    document: &'a Document,
    /// Those to look in, the first choice first.
    connections: Vec<&'a Connection>,
}

fn relations(connection: &Connection) -> impl Iterator<Item = (std::borrow::Cow<'_, str>, Relation<'_>)> {
    let tables = connection.tables.iter().map(|table| (connection.name_of(table), Relation::Table(table)));
    let views = connection.rails().views.iter().map(|view| ((&view.name).into(), Relation::View(view)));
    tables
        .chain(views)
        .chain(connection.rails().virtual_tables.iter().map(|table| ((&table.name).into(), Relation::Virtual(table))))
}

impl<'a> Lookup<'a> {
    pub(crate) fn new(document: &'a Document, database: Option<&str>) -> Result<Self, Failure> {
        let mut connections: Vec<&Connection> =
            document.connections.iter().filter(|c| database.is_none_or(|name| c.name == name)).collect();
        let primary = document.primary().map(|primary| &primary.id);
        connections.sort_by_key(|connection| Some(&connection.id) != primary);
        match (connections.is_empty(), database) {
            (true, Some(name)) => {
                let known: Vec<&str> = document.connections.iter().map(|connection| &*connection.name).collect();
                Err(format!("Unknown database {}; there are: {}", clip(name, 100), known.join(", ")).into())
            }
            (true, None) => Err("There is no database to show".to_owned().into()),
            _ => Ok(Self { document, connections }),
        }
    }

    pub(crate) fn connections(&self) -> &[&'a Connection] {
        &self.connections
    }

    /// A table, view or virtual table by its name or id; a model's; a partition's parent; or the same in any case.
    pub(crate) fn find(&self, name: &str) -> Option<Named<'a>> {
        let by_name = |is_it: &dyn Fn(&str, &str) -> bool| {
            self.connections.iter().find_map(|&connection| {
                let own = name.strip_prefix(&connection.name).and_then(|rest| rest.strip_prefix(':')).unwrap_or(name);
                let bare =
                    connection.default_schema.as_ref().and_then(|schema| own.strip_prefix(schema)?.strip_prefix('.'));
                let has_id = |relation: &Relation| matches!(relation, Relation::Table(table) if *table.id == *name);
                let mut all = relations(connection);
                let (_, relation) = all.find(|(known, relation)| {
                    is_it(known, own) || bare.is_some_and(|b| is_it(known, b)) || has_id(relation)
                })?;
                Some(Named { connection, relation, model: None })
            })
        };
        let by_partition = || {
            let mut tables = self
                .connections
                .iter()
                .flat_map(|&connection| connection.tables.iter().map(move |table| (connection, table)));
            let (connection, table) =
                tables.find(|(_, table)| table.rails().partitions.iter().any(|p| p.name == name))?;
            Some(Named { connection, relation: Relation::Table(table), model: None })
        };
        by_name(&|known, name| known == name)
            .or_else(|| self.by_model(name))
            .or_else(by_partition)
            .or_else(|| by_name(&str::eq_ignore_ascii_case))
    }

    fn model(&self, name: &str) -> Option<&'a Model> {
        self.document.models.iter().find(|model| model.class_name == name.trim_start_matches("::"))
    }

    fn by_model(&self, name: &str) -> Option<Named<'a>> {
        let model = self.model(name)?;
        self.connections.iter().find_map(|&connection| {
            let is_its = |(name, relation): &(std::borrow::Cow<str>, Relation)| match relation {
                Relation::Table(table) => model.tables.first() == Some(&table.id),
                _ => {
                    model.rails().view.as_deref() == Some(name)
                        && model.rails().database.as_ref() == Some(&connection.name)
                }
            };
            Some(Named { connection, relation: relations(connection).find(is_its)?.1, model: Some(model) })
        })
    }

    /// A real table, for the tools that need its columns.
    pub(crate) fn table(&self, name: &str) -> Result<NamedTable<'a>, Failure> {
        match self.find(name.trim()) {
            Some(Named { connection, relation: Relation::Table(table), model }) => {
                Ok(NamedTable { connection, table, model })
            }
            Some(_) => {
                Err(format!("{name} is a view or a virtual table, whose columns and keys are not known; name a table")
                    .into())
            }
            None => Err(self.not_found(&[name.trim()])),
        }
    }

    /// The error for names that mean nothing, with the nearest that do.
    pub(crate) fn not_found(&self, names: &[&str]) -> Failure {
        let wanted = casefold(&clip(names.first().unwrap_or(&""), 100)).into_owned();
        let mut distances: FxHashMap<String, (bool, usize)> = FxHashMap::default();
        for (name, _) in self.connections.iter().flat_map(|connection| relations(connection)) {
            let folded = casefold(&name);
            let distance = strsim::osa_distance(&wanted, &folded);
            distances.insert(name.to_string(), (distance > 2 && !folded.contains(&wanted), distance));
        }
        let mut available: Vec<_> = distances.into_iter().map(|(name, distance)| (distance, name)).collect();
        available.sort_unstable();
        let mut available_tables: Vec<String> = available.into_iter().map(|(_, name)| name).collect();
        let more_available_tables = bounds::cut(&mut available_tables, 4_000);
        let error = match names {
            [name] if self.model(name).is_some() => format!("The model {name} has no table in a dump"),
            _ => format!("Table not found: {}", clip(&names.join(", "), 500)),
        };
        Failure { available_tables, more_available_tables, ..error.into() }
    }
}
