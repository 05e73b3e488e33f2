//! A model.

use rustc_hash::FxHashMap;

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

pub(crate) type Models<'a> = FxHashMap<ModelId, &'a Model>;

/// A stored document may have a cycle of superclasses.
const LONGEST_LINEAGE: usize = 100;

impl Model {
    pub(crate) fn rails(&self) -> &rails::Model {
        &self.extensions.rails
    }

    /// Whether it shares its parent's table, and so has only some of the rows.
    pub(crate) fn is_subclass_on_table(&self) -> bool {
        self.rails().inheritance_column.is_some()
    }

    pub(crate) fn is_on_view(&self, database: &str, view: &str) -> bool {
        self.rails().view.as_deref() == Some(view) && self.rails().database.as_deref() == Some(database)
    }

    /// Whether two models are on one table or one view.
    pub(crate) fn shares_place_with(&self, other: &Self) -> bool {
        let place = |model: &Self| (model.rails().view.clone(), model.rails().table_name.clone());
        self.tables == other.tables && place(self) == place(other)
    }

    /// Itself and its superclasses, nearest first.
    pub(crate) fn lineage<'a>(&'a self, models: &Models<'a>) -> impl Iterator<Item = &'a Self> {
        let parent = |model: &&Self| models.get(model.rails().parent.as_ref()?).copied();
        std::iter::successors(Some(self), parent).take(LONGEST_LINEAGE)
    }

    /// One kind of declaration, inherited and then its own, less those that are taken back.
    pub(crate) fn in_force<T: rails::Resettable + Clone>(
        &self,
        models: &Models,
        declared_by: impl Fn(&rails::Model) -> &[T],
    ) -> Vec<T> {
        let on_table: Vec<&Self> = self.lineage(models).take_while(|own| own.shares_place_with(self)).collect();
        let mut all = Vec::new();
        for model in on_table.iter().rev().map(|model| model.rails()) {
            rails::inherit(&mut all, &model.resets, declared_by(model));
        }
        all
    }
}
