//! The columns that a model's validations are about.

use super::context::Context;
use crate::document::rails::{Stored, Validation};
use crate::document::{Association, Model};

/// A validation, with one column that it is about.
pub(super) struct Validated<'a> {
    pub validation: &'a Validation,
    pub attribute: &'a str,
    pub column: &'a str,
    /// The attribute is the column, an alias of it or the `belongs_to` over it, and not something that is kept in it.
    pub is_whole_column: bool,
}

/// Those that the model declares itself.
pub(super) fn validated<'a>(context: &Context<'a>, model: &'a Model) -> Vec<Validated<'a>> {
    let mut found = Vec::new();
    for validation in &model.rails().validations {
        for attribute in &validation.attributes {
            let (columns, is_whole_column) = columns_of(context, model, attribute);
            found.extend(columns.into_iter().map(|column| Validated {
                validation,
                attribute,
                column,
                is_whole_column,
            }));
        }
    }
    found
}

/// With whether the attribute is all that they hold.
pub(super) fn columns_of<'a>(context: &Context<'a>, model: &'a Model, attribute: &'a str) -> (Vec<&'a str>, bool) {
    for declarer in model.lineage(&context.models) {
        let rails = declarer.rails();
        if let Some(association) = context.association(declarer, attribute) {
            return (key_columns(&association), true);
        }
        for (attributes, is_whole) in [(&rails.aliases, true), (&rails.stored, false), (&rails.encrypted, false)] {
            let named = attributes.iter().find(|own| own.name == attribute);
            if let Some(column) = named.and_then(|own| own.column.as_deref()) {
                return (vec![column], is_whole);
            }
        }
    }
    (vec![attribute], true)
}

/// Those in the model's own table.
fn key_columns<'a>(association: &Association<'a>) -> Vec<&'a str> {
    let Some(relationship) = association.relationship.filter(|_| association.holds_key()) else { return Vec::new() };
    match (&relationship.polymorphic, &relationship.keys) {
        (Some(key), _) => vec![&key.id_column, &key.type_column],
        (None, Some(keys)) => keys.from.columns.iter().map(String::as_str).collect(),
        (None, None) => association.details.foreign_key.iter().map(String::as_str).collect(),
    }
}

impl Validated<'_> {
    /// Whether every save refuses null.
    pub(super) fn requires_value(&self) -> bool {
        let allows = |option| self.validation.options.get(option).is_some_and(|value| *value != Stored::Boolean(false));
        self.is_whole_column
            && self.validation.kind == "presence"
            && !self.validation.conditional
            && !["allow_nil", "allow_blank"].into_iter().any(allows)
    }
}
