//! The words that stand for a model, in the name of a variable or in a path. They only make a use likely.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::models::Models;
use super::types::{ModelIndex, Owners, Shape, Type};
use crate::document::group;
use crate::ruby::{Inflector, demodulize};
use crate::text::words;

/// No class's name has more words.
const LONGEST_NAME: usize = 6;

/// What a variable of each name would hold.
#[derive(Default)]
pub(super) struct TellingWords(FxHashMap<String, Type>);

impl TellingWords {
    /// A class's own name wins over its name without a namespace, and both over a table's and an association's.
    pub(super) fn of(models: &Models, inflector: &Inflector) -> Self {
        let class = |model| &*models.model(model).class_name;
        let word = |class: &str| inflector.underscore(class).replace('/', "_");
        let nested = models.indexes().filter(|model| class(*model).contains("::"));
        let topmost = models.indexes().filter(|model| !models.model(*model).is_subclass_on_table());
        let mut words = Self::default();
        words.add(Shape::Record, models.indexes().map(|model| (word(class(model)), model)));
        words.add(Shape::Record, nested.map(|model| (word(demodulize(class(model))), model)));
        words.add(Shape::Relation, topmost.filter_map(|model| Some((models.table_of(model)?.name.clone(), model))));
        for shape in [Shape::Record, Shape::Relation] {
            let associations = models.document.associations();
            let of_shape = associations.filter(|found| found.is_collection() == (shape == Shape::Relation));
            words
                .add(shape, of_shape.filter_map(|own| Some((own.name.into(), models.with_class(own.related_model?)?))));
        }
        words
    }

    fn add(&mut self, shape: Shape, words: impl Iterator<Item = (String, ModelIndex)>) {
        #[expect(clippy::iter_over_hash_type, reason = "each word is added once")]
        for (word, models) in group(words) {
            let models = models.into_iter().sorted().dedup().collect_vec();
            self.0.entry(word).or_insert_with(|| Type::Of(shape, Owners::of(&models).guessed()));
        }
    }

    /// What exactly this word stands for: a record for `invoice`, and a relation for `invoices`.
    pub(super) fn meaning(&self, word: &str) -> Option<Type> {
        let of_singular = || Some(self.0.get(word.strip_suffix('s')?)?.as_a(Shape::Relation));
        self.0.get(word).cloned().or_else(of_singular)
    }

    /// What a variable or a method would be by its name, as `current_user` is a user.
    pub(super) fn guess(&self, name: &str) -> Type {
        if let Some(of_parameters) = name.strip_suffix("_params") {
            return self.guess(of_parameters).as_a(Shape::Fields);
        }
        let mut starts = std::iter::once(0).chain(memchr::memchr_iter(b'_', name.as_bytes()).map(|at| at + 1));
        starts.find_map(|start| self.meaning(&name[start..])).unwrap_or_default()
    }

    /// Which models a file is about, from the start of its path to the end: `app/services/invoices/pay.rb` is about
    /// invoices. A longer name hides those inside it, as `credit_note_items` does `credit_note`.
    pub(super) fn topics(&self, path: &str) -> Vec<Owners> {
        let stem = path.split('.').next().unwrap_or(path);
        // The folder below `app` says what kind of file it is.
        let below_kind = stem.split_once("app/").and_then(|(_, rest)| rest.split_once('/'));
        let names = words(below_kind.map_or(stem, |(_, rest)| rest));
        let parts: Vec<&str> = names.flat_map(|word| word.split('_')).filter(|part| !part.is_empty()).collect();
        let (mut topics, mut start) = (Vec::new(), 0);
        while start < parts.len() {
            let mut ends = (start + 1..=parts.len().min(start + LONGEST_NAME)).rev();
            match ends.find_map(|end| Some((end, self.meaning(&parts[start..end].join("_"))?))) {
                Some((end, Type::Of(_, owners))) => {
                    topics.push(owners);
                    start = end;
                }
                _ => start += 1,
            }
        }
        topics
    }
}
