//! One route, as it is answered.

use indexmap::IndexMap;

use super::answer::{BeforeActionRow, RouteRow};
use crate::routes::{Action, BeforeAction, GuardKind, Route, Target, without_passwords};
use crate::text::clip;

const LONGEST_CODE: usize = 160;

/// Code is cut only here, since hiding must see all of it: half a hidden name would get past.
fn shown(code: &str) -> String {
    clip(&without_passwords(code), LONGEST_CODE)
}

pub(super) fn shown_parameters(parameters: &IndexMap<String, String>) -> IndexMap<String, String> {
    parameters.iter().map(|(name, value)| (name.clone(), without_passwords(value))).collect()
}

pub(super) fn row(route: &Route) -> RouteRow {
    RouteRow {
        verb: route.verb(),
        path: route.path.clone(),
        to: match &route.target {
            Target::Action { .. } => route.target.to_string(),
            code => clip(&code.to_string(), LONGEST_CODE),
        },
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
        own.map(|guard| format!("{} ({})", shown(&guard.code), guard.source))
    };
    let requirements = route.requirements.iter().filter_map(|(name, own)| Some(format!("{name}: {}", own.written()?)));
    row.constraints = requirements.chain(guards(GuardKind::Constraint)).collect();
    row.authentication = guards(GuardKind::Authentication).collect();
    row.defaults = shown_parameters(&route.defaults);
    if let Some(Action { controller, definition, before_actions, not_followed }) = action {
        row.controller_at = Some(controller.to_string());
        row.action_at = definition.map(|place| place.to_string());
        row.before_actions = Some(before_actions.iter().map(before_action_row).collect());
        row.not_followed = not_followed.iter().map(|name| shown(name)).collect();
    }
}

fn before_action_row(before: &BeforeAction) -> BeforeActionRow {
    BeforeActionRow {
        name: shown(&before.filter),
        at: before.source.to_string(),
        defined_at: before.definition.as_ref().map(ToString::to_string),
        r#if: before.only_if.iter().map(|code| shown(code)).collect(),
        unless: before.unless.iter().map(|code| shown(code)).collect(),
        conditional: before.is_conditional,
    }
}
