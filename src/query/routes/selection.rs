//! Which routes a search finds.

use itertools::Itertools;

use super::answer::{RouteList, RouteRow};
use super::rows::{add_details, row};
use super::search::Search;
use crate::app::Files;
use crate::error::Result;
use crate::hide::Hiding;
use crate::query::answer::Warning;
use crate::routes::{self, Action, Match, Route, RouteTable, Sources, VERBS};

/// When a search finds no more than these, each comes with its constraints and its action.
const FEW_ROUTES: usize = 5;

struct Finder<'a> {
    table: &'a RouteTable,
    hiding: Option<&'a Hiding>,
}

type Found<'a> = Vec<(RouteRow, &'a Route)>;

pub(crate) fn routes(files: &Files, hiding: Option<&Hiding>, search: Option<&str>) -> Result<RouteList> {
    let sources = Sources::read(files);
    let table = routes::draw(&sources)?;
    let (finder, wanted) = (Finder { table: &table, hiding }, Search::new(search.unwrap_or_default()));
    let reached = wanted.path.map(|path| finder.reached(wanted.verb, path)).unwrap_or_default();
    let containing = finder.containing(&wanted);
    let note = wanted.path.and_then(|_| finder.note_on_request(&reached, &containing));
    let is_request = !reached.is_empty();
    let mut found = if is_request { reached } else { containing };
    if search.is_some() && found.len() <= FEW_ROUTES {
        for (row, route) in &mut found {
            add_details(row, route, finder.action(&sources, route));
        }
    }
    let total = found.len();
    // The routes that a request passes through stay together.
    let (routes, engine_routes) =
        found.into_iter().map(|(row, _)| row).partition(|row| is_request || row.engine.is_none());
    Ok(RouteList { total, routes, engine_routes, note, warnings: finder.warnings(), ..RouteList::default() })
}

impl<'a> Finder<'a> {
    fn may_show(&self, route: &Route) -> bool {
        self.hiding.is_none_or(|hiding| hiding.may_show_route(route))
    }

    /// Without a verb, what each verb would reach. A hidden route still keeps a request from those after it.
    fn reached(&self, verb: Option<&str>, path: &str) -> Found<'a> {
        let is_drawn = |verb: &&str| self.table.routes.iter().any(|route| route.verbs.iter().any(|own| own == verb));
        let verbs = verb
            .map_or_else(|| VERBS.into_iter().filter(|own| *own == "GET" || is_drawn(own)).collect(), |one| vec![one]);
        let matches = verbs.into_iter().flat_map(|verb| routes::recognize(self.table, verb, path));
        let mut matches = matches.unique_by(|own| own.position).filter(|own| self.may_show(own.route)).collect_vec();
        if verb.is_none() && matches.iter().all(|own| own.route.engine.is_none()) {
            matches.sort_by_key(|own| own.position);
        }
        let with_row = |Match { route, parameters, may_pass, .. }| {
            (RouteRow { params: parameters, may_pass, ..row(route) }, route)
        };
        matches.into_iter().map(with_row).collect()
    }

    fn containing(&self, wanted: &Search) -> Found<'a> {
        let is_part_of = wanted.is_part_of();
        let found = self.table.routes.iter().filter(|route| is_part_of(route) && self.may_show(route));
        found.map(|route| (row(route), route)).collect()
    }

    /// `/admin` may be meant as a request or as part of a path, so the answer says what the other reading gives.
    fn note_on_request(&self, reached: &Found, containing: &Found) -> Option<String> {
        if reached.is_empty() {
            let which = if self.hiding.is_some() { "No route that may be shown" } else { "No route" };
            let instead = if containing.is_empty() { "" } else { " These have its text in their path." };
            return Some(format!("{which} takes that request.{instead}"));
        }
        let is_reached = |route: &Route| reached.iter().any(|(_, own)| std::ptr::eq(*own, route));
        let has_others = containing.iter().any(|(_, route)| !is_reached(route));
        has_others.then(|| "This is where that request goes. Leave out the first slash to search for the text.".into())
    }

    fn action(&self, sources: &Sources, route: &Route) -> Option<Action> {
        let action = routes::action(sources, &route.target)?;
        match self.hiding {
            Some(hiding) => hiding.apply_to_action(action),
            None => Some(action),
        }
    }

    fn warnings(&self) -> Vec<Warning> {
        let shown = self
            .table
            .problems
            .iter()
            .filter(|own| self.hiding.is_none_or(|hiding| hiding.may_show_route_problem(own)));
        shown.map(|problem| Warning::at(&problem.source, problem.message())).collect()
    }
}
