//! What evaluating a model's class body leaves: plain data, with nothing resolved against tables yet.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use strum::{Display, EnumString};

use super::registry::Methods;
use super::value::{self, Pairs, Value};
use crate::document::{Source, rails};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Display, EnumString)]
#[strum(serialize_all = "snake_case")]
pub(crate) enum Macro {
    BelongsTo,
    HasOne,
    HasMany,
    HasAndBelongsToMany,
}

impl Macro {
    pub(super) fn is_collection(self) -> bool {
        matches!(self, Self::HasMany | Self::HasAndBelongsToMany)
    }
}

/// An association as it is written.
pub(super) struct Declared {
    pub name: String,
    pub kind: Macro,
    pub options: Pairs,
    pub scope: Option<Rc<str>>,
    /// The class whose body received the call; names and default keys come from it.
    pub class: usize,
    pub source: Option<Source>,
    pub conditional: bool,
    pub gem_macro: Option<Rc<str>>,
}

impl Declared {
    pub(super) fn option(&self, name: &str) -> &Value {
        value::option(&self.options, name)
    }
}

pub(super) struct Setting {
    pub name: String,
    pub value: Value,
    /// False while it is only set under a condition.
    pub sure: bool,
    pub source: Option<Source>,
}

#[derive(Default)]
pub(super) struct Class {
    pub name: Rc<str>,
    pub parent: Option<usize>,
    pub source: Option<Source>,
    pub gem: Option<&'static str>,
    pub is_abstract: bool,
    /// What `self.name = …` was given.
    pub settings: Vec<Setting>,
    pub associations: Vec<Declared>,
    pub enums: Vec<rails::ModelEnum>,
    pub uniqueness: Vec<rails::Uniqueness>,
    pub ignored_columns: Vec<rails::IgnoredColumn>,
    /// The attributes that need no column of their own name, each with the column that it is an alias of.
    pub attributes: Vec<(String, Option<String>)>,
    pub has_default_scope: bool,
    pub included: Vec<Rc<str>>,
    /// The class methods that it gains from modules, the strongest last.
    pub extended: Vec<Rc<Methods>>,
    /// Its instance methods, and those of the modules that it includes.
    pub instance_methods: Vec<Rc<Methods>>,
    /// These are computed once every body has run.
    pub table_name: Option<String>,
    pub polymorphic_name: Option<String>,
    pub sti_name: Option<String>,
    pub primary_key: Option<Value>,
}

impl Class {
    pub(super) fn setting(&self, name: &str) -> Option<&Setting> {
        self.settings.iter().find(|setting| setting.name == name)
    }
}

/// Something in a model's source that is only known at run time.
pub(super) struct Gap {
    pub class: Rc<str>,
    pub source: Option<Source>,
    pub message: String,
    /// It may hide a model or its table, and not only associations.
    pub of_model: bool,
    pub is_broken_file: bool,
    /// It may well hide nothing.
    pub minor: bool,
}

#[derive(Default)]
pub(super) struct Classes {
    pub all: Vec<Class>,
    /// Nothing for a name that is not a model's.
    pub by_name: FxHashMap<Rc<str>, Option<usize>>,
    /// The class that each association names, by the declaring class and the name as written.
    pub lookups: FxHashMap<(usize, String), usize>,
    pub gaps: Vec<Gap>,
}

impl Classes {
    /// A class and its superclasses, nearest first.
    pub(super) fn lineage(&self, class: usize) -> impl Iterator<Item = &Class> {
        std::iter::successors(self.all.get(class), |class| self.all.get(class.parent?))
    }

    pub(super) fn setting(&self, class: usize, name: &str) -> Option<&Setting> {
        self.lineage(class).find_map(|class| class.setting(name))
    }

    /// The top of a single-table hierarchy: the nearest class whose parent is abstract or `ActiveRecord::Base`.
    pub(super) fn base(&self, class: usize) -> usize {
        let upward =
            std::iter::successors(Some(class), |class| self.all[*class].parent.filter(|p| !self.all[*p].is_abstract));
        upward.last().unwrap_or(class)
    }

    pub(super) fn association(&self, class: usize, name: &str) -> Option<&Declared> {
        self.lineage(class).flat_map(|class| &class.associations).find(|declared| declared.name == name)
    }

    pub(super) fn has_instance_method(&self, class: usize, name: &str) -> bool {
        self.lineage(class).flat_map(|class| &class.instance_methods).any(|methods| methods.get(name).is_some())
    }

    /// Whether records answer to an attribute that has no column of that name.
    pub(super) fn has_virtual(&self, class: usize, name: &str) -> bool {
        let mut attributes = self.lineage(class).flat_map(|class| &class.attributes);
        attributes.any(|(known, _)| known == name) || self.has_instance_method(class, name)
            // A query takes the name of a `belongs_to` for its key.
            || self.association(class, name).is_some_and(|declared| declared.kind == Macro::BelongsTo)
    }

    /// The column behind an attribute's name.
    pub(super) fn column_of(&self, class: usize, name: String) -> String {
        let mut attributes = self.lineage(class).flat_map(|class| &class.attributes);
        attributes.find_map(|(known, column)| column.clone().filter(|_| *known == name)).unwrap_or(name)
    }
}
