//! What has been written so far, and which classes are listed at all.

use rustc_hash::FxHashSet;

use crate::document::{Certainty, Diagnostic, DiagnosticKind, Model, ModelId, Relationship, Subject};
use crate::models::association::ClassId;
use crate::models::gap::Gap;
use crate::models::gems;
use crate::models::places::Found;
use crate::models::reflection::Resolver;

pub(super) struct Assembly<'a> {
    pub resolver: Resolver<'a>,
    /// By class. Nothing for one that is not listed.
    pub ids: Vec<Option<ModelId>>,
    pub models: Vec<Model>,
    pub relationships: Vec<Relationship>,
    pub diagnostics: Vec<Diagnostic>,
    pub lacks_models: bool,
    pub lacks_relationships: bool,
}

/// An incidental class is a model if its table says so: it has one, and takes it from no other model.
fn listed_ids(Resolver { classes, places, .. }: &Resolver) -> Vec<Option<ModelId>> {
    let regular = classes.all.iter().filter(|class| !class.is_incidental && !class.is_abstract);
    let taken: FxHashSet<&String> = regular.filter_map(|class| class.names.table.as_ref()).collect();
    let fits_table = |class: ClassId| {
        let own = &classes.all[class];
        let is_taken = own.names.table.as_ref().is_some_and(|table| taken.contains(table));
        match places.all[class].found {
            Found::Table(table) if own.gem.is_some() => gems::model_of(table) == Some(&own.name),
            Found::Nothing(_) => false,
            _ => own.gem.is_none() && (!is_taken || classes.base(class) != class),
        }
    };
    let mut is_listed: Vec<bool> =
        classes.ids().map(|class| !classes.all[class].is_incidental || fits_table(class)).collect();
    // What a listed class refers to is listed too.
    let mut waiting: Vec<ClassId> = classes.ids().filter(|class| is_listed[*class]).collect();
    while let Some(class) = waiting.pop() {
        let own = &classes.all[class];
        for other in own.associations.values().filter_map(|declared| declared.target.class()).chain(own.parent) {
            waiting.extend((!std::mem::replace(&mut is_listed[other], true)).then_some(other));
        }
    }
    let id = |class: ClassId| {
        (is_listed[class] && !classes.all[class].is_abstract).then(|| ModelId::new(&classes.all[class].name))
    };
    classes.ids().map(id).collect()
}

impl<'a> Assembly<'a> {
    pub(super) fn new(resolver: Resolver<'a>) -> Self {
        Self {
            ids: listed_ids(&resolver),
            resolver,
            models: Vec::new(),
            relationships: Vec::new(),
            diagnostics: Vec::new(),
            lacks_models: false,
            lacks_relationships: false,
        }
    }

    /// The nearest superclass that is a model.
    pub(super) fn parent(&self, class: ClassId) -> Option<ClassId> {
        self.resolver.classes.lineage_ids(class).skip(1).find(|parent| self.ids[*parent].is_some())
    }

    /// The parent, if it has the same table and so already lists what it declares.
    pub(super) fn parent_on_table(&self, class: ClassId) -> Option<ClassId> {
        let place = |class: ClassId| {
            let connection = self.resolver.places.all[class].connection.map(|connection| &connection.id);
            (connection, &self.resolver.classes.all[class].names.table)
        };
        self.parent(class).filter(|parent| place(*parent) == place(class))
    }

    /// The app may well be right where we cannot follow it, so these are never certain.
    pub(super) fn add_gap(&mut self, Gap { cause, source }: &Gap) {
        let model = cause.class().and_then(|name| self.ids[self.resolver.classes.named(name)?].as_ref());
        let subject = model.map_or_else(Subject::document, |model| Subject::model(model));
        let mut diagnostic = Diagnostic::extraction(DiagnosticKind::UnsupportedMetadata, subject, cause.to_string());
        diagnostic.extensions.rails.broken_file = cause.is_broken_file();
        self.diagnostics.push(diagnostic.certainty(Certainty::Likely).severity(cause.severity()).at(source.clone()));
        self.lacks_relationships = true;
        self.lacks_models |= !cause.hides_only_associations();
    }
}
