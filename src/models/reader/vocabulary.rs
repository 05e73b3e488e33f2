//! Sends each call to the part of the reader that knows it.

use super::state::{Declaration, Reader};
use crate::models::association::Macro;
use crate::ruby::tree::{Block, Node};
use crate::ruby::{Body, Defined, Evaluator, Frame, FullName, Inflector, Message, Value, Vocabulary};

/// Whether statements call an association macro anywhere inside them.
pub(super) fn declares_associations(statements: &[Node]) -> bool {
    let mut found = false;
    Node::each_call(statements, &mut |call| found |= call.method.parse::<Macro>().is_ok());
    found
}

/// Whether a method keeps its block for later, or for another `self`.
fn keeps_block(method: &str) -> bool {
    const KEEPING: [&str; 8] = [
        "class_methods",
        "define_method",
        "define_singleton_method",
        "included",
        "new",
        "prepended",
        "scope",
        "validate",
    ];
    KEEPING.contains(&method) || ["before_", "after_", "around_"].iter().any(|start| method.starts_with(start))
}

impl Vocabulary for Reader<'_> {
    fn inflector(&self) -> &Inflector {
        &self.app.config.inflector
    }

    fn answer(ruby: &mut Evaluator<Self>, receiver: &Value, message: &mut Message, frame: &Frame) -> Option<Value> {
        crate::app::paths::answer(ruby.vocabulary.app.files, receiver, message, frame)
            .or_else(|| ruby.state_machine_word(receiver, message))
            .or_else(|| ruby.boot_word(receiver, message, frame))
            .or_else(|| ruby.mixin_word(receiver, message, frame))
    }

    /// Active Record's own methods come last, since an app may override one and call `super`.
    fn answer_missing(
        ruby: &mut Evaluator<Self>,
        receiver: &Value,
        message: &mut Message,
        frame: &Frame,
    ) -> Option<Value> {
        let answer = match receiver {
            Value::Module(name) => match ruby.model(name) {
                Some(class) => {
                    let is_conditional = ruby.is_conditional();
                    ruby.class_word(&mut Declaration { class, message, frame, is_conditional })
                }
                None => ruby.module_word(name, message),
            },
            Value::Str(name) => super::names::model_name_word(name, message.method, ruby.vocabulary.inflector()),
            _ => None,
        };
        answer.or_else(|| keeps_block(message.method).then_some(Value::Unknown))
    }

    fn find_methods(ruby: &mut Evaluator<Self>, owner: &FullName, name: &str) -> Vec<Defined> {
        match ruby.model(owner) {
            Some(class) => ruby.class_methods(class, name),
            None => ruby.namespaces.singleton_methods(owner, name),
        }
    }

    fn may_matter(block: &Block) -> bool {
        declares_associations(&block.body)
    }

    fn enter(ruby: &mut Evaluator<Self>, body: &Body) {
        if let Some(name) = body.scope.owner() {
            ruby.model(name);
        }
        ruby.run_body_once(body);
    }
}

impl Evaluator<'_, Reader<'_>> {
    fn class_word(&mut self, declaration: &mut Declaration) -> Option<Value> {
        let reader = &mut self.vocabulary;
        match declaration.message.method {
            "delegated_type" => self.delegated_type(declaration),
            "enum" => reader.declare_enums(declaration),
            "aasm" | "state_machine" => self.declare_state_machine(declaration)?,
            method => match method.parse() {
                Ok(kind) => self.associate(kind, declaration),
                Err(_) => return self.other_class_word(declaration),
            },
        }
        Some(Value::Unknown)
    }

    fn other_class_word(&mut self, declaration: &mut Declaration) -> Option<Value> {
        let (class, method) = (declaration.class, declaration.message.method);
        let reader = &mut self.vocabulary;
        reader.note_attributes(declaration);
        let declared = reader
            .declare_validations(declaration)
            .or_else(|| reader.declare_callbacks(declaration))
            .or_else(|| reader.reset(declaration))
            .or_else(|| reader.configure(declaration));
        if declared.or_else(|| self.declare_scope(declaration)).is_some() {
            return Some(Value::Unknown);
        }
        if let Some(answer) = self.gem_macro(declaration) {
            self.vocabulary.note_foreign_macro(declaration);
            return Some(answer);
        }
        let answer = declaration.message.arguments.is_empty().then(|| self.class_reader(class, method)).flatten();
        if answer.is_none() {
            self.vocabulary.note_foreign_macro(declaration);
            self.vocabulary.note_unknown_macro(declaration);
        }
        answer
    }
}
