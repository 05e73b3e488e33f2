//! Evaluates class bodies as far as that needs no running app. Whatever would need one is [`Value::Unknown`].

mod calls;
mod collections;
mod declarations;
mod expressions;
mod mixins;
mod scalars;
mod table_names;

use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;

pub(super) use declarations::DATABASE;

use super::class::{Class, Classes, Gap, Macro};
use super::registry::{Registry, Scope};
use super::value::{Pairs, Value};
use crate::app::Config;
use crate::document::Source;
use crate::error::Result;
use crate::ruby::{Expr, Node, Program};

/// How deep expressions, calls, mixins and superclasses may nest in all, and how many steps one class may take.
const DEPTH: usize = 200;
const FUEL: usize = 500_000;
/// Always the first class.
const BASE: &str = "ActiveRecord::Base";

struct Evaluator<'a> {
    registry: Registry<'a>,
    config: &'a Config,
    classes: Classes,
    constants: FxHashMap<Rc<str>, Value>,
    depth: usize,
    fuel: usize,
}

/// The state of one body, method or block that is being evaluated.
#[derive(Clone)]
struct Frame {
    /// The class or module that is `self`.
    this: Rc<str>,
    scope: Rc<Scope>,
    locals: Vec<(String, Value)>,
    /// From `with_options`.
    defaults: Pairs,
    /// Whether this runs depends on something unknown.
    conditional: bool,
    /// What `return` or `next` gave.
    returned: Option<Value>,
    /// Some path has returned under an unknown condition, so the result is not known.
    may_have_returned: bool,
    /// The gem's macro that this is the body of, and where the app calls it.
    gem_macro: Option<(Rc<str>, Option<Source>)>,
}

impl Frame {
    fn new(this: Rc<str>, scope: Rc<Scope>, conditional: bool) -> Self {
        let (locals, defaults) = (Vec::new(), Vec::new());
        Self { this, scope, locals, defaults, conditional, returned: None, may_have_returned: false, gem_macro: None }
    }

    fn at(&self, line: u32) -> Option<Source> {
        self.gem_macro.as_ref().map_or_else(|| self.scope.at(line), |(_, call)| call.clone())
    }

    fn local(&mut self, name: &str) -> Option<&mut Value> {
        self.locals.iter_mut().rfind(|(known, _)| known == name).map(|(_, value)| value)
    }
}

pub(super) fn run(registry: Registry, config: &Config, programs: &[(Arc<str>, Result<Arc<Program>>)]) -> Classes {
    let (classes, constants) = (Classes::default(), FxHashMap::default());
    let mut evaluator = Evaluator { registry, config, classes, constants, depth: 0, fuel: FUEL };
    evaluator.classes.all.push(Class { name: BASE.into(), is_abstract: true, ..Class::default() });
    evaluator.classes.by_name.insert(BASE.into(), Some(0));
    // A call at the top of a file either gives every model a macro or, like `Order.include Extra`, reopens one.
    let programs = programs.iter().filter_map(|(file, program)| Some((file, program.as_ref().ok()?)));
    let calls = programs.flat_map(|(file, program)| program.statements.iter().map(move |node| (file, node)));
    let calls = calls.filter_map(|(file, node)| Some((node.expr.call()?.receiver_name()?, file, node)));
    let (for_all, for_one): (Vec<_>, Vec<_>) =
        calls.partition(|(receiver, ..)| matches!(*receiver, BASE | "ActiveSupport"));
    for (_, file, node) in for_all {
        evaluator.top_level(file, node);
    }
    for name in evaluator.registry.classes.clone() {
        evaluator.class(&name);
    }
    for (_, file, node) in for_one {
        evaluator.top_level(file, node);
    }
    // Looking a class up can load more of them.
    let mut next = 1;
    while next < evaluator.classes.all.len() {
        evaluator.fuel = FUEL;
        evaluator.finish(next);
        next += 1;
    }
    let unread = evaluator.registry.unread.into_iter();
    let gap = |(source, message)| Gap {
        class: "".into(),
        source: Some(source),
        message,
        of_model: true,
        is_broken_file: true,
        minor: false,
    };
    evaluator.classes.gaps.extend(unread.map(gap));
    evaluator.classes
}

/// Whether statements call an association macro anywhere inside them.
fn declares(statements: &[Node]) -> bool {
    let mut found = false;
    Node::each_call(statements, &mut |call, _| found |= call.method.parse::<Macro>().is_ok());
    found
}

