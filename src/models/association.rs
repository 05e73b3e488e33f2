//! An association as it is written.

use std::rc::Rc;
use std::sync::LazyLock;

use rustc_hash::FxHashSet;
use strum::{Display, EnumString};

use crate::document::{Cardinality, Source};
use crate::ruby::{Inflector, Pairs, Value};
use crate::text::rows;

static KNOWN_OPTIONS: LazyLock<FxHashSet<&str>> = LazyLock::new(|| {
    let table = rows(include_str!("../../grammars/association_options.tsv"));
    table.flat_map(|[_, options]| options.split(' ')).collect()
});

#[derive(Debug, Clone, Copy, PartialEq, Eq, Display, EnumString)]
#[strum(serialize_all = "snake_case")]
pub(super) enum Macro {
    BelongsTo,
    HasOne,
    HasMany,
    HasAndBelongsToMany,
}

impl Macro {
    /// Unless it goes through others.
    pub(super) fn cardinality(self) -> Cardinality {
        match self {
            Self::BelongsTo => Cardinality::ManyToOne,
            Self::HasOne => Cardinality::OneToOne,
            Self::HasMany => Cardinality::OneToMany,
            Self::HasAndBelongsToMany => Cardinality::ManyToMany,
        }
    }

    pub(super) fn is_collection(self) -> bool {
        matches!(self, Self::HasMany | Self::HasAndBelongsToMany)
    }
}

/// A class's place among all that were read.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct ClassId(pub usize);

impl<T> std::ops::Index<ClassId> for Vec<T> {
    type Output = T;

    fn index(&self, class: ClassId) -> &T {
        &self[class.0]
    }
}

impl<T> std::ops::IndexMut<ClassId> for Vec<T> {
    fn index_mut(&mut self, class: ClassId) -> &mut T {
        &mut self[class.0]
    }
}

/// What the name of an association's class turned out to mean.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Target {
    NotFound,
    Class(ClassId),
    /// One of `ActiveHash`'s classes, which has records and no table.
    InMemory,
}

impl Target {
    pub(super) fn class(self) -> Option<ClassId> {
        if let Self::Class(class) = self { Some(class) } else { None }
    }
}

pub(super) struct Declared {
    pub name: String,
    pub kind: Macro,
    pub options: Pairs,
    pub scope: Option<String>,
    /// The class whose body received the call; names and default keys come from it.
    pub class: ClassId,
    pub source: Option<Source>,
    pub is_conditional: bool,
    pub gem_macro: Option<Rc<str>>,
    /// Of [`Self::class_name`], looked up once every class body has run.
    pub target: Target,
}

impl Declared {
    pub(super) fn option(&self, name: &str) -> &Value {
        self.options.option(name)
    }

    /// What its own options say. Rails takes any value for its truth, a lambda too, and lets `required:` win.
    pub(super) fn optional(&self) -> Option<bool> {
        match (self.option("required"), self.option("optional")) {
            (Value::Nil, Value::Nil) => None,
            (Value::Nil | Value::Unknown, optional) if !optional.is_nil() => optional.truth(),
            (required, _) => required.truth().map(|required| !required),
        }
    }

    /// The class that it names itself. Nothing if it leaves that to its source or to a type column, or to run time.
    pub(super) fn class_name(&self, inflector: &Inflector) -> Option<String> {
        match self.option("class_name") {
            Value::Nil if !self.option("through").is_nil() => self.option("source_type").name().map(Into::into),
            Value::Nil if self.option("polymorphic").truth()? => None,
            Value::Nil if self.kind.is_collection() => Some(inflector.camelize(&inflector.singularize(&self.name))),
            Value::Nil => Some(inflector.camelize(&self.name)),
            given => given.name().map(Into::into),
        }
    }

    /// Those that some gem must give a meaning, which may be another key.
    pub(super) fn unknown_options(&self) -> Vec<String> {
        let names = self.options.keys().filter_map(Value::text);
        names.filter(|name| !KNOWN_OPTIONS.contains(name)).map(Into::into).collect()
    }
}
