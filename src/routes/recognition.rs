//! Which route a request reaches.

use indexmap::IndexMap;

use super::paths;
use super::pattern::fit;
use super::route::{Gap, GapKind, Route, RouteTable, Target};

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
    /// A route that the table lacks may take the request first.
    pub follows_gap: bool,
    /// Those that lead to its engine.
    pub mounts: Vec<&'a Route>,
}

pub(crate) struct Recognition<'a> {
    pub matches: Vec<Match<'a>>,
    /// The gaps that the request passes, and in which a route may take it.
    pub gaps: Vec<GapKind>,
}

/// The routes that Rails would try for a request, up to the first that is sure to take it. An engine's route follows
/// the route that mounts the engine.
pub(crate) fn recognize<'a>(table: &'a RouteTable, verb: &str, path: &str) -> Recognition<'a> {
    let mut gaps = Vec::new();
    let matches = search(table, &[], verb, &paths::of_request(path), &mut gaps);
    Recognition { matches, gaps }
}

/// Among the routes of the engine of the last of `mounts`, or of the app if there is none.
fn search<'a>(
    table: &'a RouteTable,
    mounts: &[&'a Route],
    verb: &str,
    path: &str,
    passed: &mut Vec<GapKind>,
) -> Vec<Match<'a>> {
    let engine = mounts.last().and_then(|mount| mount.mounted());
    let first = table.routes.iter().position(|route| route.engine.as_deref() == engine).unwrap_or(0);
    let own = table.routes.iter().enumerate().filter(|(_, route)| route.engine.as_deref() == engine);
    let fitting: Vec<_> = own.filter_map(|(position, route)| Some((position, route, fit(route, path)?))).collect();
    let is_on_the_way = |gap: &&Gap| gap.engine.as_deref() == engine && path.starts_with(&gap.prefix);
    let mut ahead: Vec<&Gap> = table.gaps.iter().filter(is_on_the_way).collect();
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
        passed.extend(ahead.extract_if(.., |gap| gap.position <= position - first).map(|gap| gap.kind));
        let follows_gap = !passed.is_empty();
        let matched = Match { position, route, parameters, may_pass, follows_gap, mounts: mounts.to_vec() };
        match &route.target {
            Target::Mount(app) if has_routes(table, app) && mounts.len() < DEEPEST_MOUNT => {
                let inside = search(table, &[mounts, &[route]].concat(), verb, &paths::squeezed(fit.rest), passed);
                found.extend((!inside.is_empty()).then_some(matched));
                found.extend(inside.into_iter().map(|inner| Match { may_pass: may_pass || inner.may_pass, ..inner }));
            }
            // A mounted app passes on what it has no route for.
            Target::Mount(_) => found.push(Match { may_pass: true, ..matched }),
            _ => found.push(matched),
        }
        if found.last().is_some_and(|last| !last.may_pass) {
            return found;
        }
    }
    passed.extend(ahead.iter().map(|gap| gap.kind));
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
