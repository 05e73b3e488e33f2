//! The gems' macros of `grammars/gem_routes.tsv`, and the words that its rows may use.

use std::rc::Rc;
use std::sync::Arc;

use itertools::Itertools;

use super::arguments::Call;
use super::gem_settings::GemSettings;
use super::options::{Drawn, Options};
use super::scope::Scope;
use super::state::Mapper;
use crate::routes::problem::{Cause, Part};
use crate::ruby::tree::{Expr, Node};
use crate::ruby::{self, Closure, Defined, Evaluator, File, Frame, Message, Pairs, Value};
use crate::text::rows;

const GEM_ROUTES: &str = include_str!("../../../grammars/gem_routes.tsv");

/// The rows of a macro, as one method.
fn definition(name: &str) -> Option<Defined> {
    let own = rows::<4>(GEM_ROUTES).filter(|[_, method, ..]| *method == name).collect_vec();
    let [gem, _, parameters, _] = *own.first()?;
    let text = format!("def {name}({parameters})\n{}\nend", own.iter().map(|[.., code]| code).join("\n"));
    let program = Arc::new(ruby::parse(&text).ok()?);
    let Expr::Method(method) = &program.statements.first()?.expr else { return None };
    let (method, file) = (method.clone(), File { path: gem.into(), program, gem: Some(gem) });
    Some(Defined { method, scope: ruby::Scope::top(Rc::new(file)) })
}

/// What the block of `use_doorkeeper` asks for.
#[derive(Default)]
struct Parts {
    controllers: Options,
    names: Options,
    skipped: Vec<String>,
}

impl Mapper<'_> {
    pub(super) fn gem_settings(&mut self) -> Rc<GemSettings> {
        self.gem_settings.get_or_insert_with(|| Rc::new(GemSettings::read(self.sources))).clone()
    }
}

impl Evaluator<'_, Mapper<'_>> {
    pub(super) fn gem_macro(&mut self, name: &str, arguments: Vec<Value>, call: &Call) -> Drawn {
        let gems = &self.vocabulary.sources.app.gems;
        let defined = definition(name).filter(|own| own.scope.file.gem.is_some_and(|gem| gems.may_have(gem)));
        let defined = defined.ok_or_else(|| Cause::UnknownMacro(name.into()))?;
        let outer = self.vocabulary.macro_call.replace(call.source.clone());
        self.invoke(&defined, self.vocabulary.this.clone(), arguments, call.message.block.clone());
        self.vocabulary.macro_call = outer;
        Ok(())
    }

    /// The words that the table's heading describes. Nothing for any other.
    pub(super) fn word_for_gems(&mut self, message: &mut Message, frame: &Frame) -> Option<Value> {
        let (mapper, text) = (&mut self.vocabulary, |position| message.argument(position).text());
        Some(match message.method {
            "locked?" => Value::Bool(mapper.sources.app.gems.has_since(text(0)?, text(1).unwrap_or("0"))),
            "setting" => mapper.gem_settings().value(text(0)?).unwrap_or_else(|| message.argument(1).clone()),
            "scope_path" => Value::string(&mapper.scope.path),
            "unscoped" | "without_path" => {
                let is_top = message.method == "unscoped";
                let mut scope = if is_top { Scope::top(mapper.sources.rails) } else { mapper.scope.clone() };
                scope.path.clear();
                self.within(scope, |ruby| ruby.yield_to(message.block.as_ref())).ok().map(|()| Value::Nil)?
            }
            "parts" => match message.closure().map(|closure| self.parts(closure)).transpose() {
                Ok(parts) => Value::object(parts.unwrap_or_default()),
                Err(cause) => {
                    self.vocabulary.report(cause, self.vocabulary.source(frame, message.span));
                    Value::Unknown
                }
            },
            "part" => {
                self.draw_part(message);
                Value::Nil
            }
            _ => return None,
        })
    }

    /// Such a block is a plain list of calls. Anything else in it could change any part.
    fn parts(&mut self, closure: &Closure) -> Drawn<Parts> {
        let mut parts = Parts::default();
        for Node { expr, .. } in &closure.block.body {
            let call = expr.call().filter(|call| call.receiver.is_none()).ok_or(Cause::Unknown(Part::Block))?;
            let mut arguments = self.list(&call.arguments, &closure.frame).ok_or(Cause::Unknown(Part::Block))?;
            let mut hash = || Options::inside(arguments.pop().unwrap_or(Value::Hash(Pairs::default())));
            match &*call.method {
                "controllers" => parts.controllers.merge(hash()?),
                "as" => parts.names.merge(hash()?),
                "skip_controllers" => {
                    parts.skipped = Value::Array(arguments).texts().ok_or(Cause::Unknown(Part::Block))?;
                }
                other => return Err(Cause::UnknownMacro(other.into())),
            }
        }
        Ok(parts)
    }

    fn draw_part(&mut self, message: &Message) -> Option<Value> {
        let (parts, name) = (message.argument(0).as_object::<Parts>()?, message.argument(1).text()?);
        let controller = parts.controllers.get(name).unwrap_or(message.argument(2)).clone();
        let route_name = parts.names.get(name).unwrap_or(message.argument(3)).clone();
        let closure = message.closure().filter(|_| !parts.skipped.iter().any(|skipped| skipped == name))?;
        Some(self.call_closure(closure, None, vec![controller, route_name]))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_macro_is_ruby() {
        for [_, name, ..] in rows::<4>(GEM_ROUTES) {
            assert_eq!(definition(name).map(|defined| defined.scope.file.program.error), Some(None), "{name}");
        }
    }
}
