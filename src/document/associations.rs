//! Finds a model's association by its name, as Ruby does: the nearest class's wins.

use rustc_hash::FxHashMap;

use super::{Document, Models, Relationship};

pub(crate) struct Associations<'a> {
    pub models: Models<'a>,
    by_name: FxHashMap<(&'a str, &'a str), &'a Relationship>,
}

impl Document {
    pub(crate) fn associations_by_name(&self) -> Associations<'_> {
        let by_name = self.relationships.iter().map(|found| ((&*found.model, &*found.name), found)).collect();
        Associations { models: self.models_by_id(), by_name }
    }
}

impl<'a> Associations<'a> {
    pub(crate) fn of(&self, model: &str, name: &str) -> Option<&'a Relationship> {
        let mut lineage = self.models.get(model)?.lineage(&self.models);
        lineage.find_map(|model| self.by_name.get(&(&*model.id, name)).copied())
    }

    /// The association that a `through` goes through, and the one that leads on from there.
    pub(crate) fn halves(&self, found: &Relationship) -> Option<[&'a Relationship; 2]> {
        let first = self.of(&found.model, found.rails().through.as_ref()?)?;
        Some([first, self.of(first.related_model.as_ref()?, found.rails().source.as_ref()?)?])
    }
}
