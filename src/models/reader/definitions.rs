//! Decides which classes are models, and runs their bodies.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::state::Reader;
use super::vocabulary::declares_associations;
use crate::document::Document;
use crate::limits::{EVALUATION_DEPTH, EVALUATION_STEPS};
use crate::models::association::ClassId;
use crate::models::class::{BASE, BASE_NAME, Class};
use crate::models::gap::Cause;
use crate::models::gems;
use crate::ruby::tree::{Expr, Side};
use crate::ruby::{Body, Evaluator, FullName};

/// The classes of the `active_hash` gem.
const IN_MEMORY: [&str; 4] = ["ActiveHash::Base", "ActiveFile::Base", "ActiveYaml::Base", "ActiveJSON::Base"];

impl Evaluator<'_, Reader<'_>> {
    /// The model of this name, evaluated if it has not been. Nothing for any other class or module.
    pub(super) fn model(&mut self, name: &FullName) -> Option<ClassId> {
        if let Some(known) = self.vocabulary.classes.by_name.get(name) {
            return *known;
        }
        let first = self.namespaces.defining_body(name)?;
        // Until its superclass is known it is no model, which ends a cycle.
        self.vocabulary.classes.by_name.insert(name.clone(), None);
        let outer_call = self.vocabulary.gem_call.take();
        let run = self.afresh(EVALUATION_STEPS, |ruby| ruby.define(name, &first));
        if run.passed_limit {
            let source = self.vocabulary.source(&first.scope, first.definition.span);
            self.vocabulary.report(Cause::ClassPassesLimit { class: name.clone() }, source);
        }
        self.vocabulary.gem_call = outer_call;
        run.result
    }

    fn define(&mut self, name: &FullName, first: &Body) -> Option<ClassId> {
        let parent = self.superclass(name, first)?;
        let reader = &mut self.vocabulary;
        if reader.classes.lineage(parent).nth(EVALUATION_DEPTH).is_some() {
            let source = reader.source(&first.scope, first.definition.span);
            reader.report(Cause::ClassPassesLimit { class: name.clone() }, source);
            return None;
        }
        let class = ClassId(reader.classes.all.len());
        reader.classes.all.push(Class {
            name: name.clone(),
            parent: Some(parent),
            source: reader.source(&first.scope, first.definition.span),
            gem: first.scope.file.gem,
            is_incidental: !reader.model_files.contains(&*first.scope.file.path),
            instance_methods: self.namespaces.methods(name, Side::Instance).cloned().into_iter().collect(),
            ..Class::default()
        });
        reader.classes.by_name.insert(name.clone(), Some(class));
        let parent_name = reader.classes.all[parent].name.clone();
        self.run_hook(&parent_name, "inherited", class);
        for body in self.namespaces.bodies(name) {
            self.run_body_once(&body);
        }
        Some(class)
    }

    pub(super) fn run_body_once(&mut self, body: &Body) {
        if self.vocabulary.run_bodies.insert(Arc::as_ptr(&body.definition)) {
            self.run_body(body);
        }
    }

    /// Nothing if it is not a model.
    fn superclass(&mut self, name: &FullName, Body { definition, scope }: &Body) -> Option<ClassId> {
        let written = match &definition.superclass.as_ref()?.expr {
            Expr::Constant(written) => written,
            _ => "a computed class",
        };
        let found = self.namespaces.resolve(written, scope.outer());
        // `class Shop::Order < Order` means the outer `Order`, since its own name is not defined yet.
        let found = if found.as_ref() == Some(name) { self.outer_namesake(name, written) } else { found };
        if let Some(found) =
            found.filter(|found| self.namespaces.bodies(found).iter().any(|body| body.definition.is_class))
        {
            let parent = self.model(&found);
            if self.vocabulary.in_memory.contains(&found) {
                self.vocabulary.in_memory.insert(name.clone());
            }
            return parent;
        }
        match written.trim_start_matches("::") {
            BASE_NAME | "ApplicationRecord" => return Some(BASE),
            foreign if IN_MEMORY.contains(&foreign) => _ = self.vocabulary.in_memory.insert(name.clone()),
            // A serializer has a `has_many` of its own, and so may any class that is not among the models.
            foreign if foreign.contains("Serializer") || !self.vocabulary.model_files.contains(&*scope.file.path) => {}
            _ if declares_associations(&definition.body) => {
                let source = self.vocabulary.source(scope, definition.span);
                self.vocabulary
                    .report(Cause::UnknownSuperclass { class: name.clone(), superclass: written.into() }, source);
            }
            _ => {}
        }
        None
    }

    fn outer_namesake(&mut self, name: &str, written: &str) -> Option<FullName> {
        let mut outer = name.rmatch_indices("::").skip(1).map(|(at, _)| format!("{}::{written}", &name[..at]));
        let nested = outer.find_map(|candidate| self.namespaces.find(&candidate));
        nested.or_else(|| self.namespaces.find(written).filter(|found| **found != *name))
    }

    /// A table that no model has may have a gem's, or one outside `app/models` that nothing has named.
    pub(super) fn load_models_of_other_tables(&mut self, document: &Document) {
        let regular = self.vocabulary.classes.all.iter().filter(|class| !class.is_incidental);
        let taken: FxHashSet<String> = regular.filter_map(|class| class.names.table.clone()).collect();
        for (_, table) in document.tables() {
            let wanted = match table.owner.package {
                Some(_) => gems::model_of(table).map(Into::into),
                None if taken.contains(&table.name) => None,
                None => Some(self.vocabulary.app.config.inflector.classify(&table.name)),
            };
            if let Some(name) = wanted.and_then(|name| self.namespaces.find(&name)) {
                self.model(&name);
            }
        }
    }
}
