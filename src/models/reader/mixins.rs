//! `include` and `extend`, with concerns and with plain hooks, and the blocks that run inside a class.

use std::rc::Rc;
use std::sync::Arc;

use super::macros::adds_no_attributes;
use super::state::Reader;
use crate::models::association::ClassId;
use crate::models::gap::Cause;
use crate::ruby::tree::{Call, Expr, Node, Side, Span};
use crate::ruby::{Closure, Defined, Evaluator, File, Frame, FullName, Message, Methods, Scope, Value};

/// The calls in a concern's body that are sent to the concern itself.
fn own_calls<'a>(body: &'a [Node], methods: &[&str]) -> impl Iterator<Item = &'a Call> {
    let calls = body.iter().filter_map(|node| node.expr.call());
    calls.filter(move |call| call.receiver.is_none() && methods.contains(&&*call.method))
}

/// A gem's module, or the route helpers, are not ours to read, and no gap in what we do read.
fn names_foreign_module(call: &str) -> bool {
    let is_computed = call.contains(['"', '\'']) || crate::text::mentions(call, "const_get");
    let is_name = |last: &str| last == "url_helpers" || last.starts_with(char::is_uppercase);
    !is_computed && crate::text::words(call).last().is_some_and(is_name)
}

/// Whether all the modules that an `include` names are known to give a model no attribute.
fn includes_no_attributes(call: &Call) -> bool {
    call.arguments.iter().all(|module| match &module.expr {
        Expr::Constant(name) => adds_no_attributes(name),
        other => other.call().is_some_and(|call| &*call.method == "url_helpers"),
    })
}

impl Evaluator<'_, Reader<'_>> {
    /// Nothing if the call mixes nothing into a model.
    pub(super) fn mixin_word(&mut self, receiver: &Value, message: &mut Message, frame: &Frame) -> Option<Value> {
        let Value::Module(name) = receiver else { return None };
        match message.method {
            "include" | "prepend" | "extend" => {
                let class = self.model(name)?;
                self.mix_in(class, message, frame);
            }
            "class_eval" | "class_exec" | "module_eval" | "instance_eval" | "instance_exec" => {
                let class = self.model(name)?;
                if let Value::Str(code) = message.argument(0)
                    && message.block.is_none()
                {
                    return self.class_eval_text(class, code, message.span, frame);
                }
                return Some(self.class_eval(class, message.closure()?, message.arguments.clone()));
            }
            "concerning" => {
                let (class, block) = (self.model(name)?, &message.closure()?.block);
                self.prepare_concern(class, &block.body, frame);
                self.run_included(class, &block.body, &frame.scope);
            }
            _ => return None,
        }
        Some(Value::Unknown)
    }

    fn mix_in(&mut self, class: ClassId, message: &Message, frame: &Frame) {
        let call = frame.scope.file.program.slice(message.span);
        for module in message.arguments.iter().rev() {
            match module {
                Value::Module(module) if message.method == "extend" => {
                    if self.note_module(class, module) {
                        self.vocabulary.classes.all[class].own_extends.push(module.clone());
                    }
                    self.gain_methods_of(class, module);
                    self.run_hook(module, "extended", class);
                }
                Value::Module(module) => self.include(class, module),
                _ if names_foreign_module(call) => {
                    let mut modules = call.split([' ', ',', '(', ')']).skip(1).filter(|part| !part.is_empty());
                    self.vocabulary.classes.all[class].has_foreign_macros |= !modules.all(adds_no_attributes);
                }
                _ => {
                    self.vocabulary.classes.all[class].has_unknown_module = true;
                    self.vocabulary.report(Cause::UnknownModule, self.vocabulary.source(&frame.scope, message.span));
                }
            }
        }
    }

    pub(super) fn class_eval(&mut self, class: ClassId, closure: &Closure, mut arguments: Vec<Value>) -> Value {
        let this = self.class_value(class);
        self.gain_defined(class, &closure.block.body, Side::Singleton, &closure.frame.scope);
        arguments.extend(arguments.is_empty().then(|| this.clone()));
        self.call_closure(closure, Some(this), arguments)
    }

    /// Runs the string of a `class_eval`. All that it declares is put down to the line of that call.
    fn class_eval_text(&mut self, class: ClassId, code: &str, call: Span, frame: &Frame) -> Option<Value> {
        let program = crate::ruby::parse(code).ok().filter(|program| program.error.is_none())?;
        let program = Arc::new(program.all_on_line(frame.line(call)));
        let scope =
            Scope::top(Rc::new(File { path: frame.scope.file.path.clone(), program: program.clone(), gem: None }));
        self.gain_defined(class, &program.statements, Side::Singleton, &scope);
        let frame = self.frame(self.class_value(class), scope);
        Some(self.run_statements(&program.statements, &frame))
    }

