//! What the body of a controller or a model declares, with its superclasses and its concerns.

use std::rc::Rc;

use itertools::Itertools;

use super::instance_methods::{InstanceMethod, InstanceMethods, Visibility};
use super::loader::Loader;
use super::sources::Sources;
use crate::document::Source;
use crate::limits::{EVALUATION_STEPS, NESTING};
use crate::ruby::tree::{Expr, Node, Side, Span};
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
    pub methods: InstanceMethods,
    /// The class and those of its superclasses that are the app's, nearest first, each with its file.
    pub lineage: Vec<(FullName, Source)>,
}

/// How a module is mixed in.
#[derive(Clone, Copy, PartialEq)]
enum Mixing {
    Include,
    Prepend,
}

impl Mixing {
    fn of(is_prepended: bool) -> Self {
        if is_prepended { Self::Prepend } else { Self::Include }
    }

    /// The name of the module's method that Ruby then calls, and of the concern's block that runs.
    fn hook(self) -> &'static str {
        match self {
            Self::Include => "included",
            Self::Prepend => "prepended",
        }
    }
}

/// What a bare `private` or `public` starts.
struct Section {
    start: Source,
    visibility: Visibility,
}

/// What holds only within one body or block.
struct Context {
    /// Of the module whose body it is.
    mixing: Mixing,
    /// The concern's blocks that are to run in the class.
    blocks: Vec<Value>,
    section: Option<Section>,
}

impl Context {
    fn new(mixing: Mixing) -> Self {
        Self { mixing, blocks: Vec::new(), section: None }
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
    context: Context,
}

impl<'a> Reader<'a> {
    fn new(inflector: &'a Inflector) -> Self {
        Self {
            inflector,
            class: Class::default(),
            lineage: Vec::new(),
            included: Vec::new(),
            class_methods: Vec::new(),
            context: Context::new(Mixing::Include),
        }
    }

    /// A section does not reach into a macro, which is written in another file or further up.
    fn define(&mut self, owner: &FullName, name: &str, source: Source) {
        let section = self.context.section.as_ref();
        let section = section.filter(|own| own.start.file == source.file && own.start.line <= source.line);
        let visibility = section.map_or(Visibility::Public, |own| own.visibility);
        self.class.methods.define(owner, name, InstanceMethod { source, visibility });
    }

    /// Notes the method that `def` or `alias` makes, and gives its name.
    fn note_definition<'n>(&mut self, owner: &FullName, node: &'n Node, frame: &'n Frame) -> Option<&'n str> {
        let source = || source_in(&frame.scope, node.span);
        match &node.expr {
            Expr::Method(method) if method.side == Side::Instance => {
                self.define(owner, &method.name, source());
                Some(&method.name)
            }
            // The tree has no form of its own for `alias`.
            Expr::Other(_) => {
                let words = frame.scope.file.program.slice(node.span).split_whitespace();
                let ("alias", new, old) = words.map(|word| word.trim_start_matches(':')).collect_tuple()? else {
                    return None;
                };
                self.class.methods.alias(owner, new, old, source());
                Some(new)
            }
            _ => None,
        }
    }

