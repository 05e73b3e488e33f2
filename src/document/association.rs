//! An association in one shape, whether the document keeps it as a relationship or on a model without a table.

use std::borrow::Cow;

use super::{Cardinality, Document, Model, ModelId, Relationship, Source, TableId, rails};

#[derive(Clone, Copy)]
pub(crate) struct Association<'a> {
    pub model: &'a ModelId,
    pub name: &'a str,
    /// `has_many`, `belongs_to` and so on.
    pub r#type: &'a str,
    pub related_model: Option<&'a ModelId>,
    pub related_table: Option<&'a TableId>,
    pub source: Option<&'a Source>,
    pub details: &'a rails::Relationship,
    /// The contract's own record of it, which only a model with a table can have.
    pub relationship: Option<&'a Relationship>,
}

/// The columns of an association's one join.
pub(crate) struct KeyColumns<'a> {
    pub foreign_key: &'a [String],
    pub primary_key: &'a [String],
}

/// A column of the related table that a `belongs_to` writes.
#[derive(Clone, Copy)]
pub(crate) struct WrittenColumn<'a> {
    /// The option that makes it do so.
    pub option: &'static str,
    pub name: &'a str,
}

impl Document {
    /// The relationships, and then the associations of models without a table.
    pub(crate) fn associations(&self) -> impl Iterator<Item = Association<'_>> {
        let without_table = self.models.iter().flat_map(Association::kept_on);
        self.relationships.iter().map(Association::from).chain(without_table)
    }
}

impl<'a> From<&'a Relationship> for Association<'a> {
    fn from(relationship: &'a Relationship) -> Self {
        Self {
            model: &relationship.model,
            name: &relationship.name,
            r#type: &relationship.r#type,
            related_model: relationship.related_model.as_ref(),
            related_table: relationship.related_table.as_ref(),
            source: relationship.source.as_ref(),
            details: relationship.rails(),
            relationship: Some(relationship),
        }
    }
}

impl<'a> Association<'a> {
    /// Those of a model without a table, such as one on a view.
    pub(crate) fn kept_on(model: &'a Model) -> impl Iterator<Item = Self> {
        model.rails().associations.iter().map(|kept| Self {
            model: &model.id,
            name: &kept.name,
            r#type: &kept.r#type,
            related_model: kept.related_model.as_ref(),
            related_table: kept.related_table.as_ref(),
            source: kept.source.as_ref(),
            details: &kept.details,
            relationship: None,
        })
    }

    /// `Order#customer`.
    pub(crate) fn id(&self) -> Cow<'a, str> {
        match self.relationship {
            Some(relationship) => Cow::Borrowed(&relationship.id),
            None => Cow::Owned(format!("{}#{}", self.model, self.name)),
        }
    }

    /// Its own model's table.
    pub(crate) fn table(&self) -> Option<&'a TableId> {
        self.relationship.map(|relationship| &relationship.table)
    }

    /// The source of each scope.
    pub(crate) fn scopes(&self) -> &'a [String] {
        self.relationship.map_or(&[], |relationship| &relationship.constraints)
    }

    pub(crate) fn is_collection(&self) -> bool {
        matches!(self.r#type, "has_many" | "has_and_belongs_to_many")
    }

    /// Whether its own side refers to the related one, as with `belongs_to`.
    pub(crate) fn holds_key(&self) -> bool {
        match self.relationship {
            Some(relationship) => relationship.cardinality == Cardinality::ManyToOne,
            None => self.r#type == "belongs_to",
        }
    }

    /// Nothing if it is not one join, or a table lacks the columns.
    pub(crate) fn key_columns(&self) -> Option<KeyColumns<'a>> {
        let (foreign_key, primary_key) = match self.relationship {
            Some(relationship) => relationship.keys.as_ref().map(|keys| (&keys.from.columns, &keys.to.columns))?,
            None => (&self.details.foreign_key, &self.details.primary_key),
        };
        (!primary_key.is_empty()).then_some(KeyColumns { foreign_key, primary_key })
    }

    /// The tables that it starts at, ends at or passes.
    pub(crate) fn tables(&self) -> Vec<&'a TableId> {
        match self.relationship {
            Some(relationship) => relationship.tables().collect(),
            None => self.related_table.into_iter().collect(),
        }
    }

    /// Each column of a table that it joins on or names.
    pub(crate) fn columns(&self) -> Vec<(&'a TableId, &'a String)> {
        if let Some(relationship) = self.relationship {
            return relationship.columns();
        }
        let Some(related_table) = self.related_table else { return Vec::new() };
        let columns = if self.holds_key() { &self.details.primary_key } else { &self.details.foreign_key };
        columns.iter().map(|column| (related_table, column)).collect()
    }

    pub(crate) fn written_columns(&self) -> Vec<WrittenColumn<'a>> {
        if !self.holds_key() {
            return Vec::new();
        }
        let options = [("counter_cache", &self.details.counter_cache), ("touch", &self.details.touch)];
        options.into_iter().filter_map(|(option, name)| Some(WrittenColumn { option, name: name.as_ref()? })).collect()
    }
}
