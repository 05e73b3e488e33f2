//! The joins of a polymorphic `belongs_to` that the document has no link for, since no `has_many … as:` leads back.

use super::associations::Associations;
use super::step::Condition;
use crate::document::{Document, Endpoint, Link, LinkState, Model, Relationship};

pub(super) struct PolymorphicLink<'a> {
    pub link: Link,
    /// The type column, and the class that it must hold.
    pub type_condition: Condition<'a>,
}

/// One for each class that `delegated_type` lists, or that a `source_type` names.
pub(super) fn links<'a>(document: &'a Document, associations: &Associations<'a>) -> Vec<PolymorphicLink<'a>> {
    let mut links = Vec::new();
    for relationship in &document.relationships {
        let delegates = relationship.rails().types.iter().filter_map(|class| associations.model(class));
        links.extend(delegates.filter_map(|delegate| link(relationship, delegate)));
        if let Some(halves) = associations.halves(relationship)
            && halves.source.related_model.is_none()
            && let Some(source_type) = associations.related_model(relationship)
        {
            links.extend(link(halves.source, source_type));
        }
    }
    links
}

fn link<'a>(belongs_to: &'a Relationship, target: &'a Model) -> Option<PolymorphicLink<'a>> {
    let (polymorphic, details) = (belongs_to.polymorphic.as_ref()?, belongs_to.rails());
    let referenced = if details.primary_key.is_empty() { &target.primary_key } else { &details.primary_key };
    // A subclass's rows are referred to by its base class's name.
    if referenced.len() != 1 || !details.missing.is_empty() || target.is_subclass_on_table() {
        return None;
    }
    let link = Link {
        foreign_key: None,
        from: Endpoint::new(&belongs_to.table, std::slice::from_ref(&polymorphic.id_column)),
        id: String::new(),
        note: None,
        polymorphic: true,
        relationships: Vec::new(),
        state: LinkState::Relationship,
        to: Endpoint::new(target.tables.first()?, referenced),
    };
    let type_condition = Condition { column: &polymorphic.type_column, value: &target.class_name };
    Some(PolymorphicLink { link, type_condition })
}
