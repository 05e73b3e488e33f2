//! What evaluating the models' class bodies leaves: plain data, with nothing resolved against tables yet.

use std::rc::Rc;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::association::{ClassId, Declared, Macro};
use super::behaviour::Behaviour;
use super::gap::Gap;
use crate::document::Source;
use crate::document::rails::{IgnoredColumn, Stored};
use crate::ruby::{FullName, Methods, Value};

/// Always the first class.
pub(super) const BASE: ClassId = ClassId(0);
pub(super) const BASE_NAME: &str = "ActiveRecord::Base";
/// The setting that holds the name of a class's database.
pub(super) const DATABASE: &str = "connects_to";

/// The setting that makes a `belongs_to` validate that its record is there.
pub(super) const REQUIRED_BY_DEFAULT: &str = "belongs_to_required_by_default";

/// In the order written.
pub(super) type ByName<T> = IndexMap<String, T, FxBuildHasher>;

pub(super) struct Setting {
    pub value: Value,
    /// False while it is only set under a condition.
    pub is_sure: bool,
    pub source: Option<Source>,
}

impl Setting {
    pub(super) fn sure_value(&self) -> Value {
        if self.is_sure { self.value.clone() } else { Value::Unknown }
    }
}

pub(super) struct Enum {
    pub name: String,
    /// None when they are only known at run time.
    pub labels: ByName<Stored>,
    pub prefix: Option<String>,
    pub suffix: Option<String>,
    pub has_scopes: bool,
    pub source: Option<Source>,
}

/// What a class answers once every body has run. Nothing stands for what is only known at run time.
#[derive(Default)]
pub(super) struct Names {
    pub model: Option<String>,
    pub table: Option<String>,
    pub polymorphic: Option<String>,
    pub sti: Option<String>,
}

#[derive(Default)]
pub(super) struct Class {
    pub name: FullName,
    pub parent: Option<ClassId>,
    pub source: Option<Source>,
    pub gem: Option<&'static str>,
    pub is_abstract: bool,
    /// It is not among the app's model files, so it may as well be a patch to a gem's class, whose table the gem sets.
    pub is_incidental: bool,
    /// What `self.name = …` was given.
    pub settings: FxHashMap<Box<str>, Setting>,
    pub associations: ByName<Declared>,
    /// By the plural of their names, under which the class gives their values.
    pub enums: ByName<Enum>,
    /// Those that it adds to its parent's.
    pub ignored_columns: ByName<IgnoredColumn>,
    /// Those of its parent's that it leaves out of its own list.
    pub heeded_columns: FxHashSet<String>,
    /// The attributes that need no column of their own name, each with the column that it is an alias of.
    pub attributes: FxHashMap<String, Option<String>>,
    pub behaviour: Behaviour,
    /// It has an attribute whose name is only known at run time.
    pub has_unknown_names: bool,
    pub has_unknown_module: bool,
    /// It uses a gem's module or macro that may give it more attributes or associations.
    pub has_foreign_macros: bool,
    pub included: FxHashSet<FullName>,
    /// The app's own among the modules that it includes, in order.
    pub own_includes: Vec<FullName>,
    /// And among those that it extends.
    pub own_extends: Vec<FullName>,
    /// The class methods that it gains from modules, the strongest last.
    pub extended: Vec<Rc<Methods>>,
    /// Its instance methods, and those of the modules that it includes.
    pub instance_methods: Vec<Rc<Methods>>,
    pub names: Names,
    /// Nothing if it is left to the table.
    pub primary_key: Option<Value>,
}

#[derive(Default)]
pub(super) struct Classes {
    pub all: Vec<Class>,
    /// Nothing for a class that is not a model.
    pub by_name: FxHashMap<FullName, Option<ClassId>>,
    pub gaps: Vec<Gap>,
}

impl Classes {
    pub(super) fn ids(&self) -> impl Iterator<Item = ClassId> + use<> {
        (0..self.all.len()).map(ClassId)
    }

    pub(super) fn named(&self, name: &str) -> Option<ClassId> {
        *self.by_name.get(name)?
    }

    /// A class and its superclasses, nearest first.
    pub(super) fn lineage_ids(&self, class: ClassId) -> impl Iterator<Item = ClassId> {
        std::iter::successors(Some(class), |class| self.all[*class].parent)
    }

    pub(super) fn lineage(&self, class: ClassId) -> impl Iterator<Item = &Class> {
        self.lineage_ids(class).map(|class| &self.all[class])
    }

    pub(super) fn setting(&self, class: ClassId, name: &str) -> Option<&Setting> {
        self.lineage(class).find_map(|class| class.settings.get(name))
    }

    /// The top of a single-table hierarchy: the nearest class whose parent is abstract or `ActiveRecord::Base`.
    pub(super) fn base(&self, class: ClassId) -> ClassId {
        let parents = self.lineage_ids(class).skip(1);
        parents.take_while(|parent| !self.all[*parent].is_abstract).last().unwrap_or(class)
    }

    pub(super) fn association(&self, class: ClassId, name: &str) -> Option<&Declared> {
        self.lineage(class).find_map(|class| class.associations.get(name))
    }

    /// All that a class ignores, its own first.
    pub(super) fn ignored_columns(&self, class: ClassId) -> Vec<(ClassId, &IgnoredColumn)> {
        let (mut ignored, mut heeded) = (Vec::new(), FxHashSet::default());
        for ancestor in self.lineage_ids(class) {
            let own = self.all[ancestor].ignored_columns.values().filter(|column| !heeded.contains(&column.name));
            ignored.extend(own.map(|column| (ancestor, column)));
            heeded.extend(&self.all[ancestor].heeded_columns);
        }
        ignored
    }

    pub(super) fn has_instance_method(&self, class: ClassId, name: &str) -> bool {
        self.lineage(class).flat_map(|class| &class.instance_methods).any(|methods| methods.get(name).is_some())
    }

    /// Whether records answer to an attribute that has no column of that name.
    pub(super) fn has_virtual(&self, class: ClassId, name: &str) -> bool {
        // A query takes the name of a `belongs_to` for its key.
        let is_belongs_to = self.association(class, name).is_some_and(|declared| declared.kind == Macro::BelongsTo);
        is_belongs_to
            || self.lineage(class).any(|class| class.attributes.contains_key(name))
            || self.has_instance_method(class, name)
    }

    /// The column behind an attribute's name.
    pub(super) fn column_of(&self, class: ClassId, name: &str) -> String {
        self.lineage(class).find_map(|class| class.attributes.get(name)?.clone()).unwrap_or_else(|| name.into())
    }
}
