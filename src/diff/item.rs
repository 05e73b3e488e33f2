//! The one shape in which everything is compared: a thing with an identity, and a value for each of its fields.

use itertools::Itertools;

use super::change::Object;
use super::field::Field;
use super::unique_key::UniqueKey;
use crate::document::rails::Deferral;
use crate::document::{Column, Constraint};
use crate::text::{clip, one_line};

#[derive(Debug, Clone, PartialEq)]
pub(super) enum Value {
    Absent,
    Flag(bool),
    Text(String),
    /// Compared by meaning.
    Sql(String),
    /// One of the dumps cannot say, so it equals anything.
    Unknown,
}

impl Value {
    pub(super) fn text(value: Option<impl ToString>) -> Self {
        value.map_or(Self::Absent, |value| Self::Text(value.to_string()))
    }

    pub(super) fn sql(value: Option<impl ToString>) -> Self {
        value.map_or(Self::Absent, |value| Self::Sql(value.to_string()))
    }

    pub(super) fn list(items: impl IntoIterator<Item = impl std::fmt::Display>) -> Self {
        let mut items = items.into_iter().peekable();
        if items.peek().is_none() { Self::Absent } else { Self::Text(items.join(", ")) }
    }

    pub(super) fn unknown_if(self, is_unknown: bool) -> Self {
        if is_unknown { Self::Unknown } else { self }
    }

    /// Its text, if it is set.
    pub(super) fn as_str(&self) -> Option<&str> {
        match self {
            Self::Text(text) | Self::Sql(text) => Some(text),
            Self::Flag(true) => Some("true"),
            Self::Absent | Self::Flag(false) | Self::Unknown => None,
        }
    }

    /// As one side of a change.
    pub(super) fn shown(&self) -> Option<String> {
        match self {
            Self::Flag(is_set) => Some(is_set.to_string()),
            other => other.as_str().map(Into::into),
        }
    }
}

/// What judging a change needs to know beyond the fields.
pub(super) enum Entity<'a> {
    Column(&'a Column),
    UniqueKey(UniqueKey<'a>),
    Check(&'a Constraint),
    /// A foreign key or an exclusion constraint.
    Deferrable(Option<Deferral>),
    /// The values of an enum type.
    EnumType(&'a [String]),
    Other,
}

pub(super) struct Item<'a> {
    pub object: Object,
    pub name: Option<String>,
    /// What it is on. Two with the same are one thing, renamed or unnamed.
    pub signature: Option<String>,
    /// In the order in which they are shown.
    pub fields: Vec<(Field, Value)>,
    pub entity: Entity<'a>,
}

impl<'a> Item<'a> {
    pub(super) fn named(object: Object, name: &str, fields: Vec<(Field, Value)>) -> Self {
        Self { object, name: Some(name.into()), signature: None, fields, entity: Entity::Other }
    }

    pub(super) fn with(self, entity: Entity<'a>) -> Self {
        Self { entity, ..self }
    }

    pub(super) fn label(&self) -> &str {
        self.name.as_deref().or(self.signature.as_deref()).unwrap_or_default()
    }

    pub(super) fn get(&self, field: Field) -> Option<&Value> {
        self.fields.iter().find(|(own, _)| *own == field).map(|(_, value)| value)
    }

    /// The field that says what it is, and so needs no name before it: `bigint`, and not `type bigint`.
    fn main_field(&self) -> Option<Field> {
        self.fields.first().map(|(field, _)| *field).filter(|_| self.object != Object::Table)
    }

    /// The fields that are set, on one line.
    pub(super) fn definition(&self) -> String {
        let phrase = |(field, value): &(Field, Value)| match value {
            _ if *field == Field::Name => None,
            Value::Flag(true) => Some(field.words()),
            _ if Some(*field) == self.main_field() => value.as_str().map(Into::into),
            _ => value.as_str().map(|text| format!("{} {text}", field.words())),
        };
        clip(&one_line(&self.fields.iter().filter_map(phrase).join(", ")), 300)
    }
}
