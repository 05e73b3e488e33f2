//! Sends a call to what answers it: a declaration, the app's own method, a gem's macro, or a method of a value.

use std::rc::Rc;
use std::sync::Arc;

use super::{Evaluator, Frame, declares};
use crate::models::gems;
use crate::models::registry::Scope;
use crate::models::value::{Pairs, Value, merge, option};
use crate::ruby::{Block, Call, Expr, Method, Node, ParameterKind};

/// A call whose arguments are evaluated.
pub(super) struct Message<'a> {
    pub method: &'a str,
    pub arguments: Vec<Value>,
    pub block: Option<&'a Block>,
    pub line: u32,
}

impl Message<'_> {
    /// Takes the keyword arguments off the end.
    pub(super) fn options(&mut self) -> Pairs {
        match self.arguments.pop_if(|last| matches!(last, Value::Hash(_))) {
            Some(Value::Hash(pairs)) => pairs,
            _ => Vec::new(),
        }
    }
}

impl Evaluator<'_> {
    pub(super) fn call(&mut self, call: &Call, line: u32, frame: &mut Frame) -> Value {
        if call.receiver.is_none()
            && call.arguments.is_empty()
            && let Some(local) = frame.local(&call.method)
        {
            return local.clone();
        }
        let receiver = match &call.receiver {
            Some(receiver) => self.eval(receiver, frame),
            None => Value::Defaults(frame.defaults.clone()),
        };
        if let Some(or) = ["&&", "and", "||", "or"].iter().position(|sign| *sign == call.method).map(|at| at > 1) {
            return match receiver.truth() {
                Some(holds) if holds == or => receiver,
                Some(_) => self.statements(&call.arguments, frame),
                None => self.perhaps(&call.arguments, frame),
            };
        }
        let mut arguments = self.list(&call.arguments, frame).unwrap_or_else(|| vec![Value::Unknown; 2]);
        if call.method == "include" {
            // A gem's module, or the route helpers, are not ours to read, and no gap in what we do read.
            let is_foreign = |node: &Node| {
                matches!(node.expr, Expr::Constant(_)) || node.expr.call().is_some_and(|c| c.method == "url_helpers")
            };
            arguments.retain(|module| module.is_known() || !call.arguments.iter().all(is_foreign));
        }
        let mut message = Message { method: &call.method, arguments, block: call.block.as_deref(), line };
        match receiver {
            Value::Module(name) => self.send(&name, message, frame),
            Value::Defaults(mut options) => {
                if !options.is_empty()
                    && !message.method.ends_with('=')
                    && (!message.arguments.is_empty() || message.block.is_some())
                {
                    merge(&mut options, message.options());
                    message.arguments.push(Value::Hash(options));
                }
                self.send(&frame.this.clone(), message, frame)
            }
            receiver => self.send_to_value(call, receiver, message, frame),
        }
    }

    fn send_to_value(&mut self, call: &Call, receiver: Value, mut message: Message, frame: &mut Frame) -> Value {
        const CHANGING: &[&str] = &[
            "<<",
            "[]=",
            "[]||=",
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
        let changes = (message.method.ends_with('!') && message.method != "!") || CHANGING.contains(&message.method);
        let Some(target) = call.receiver.as_ref().map(|node| &node.expr).filter(|_| changes) else {
            return self.value_method(receiver, &mut message, frame);
        };
        let (result, changed) = self.changing_method(receiver, &mut message, frame);
        match target {
            Expr::Call(getter) if getter.receiver.is_none() && frame.local(&getter.method).is_some() => {
                frame.assign(&getter.method, changed);
            }
            Expr::Call(getter) if getter.method == "ignored_columns" => {
                let setter =
                    Message { method: "ignored_columns=", arguments: vec![changed], block: None, line: message.line };
                self.send(&frame.this.clone(), setter, frame);
            }
            Expr::Constant(written) => {
                let name = self.constant_name(written, frame);
                self.constants
                    .extend(name.map(|name| (name, if frame.conditional { Value::Unknown } else { changed })));
            }
            _ => {}
        }
        result
    }

    /// A call on a class or a module.
    pub(super) fn send(&mut self, target: &Rc<str>, mut message: Message, frame: &mut Frame) -> Value {
        match (message.method, message.arguments.first()) {
            ("name" | "to_s", None) => return Value::Str(target.clone()),
            ("send" | "public_send" | "__send__", Some(Value::Symbol(method) | Value::Str(method))) => {
                let (method, arguments) = (method.clone(), message.arguments.split_off(1));
                return self.send(target, Message { method: &method, arguments, ..message }, frame);
            }
            ("on_load", Some(Value::Symbol(hook))) if &**hook == "active_record" => {
                return self.send(
                    &super::BASE.into(),
                    Message { method: "class_eval", arguments: Vec::new(), ..message },
                    frame,
                );
            }
            ("Array", Some(Value::Nil)) => return Value::Array(Vec::new()),
            ("Array" | "wrap", Some(Value::Array(_) | Value::Unknown)) => return message.arguments.remove(0),
            ("Array" | "wrap", Some(_)) => return Value::Array(message.arguments),
            _ => {}
        }
        let class = self.class(target);
        if let Some(value) = class.and_then(|class| self.declare(class, &mut message, frame)) {
            return value;
        }
        if let Some((method, scope)) = self.find_method(target, message.method) {
            return self.invoke(&method, message.arguments, Frame::new(target.clone(), scope, frame.conditional));
        }
        let Some(class) = class else { return self.unknown_call(&message, frame) };
        if let Some(method) = gems::macro_named(message.method) {
            let mut inner = Frame::new(target.clone(), frame.scope.clone(), frame.conditional);
            inner.gem_macro = frame.gem_macro.clone().or_else(|| Some((message.method.into(), frame.at(message.line))));
            return self.invoke(method, message.arguments, inner);
        }
        self.class_reader(class, &message).unwrap_or_else(|| {
            if message.method.starts_with("acts_as_")
                || (message.method.starts_with("has_") && !message.method.ends_with('?'))
            {
                let text = format!("`{}` is a macro that is not known, and may add associations.", message.method);
                self.gap(&"".into(), frame.at(message.line), text).minor = true;
            }
            self.unknown_call(&message, frame)
        })
    }

    /// What we do not know may run its block, any number of times.
    pub(super) fn unknown_call(&mut self, message: &Message, frame: &mut Frame) -> Value {
        let defines = matches!(message.method, "define_singleton_method" | "class_methods" | "included" | "new");
        if let Some(block) =
            message.block.filter(|block| !defines && (declares(&block.body) || !frame.locals.is_empty()))
        {
            let known = frame.locals.len();
            frame.locals.extend(block.parameters.iter().map(|parameter| (parameter.name.clone(), Value::Unknown)));
            self.perhaps(&block.body, frame);
            frame.locals.truncate(known);
        }
        Value::Unknown
    }

    fn find_method(&mut self, target: &Rc<str>, name: &str) -> Option<(Arc<Method>, Rc<Scope>)> {
        let own = |this: &Self, owner: &str| this.registry.methods(owner, true)?.get(name).cloned();
        let Some(class) = self.classes.by_name.get(target).copied().flatten() else {
            return own(self, target)
                .or_else(|| self.registry.ancestors(target).iter().find_map(|owner| own(self, owner)));
        };
        self.classes.lineage(class).find_map(|class| {
            own(self, &class.name)
                .or_else(|| class.extended.iter().rev().find_map(|methods| methods.get(name).cloned()))
        })
    }

    /// What a class method of the app's own returns, if it defines one.
    pub(super) fn class_method(&mut self, target: &Rc<str>, name: &str) -> Option<Value> {
        let (method, scope) = self.find_method(target, name)?;
        Some(self.invoke(&method, Vec::new(), Frame::new(target.clone(), scope, false)))
    }

    /// Tells a module or a superclass that a class has taken it on.
    pub(super) fn hook(&mut self, owner: &Rc<str>, name: &str, class: usize, conditional: bool) {
        if let Some((method, scope)) = self.find_method(owner, name) {
            let base = Value::Module(self.classes.all[class].name.clone());
            self.invoke(&method, vec![base], Frame::new(owner.clone(), scope, conditional));
        }
    }

    fn invoke(&mut self, method: &Method, arguments: Vec<Value>, mut frame: Frame) -> Value {
        let Some(code) = method.code() else { return Value::Unknown };
        self.bind(&code, arguments, &mut frame);
        let last = self.statements(&code.body, &mut frame);
        if frame.may_have_returned { Value::Unknown } else { frame.returned.unwrap_or(last) }
    }

    /// Runs a block in the frame that it is written in.
    pub(super) fn run_block(&mut self, block: &Block, mut arguments: Vec<Value>, frame: &mut Frame) -> Value {
        let (known, conditional, may_have_returned) = (frame.locals.len(), frame.conditional, frame.may_have_returned);
        if let ([Value::Array(spread)], 2..) = (&mut arguments[..], block.parameters.len()) {
            arguments = std::mem::take(spread);
        }
        if let (Some(first), []) = (arguments.first(), &block.parameters[..]) {
            frame.locals.extend(["it", "_1"].map(|name| (name.into(), first.clone())));
        }
        self.bind(block, arguments, frame);
        let last = self.statements(&block.body, frame);
        let value = frame.returned.take().unwrap_or(last);
        let is_sure = frame.may_have_returned == may_have_returned;
        frame.locals.truncate(known);
        (frame.conditional, frame.may_have_returned) = (conditional, may_have_returned);
        if is_sure { value } else { Value::Unknown }
    }

    fn bind(&mut self, code: &Block, mut arguments: Vec<Value>, frame: &mut Frame) {
        use ParameterKind::{Keyword, KeywordRest, Other, Positional, Rest};
        let takes_keywords = code.parameters.iter().any(|parameter| matches!(parameter.kind, Keyword | KeywordRest));
        let mut keywords = match arguments.pop_if(|last| takes_keywords && matches!(last, Value::Hash(_))) {
            Some(Value::Hash(pairs)) => pairs,
            _ => Vec::new(),
        };
        let mut arguments = arguments.into_iter();
        for parameter in &code.parameters {
            let is_own = |(key, _): &(Value, Value)| key.name() == Some(&parameter.name);
            let given = match parameter.kind {
                Positional => arguments.next(),
                Rest => Some(Value::Array(arguments.by_ref().collect())),
                Keyword => {
                    let value = option(&keywords, &parameter.name).clone();
                    (keywords.extract_if(.., |pair| is_own(pair)).count() > 0 || !value.is_known()).then_some(value)
                }
                KeywordRest => Some(Value::Hash(std::mem::take(&mut keywords))),
                Other => Some(Value::Unknown),
            };
            let value = given.or_else(|| Some(self.eval(parameter.default.as_ref()?, frame)));
            frame.locals.push((parameter.name.clone(), value.unwrap_or(Value::Nil)));
        }
    }
}
