//! What the blocks around a route give it. Each block makes a new scope of the one around it.

use std::rc::Rc;

use super::options::{Drawn, Options, is_falsy, text_of};
use super::resource::{Number, Resource, Selection};
use crate::app::Version;
use crate::routes::paths::normalized;
use crate::routes::problem::{Cause, Mistake, Part};
use crate::routes::route::Guard;
use crate::ruby::Value;

/// A constraint on one of these is also its default.
const PARTS_OF_URL: [&str; 5] = ["protocol", "subdomain", "domain", "host", "port"];

#[derive(Clone, Copy, PartialEq, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
pub(super) enum Level {
    #[strum(disabled)]
    Outside,
    /// Directly inside `resources` or `resource`.
    #[strum(disabled)]
    Resource(Number),
    /// Of `root` directly inside `resources`.
    #[strum(disabled)]
    Root,
    Collection,
    Member,
    New,
    Nested,
}

/// What `as:` has put before the names.
#[derive(Clone, Default)]
pub(super) enum Prefix {
    #[default]
    None,
    Known(String),
    Unknown,
}

#[derive(Clone)]
pub(super) struct Scope {
    pub rails: Version,
    pub level: Level,
    pub path: String,
    pub prefix: Prefix,
    pub module: Option<String>,
    /// `controller`, `action`, `to`, `via` and `format`, of which the innermost counts.
    pub replaced: Options,
    pub path_names: Options,
    pub constraints: Options,
    pub defaults: Options,
    /// Those that mean nothing to a scope, and go to each route.
    pub passed_on: Options,
    pub guards: Vec<Guard>,
    pub selection: Selection,
    pub resource: Option<Rc<Resource>>,
    pub is_shallow: bool,
    is_in_shallow_resource: bool,
    shallow_path: String,
    shallow_prefix: Prefix,
}

impl Prefix {
    fn followed_by(&self, word: &Value) -> Self {
        match (self, word.to_s()) {
            (Self::Unknown, _) | (_, None) => Self::Unknown,
            (Self::None, _) if is_falsy(word) => Self::None,
            (Self::None, Some(word)) => Self::Known(word),
            (Self::Known(outer), Some(word)) => Self::Known(format!("{outer}_{word}")),
        }
    }
}

/// Those of some constraints that are also defaults.
pub(super) fn defaults_among(constraints: &Options) -> Options {
    let is_default = |(name, value): &(&String, &Value)| {
        PARTS_OF_URL.contains(&name.as_str()) && matches!(value, Value::Str(_) | Value::Integer(_))
    };
    Options(constraints.0.iter().filter(is_default).map(|(name, value)| (name.clone(), value.clone())).collect())
}

impl Scope {
    pub(super) fn top(rails: Version) -> Self {
        Self {
            rails,
            level: Level::Outside,
            path: String::new(),
            prefix: Prefix::None,
            module: None,
            replaced: Options::default(),
            path_names: Options::default(),
            constraints: Options::default(),
            defaults: Options::default(),
            passed_on: Options::default(),
            guards: Vec::new(),
            selection: Selection::default(),
            resource: None,
            is_shallow: false,
            is_in_shallow_resource: false,
            shallow_path: String::new(),
            shallow_prefix: Prefix::None,
        }
    }

    pub(super) fn is_directly_in_resource(&self) -> bool {
        matches!(self.level, Level::Resource(_))
    }

    fn joined(&self, outer: &str, inner: &str) -> String {
        normalized(&format!("{outer}/{inner}"), self.rails)
    }

    fn under(mut self, path: &str) -> Self {
        self.path = self.joined(&self.path, path);
        self
    }

    /// The segment for an action, which `path_names:` may rename.
    pub(super) fn segment_for(&self, action: &str) -> Drawn<String> {
        let renamed = self.path_names.get(action).filter(|name| !is_falsy(name));
        renamed.map_or_else(|| Ok(action.into()), |name| text_of(name, Part::Path))
    }

