//! What an association resolves to, and what the steps of resolving it share.

use super::unresolved::{Resolved, Unresolved};
use crate::app::Version;
use crate::document::{Cardinality, Polymorphic, Table};
use crate::models::association::{ClassId, Declared, Target};
use crate::models::class::Classes;
use crate::models::places::Places;
use crate::ruby::Inflector;

pub(in crate::models) struct Resolver<'a> {
    pub classes: &'a Classes,
    pub places: &'a Places<'a>,
    pub inflector: &'a Inflector,
    pub rails: Option<Version>,
}

pub(in crate::models) struct Resolution<'a> {
    /// Nothing for a polymorphic `belongs_to`.
    pub related: Option<ClassId>,
    pub cardinality: Cardinality,
    pub shape: Shape<'a>,
}

pub(in crate::models) enum Shape<'a> {
    Keys {
        foreign_key: Vec<String>,
        primary_key: Vec<String>,
        polymorphic: Option<Polymorphic>,
    },
    Pivot {
        name: String,
        table: Option<&'a Table>,
        own: PivotSide,
        related: PivotSide,
    },
    Through {
        /// Nothing stands for what is not a table of a dump.
        tables: Vec<Option<&'a Table>>,
        source: String,
    },
}

pub(in crate::models) struct PivotSide {
    /// In the join table.
    pub foreign_key: Vec<String>,
    pub primary_key: Vec<String>,
}

/// The names that an option gives. Nothing if it is not set.
pub(super) fn names(declared: &Declared, option: &'static str) -> Resolved<Option<Vec<String>>> {
    let names = declared.option(option).texts().ok_or(Unresolved::UnknownOption(option))?;
    Ok(Some(names).filter(|names| !names.is_empty() && names.iter().all(|name| !name.is_empty())))
}

pub(super) fn name(declared: &Declared, option: &'static str) -> Resolved<Option<String>> {
    Ok(names(declared, option)?.and_then(|mut names| names.pop()))
}

impl Resolver<'_> {
    /// The class that an association names itself. An abstract one will do if it has a table.
    pub(super) fn named_class(&self, declared: &Declared) -> Resolved<ClassId> {
        match declared.target {
            Target::Class(class) if self.classes.all[class].is_abstract && self.places.all[class].table().is_none() => {
                Err(Unresolved::AbstractClass(self.classes.all[class].name.clone()))
            }
            Target::Class(class) => Ok(class),
            Target::NotFound | Target::InMemory => Err(declared
                .class_name(self.inflector)
                .map_or(Unresolved::UnknownOption("class_name"), Unresolved::NoModel)),
        }
    }
}
