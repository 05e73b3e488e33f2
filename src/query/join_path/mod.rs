//! `rails_join_path`: the best ways to join two tables.
//!
//! The tables and their `edges` make a `graph`. The `search` ranks the routes that the app has `declared` with those
//! that it finds, and each is written as `sql` and as `active_record`.

mod active_record;
mod answer;
mod associations;
mod declared;
mod edges;
mod graph;
mod polymorphic;
mod scopes;
mod search;
mod sql;
mod step;

use itertools::Itertools;

pub(crate) use answer::{Hop, Paths, Route};

use super::bounds::{Omitted, bounded};
use super::dump_warning::dump_warning;
use super::lookup::{Lookup, NamedTable};
use super::{Answer, Failure};
use crate::document::{Connection, Document, Model, Tables};
use active_record::Joins;
use associations::Associations;
use declared::Declared;
use graph::Graph;
use scopes::LiteralScopes;
use sql::Statement;
use step::{Ends, MOST_HOPS, Step};

const ADAPTER_IS_UNKNOWN: &str =
    "The database's adapter is not known, so names are quoted as in standard SQL. MySQL needs backticks instead.";

pub(crate) fn paths(document: &Document, from: &str, to: &str) -> Result<Paths, Failure> {
    let ends = find_ends(document, from, to)?;
    let connection = ends.from.connection;
    let routes = routes(document, ends);
    let message = routes.is_empty().then(|| {
        format!(
            "No route of up to {MOST_HOPS} hops was found. A polymorphic key that only a scope types is not followed."
        )
    });
    let quoting_warning = (connection.driver.is_none() && !routes.is_empty()).then_some(ADAPTER_IS_UNKNOWN);
    Ok(Paths {
        from: connection.name_of(ends.from.table).into(),
        to: connection.name_of(ends.to.table).into(),
        routes,
        message,
        warning: dump_warning(document, connection).or(quoting_warning),
        omitted: Omitted::default(),
    })
}

pub(crate) fn answer(paths: Paths) -> Answer {
    bounded(paths, |paths, budget| paths.omitted.cut("routes", &mut paths.routes, budget))
}

/// A name that several databases have means the one beside the other table.
fn find_ends<'a>(document: &'a Document, from: &str, to: &str) -> Result<Ends<NamedTable<'a>>, Failure> {
    let everywhere = Lookup::new(document, None)?;
    let ends = Ends { from: everywhere.table(from)?, to: everywhere.table(to)? };
    if ends.from.connection.id == ends.to.connection.id {
        return Ok(ends);
    }
    let (one, other) = (&ends.from.connection.name, &ends.to.connection.name);
    if let Ok(to) = Lookup::new(document, Some(one))?.table(to) {
        Ok(Ends { to, ..ends })
    } else if let Ok(from) = Lookup::new(document, Some(other))?.table(from) {
        Ok(Ends { from, ..ends })
    } else {
        Err(format!("{from} is in the database {one} and {to} in {other}, and SQL cannot join across databases").into())
    }
}

fn routes(document: &Document, ends: Ends<NamedTable>) -> Vec<Route> {
    let connection = ends.from.connection;
    let (tables, associations) = (Tables::of(document), Associations::of(document));
    let scopes = LiteralScopes::of(document, &tables, &associations);
    let polymorphic_links = polymorphic::links(document, &associations);
    let graph = Graph::new(document, connection, &tables, &scopes, &polymorphic_links);
    let nodes = Ends { from: graph.node(ends.from.table), to: graph.node(ends.to.table) };
    let declared = declared::routes(document, &associations, &graph, nodes);
    let named = Ends { from: ends.from.model, to: ends.to.model };
    let writer = Writer { document, connection, joins: Joins { graph: &graph, associations: &associations, named } };
    search::best_routes(&graph, nodes, &declared).iter().map(|steps| writer.route(steps, &declared)).collect()
}

struct Writer<'a> {
    document: &'a Document,
    connection: &'a Connection,
    joins: Joins<'a>,
}

impl Writer<'_> {
    fn route(&self, steps: &[Step], declared: &[Declared]) -> Route {
        let Joins { graph, associations, named } = self.joins;
        let statement = Statement::new(graph, self.connection, steps);
        let declarations: Vec<&Declared> = declared.iter().filter(|route| route.steps == steps).collect();
        let by_one_association = declarations.iter().find_map(|route| self.joins.by_one_association(route));
        let warnings = [
            meeting_warning(graph, steps),
            fewer_rows_warning(&declarations),
            default_scope_warning(self.document, &statement),
        ];
        Route {
            hops: statement.hops(),
            sql: statement.sql(named, self.document, associations),
            active_record: by_one_association.or_else(|| self.joins.step_by_step(steps)),
            warning: Some(warnings.into_iter().flatten().join(" ")).filter(|text| !text.is_empty()),
        }
    }
}

fn meeting_warning(graph: &Graph, steps: &[Step]) -> Option<String> {
    let busiest = graph.meetings(steps).max_by_key(|node| graph.referrers(*node))?;
    Some(format!("Pairs all rows that share a row of {}.", graph.table(busiest).name))
}

fn fewer_rows_warning(declarations: &[&Declared]) -> Option<String> {
    if declarations.iter().any(|route| route.is_exact) {
        return None;
    }
    Some(format!("{} joins fewer rows, by a scope or a subclass.", declarations.first()?.association.id))
}

fn default_scope_warning(document: &Document, statement: &Statement) -> Option<String> {
    let is_joined = |model: &Model| statement.tables().any(|table| model.tables.contains(&table.id));
    let scoped = document.models.iter().filter(|model| model.rails().default_scope && !model.is_subclass_on_table());
    let names = scoped.filter(|model| is_joined(model)).map(|model| &model.class_name).join(", ");
    (!names.is_empty()).then(|| format!("The SQL leaves out the default_scope of {names}."))
}
