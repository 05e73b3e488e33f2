//! Active Record's vocabulary for the evaluator: what each call in a class body or an initializer declares.

mod associations;
mod boot;
mod definitions;
mod enums;
mod macros;
mod mixins;
mod names;
mod readers;
mod settings;
mod state;
mod uniqueness;
mod vocabulary;

use super::class::Classes;
use super::loader::Loader;
use super::sources::Sources;
use crate::app::App;
use crate::document::Table;
use crate::ruby::{Evaluator, Namespaces};
use state::Reader;

/// Goes through an app as Rails does: it boots, and then loads each model.
pub(super) fn read(app: &App, sources: &Sources, tables: &[&Table]) -> Classes {
    let loader = Loader::new(app, &sources.layout);
    let mut ruby = Evaluator::new(Reader::new(app, &loader, sources, tables), Namespaces::with_autoloader(&loader));
    let gem_models =
        tables.iter().filter_map(|table| super::gems::model_of(table.owner.package.as_ref()?, &table.name));
    for model in gem_models {
        ruby.namespaces.find(model);
    }
    let files: Vec<_> = sources.models.iter().chain(&sources.boot).filter_map(|parsed| loader.open(parsed)).collect();
    ruby.namespaces.add_files(&files);
    ruby.boot(sources);
    ruby.load_models(sources);
    ruby.finish_classes();
    ruby.load_models_of_other_tables(tables);
    ruby.finish_classes();
    let mut classes = ruby.vocabulary.classes;
    classes.gaps.extend(loader.take_broken());
    classes
}
