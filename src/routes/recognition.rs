//! Which route a request reaches.

use indexmap::IndexMap;

use super::paths;
use super::pattern::fit;
use super::route::{Route, RouteTable, Target};

/// Engines may mount each other, and even themselves.
const DEEPEST_MOUNT: usize = 3;

pub(crate) struct Match<'a> {
    /// In the table.
    pub position: usize,
    pub route: &'a Route,
    /// With its defaults. Nothing if the path cannot be taken apart for sure.
    pub parameters: Option<IndexMap<String, String>>,
    /// Only the running app knows whether it takes the request, or passes it on to the next.
    pub may_pass: bool,
}

/// The routes that Rails would try for a request, up to the first that is sure to take it. An engine's route follows
/// the route that mounts the engine.
pub(crate) fn recognize<'a>(table: &'a RouteTable, verb: &str, path: &str) -> Vec<Match<'a>> {
    search(table, &[], verb, &paths::of_request(path))
}

/// Among the routes of the last of `engines`, or of the app if there is none.
fn search<'a>(table: &'a RouteTable, engines: &[&str], verb: &str, path: &str) -> Vec<Match<'a>> {
    let own = table.routes.iter().enumerate().filter(|(_, route)| route.engine.as_deref() == engines.last().copied());
    let fitting: Vec<_> = own.filter_map(|(position, route)| Some((position, route, fit(route, path)?))).collect();
    // HEAD goes where GET does, unless a route is for HEAD itself.
    let has_own_head = || fitting.iter().any(|(_, route, _)| route.verbs.iter().any(|own| own == "HEAD"));
    let taken_as = if verb == "HEAD" && !has_own_head() { "GET" } else { verb };
    let mut found = Vec::new();
    for (position, route, fit) in fitting {
        if !route.takes(taken_as) || (taken_as == "HEAD" && route.verbs.is_empty()) {
            continue;
        }
        let may_pass = fit.parameters.is_none() || depends_on_more_than_path(route);
        let parameters = fit.parameters.map(|own| route.defaults.clone().into_iter().chain(own).collect());
        let matched = Match { position, route, parameters, may_pass };
        match &route.target {
            Target::Mount(app) if has_routes(table, app) && engines.len() < DEEPEST_MOUNT => {
                let inside = search(table, &[engines, &[app]].concat(), verb, &paths::squeezed(fit.rest));
                found.extend((!inside.is_empty()).then_some(matched));
                found.extend(inside.into_iter().map(|inner| Match { may_pass: may_pass || inner.may_pass, ..inner }));
            }
            // A mounted app passes on what it has no route for.
            Target::Mount(_) => found.push(Match { may_pass: true, ..matched }),
            _ => found.push(matched),
        }
        if found.last().is_some_and(|last| !last.may_pass) {
            break;
        }
    }
    found
}

fn has_routes(table: &RouteTable, engine: &str) -> bool {
    table.routes.iter().any(|route| route.engine.as_deref() == Some(engine))
}

fn depends_on_more_than_path(route: &Route) -> bool {
    route.is_conditional
        || !route.guards.is_empty()
        || route.requirements.keys().any(|name| !paths::has_parameter(&route.path, name))
}
