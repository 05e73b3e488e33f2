//! Finds a model's association by its name, as Ruby does: the nearest class's wins.

use rustc_hash::FxHashMap;

use crate::document::{Document, Model, ModelId, Models, Relationship};

pub(super) struct Associations<'a> {
    pub models: Models<'a>,
    by_name: FxHashMap<(&'a ModelId, &'a str), &'a Relationship>,
}

/// The two associations that a `through` is made of.
pub(super) struct Halves<'a> {
    pub through: &'a Relationship,
    pub source: &'a Relationship,
}

impl<'a> Associations<'a> {
    pub(super) fn of(document: &'a Document) -> Self {
        let relationships = document.relationships.iter();
        let by_name = relationships.map(|relationship| ((&relationship.model, &*relationship.name), relationship));
        Self { models: document.models_by_id(), by_name: by_name.collect() }
    }

    pub(super) fn model(&self, id: &ModelId) -> Option<&'a Model> {
        self.models.get(id).copied()
    }

    pub(super) fn related_model(&self, relationship: &Relationship) -> Option<&'a Model> {
        self.model(relationship.related_model.as_ref()?)
    }

    pub(super) fn descends(&self, model: &Model, ancestor: &Model) -> bool {
        model.lineage(&self.models).any(|own| own.id == ancestor.id)
    }

    /// Two subclasses on one table share none, unless one descends from the other.
    pub(super) fn may_share_rows(&self, one: Option<&Model>, other: Option<&Model>) -> bool {
        let subclasses =
            one.zip(other).filter(|(one, other)| one.is_subclass_on_table() && other.is_subclass_on_table());
        subclasses.is_none_or(|(one, other)| self.descends(one, other) || self.descends(other, one))
    }

    pub(super) fn find(&self, model: &ModelId, name: &str) -> Option<&'a Relationship> {
        let mut lineage = self.model(model)?.lineage(&self.models);
        lineage.find_map(|model| self.by_name.get(&(&model.id, name)).copied())
    }

    pub(super) fn halves(&self, relationship: &Relationship) -> Option<Halves<'a>> {
        let rails = relationship.rails();
        let through = self.find(&relationship.model, rails.through.as_ref()?)?;
        let source = self.find(through.related_model.as_ref()?, rails.source.as_ref()?)?;
        Some(Halves { through, source })
    }
}
