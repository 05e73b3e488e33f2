//! `rails_impact`: what depends on a table or on one of its columns.

mod code;
mod sql_users;
mod structure;

use super::bounds::{Omitted, bounded};
use super::lookup::{Lookup, Named, NamedTable, Relation};
use super::{Answer, Failure};
use crate::document::{Column, Connection, Document, Source, Table};
use crate::text::clip;

const NOTE: &str = "Other application code (validations, callbacks, scopes, queries, templates, jobs) is not searched. Search it for the name too.";

answers! {
    struct Impact {
        table: String,
        note: &'static str,
        ?
        column: Option<String>,
        at: Option<String>,
        foreign_keys: Vec<Dependent>,
        cascades: Vec<Dependent>,
        associations: Vec<Dependent>,
        models: Vec<Dependent>,
        enums: Vec<Dependent>,
        indexes: Vec<Dependent>,
        constraints: Vec<Dependent>,
        generated_columns: Vec<Dependent>,
        views: Vec<Dependent>,
        triggers: Vec<Dependent>,
        functions: Vec<Dependent>,
        others: Vec<Dependent>,
        warning: Option<&'static str>,
        omitted: Omitted,
    }

    struct Dependent {
        name: String,
        ?
        how: String,
        at: Option<String>,
        likely: bool,
    }
}

impl Dependent {
    fn new(name: impl Into<String>, how: impl Into<String>, at: Option<Source>) -> Self {
        Self { name: name.into(), how: clip(&how.into(), 300), at: at.map(|at| at.to_string()), likely: false }
    }
}

impl Impact {
    /// Each list, with its key.
    pub(crate) fn lists(&mut self) -> [(&'static str, &mut Vec<Dependent>); 12] {
        [
            ("foreign_keys", &mut self.foreign_keys),
            ("cascades", &mut self.cascades),
            ("associations", &mut self.associations),
            ("models", &mut self.models),
            ("enums", &mut self.enums),
            ("indexes", &mut self.indexes),
            ("constraints", &mut self.constraints),
            ("generated_columns", &mut self.generated_columns),
            ("views", &mut self.views),
            ("triggers", &mut self.triggers),
            ("functions", &mut self.functions),
            ("others", &mut self.others),
        ]
    }
}

/// What is asked about.
#[derive(Clone, Copy)]
struct Target<'a> {
    document: &'a Document,
    connection: &'a Connection,
    table: &'a Table,
    /// Nothing for the whole table.
    column: Option<&'a Column>,
}

impl Target<'_> {
    fn is_among(&self, columns: &[String]) -> bool {
        self.column.is_none_or(|column| columns.contains(&column.name))
    }

    fn at(&self, line: u32) -> Option<Source> {
        self.connection.rails().at(line)
    }
}

pub(crate) fn impact(document: &Document, table: &str, column: Option<&str>) -> Result<Impact, Failure> {
    let lookup = Lookup::new(document, None)?;
    if let (Some(Named { connection, relation: Relation::View(view), .. }), None) = (lookup.find(table), column) {
        let (at, models) =
            (connection.rails().at(view.line).map(|at| at.to_string()), code::models_on_view(document, &view.name));
        return Ok(Impact {
            table: view.name.clone(),
            note: NOTE,
            at,
            models,
            views: sql_users::views(connection, &view.name, None),
            ..Impact::default()
        });
    }
    // `users.email` is taken as people write it.
    let split = table
        .rsplit_once('.')
        .filter(|(left, _)| column.is_none() && lookup.find(table).is_none() && lookup.find(left).is_some());
    let (table, column) = split.map_or((table, column), |(table, column)| (table, Some(column)));
    let NamedTable { connection, table, .. } = lookup.table(table)?;
    let name = connection.name_of(table).into_owned();
    let find = |wanted: &str| {
        table
            .column(wanted)
            .or_else(|| table.columns.iter().find(|column| column.name.eq_ignore_ascii_case(wanted)))
            .ok_or_else(|| {
                let names: Vec<&str> = table.columns.iter().map(|column| &*column.name).collect();
                format!("{name} has no column {}; it has: {}", clip(wanted, 100), names.join(", "))
            })
    };
    let target = Target { document, connection, table, column: column.map(find).transpose()? };
    let column = target.column.map(|column| column.name.clone());

    let mut impact = Impact {
        at: target.at(target.column.map_or(table.rails().line, |column| column.rails().line)).map(|at| at.to_string()),
        views: sql_users::views(connection, &name, column.as_deref()),
        warning: super::doubt(document, connection).or_else(|| {
            (!connection.covers_declarations())
                .then_some("Not every model's declarations are known, so there may be more; see the diagnostics.")
        }),
        table: name,
        note: NOTE,
        column,
        ..Impact::default()
    };
    structure::add(target, &mut impact);
    code::add(target, &mut impact);
    sql_users::add_definitions(target, &mut impact);
    Ok(impact)
}

pub(crate) fn answer(impact: Impact) -> Answer {
    bounded(impact, |impact, budget| {
        let mut omitted = std::mem::take(&mut impact.omitted);
        for (name, list) in impact.lists() {
            omitted.cut(name, list, budget);
        }
        impact.omitted = omitted;
    })
}
