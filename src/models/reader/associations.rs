//! `belongs_to`, `has_one`, `has_many`, `has_and_belongs_to_many` and `delegated_type`.

use super::state::{Declaration, Reader};
use crate::app::Version;
use crate::models::association::{ClassId, Declared, Macro, Target};
use crate::models::gap::Cause;
use crate::ruby::{Evaluator, Pairs, Value, demodulize};

/// Stands for a scope whose text is not known.
const SOME_SCOPE: &str = "-> { … }";

impl Evaluator<'_, Reader<'_>> {
    pub(super) fn delegated_type(&mut self, declaration: &mut Declaration) {
        let mut options = declaration.message.take_options();
        options.insert(Value::symbol("polymorphic"), Value::Bool(true));
        declaration.message.arguments.push(Value::Hash(options));
        self.associate(Macro::BelongsTo, declaration);
    }

    pub(super) fn associate(&mut self, kind: Macro, declaration: &mut Declaration) {
        let (class, source) = (declaration.class, self.vocabulary.source_of(declaration));
        let mut options = declaration.message.take_options();
        let Some(name) = declaration.message.argument(0).text().filter(|name| !name.is_empty()) else {
            let class = self.vocabulary.classes.all[class].name.clone();
            return self.vocabulary.report(Cause::UnknownAssociationName { class, kind }, source);
        };
        let scope = match declaration.message.argument(1) {
            Value::Proc(closure) => Some(self.scope_text(closure)),
            Value::Nil => None,
            // Before options it can only be a scope; alone, it may as well be the options.
            _ if !options.is_empty() => Some(SOME_SCOPE.into()),
            _ => {
                options = Pairs::unknown();
                None
            }
        };
        let reader = &mut self.vocabulary;
        let (associations, is_conditional) = (&reader.classes.all[class].associations, declaration.is_conditional);
        if is_conditional && associations.get(name).is_some_and(|earlier| earlier.options != options) {
            options = Pairs::unknown();
        }
        let in_gem = reader.gem_call.as_ref().filter(|_| declaration.frame.scope.file.gem.is_some());
        let (gem_macro, target) = (in_gem.map(|call| call.name.clone()), Target::NotFound);
        let declared =
            Declared { name: name.into(), kind, options, scope, class, source, is_conditional, gem_macro, target };
        reader.classes.all[class]
            .behaviour
            .filled_in
            .extend((!declared.option("default").is_nil()).then(|| name.into()));
        reader.validate_if_required(&declared);
        reader.classes.all[class].associations.insert(name.into(), declared);
    }

    /// Loads the classes that a class's associations name.
    pub(super) fn find_targets(&mut self, class: ClassId) {
        let (own, inflector) = (&self.vocabulary.classes.all[class], &self.vocabulary.app.config.inflector);
        let wanted: Vec<_> = own.associations.values().map(|declared| declared.class_name(inflector)).collect();
        let from = own.name.clone();
        for (position, written) in wanted.into_iter().enumerate() {
            let target = written.map_or(Target::NotFound, |written| self.look_up(&from, &written));
            self.vocabulary.classes.all[class].associations[position].target = target;
        }
    }

    /// Rails looks an association's class up by the declaring class's name, and not by its lexical scope.
    fn look_up(&mut self, from: &str, written: &str) -> Target {
        let ends = std::iter::once(from.len()).chain(from.rmatch_indices("::").map(|(at, _)| at));
        let nested = ends.filter(|_| !written.starts_with("::"));
        let mut candidates: Vec<String> = nested.map(|end| [&from[..end], "::", written].concat()).collect();
        let is_top_first = demodulize(from) == written && self.vocabulary.rails_is_at_least(Version(7, 2));
        candidates.insert(if is_top_first { 0 } else { candidates.len() }, written.trim_start_matches("::").into());
        if let Some(known) = candidates.iter().find_map(|name| self.vocabulary.classes.named(name)) {
            return Target::Class(known);
        }
        for candidate in &candidates {
            let Some(name) = self.namespaces.find(candidate) else { continue };
            match self.model(&name) {
                Some(class) => return Target::Class(class),
                None if self.vocabulary.in_memory.contains(&name) => return Target::InMemory,
                None => {}
            }
        }
        Target::NotFound
    }
}
