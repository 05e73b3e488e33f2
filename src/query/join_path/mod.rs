//! `rails_join_path`: the best ways to join two tables.

mod declared;
mod graph;
mod polymorphic;
mod search;
mod statements;

use super::bounds::{Omitted, bounded};
use super::lookup::Lookup;
use super::{Answer, Failure};
use crate::document::Document;

answers! {
    struct Paths {
        from: String,
        to: String,
        routes: Vec<Route>,
        ?
        message: Option<String>,
        warning: Option<&'static str>,
        omitted: Omitted,
    }

    struct Route {
        hops: Vec<Hop>,
        sql: String,
        ?
        active_record: Option<String>,
        warning: Option<String>,
    }

    struct Hop {
        to: String,
        on: String,
        ?
        multiplies_rows: bool,
        unenforced: bool,
    }
}

pub(crate) fn paths(document: &Document, from: &str, to: &str) -> Result<Paths, Failure> {
    let everywhere = Lookup::new(document, None)?;
    let (mut start, mut end) = (everywhere.table(from)?, everywhere.table(to)?);
    // A name that several databases have means the one beside the other table.
    if start.connection.id != end.connection.id {
        match (
            Lookup::new(document, Some(&start.connection.name))?.table(to),
            Lookup::new(document, Some(&end.connection.name))?.table(from),
        ) {
            (Ok(near), _) => end = near,
            (_, Ok(near)) => start = near,
            _ => {
                let (one, other) = (&start.connection.name, &end.connection.name);
                return Err(format!(
                    "{from} is in the database {one} and {to} in {other}, and SQL cannot join across databases"
                )
                .into());
            }
        }
    }
    let associations = document.associations_by_name();
    let unlinked = polymorphic::links(document, &associations);
    let (connection, graph) = (start.connection, graph::Graph::new(document, start.connection, &unlinked));
    let (from, to) = (graph.node(start.table), graph.node(end.table));
    let declared = declared::routes(document, &associations, &graph, from, to);
    let found = search::best_routes(&graph, from, to, &declared);
    let writer = statements::Writer::new(document, &associations, connection, &graph);
    let routes: Vec<Route> =
        found.iter().map(|steps| writer.route(steps, [start.model, end.model], &declared)).collect();
    let message = routes.is_empty().then(|| {
        format!(
            "No route of up to {} hops was found. A polymorphic key that only a scope types is not followed.",
            search::MOST_HOPS
        )
    });
    Ok(Paths {
        from: connection.name_of(start.table).into(),
        to: connection.name_of(end.table).into(),
        routes,
        message,
        warning: super::dump_warning(document, connection),
        omitted: Omitted::default(),
    })
}

pub(crate) fn answer(paths: Paths) -> Answer {
    bounded(paths, |paths, budget| paths.omitted.cut("routes", &mut paths.routes, budget))
}
