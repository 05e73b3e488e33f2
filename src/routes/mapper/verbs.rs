//! `get` and the other verbs, `match`, `root` and `mount`.

use super::arguments::Call;
use super::mapping::{self, Mapping, Name};
use super::options::{Drawn, Options};
use super::resource::Number;
use super::scope::{Level, Scope};
use super::state::{Mapper, Owner, Stage};
use crate::app::Version;
use crate::document::Source;
use crate::limits::{ROUTE_BYTES, ROUTES};
use crate::routes::problem::{Cause, Mistake, Part};
use crate::routes::route::Target;
use crate::ruby::tree::{Expr, Pair};
use crate::ruby::{Evaluator, Value};

/// The verbs that a method of the mapper stands for, if this version of Rails has it.
pub(super) fn verbs_of(method: &str, rails: Version) -> Option<Value> {
    match method {
        "get" | "post" | "put" | "patch" | "delete" => Some(Value::symbol(method)),
        "options" if rails >= Version(6, 1) => Some(Value::symbol(method)),
        "connect" if rails >= Version(8, 0) => Some(Value::Array(vec![Value::symbol("get"), Value::symbol(method)])),
        "query" if rails >= Version(8, 2) => Some(Value::symbol(method)),
        _ => None,
    }
}

/// `"path" => target`, where that is the only path.
fn take_hash_rocket(call: &mut Call) -> Option<(Value, Value)> {
    let [Value::Hash(pairs)] = &mut call.message.arguments[..] else { return None };
    let position = pairs.keys().position(|key| !matches!(key, Value::Symbol(_)))?;
    pairs.shift_remove_index(position)
}

fn written_hash_rocket<'m>(call: &Call<'_, 'm>) -> Option<&'m Pair> {
    let is_rocket = |pair: &&Pair| pair.key.as_ref().is_some_and(|key| !matches!(key.expr, Expr::Symbol(_)));
    call.written_pairs().iter().find(is_rocket)
}

impl Evaluator<'_, Mapper<'_>> {
    pub(super) fn add_route(&mut self, scope: &Scope, written: &Value, options: Options, source: &Source) -> Drawn {
        let is_conditional = self.is_conditional();
        let (choices, mapper) = (self.choices(), &mut self.vocabulary);
        if mapper.set().routes.len() >= ROUTES {
            return Err(Cause::TooManyRoutes);
        }
        let Mapping { mut route, name } = mapping::map(scope, written, options, source)?;
        let name_bytes = if let Name::Automatic(name) | Name::Given(name) = &name { name.len() } else { 0 };
        if route.path.len() + route.verb().len() + name_bytes + route.target.to_string().len() > ROUTE_BYTES {
            return Err(Cause::RouteTooLong);
        }
        if matches!(name, Name::Unknown) {
            mapper.report(Cause::UnknownName, source.clone());
        }
        let may_not_be_loaded = mapper.stage == Stage::DrawingPack && mapper.owner == Owner::Application;
        route.is_conditional = is_conditional || may_not_be_loaded;
        route.engine = mapper.engine(mapper.owner).map(|engine| engine.class.as_str().into());
        mapper.set().add(route, name, choices)
    }

    /// `match`, or with `via`, one of the verbs.
    pub(super) fn match_paths(&mut self, call: &mut Call, via: Option<Value>) -> Drawn {
        let scope = self.vocabulary.scope.clone();
        let rocket = take_hash_rocket(call);
        let mut options = call.take_options()?;
        let mut paths = std::mem::take(&mut call.message.arguments);
        if let Some((path, target)) = rocket {
            let target = call.as_target(target, written_hash_rocket(call).map(|pair| &pair.value));
            let option = match &target {
                Value::Symbol(_) => "action",
                Value::Str(text) if !text.contains('#') => "controller",
                _ => "to",
            };
            if scope.rails < Version(8, 1) || !options.is_given(option) {
                options.set(option, target);
            }
            paths.push(path);
        }
        options.0.extend(via.map(|via| ("via".into(), via)));
        if scope.rails >= Version(8, 1) && matches!(call.message.method, "options" | "connect") {
            for name in ["anchor", "format"] {
                options.0.entry(name.into()).or_insert(Value::Bool(false));
            }
        }
        match &paths[..] {
            [] => return Err(Mistake::NoPath.into()),
            _ if paths.iter().any(|path| path.text().is_none()) => return Err(Cause::Unknown(Part::Path)),
            [_, _, ..] if scope.rails >= Version(8, 1) => return Err(Mistake::SeveralPaths.into()),
            _ => paths.sort_by_key(|path| matches!(path, Value::Symbol(_))),
        }
        paths.iter().try_for_each(|path| self.add_route(&scope, path, options.clone(), &call.source))
    }

    pub(super) fn root(&mut self, call: &mut Call) -> Drawn {
        let mut scope = self.vocabulary.scope.clone();
        if scope.level == Level::Resource(Number::Plural) {
            scope = scope.at(Level::Root)?;
        }
        let mut options = Options::default().with("as", Value::symbol("root")).with("via", Value::symbol("get"));
        let path = Value::string("/");
        // Before Rails 6.0, a second root goes without a name.
        if scope.rails < Version(6, 0)
            && mapping::name_from(&scope, "root").is_some_and(|name| self.vocabulary.set().has_name(&name))
        {
            options.set("as", Value::Nil);
        }
        options.merge(call.take_options()?);
        if let Some(to) = call.message.arguments.pop() {
            options.set("to", to);
        }
        self.add_route(&scope, &path, options, &call.source)
    }

    pub(super) fn mount(&mut self, call: &mut Call) -> Drawn {
        let scope = self.vocabulary.scope.clone();
        let rocket = take_hash_rocket(call);
        let mut options = call.take_options()?;
        let (app, path, written) = match rocket {
            Some((app, path)) => (app, path, written_hash_rocket(call).and_then(|pair| pair.key.as_ref())),
            None if call.message.arguments.len() > 1 => return Err(Cause::Unknown(Part::Option)),
            None => {
                let path = options.take_given("at").ok_or(Mistake::NoPath)?;
                (call.message.argument(0).clone(), path, call.message.written.first())
            }
        };
        let keeps_nil = scope.rails >= Version(8, 1) && options.get("as").is_some();
        if !options.is_given("as") && !keeps_nil {
            options.set("as", self.name_of_mounted(&app).map_or(Value::Nil, |name| Value::string(&name)));
        }
        options.set_unless_given("via", Value::symbol("all"));
        options.set("to", Value::object(Target::Mount(call.shown_app(&app, written))));
        for name in ["anchor", "format"] {
            if scope.rails < Version(7, 0) || options.get(name).is_none() {
                options.set(name, Value::Bool(false));
            }
        }
        self.add_route(&scope, &path, options, &call.source)
    }

    /// A gem's class names its mount too, but by rules that are in the gem.
    fn name_of_mounted(&self, app: &Value) -> Option<String> {
        let (Value::Module(class), sources) = (app, self.vocabulary.sources) else { return None };
        if let Some(engine) = sources.engines.iter().find(|engine| engine.class == **class) {
            return Some(engine.name(&sources.app.config));
        }
        let name = sources.app.config.inflector.underscore(class).replace('/', "_");
        // An engine that was not found may be named in another way.
        (self.is_own_class(class) && !class.ends_with("Engine")).then_some(name)
    }

    pub(super) fn is_own_class(&self, name: &str) -> bool {
        self.namespaces.bodies(name).iter().any(|body| body.definition.is_class)
    }
}
