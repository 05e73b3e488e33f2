//! The name of a model's table, and the prefix or suffix that a module gives it.

use super::state::Reader;
use crate::models::association::ClassId;
use crate::ruby::tree::{Call, Span};
use crate::ruby::{Evaluator, FullName, Inflector, Message, Value, demodulize};

const PREFIX: &str = "table_name_prefix";
const SUFFIX: &str = "table_name_suffix";

/// A `model_name` is held as its string. These are the further methods that it has.
pub(super) fn model_name_word(name: &str, method: &str, inflector: &Inflector) -> Option<Value> {
    let singular = || inflector.underscore(name).replace('/', "_");
    Some(Value::string(&match method {
        "singular" => singular(),
        "plural" => inflector.pluralize(&singular()),
        "element" => inflector.underscore(demodulize(name)),
        "collection" => inflector.pluralize(&inflector.underscore(name)),
        _ => return None,
    }))
}

/// `self.table_name_prefix = …` or `mattr_accessor :table_name_prefix`.
fn sets_attribute(call: &Call, name: &str) -> bool {
    let first = call.arguments.first().and_then(|first| first.expr.text());
    call.method.strip_suffix('=') == Some(name) || (call.method.contains("attr_") && first == Some(name))
}
/// Those that a macro of `gem_macros.tsv` asks for.
const GEM_SETTINGS: [&str; 3] = ["default_sentinel_value", "lock_strategy", "unlock_strategy"];

impl Evaluator<'_, Reader<'_>> {
    /// A call on a module or a class that is no model. Nothing unless it bears on a model's names.
    pub(super) fn module_word(&mut self, module: &FullName, message: &mut Message) -> Option<Value> {
        let is_affix = |name: &&str| [PREFIX, SUFFIX].contains(name);
        let (owner, setting, value) = match (message.method, message.argument(0)) {
            ("new", class) if &**module == "ActiveModel::Name" => {
                let given = message.argument(2);
                return Some(Value::string(if given.is_nil() { class } else { given }.name()?));
            }
            ("isolate_namespace", Value::Module(engine)) => {
                let config = &self.vocabulary.app.config;
                let name = config.inflector.underscore(engine).replace('/', "_");
                (engine.clone(), PREFIX.into(), Value::string(&format!("{}{name}_", config.table_name_prefix)))
            }
            (method, first) if method.contains("attr_") => {
                let affix = first.text().filter(is_affix)?.into();
                (
                    module.clone(),
                    affix,
                    message.take_options().get(&Value::symbol("default")).cloned().unwrap_or_default(),
                )
            }
            (method, first) => {
                let setting = method.strip_suffix('=').filter(|name| is_affix(name) || GEM_SETTINGS.contains(name))?;
                (module.clone(), setting.into(), first.clone())
            }
        };
        let value = if self.is_conditional() && message.method != "isolate_namespace" { Value::Unknown } else { value };
        self.vocabulary.module_settings.insert((owner, setting), value);
        Some(Value::Unknown)
    }

    /// What Active Record itself answers: `Nil` for an abstract class that has none.
    pub(super) fn table_name(&mut self, class: ClassId) -> Value {
        let classes = &self.vocabulary.classes;
        let own = &classes.all[class];
        if let Some(setting) = own.settings.get("table_name") {
            return setting.sure_value();
        }
        let is_abstract = own.is_abstract;
        let ancestor = own
            .parent
            .map(|parent| if is_abstract || classes.all[parent].is_abstract { parent } else { classes.base(class) });
        let inherited = ancestor.map_or(Value::Nil, |ancestor| self.ask(ancestor, "table_name").unwrap_or_default());
        if is_abstract || !inherited.is_nil() {
            return inherited;
        }
        self.derived_table_name(class).map_or(Value::Unknown, |name| Value::Str(name.into()))
    }

    fn derived_table_name(&mut self, class: ClassId) -> Option<String> {
        let inflector = &self.vocabulary.app.config.inflector;
        let own = inflector.underscore(demodulize(&self.model_name(class)?));
        let own = if self.pluralizes(class)? { inflector.pluralize(&own) } else { own };
        Some(
            [self.full_affix(class, PREFIX)?, self.container_prefix(class)?, own, self.full_affix(class, SUFFIX)?]
                .concat(),
        )
    }

    fn pluralizes(&mut self, class: ClassId) -> Option<bool> {
        self.ask(class, "pluralize_table_names")?.truth()
    }

    /// A model inside another has that one's table before its own name.
    fn container_prefix(&mut self, class: ClassId) -> Option<String> {
        let name = self.vocabulary.classes.all[class].name.clone();
        let container = name.rsplit_once("::").and_then(|(outer, _)| self.model(&outer.into()));
        let Some(container) = container.filter(|outer| !self.vocabulary.classes.all[*outer].is_abstract) else {
            return Some(String::new());
        };
        let table = self.ask_name(container, "table_name")?;
        let inflector = &self.vocabulary.app.config.inflector;
        Some(if self.pluralizes(container)? { inflector.singularize(&table) } else { table } + "_")
    }

    /// The prefix or suffix of the nearest enclosing module or class that has one, or else the class's own.
    fn full_affix(&mut self, class: ClassId, affix: &str) -> Option<String> {
        let name = self.vocabulary.classes.all[class].name.clone();
        let mut enclosing = name.rmatch_indices("::").map(|(at, _)| &name[..at]);
        let found = enclosing.find_map(|outer| {
            let outer = self.namespaces.find(outer)?;
            match self.model(&outer) {
                Some(model) => self.ask(model, affix),
                None => self.affix_of_module(&outer, affix),
            }
        });
        found.or_else(|| self.ask(class, affix))?.to_s()
    }

    fn affix_of_module(&mut self, module: &FullName, affix: &str) -> Option<Value> {
        let (this, key) = (Value::Module(module.clone()), (module.clone(), affix.into()));
        if let Some(own) = self.own_method(&this, &mut Message::new(affix, Vec::new(), Span::default())) {
            return Some(own);
        }
        // The body of a module among the models is not run, so what sets the attribute is picked out of it.
        for body in self
            .namespaces
            .bodies(module)
            .iter()
            .filter(|_| !self.vocabulary.module_settings.contains_key(&key))
            .collect::<Vec<_>>()
        {
            let frame = self.frame(this.clone(), body.scope.clone());
            let statements = body.definition.body.iter();
            for statement in statements.filter(|node| node.expr.call().is_some_and(|call| sets_attribute(call, affix)))
            {
                self.evaluate(statement, &frame);
            }
        }
        self.vocabulary.module_settings.get(&key).cloned()
    }
}
