//! One route, as it is answered.

use super::answer::{BeforeActionRow, RouteRow};
use crate::routes::{Action, BeforeAction, GuardKind, Route};

pub(super) fn row(route: &Route) -> RouteRow {
    RouteRow {
        verb: route.verb(),
        path: route.path.clone(),
        to: route.target.to_string(),
        at: route.source.to_string(),
        name: route.name.clone(),
        conditional: route.is_conditional,
        engine: route.engine.as_deref().map(Into::into),
        ..RouteRow::default()
    }
}

pub(super) fn add_details(row: &mut RouteRow, route: &Route, action: Option<Action>) {
    let guards = |kind: GuardKind| {
        let own = route.guards.iter().filter(move |guard| guard.kind == kind);
        own.map(|guard| format!("{} ({})", guard.code, guard.source))
    };
    let requirements = route.requirements.iter().filter_map(|(name, own)| Some(format!("{name}: {}", own.written()?)));
    row.constraints = requirements.chain(guards(GuardKind::Constraint)).collect();
    row.authentication = guards(GuardKind::Authentication).collect();
    row.defaults.clone_from(&route.defaults);
    if let Some(Action { controller, definition, before_actions, not_followed }) = action {
        row.controller_at = Some(controller.to_string());
        row.action_at = definition.map(|place| place.to_string());
        row.before_actions = Some(before_actions.into_iter().map(before_action_row).collect());
        row.not_followed = not_followed;
    }
}

fn before_action_row(before: BeforeAction) -> BeforeActionRow {
    BeforeActionRow {
        name: before.filter,
        at: before.source.to_string(),
        defined_at: before.definition.map(|place| place.to_string()),
        r#if: before.only_if,
        unless: before.unless,
        conditional: before.is_conditional,
    }
}
