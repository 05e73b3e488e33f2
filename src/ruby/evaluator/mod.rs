//! The one evaluator. It follows Ruby as far as that needs no running app; whatever would need one is
//! [`Value::Unknown`]. Each reader, such as that of models or of routes, adds only its [`Vocabulary`].

mod arrays;
mod blocks;
mod calls;
mod expressions;
mod flow;
mod hashes;
mod locals;
mod message;
mod scalars;
mod sharing;
#[cfg(test)]
mod tests;

use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;

pub(crate) use flow::Choices;
pub(crate) use message::Message;

use super::inflector::Inflector;
use super::namespaces::{Body, Defined, File, FullName, Methods, Namespaces, Scope};
use super::tree::{Block, Method, Node};
use super::value::{Frame, Value};
use crate::limits::{EVALUATION_DEPTH, EVALUATION_STEPS};
use flow::Flow;
use locals::Locals;

/// The words of one kind of file: the calls that Rails, and not Ruby, gives a meaning.
pub(crate) trait Vocabulary: Sized {
    /// Whether `ENV.fetch("NAME", default)` and `ENV["NAME"] || default` count as their default.
    const TAKES_ENV_DEFAULTS: bool = false;

    /// Whether a `rescue` clause counts as code that may run.
    const RUNS_RESCUE: bool = true;

    /// Whether a change to an array, a hash or a string makes unknown the other variables that may hold it.
    const MINDS_SHARING: bool = false;

    /// For Active Support's methods of strings.
    fn inflector(&self) -> &Inflector;

    /// Answers a call before the app's own methods are looked at. Nothing if it is not one of its words.
    fn answer(_ruby: &mut Evaluator<Self>, _receiver: &Value, _message: &mut Message, _frame: &Frame) -> Option<Value> {
        None
    }

    /// Answers a call that neither Ruby nor the app defines.
    fn answer_missing(
        _ruby: &mut Evaluator<Self>,
        _receiver: &Value,
        _message: &mut Message,
        _frame: &Frame,
    ) -> Option<Value> {
        None
    }

    /// The app's own definitions of a method of a class or module, the one that wins first.
    fn find_methods(ruby: &mut Evaluator<Self>, owner: &FullName, name: &str) -> Vec<Defined> {
        ruby.namespaces.singleton_methods(owner, name)
    }

    /// The same for one of the vocabulary's own objects.
    fn find_object_methods(_ruby: &Evaluator<Self>, _object: &Value, _name: &str) -> Vec<Defined> {
        Vec::new()
    }

    /// Whether a block that is given to an unknown method may hold one of its words.
    fn may_matter(_block: &Block) -> bool {
        true
    }

    /// The value of a string of which only some parts are known, in the order written.
    fn partly_known(_parts: Vec<Value>) -> Value {
        Value::Unknown
    }

    /// Meets a `class` or `module` statement.
    fn enter(ruby: &mut Evaluator<Self>, body: &Body) {
        ruby.run_body(body);
    }

    /// Hears of each statement as it ends, with its value.
    fn after_statement(_ruby: &mut Evaluator<Self>, _statement: &Node, _value: &Value, _frame: &Frame) {}
}

pub(crate) struct Evaluator<'a, V> {
    pub vocabulary: V,
    pub namespaces: Namespaces<'a>,
    /// The constants that have been asked for.
    constants: FxHashMap<FullName, Value>,
    /// The methods that are defined outside any class.
    main_methods: Methods,
    /// The methods that have been called and have not returned.
    running: Vec<Arc<Method>>,
    locals: Locals,
    flow: Flow,
    /// How many `rescue` clauses guard the running code.
    rescues: usize,
    depth: usize,
    steps_left: usize,
}

/// The result of [`Evaluator::afresh`].
pub(crate) struct Run<T> {
    pub result: T,
    /// It was cut short by the limit on steps or on depth.
    pub passed_limit: bool,
}

impl<'a, V: Vocabulary> Evaluator<'a, V> {
    pub(crate) fn new(vocabulary: V, namespaces: Namespaces<'a>) -> Self {
        Self {
            vocabulary,
            namespaces,
            constants: FxHashMap::default(),
            main_methods: Methods::default(),
            running: Vec::new(),
            locals: Locals::default(),
            flow: Flow::default(),
            rescues: 0,
            depth: 0,
            steps_left: EVALUATION_STEPS,
        }
    }

    /// Runs something that stands by itself, such as a class or a file: under no condition, and with steps of its own.
    pub(crate) fn afresh<T: Default>(&mut self, steps: usize, run: impl FnOnce(&mut Self) -> T) -> Run<T> {
        let outer_steps = std::mem::replace(&mut self.steps_left, steps);
        let outer_flow = self.flow.set_aside();
        let result = self.deeper(run);
        self.flow.restore(outer_flow);
        Run { result, passed_limit: std::mem::replace(&mut self.steps_left, outer_steps) == 0 }
    }

    /// Takes one step, one level deeper. Past either limit nothing more is run.
    pub(crate) fn deeper<T: Default>(&mut self, step: impl FnOnce(&mut Self) -> T) -> T {
        self.steps_left = if self.depth < EVALUATION_DEPTH { self.steps_left.saturating_sub(1) } else { 0 };
        if self.steps_left == 0 {
            return T::default();
        }
        self.depth += 1;
        let result = step(self);
        self.depth -= 1;
        result
    }

    /// A frame with no variables yet.
    pub(crate) fn frame(&mut self, this: Value, scope: Rc<Scope>) -> Frame {
        let end = self.flow.label();
        Frame {
            this,
            scope,
            locals: self.locals.open(None),
            activation: None,
            return_to: end,
            next_to: end,
            break_to: end,
        }
    }

    /// Runs the top level of a file that has been added to the namespaces.
    pub(crate) fn run_file(&mut self, file: &Rc<File>) {
        let frame = self.frame(Value::Main, Scope::top(file.clone()));
        self.run_statements(&file.program.statements, &frame);
    }

    pub(crate) fn run_body(&mut self, body: &Body) {
        let this = body.scope.owner().cloned().map_or(Value::Main, Value::Module);
        let frame = self.frame(this, body.scope.clone());
        self.run_statements(&body.definition.body, &frame);
    }

    /// Runs statements in a frame of their own, which a `return` among them leaves.
    pub(crate) fn run_statements(&mut self, statements: &[Node], frame: &Frame) -> Value {
        let last = self.statements(statements, frame);
        self.flow.arrive(frame.return_to, last)
    }

    /// Whether the code that is running might not run in the app.
    pub(crate) fn is_conditional(&self) -> bool {
        self.flow.is_conditional()
    }

    pub(crate) fn choices(&self) -> Choices {
        self.flow.choices()
    }

    /// Whether an exception that the running code raises may be rescued.
    pub(crate) fn is_rescued(&self) -> bool {
        self.rescues > 0
    }

    /// Runs something that may or may not run in the app.
    pub(crate) fn perhaps(&mut self, run: impl FnOnce(&mut Self) -> Value) -> Value {
        self.perhaps_if(true, run);
        Value::Unknown
    }

    /// Runs something that was noted earlier, perhaps under a condition.
    pub(crate) fn perhaps_if<T>(&mut self, is_conditional: bool, run: impl FnOnce(&mut Self) -> T) -> T {
        if !is_conditional {
            return run(self);
        }
        let branch = self.flow.enter_branch(None);
        let result = run(self);
        self.flow.leave_branch(branch);
        result
    }
}
