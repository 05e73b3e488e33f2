//! The words whose block is drawn in a scope of its own, and concerns.

use itertools::Itertools;

use super::arguments::Call;
use super::options::{Drawn, Options, text_of};
use super::scope::{Level, Scope};
use super::state::Mapper;
use crate::routes::problem::{Cause, Mistake, Part};
use crate::routes::route::{Guard, GuardKind};
use crate::ruby::tree::Span;
use crate::ruby::{Evaluator, Message, Pairs, Value};

/// The scope that a word makes. Nothing if it is not one of those words.
pub(super) fn scope_for(call: &mut Call, outer: &Scope) -> Option<Drawn<Scope>> {
    let first = call.message.argument(0).clone();
    let with = |name: &str, value: Value| outer.clone().with(Options::default().with(name, value));
    Some(match call.message.method {
        "scope" => scope_options(call).and_then(|options| outer.clone().with(options)),
        "namespace" => namespace(call, outer),
        "constraints" => with("constraints", call.as_constraint(first, call.message.written.first())),
        "controller" | "defaults" => with(call.message.method, first),
        "shallow" => with("shallow", Value::Bool(true)),
        method => outer.at(method.parse::<Level>().ok()?),
    })
}

/// The same for Devise's words.
pub(super) fn devise_scope_for(call: &Call, outer: &Scope) -> Option<Scope> {
    let guard = match call.message.method {
        // It only tells Devise's controllers whom they serve.
        "devise_scope" | "as" => None,
        "authenticate" | "authenticated" | "unauthenticated" => {
            Some(Guard { kind: GuardKind::Authentication, code: call.code().into(), source: call.source.clone() })
        }
        _ => return None,
    };
    let mut scope = outer.clone();
    scope.guards.extend(guard);
    Some(scope)
}

fn namespace(call: &mut Call, outer: &Scope) -> Drawn<Scope> {
    let options = call.take_options()?;
    let names = call.take_names(Part::Path)?;
    outer.clone().namespace(names.first().ok_or(Mistake::NoPath)?, options)
}

fn scope_options(call: &mut Call) -> Drawn<Options> {
    let mut options = call.take_options()?;
    let segments = std::mem::take(&mut call.message.arguments);
    if segments.iter().any(|segment| !segment.is_nil()) {
        let texts = |segment: &Value| segment.texts().map(|list| list.join("/")).or_else(|| segment.to_s());
        let segments: Option<Vec<String>> = segments.iter().map(texts).collect();
        options.set("path", segments.map_or(Value::Unknown, |segments| Value::string(&segments.iter().join("/"))));
    }
    Ok(options)
}

impl Evaluator<'_, Mapper<'_>> {
    pub(super) fn within(&mut self, scope: Scope, draw: impl FnOnce(&mut Self) -> Drawn) -> Drawn {
        let outer = std::mem::replace(&mut self.vocabulary.scope, scope);
        let drawn = draw(self);
        self.vocabulary.scope = outer;
        drawn
    }

    pub(super) fn yield_to(&mut self, block: Option<&Value>) -> Drawn {
        match block {
            Some(Value::Proc(closure)) => _ = self.call_closure(closure, None, Vec::new()),
            Some(_) => return Err(Cause::Unknown(Part::Block)),
            None => {}
        }
        Ok(())
    }

    pub(super) fn define_concern(&mut self, message: &mut Message) -> Drawn {
        let name = text_of(message.argument(0), Part::Concern)?;
        let concern = match message.arguments.get(1) {
            Some(callable) => callable.clone(),
            None => Value::object(ConcernBlock(message.block.take().unwrap_or_default())),
        };
        self.vocabulary.concerns.insert(name, concern);
        Ok(())
    }

    pub(super) fn draw_concerns(&mut self, names: &Value, options: &Pairs) -> Drawn {
        for name in names.texts().ok_or(Cause::Unknown(Part::Concern))? {
            let concern = self.vocabulary.concerns.get(&name).cloned().ok_or(Mistake::NoConcern(name))?;
            let (mapper, options) = (self.vocabulary.this.clone(), Value::Hash(options.clone()));
            match (&concern, concern.as_object()) {
                (_, Some(ConcernBlock(Value::Proc(closure)))) => {
                    self.call_closure(closure, Some(mapper), vec![options]);
                }
                (Value::Proc(closure), _) => _ = self.call_closure(closure, None, vec![mapper, options]),
                (Value::Module(_), _) => {
                    let mut message = Message::new("call", vec![mapper, options], Span::default());
                    self.own_method(&concern, &mut message).ok_or(Cause::Unknown(Part::Concern))?;
                }
                _ => return Err(Cause::Unknown(Part::Concern)),
            }
        }
        Ok(())
    }
}

/// Unlike a callable, it runs with the mapper as `self`.
struct ConcernBlock(Value);
