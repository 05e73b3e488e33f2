//! What a route asks of a request, and the parameters that it supplies.

use std::sync::{Arc, LazyLock};

use rustc_hash::FxHashSet;

use indexmap::IndexMap;
use itertools::Itertools;

use super::options::{Drawn, Options};
use super::scope::{Scope, defaults_among};
use crate::routes::paths::{Token, has_parameter, tokens};
use crate::routes::route::{Guard, Requirement, Route};
use crate::ruby::Value;
use crate::ruby::tree::Regex;

/// A constraint on anything else, and that is no parameter of the path, is dropped.
pub(super) fn is_method_of_request(name: &str) -> bool {
    static METHODS: LazyLock<FxHashSet<&str>> =
        LazyLock::new(|| include_str!("../../../grammars/request_methods.txt").lines().collect());
    METHODS.contains(name)
}

fn requirement(value: &Value) -> Requirement {
    match value {
        Value::Regex(regex) => Requirement::Regex(regex.clone()),
        Value::Integer(_) | Value::Bool(_) => Requirement::OneOf(value.to_s().into_iter().collect()),
        other => other.texts().map_or(Requirement::Unknown, Requirement::OneOf),
    }
}

fn requirements_in(constraints: &Options) -> impl Iterator<Item = (String, Requirement)> {
    constraints.0.iter().map(|(name, value)| (name.clone(), requirement(value)))
}

fn of_format(format: &Value) -> Option<Requirement> {
    match format {
        Value::Bool(true) => Some(Requirement::Anything),
        Value::Regex(_) => Some(requirement(format)),
        Value::Str(text) => {
            let regex = Regex { source: text.to_string(), ignores_case: false, is_extended: false };
            Some(Requirement::Regex(Arc::new(regex)))
        }
        _ => None,
    }
}

/// Nothing for code, which a scope's `to:` leaves among the defaults.
fn default_text(value: &Value) -> Option<String> {
    match value {
        Value::Object(_) | Value::Proc(_) => None,
        other => Some(other.to_s().unwrap_or_else(|| inspected(other))),
    }
}

/// As Ruby's `inspect` writes it.
fn inspected(value: &Value) -> String {
    match value {
        Value::Nil => "nil".into(),
        Value::Str(text) => format!("{text:?}"),
        Value::Symbol(name) => format!(":{name}"),
        Value::Number(digits) => digits.to_string(),
        Value::Array(items) => format!("[{}]", items.iter().map(inspected).join(", ")),
        Value::Hash(pairs) => {
            let mut pairs = pairs.iter().map(|(key, value)| format!("{} => {}", inspected(key), inspected(value)));
            format!("{{{}}}", pairs.join(", "))
        }
        other => other.to_s().unwrap_or_else(|| "(only known at run time)".into()),
    }
}

/// `options` are those that are left once the path, the name, the verbs and the target are known.
pub(super) fn add(route: &mut Route, scope: &Scope, mut options: Options, format: &Value) -> Drawn {
    let given = options.take_given("constraints").unwrap_or(Value::Nil);
    let own_constraints = if let Some(guard) = given.as_object::<Guard>() {
        // Rails drops those of the blocks around it, Devise's `authenticate` too.
        route.guards = vec![guard.clone()];
        Options::default()
    } else {
        route.guards.clone_from(&scope.guards);
        Options::inside(given)?
    };
    let own_defaults = options.take("defaults").and_then(|given| Options::inside(given).ok()).unwrap_or_default();
    options.take("internal");

    // Any other option is a constraint if it is a regex, and else a default.
    let is_constraint = |(name, value): &(String, Value)| {
        matches!(value, Value::Regex(_)) || (!value.is_known() && has_parameter(&route.path, name))
    };
    let mut others = scope.passed_on.clone();
    others.merge(options);
    let (regexes, values): (IndexMap<_, _>, IndexMap<_, _>) = others.0.into_iter().partition(is_constraint);

    let mut all: IndexMap<String, Requirement> =
        of_format(format).map(|own| ("format".into(), own)).into_iter().collect();
    all.extend(requirements_in(&scope.constraints));
    for token in tokens(&route.path) {
        let is_glob = matches!(token, Token::Glob(_)) && *format != Value::Bool(false);
        if let Some(name) = token.parameter().filter(|name| is_glob || *name == "controller") {
            all.insert(name.into(), Requirement::ShortestGlob);
        }
    }
    all.extend(requirements_in(&Options(regexes)).chain(requirements_in(&own_constraints)));
    let is_constrained = |name: &str| scope.constraints.get(name).or(own_constraints.get(name)).is_some();
    // The request has a `format` too, but only `constraints:` asks it.
    all.retain(|name, _| {
        has_parameter(&route.path, name) || (is_method_of_request(name) && (name != "format" || is_constrained(name)))
    });
    route.requirements = all;

    let mut defaults = Options::default();
    if matches!(format, Value::Str(_)) {
        defaults.set("format", format.clone());
    }
    for more in [defaults_among(&own_constraints), scope.defaults.clone(), own_defaults, Options(values)] {
        defaults.merge(more);
    }
    let is_of_target = |name: &str| matches!(name, "controller" | "action") && !has_parameter(&route.path, name);
    let plain = defaults.0.into_iter().filter(|(name, value)| !value.is_nil() && !is_of_target(name));
    route.defaults = plain.filter_map(|(name, value)| Some((name, default_text(&value)?))).collect();
    Ok(())
}
