//! The answer of `app_routes`.

use indexmap::IndexMap;

use crate::document::compact;
use crate::query::answer::{Answer, Warning};
use crate::query::bounds::{Omitted, bounded, cut};

answers! {
    struct RouteList {
        total: usize,
        routes: Vec<RouteRow>,
        ?
        engine_routes: Vec<RouteRow>,
        next_offset: Option<usize>,
        note: Option<String>,
        warnings: Vec<Warning>,
        omitted: Omitted,
    }

    struct RouteRow {
        verb: String,
        path: String,
        to: String,
        at: String,
        ?
        name: Option<String>,
        conditional: bool,
        engine: Option<String>,
        params: Option<IndexMap<String, String>>,
        may_pass: bool,
        constraints: Vec<String>,
        authentication: Vec<String>,
        defaults: IndexMap<String, String>,
        controller_at: Option<String>,
        action_at: Option<String>,
        before_actions: Option<Vec<BeforeActionRow>>,
        not_followed: Vec<String>,
    }

    struct BeforeActionRow {
        name: String,
        at: String,
        ?
        defined_at: Option<String>,
        r#if: Vec<String>,
        unless: Vec<String>,
        conditional: bool,
    }
}

/// The routes from `offset` on, as far as they fit.
pub(crate) fn answer(mut list: RouteList, offset: usize) -> Answer {
    let of_app = offset.min(list.routes.len());
    list.routes.drain(..of_app);
    list.engine_routes.drain(..(offset - of_app).min(list.engine_routes.len()));
    bounded(list, |list, budget| {
        list.omitted.cut("warnings", &mut list.warnings, budget / 6);
        for route in list.routes.iter_mut().chain(&mut list.engine_routes) {
            route.before_actions.iter_mut().for_each(|all| list.omitted.cut("before_actions", all, budget / 4));
            list.omitted.cut("constraints", &mut route.constraints, budget / 8);
            list.omitted.cut("not_followed", &mut route.not_followed, budget / 8);
        }
        let lost = cut(&mut list.routes, budget);
        let used = compact(&list.routes).len();
        cut(&mut list.engine_routes, if lost > 0 { 0 } else { budget.saturating_sub(used) });
        // A route too large for any page is passed over.
        let next = offset.saturating_add((list.routes.len() + list.engine_routes.len()).max(1));
        list.next_offset = Some(next).filter(|next| *next < list.total);
    })
}
