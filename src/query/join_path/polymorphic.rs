//! The joins of a polymorphic `belongs_to` that the document has no link for, since no `has_many … as:` leads back.

use crate::document::{Associations, Document, Endpoint, Link, LinkState, Model, Relationship};

/// A link, with its type column and the class that this must hold.
pub(super) struct Typed<'a> {
    pub link: Link,
    pub typed: (&'a str, &'a str),
}

/// One for each class that `delegated_type` lists, or that a `source_type` names.
pub(super) fn links<'a>(document: &'a Document, associations: &Associations<'a>) -> Vec<Typed<'a>> {
    let model = |id: &str| associations.models.get(id).copied();
    let mut named: Vec<(&Relationship, &Model)> = Vec::new();
    for found in &document.relationships {
        named.extend(found.rails().types.iter().filter_map(|class| Some((found, model(class)?))));
        let by_source_type = || {
            let [_, source] = associations.halves(found)?;
            Some((source, model(found.related_model.as_ref()?)?))
        };
        named.extend(by_source_type().filter(|(source, _)| source.related_model.is_none()));
    }
    named.into_iter().filter_map(|(association, target)| link(association, target)).collect()
}

fn link<'a>(association: &'a Relationship, target: &'a Model) -> Option<Typed<'a>> {
    let (by, details) = (association.polymorphic.as_ref()?, association.rails());
    let referenced = if details.primary_key.is_empty() { &target.primary_key } else { &details.primary_key };
    let link = Link {
        foreign_key: None,
        from: Endpoint::new(&association.table, std::slice::from_ref(&by.id_column)),
        id: String::new(),
        note: None,
        polymorphic: true,
        relationships: Vec::new(),
        state: LinkState::Relationship,
        to: Endpoint::new(target.tables.first()?, referenced),
    };
    // A subclass's rows are referred to by its base class's name.
    let is_usable = referenced.len() == 1 && details.missing.is_empty() && target.rails().inheritance_column.is_none();
    is_usable.then_some(Typed { link, typed: (&by.type_column, &target.class_name) })
}
