//! The calls that set something on a class.

use rustc_hash::FxHashSet;

use super::state::{Declaration, Reader};
use crate::document::rails::IgnoredColumn;
use crate::models::class::{BASE, DATABASE, Setting};
use crate::models::gap::Cause;
use crate::ruby::{Pairs, Value};

/// The database that `connects_to` writes to, or that of its first shard.
fn database(options: &Pairs) -> Value {
    let first_shard = if let Value::Hash(shards) = options.option("shards") { shards.values().next() } else { None };
    let Value::Hash(roles) = first_shard.unwrap_or(options.option("database")) else { return Value::Unknown };
    let writing = roles.option("writing");
    if writing.is_nil() { roles.option("reading") } else { writing }.clone()
}

impl Reader<'_> {
    /// Nothing if the call sets nothing.
    pub(super) fn configure(&mut self, declaration: &mut Declaration) -> Option<()> {
        let (method, first) = (declaration.message.method, declaration.message.argument(0).clone());
        let all = |declaration: &Declaration| Value::Array(declaration.message.arguments.clone());
        let own = &mut self.classes.all[declaration.class];
        match method {
            // What is set for every model is read with the rest of the configuration.
            _ if declaration.class == BASE => return None,
            "primary_abstract_class" => own.is_abstract = true,
            "abstract_class=" => own.is_abstract = first.truth() != Some(false),
            "attribute" => own.attributes.extend(first.text().map(|name| (name.into(), None))),
            "alias_attribute" => {
                let column = declaration.message.argument(1).text().map(Into::into);
                own.attributes.extend(first.text().map(|name| (name.into(), column)));
            }
            "attr_accessor" | "attr_reader" | "attr_writer" => {
                for name in declaration.message.arguments.iter().filter_map(Value::texts).flatten() {
                    own.attributes.entry(name).or_default();
                }
            }
            "ignored_columns=" => self.ignore_columns(declaration),
            "connects_to" => self.set(DATABASE, database(&declaration.message.take_options()), declaration),
            // Without the condition, the class stays on its parent's database.
            "establish_connection" if declaration.is_conditional && first.text().is_none() => {}
            "establish_connection" => self.set(DATABASE, first, declaration),
            "query_constraints" => self.set(method, all(declaration), declaration),
            "primary_keys=" => self.set("primary_key", all(declaration), declaration),
            "set_table_name" | "set_primary_key" | "set_inheritance_column" => {
                self.set(&method["set_".len()..], first, declaration);
            }
            _ => self.set(
                method.strip_suffix('=').filter(|name| name.ends_with(char::is_alphanumeric))?,
                first,
                declaration,
            ),
        }
        Some(())
    }

    fn set(&mut self, name: &str, value: Value, declaration: &Declaration) {
        let source = self.source_of(declaration);
        let settings = &mut self.classes.all[declaration.class].settings;
        match settings.get_mut(name).filter(|_| declaration.is_conditional) {
            // Two branches that agree leave no doubt.
            Some(earlier) if earlier.value == value => earlier.is_sure = true,
            Some(earlier) => earlier.value = Value::Unknown,
            None => _ = settings.insert(name.into(), Setting { value, is_sure: !declaration.is_conditional, source }),
        }
    }

    /// The list that is assigned replaces the inherited one.
    fn ignore_columns(&mut self, declaration: &Declaration) {
        let (class, source) = (declaration.class, self.source_of(declaration));
        let owner = self.classes.all[class].name.clone();
        let Some(names) = declaration.message.argument(0).texts() else {
            return self.report(Cause::UnknownIgnoredColumns { class: owner }, source);
        };
        let parents = self.classes.all[class].parent.map(|parent| self.classes.ignored_columns(parent));
        let inherited: FxHashSet<String> = parents.iter().flatten().map(|(_, column)| column.name.clone()).collect();
        let shared = declaration.frame.scope.owner() != Some(&owner) || declaration.is_conditional;
        let own = &mut self.classes.all[class];
        let mut earlier = std::mem::take(&mut own.ignored_columns);
        own.heeded_columns.clone_from(&inherited);
        for name in names {
            if inherited.contains(&name) {
                own.heeded_columns.remove(&name);
            } else if !own.ignored_columns.contains_key(&name) {
                let added = || IgnoredColumn { name: name.clone(), shared, source: source.clone() };
                own.ignored_columns.insert(name.clone(), earlier.swap_remove(&name).unwrap_or_else(added));
            }
        }
    }
}
