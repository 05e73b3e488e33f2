//! Models and their associations, from the Ruby source by Rails' own rules.
//!
//! What each file says is gathered in parallel. Then each model's class body is evaluated, as far as that needs no
//! running app, and tables and associations are resolved over the plain data that this leaves.

mod assemble;
mod associations;
mod class;
mod discover;
mod eval;
mod gems;
mod places;
mod registry;
mod value;

use std::sync::Arc;

use rayon::prelude::*;

use crate::app::{App, Files};
use crate::document::Document;
use crate::error::{Result, bail};
use crate::limits::MODEL_FILES;
use crate::ruby::{self, Program};

/// The files that hold an app's models, parsed.
pub(crate) struct Sources {
    layout: discover::Layout,
    programs: Vec<(Arc<str>, Result<Arc<Program>>)>,
}

pub(crate) fn gather(app: &App) -> Result<Sources> {
    let layout = discover::Layout::of(app);
    let paths = layout.model_files(app);
    if paths.len() > MODEL_FILES {
        bail!("the app has {} model files, over the limit of {MODEL_FILES}", paths.len());
    }
    let programs = paths.par_iter().map(|path| (Arc::from(&**path), program(app.files, path))).collect();
    Ok(Sources { layout, programs })
}

/// Adds the models, their relationships and what could not be read of them to a document that has its tables.
pub(crate) fn resolve(app: &App, sources: &Sources, document: &mut Document) {
    let mut registry = registry::Registry::new(app, &sources.layout);
    for table in document.tables().map(|(_, table)| table) {
        if let Some(model) = table.owner.package.as_ref().and_then(|gem| gems::model_of(gem, &table.name)) {
            registry.exists(model);
        }
    }
    registry.add_all(&sources.programs);
    let evaluated = eval::run(registry, &app.config, &sources.programs);
    assemble::fill(app, &evaluated, !sources.programs.is_empty(), document);
}

fn program(files: &Files, path: &str) -> Result<Arc<Program>> {
    files.parsed(path, 0, |text| ruby::parse_classes(text, is_irrelevant))
}

/// The commonest calls in a class body that say nothing about tables.
fn is_irrelevant(method: &str) -> bool {
    matches!(method, "scope" | "validate" | "delegate" | "define_method" | "aasm" | "state_machine" | "require")
        || ["before_", "after_", "around_"].iter().any(|start| method.starts_with(start))
        || (method.starts_with("validates_") && method != "validates_uniqueness_of")
}
