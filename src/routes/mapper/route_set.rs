//! The routes of the app or of one engine, and the names that they have taken.

use rustc_hash::FxHashMap;

use super::mapping::Name;
use super::options::Drawn;
use crate::routes::problem::Mistake;
use crate::routes::route::Route;
use crate::ruby::Choices;

#[derive(Default)]
pub(super) struct RouteSet {
    pub routes: Vec<Route>,
    holders: FxHashMap<String, Vec<Holder>>,
}

/// A route that has a name. Two in different branches of one condition may have the same.
struct Holder {
    choices: Choices,
    is_conditional: bool,
}

impl RouteSet {
    fn rivals<'a>(&'a self, name: &str, choices: &'a Choices) -> impl Iterator<Item = &'a Holder> {
        self.holders.get(name).into_iter().flatten().filter(|holder| !holder.choices.exclude(choices))
    }

    pub(super) fn add(&mut self, mut route: Route, name: Name, choices: Choices) -> Drawn {
        route.name = match name {
            Name::Automatic(name) if self.rivals(&name, &choices).next().is_none() => Some(name),
            Name::Given(name) if !name.is_empty() => Some(name),
            Name::Automatic(_) | Name::Given(_) | Name::None | Name::Unknown => None,
        };
        if let Some(name) = &route.name {
            if name.starts_with(char::is_numeric) || !name.chars().all(crate::text::is_word_char) {
                return Err(Mistake::BadName(name.clone()).into());
            }
            // Two conditions that we cannot decide may well exclude each other.
            if !route.is_conditional && self.rivals(name, &choices).any(|holder| !holder.is_conditional) {
                return Err(Mistake::TakenName(name.clone()).into());
            }
            let holder = Holder { choices, is_conditional: route.is_conditional };
            self.holders.entry(name.clone()).or_default().push(holder);
        }
        self.routes.push(route);
        Ok(())
    }

    pub(super) fn has_name(&self, name: &str) -> bool {
        self.holders.contains_key(name)
    }
}
