//! A model.

use super::{Extensions, ModelId, Source, TableId, rails};

entities! {
    struct Model {
        class_name: String,
        #[serde(default, skip_serializing_if = "Extensions::is_absent")]
        extensions: Extensions<rails::Model>,
        id: ModelId,
        primary_key: Vec<String>,
        source: Option<Source>,
        tables: Vec<TableId>,
    }
}

/// By id.
pub(crate) type Models<'a> = rustc_hash::FxHashMap<&'a str, &'a Model>;

impl Model {
    pub(crate) fn rails(&self) -> &rails::Model {
        &self.extensions.rails
    }

    /// Itself and its superclasses, nearest first. A stored document may have a cycle of them.
    pub(crate) fn lineage<'a>(&'a self, models: &Models<'a>) -> impl Iterator<Item = &'a Self> {
        std::iter::successors(Some(self), |model| models.get(&**model.rails().parent.as_ref()?).copied()).take(100)
    }
}
