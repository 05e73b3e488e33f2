//! Finds the cheapest routes. A route costs its hops, and more for each table at which it only meets another's rows.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::declared::Declared;
use super::graph::{Graph, Step};

pub(super) const MOST_HOPS: usize = 8;
const ROUTES: usize = 3;
/// How many routes are followed onward from one table; a few more than are wanted, since some run into themselves.
const VISITS: u8 = 6;

const HOP: usize = 10;
/// Each hop into many rows makes a route say less about the row that it started from.
const FANNING_OUT: usize = 3;
/// Up to a shared parent and down again, as from an order to the other things of its customer.
const MEETING: usize = 12;
const MEETING_AT_HUB: usize = 100;
const PASSING_HUB: usize = 30;

/// Whether a route comes up to a table and leaves it downward into many rows.
fn meets(graph: &Graph, arriving: Step, leaving: Step) -> bool {
    arriving.upward && !leaving.upward && graph.multiplies(leaving)
}

/// The nodes at which a route does that.
pub(super) fn meetings(graph: &Graph, steps: &[Step]) -> impl Iterator<Item = usize> {
    steps.windows(2).filter(|pair| meets(graph, pair[0], pair[1])).map(|pair| graph.ends(pair[0])[1])
}

/// Whether a route leaves a table by the key that it came in on. That finds the rows that it came from, or takes one
/// value for the ids of two tables, which only two foreign keys can promise.
fn turns_back(graph: &Graph, arriving: Step, leaving: Step) -> bool {
    let [came, goes] = [arriving, leaving].map(|step| graph.edges[step.edge].link);
    let is_same_key = !arriving.upward && leaving.upward && came.from.columns == goes.from.columns;
    arriving.edge == leaving.edge || (is_same_key && (came.foreign_key.is_none() || goes.foreign_key.is_none()))
}

fn cost(graph: &Graph, arriving: Option<Step>, step: Step) -> usize {
    let (edge, [here, _]) = (&graph.edges[step.edge], graph.ends(step));
    let doubt = usize::from(edge.link.foreign_key.is_none()) + 2 * usize::from(edge.typed.is_some());
    let passing = match arriving.map(|arriving| meets(graph, arriving, step)) {
        Some(true) if graph.is_hub(here) => MEETING_AT_HUB,
        Some(true) => MEETING + 2 * graph.referrers[here].max(1).ilog2() as usize,
        Some(false) if graph.is_hub(here) => PASSING_HUB,
        _ => 0,
    };
    HOP + doubt + passing + if graph.multiplies(step) { FANNING_OUT } else { 0 }
}

/// What the app has a name for is far likelier to be meant, most of all by its usual name: `posts`, not `approved_posts`.
fn declared_cost(graph: &Graph, route: &Declared) -> usize {
    let (name, table) = (&route.association.name, route.association.related_table.as_ref());
    let stem = name.strip_suffix('y').unwrap_or(name);
    let is_usual = table.is_some_and(|table| table.name().starts_with(stem));
    let at_hub = meetings(graph, &route.steps).any(|node| graph.is_hub(node));
    let doubts = [(!route.is_plain, 3), (route.is_reversed, 2), (!is_usual, 3), (at_hub, MEETING_AT_HUB)];
    2 * route.steps.len() + doubts.into_iter().filter(|(holds, _)| *holds).map(|(_, cost)| cost).sum::<usize>()
}

pub(super) fn best_routes(graph: &Graph, from: usize, to: usize, declared: &[Declared]) -> Vec<Vec<Step>> {
    let (mut routes, mut visits) = (Vec::<Vec<Step>>::new(), vec![[0_u8; 2]; graph.tables.len()]);
    let named = declared.iter().map(|route| (declared_cost(graph, route), route.steps.clone()));
    let mut waiting: BinaryHeap<Reverse<(usize, Vec<Step>)>> = named.chain([(0, Vec::new())]).map(Reverse).collect();
    while let Some(Reverse((so_far, route))) = waiting.pop().filter(|_| routes.len() < ROUTES) {
        let last = route.last().copied();
        let here = last.map_or(from, |step| graph.ends(step)[1]);
        if here == to && last.is_some() {
            let sides = |route: &[Step]| route.iter().map(|step| graph.sides(*step)).collect::<Vec<_>>();
            if routes.iter().all(|known| sides(known) != sides(&route)) {
                routes.push(route);
            }
            continue;
        }
        let visited = &mut visits[here][usize::from(last.is_some_and(|step| step.upward))];
        if *visited >= VISITS || route.len() >= MOST_HOPS {
            continue;
        }
        *visited += 1;
        for &step in &graph.steps[here] {
            let next = graph.ends(step)[1];
            let is_fresh = next == to || (next != here && route.iter().all(|earlier| graph.ends(*earlier)[0] != next));
            if is_fresh && last.is_none_or(|last| !turns_back(graph, last, step)) {
                waiting.push(Reverse((so_far + cost(graph, last, step), [&route[..], &[step]].concat())));
            }
        }
    }
    routes
}