    /// Notes what a call does to the instance methods of a class or a module.
    fn note_call(&mut self, owner: &FullName, message: &Message, frame: &Frame) {
        let source = source_in(&frame.scope, message.span);
        let defined = message.written.iter().filter_map(|node| self.note_definition(owner, node, frame));
        let mut names = defined.map(String::from).collect_vec();
        names.extend(message.arguments.iter().filter_map(Value::texts).flatten());
        match (message.method, message.method.parse(), &names[..]) {
            (_, Ok(visibility), _) if message.arguments.is_empty() => {
                self.context.section = Some(Section { start: source, visibility });
            }
            (_, Ok(visibility), _) => {
                for name in &names {
                    self.class.methods.set_visibility(owner, name, visibility);
                }
            }
            ("define_method", _, [name, ..]) => self.define(owner, name, source),
            ("alias_method", _, [new, old]) => self.class.methods.alias(owner, new, old, source),
            _ => {}
        }
    }
}

fn methods_in(statements: &[Node], side: Side, scope: &Rc<ruby::Scope>) -> Rc<Methods> {
    let mut methods = Methods::default();
    methods.add(statements, side, scope);
    Rc::new(methods)
}

impl Vocabulary for Reader<'_> {
    const MINDS_SHARING: bool = true;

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
            ruby.vocabulary.note_call(name, message, frame);
            ruby.class_word(receiver, message, frame);
        } else if ruby.vocabulary.included.contains(name) {
            ruby.vocabulary.note_call(name, message, frame);
            ruby.concern_word(message, frame);
        } else {
            return None;
        }
        Some(Value::Unknown)
    }

    /// A class inside the class is another class.
    fn enter(_: &mut Evaluator<Self>, _: &Body) {}

    fn after_statement(ruby: &mut Evaluator<Self>, statement: &Node, _: &Value, frame: &Frame) {
        if let Value::Module(owner) = &frame.this {
            ruby.vocabulary.note_definition(owner, statement, frame);
        }
    }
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
        let bodies = self.namespaces.bodies(name);
        let Some(first) = bodies.first() else { return };
        let reader = &mut self.vocabulary;
        let parent = reader.lineage.last().cloned();
        reader.lineage.push(name.clone());
        reader.class.lineage.insert(0, (name.clone(), source_in(&first.scope, first.definition.span)));
        reader.class.methods.add_winning(name);
        if let Some(parent) = parent {
            self.within_limit(first, |ruby| ruby.call_hook(&parent, "inherited"));
        }
        let own = self.namespaces.methods(name, Side::Singleton).cloned();
        self.vocabulary.class_methods.extend(own);
        for (position, body) in bodies.iter().enumerate() {
            let file = &body.scope.file;
            let next = bodies.get(position + 1).filter(|next| Rc::ptr_eq(&next.scope.file, file));
            let after =
                Span { start: body.definition.span.end, end: next.map_or(u32::MAX, |own| own.definition.span.start) };
            self.within_limit(body, |ruby| {
                ruby.in_context(Mixing::Include, |ruby| ruby.run_whole_body(body));
                ruby.run_between(after, &file.program.statements, ruby::Scope::top(file.clone()));
            });
        }
    }

    fn within_limit(&mut self, body: &Body, run: impl FnOnce(&mut Self)) {
        let passed_limit = self.afresh(EVALUATION_STEPS, run).passed_limit;
        self.vocabulary.class.partly_read.extend(passed_limit.then(|| source_in(&body.scope, body.definition.span)));
    }

    /// Gives the concern's blocks that were met.
    fn in_context(&mut self, mixing: Mixing, run: impl FnOnce(&mut Self)) -> Vec<Value> {
        let outer = std::mem::replace(&mut self.vocabulary.context, Context::new(mixing));
        self.deeper(run);
        std::mem::replace(&mut self.vocabulary.context, outer).blocks
    }

    /// Runs what follows a class's body in its file, such as `PostsController.before_action :login`.
    fn run_between(&mut self, stretch: Span, statements: &[Node], scope: Rc<ruby::Scope>) {
        let frame = self.frame(scope.owner().cloned().map_or(Value::Main, Value::Module), scope);
        for statement in statements.iter().filter(|own| own.span.end > stretch.start && own.span.start < stretch.end) {
            match &statement.expr {
                Expr::Definition(around) if statement.span.start < stretch.start => {
                    if let Some(inside) = self.namespaces.scope_inside(around) {
                        self.run_between(stretch, &around.body, inside);
                    }
                }
                _ if statement.span.start >= stretch.start => _ = self.evaluate(statement, &frame),
                _ => {}
            }
        }
    }

    /// Tells a module or a superclass of the class that is running, if it has a method to hear it.
    fn call_hook(&mut self, owner: &FullName, hook: &str) {
        let class = self.vocabulary.lineage.last().cloned().map(Value::Module).into_iter().collect();
        self.own_method(&Value::Module(owner.clone()), &mut Message::new(hook, class, Span::default()));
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
            ("include" | "prepend" | "extend", _) => self.add_modules(message, frame),
            ("concerning", Some(closure)) => {
                let name =
                    format!("{}::{}", class.name().unwrap_or_default(), message.argument(0).text().unwrap_or_default());
                let name = FullName::from(name);
                let is_prepended =
                    matches!(message.argument(1), Value::Hash(own) if own.option("prepend").truth() == Some(true));
                self.mix_in(&name, Mixing::of(is_prepended), |ruby| {
                    ruby.call_closure(closure, Some(Value::Module(name.clone())), Vec::new());
                });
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
            ("include" | "prepend", _) => self.add_modules(message, frame),
            (hook, Some(_)) if hook == self.vocabulary.context.mixing.hook() => {
                self.vocabulary.context.blocks.extend(message.block.take());
            }
            ("class_methods", Some(closure)) => {
                self.vocabulary.class_methods.push(methods_in(&closure.block.body, Side::Instance, &frame.scope));
            }
            _ => {}
        }
    }

    /// `include`, `prepend` or `extend`.
    fn add_modules(&mut self, message: &Message, frame: &Frame) {
        for module in message.arguments.iter().rev() {
            match module {
                Value::Module(name) if !self.namespaces.bodies(name).is_empty() => {
                    self.add_module(name, message.method);
                }
                other => self.declare(&mut Message::new("include", vec![other.clone()], message.span), frame),
            }
        }
    }

    fn add_module(&mut self, module: &FullName, method: &str) {
        if method == "extend" {
            self.vocabulary.class_methods.extend(self.namespaces.methods(module, Side::Instance).cloned());
            return self.call_hook(module, "extended");
        }
        let own = Mixing::of(method == "prepend");
        // What a prepended module includes is prepended with it.
        let mixing = if self.vocabulary.context.mixing == Mixing::Prepend { Mixing::Prepend } else { own };
        if !self.vocabulary.included.contains(module) {
            self.mix_in(module, mixing, |ruby| {
                for body in ruby.namespaces.bodies(module) {
                    ruby.vocabulary.context.section = None;
                    ruby.run_whole_body(&body);
                }
            });
        }
        // Unlike a concern's block, Ruby's hook runs again for a module that the class already has.
        self.call_hook(module, own.hook());
    }

    fn mix_in(&mut self, module: &FullName, mixing: Mixing, run_body: impl FnOnce(&mut Self)) {
        let Some(class) = self.vocabulary.lineage.last().cloned() else { return };
        self.vocabulary.included.push(module.clone());
        let blocks = self.in_context(mixing, run_body);
        let class_methods = self.namespaces.methods(&format!("{module}::ClassMethods"), Side::Instance).cloned();
        self.vocabulary.class_methods.extend(class_methods);
        match mixing {
            Mixing::Include => self.vocabulary.class.methods.add_included(module, &class),
            Mixing::Prepend => self.vocabulary.class.methods.add_winning(module),
        }
        for block in blocks {
            self.run_in_class(&Value::Module(class.clone()), &block);
        }
    }

    fn run_in_class(&mut self, class: &Value, block: &Value) {
        let Value::Proc(closure) = block else { return };
        self.vocabulary.class_methods.push(methods_in(&closure.block.body, Side::Singleton, &closure.frame.scope));
        self.in_context(Mixing::Include, |ruby| {
            _ = ruby.call_closure(closure, Some(class.clone()), vec![class.clone()]);
        });
    }
}
