//! `resources` and `resource`.

use super::arguments::Call;
use super::options::{Drawn, Options};
use super::resource::{Number, Resource, Selection};
use super::scope::{Level, Scope};
use super::state::{Mapper, Owner};
use crate::app::Version;
use crate::routes::problem::{Cause, Mistake, Part};
use crate::ruby::{Evaluator, Pairs, Value};

/// Any other option makes a scope around the resource.
const OWN_OPTIONS: [&str; 7] = ["as", "controller", "path", "only", "except", "param", "concerns"];

struct Standard {
    level: Level,
    verb: &'static str,
    action: &'static str,
}

const INDEX: Standard = Standard { level: Level::Collection, verb: "get", action: "index" };
const CREATE: Standard = Standard { level: Level::Collection, verb: "post", action: "create" };
const NEW: Standard = Standard { level: Level::New, verb: "get", action: "new" };
const EDIT: Standard = Standard { level: Level::Member, verb: "get", action: "edit" };
const SHOW: Standard = Standard { level: Level::Member, verb: "get", action: "show" };
const PATCH: Standard = Standard { level: Level::Member, verb: "patch", action: "update" };
const PUT: Standard = Standard { level: Level::Member, verb: "put", action: "update" };
const DESTROY: Standard = Standard { level: Level::Member, verb: "delete", action: "destroy" };

/// In the order in which they are drawn.
fn standard_routes(number: Number) -> &'static [Standard] {
    match number {
        Number::Plural => &[INDEX, CREATE, NEW, EDIT, SHOW, PATCH, PUT, DESTROY],
        Number::Singular => &[NEW, EDIT, SHOW, PATCH, PUT, DESTROY, CREATE],
    }
}

/// The scope that the resource is made in. Only its own options are left.
fn surrounding_scope(mut scope: Scope, options: &mut Options) -> Drawn<Scope> {
    let shallow = options.get("shallow").map(|given| given.truth().ok_or(Cause::Unknown(Part::Option))).transpose()?;
    if shallow == Some(true) || scope.rails < Version(6, 0) {
        options.take("shallow");
        scope.is_shallow |= shallow == Some(true);
    }
    if scope.is_directly_in_resource() {
        scope = scope.at(Level::Nested)?;
    }
    // An unknown `id:` is a regex that is built at run time.
    let is_regex =
        |name: &String, value: &mut Value| matches!(value, Value::Regex(_)) || (name == "id" && !value.is_known());
    let regexes = Options(options.0.extract_if(.., is_regex).collect());
    let mut scope =
        scope.with(Options(options.0.extract_if(.., |name, _| !OWN_OPTIONS.contains(&&**name)).collect()))?;
    scope.constraints.merge(regexes);
    Ok(scope)
}

/// The standard routes that `only:`, `except:` and `api_only` leave.
fn selected(number: Number, own: Selection, scope: &Scope, is_api_only: bool) -> Drawn<Vec<&'static Standard>> {
    let all = standard_routes(number);
    let is_strict = scope.rails >= Version(8, 0);
    let mut named = own.only.iter().chain(&own.except).flatten();
    if let Some(action) = named.find(|action| is_strict && all.iter().all(|route| route.action != *action)) {
        return Err(Mistake::BadAction(action.clone()).into());
    }
    // Since Rails 8.0, a scope's `only:` cannot bring back what `api_only` takes away.
    let only_overrides_api = own.is_given() || !is_strict;
    let Selection { only, except } = if own.is_given() { own } else { scope.selection.clone() };
    let except = except.filter(|_| only.is_none() || scope.rails >= Version(6, 0));
    let is_selected = |route: &&Standard| {
        let is_in = |list: &Vec<String>| list.iter().any(|action| action == route.action);
        let is_offered = !is_api_only || !matches!(route.action, "new" | "edit");
        let is_available = only.as_ref().map_or(is_offered, |only| is_in(only) && (is_offered || only_overrides_api));
        is_available && !except.as_ref().is_some_and(is_in)
    };
    Ok(all.iter().filter(is_selected).collect())
}

impl Evaluator<'_, Mapper<'_>> {
    pub(super) fn resources(&mut self, call: &mut Call, number: Number) -> Drawn {
        let options = call.take_options()?;
        for name in call.take_names(Part::Resource)? {
            self.resource(call, number, &name, options.clone())?;
        }
        Ok(())
    }

    fn resource(&mut self, call: &Call, number: Number, name: &str, mut options: Options) -> Drawn {
        let config = &self.vocabulary.sources.app.config;
        let is_api_only = config.routing.is_api_only && self.vocabulary.owner == Owner::Application;
        let around = surrounding_scope(self.vocabulary.scope.clone(), &mut options)?;
        let routes = selected(number, Selection::take(&mut options)?, &around, is_api_only)?;
        let scope = around.inside(Resource::new(number, name, &mut options, &config.inflector)?);
        let concerns = options.take_given("concerns").unwrap_or(Value::Nil);
        let inner = self.within(scope.clone(), |ruby| {
            ruby.yield_to(call.message.block.as_ref())?;
            ruby.draw_concerns(&concerns, &Pairs::default())
        });
        for same_level in routes.chunk_by(|one, next| one.level == next.level) {
            let scope = scope.at(same_level[0].level)?;
            for route in same_level {
                let options = Options::default().with("via", Value::symbol(route.verb));
                self.add_route(&scope, &Value::symbol(route.action), options, &call.source)?;
            }
        }
        inner
    }
}