    /// What `scope` makes.
    pub(super) fn with(mut self, mut options: Options) -> Drawn<Self> {
        self.take_path_and_names(&mut options)?;
        if let Some(module) = options.take("module") {
            let inner = text_of(&module, Part::Module)?;
            self.module = match self.module {
                Some(outer) => Some(format!("{outer}/{inner}")),
                None => (!is_falsy(&module)).then_some(inner),
            };
        }
        // Rails leaves `to` among the options as well, and so it becomes a parameter.
        self.replaced.0.extend(options.get("to").map(|to| ("to".into(), to.clone())));
        for name in ["controller", "action", "via", "format"] {
            self.replaced.0.extend(options.take(name).map(|value| (name.into(), value)));
        }
        if let Some(shallow) = options.take("shallow") {
            self.is_shallow = shallow.truth().ok_or(Cause::Unknown(Part::Option))?;
        }
        let names_selection = options.get("only").or(options.get("except")).is_some();
        let selection = Selection::take(&mut options)?;
        if selection.is_given() || (names_selection && self.rails < Version(8, 1)) {
            self.selection = selection;
        }
        self.path_names.merge(Options::inside(options.take("path_names").unwrap_or(Value::Nil))?);
        self.take_constraints_and_defaults(&mut options)?;
        self.passed_on.merge(options);
        Ok(self)
    }

    fn take_path_and_names(&mut self, options: &mut Options) -> Drawn {
        if self.level != Level::Nested {
            for (shallow, plain) in [("shallow_path", "path"), ("shallow_prefix", "as")] {
                if let Some(value) = options.get(plain).cloned() {
                    options.set_unless_given(shallow, value);
                }
            }
        }
        if let Some(path) = options.take("path") {
            self.path = self.joined(&self.path, &text_of(&path, Part::Path)?);
        }
        if let Some(path) = options.take("shallow_path") {
            self.shallow_path = self.joined(&self.shallow_path, &text_of(&path, Part::Path)?);
        }
        if let Some(word) = options.take("as") {
            self.prefix = self.prefix.followed_by(&word);
        }
        if let Some(word) = options.take("shallow_prefix") {
            self.shallow_prefix = self.shallow_prefix.followed_by(&word);
        }
        Ok(())
    }

    fn take_constraints_and_defaults(&mut self, options: &mut Options) -> Drawn {
        let constraints = options.take_given("constraints").unwrap_or(Value::Nil);
        if let Some(guard) = constraints.as_object::<Guard>() {
            self.guards.push(guard.clone());
        } else {
            let constraints = Options::inside(constraints)?;
            self.defaults.merge(defaults_among(&constraints));
            self.constraints.merge(constraints);
        }
        // Unknown defaults change no route's path, name or target.
        self.defaults.merge(options.take("defaults").and_then(|given| Options::inside(given).ok()).unwrap_or_default());
        Ok(())
    }

    pub(super) fn namespace(self, name: &str, mut options: Options) -> Drawn<Self> {
        let outer = if self.is_directly_in_resource() { self.at(Level::Nested)? } else { self };
        let path = options.take("path").unwrap_or_else(|| Value::string(name));
        let prefix = options.get("as").cloned().unwrap_or_else(|| Value::string(name));
        if outer.rails >= Version(8, 1) {
            options.set_unless_given("module", Value::string(name));
        }
        let mut all = Options::default().with("module", Value::string(name)).with("as", prefix.clone());
        all = all.with("shallow_path", path.clone()).with("shallow_prefix", prefix);
        all.merge(options);
        outer.under(&text_of(&path, Part::Path)?).with(all)
    }

    pub(super) fn inside(mut self, resource: Resource) -> Self {
        self.level = Level::Resource(resource.number);
        self.replaced.set("controller", Value::string(&resource.controller));
        self.is_in_shallow_resource |= self.is_shallow;
        self.resource = Some(Rc::new(resource));
        self
    }

    /// What `collection`, `member`, `new` and `nested` make.
    pub(super) fn at(&self, level: Level) -> Drawn<Self> {
        let resource = self.resource.as_ref().filter(|_| self.is_directly_in_resource());
        let resource = resource.ok_or(Mistake::OutsideResource)?;
        let is_shallow = self.is_shallow && resource.number == Number::Plural;
        let mut inner = Self { level, ..self.clone() };
        if is_shallow && (level == Level::Member || (level == Level::Nested && self.is_in_shallow_resource)) {
            inner.path.clone_from(&self.shallow_path);
            inner.prefix.clone_from(&self.shallow_prefix);
        }
        Ok(match level {
            Level::Member => inner.under(&resource.member_path()),
            Level::New => inner.under(&format!("{}/{}", resource.path, self.segment_for("new")?)),
            Level::Nested => {
                inner.prefix = inner.prefix.followed_by(&Value::string(&resource.member_name));
                if let Some(constraint @ (Value::Regex(_) | Value::Unknown)) = self.constraints.get(&resource.parameter)
                {
                    inner.constraints.set(&resource.nested_parameter(), constraint.clone());
                }
                inner.under(&resource.nested_path())
            }
            Level::Collection | Level::Root | Level::Outside | Level::Resource(_) => inner.under(&resource.path),
        })
    }
}
