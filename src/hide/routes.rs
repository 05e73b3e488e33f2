//! Which routes may be shown. Each struct is taken apart in full, so that a new field must be dealt with here.

use itertools::Itertools;

use super::Hiding;
use crate::document::Source;
use crate::routes::{Action, BeforeAction, Guard, Problem, Route, VERBS};

impl Hiding {
    /// A path may spell the table `admin_api_keys` as `admin/api-keys`, and a class as `Admin::ApiKeys`.
    pub(super) fn may_show_spelt_anyhow(&self, text: &str) -> bool {
        self.may_show(text) && self.may_show(&text.replace("::", "_").replace(['-', '/'], "_"))
    }

    pub(super) fn may_show_place(&self, source: &Source) -> bool {
        self.may_show_path(&source.file)
    }

    /// A route without one of its constraints would be another route, so it is shown whole or not at all.
    pub(crate) fn may_show_route(&self, route: &Route) -> bool {
        let Route {
            name,
            verbs,
            path,
            target,
            source,
            engine,
            requirements,
            defaults,
            guards,
            is_conditional: _,
            is_anchored: _,
        } = route;
        let mut words = vec![path.trim_end_matches("(.:format)").to_owned(), target.to_string()];
        // POST says nothing of a table `posts`.
        let verbs = verbs.iter().filter(|verb| !VERBS.contains(&verb.as_str()));
        words.extend(name.iter().chain(verbs).cloned().chain(engine.as_deref().map(Into::into)));
        words.extend(
            requirements.iter().flat_map(|(name, requirement)| requirement.written().into_iter().chain([name.clone()])),
        );
        words.extend(defaults.iter().flat_map(|(name, value)| [name.clone(), value.clone()]));
        let may_show_guard =
            |Guard { code, source, kind: _ }: &Guard| self.may_show_spelt_anyhow(code) && self.may_show_place(source);
        self.may_show_spelt_anyhow(&words.join(" ")) && self.may_show_place(source) && guards.iter().all(may_show_guard)
    }

    pub(crate) fn may_show_route_problem(&self, problem: &Problem) -> bool {
        self.may_show_spelt_anyhow(&problem.message()) && self.may_show_place(&problem.source)
    }

    pub(crate) fn apply_to_action(&self, action: Action) -> Option<Action> {
        let Action { controller, definition, mut before_actions, mut not_followed } = action;
        before_actions.retain_mut(|BeforeAction { filter, source, definition, only_if, unless, is_conditional: _ }| {
            definition.take_if(|place| !self.may_show_place(place));
            let words = [&*filter].into_iter().chain(&*only_if).chain(&*unless).join(" ");
            self.may_show_spelt_anyhow(&words) && self.may_show_place(source)
        });
        not_followed.retain(|name| self.may_show_spelt_anyhow(name));
        // The list must not pass for all that runs, nor tell whether anything was left out.
        not_followed.push("whatever the settings hide".into());
        let definition = definition.filter(|place| self.may_show_place(place));
        self.may_show_place(&controller).then_some(Action { controller, definition, before_actions, not_followed })
    }
}
