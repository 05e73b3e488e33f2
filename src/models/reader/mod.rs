//! Active Record's vocabulary for the evaluator: what each call in a class body or an initializer declares.

mod associations;
mod attributes;
mod boot;
mod callbacks;
mod definitions;
mod enums;
mod installed;
mod macros;
mod mixins;
mod names;
mod readers;
mod resets;
mod scopes;
mod settings;
mod state;
mod state_machines;
mod validations;
mod vocabulary;
mod written;

use super::class::Classes;
use super::gems;
use super::loader::Loader;
use super::sources::Sources;
use crate::app::App;
use crate::document::Document;
use crate::ruby::{Autoloader, Evaluator, Namespaces};
use state::Reader;

pub(super) struct Reading<'a>(Evaluator<'a, Reader<'a>>);

impl<'a> Reading<'a> {
    /// Goes through an app as Rails does: it boots, and then loads each model.
    pub(super) fn of_files(app: &'a App<'a>, loader: &'a Loader<'a>, sources: &'a Sources) -> Self {
        let mut ruby = Evaluator::new(Reader::new(app, loader, sources), Namespaces::with_autoloader(loader));
        let files: Vec<_> =
            sources.models.iter().chain(&sources.boot).filter_map(|parsed| loader.open(parsed)).collect();
        ruby.namespaces.add_files(&files);
        // An app may reopen a gem's model as if it defined it, with a superclass.
        for model in gems::classes().filter(|model| model.contains("::")) {
            if ruby.namespaces.defining_body(model).is_some_and(|body| body.scope.file.gem.is_none()) {
                ruby.namespaces.add_files(&loader.autoload(model).files);
            }
        }
        ruby.boot(sources);
        ruby.load_models(sources);
        ruby.finish_classes();
        Self(ruby)
    }

    /// Adds the models that only their tables point to, and drops what the tables show not to be installed.
    pub(super) fn finish(self, document: &Document) -> Classes {
        let Self(mut ruby) = self;
        ruby.load_models_of_other_tables(document);
        ruby.finish_classes();
        let mut classes = ruby.vocabulary.classes;
        classes.gaps.extend(ruby.vocabulary.loader.take_broken());
        installed::drop_the_rest(&mut classes, document);
        classes
    }
}
