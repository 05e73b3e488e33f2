//! Finds the cheapest paths. A path costs its hops, and more for each table at which it only meets another's rows.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::declared::Declared;
use super::edges::Node;
use super::graph::Graph;
use super::step::{End, Ends, MOST_HOPS, Step};

const PATHS: usize = 3;
/// How many paths are followed onward from one table; a few more than are wanted, since some run into themselves.
const VISITS: usize = 6;

/// What each thing adds to the cost of a path that the search finds.
mod cost {
    pub(super) const HOP: usize = 10;
    pub(super) const NO_FOREIGN_KEY: usize = 1;
    /// The model that a hop leaves has no name for it.
    pub(super) const NO_ASSOCIATION: usize = 3;
    pub(super) const POLYMORPHIC: usize = 2;
    /// Each hop into many rows makes a path say less about the row that it started from.
    pub(super) const FANNING_OUT: usize = 3;
    pub(super) const MEETING: usize = 12;
    /// For each doubling of the tables that refer to where it meets.
    pub(super) const BUSY_MEETING: usize = 2;
    pub(super) const MEETING_AT_HUB: usize = 100;
    pub(super) const PASSING_HUB: usize = 30;

    // What the app has a name for is far likelier to be meant.
    pub(super) const DECLARED_HOP: usize = 2;
    pub(super) const DECLARED_IN_REVERSE: usize = 2;
    pub(super) const DECLARED_WITH_FEWER_ROWS: usize = 3;
    /// `approved_posts`, where `posts` would be the usual name.
    pub(super) const DECLARED_BY_UNUSUAL_NAME: usize = 3;
}

/// The cheapest comes first, and of equal ones that with the earlier edges.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Candidate<'a> {
    cost: usize,
    steps: Vec<Step<'a>>,
}

pub(super) fn best_paths<'a>(graph: &Graph<'a>, ends: Ends<Node>, declared: &[Declared<'a>]) -> Vec<Vec<Step<'a>>> {
    let mut waiting = BinaryHeap::from([Reverse(Candidate { cost: 0, steps: Vec::new() })]);
    for path in declared {
        waiting.push(Reverse(Candidate { cost: declared_cost(graph, path), steps: path.steps.clone() }));
    }
    // Arriving from above and from below are counted apart, since different steps are cheap after each.
    let mut visits: FxHashMap<(Node, bool), usize> = FxHashMap::default();
    let mut paths: Vec<Vec<Step>> = Vec::new();
    while paths.len() < PATHS
        && let Some(Reverse(Candidate { cost, steps })) = waiting.pop()
    {
        let last = steps.last().copied();
        let here = last.map_or(ends.from, |step| graph.destination(step));
        if here == ends.to && last.is_some() {
            if !paths.iter().any(|known| joins_alike(graph, known, &steps)) {
                paths.push(steps);
            }
            continue;
        }
        let visited = visits.entry((here, last.is_some_and(Step::is_upward))).or_default();
        if *visited >= VISITS || steps.len() >= MOST_HOPS {
            continue;
        }
        *visited += 1;
        for &step in graph.steps_from(here).iter().filter(|step| may_follow(graph, &steps, **step, ends.to)) {
            let steps = steps.iter().copied().chain([step]).collect();
            waiting.push(Reverse(Candidate { cost: cost + step_cost(graph, last, step), steps }));
        }
    }
    // Beside a better path, one that only pairs the rows of a shared parent is never what was meant.
    let is_worth_giving = |(rank, steps): &(usize, Vec<Step<'a>>)| {
        *rank == 0 || graph.meetings(steps).next().is_none() || declared.iter().any(|path| path.steps == *steps)
    };
    paths.into_iter().enumerate().filter(is_worth_giving).map(|(_, steps)| steps).collect()
}

/// A path comes to no table twice, except that it may end where it has been.
fn may_follow(graph: &Graph, path: &[Step], step: Step, goal: Node) -> bool {
    let next = graph.destination(step);
    let is_new = path.iter().chain([&step]).all(|earlier| graph.origin(*earlier) != next);
    (next == goal || is_new) && path.last().is_none_or(|last| !turns_back(graph, *last, step))
}

/// Whether a path leaves a table by the key that it came in on. That finds the rows that it came from, or takes one
/// value for the ids of two tables, which only two foreign keys can promise.
fn turns_back(graph: &Graph, arriving: Step, leaving: Step) -> bool {
    let (came_on, goes_on) = (graph.edge(arriving).link, graph.edge(leaving).link);
    let is_same_key = !arriving.is_upward() && leaving.is_upward() && came_on.from.columns == goes_on.from.columns;
    let both_have_foreign_keys = came_on.foreign_key.is_some() && goes_on.foreign_key.is_some();
    arriving.edge == leaving.edge || (is_same_key && !both_have_foreign_keys)
}

/// Two tables that each belong to the other by one pair of columns have two edges, and one join.
fn joins_alike<'a>(graph: &Graph<'a>, one: &[Step<'a>], other: &[Step<'a>]) -> bool {
    let side = |step: Step<'a>, end: End| (graph.edge(step).endpoint(end), graph.conditions(step, end).collect_vec());
    let compared = |step: &Step<'a>| (side(*step, step.towards.other()), side(*step, step.towards));
    one.iter().map(compared).eq(other.iter().map(compared))
}

fn step_cost<'a>(graph: &Graph<'a>, arriving: Option<Step>, step: Step<'a>) -> usize {
    let (edge, here) = (graph.edge(step), graph.origin(step));
    let mut total = cost::HOP;
    if edge.link.foreign_key.is_none() {
        total += cost::NO_FOREIGN_KEY;
    }
    if graph.associations_along(step).next().is_none() {
        total += cost::NO_ASSOCIATION;
    }
    if edge.type_condition.is_some() {
        total += cost::POLYMORPHIC;
    }
    if graph.multiplies(step) {
        total += cost::FANNING_OUT;
    }
    if let Some(arriving) = arriving {
        total += match (graph.meets(arriving, step), graph.is_hub(here)) {
            (true, true) => cost::MEETING_AT_HUB,
            (true, false) => cost::MEETING + cost::BUSY_MEETING * graph.referrers(here).max(1).ilog2() as usize,
            (false, true) => cost::PASSING_HUB,
            (false, false) => 0,
        };
    }
    total
}

fn declared_cost<'a>(graph: &Graph<'a>, path: &Declared<'a>) -> usize {
    let mut total = cost::DECLARED_HOP * path.steps.len();
    if path.is_reversed {
        total += cost::DECLARED_IN_REVERSE;
    }
    if !path.is_exact {
        total += cost::DECLARED_WITH_FEWER_ROWS;
    }
    if !is_named_after_table(path) {
        total += cost::DECLARED_BY_UNUSUAL_NAME;
    }
    if graph.meetings(&path.steps).any(|node| graph.is_hub(node)) {
        total += cost::MEETING_AT_HUB;
    }
    total
}

/// `posts` or `post` for posts, and `category` for categories.
fn is_named_after_table(path: &Declared) -> bool {
    let name = &path.association.name;
    let stem = name.strip_suffix('y').unwrap_or(name);
    path.association.related_table.as_ref().is_some_and(|table| table.name().starts_with(stem))
}
