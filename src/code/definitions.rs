//! The methods, aliases and associations that the app's code gives its models, beyond what the document lists.

use rustc_hash::{FxHashMap, FxHashSet};

use super::mention::{ANY_NAME, Defined, Mention, Owner, Role};
use super::types::{ModelIndex, Owners};

#[derive(Default)]
pub(super) struct Definitions<'m> {
    of_models: FxHashMap<(&'m str, Defined), Vec<&'m Owners>>,
    /// Those in a module that no model is known to include, and that any therefore might.
    of_any: FxHashSet<(&'m str, Defined)>,
}

impl<'m> Definitions<'m> {
    pub(super) fn among(mentions: impl Iterator<Item = &'m Mention>) -> Self {
        let mut definitions = Self::default();
        for mention in mentions {
            let Role::Defines(defined) = mention.role else { continue };
            match &mention.owner {
                Owner::Models(owners) => {
                    definitions.of_models.entry((&mention.name, defined)).or_default().push(owners);
                }
                Owner::Unknown if &*mention.name != ANY_NAME => _ = definitions.of_any.insert((&mention.name, defined)),
                _ => {}
            }
        }
        definitions
    }

    /// Whether one of some models has it from its own class, a superclass or a concern.
    pub(super) fn are_in(&self, models: &FxHashSet<ModelIndex>, name: &str, defined: Defined) -> bool {
        let of_models: &FxHashMap<(&str, Defined), Vec<&Owners>> = &self.of_models;
        let mut owners = of_models.get(&(name, defined)).into_iter().flatten();
        owners.any(|owners| owners.models.iter().any(|model| models.contains(model)))
    }

    /// Whether it stands somewhere that we cannot tie to a class.
    pub(super) fn may_be_anywhere(&self, name: &str, defined: Defined) -> bool {
        let of_any: &FxHashSet<(&str, Defined)> = &self.of_any;
        of_any.contains(&(name, defined))
    }
}
