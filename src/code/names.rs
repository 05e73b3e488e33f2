//! The names by which code can use one table or one column.

use rustc_hash::{FxHashMap, FxHashSet};

use super::derived::{self, Receiver};
use super::finder::Finder;
use super::mention::without_sign;
use super::models::Models;
use super::types::{ModelIndex, Owners};
use crate::document::{Association, Model, without_schema};
use crate::ruby::{Inflector, demodulize};

/// A table or a view, or a column of one. The document need not have it.
#[derive(Clone, Copy)]
pub(crate) struct Subject<'a> {
    /// Nothing for the primary one.
    pub database: Option<&'a str>,
    /// With its schema, outside the default one.
    pub table: &'a str,
    pub column: Option<&'a str>,
}

pub(super) struct Meaning {
    /// The models on which the name means it, with their subclasses.
    declarers: FxHashSet<ModelIndex>,
    pub receiver: Receiver,
    /// It is the table's or the column's own name, or is made of that.
    pub is_own: bool,
}

pub(super) struct Names<'a> {
    pub subject: Subject<'a>,
    /// The models on the table.
    pub on_table: FxHashSet<ModelIndex>,
    /// The column is gone, and a model's `attribute` of its name was there to give it a type. So that is no stand-in.
    pub had_attribute: bool,
    /// What the column's enum took, and takes no longer.
    pub lost_labels: FxHashSet<String>,
    meanings: FxHashMap<String, Meaning>,
    /// Its own name as SQL may have it, unless it is in capitals already.
    in_capitals: Option<String>,
}

impl<'a> Subject<'a> {
    /// Without its schema.
    pub(super) fn table_name(&self) -> &'a str {
        without_schema(self.table)
    }

    fn own_name(&self) -> &'a str {
        self.column.unwrap_or(self.table_name())
    }

    fn has(&self, model: ModelIndex, models: &Models) -> bool {
        let is_in_database = |name: &str| {
            let mut connections = models.document.connections.iter();
            connections.any(|connection| connection.name == name && connection.name_unless_primary() == self.database)
        };
        let rails = models.model(model).rails();
        match models.table_of(model) {
            Some(table) => table.full_name() == self.table && is_in_database(&table.connection.name),
            None => {
                rails.view.as_deref().or(rails.table_name.as_deref()) == Some(self.table)
                    && rails.database.as_deref().is_none_or(is_in_database)
            }
        }
    }
}

impl Meaning {
    pub(super) fn is_on(&self, model: ModelIndex, models: &Models) -> bool {
        models.lineage(model).iter().any(|own| self.declarers.contains(own))
    }
}

/// Whether a `belongs_to` keeps its key in a column.
fn is_over(association: &Association, column: &str) -> bool {
    let keys = association.key_columns().map_or(&association.details.foreign_key[..], |keys| keys.foreign_key);
    let polymorphic = association.relationship.and_then(|relationship| relationship.polymorphic.as_ref());
    association.holds_key()
        && (keys.iter().any(|key| key == column)
            || polymorphic.is_some_and(|key| key.id_column == column || key.type_column == column))
}

impl<'a> Names<'a> {
    pub(super) fn of(subject: Subject<'a>, models: &Models, inflector: &Inflector) -> Self {
        let namesakes = models.on_table_named(subject.table_name()).iter().copied();
        let on_table = namesakes.filter(|model| subject.has(*model, models)).collect();
        let in_capitals = Some(subject.own_name().to_ascii_uppercase()).filter(|name| name != subject.own_name());
        let (lost_labels, meanings) = Default::default();
        let mut names = Self { subject, on_table, had_attribute: false, lost_labels, meanings, in_capitals };
        match subject.column {
            Some(column) => names.add_column(column, models, inflector),
            None => names.add_table(models, inflector),
        }
        names
    }

    fn add(&mut self, name: String, receiver: Receiver, declarer: ModelIndex) {
        let new = || Meaning { declarers: FxHashSet::default(), receiver, is_own: false };
        let meaning = self.meanings.entry(name).or_insert_with(new);
        meaning.declarers.insert(declarer);
        if meaning.receiver != receiver {
            meaning.receiver = Receiver::Either;
        }
    }

    fn add_own(&mut self, name: String, receiver: Receiver) {
        let new = || Meaning { declarers: FxHashSet::default(), receiver, is_own: true };
        let meaning = self.meanings.entry(name).or_insert_with(new);
        meaning.is_own = true;
        if self.subject.column.is_some() {
            meaning.declarers.extend(&self.on_table);
        }
    }

    fn add_association(&mut self, association: &Association, models: &Models, inflector: &Inflector) {
        let Some(model) = models.with_class(association.model) else { return };
        for name in derived::of_association(association, inflector) {
            self.add(name, Receiver::Record, model);
        }
    }

    pub(super) fn leads_here(&self, association: &Association, models: &Models) -> bool {
        association.related_model.and_then(|id| models.with_class(id)).is_some_and(|own| self.on_table.contains(&own))
    }

