//! Sends a call to what answers it: Ruby itself, the vocabulary, or the app's own method.

use std::rc::Rc;
use std::sync::Arc;

use super::{Evaluator, Message, Vocabulary, arrays, hashes};
use crate::ruby::namespaces::Defined;
use crate::ruby::tree::{BlockArgument, Call, Expr, Node, Operator, Span};
use crate::ruby::value::{Frame, Pairs, Value, WithOptions};

/// Besides those that end in `!`, the methods that change their receiver.
const CHANGING: [&str; 19] = [
    "<<",
    "[]=",
    "append",
    "clear",
    "concat",
    "delete",
    "delete_at",
    "delete_if",
    "fill",
    "insert",
    "keep_if",
    "pop",
    "prepend",
    "push",
    "replace",
    "shift",
    "store",
    "unshift",
    "update",
];

fn changes_receiver(receiver: &Value, method: &str) -> bool {
    matches!(receiver, Value::Array(_) | Value::Hash(_) | Value::Str(_))
        && ((method.ends_with('!') && method != "!") || CHANGING.contains(&method))
}

impl<V: Vocabulary> Evaluator<'_, V> {
    pub(super) fn call(&mut self, call: &Call, span: Span, frame: &Frame) -> Value {
        let receiver = self.receiver(call, frame);
        if call.skips_nil && receiver.is_nil() {
            return Value::Nil;
        }
        let mut message = Message::new(&call.method, self.arguments(&call.arguments, frame), span);
        message.written = &call.arguments;
        let after_call = self.flow.label();
        message.block = match &call.block {
            Some(BlockArgument::Written(block)) => Some(Self::block(block, span, after_call, frame)),
            Some(BlockArgument::Passed(node)) => Some(self.evaluate(node, frame)).filter(|block| !block.is_nil()),
            None => None,
        };
        let value = self.send_and_store(call.receiver.as_ref(), receiver, message, frame);
        if call.block.is_some() { self.flow.arrive(after_call, value) } else { value }
    }

    fn receiver(&mut self, call: &Call, frame: &Frame) -> Value {
        call.receiver.as_ref().map_or_else(|| frame.this.clone(), |receiver| self.evaluate(receiver, frame))
    }

    /// Where their number is not known, there may be any, and so more than one.
    pub(super) fn arguments(&mut self, nodes: &[Node], frame: &Frame) -> Vec<Value> {
        let mut arguments = self.list(nodes, frame).unwrap_or_else(|| vec![Value::Unknown; 2]);
        // `**{}` passes nothing.
        let only_splats = |node: &Node| matches!(&node.expr, Expr::Hash(pairs) if !pairs.is_empty() && pairs.iter().all(|pair| pair.key.is_none()));
        if nodes.last().is_some_and(only_splats) {
            arguments.pop_if(|last| matches!(last, Value::Hash(pairs) if pairs.is_empty()));
        }
        arguments
    }

    /// Values are copied and not shared, so a method that changes one has the result put back where it is `written`.
    fn send_and_store(
        &mut self,
        written: Option<&Node>,
        receiver: Value,
        mut message: Message,
        frame: &Frame,
    ) -> Value {
        let Some(written) = written.filter(|_| changes_receiver(&receiver, message.method)) else {
            return self.send(&receiver, message, frame);
        };
        let old = V::MINDS_SHARING.then(|| receiver.clone());
        let change = self.change(receiver, &mut message, frame);
        if let Some(old) = old.filter(|old| *old != change.receiver) {
            self.forget_sharers(&old, written, frame);
        }
        self.store(written, change.receiver, frame);
        change.result
    }

    fn store(&mut self, place: &Node, value: Value, frame: &Frame) {
        let attribute = match &place.expr {
            Expr::Name(name) if self.locals.has(frame.locals, name) => {
                return self.locals.assign(frame.locals, name, value, &self.flow);
            }
            Expr::Constant(written) => {
                let value = if self.is_conditional() { Value::Unknown } else { value };
                let name = self.constant_name(written, frame);
                return self.constants.extend(name.map(|name| (name, value)));
            }
            Expr::Name(name) => name,
            Expr::Call(call) => match call.receiver.as_ref() {
                Some(Node { expr: Expr::Itself, .. }) if call.arguments.is_empty() => &call.method,
                // `options[:names] << name` changes `options` too.
                Some(outer) if &*call.method == "[]" => return self.store(outer, Value::Unknown, frame),
                _ => return,
            },
            _ => return,
        };
        self.send(&frame.this, Message::new(&format!("{attribute}="), vec![value], place.span), frame);
    }

    /// `target += value` and the like.
    pub(super) fn update(&mut self, target: &Node, operator: &Operator, value: &Node, frame: &Frame) -> Option<Value> {
        let Expr::Call(getter) = &target.expr else {
            let is_new = matches!(&target.expr, Expr::Name(name) if !self.locals.has(frame.locals, name));
            let old = if is_new { Value::Nil } else { self.evaluate(target, frame) };
            let new = self.operate(old, operator, value, frame);
            match &target.expr {
                Expr::Name(name) => {
                    self.locals.assign(frame.locals, name, new.clone(), &self.flow);
                    if matches!(operator, Operator::Logical(_)) {
                        self.note_origin(name, Some(value), frame);
                    }
                }
                _ => self.store(target, new.clone(), frame),
            }
            return Some(new);
        };
        let (receiver, mut arguments) = (self.receiver(getter, frame), self.list(&getter.arguments, frame)?);
        let old = self.send(&receiver, Message::new(&getter.method, arguments.clone(), target.span), frame);
        let new = self.operate(old, operator, value, frame);
        arguments.push(new.clone());
        let setter = format!("{}=", getter.method);
        self.send_and_store(getter.receiver.as_ref(), receiver, Message::new(&setter, arguments, target.span), frame);
        Some(new)
    }

    fn operate(&mut self, left: Value, operator: &Operator, right: &Node, frame: &Frame) -> Value {
        match operator {
            Operator::Logical(operator) => self.logical(left, *operator, right, frame),
            Operator::Method(method) => {
                let message = Message::new(method, vec![self.evaluate(right, frame)], right.span);
                self.send(&left, message, frame)
            }
        }
    }

    pub(super) fn send_to_self(&mut self, method: &str, span: Span, frame: &Frame) -> Value {
        self.send(&frame.this, Message::new(method, Vec::new(), span), frame)
    }

    pub(super) fn send(&mut self, receiver: &Value, mut message: Message, frame: &Frame) -> Value {
        if let Value::WithOptions(merger) = receiver {
            return self.deeper(|ruby| ruby.send_with_options(merger, message, frame));
        }
        let answer = V::answer(self, receiver, &mut message, frame)
            .or_else(|| self.object_method(receiver, &mut message, frame))
            .or_else(|| self.own_method(receiver, &mut message))
            .or_else(|| self.value_method(receiver, &message, frame));
        answer.unwrap_or_else(|| self.send_missing(receiver, message, frame))
    }

    fn send_missing(&mut self, receiver: &Value, mut message: Message, frame: &Frame) -> Value {
        if let Some(answer) = V::answer_missing(self, receiver, &mut message, frame) {
            return answer;
        }
        // What we do not know may run its block, any number of times, and so change any variable around it.
        if let Some(Value::Proc(closure)) = &message.block
            && (V::may_matter(&closure.block) || self.locals.has_any(closure.frame.locals))
        {
            let unknown = vec![Value::Unknown; closure.block.parameters.len()];
            self.perhaps(|ruby| ruby.call_closure(closure, None, unknown));
        }
        Value::Unknown
    }

    fn send_with_options(&mut self, merger: &WithOptions, mut message: Message, frame: &Frame) -> Value {
        let takes_options =
            !message.method.ends_with('=') && (!message.arguments.is_empty() || message.block.is_some());
        if takes_options {
            let options = hashes::deep_merged(merger.options.clone(), message.take_options());
            message.arguments.push(Value::Hash(options));
        }
        self.send(&merger.receiver, message, frame)
    }

    /// The methods that every object has, and those of `Kernel` and `Module`.
    fn object_method(&mut self, receiver: &Value, message: &mut Message, frame: &Frame) -> Option<Value> {
        let is_on_self = *receiver == frame.this;
        Some(match (message.method, receiver, message.argument(0)) {
            (_, Value::Unknown, _) => return None,
            ("name" | "to_s", Value::Module(name), Value::Nil) => Value::Str(name.clone()),
            ("const_get", Value::Module(owner), Value::Str(name) | Value::Symbol(name)) => {
                let name = self.namespaces.member(owner.clone(), name)?;
                self.value_of_constant(name)
            }
            ("send" | "public_send" | "__send__", _, Value::Str(method) | Value::Symbol(method)) => {
                let (method, arguments) = (method.clone(), message.arguments.split_off(1));
                let inner = Message { block: message.block.take(), ..Message::new(&method, arguments, message.span) };
                self.deeper(|ruby| ruby.send(receiver, inner, frame))
            }
            ("with_options", ..) => self.with_options(receiver, message)?,
            ("tap", ..) => {
                self.call_block(message.block.as_ref()?, vec![receiver.clone()], frame);
                // The block may have changed a collection, and it had only a copy.
                if matches!(receiver, Value::Array(_) | Value::Hash(_)) { Value::Unknown } else { receiver.clone() }
            }
            ("then" | "yield_self", ..) => self.call_block(message.block.as_ref()?, vec![receiver.clone()], frame),
            ("call" | "[]", Value::Proc(closure), _) => {
                self.call_closure(closure, None, std::mem::take(&mut message.arguments))
            }
            ("lambda", ..) if is_on_self => Self::as_lambda(message.closure()?),
            ("proc", ..) if is_on_self => message.block.take()?,
            ("block_given?", ..) => Value::Bool(frame.activation.as_ref()?.block.is_some()),
            ("Array", _, value) if is_on_self => Value::Array(arrays::wrapped(value.clone())?),
            ("wrap", Value::Module(class), value) if &**class == "Array" => {
                Value::Array(arrays::wrapped(value.clone())?)
            }
            ("fetch", Value::Module(class), _) if &**class == "ENV" && V::TAKES_ENV_DEFAULTS => match &message.block {
                Some(block) => self.call_block(block, Vec::new(), frame),
                None => message.arguments.get(1)?.clone(),
            },
            _ => return None,
        })
    }

    fn with_options(&mut self, receiver: &Value, message: &mut Message) -> Option<Value> {
        let mut options = message.take_options();
        if !message.arguments.is_empty() {
            options.extend(Pairs::unknown());
        }
        let merger = Value::WithOptions(Rc::new(WithOptions { receiver: receiver.clone(), options }));
        let closure = message.closure()?;
        // A block with a parameter sends only to that with the options.
        let this = closure.block.parameters.is_empty().then(|| merger.clone());
        Some(self.call_closure(closure, this, vec![merger]))
    }

    fn definitions(&mut self, receiver: &Value, method: &str) -> Vec<Defined> {
        match receiver {
            Value::Module(owner) => V::find_methods(self, owner, method),
            Value::Main | Value::Object(_) => {
                let own = V::find_object_methods(self, receiver, method);
                own.into_iter().chain(self.main_methods.get(method).cloned()).collect()
            }
            _ => Vec::new(),
        }
    }

    /// Calls the app's own method, if it defines one.
    pub(crate) fn own_method(&mut self, receiver: &Value, message: &mut Message) -> Option<Value> {
        let defined = self.definitions(receiver, message.method).into_iter().next()?;
        Some(self.invoke(&defined, receiver.clone(), std::mem::take(&mut message.arguments), message.block.take()))
    }

    pub(super) fn call_super(&mut self, written: Option<&[Node]>, span: Span, frame: &Frame) -> Option<Value> {
        let activation = frame.activation.clone()?;
        let arguments = written.map_or_else(|| activation.arguments.clone(), |nodes| self.arguments(nodes, frame));
        let (name, block) = (&activation.method.name, activation.block.clone());
        let definitions = self.definitions(&frame.this, name);
        let own = definitions.iter().rposition(|defined| Arc::ptr_eq(&defined.method, &activation.method))?;
        Some(match definitions.get(own + 1) {
            Some(next) => self.invoke(next, frame.this.clone(), arguments, block),
            None => self.send_missing(&frame.this, Message { block, ..Message::new(name, arguments, span) }, frame),
        })
    }
}
