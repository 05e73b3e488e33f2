//! Runs what Rails runs before it loads a model: the application's files, the initializers, and what those require.

use std::rc::Rc;

use super::state::{Deferred, Reader};
use crate::document::Source;
use crate::limits::EVALUATION_STEPS;
use crate::models::class::{BASE, BASE_NAME, REQUIRED_BY_DEFAULT, Setting};
use crate::models::gap::Cause;
use crate::models::gems;
use crate::models::sources::Sources;
use crate::ruby::tree::{Call, Node};
use crate::ruby::{Evaluator, File, Frame, Message, Scope, Value};

/// How often in turn a deferred block may defer another.
const DEFERRALS: usize = 4;
const REQUIRING: [&str; 4] = ["require", "require_relative", "require_dependency", "load"];

/// A call at the top of a model's file that may give every model a macro.
fn is_for_all_models(call: &Call) -> bool {
    REQUIRING.contains(&&*call.method) || matches!(call.receiver_constant(), Some(BASE_NAME | "ActiveSupport"))
}

/// One that, like `Order.include Extra`, reopens a class.
fn is_for_one_model(call: &Call) -> bool {
    call.receiver_constant().is_some() && !is_for_all_models(call)
}

impl Evaluator<'_, Reader<'_>> {
    pub(super) fn boot(&mut self, sources: &Sources) {
        let loader = self.vocabulary.loader;
        for file in sources.boot.iter().filter_map(|parsed| loader.opened(&parsed.path)) {
            self.by_itself(&file, |ruby| ruby.run_file_once(&file));
        }
        self.run_top_calls(sources, is_for_all_models);
        self.run_deferred();
    }

    pub(super) fn load_models(&mut self, sources: &Sources) {
        for name in self.namespaces.subclasses().to_vec() {
            self.model(&name);
        }
        self.run_top_calls(sources, is_for_one_model);
        self.run_deferred();
    }

    fn by_itself(&mut self, file: &File, run: impl FnOnce(&mut Self)) {
        if self.afresh(EVALUATION_STEPS, run).passed_limit {
            self.vocabulary.report(Cause::FilePassesLimit, Some(Source::new(file.path.clone(), 0)));
        }
    }

    fn run_file_once(&mut self, file: &Rc<File>) {
        if self.vocabulary.run_files.insert(file.path.clone()) {
            self.deeper(|ruby| ruby.run_file(file));
        }
    }

    fn run_top_calls(&mut self, sources: &Sources, is_wanted: fn(&Call) -> bool) {
        let loader = self.vocabulary.loader;
        let is_wanted = |statement: &&Node| statement.expr.call().is_some_and(is_wanted);
        for file in sources.models.iter().filter_map(|parsed| loader.opened(&parsed.path)) {
            for statement in file.program.statements.iter().filter(is_wanted) {
                let frame = self.frame(Value::Main, Scope::top(file.clone()));
                self.by_itself(&file, |ruby| _ = ruby.evaluate(statement, &frame));
            }
        }
    }

    fn run_deferred(&mut self) {
        for _ in 0..DEFERRALS {
            for Deferred { block, model, is_conditional } in std::mem::take(&mut self.vocabulary.deferred) {
                let Value::Proc(closure) = block else { continue };
                let this = model.and_then(|model| self.namespaces.find(model)).map(Value::Module);
                let run = |ruby: &mut Self| ruby.call_closure(&closure, this.clone(), vec![this.unwrap_or_default()]);
                self.by_itself(&closure.frame.scope.file, |ruby| {
                    _ = if is_conditional { ruby.perhaps(run) } else { run(ruby) }
                });
            }
        }
    }

    /// Nothing if the call has nothing to do with loading.
    pub(super) fn boot_word(&mut self, receiver: &Value, message: &mut Message, frame: &Frame) -> Option<Value> {
        match message.method {
            method if REQUIRING.contains(&method) && *receiver == frame.this => self.require(message, frame)?,
            "on_load" => self.on_load(message)?,
            // The defaults of Rails 5.0, which are the first, and of every later one.
            "load_defaults" => self.require_belongs_to(Value::Bool(true)),
            "belongs_to_required_by_default=" if self.is_for_every_model(receiver) => {
                self.require_belongs_to(message.argument(0).clone());
            }
            // A model has an `after_initialize` of its own.
            "to_prepare" | "after_initialize" | "initializer" if !self.is_model(receiver) => {
                self.defer(message.block.take()?, None);
            }
            "configure" if !self.is_model(receiver) => {
                _ = self.call_closure(
                    message.closure().filter(|own| own.block.parameters.is_empty())?,
                    None,
                    Vec::new(),
                );
            }
            // Its block is given the module, and assigns the settings.
            "setup" if receiver.name() == Some("Devise") => {
                _ = self.call_closure(message.closure()?, None, vec![receiver.clone()]);
            }
            _ => return None,
        }
        Some(Value::Unknown)
    }

    fn is_model(&mut self, receiver: &Value) -> bool {
        match receiver {
            Value::Module(name) => self.model(name).is_some(),
            _ => false,
        }
    }

    fn is_for_every_model(&mut self, receiver: &Value) -> bool {
        !self.is_model(receiver) || *receiver == self.class_value(BASE)
    }

    fn require_belongs_to(&mut self, value: Value) {
        let setting = Setting { value, is_sure: !self.is_conditional(), source: None };
        self.vocabulary.classes.all[BASE].settings.insert(REQUIRED_BY_DEFAULT.into(), setting);
    }

    fn require(&mut self, message: &Message, frame: &Frame) -> Option<()> {
        let (loader, written) = (self.vocabulary.loader, message.argument(0).text()?);
        let path = match message.method {
            "require_relative" => loader.paths.required_relative(written, &frame.scope.file.path),
            _ => loader.paths.required(written),
        };
        // The model files have a turn of their own.
        let path = path.filter(|path| !self.vocabulary.model_files.contains(&**path))?;
        self.namespaces.add_files(loader.open_path(&path).as_slice());
        self.run_file_once(&loader.opened(&path)?);
        Some(())
    }

    fn on_load(&mut self, message: &Message) -> Option<()> {
        let hook = message.argument(0).text()?;
        if hook == "active_record" {
            self.class_eval(BASE, message.closure()?, Vec::new());
            return Some(());
        }
        for model in gems::models_of_load_hook(hook) {
            self.defer(message.block.clone()?, Some(model));
        }
        Some(())
    }

    fn defer(&mut self, block: Value, model: Option<&'static str>) {
        let is_conditional = self.is_conditional();
        self.vocabulary.deferred.push(Deferred { block, model, is_conditional });
    }
}
