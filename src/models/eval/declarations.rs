//! The calls that Active Record answers in a class body.

use super::calls::Message;
use super::{Evaluator, Frame};
use crate::document::rails::{IgnoredColumn, Labels, ModelEnum, Stored, Uniqueness};
use crate::models::class::{Declared, Macro, Setting};
use crate::models::value::{Pairs, Value, merge, option};

/// The setting that holds the name of a class's database.
pub(crate) const DATABASE: &str = "connects_to";

impl Evaluator<'_> {
    /// Nothing if the call is no declaration.
    pub(super) fn declare(&mut self, class: usize, message: &mut Message, frame: &mut Frame) -> Option<Value> {
        if let Ok(kind) = message.method.parse::<Macro>() {
            self.associate(class, kind, message, frame);
            return Some(Value::Unknown);
        }
        match (message.method, message.block) {
            ("delegated_type", _) => {
                let mut options = message.options();
                merge(&mut options, [(Value::Symbol("polymorphic".into()), Value::Bool(true))]);
                message.arguments.push(Value::Hash(options));
                self.associate(class, Macro::BelongsTo, message, frame);
            }
            ("include" | "prepend" | "extend", _) => {
                for module in message.arguments.iter().rev() {
                    match (module, message.method) {
                        (Value::Module(module), "extend") => self.extend(class, module, frame.conditional),
                        (Value::Module(module), _) => self.include(class, module, frame.conditional),
                        _ => {
                            let text = "A module that is only known at run time is mixed in, and may add associations.";
                            self.gap(&"".into(), frame.at(message.line), text.into()).minor = true;
                        }
                    }
                }
            }
            ("with_options", Some(block)) => {
                let known = !message.arguments.contains(&Value::Unknown);
                let mut options = message.options();
                options.extend((!known).then_some((Value::Unknown, Value::Unknown)));
                // A block with a parameter sends only to that with the options.
                let inner = if block.parameters.is_empty() { options.clone() } else { frame.defaults.clone() };
                let outer = std::mem::replace(&mut frame.defaults, inner);
                self.run_block(block, vec![Value::Defaults(options)], frame);
                frame.defaults = outer;
            }
            ("class_eval" | "class_exec" | "module_eval" | "instance_eval" | "instance_exec", Some(block)) => {
                let name = self.classes.all[class].name.clone();
                self.gain_defined(class, &block.body, true, &frame.scope);
                let outer = std::mem::replace(&mut frame.this, name.clone());
                let given =
                    if message.arguments.is_empty() { vec![Value::Module(name)] } else { message.arguments.clone() };
                self.run_block(block, given, frame);
                frame.this = outer;
            }
            ("concerning", Some(block)) => {
                for n in [false, true] {
                    self.concern_parts(class, &block.body, frame, n);
                }
            }
            ("enum", _) => self.enums(class, message, frame),
            ("validates" | "validates!" | "validates_uniqueness_of", _) => self.uniqueness(class, message, frame),
            _ => return self.configure(class, message, frame),
        }
        Some(Value::Unknown)
    }

    /// The calls that set something on the class.
    fn configure(&mut self, class: usize, message: &mut Message, frame: &Frame) -> Option<Value> {
        let first = message.arguments.first().cloned().unwrap_or(Value::Nil);
        let own = &mut self.classes.all[class];
        let (name, value) = match message.method {
            // What is set for every model is read with the rest of the configuration.
            _ if own.parent.is_none() => return None,
            "primary_abstract_class" | "abstract_class=" => {
                own.is_abstract = first != Value::Bool(false);
                return Some(first);
            }
            "default_scope" => {
                own.has_default_scope = true;
                return Some(Value::Unknown);
            }
            "attribute" | "alias_attribute" | "attr_accessor" | "attr_reader" | "store_accessor" => {
                let column =
                    message.arguments.get(1).and_then(Value::name).filter(|_| message.method == "alias_attribute");
                let count = if message.method.ends_with("attribute") { 1 } else { usize::MAX };
                let names = message.arguments.iter().take(count).filter_map(Value::names).flatten();
                own.attributes.extend(names.map(|name| (name, column.map(Into::into))));
                return Some(Value::Unknown);
            }
            "ignored_columns=" | "ignored_columns+=" | "ignored_columns|=" => {
                self.ignore_columns(class, &first, message, frame);
                return Some(first);
            }
            "connects_to" => {
                let options = message.options();
                let first_shard =
                    if let Value::Hash(shards) = option(&options, "shards") { shards.first() } else { None };
                match first_shard.map_or(option(&options, "database"), |(_, roles)| roles) {
                    Value::Hash(roles) => (
                        DATABASE,
                        Some(option(roles, "writing"))
                            .filter(|name| **name != Value::Nil)
                            .unwrap_or(option(roles, "reading"))
                            .clone(),
                    ),
                    _ => (DATABASE, Value::Unknown),
                }
            }
            // Without the condition, the class stays on its parent's database.
            "establish_connection" if frame.conditional && first.name().is_none() => return Some(Value::Unknown),
            "establish_connection" => (DATABASE, first),
            "primary_keys=" => (
                "primary_key",
                if message.arguments.len() > 1 { Value::Array(message.arguments.clone()) } else { first },
            ),
            "set_table_name" | "set_primary_key" | "set_inheritance_column" => (&message.method[4..], first),
            method => (method.strip_suffix('=').filter(|name| name.ends_with(char::is_alphanumeric))?, first),
        };
        let (source, sure) = (frame.at(message.line), !frame.conditional);
        let setting = match own.settings.extract_if(.., |known| known.name == name).next() {
            Some(known) if !sure => {
                Setting { value: if known.value == value { value } else { Value::Unknown }, sure: true, ..known }
            }
            _ => Setting { name: name.into(), value, sure, source },
        };
        own.settings.push(setting);
        Some(Value::Unknown)
    }

    fn associate(&mut self, class: usize, kind: Macro, message: &mut Message, frame: &Frame) {
        let (mut options, source) = (message.options(), frame.at(message.line));
        let owner = self.classes.all[class].name.clone();
        let Some(name) = message.arguments.first().and_then(Value::name).filter(|name| !name.is_empty()) else {
            self.gap(&owner, source, format!("{owner} has a {kind} whose name is only known at run time."));
            return;
        };
        let scope = match message.arguments.get(1) {
            Some(Value::Lambda(text)) => Some(text.clone()),
            Some(Value::Nil) | None => None,
            // Before options it can only be a scope; alone, it may as well be the options.
            Some(_) if !options.is_empty() => Some("-> { … }".into()),
            Some(_) => {
                options.push((Value::Unknown, Value::Unknown));
                None
            }
        };
        let associations = &mut self.classes.all[class].associations;
        let earlier = associations.extract_if(.., |declared| declared.name == name).next();
        if frame.conditional && earlier.is_some_and(|earlier| earlier.options != options) {
            options = vec![(Value::Unknown, Value::Unknown)];
        }
        let gem_macro = frame.gem_macro.as_ref().map(|(name, _)| name.clone());
        let conditional = frame.conditional;
        associations.push(Declared { name: name.into(), kind, options, scope, class, source, conditional, gem_macro });
    }

    fn enums(&mut self, class: usize, message: &mut Message, frame: &Frame) {
        const OPTIONS: [&str; 6] = ["prefix", "suffix", "scopes", "default", "validate", "instance_methods"];
        let mut keywords = message.options();
        let old_style = message.arguments.is_empty();
        let is_option = |key: &Value| {
            let name = key.name().and_then(|name| if old_style { name.strip_prefix('_') } else { Some(name) });
            name.is_some_and(|name| OPTIONS.contains(&name))
        };
        // In `enum :plan, { default: 0, pro: 1 }`, `default` is a label: no option takes a number.
        let is_values = !old_style
            && message.arguments.len() == 1
            && keywords.iter().all(|(_, value)| matches!(value, Value::Integer(_)));
        keywords.retain(|(key, _)| is_values || !is_option(key));
        let declared: Pairs = match std::mem::take(&mut message.arguments) {
            none if none.is_empty() => keywords,
            mut given => vec![(given.remove(0), given.into_iter().next().unwrap_or(Value::Hash(keywords)))],
        };
        let (owner, source) = (self.classes.all[class].name.clone(), frame.at(message.line));
        for (name, values) in declared {
            let labels = labels(&values).filter(|_| name.is_known());
            if labels.is_none() {
                let name = name.name().map(|name| format!(" {name}")).unwrap_or_default();
                self.gap(
                    &owner,
                    source.clone(),
                    format!("The values of {owner}'s enum{name} are only known at run time."),
                )
                .of_model = true;
            }
            let Some(column) = name.name() else { continue };
            let enums = &mut self.classes.all[class].enums;
            let differs = enums
                .extract_if(.., |known| known.column == column)
                .any(|known| Some(&known.labels) != labels.as_ref());
            let labels = labels.filter(|_| !(differs && frame.conditional)).unwrap_or_default();
            enums.push(ModelEnum { column: column.into(), labels, source: source.clone(), r#virtual: false });
        }
    }

    fn uniqueness(&mut self, class: usize, message: &mut Message, frame: &Frame) {
        let mut options = message.options();
        match option(&options, "uniqueness").clone() {
            _ if message.method == "validates_uniqueness_of" => {}
            Value::Hash(own) => merge(&mut options, own),
            Value::Bool(true) => {}
            _ => return,
        }
        let is_set = |key| option(&options, key).truth() != Some(false);
        let Some(scope) = option(&options, "scope").names() else { return };
        for attribute in message.arguments.iter().filter_map(Value::names).flatten() {
            self.classes.all[class].uniqueness.push(Uniqueness {
                allow_blank: is_set("allow_blank"),
                case_insensitive: *option(&options, "case_sensitive") == Value::Bool(false),
                columns: std::iter::once(attribute).chain(scope.iter().cloned()).collect(),
                conditional: frame.conditional || ["if", "unless", "conditions", "on"].into_iter().any(is_set),
                source: frame.at(message.line),
            });
        }
    }

    fn ignore_columns(&mut self, class: usize, value: &Value, message: &Message, frame: &Frame) {
        let (owner, source) = (self.classes.all[class].name.clone(), frame.at(message.line));
        let Some(names) = value.names() else {
            self.gap(&owner, source, format!("The ignored_columns of {owner} are only known at run time.")).of_model =
                true;
            return;
        };
        let is_own_body = frame.scope.inside.as_ref().is_some_and(|(inside, _)| *inside == owner);
        let own = &mut self.classes.all[class];
        if message.method == "ignored_columns=" {
            own.ignored_columns.retain(|known| names.contains(&known.name));
        }
        for name in names {
            if !self.classes.lineage(class).flat_map(|class| &class.ignored_columns).any(|known| known.name == name) {
                let ignored = IgnoredColumn { name, shared: !is_own_body || frame.conditional, source: source.clone() };
                self.classes.all[class].ignored_columns.push(ignored);
            }
        }
    }
}

/// An enum's values: an array counts from zero.
fn labels(values: &Value) -> Option<Labels> {
    let stored = |value: &Value| match value {
        Value::Nil => Some(Stored::Null),
        Value::Bool(flag) => Some(Stored::Boolean(*flag)),
        Value::Integer(number) => Some(Stored::Integer(*number)),
        Value::Str(text) | Value::Symbol(text) => Some(Stored::Text(text.to_string())),
        _ => None,
    };
    match values {
        Value::Array(labels) => {
            labels.iter().zip(0..).map(|(label, n)| Some((label.text()?, Stored::Integer(n)))).collect()
        }
        Value::Hash(pairs) => pairs.iter().map(|(label, value)| Some((label.text()?, stored(value)?))).collect(),
        _ => None,
    }
}
