//! Where a route leads: `to:`, `controller:`, `action:`, and what Rails reads from the path in their absence.

use super::options::{Drawn, Options, is_falsy, text_of};
use super::scope::Scope;
use crate::app::Version;
use crate::routes::paths::has_parameter;
use crate::routes::problem::{Cause, Mistake, Part};
use crate::routes::route::Target;
use crate::ruby::Value;

/// Made of words, dashes and slashes only.
pub(super) fn is_plain(path: &str) -> bool {
    !path.is_empty() && path.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-' | b'/'))
}

/// `"reports/by-year"` stands for `reports#by_year`.
fn shorthand(path: &str) -> Option<String> {
    let path = path.strip_suffix("(.:format)").unwrap_or(path);
    let path = path.strip_prefix('/').unwrap_or(path);
    let (first, rest) = path.split_once('/')?;
    let (controller, action) = path.rsplit_once('/')?;
    (is_plain(first) && is_plain(rest)).then(|| format!("{controller}#{action}").replace('-', "_"))
}

/// The route's own option, or else its scope's. A regex only limits a parameter of the path, and stays an option.
fn take_part(scope: &Scope, options: &mut Options, name: &str, part: Part) -> Drawn<Option<String>> {
    let given = options.take_given(name).or_else(|| scope.replaced.get(name).filter(|own| !is_falsy(own)).cloned());
    if let Some(regex @ Value::Regex(_)) = given {
        options.set(name, regex);
        return Ok(None);
    }
    given.map(|value| text_of(&value, part)).transpose()
}

/// What counts as the route's `to:`.
fn take_to(scope: &Scope, written: &Value, options: &mut Options) -> Option<Value> {
    let of_scope = |name: &str| scope.replaced.get(name).filter(|value| !is_falsy(value));
    let of_both =
        || Some(Value::string(&format!("{}#{}", of_scope("controller")?.text()?, of_scope("action")?.text()?)));
    let to = options.take_given("to").or_else(|| of_scope("to").cloned()).or_else(of_both);
    match written {
        Value::Str(path) if to.is_none() && !options.is_given("action") => shorthand(path).map(|to| Value::string(&to)),
        _ => to,
    }
}

/// `written` is the route's first argument, and `path` all of its path.
pub(super) fn take(scope: &Scope, written: &Value, path: &str, options: &mut Options) -> Drawn<Target> {
    let to = take_to(scope, written, options);
    let mut controller = take_part(scope, options, "controller", Part::Controller)?;
    let word = written.text().filter(|word| is_plain(word) && !word.contains('/'));
    let mut action = take_part(scope, options, "action", Part::Action)?.or(word.map(|word| word.replace('-', "_")));
    let is_strict = scope.rails >= Version(7, 1);
    match &to {
        None => {}
        Some(Value::Symbol(_)) if is_strict => return Err(Mistake::BadTarget.into()),
        Some(Value::Str(text) | Value::Symbol(text)) => match text.split_once('#') {
            Some((named, "")) if !is_strict => controller = Some(named.into()),
            Some((named, method)) => {
                (controller, action) = (Some(named.into()), Some(method).filter(|own| !own.is_empty()).map(Into::into));
            }
            None if is_strict => action = Some(text.to_string()),
            None => {}
        },
        Some(other) => return other.as_object::<Target>().cloned().ok_or(Cause::Unknown(Part::Target)),
    }
    let controller = match in_module(controller, scope.module.as_deref()) {
        Some(name) if !is_controller_name(&name) => return Err(Mistake::BadController(name).into()),
        _ if has_parameter(path, "controller") => ":controller".into(),
        name => name.ok_or(Mistake::NoController)?,
    };
    let action = if has_parameter(path, "action") {
        let by_default = Value::string(action.as_deref().unwrap_or("index"));
        options.set_unless_given("action", by_default);
        ":action".into()
    } else {
        action.ok_or(Mistake::NoAction)?
    };
    Ok(Target::Action { controller, action })
}

/// A slash at the start leads out of the module.
fn in_module(controller: Option<String>, module: Option<&str>) -> Option<String> {
    let Some(module) = module else { return controller };
    Some(match controller {
        Some(name) => name.strip_prefix('/').map_or_else(|| format!("{module}/{name}"), Into::into),
        None => module.into(),
    })
}

fn is_controller_name(name: &str) -> bool {
    let is_allowed = |byte: u8| byte.is_ascii_lowercase() || byte.is_ascii_digit() || matches!(byte, b'_' | b'/');
    !name.is_empty() && !name.starts_with('/') && name.bytes().all(is_allowed)
}
