//! What a model's class answers when it is asked.

use std::sync::Arc;

use super::state::Reader;
use super::written;
use crate::app::Version;
use crate::document::rails::Scope;
use crate::limits::EVALUATION_STEPS;
use crate::models::association::ClassId;
use crate::models::class::{Names, Setting};
use crate::ruby::tree::Span;
use crate::ruby::{Defined, Evaluator, Message, Value, demodulize};

impl Evaluator<'_, Reader<'_>> {
    /// What the app's own method of that name returns, or else Active Record's. Nothing if neither has one.
    pub(super) fn ask(&mut self, class: ClassId, method: &str) -> Option<Value> {
        let own = self.own_method(&self.class_value(class), &mut Message::new(method, Vec::new(), Span::default()));
        own.or_else(|| self.deeper(|ruby| ruby.class_reader(class, method)))
    }

    /// Active Record's class methods that take no arguments, and what has been assigned to the class.
    pub(super) fn class_reader(&mut self, class: ClassId, method: &str) -> Option<Value> {
        let (classes, config) = (&self.vocabulary.classes, &self.vocabulary.app.config);
        let assigned = || classes.setting(class, method).map(Setting::sure_value);
        Some(match method {
            "table_name" => self.table_name(class),
            "table_name_prefix" => assigned().unwrap_or_else(|| Value::string(&config.table_name_prefix)),
            "table_name_suffix" => assigned().unwrap_or_else(|| Value::string(&config.table_name_suffix)),
            "pluralize_table_names" => assigned().unwrap_or(Value::Bool(config.pluralize_table_names)),
            "base_class" => self.class_value(classes.base(class)),
            "superclass" => self.class_value(classes.all[class].parent?),
            "model_name" => Value::Str(classes.all[class].name.clone()),
            "sti_name" => self.stored_name(class, class, &["store_full_class_name", "store_full_sti_class"]),
            "polymorphic_name" => self.stored_name(class, classes.base(class), &["store_full_class_name"]),
            "ignored_columns" => Value::Array(
                classes.ignored_columns(class).iter().map(|(_, column)| Value::string(&column.name)).collect(),
            ),
            _ => return assigned().or_else(|| self.vocabulary.enum_values(class, method)),
        })
    }

    /// The name of `named` as `class` stores it: in full, unless one of some settings is off.
    fn stored_name(&mut self, class: ClassId, named: ClassId, settings: &[&str]) -> Value {
        let is_short = settings.iter().any(|setting| self.ask(class, setting) == Some(Value::Bool(false)));
        let full = &self.vocabulary.classes.all[named].name;
        Value::string(if is_short { demodulize(full) } else { full })
    }

    /// The name that its table and the keys to it are made from. An app has a say in it since Rails 7.0.
    pub(super) fn model_name(&mut self, class: ClassId) -> Option<String> {
        if !self.vocabulary.rails_is_at_least(Version(7, 0)) {
            return Some(self.vocabulary.classes.all[class].name.to_string());
        }
        self.ask_name(class, "model_name")
    }

    pub(super) fn ask_name(&mut self, class: ClassId, method: &str) -> Option<String> {
        self.ask(class, method)?.name().map(Into::into)
    }

    /// Computes what depends on a class's whole body. That may load more classes, which are finished in their turn.
    pub(super) fn finish_classes(&mut self) {
        while self.vocabulary.finished < self.vocabulary.classes.all.len() {
            let class = ClassId(self.vocabulary.finished);
            self.vocabulary.finished += 1;
            self.afresh(EVALUATION_STEPS, |ruby| ruby.finish(class));
        }
    }

    /// `def self.default_scope`, unless it is its parent's.
    fn default_scope_method(&self, class: ClassId) -> Option<Scope> {
        let nearest = |class| self.class_methods(class, "default_scope").into_iter().next();
        let Defined { method, scope } = nearest(class)?;
        let inherited = self.vocabulary.classes.all[class].parent.and_then(nearest);
        inherited.is_none_or(|inherited| !Arc::ptr_eq(&inherited.method, &method)).then(|| Scope {
            body: Some(written::code(scope.file.program.slice(method.span))),
            source: self.vocabulary.source(&scope, method.span),
            ..Scope::default()
        })
    }

    fn finish(&mut self, class: ClassId) {
        let names = Names {
            model: self.model_name(class),
            table: self.ask_name(class, "table_name").filter(|name| !name.is_empty()),
            polymorphic: self.ask_name(class, "polymorphic_name"),
            sti: self.ask_name(class, "sti_name"),
        };
        let primary_key = self.ask(class, "primary_key");
        let default_scope = self.default_scope_method(class);
        let own = &mut self.vocabulary.classes.all[class];
        (own.names, own.primary_key) = (names, primary_key);
        own.behaviour.default_scopes.extend(default_scope);
        self.find_targets(class);
    }
}
