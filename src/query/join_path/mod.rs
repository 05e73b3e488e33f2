//! `rails_join_path`: the best ways to join two tables.

mod graph;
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
    let (connection, graph) = (start.0, graph::Graph::new(document, start.0));
    let found = search::best_routes(&graph, graph.node(start.1), graph.node(end.1));
    let writer = statements::Writer::new(document, connection, &graph);
    let routes: Vec<Route> = found.iter().map(|steps| writer.route(steps, [start.2, end.2])).collect();
    let message = routes.is_empty().then(|| {
        format!("No foreign keys or associations lead from one to the other within {} hops.", search::MOST_HOPS)
    });
    Ok(Paths {
        from: connection.name_of(start.1).into(),
        to: connection.name_of(end.1).into(),
        routes,
        message,
        omitted: Omitted::default(),
    })
}

pub(crate) fn answer(paths: Paths) -> Answer {
    bounded(paths, |paths, budget| paths.omitted.cut("routes", &mut paths.routes, budget))
}
