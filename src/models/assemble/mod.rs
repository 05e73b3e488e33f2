//! Writes the evaluated classes into the document as models.

mod assembly;
mod details;
mod discard;
mod joins;
mod labels;
mod models;
mod relationships;

use super::class::Classes;
use super::places::Places;
use super::reflection::Resolver;
use crate::app::App;
use crate::document::{Document, Feature, State};
use assembly::Assembly;

pub(super) fn fill(app: &App, classes: &Classes, has_model_files: bool, document: &mut Document) {
    let places = Places::new(app, classes, document);
    let resolver =
        Resolver { classes, places: &places, inflector: &app.config.inflector, rails: app.gems.rails_version() };
    let mut assembly = Assembly::new(resolver);
    for class in classes.ids() {
        assembly.add_model(class);
    }
    for gap in &classes.gaps {
        assembly.add_gap(gap);
    }
    let Assembly { models, relationships, diagnostics, lacks_models, lacks_relationships, .. } = assembly;
    (document.models, document.relationships) = (models, relationships);
    document.extensions.rails.behaviour = !document.models.is_empty();
    document.diagnostics.extend(diagnostics);
    labels::label_columns(document);
    let state = |lacks| if lacks { State::Partial } else { State::Complete };
    for connection in document.connections.iter_mut().filter(|_| has_model_files) {
        connection.set_coverage(Feature::Models, state(lacks_models));
        connection.set_coverage(Feature::Relationships, state(lacks_models || lacks_relationships));
    }
}
