//! Which routes a search finds.

use std::cell::LazyCell;

use itertools::Itertools;

use super::answer::{RouteList, RouteRow};
use super::rows::{add_details, row, shown_parameters};
use super::search::Search;
use crate::app::Files;
use crate::error::Result;
use crate::hide::Hiding;
use crate::query::answer::Warning;
use crate::routes::{self, Action, GapKind, Match, Recognition, Route, RouteTable, Sources, VERBS};

/// When a search finds no more than these, each comes with its constraints and its action.
const FEW_ROUTES: usize = 5;

struct Finder<'a> {
    table: &'a RouteTable,
    hiding: Option<&'a Hiding>,
    /// Those that a mount which may be shown leads to.
    shown_engines: Vec<&'a str>,
}

type Found<'a> = Vec<(RouteRow, &'a Route)>;

pub(crate) fn routes(files: &Files, hiding: Option<&Hiding>, search: Option<&str>) -> Result<RouteList> {
    let sources = LazyCell::new(|| Sources::read(files));
    let drawn = files.derived.get_or_make(|| routes::draw(&sources));
    let table = Result::as_ref(&drawn).map_err(Clone::clone)?;
    let (finder, wanted) = (Finder::new(table, hiding), Search::new(search.unwrap_or_default()));
    let (reached, gaps) = wanted.path.map(|path| finder.reached(wanted.verb, path)).unwrap_or_default();
    let containing = finder.containing(&wanted);
    let note = wanted.path.and_then(|_| finder.note_on_request(&reached, &containing, &gaps));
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
    fn new(table: &'a RouteTable, hiding: Option<&'a Hiding>) -> Self {
        let mut finder = Self { table, hiding, shown_engines: Vec::new() };
        let mounts = table.routes.iter().filter(|route| route.mounted().is_some()).collect_vec();
        let engines = table.routes.iter().filter_map(|route| route.engine.as_deref()).dedup().collect_vec();
        // An engine may be mounted in another, so each that is found may lead to more.
        while let Some(engine) = engines.iter().find(|engine| {
            !finder.shown_engines.contains(engine)
                && mounts.iter().any(|mount| mount.mounted() == Some(engine) && finder.may_show(mount))
        }) {
            finder.shown_engines.push(engine);
        }
        finder
    }

    fn may_show(&self, route: &Route) -> bool {
        route.engine.as_deref().is_none_or(|engine| self.shown_engines.contains(&engine))
            && self.hiding.is_none_or(|hiding| hiding.may_show_route(route))
    }

    /// Without a verb, what each verb would reach. A hidden route still keeps a request from those after it.
    fn reached(&self, verb: Option<&str>, path: &str) -> (Found<'a>, Vec<GapKind>) {
        let is_drawn = |verb: &&str| self.table.routes.iter().any(|route| route.verbs.iter().any(|own| own == verb));
        let verbs = verb
            .map_or_else(|| VERBS.into_iter().filter(|own| *own == "GET" || is_drawn(own)).collect(), |one| vec![one]);
        let all = verbs.into_iter().map(|verb| routes::recognize(self.table, verb, path)).collect_vec();
        // A verb that no route takes passes every gap, which says nothing about the routes that were found.
        let has_match = all.iter().any(|own| !own.matches.is_empty());
        let telling = all.iter().filter(|own| !has_match || own.matches.iter().any(|found| found.follows_gap));
        let gaps = telling.flat_map(|own| own.gaps.iter().copied()).collect();
        let may_show = |own: &Match| self.may_show(own.route) && own.mounts.iter().all(|mount| self.may_show(mount));
        let matches = all.into_iter().flat_map(|Recognition { matches, .. }| matches);
        let mut matches = matches.filter(may_show).unique_by(|own| own.position).collect_vec();
        if verb.is_none() && matches.iter().all(|own| own.route.engine.is_none()) {
            matches.sort_by_key(|own| own.position);
        }
        let with_row = |Match { route, parameters, may_pass, follows_gap, .. }| {
            let params = parameters.as_ref().map(shown_parameters);
            (RouteRow { params, may_pass: may_pass || follows_gap, ..row(route) }, route)
        };
        (matches.into_iter().map(with_row).collect(), gaps)
    }

    /// A whole target finds only its own routes, if it has any.
    fn containing(&self, wanted: &Search) -> Found<'a> {
        let is_part_of = wanted.is_part_of();
        let mut found =
            self.table.routes.iter().filter(|route| is_part_of(route) && self.may_show(route)).collect_vec();
        if found.iter().any(|route| wanted.is_target_of(route)) {
            found.retain(|route| wanted.is_target_of(route));
        }
        found.into_iter().map(|route| (row(route), route)).collect()
    }

    /// `/admin` may be meant as a request or as part of a path, so the answer says what the other reading gives.
    fn note_on_request(&self, reached: &Found, containing: &Found, gaps: &[GapKind]) -> Option<String> {
        let is_reached = |route: &Route| reached.iter().any(|(_, own)| std::ptr::eq(*own, route));
        let has_others = containing.iter().any(|(_, route)| !is_reached(route));
        let none = match self.hiding {
            Some(_) => "No route that may be shown takes that request.",
            None => "No route in the app's files takes that request.",
        };
        let other_reading = if reached.is_empty() {
            "These have its text in their path."
        } else {
            "This is where that request goes. Leave out the first slash to search for the text."
        };
        let sentences = [
            reached.is_empty().then_some(none),
            has_others.then_some(other_reading),
            gaps.contains(&GapKind::LeftOut).then_some("A route that is left out may take it; see the warnings."),
            gaps.contains(&GapKind::OfGem).then_some("A route that a gem adds by itself may take it."),
        ];
        Some(sentences.into_iter().flatten().join(" ")).filter(|note| !note.is_empty())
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
