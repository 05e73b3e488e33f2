//! `validates` and its relatives.

use super::state::{Declaration, Reader};
use super::written;
use crate::document::rails::{Uniqueness, Validation};
use crate::models::association::{Declared, Macro};
use crate::models::class::{REQUIRED_BY_DEFAULT, Setting};
use crate::ruby::{Pairs, Value, demodulize};

/// The options of `validates` that are for each of its validators.
const SHARED: [&str; 7] = ["if", "unless", "on", "except_on", "allow_blank", "allow_nil", "strict"];

/// Each validator that `validates` names, with all its options. An unknown value may be `false`.
fn validators(options: &Pairs) -> Vec<(String, Pairs)> {
    let is_shared = |key: &Value| key.text().is_some_and(|key| SHARED.contains(&key));
    let shared: Pairs = options.clone().into_iter().filter(|(key, _)| is_shared(key) || !key.is_known()).collect();
    let mut found = Vec::new();
    for (key, value) in options.iter().filter(|(key, _)| !is_shared(key)) {
        let Some(kind) = key.text().filter(|_| value.truth() != Some(false)) else { continue };
        let mut own = shared.clone();
        match value {
            Value::Bool(_) => {}
            Value::Hash(given) => own.extend(given.clone()),
            Value::Unknown if matches!(kind, "presence" | "uniqueness") => own.extend(Pairs::unknown()),
            Value::Array(_) | Value::Range(_) => _ = own.insert(Value::symbol("in"), value.clone()),
            Value::Unknown if kind.ends_with("clusion") => _ = own.insert(Value::symbol("in"), Value::Unknown),
            other => _ = own.insert(Value::symbol("with"), other.clone()),
        }
        found.push((kind.rsplit('/').next().unwrap_or(kind).into(), own));
    }
    found
}

impl Reader<'_> {
    /// Nothing if the call declares no validation.
    pub(super) fn declare_validations(&mut self, declaration: &mut Declaration) -> Option<()> {
        let method = declaration.message.method;
        let kind = match method {
            "validates" | "validates!" | "validate" | "validates_with" => None,
            "validates_each" => Some("block"),
            "validates_associated" => Some("associated"),
            "validates_size_of" => Some("length"),
            _ => Some(method.strip_prefix("validates_")?.strip_suffix("_of")?),
        };
        let options = declaration.message.take_options();
        let names: Vec<String> = declaration.message.arguments.iter().filter_map(Value::texts).flatten().collect();
        match (kind, method) {
            (Some(kind), _) => self.add_validation(kind, &names, &options, declaration),
            (None, "validate") => self.declare_own_checks(&options, declaration),
            (None, "validates_with") => self.declare_validators(options, declaration),
            (None, _) => {
                for (kind, own) in validators(&options) {
                    self.add_validation(&kind, &names, &own, declaration);
                }
            }
        }
        Some(())
    }

    /// A required `belongs_to` validates that its record is there.
    pub(super) fn validate_if_required(&mut self, association: &Declared) {
        let by_default = self.classes.setting(association.class, REQUIRED_BY_DEFAULT).map(Setting::sure_value);
        let is_left_to_default = ["required", "optional"].iter().all(|option| association.option(option).is_nil());
        let is_required = match association.optional() {
            Some(optional) => !optional,
            None => is_left_to_default && by_default == Some(Value::Bool(true)),
        };
        if association.kind == Macro::BelongsTo && is_required {
            self.classes.all[association.class].behaviour.validations.push(Validation {
                attributes: vec![association.name.clone()],
                conditional: association.is_conditional,
                kind: "presence".into(),
                r#macro: Some("belongs_to".into()),
                source: association.source.clone(),
                ..Validation::default()
            });
        }
    }

    fn declare_own_checks(&mut self, options: &Pairs, declaration: &Declaration) {
        let message = &declaration.message;
        for check in message.arguments.iter().chain(&message.block) {
            let method = check.text().map(Into::into);
            let validation = Validation { method, ..self.validation("validate", &[], options, declaration) };
            self.classes.all[declaration.class].behaviour.validations.push(validation);
        }
    }

    fn declare_validators(&mut self, mut options: Pairs, declaration: &Declaration) {
        let attributes = options.shift_remove(&Value::symbol("attributes")).and_then(|names| names.texts());
        for class in declaration.message.arguments.iter().filter_map(Value::name) {
            let kind = self.app.config.inflector.underscore(demodulize(class).trim_end_matches("Validator"));
            self.add_validation(&kind, attributes.as_deref().unwrap_or_default(), &options, declaration);
        }
    }

    fn validation(&self, kind: &str, attributes: &[String], options: &Pairs, declaration: &Declaration) -> Validation {
        Validation {
            attributes: attributes.to_vec(),
            conditional: declaration.is_conditional || written::has_condition(options),
            kind: kind.into(),
            r#macro: self.macro_of(declaration),
            method: None,
            options: written::options(options),
            source: self.source_of(declaration),
        }
    }

    pub(super) fn add_validation(
        &mut self,
        kind: &str,
        attributes: &[String],
        options: &Pairs,
        declaration: &Declaration,
    ) {
        let validation = self.validation(kind, attributes, options, declaration);
        self.classes.all[declaration.class].behaviour.validations.push(validation);
        if kind == "uniqueness" {
            self.add_uniqueness(attributes, options, declaration);
        }
    }

    fn add_uniqueness(&mut self, attributes: &[String], options: &Pairs, declaration: &Declaration) {
        let is_set = |key| options.option(key).truth() != Some(false);
        let (Some(scope), source) = (options.option("scope").texts(), self.source_of(declaration)) else { return };
        for attribute in attributes {
            self.classes.all[declaration.class].behaviour.uniqueness.push(Uniqueness {
                allow_blank: is_set("allow_blank"),
                case_insensitive: *options.option("case_sensitive") == Value::Bool(false),
                columns: std::iter::once(attribute).chain(&scope).cloned().collect(),
                conditional: declaration.is_conditional || written::has_condition(options) || is_set("conditions"),
                source: source.clone(),
            });
        }
    }
}
