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
    if start.0.id != end.0.id {
        match (
            Lookup::new(document, Some(&start.0.name))?.table(to),
            Lookup::new(document, Some(&end.0.name))?.table(from),
        ) {
            (Ok(near), _) => end = near,
            (_, Ok(near)) => start = near,
            _ => {
                let (one, other) = (&start.0.name, &end.0.name);
                return Err(format!(
                    "{from} is in the database {one} and {to} in {other}, and SQL cannot join across databases"
                )
                .into());
            }
        }
    }
    let associations = document.associations();
    let unlinked = polymorphic::links(document, &associations);
    let (connection, graph) = (start.0, graph::Graph::new(document, start.0, &unlinked));
    let (from, to) = (graph.node(start.1), graph.node(end.1));
    let declared = declared::routes(document, &associations, &graph, from, to);
    let found = search::best_routes(&graph, from, to, &declared);
    let writer = statements::Writer::new(document, &associations, connection, &graph);
    let routes: Vec<Route> = found.iter().map(|steps| writer.route(steps, [start.2, end.2], &declared)).collect();
    let message = routes.is_empty().then(|| {
        format!(
            "No route of up to {} hops was found. A polymorphic key that only a scope types is not followed.",
            search::MOST_HOPS
        )
    });
    Ok(Paths {
        from: connection.name_of(start.1).into(),
        to: connection.name_of(end.1).into(),
        routes,
        message,
        warning: super::doubt(document, connection),
        omitted: Omitted::default(),
    })
}

pub(crate) fn answer(paths: Paths) -> Answer {
    bounded(paths, |paths, budget| paths.omitted.cut("routes", &mut paths.routes, budget))
}
