//! Runs blocks, lambdas and the app's own methods, with their arguments bound.

use std::rc::Rc;
use std::sync::Arc;

use super::expressions::spread;
use super::{Evaluator, Message, Vocabulary};
use crate::ruby::namespaces::Defined;
use crate::ruby::prism;
use crate::ruby::tree::{Block, Parameter, ParameterKind, Span};
use crate::ruby::value::{Activation, Closure, Frame, Label, Pairs, Shared, Value};

fn is_positional(parameter: &Parameter) -> bool {
    matches!(parameter.kind, ParameterKind::Positional | ParameterKind::Destructured(_))
}

fn is_keyword(parameter: &Parameter) -> bool {
    matches!(parameter.kind, ParameterKind::Keyword | ParameterKind::KeywordRest)
}

/// A block with several parameters takes one array apart.
fn spread_for_block(block: &Block, mut arguments: Vec<Value>) -> Vec<Value> {
    let listed = block.parameters.iter().filter(|p| is_positional(p) || p.kind == ParameterKind::Rest).count();
    match &mut arguments[..] {
        [Value::Array(items)] if listed > 1 => std::mem::take(items),
        [Value::Unknown] => vec![Value::Unknown; listed.max(1)],
        _ => arguments,
    }
}

impl<V: Vocabulary> Evaluator<'_, V> {
    pub(super) fn block(block: &Arc<Block>, span: Span, break_to: Label, frame: &Frame) -> Value {
        Value::Proc(Shared(Rc::new(Closure {
            block: block.clone(),
            frame: frame.clone(),
            span,
            is_lambda: false,
            break_to,
        })))
    }

    pub(super) fn lambda(&mut self, block: &Arc<Block>, span: Span, frame: &Frame) -> Value {
        let (block, frame, break_to) = (block.clone(), frame.clone(), self.flow.label());
        Value::Proc(Shared(Rc::new(Closure { block, frame, span, is_lambda: true, break_to })))
    }

    pub(super) fn as_lambda(closure: &Closure) -> Value {
        let (block, frame) = (closure.block.clone(), closure.frame.clone());
        Value::Proc(Shared(Rc::new(Closure { block, frame, is_lambda: true, ..*closure })))
    }

    /// Calls what a method was given as its block: a proc, or the symbol of `&:name`.
    pub(crate) fn call_block(&mut self, block: &Value, mut arguments: Vec<Value>, frame: &Frame) -> Value {
        match block {
            Value::Proc(closure) => self.call_closure(closure, None, arguments),
            Value::Symbol(method) if !arguments.is_empty() => {
                let receiver = arguments.remove(0);
                self.deeper(|ruby| ruby.send(&receiver, Message::new(method, arguments, Span::default()), frame))
            }
            _ => Value::Unknown,
        }
    }

    /// With `this`, as `instance_exec` runs it.
    pub(crate) fn call_closure(&mut self, closure: &Closure, this: Option<Value>, arguments: Vec<Value>) -> Value {
        let (written_in, end) = (&closure.frame, self.flow.label());
        let frame = Frame {
            this: this.unwrap_or_else(|| written_in.this.clone()),
            scope: written_in.scope.clone(),
            locals: self.locals.open(Some(written_in.locals)),
            activation: written_in.activation.clone(),
            return_to: if closure.is_lambda { end } else { written_in.return_to },
            next_to: end,
            break_to: if closure.is_lambda { end } else { closure.break_to },
        };
        let arguments = if closure.is_lambda { arguments } else { spread_for_block(&closure.block, arguments) };
        self.bind(&closure.block.parameters, arguments, None, &frame);
        let last = self.deeper(|ruby| ruby.statements(&closure.block.body, &frame));
        self.flow.arrive(end, last)
    }

    /// Runs a block that was found in the tree, as if it had been written in `frame`.
    pub(crate) fn run_block(&mut self, block: &Arc<Block>, frame: &Frame, arguments: Vec<Value>) -> Value {
        let lambda = self.lambda(block, Span::default(), frame);
        self.call_block(&lambda, arguments, frame)
    }

    pub(crate) fn invoke(
        &mut self,
        defined: &Defined,
        this: Value,
        arguments: Vec<Value>,
        block: Option<Value>,
    ) -> Value {
        let Some(code) = prism::code_of(&defined.method, &defined.scope.file.program) else { return Value::Unknown };
        // Recursion whose end we cannot see would otherwise run to the limit.
        let running = self.running.iter().filter(|method| Arc::ptr_eq(method, &defined.method));
        if self.is_conditional() && running.count() > 1 {
            return Value::Unknown;
        }
        let mut frame = self.frame(this, defined.scope.clone());
        let activation = Activation { method: defined.method.clone(), arguments: arguments.clone(), block };
        frame.activation = Some(Rc::new(activation));
        let block = frame.activation.as_ref().and_then(|activation| activation.block.as_ref());
        self.bind(&code.parameters, arguments, block, &frame);
        self.running.push(defined.method.clone());
        let value = self.run_statements(&code.body, &frame);
        self.running.pop();
        value
    }

    fn bind(&mut self, parameters: &[Parameter], mut arguments: Vec<Value>, block: Option<&Value>, frame: &Frame) {
        let required = parameters.iter().filter(|p| is_positional(p) && p.default.is_none()).count();
        let positional = parameters.iter().filter(|p| is_positional(p)).count();
        let keywords = match arguments.last() {
            _ if !parameters.iter().any(is_keyword) || arguments.len() <= required => None,
            Some(Value::Hash(_)) => arguments.pop(),
            _ => None,
        };
        let mut keywords = if let Some(Value::Hash(pairs)) = keywords { pairs } else { Pairs::default() };
        // The required parameters are served first, then the optional ones, and the splat takes what is over.
        let mut for_optional = arguments.len().saturating_sub(required);
        let for_splat = arguments.len().saturating_sub(positional);
        let mut arguments = arguments.into_iter();
        for parameter in parameters {
            let given = match &parameter.kind {
                ParameterKind::Positional if parameter.default.is_none() => arguments.next(),
                ParameterKind::Positional => {
                    let is_given = for_optional > 0;
                    for_optional = for_optional.saturating_sub(1);
                    is_given.then(|| arguments.next()).flatten()
                }
                ParameterKind::Destructured(names) => {
                    for (name, value) in names.iter().zip(spread(arguments.next().unwrap_or(Value::Nil), names.len())) {
                        self.locals.declare(frame.locals, name, value, &self.flow);
                    }
                    continue;
                }
                ParameterKind::Rest => Some(Value::Array(arguments.by_ref().take(for_splat).collect())),
                ParameterKind::Keyword => {
                    let unknown = (!keywords.is_closed()).then_some(Value::Unknown);
                    keywords.shift_remove(&Value::symbol(&parameter.name)).or(unknown)
                }
                ParameterKind::KeywordRest => Some(Value::Hash(std::mem::take(&mut keywords))),
                ParameterKind::Block => block.cloned(),
            };
            let is_passed =
                given.is_some() && matches!(parameter.kind, ParameterKind::Positional | ParameterKind::Keyword);
            let value = given.or_else(|| Some(self.evaluate(parameter.default.as_ref()?, frame)));
            self.locals.declare(frame.locals, &parameter.name, value.unwrap_or(Value::Nil), &self.flow);
            if is_passed {
                self.note_origin(&parameter.name, None, frame);
            }
        }
    }

    /// What a variable around a block holds now.
    pub(crate) fn captured(&self, closure: &Closure, name: &str) -> Option<Value> {
        self.locals.read(closure.frame.locals, name, &self.flow)
    }
}
