//! What the body of a controller or a model declares, with its superclasses and its concerns.

use std::rc::Rc;

use super::loader::Loader;
use super::sources::Sources;
use crate::document::Source;
use crate::limits::{EVALUATION_STEPS, NESTING};
use crate::ruby::tree::{Node, Side, Span};
use crate::ruby::{
    self, Body, Defined, Evaluator, Frame, FullName, Inflector, Message, Methods, Namespaces, Value, Vocabulary,
};

/// A call on the class that the app does not define. Each module that it does not define is one `include`.
pub(super) struct Declaration {
    pub method: String,
    pub arguments: Vec<Value>,
    pub block: Option<Value>,
    pub source: Source,
    pub is_conditional: bool,
}

#[derive(Default)]
pub(super) struct Class {
    pub source: Option<Source>,
    /// In the order in which they run, and so the superclass's first.
    pub declarations: Vec<Declaration>,
    /// The nearest superclass that is not the app's, as it is written.
    pub foreign_superclass: Option<String>,
    /// The files that have a syntax error or take too many steps.
    pub partly_read: Vec<Source>,
    /// The one that wins comes last.
    instance_methods: Vec<Rc<Methods>>,
}

impl Class {
    pub(super) fn method(&self, name: &str) -> Option<Source> {
        let defined = self.instance_methods.iter().rev().find_map(|methods| methods.get(name))?;
        Some(source_in(&defined.scope, defined.method.span))
    }
}

fn source_in(scope: &ruby::Scope, span: Span) -> Source {
    Source::new(scope.file.path.clone(), scope.file.program.line(span.start))
}

/// Nothing if the app has no such class.
pub(super) fn read(sources: &Sources, name: &str) -> Option<Class> {
    let loader = Loader::new(sources);
    let mut ruby = Evaluator::new(Reader::new(&sources.app.config.inflector), Namespaces::with_autoloader(&loader));
    ruby::with_stack(|| {
        let name = ruby.namespaces.find(name)?;
        let first = ruby.namespaces.defining_body(&name)?;
        ruby.vocabulary.class.source = Some(source_in(&first.scope, first.definition.span));
        for class in ruby.lineage(name).into_iter().rev() {
            ruby.run_class(&class);
        }
        Some(ruby.vocabulary.class)
    })
}

struct Reader<'a> {
    inflector: &'a Inflector,
    class: Class,
    /// The class and its superclasses, as far as they have been run. A call on any of them is one on the class.
    lineage: Vec<FullName>,
    included: Vec<FullName>,
    /// The one that wins comes last.
    class_methods: Vec<Rc<Methods>>,
    /// The blocks of `included` in the concern whose body is running.
    included_blocks: Vec<Value>,
}

impl<'a> Reader<'a> {
    fn new(inflector: &'a Inflector) -> Self {
        let (lineage, included) = (Vec::new(), Vec::new());
        Self {
            inflector,
            class: Class::default(),
            lineage,
            included,
            class_methods: Vec::new(),
            included_blocks: Vec::new(),
        }
    }
}

fn methods_in(statements: &[Node], side: Side, scope: &Rc<ruby::Scope>) -> Rc<Methods> {
    let mut methods = Methods::default();
    methods.add(statements, side, scope);
    Rc::new(methods)
}

impl Vocabulary for Reader<'_> {
    fn inflector(&self) -> &Inflector {
        self.inflector
    }

    fn find_methods(ruby: &mut Evaluator<Self>, owner: &FullName, name: &str) -> Vec<Defined> {
        if !ruby.vocabulary.lineage.contains(owner) {
            return ruby.namespaces.singleton_methods(owner, name);
        }
        ruby.vocabulary.class_methods.iter().rev().filter_map(|methods| methods.get(name).cloned()).collect()
    }

    fn answer_missing(
        ruby: &mut Evaluator<Self>,
        receiver: &Value,
        message: &mut Message,
        frame: &Frame,
    ) -> Option<Value> {
        let Value::Module(name) = receiver else { return None };
        if ruby.vocabulary.lineage.contains(name) {
            ruby.class_word(receiver, message, frame);
        } else if ruby.vocabulary.included.contains(name) {
            ruby.concern_word(message, frame);
        } else {
            return None;
        }
        Some(Value::Unknown)
    }

    /// A class inside the class is another class.
    fn enter(_: &mut Evaluator<Self>, _: &Body) {}
}

