//! `enum`, in its old form and its new.

use super::attributes::affix;
use super::state::{Declaration, Reader};
use crate::document::rails::Stored;
use crate::models::association::ClassId;
use crate::models::class::{ByName, Enum};
use crate::models::gap::Cause;
use crate::ruby::{Message, Pairs, Value};

const OPTIONS: [&str; 6] = ["prefix", "suffix", "scopes", "default", "validate", "instance_methods"];

/// By their names in the new form. The old one starts each with `_`.
fn options_of(message: &Message) -> Pairs {
    let (Some(Value::Hash(keywords)), is_old) = (message.arguments.last(), message.arguments.len() == 1) else {
        return Pairs::default();
    };
    let option = |(key, value): (&Value, &Value)| {
        let name = if is_old { key.text()?.strip_prefix('_')? } else { key.text()? };
        (OPTIONS.contains(&name) && !matches!(value, Value::Integer(_))).then(|| (Value::symbol(name), value.clone()))
    };
    keywords.iter().filter_map(option).collect()
}

/// Each name that a call declares, with its values.
fn declared_enums(message: &mut Message) -> Vec<(Value, Value)> {
    let is_option = |name: Option<&str>| name.is_some_and(|name| OPTIONS.contains(&name));
    let mut keywords = message.take_options();
    match &message.arguments[..] {
        // `enum status: [...], _prefix: true`.
        [] => keywords
            .into_iter()
            .filter(|(key, _)| !is_option(key.text().and_then(|key| key.strip_prefix('_'))))
            .collect(),
        [name] => {
            // In `enum :plan, { default: 0, pro: 1 }`, `default` is a label: no option takes a number.
            if !keywords.values().all(|value| matches!(value, Value::Integer(_))) {
                keywords.retain(|key, _| !is_option(key.text()));
            }
            vec![(name.clone(), Value::Hash(keywords))]
        }
        [name, values, ..] => vec![(name.clone(), values.clone())],
    }
}

fn stored(value: &Value) -> Option<Stored> {
    match value {
        Value::Nil => Some(Stored::Null),
        Value::Bool(flag) => Some(Stored::Boolean(*flag)),
        Value::Integer(number) => Some(Stored::Integer(*number)),
        Value::Str(text) | Value::Symbol(text) => Some(Stored::Text(text.to_string())),
        _ => None,
    }
}

fn value_of(stored: &Stored) -> Value {
    match stored {
        Stored::Null => Value::Nil,
        Stored::Boolean(flag) => Value::Bool(*flag),
        Stored::Integer(number) => Value::Integer(*number),
        Stored::Text(text) => Value::string(text),
    }
}

/// An array counts from zero.
fn labels(values: &Value) -> Option<ByName<Stored>> {
    match values {
        Value::Array(labels) => {
            labels.iter().zip(0..).map(|(label, n)| Some((label.to_s()?, Stored::Integer(n)))).collect()
        }
        Value::Hash(pairs) => pairs.iter().map(|(label, value)| Some((label.to_s()?, stored(value)?))).collect(),
        _ => None,
    }
}

impl Reader<'_> {
    pub(super) fn declare_enums(&mut self, declaration: &mut Declaration) {
        let source = self.source_of(declaration);
        let options = options_of(declaration.message);
        for (name, values) in declared_enums(declaration.message) {
            let (name, labels) = (name.text().map(String::from), labels(&values));
            if name.is_none() || labels.is_none() {
                let class = self.classes.all[declaration.class].name.clone();
                self.report(Cause::UnknownEnum { class, name: name.clone() }, source.clone());
            }
            let (Some(name), mut labels) = (name, labels.unwrap_or_default()) else { continue };
            self.validate_enum(&name, options.option("validate"), declaration);
            let [prefix, suffix] = ["prefix", "suffix"].map(|key| affix(options.option(key), &name));
            let has_scopes = *options.option("scopes") != Value::Bool(false);
            let plural = self.app.config.inflector.pluralize(&name);
            let enums = &mut self.classes.all[declaration.class].enums;
            if declaration.is_conditional && enums.get(&plural).is_some_and(|earlier| earlier.labels != labels) {
                labels.clear();
            }
            enums.insert(plural, Enum { name, labels, prefix, suffix, has_scopes, source: source.clone() });
        }
    }

    /// `validate:` is `true`, or the options of an inclusion.
    fn validate_enum(&mut self, name: &str, validate: &Value, declaration: &Declaration) {
        let options = match validate {
            Value::Bool(true) => Pairs::default(),
            Value::Hash(options) => options.clone(),
            _ => return,
        };
        self.add_validation("inclusion", &[name.into()], &options, declaration);
        if let Some(added) = self.classes.all[declaration.class].behaviour.validations.last_mut() {
            added.r#macro.get_or_insert_with(|| "enum".into());
        }
    }

    /// `Order.statuses`.
    pub(super) fn enum_values(&self, class: ClassId, method: &str) -> Option<Value> {
        let found = self.classes.lineage(class).find_map(|class| class.enums.get(method))?;
        let pairs = found.labels.iter().map(|(label, stored)| (Value::string(label), value_of(stored)));
        Some(if found.labels.is_empty() { Value::Unknown } else { Value::Hash(pairs.collect()) })
    }
}
