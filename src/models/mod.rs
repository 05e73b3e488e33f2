//! Models and their associations, from the Ruby source by Rails' own rules.
//!
//! The files are parsed in parallel. The `reader` then evaluates the initializers and each model's class body, as far
//! as that needs no running app. Over the plain classes that this leaves, `places` finds tables, `reflection` resolves
//! associations, and `assemble` writes both into the document.

mod assemble;
mod association;
mod class;
mod gap;
mod gems;
mod layout;
mod loader;
mod places;
mod reader;
mod reflection;
mod sources;

pub(crate) use sources::{Sources, gather};

use crate::app::App;
use crate::document::Document;

/// Adds the models, their relationships and what could not be read of them to a document that has its tables.
pub(crate) fn resolve(app: &App, sources: &Sources, document: &mut Document) {
    let tables: Vec<_> = document.tables().map(|(_, table)| table).collect();
    let classes = crate::ruby::with_stack(|| reader::read(app, sources, &tables));
    assemble::fill(app, &classes, !sources.models.is_empty(), document);
}
