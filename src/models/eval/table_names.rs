//! What a model's class answers when it is asked: above all, its table's name.

use std::rc::Rc;

use super::calls::Message;
use super::{Evaluator, Frame};
use crate::document::rails::Stored;
use crate::models::value::Value;

impl Evaluator<'_> {
    /// Active Record's own class methods that take no arguments. Nothing for any other.
    pub(super) fn class_reader(&mut self, class: usize, message: &Message) -> Option<Value> {
        let named = |class: usize| Value::Module(self.classes.all[class].name.clone());
        Some(match message.method {
            _ if !message.arguments.is_empty() => return None,
            "table_name" => self.table_name(class),
            "table_name_prefix" | "table_name_suffix" => self.affix(class, message.method),
            "base_class" => named(self.classes.base(class)),
            "superclass" => named(self.classes.all[class].parent?),
            "sti_name" | "model_name" => Value::Str(self.classes.all[class].name.clone()),
            "ignored_columns" => {
                let ignored = self.classes.lineage(class).flat_map(|class| &class.ignored_columns);
                Value::Array(ignored.map(|column| Value::string(&column.name)).collect())
            }
            method => return self.enum_values(class, method).or_else(|| self.attribute(class, method)),
        })
    }

    /// `Order.statuses`.
    fn enum_values(&self, class: usize, method: &str) -> Option<Value> {
        let mut enums = self.classes.lineage(class).flat_map(|class| &class.enums);
        let found =
            enums.find(|found| !found.labels.is_empty() && self.config.inflector.pluralize(&found.column) == method)?;
        let value = |stored: &Stored| match stored {
            Stored::Null => Value::Nil,
            Stored::Boolean(flag) => Value::Bool(*flag),
            Stored::Integer(number) => Value::Integer(*number),
            Stored::Text(text) => Value::string(text),
        };
        // The labels are kept sorted, so only values that count upward still show the order that they were written in.
        let pairs = crate::document::rails::by_value(&found.labels).into_iter();
        Some(Value::Hash(pairs.map(|(label, stored)| (Value::string(label), value(stored))).collect()))
    }

    /// An inherited class attribute: what the app's own method of that name returns, or else what was assigned.
    pub(super) fn attribute(&mut self, class: usize, name: &str) -> Option<Value> {
        self.class_method(&self.classes.all[class].name.clone(), name).or_else(|| {
            let setting = self.classes.setting(class, name)?;
            Some(if setting.sure { setting.value.clone() } else { Value::Unknown })
        })
    }

    fn affix(&mut self, class: usize, name: &str) -> Value {
        let global =
            if name == "table_name_prefix" { &self.config.table_name_prefix } else { &self.config.table_name_suffix };
        self.attribute(class, name).unwrap_or_else(|| Value::string(global))
    }

    /// The prefix or suffix of the nearest enclosing module or class that has one, or else the class's own.
    fn full_affix(&mut self, class: usize, name: &str) -> Option<String> {
        let own = self.classes.all[class].name.clone();
        for outer in own.rmatch_indices("::").map(|(at, _)| &own[..at]) {
            let Some(outer) = self.registry.exists(outer) else { continue };
            let found = match self.class(&outer) {
                Some(model) => Some(self.affix(model, name)),
                None => self.class_method(&outer, name).or_else(|| self.module_attribute(&outer, name)),
            };
            if let Some(found) = found {
                return found.text();
            }
        }
        self.affix(class, name).text()
    }

    /// A module's `mattr_accessor` or assignment, or the prefix that an engine's `isolate_namespace` gives it.
    fn module_attribute(&mut self, module: &Rc<str>, name: &str) -> Option<Value> {
        for (definition, scope) in self.registry.bodies(module) {
            for call in definition.body.iter().filter_map(|node| node.expr.call()).rev() {
                let mut frame = Frame::new(module.clone(), scope.clone(), false);
                if call.method.strip_suffix('=') == Some(name) {
                    return Some(self.statements(&call.arguments, &mut frame));
                }
                if call.method.contains("attr_")
                    && call.arguments.first().and_then(|first| first.expr.text()) == Some(name)
                {
                    return Some(
                        call.split().1.and_then(|o| o.get("default")?.text()).map_or(Value::Unknown, Value::string),
                    );
                }
            }
        }
        let mut isolated = self.registry.isolated.clone().into_iter().filter(|_| name == "table_name_prefix");
        isolated.find(|(written, scope)| {
            module.ends_with(written.trim_start_matches("::"))
                && self.registry.resolve(written, scope).as_ref() == Some(module)
        })?;
        let engine = self.config.inflector.underscore(module).replace('/', "_");
        Some(Value::string(&format!("{}{engine}_", self.config.table_name_prefix)))
    }

    /// `Nil` for an abstract class that has none.
    pub(super) fn table_name(&mut self, class: usize) -> Value {
        self.deeper(|this| {
            let own = &this.classes.all[class];
            let (parent, is_abstract) = (own.parent, own.is_abstract);
            let set = own.setting("table_name").map(|set| if set.sure { set.value.clone() } else { Value::Unknown });
            if let Some(name) = this.class_method(&own.name.clone(), "table_name").or(set) {
                return name;
            }
            let inherited = match parent {
                Some(parent) if is_abstract || this.classes.all[parent].is_abstract => this.table_name(parent),
                Some(_) => this.table_name(this.classes.base(class)),
                None => Value::Nil,
            };
            if is_abstract || inherited != Value::Nil {
                return inherited;
            }
            this.derived_table_name(class).map_or(Value::Unknown, |name| Value::Str(name.into()))
        })
    }

    fn derived_table_name(&mut self, class: usize) -> Option<String> {
        let (name, inflector) = (self.classes.all[class].name.clone(), &self.config.inflector);
        let (outer, last) = name.rsplit_once("::").unwrap_or(("", &name));
        let pluralizes = |this: &mut Self, class| {
            this.attribute(class, "pluralize_table_names")
                .map_or(Some(this.config.pluralize_table_names), |set| set.truth())
        };
        let mut contained = String::new();
        if let Some(container) = self.class(&outer.into()).filter(|outer| !self.classes.all[*outer].is_abstract) {
            let table = self.table_name(container).text()?;
            contained = if pluralizes(self, container)? { inflector.singularize(&table) } else { table } + "_";
        }
        let own = inflector.underscore(last);
        let own = if pluralizes(self, class)? { inflector.pluralize(&own) } else { own };
        Some(
            [
                self.full_affix(class, "table_name_prefix")?,
                contained,
                own,
                self.full_affix(class, "table_name_suffix")?,
            ]
            .concat(),
        )
    }
}