impl Evaluator<'_> {
    /// Runs `step` one level deeper, unless that is too deep or the class has taken too long.
    fn deeper<T: Default>(&mut self, step: impl FnOnce(&mut Self) -> T) -> T {
        self.fuel = if self.depth < DEPTH { self.fuel.saturating_sub(1) } else { 0 };
        if self.fuel == 0 {
            return T::default();
        }
        self.depth += 1;
        let result = step(self);
        self.depth -= 1;
        result
    }

    fn top_level(&mut self, file: &Arc<str>, node: &Node) {
        self.fuel = FUEL;
        self.eval(node, &mut Frame::new("".into(), Scope::top(file.clone(), None), false));
    }

    fn gap(&mut self, class: &Rc<str>, source: Option<Source>, message: String) -> &mut Gap {
        self.classes.gaps.push_mut(Gap {
            class: class.clone(),
            source,
            message,
            of_model: false,
            is_broken_file: false,
            minor: false,
        })
    }

    /// The model of this name, evaluated if it has not been.
    fn class(&mut self, name: &Rc<str>) -> Option<usize> {
        if let Some(known) = self.classes.by_name.get(name) {
            return *known;
        }
        // Until its superclass is known it is no model, which ends a cycle.
        self.classes.by_name.insert(name.clone(), None);
        let outer_fuel = std::mem::replace(&mut self.fuel, FUEL);
        let class = self.deeper(|this| this.define(name));
        if self.fuel == 0 {
            let message =
                format!("{name} passes the limit of {DEPTH} levels or {FUEL} steps, and is not read in full.");
            let source = self.registry.bodies(name).first().and_then(|(definition, scope)| scope.at(definition.line));
            self.gap(name, source, message).of_model = true;
        }
        self.fuel = outer_fuel;
        class
    }

    fn define(&mut self, name: &Rc<str>) -> Option<usize> {
        let bodies = self.registry.bodies(name);
        let (definition, scope) = bodies.first()?;
        let (written, source) = (&definition.superclass.as_ref()?.expr, scope.at(definition.line));
        let written = if let Expr::Constant(written) = written { written } else { "a computed class" };
        let found = self.registry.resolve(written, scope.inside.as_ref().map_or(scope, |(_, outer)| outer));
        // `class Shop::Order < Order` means the outer `Order`, since its own name is not defined yet.
        let found = if found.as_ref() == Some(name) { self.outer_namesake(name, written) } else { found };
        let found = found.filter(|found| self.registry.bodies(found).iter().any(|(d, _)| d.is_class));
        let parent = match (found, written.trim_start_matches("::")) {
            (Some(found), _) => self.class(&found)?,
            (None, BASE | "ApplicationRecord") => 0,
            (None, _) => {
                if declares(&definition.body) && !written.contains("Serializer") {
                    let message =
                        format!("{name} inherits from {written}, which is not in the repository, so it is not read.");
                    self.gap(name, source, message).of_model = true;
                }
                return None;
            }
        };
        let class = self.classes.all.len();
        let instance_methods = self.registry.methods(name, false).cloned().into_iter().collect();
        self.classes.all.push(Class {
            name: name.clone(),
            parent: Some(parent),
            source,
            gem: scope.gem,
            instance_methods,
            ..Class::default()
        });
        self.classes.by_name.insert(name.clone(), Some(class));
        self.hook(&self.classes.all[parent].name.clone(), "inherited", class, false);
        for (definition, scope) in &bodies {
            self.statements(&definition.body, &mut Frame::new(name.clone(), scope.clone(), false));
        }
        Some(class)
    }

    fn outer_namesake(&mut self, name: &str, written: &str) -> Option<Rc<str>> {
        let mut outer = name.rmatch_indices("::").skip(1).map(|(at, _)| format!("{}::{written}", &name[..at]));
        outer
            .find_map(|candidate| self.registry.exists(&candidate))
            .or_else(|| self.registry.exists(written).filter(|n| **n != *name))
    }

    /// Computes what depends on the whole body, and loads the classes that its associations name.
    fn finish(&mut self, class: usize) {
        let name = self.classes.all[class].name.clone();
        self.classes.all[class].table_name =
            self.table_name(class).name().filter(|name| !name.is_empty()).map(Into::into);
        let base = self.classes.all[self.classes.base(class)].name.clone();
        let mut stored_name = |method: &str, full: &str, settings: &[&str]| {
            let is_short = settings.iter().any(|setting| self.attribute(class, setting) == Some(Value::Bool(false)));
            let usual = Value::string(if is_short { super::associations::demodulize(full) } else { full });
            self.class_method(&name, method).unwrap_or(usual).name().map(Into::into)
        };
        let polymorphic_name = stored_name("polymorphic_name", &base, &["store_full_class_name"]);
        let sti_name = stored_name("sti_name", &name, &["store_full_class_name", "store_full_sti_class"]);
        (self.classes.all[class].polymorphic_name, self.classes.all[class].sti_name) = (polymorphic_name, sti_name);
        self.classes.all[class].primary_key = self.attribute(class, "primary_key");
        let inflector = &self.config.inflector;
        let associations = &self.classes.all[class].associations;
        let mut wanted: Vec<String> =
            associations.iter().filter_map(|d| super::associations::class_name(d, inflector)).collect();
        wanted.extend(associations.iter().filter_map(|declared| declared.option("source_type").name().map(Into::into)));
        for written in wanted {
            if let Some(found) = self.look_up(&name, &written) {
                self.classes.lookups.insert((class, written), found);
            }
        }
    }

    /// Rails looks an association's class up by the declaring class's name, and not by its lexical scope.
    fn look_up(&mut self, from: &str, written: &str) -> Option<usize> {
        let ends = std::iter::once(from.len()).chain(from.rmatch_indices("::").map(|(at, _)| at));
        let mut candidates: Vec<String> = ends.map(|end| [&from[..end], "::", written].concat()).collect();
        let top_first = super::associations::demodulize(from) == written && self.registry.rails_is_at_least(7, 2);
        candidates.retain(|_| !written.starts_with("::"));
        candidates.insert(if top_first { 0 } else { candidates.len() }, written.trim_start_matches("::").into());
        let is_evaluated = |name: &String| *self.classes.by_name.get(&**name)?;
        candidates.iter().find_map(is_evaluated).or_else(|| {
            candidates.iter().find_map(|name| {
                let name = self.registry.exists(name)?;
                self.class(&name)
            })
        })
    }
}
