//! The scopes that a join can hold: a macro's `-> { where(name: "photo") }`, which asks only for strings.

use rustc_hash::FxHashMap;

use super::associations::Associations;
use super::simple_scope::{Restriction, Scoped, Test};
use super::step::Condition;
use crate::document::rails::Stored;
use crate::document::{Document, Relationship, RelationshipId, Tables};

/// What the scope of an association that a macro declares asks of the related table.
pub(super) struct MacroScope<'a> {
    association: &'a RelationshipId,
    restrictions: Vec<Restriction>,
}

pub(super) struct LiteralScopes<'a>(FxHashMap<&'a RelationshipId, Vec<Condition<'a>>>);

pub(super) fn of_macros<'a>(
    document: &'a Document,
    tables: &Tables,
    associations: &Associations,
) -> Vec<MacroScope<'a>> {
    let read = |relationship: &'a Relationship| {
        let [scope] = &relationship.constraints[..] else { return None };
        let table = tables.get(relationship.related_table.as_ref()?)?;
        let scoped = Scoped { model: associations.related_model(relationship)?, table, associations };
        Some(MacroScope { association: &relationship.id, restrictions: scoped.read(scope)? })
    };
    document.relationships.iter().filter(|found| found.rails().r#macro.is_some()).filter_map(read).collect()
}

fn as_condition(Restriction { column, test }: &Restriction) -> Option<Condition<'_>> {
    let Test::OneOf(values) = test else { return None };
    let [Stored::Text(value)] = &values[..] else { return None };
    Some(Condition { column, value })
}

impl<'a> LiteralScopes<'a> {
    pub(super) fn among(scopes: &'a [MacroScope]) -> Self {
        let literal = |scope: &'a MacroScope| {
            let conditions: Vec<Condition> = scope.restrictions.iter().map(as_condition).collect::<Option<_>>()?;
            (!conditions.is_empty()).then_some((scope.association, conditions))
        };
        Self(scopes.iter().filter_map(literal).collect())
    }

    /// The conditions on the related table, if they are the association's whole scope.
    pub(super) fn get(&self, relationship: &Relationship) -> Option<&[Condition<'a>]> {
        self.0.get(&relationship.id).map(Vec::as_slice)
    }
}