    fn add_table(&mut self, models: &Models, inflector: &Inflector) {
        for association in models.document.associations() {
            if self.leads_here(&association, models) {
                self.add_association(&association, models, inflector);
            }
        }
        for model in models.indexes().filter(|model| self.on_table.contains(model)).collect::<Vec<_>>() {
            self.add(demodulize(&models.model(model).class_name).into(), Receiver::Either, model);
        }
        self.add_own(self.subject.table_name().into(), Receiver::Record);
    }

    fn add_column(&mut self, column: &str, models: &Models, inflector: &Inflector) {
        let on_table: Vec<ModelIndex> = models.indexes().filter(|model| self.on_table.contains(model)).collect();
        for &model in &on_table {
            for (name, receiver) in derived::declared(models.model(model).rails(), column, inflector) {
                self.add(name, receiver, model);
            }
            for association in models.associations(model).filter(|found| is_over(found, column)) {
                self.add_association(association, models, inflector);
            }
        }
        for (name, receiver) in derived::of_attribute(column) {
            self.add_own(name, receiver);
        }
        // Another column may have such a name itself, as `size_was` beside `size`.
        let is_other_column = |name: &str| name != column && on_table.iter().any(|own| models.has_column(*own, name));
        self.meanings.retain(|name, _| !is_other_column(name));
        for model in models.indexes() {
            self.add_delegated(model, models);
        }
    }

    /// `delegate :name, to: :author, prefix: true` makes `author_name` a use of the author's name.
    fn add_delegated(&mut self, model: ModelIndex, models: &Models) {
        for delegation in &models.model(model).rails().delegations {
            let association = models.association(model, &delegation.to);
            if !association.is_some_and(|found| self.leads_here(&found, models)) {
                continue;
            }
            for method in delegation.methods.iter().map(|method| without_sign(method)) {
                if self.meanings.get(method).is_some_and(|own| !own.declarers.is_disjoint(&self.on_table)) {
                    self.add(delegation.own_name(method), Receiver::Record, model);
                }
            }
        }
    }

    /// Adds the names that an older document had for a column that is gone, unless a model now has another use for one.
    pub(super) fn add_former(&mut self, former: &Names, then: &Models, now: &Models) {
        let models = || former.on_table.iter().map(|model| then.model(*model).rails());
        let is_it = |name: &str| Some(name) == self.subject.column;
        self.had_attribute = models().flat_map(|own| &own.virtual_attributes).any(|name| is_it(name))
            && !models().flat_map(|own| &own.ignored_columns).any(|ignored| is_it(&ignored.name));
        let same_model = |model: &Model| now.with_class(&model.class_name);
        #[expect(clippy::iter_over_hash_type, reason = "they go into another map")]
        for (name, meaning) in &former.meanings {
            for model in meaning.declarers.iter().filter_map(|model| same_model(then.model(*model))) {
                if !now.has(model, name) && now.scoped(&Owners::of(&[model]), name).is_none() {
                    self.add(name.clone(), meaning.receiver, model);
                }
            }
        }
    }

    /// Only the names that an older document had for the column, and that are gone.
    pub(super) fn lost_since(mut self, former: &Names, then: &Models, now: &Models) -> Self {
        let kept = std::mem::take(&mut self.meanings);
        self.add_former(former, then, now);
        self.meanings.retain(|name, _| !kept.contains_key(name));
        self.add_lost_labels(then, now);
        self
    }

    /// With no label left, the column is a plain one, or its labels are only known at run time.
    fn add_lost_labels(&mut self, then: &Models, now: &Models) {
        let Some(column) = self.subject.column else { return };
        for model in now.indexes().filter(|model| self.on_table.contains(model)).collect::<Vec<_>>() {
            let kept: FxHashSet<&str> = derived::enum_values(now.model(model).rails(), column).collect();
            let Some(former) = then.with_class(&now.model(model).class_name).filter(|_| !kept.is_empty()) else {
                continue;
            };
            for label in derived::enum_values(then.model(former).rails(), column).filter(|own| !kept.contains(own)) {
                let receiver = self.meanings.get(label).map_or(Receiver::Nothing, |method| method.receiver);
                self.add(label.into(), receiver, model);
                self.lost_labels.insert(label.into());
            }
        }
    }

    pub(super) fn meaning(&self, name: &str) -> Option<&Meaning> {
        let in_finder = || {
            let column = self.subject.column.filter(|column| derived::found_by(name).contains(column))?;
            self.meanings.get(&format!("find_by_{column}"))
        };
        let name = if self.is_in_capitals(name) { self.subject.own_name() } else { name };
        self.meanings.get(name).or_else(in_finder)
    }

    pub(super) fn is_in_capitals(&self, name: &str) -> bool {
        self.in_capitals.as_deref() == Some(name)
    }

    pub(super) fn finder(&self) -> Finder {
        let own = self.subject.own_name();
        let others = self.meanings.keys().map(String::as_str).filter(|name| !name.contains(own));
        Finder::new(others.chain([own]).chain(self.in_capitals.as_deref()))
    }
}
