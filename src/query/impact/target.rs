//! What `rails_impact` is asked about.

use crate::document::rails::Place;
use crate::document::{Column, Connection, Source, Table};
use crate::query::Failure;
use crate::query::lookup::{Lookup, NamedTable};
use crate::text::{clip, meant};

pub(super) struct Target<'a> {
    pub connection: &'a Connection,
    pub table: &'a Table,
    /// With its schema, outside the default one.
    pub table_name: String,
    /// Nothing for the whole table.
    pub column: Option<&'a Column>,
}

impl<'a> Target<'a> {
    /// With no `column`, `table` may also be `users.email`, as people write it.
    pub(super) fn find(lookup: &Lookup<'a>, table: &str, column: Option<&str>) -> Result<Self, Failure> {
        if column.is_none()
            && let Some((before_dot, after_dot)) = table.rsplit_once('.')
            && lookup.find(table).is_none()
            && lookup.find(before_dot).is_some()
        {
            return Self::find(lookup, before_dot, Some(after_dot));
        }
        let NamedTable { connection, table, .. } = lookup.table(table)?;
        let table_name = connection.name_of(table).into_owned();
        let column = column.map(|name| find_column(table, &table_name, name)).transpose()?;
        Ok(Self { connection, table, table_name, column })
    }

    /// Whether a column of its table is asked about. For the whole table, every one is.
    pub(super) fn includes(&self, name: &str) -> bool {
        self.column.is_none_or(|column| column.name == name)
    }

    pub(super) fn is_among(&self, columns: &[String]) -> bool {
        self.column.is_none_or(|column| columns.contains(&column.name))
    }

    pub(super) fn at(&self, place: Place) -> Option<Source> {
        self.connection.rails().at(place)
    }

    pub(super) fn source(&self) -> Option<Source> {
        self.at(self.column.map_or(self.table.rails().place(), |column| column.rails().place()))
    }
}

fn find_column<'a>(table: &'a Table, table_name: &str, name: &str) -> Result<&'a Column, String> {
    let in_any_case = || table.columns.iter().find(|column| column.name.eq_ignore_ascii_case(name));
    table.column(name).or_else(in_any_case).ok_or_else(|| {
        let names: Vec<&str> = table.columns.iter().map(|column| &*column.name).collect();
        let missing = format!("{table_name} has no column {}", clip(name, 100));
        match meant(name, names.iter().copied()) {
            Some(nearest) => format!("{missing}. Did you mean {nearest}? It has: {}", names.join(", ")),
            None => format!("{missing}; it has: {}", names.join(", ")),
        }
    })
}