impl Evaluator<'_, Reader<'_>> {
    /// The class, and then each superclass that the app defines.
    fn lineage(&mut self, name: FullName) -> Vec<FullName> {
        let mut lineage = vec![name];
        while let Some(body) = lineage.last().and_then(|class| self.namespaces.defining_body(class))
            && let Some(written) = &body.definition.superclass
        {
            let frame = self.frame(Value::Main, body.scope.outer_scope());
            match self.evaluate(written, &frame) {
                Value::Module(parent)
                    if self.namespaces.defining_body(&parent).is_some()
                        && !lineage.contains(&parent)
                        && lineage.len() < NESTING =>
                {
                    lineage.push(parent);
                }
                _ => {
                    let written = body.scope.file.program.slice(written.span);
                    self.vocabulary.class.foreign_superclass = Some(written.trim_start_matches("::").into());
                    break;
                }
            }
        }
        lineage
    }

    fn run_class(&mut self, name: &FullName) {
        self.vocabulary.lineage.push(name.clone());
        let own = self.namespaces.methods(name, Side::Singleton).cloned();
        self.vocabulary.class_methods.extend(own);
        for body in self.namespaces.bodies(name) {
            let passed_limit = self.afresh(EVALUATION_STEPS, |ruby| ruby.run_whole_body(&body)).passed_limit;
            self.vocabulary
                .class
                .partly_read
                .extend(passed_limit.then(|| source_in(&body.scope, body.definition.span)));
        }
        self.vocabulary.class.instance_methods.extend(self.namespaces.methods(name, Side::Instance).cloned());
    }

    fn run_whole_body(&mut self, body: &Body) {
        let file = &body.scope.file;
        self.vocabulary.class.partly_read.extend(file.program.error.map(|line| Source::new(file.path.clone(), line)));
        self.run_body(body);
    }

    fn declare(&mut self, message: &mut Message, frame: &Frame) {
        let declaration = Declaration {
            method: message.method.into(),
            arguments: std::mem::take(&mut message.arguments),
            block: message.block.take(),
            source: source_in(&frame.scope, message.span),
            is_conditional: self.is_conditional(),
        };
        self.vocabulary.class.declarations.push(declaration);
    }

    fn class_word(&mut self, class: &Value, message: &mut Message, frame: &Frame) {
        match (message.method, message.closure()) {
            ("include" | "prepend", _) => self.include_all(message, frame),
            ("extend", _) => {
                let modules = message.arguments.iter().filter_map(Value::name);
                self.vocabulary
                    .class_methods
                    .extend(modules.filter_map(|name| self.namespaces.methods(name, Side::Instance)).cloned());
            }
            ("class_eval" | "class_exec" | "instance_eval" | "instance_exec", Some(_)) => {
                self.run_in_class(class, &message.block.take().unwrap_or_default());
            }
            _ => self.declare(message, frame),
        }
    }

    /// What a concern includes goes into the class, before the concern's own blocks run.
    fn concern_word(&mut self, message: &mut Message, frame: &Frame) {
        match (message.method, message.closure()) {
            ("include" | "prepend", _) => self.include_all(message, frame),
            ("included" | "prepended", Some(_)) => self.vocabulary.included_blocks.extend(message.block.take()),
            ("class_methods", Some(closure)) => {
                self.vocabulary.class_methods.push(methods_in(&closure.block.body, Side::Instance, &frame.scope));
            }
            _ => {}
        }
    }

    fn include_all(&mut self, message: &Message, frame: &Frame) {
        for module in message.arguments.iter().rev() {
            match module {
                Value::Module(name) if !self.namespaces.bodies(name).is_empty() => self.include(name),
                other => self.declare(&mut Message::new("include", vec![other.clone()], message.span), frame),
            }
        }
    }

    fn include(&mut self, module: &FullName) {
        let reader = &mut self.vocabulary;
        let Some(class) = reader.lineage.last().cloned().map(Value::Module) else { return };
        if reader.included.contains(module) {
            return;
        }
        reader.included.push(module.clone());
        let outer_blocks = std::mem::take(&mut reader.included_blocks);
        for body in self.namespaces.bodies(module) {
            self.deeper(|ruby| ruby.run_whole_body(&body));
        }
        let class_methods = self.namespaces.methods(&format!("{module}::ClassMethods"), Side::Instance).cloned();
        self.vocabulary.class_methods.extend(class_methods);
        self.vocabulary.class.instance_methods.extend(self.namespaces.methods(module, Side::Instance).cloned());
        for block in std::mem::replace(&mut self.vocabulary.included_blocks, outer_blocks) {
            self.run_in_class(&class, &block);
        }
        self.own_method(&Value::Module(module.clone()), &mut Message::new("included", vec![class], Span::default()));
    }

    fn run_in_class(&mut self, class: &Value, block: &Value) {
        let Value::Proc(closure) = block else { return };
        let (body, scope) = (&closure.block.body, &closure.frame.scope);
        self.vocabulary.class_methods.push(methods_in(body, Side::Singleton, scope));
        self.vocabulary.class.instance_methods.push(methods_in(body, Side::Instance, scope));
        self.call_closure(closure, Some(class.clone()), vec![class.clone()]);
    }
}
