//! The one shape in which everything is compared: a thing with an identity and a list of facts.

use super::Object;
use crate::document::{Column, Connection, rails::Format};

#[derive(Debug, Clone, PartialEq)]
pub(super) enum Fact {
    Absent,
    /// A flag that does not hold.
    Unset,
    Text(String),
    /// Compared by meaning.
    Sql(String),
    /// This side cannot say, so it equals anything.
    Unsaid,
}

impl Fact {
    pub(super) fn text(value: Option<impl ToString>) -> Self {
        value.map_or(Self::Absent, |value| Self::Text(value.to_string()))
    }

    pub(super) fn sql(value: Option<impl ToString>) -> Self {
        value.map_or(Self::Absent, |value| Self::Sql(value.to_string()))
    }

    pub(super) fn flag(holds: bool) -> Self {
        if holds { Self::Text("true".into()) } else { Self::Unset }
    }

    pub(super) fn list(items: &[String]) -> Self {
        Self::text((!items.is_empty()).then(|| items.join(", ")))
    }

    pub(super) fn unless(self, is_unsaid: bool) -> Self {
        if is_unsaid { Self::Unsaid } else { self }
    }

    pub(super) fn value(&self) -> Option<&str> {
        match self {
            Self::Text(value) | Self::Sql(value) => Some(value),
            Self::Absent | Self::Unset | Self::Unsaid => None,
        }
    }

    /// As one side of a change.
    pub(super) fn shown(&self) -> Option<String> {
        self.value().or((*self == Self::Unset).then_some("false")).map(Into::into)
    }
}

/// What judging a change needs to know beyond the facts.
#[derive(Clone)]
pub(super) enum Entity<'a> {
    Other,
    Column(&'a Column),
    /// The columns or expressions of a unique key.
    Key(Vec<&'a str>),
    Values(&'a [String]),
}

#[derive(Clone)]
pub(super) struct Item<'a> {
    pub object: Object,
    pub name: Option<String>,
    /// What it is on; two with this the same are one thing, renamed or unnamed.
    pub signature: Option<String>,
    /// In the same order for every item of one kind.
    pub facts: Vec<(&'static str, Fact)>,
    pub entity: Entity<'a>,
}

impl<'a> Item<'a> {
    pub(super) fn named(object: Object, name: &str, facts: Vec<(&'static str, Fact)>) -> Self {
        Self { object, name: Some(name.into()), signature: None, facts, entity: Entity::Other }
    }

    pub(super) fn with(self, entity: Entity<'a>) -> Self {
        Self { entity, ..self }
    }

    pub(super) fn label(&self) -> &str {
        self.name.as_deref().or(self.signature.as_deref()).unwrap_or_default()
    }

    /// Its facts on one line: the first as it is, the others after their names.
    pub(super) fn definition(&self) -> String {
        let said = self.facts.iter().enumerate().filter(|(_, (field, _))| *field != "name");
        let phrases = said.filter_map(|(position, (field, fact))| match (field.replace('_', " "), fact.value()?) {
            (field, "true") if field != "default" => Some(field),
            (_, value) if position == 0 && self.object != Object::Table => Some(value.into()),
            (field, value) => Some(format!("{field} {value}")),
        });
        crate::text::clip(&crate::text::one_line(&phrases.collect::<Vec<_>>().join(", ")), 300)
    }
}

/// One side's database, and what its dump and the other side's can both say.
#[derive(Clone, Copy)]
pub(super) struct Side<'a> {
    pub connection: &'a Connection,
    pub other: &'a Connection,
}

impl Side<'_> {
    /// One is a `schema.rb` and the other a `structure.sql`.
    pub(super) fn is_across_formats(self) -> bool {
        matches!([self.connection, self.other].map(|side| side.rails().format), [Some(a), Some(b)] if a != b)
    }

    /// The side that is a `schema.rb`, when the other is not.
    pub(super) fn only_ruby(&self) -> Option<&Connection> {
        let mut both = [self.connection, self.other].into_iter().filter(|_| self.is_across_formats());
        both.find(|side| side.rails().format == Some(Format::Ruby))
    }

    /// Whether one side is a `schema.rb` of a Rails that could not yet dump something, and the other is SQL.
    pub(super) fn predates(self, rails: [u32; 2]) -> bool {
        self.only_ruby().is_some_and(|ruby| ruby.rails().rules < Some(rails))
    }
}
