//! What an expression is known to be.

use std::sync::Arc;

use itertools::Itertools;

/// A model's place in the document.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct ModelIndex(pub usize);

/// Some models, in order. Nearly always there is one, which is then cheap to copy.
#[derive(Debug, Clone, PartialEq)]
pub(super) enum ModelList {
    One(ModelIndex),
    Several(Arc<[ModelIndex]>),
}

impl std::ops::Deref for ModelList {
    type Target = [ModelIndex];

    fn deref(&self) -> &[ModelIndex] {
        match self {
            Self::One(model) => std::slice::from_ref(model),
            Self::Several(models) => models,
        }
    }
}

/// Why something is taken to be a model's, the surest first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Ground {
    /// It comes from the model's constant or its `self`, by Rails' own methods.
    Traced,
    /// It is named after the model, and is asked for what no other model has. It may still be a wrapper of a record.
    Recognised,
    /// It is an association of something that is recognised or guessed.
    Reached,
    /// It is only named after the model, or its file is.
    Guessed,
    /// It may as well be something unknown, so it does not even rule another model out.
    Doubtful,
}

/// One model, or each of those that include a concern or that a word may mean.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct Owners {
    pub models: ModelList,
    pub ground: Ground,
    /// It is a query that is known to have joined no other table, and to have selected no name of its own.
    pub is_plain_query: bool,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Shape {
    Class,
    /// Also an array of records.
    Relation,
    Record,
    /// A form builder, parameters, errors or an Arel table, whose methods take an attribute's name.
    Fields,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub(super) enum Type {
    #[default]
    Unknown,
    /// `nil`, or what a branch gives that raises or returns.
    Nothing,
    /// Surely nothing of a model's.
    Plain,
    Of(Shape, Owners),
}

impl Shape {
    pub(super) fn is_query(self) -> bool {
        matches!(self, Self::Class | Self::Relation)
    }
}

impl Owners {
    pub(super) fn of(models: &[ModelIndex]) -> Self {
        let models = if let [model] = models { ModelList::One(*model) } else { ModelList::Several(models.into()) };
        Self { models, ground: Ground::Traced, is_plain_query: false }
    }

    pub(super) fn guessed(&self) -> Self {
        self.no_surer_than(Ground::Guessed)
    }

    pub(super) fn is_guessed(&self) -> bool {
        self.ground >= Ground::Reached
    }

    pub(super) fn no_surer_than(&self, ground: Ground) -> Self {
        Self { ground: self.ground.max(ground), ..self.clone() }
    }

    pub(super) fn widened(&self) -> Self {
        Self { is_plain_query: false, ..self.clone() }
    }

    fn either(&self, other: &Self) -> Self {
        if self.models != other.models {
            let all: Vec<ModelIndex> = self.models.iter().chain(&*other.models).copied().sorted().dedup().collect();
            return Self::of(&all).guessed();
        }
        let is_plain_query = self.is_plain_query && other.is_plain_query;
        Self { models: self.models.clone(), ground: self.ground.max(other.ground), is_plain_query }
    }
}

impl Type {
    pub(super) fn owners(&self) -> Option<&Owners> {
        if let Self::Of(_, owners) = self { Some(owners) } else { None }
    }

    pub(super) fn is(&self, shape: Shape) -> bool {
        matches!(self, Self::Of(own, _) if *own == shape)
    }

    pub(super) fn is_query(&self) -> bool {
        matches!(self, Self::Of(shape, _) if shape.is_query())
    }

    /// The same models in another shape.
    pub(super) fn as_a(&self, shape: Shape) -> Self {
        self.owners().map_or(Self::Unknown, |owners| Self::Of(shape, owners.clone()))
    }

    pub(super) fn guessed(&self) -> Self {
        match self {
            Self::Of(shape, owners) => Self::Of(*shape, owners.guessed()),
            _ => Self::Unknown,
        }
    }

    pub(super) fn doubted(&self) -> Self {
        match self {
            Self::Of(shape, owners) => Self::Of(*shape, owners.no_surer_than(Ground::Doubtful)),
            _ => Self::Unknown,
        }
    }

    /// Of what a method of `owners` gives. A wrapper of a record may give something else under the same name.
    pub(super) fn given_by(self, owners: &Owners) -> Self {
        match self {
            _ if owners.ground == Ground::Traced => self,
            _ if owners.ground == Ground::Doubtful => self.doubted(),
            Self::Of(shape, given) => Self::Of(shape, given.no_surer_than(Ground::Reached)),
            _ => Self::Unknown,
        }
    }

    pub(super) fn or_else(self, other: impl FnOnce() -> Self) -> Self {
        if matches!(self, Self::Unknown | Self::Nothing) { other() } else { self }
    }

    /// Of something that is the one or the other.
    pub(super) fn either(self, other: Self) -> Self {
        match (self, other) {
            (Self::Nothing, known) | (known, Self::Nothing) => known,
            (Self::Plain, Self::Plain) => Self::Plain,
            (Self::Of(shape, one), Self::Of(other_shape, other)) => match shape {
                _ if shape == other_shape => Self::Of(shape, one.either(&other)),
                _ if shape.is_query() && other_shape.is_query() => Self::Of(Shape::Relation, one.either(&other)),
                _ => Self::Unknown,
            },
            (known @ Self::Of(..), _) | (_, known) => known.doubted(),
        }
    }
}
