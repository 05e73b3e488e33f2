//! One route, from its scope and its own path and options.

use std::borrow::Cow;

use super::options::{Drawn, Options, is_falsy};
use super::resource::Number;
use super::scope::{Level, Prefix, Scope};
use super::{requirements, targets};
use crate::app::Version;
use crate::document::Source;
use crate::routes::paths;
use crate::routes::problem::{Cause, Mistake, Part};
use crate::routes::route::Route;
use crate::ruby::Value;

/// For a resource's members, collection and `new`, these add nothing to the path or the name.
const CANONICAL_ACTIONS: [&str; 6] = ["index", "create", "new", "show", "update", "destroy"];

/// A route that has yet to be given its name.
pub(super) struct Mapping {
    pub route: Route,
    pub name: Name,
}

pub(super) enum Name {
    None,
    /// It is dropped if another route has it.
    Automatic(String),
    Given(String),
    Unknown,
}

/// `written` is a string, which is a path, or a symbol, which is an action.
pub(super) fn map(scope: &Scope, written: &Value, mut options: Options, source: &Source) -> Drawn<Mapping> {
    let word = written.text().ok_or(Cause::Unknown(Part::Path))?;
    let given_path = options.take_text("path", Part::Path)?;
    let path = match written {
        Value::Str(_) if given_path.is_some() => return Err(Mistake::TwoPaths.into()),
        Value::Str(_) => Some(word.into()),
        _ => given_path,
    };
    let scope = &*scope_of_route(scope, &mut options)?;
    let is_canonical =
        matches!(scope.level, Level::Collection | Level::Member | Level::New) && CANONICAL_ACTIONS.contains(&word);
    let segment = match path {
        Some(path) => path,
        None if is_canonical => String::new(),
        None => scope.segment_for(word)?,
    };
    let format = inherited(scope, &mut options, "format");
    let path =
        with_format(paths::normalized(&paths::escaped(&format!("{}/{segment}", scope.path)), scope.rails), &format)?;
    if !paths::is_balanced(&path) {
        return Err(Mistake::BadPath.into());
    }
    let name = match options.take("as") {
        Some(given) if is_falsy(&given) => Name::None,
        Some(given) => given.to_s().and_then(|given| name_from(scope, &given)).map_or(Name::Unknown, Name::Given),
        None => automatic_name(scope, word, is_canonical),
    };
    let mut route = Route {
        name: None,
        verbs: verbs(&inherited(scope, &mut options, "via"))?,
        target: targets::take(scope, written, &path, &mut options)?,
        path,
        source: source.clone(),
        is_conditional: false,
        engine: None,
        is_anchored: options.take("anchor") != Some(Value::Bool(false)),
        requirements: indexmap::IndexMap::new(),
        defaults: indexmap::IndexMap::new(),
        guards: Vec::new(),
    };
    requirements::add(&mut route, scope, options, &format)?;
    Ok(Mapping { route, name })
}

/// Directly inside a resource, a route is nested in it, or for a singular one, a member.
fn scope_of_route<'a>(scope: &'a Scope, options: &mut Options) -> Drawn<Cow<'a, Scope>> {
    let level = match (options.take_text("on", Part::Option)?, scope.level) {
        (Some(on), _) => on.parse().map_err(|_| Cause::Unknown(Part::Option))?,
        (None, Level::Resource(Number::Plural)) => Level::Nested,
        (None, Level::Resource(Number::Singular)) => Level::Member,
        (None, _) => return Ok(Cow::Borrowed(scope)),
    };
    scope.at(level).map(Cow::Owned)
}

/// Before Rails 8.1, a route's `nil` puts its scope's value aside.
fn inherited(scope: &Scope, options: &mut Options, name: &str) -> Value {
    let own = options.take(name).filter(|value| !value.is_nil() || scope.rails < Version(8, 1));
    own.or_else(|| scope.replaced.get(name).cloned()).unwrap_or(Value::Nil)
}

fn with_format(path: String, format: &Value) -> Drawn<String> {
    let ends_well =
        || path.ends_with('/') || path.ends_with(".:format") || path.trim_end_matches(')').ends_with("(.:format");
    Ok(match format {
        Value::Unknown => return Err(Cause::Unknown(Part::Option)),
        Value::Bool(true) => path + ".:format",
        Value::Bool(false) => path,
        _ if ends_well() => path,
        _ => path + "(.:format)",
    })
}

fn verbs(via: &Value) -> Drawn<Vec<String>> {
    let verbs = via.texts().ok_or(Cause::Unknown(Part::Verb))?;
    if verbs.is_empty() {
        return Err(Mistake::NoVerb.into());
    }
    if verbs.iter().any(|verb| verb == "all") {
        return Ok(Vec::new());
    }
    Ok(verbs.iter().map(|verb| verb.to_uppercase().replace('_', "-")).collect())
}

fn automatic_name(scope: &Scope, word: &str, is_canonical: bool) -> Name {
    let is_plain = targets::is_plain(word);
    if !is_plain && scope.resource.is_some() {
        return Name::None;
    }
    match name_from(scope, if is_plain && !is_canonical { word } else { "" }) {
        Some(name) if name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_') => Name::Automatic(name),
        Some(_) => Name::None,
        None => Name::Unknown,
    }
}

/// Nothing if the scope's part of it is unknown.
pub(super) fn name_from(scope: &Scope, word: &str) -> Option<String> {
    let prefix = match &scope.prefix {
        Prefix::None => "",
        Prefix::Known(prefix) => prefix,
        Prefix::Unknown => return None,
    };
    let word = &paths::squeezed(word)[1..].replace(['-', '/'], "_");
    let (member, collection) = scope.resource.as_ref().map_or(("", ""), |own| (&own.member_name, &own.collection_name));
    let parts: &[&str] = match scope.level {
        Level::Nested => &[prefix, word],
        Level::Collection => &[word, prefix, collection],
        Level::New => &[word, "new", prefix, member],
        Level::Member => &[word, prefix, member],
        Level::Root => &[prefix, collection, word],
        Level::Outside | Level::Resource(_) => &[prefix, member, word],
    };
    Some(itertools::join(parts.iter().filter(|part| !part.is_empty()), "_"))
}
