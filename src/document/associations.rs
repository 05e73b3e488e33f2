//! Finds a model's association by its name, as Ruby does: the nearest class's wins.

use rustc_hash::FxHashMap;

use super::{Document, Models, Relationship};

pub(crate) struct Associations<'a> {
    pub models: Models<'a>,
    by_name: FxHashMap<(&'a str, &'a str), &'a Relationship>,
}

impl Document {
    pub(crate) fn associations(&self) -> Associations<'_> {
        let by_name = self.relationships.iter().map(|found| ((&*found.model, &*found.name), found)).collect();
        Associations { models: self.models_by_id(), by_name }
    }
}

impl<'a> Associations<'a> {
    pub(crate) fn of(&self, model: &str, name: &str) -> Option<&'a Relationship> {
        let mut lineage = self.models.get(model)?.lineage(&self.models);
        lineage.find_map(|model| self.by_name.get(&(&*model.id, name)).copied())
    }
}
