//! What Active Record's methods take and give, as `grammars/query_methods.tsv` says.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;
use strum::EnumString;

use super::types::{Owners, Shape, Type};
use crate::text::rows;

#[derive(Clone, Copy, PartialEq, EnumString)]
#[strum(serialize_all = "lowercase")]
pub(super) enum Gives {
    Record,
    Relation,
    Wider,
    Unsure,
    Class,
    Fields,
    Other,
}

#[derive(Clone, Copy, PartialEq, EnumString)]
#[strum(serialize_all = "lowercase")]
pub(super) enum Takes {
    Conditions,
    Row,
    Attributes,
    Attribute,
    Selection,
    Ordering,
    Columns,
    Associations,
    Values,
}

#[derive(Clone, Copy)]
pub(super) struct Method {
    pub name: &'static str,
    pub gives: Gives,
    pub takes: Takes,
}

#[derive(Default)]
struct Methods {
    of_queries: FxHashMap<&'static str, Method>,
    of_records: FxHashMap<&'static str, Method>,
}

static METHODS: LazyLock<Methods> = LazyLock::new(|| {
    let mut methods = Methods::default();
    for [on, gives, takes, names] in rows(include_str!("../../grammars/query_methods.tsv")) {
        let (gives, takes) = (gives.parse().expect("it is tested"), takes.parse().expect("it is tested"));
        let table = if on == "query" { &mut methods.of_queries } else { &mut methods.of_records };
        table.extend(names.split(' ').map(|name| (name, Method { name, gives, takes })));
    }
    methods
});

impl Method {
    pub(super) fn of(shape: Shape, name: &str) -> Option<Self> {
        match shape {
            Shape::Class | Shape::Relation => METHODS.of_queries.get(name).copied(),
            Shape::Record => METHODS.of_records.get(name).copied(),
            Shape::Fields => None,
        }
    }

    /// The names of those whose arguments say that a model has something.
    pub(super) fn with_claims() -> impl Iterator<Item = &'static str> {
        let all = METHODS.of_queries.values().chain(METHODS.of_records.values());
        all.filter(|method| !matches!(method.takes, Takes::Values | Takes::Columns)).map(|method| method.name)
    }

    /// Whether neither an array nor a usual client of an API has a method of its name.
    pub(super) fn is_only_of_rails(self) -> bool {
        matches!(self.takes, Takes::Conditions | Takes::Associations | Takes::Row)
            && !matches!(self.name, "insert" | "not")
            || matches!(self.name, "order" | "reorder" | "find_each" | "create!")
    }

    /// `shape` and `owners` are its receiver's.
    pub(super) fn result(self, shape: Shape, owners: &Owners) -> Type {
        match self.gives {
            Gives::Record => Type::Of(Shape::Record, owners.clone()),
            Gives::Relation => Type::Of(Shape::Relation, owners.clone()),
            Gives::Wider => Type::Of(Shape::Relation, owners.widened()),
            Gives::Unsure if shape.is_query() => Type::Of(Shape::Relation, owners.guessed()),
            Gives::Unsure => Type::Of(shape, owners.guessed()),
            Gives::Class => Type::Of(Shape::Class, owners.widened()),
            Gives::Fields => Type::Of(Shape::Fields, owners.clone()),
            Gives::Other => Type::Unknown,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_record_and_a_relation_each_have_their_own_methods() {
        assert!(Method::of(Shape::Relation, "where").is_some_and(|method| method.takes == Takes::Conditions));
        assert!(Method::of(Shape::Record, "where").is_none());
    }
}