    pub(super) fn class_value(&self, class: ClassId) -> Value {
        Value::Module(self.vocabulary.classes.all[class].name.clone())
    }

    /// Tells whether a module that a class mixes in is the app's own. A gem's may give the class anything.
    fn note_module(&mut self, class: ClassId, module: &FullName) -> bool {
        let is_own = !self.namespaces.bodies(module).is_empty();
        self.vocabulary.classes.all[class].has_foreign_macros |= !is_own && !adds_no_attributes(module);
        is_own
    }

    fn include(&mut self, class: ClassId, module: &FullName) {
        let classes = &mut self.vocabulary.classes;
        if classes.lineage(class).any(|class| class.included.contains(module)) {
            return;
        }
        classes.all[class].included.insert(module.clone());
        if self.note_module(class, module) {
            self.vocabulary.classes.all[class].own_includes.push(module.clone());
        }
        let bodies = self.namespaces.bodies(module);
        for body in &bodies {
            let frame = self.frame(Value::Module(module.clone()), body.scope.clone());
            self.prepare_concern(class, &body.definition.body, &frame);
        }
        if let Some(name) = self.namespaces.find(&format!("{module}::ClassMethods")) {
            self.gain_methods_of(class, &name);
        }
        for body in &bodies {
            self.run_included(class, &body.definition.body, &body.scope);
        }
        self.vocabulary.classes.all[class]
            .instance_methods
            .extend(self.namespaces.methods(module, Side::Instance).cloned());
        self.run_hook(module, "included", class);
        self.run_hook(module, "prepended", class);
    }

    /// A concern first brings in the concerns that it includes, and its class methods.
    fn prepare_concern(&mut self, class: ClassId, body: &[Node], frame: &Frame) {
        for call in own_calls(body, &["include", "prepend"]) {
            for dependency in self.list(&call.arguments, frame).into_iter().flatten().rev() {
                match dependency {
                    Value::Module(dependency) => self.deeper(|ruby| ruby.include(class, &dependency)),
                    _ => self.vocabulary.classes.all[class].has_foreign_macros |= !includes_no_attributes(call),
                }
            }
        }
        for block in own_calls(body, &["class_methods"]).filter_map(Call::written_block) {
            self.gain_defined(class, &block.body, Side::Instance, &frame.scope);
        }
    }

    fn run_included(&mut self, class: ClassId, body: &[Node], scope: &Rc<Scope>) {
        for block in own_calls(body, &["included", "prepended"]).filter_map(Call::written_block) {
            let this = self.class_value(class);
            self.gain_defined(class, &block.body, Side::Singleton, scope);
            let frame = self.frame(this.clone(), scope.clone());
            self.run_block(block, &frame, vec![this]);
        }
    }

    /// Makes a module's methods class methods.
    fn gain_methods_of(&mut self, class: ClassId, module: &FullName) {
        for owner in self.namespaces.ancestors(module).iter().rev().chain([module]) {
            self.vocabulary.classes.all[class].extended.extend(self.namespaces.methods(owner, Side::Instance).cloned());
        }
    }

    /// Makes the methods that a block defines for one side class methods.
    fn gain_defined(&mut self, class: ClassId, body: &[Node], side: Side, scope: &Rc<Scope>) {
        let mut methods = Methods::default();
        methods.add(body, side, scope);
        self.vocabulary.classes.all[class].extended.extend((!methods.is_empty()).then(|| Rc::new(methods)));
    }

    /// Tells a module or a superclass that a class has taken it on.
    pub(super) fn run_hook(&mut self, owner: &FullName, hook: &str, class: ClassId) {
        let mut message = Message::new(hook, vec![self.class_value(class)], Span::default());
        self.own_method(&Value::Module(owner.clone()), &mut message);
    }

    /// The app's definitions of a class method, the one that wins first.
    pub(super) fn class_methods(&self, class: ClassId, name: &str) -> Vec<Defined> {
        let tables = self.vocabulary.classes.lineage(class).flat_map(|class| {
            self.namespaces.methods(&class.name, Side::Singleton).into_iter().chain(class.extended.iter().rev())
        });
        tables.filter_map(|methods| methods.get(name).cloned()).collect()
    }
}
