//! The attributes that are no column of their own name: aliases, stored, encrypted and delegated ones, and attachments.

use super::state::{Declaration, Reader};
use crate::document::rails::{Attribute, Delegation};
use crate::ruby::{Pairs, Value};

/// `prefix:` or `suffix:`, which is a word, or `true` for `usual`.
pub(super) fn affix(value: &Value, usual: &str) -> Option<String> {
    if *value == Value::Bool(true) { Some(usual.into()) } else { value.text().map(Into::into) }
}

fn accessor(key: &str, store: &str, options: &Pairs) -> String {
    let [prefix, suffix] = ["prefix", "suffix"].map(|option| affix(options.option(option), store));
    [prefix, Some(key.into()), suffix].into_iter().flatten().collect::<Vec<_>>().join("_")
}

fn names(values: &[Value]) -> Vec<String> {
    values.iter().filter_map(Value::texts).flatten().collect()
}

impl Reader<'_> {
    fn attribute(&self, name: String, column: Option<String>, declaration: &Declaration) -> Attribute {
        const OF_ACTIVE_RECORD: [&str; 4] = ["alias_attribute", "store", "store_accessor", "encrypts"];
        let own = Some(declaration.message.method).filter(|method| !OF_ACTIVE_RECORD.contains(method));
        let r#macro = self.macro_of(declaration).or(own.map(Into::into));
        Attribute { column, r#macro, name, source: self.source_of(declaration) }
    }

    /// Takes note of any that a call declares. The call may have a further meaning.
    pub(super) fn note_attributes(&mut self, declaration: &Declaration) {
        let message = &declaration.message;
        let no_options = Pairs::default();
        let options = if let Some(Value::Hash(options)) = message.arguments.last() { options } else { &no_options };
        let first = message.argument(0).text();
        match (message.method, first) {
            ("alias_attribute", Some(name)) => {
                let alias = self.attribute(name.into(), message.argument(1).text().map(Into::into), declaration);
                self.classes.all[declaration.class].behaviour.aliases.push(alias);
            }
            ("store", Some(store)) => self.store(store, options.option("accessors").texts(), options, declaration),
            ("store_accessor", Some(store)) => {
                let keys = message.arguments[1..].iter().filter(|key| !matches!(key, Value::Hash(_)));
                self.store(store, Value::Array(keys.cloned().collect()).texts(), options, declaration);
            }
            ("store_attribute", Some(store)) => self.store(store, message.argument(1).texts(), options, declaration),
            ("jsonb_accessor", Some(store)) => {
                let keys = options.keys().map(|key| key.text().map(Into::into)).collect();
                self.store(store, keys, &no_options, declaration);
            }
            ("typed_store", Some(store)) => self.store(store, keys_of_typed_store(declaration), options, declaration),
            ("has_secure_password", name) => {
                let name = name.unwrap_or("password");
                self.keep_in(&format!("{name}_digest"), name.into(), declaration);
            }
            ("has_secure_token", name) => {
                self.classes.all[declaration.class].behaviour.filled_in.push(name.unwrap_or("token").into());
            }
            ("needs_columns", _) if declaration.frame.scope.file.gem.is_some() && !declaration.is_conditional => {
                let needed = names(&message.arguments).into_iter().map(|name| self.attribute(name, None, declaration));
                let needed: Vec<Attribute> = needed.collect();
                self.classes.all[declaration.class].behaviour.needed_columns.extend(needed);
            }
            ("monetize", _) => self.monetize(options, declaration),
            ("delegate", _) => self.delegate(options, declaration),
            ("alias_attribute" | "attribute" | "store" | "store_accessor", None) => {
                self.classes.all[declaration.class].has_unknown_names = true;
            }
            ("encrypts" | "has_encrypted" | "attr_encrypted", _) => self.encrypt(options, declaration),
            ("has_one_attached" | "has_many_attached" | "has_rich_text", Some(name)) => {
                let attachment = self.attribute(name.into(), None, declaration);
                self.classes.all[declaration.class].behaviour.attachments.push(attachment);
            }
            _ => {}
        }
    }

    /// `keys` are nothing if they are only known at run time.
    fn store(&mut self, store: &str, keys: Option<Vec<String>>, options: &Pairs, declaration: &Declaration) {
        self.classes.all[declaration.class].has_unknown_names |= keys.is_none();
        for key in keys.into_iter().flatten() {
            self.keep_in(store, accessor(&key, store, options), declaration);
        }
    }

    fn keep_in(&mut self, column: &str, name: String, declaration: &Declaration) {
        let stored = self.attribute(name, Some(column.into()), declaration);
        let class = &mut self.classes.all[declaration.class];
        class.attributes.entry(stored.name.clone()).or_default();
        class.behaviour.stored.push(stored);
    }

    /// money-rails gives `price_cents` the accessor `price`.
    fn monetize(&mut self, options: &Pairs, declaration: &Declaration) {
        for column in names(&declaration.message.arguments) {
            if let Some(name) = options.option("as").text().or(column.strip_suffix("_cents")) {
                self.keep_in(&column, name.into(), declaration);
            }
        }
    }

    fn delegate(&mut self, options: &Pairs, declaration: &Declaration) {
        let (Some(to), methods) = (options.option("to").text(), names(&declaration.message.arguments)) else { return };
        let prefix = affix(options.option("prefix"), to);
        let delegation = Delegation { methods, prefix, source: self.source_of(declaration), to: to.into() };
        self.classes.all[declaration.class].behaviour.delegations.push(delegation);
    }

    fn encrypt(&mut self, options: &Pairs, declaration: &Declaration) {
        for name in names(&declaration.message.arguments) {
            // Rails keeps the column. The gems name another after the attribute.
            let named = |option, usual: String| Some(options.option(option).text().map_or(usual, Into::into));
            let column = match declaration.message.method {
                "has_encrypted" => named("encrypted_attribute", format!("{name}_ciphertext")),
                "attr_encrypted" => named("attribute", format!("encrypted_{name}")),
                _ => None,
            };
            let encrypted = self.attribute(name, column, declaration);
            self.classes.all[declaration.class].behaviour.encrypted.push(encrypted);
        }
    }
}

/// Each line of its block is `s.type :key`.
fn keys_of_typed_store(declaration: &Declaration) -> Option<Vec<String>> {
    let lines = declaration.message.closure()?.block.body.iter();
    lines.map(|line| Some(line.expr.call()?.arguments.first()?.expr.text()?.into())).collect()
}
