//! What the reader knows so far.

use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::app::{App, Version};
use crate::document::Source;
use crate::models::association::ClassId;
use crate::models::class::{BASE, BASE_NAME, Class, Classes};
use crate::models::gap::{Cause, Gap};
use crate::models::loader::Loader;
use crate::models::sources::Sources;
use crate::ruby::tree::{Definition, Span};
use crate::ruby::{Frame, FullName, Message, Scope, Value};

/// The app's call of a gem's macro, to which all that the macro declares is put down.
#[derive(Clone)]
pub(super) struct GemCall {
    pub name: Rc<str>,
    pub source: Option<Source>,
}

/// A call that a model's class receives.
pub(super) struct Declaration<'a, 'm> {
    pub class: ClassId,
    pub message: &'a mut Message<'m>,
    pub frame: &'a Frame,
    pub is_conditional: bool,
}

/// A block that Rails runs after the initializers.
pub(super) struct Deferred {
    pub block: Value,
    /// The model that a load hook runs it in.
    pub model: Option<&'static str>,
    pub is_conditional: bool,
}

pub(super) struct Reader<'a> {
    pub app: &'a App<'a>,
    pub loader: &'a Loader<'a>,
    pub model_files: FxHashSet<&'a str>,
    pub classes: Classes,
    /// How many of the classes have their names and targets.
    pub finished: usize,
    /// The classes whose records are kept in memory.
    pub in_memory: FxHashSet<FullName>,
    /// The `table_name_prefix` and `table_name_suffix` of modules, and some settings of gems.
    pub module_settings: FxHashMap<(FullName, String), Value>,
    /// The class bodies that have run, by their addresses.
    pub run_bodies: FxHashSet<*const Definition>,
    pub run_files: FxHashSet<Arc<str>>,
    pub deferred: Vec<Deferred>,
    pub gem_call: Option<GemCall>,
}

impl<'a> Reader<'a> {
    pub(super) fn new(app: &'a App<'a>, loader: &'a Loader<'a>, sources: &'a Sources) -> Self {
        let mut classes = Classes::default();
        classes.all.push(Class { name: BASE_NAME.into(), is_abstract: true, ..Class::default() });
        classes.by_name.insert(BASE_NAME.into(), Some(BASE));
        Self {
            app,
            loader,
            model_files: sources.models.iter().map(|parsed| &*parsed.path).collect(),
            classes,
            finished: 1,
            in_memory: FxHashSet::default(),
            module_settings: FxHashMap::default(),
            run_bodies: FxHashSet::default(),
            run_files: FxHashSet::default(),
            deferred: Vec::new(),
            gem_call: None,
        }
    }

    /// Where the app says something. Nothing for what a gem's own model says.
    pub(super) fn source(&self, scope: &Scope, span: Span) -> Option<Source> {
        match scope.file.gem {
            Some(_) => self.gem_call.as_ref()?.source.clone(),
            None => Some(Source::new(scope.file.path.clone(), scope.file.program.line(span.start))),
        }
    }

    pub(super) fn source_of(&self, declaration: &Declaration) -> Option<Source> {
        self.source(&declaration.frame.scope, declaration.message.span)
    }

    /// The macro of Rails or a gem that makes a declaration, unless the app makes it itself.
    pub(super) fn macro_of(&self, declaration: &Declaration) -> Option<String> {
        let call = self.gem_call.as_ref().filter(|_| declaration.frame.scope.file.gem.is_some());
        call.map(|call| call.name.to_string())
    }

    pub(super) fn report(&mut self, cause: Cause, source: Option<Source>) {
        self.classes.gaps.push(Gap { cause, source });
    }

    /// An app that locks no version is taken to have the newest.
    pub(super) fn rails_is_at_least(&self, version: Version) -> bool {
        self.app.gems.rails_version().is_none_or(|locked| locked >= version)
    }
}
