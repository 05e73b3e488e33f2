//! Finds each model's table or view in its database's dump.

use std::borrow::Cow;

use rustc_hash::FxHashMap;
use wildmatch::WildMatch;

use super::association::ClassId;
use super::class::{Classes, DATABASE};
use crate::app::App;
use crate::document::rails::Unmapped;
use crate::document::{Connection, Document, Table};

/// The tables of Rails' bookkeeping, of the database itself and of PostGIS, which exist though no document lists them.
const UNDUMPED: [&str; 8] = [
    "*schema_migrations*",
    "*ar_internal_metadata*",
    "pg_*",
    "sqlite_*",
    "information_schema.*",
    "spatial_ref_sys",
    "geometry_columns",
    "geography_columns",
];

#[derive(Clone, Copy)]
pub(super) enum Found<'a> {
    Table(&'a Table),
    View(&'a str),
    VirtualTable(&'a str),
    Partition { name: &'a str, of: &'a Table },
    Nothing(Unmapped),
}

#[derive(Clone, Copy)]
pub(super) struct Place<'a> {
    pub connection: Option<&'a Connection>,
    pub found: Found<'a>,
}

impl<'a> Place<'a> {
    pub(super) fn table(&self) -> Option<&'a Table> {
        if let Found::Table(table) = self.found { Some(table) } else { None }
    }
}

pub(super) struct Places<'a> {
    names: FxHashMap<(&'a str, Cow<'a, str>), Found<'a>>,
    /// By class.
    pub all: Vec<Place<'a>>,
}

/// All that a model can select from in a database, by name. Of two with one name, the last is meant.
fn relations(connection: &Connection) -> impl Iterator<Item = (Cow<'_, str>, Found<'_>)> {
    let rails = connection.rails();
    let views = rails.views.iter().map(|view| (&view.name, Found::View(&view.name)));
    let virtual_tables = rails.virtual_tables.iter().map(|table| (&table.name, Found::VirtualTable(&table.name)));
    let partitions = connection.tables.iter().flat_map(|of| {
        of.rails()
            .partitions
            .iter()
            .map(move |partition| (&partition.name, Found::Partition { name: &partition.name, of }))
    });
    let unread = rails.unread.iter().map(|name| (name, Found::Nothing(Unmapped::Unknown)));
    let others = views.chain(virtual_tables).chain(partitions).chain(unread).map(|(name, found)| (name.into(), found));
    others.chain(connection.tables.iter().map(|table| (connection.name_of(table), Found::Table(table))))
}

impl<'a> Places<'a> {
    pub(super) fn new(app: &App, classes: &Classes, document: &'a Document) -> Self {
        let mut places = Self { names: FxHashMap::default(), all: Vec::new() };
        for connection in &document.connections {
            places.names.extend(relations(connection).map(|(name, found)| ((&*connection.id, name), found)));
        }
        places.all = classes.ids().map(|class| places.of(class, app, classes, document)).collect();
        places
    }

    fn of(&self, class: ClassId, app: &App, classes: &Classes, document: &'a Document) -> Place<'a> {
        let nowhere = |connection, why| Place { connection, found: Found::Nothing(why) };
        let with_dump = |name: &str| document.connections.iter().find(|c| c.name == name && c.rails().is_read());
        let wanted = match classes.setting(class, DATABASE) {
            Some(setting) => setting.value.name(),
            None => Some(&*app.databases[0].name),
        };
        let Some(wanted) = wanted else { return nowhere(None, Unmapped::Unknown) };
        let mut twins = app.databases.iter().filter(|database| database.aliases.iter().any(|alias| alias == wanted));
        let Some(connection) = with_dump(wanted).or_else(|| twins.find_map(|database| with_dump(&database.name)))
        else {
            return nowhere(document.connections.iter().find(|connection| connection.name == wanted), Unmapped::NoDump);
        };
        let Some(name) = &classes.all[class].names.table else { return nowhere(Some(connection), Unmapped::Unknown) };
        let at = |connection| Some(Place { connection: Some(connection), found: self.find(connection, name)? });
        // A gem's model is put on its database by the gem's own settings.
        let of_gem = || document.connections.iter().filter(|_| classes.all[class].gem.is_some()).find_map(at);
        at(connection).or_else(of_gem).unwrap_or_else(|| {
            let is_undumped = UNDUMPED.iter().any(|pattern| WildMatch::new(pattern).matches(name));
            nowhere(Some(connection), if is_undumped { Unmapped::Unknown } else { Unmapped::Missing })
        })
    }

    /// What a name means in a database, by its search path.
    pub(super) fn find(&self, connection: &'a Connection, name: &str) -> Option<Found<'a>> {
        let name = name.replace('"', "");
        let default_schema = format!("{}.", connection.default_schema.as_deref().unwrap_or("public"));
        let get = |name: &str| {
            let key: (&str, Cow<str>) =
                (&connection.id, name.strip_prefix(&default_schema).unwrap_or(name).to_owned().into());
            self.names.get(&key).copied()
        };
        let in_any_case = || {
            let mut tables = connection.tables.iter().filter(|_| connection.is_sqlite());
            tables.find(|table| table.name.eq_ignore_ascii_case(&name)).map(|table| Found::Table(table))
        };
        let mut path = connection.rails().search_path.iter();
        path.find_map(|schema| get(&format!("{schema}.{name}"))).or_else(|| get(&name)).or_else(in_any_case)
    }
}
