//! An app's code, beside the document of its schema and models.

use std::sync::OnceLock;

use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::constants::Constants;
use super::mention::{Interest, Mention, without_sign};
use super::models::Models;
use super::sources::{FILES_AT_A_TIME, File, Sources};
use super::telling_words::TellingWords;
use super::templates::Syntax;
use super::types::{Ground, ModelIndex, Owners, Shape, Type};
use super::walk::{Elsewhere, Known, Members, Surroundings, Walk};
use crate::app::Files;
use crate::document::Document;
use crate::ruby::tree::Program;
use crate::ruby::{self, Inflector};
use crate::text::{file_name, mentions};

/// Says what of the code may be shown.
pub(crate) trait Screen: Sync {
    fn shows_path(&self, path: &str) -> bool;
    fn shows_line(&self, path: &str, line: &str) -> bool;
}

/// Whether a path is of Ruby, a view or SQL.
pub(crate) fn is_code(path: &str) -> bool {
    Syntax::of(path).is_some()
}

/// Lists the folders of an app's code, which needs no document and so can go on while that is built.
pub(crate) fn list_ahead(files: &Files) {
    Sources::paths(files);
}

pub(crate) fn list_ahead_with_tests(files: &Files) {
    Sources::paths(files);
    Sources::paths_of_tests(files);
}

/// `orders` for `orders_controller.rb`, and for a view in the folder `orders`.
fn resource_of(path: &str) -> Option<&str> {
    let of_view = || Some(file_name(path.split_once("app/views/")?.1.rsplit_once('/')?.0));
    file_name(path).strip_suffix("_controller.rb").or_else(of_view)
}

/// It reads nothing until it is asked something.
pub(crate) struct Code<'a> {
    pub(super) files: &'a Files,
    /// With nothing hidden, since a hidden model explains a name as well as any other.
    document: &'a Document,
    screen: Option<&'a dyn Screen>,
    read: OnceLock<Read<'a>>,
}

pub(super) struct Read<'a> {
    pub sources: Sources,
    pub known: Known<'a>,
    pub inflector: Inflector,
    /// For each of the sources.
    members: Vec<OnceLock<Option<Members>>>,
    /// For each model.
    files_of_models: Vec<OnceLock<Vec<usize>>>,
}

impl<'a> Code<'a> {
    pub(crate) fn new(files: &'a Files, document: &'a Document) -> Self {
        Self { files, document, screen: None, read: OnceLock::new() }
    }

    pub(crate) fn behind(self, screen: &'a dyn Screen) -> Self {
        Self { screen: Some(screen), ..self }
    }

    pub(super) fn shows_path(&self, path: &str) -> bool {
        self.screen.is_none_or(|screen| screen.shows_path(path))
    }

    /// Some lines of a file, by their numbers. One that may not be shown is empty.
    pub(crate) fn lines(&self, path: &str, numbers: &[u32]) -> Vec<&str> {
        let sources = &self.read().sources;
        let all: Vec<&str> =
            sources.position(path).iter().flat_map(|at| sources.files[*at].source.text.lines()).collect();
        let is_shown = |line: &&str| self.screen.is_none_or(|screen| screen.shows_line(path, line));
        numbers.iter().map(|number| all.get(*number as usize - 1).copied().filter(is_shown).unwrap_or("")).collect()
    }

    /// Call this before asking from several of rayon's jobs. The one that reads could meanwhile take up another, which
    /// would then wait for it for ever.
    pub(crate) fn read_now(&self) {
        self.read();
    }

    pub(super) fn read(&self) -> &Read<'a> {
        self.read.get_or_init(|| {
            let inflector = Inflector::default();
            let of_document = || {
                let models = Models::of(self.document);
                (TellingWords::of(&models, &inflector), models)
            };
            let (sources, (words, models)) = rayon::join(|| Sources::read(self.files), of_document);
            let constants = Constants::of(&models, sources.files.iter().map(|file| &*file.path));
            let members = sources.files.iter().map(|_| OnceLock::new()).collect();
            let files_of_models = models.indexes().map(|_| OnceLock::new()).collect();
            Read { members, files_of_models, sources, known: Known { models, constants, words }, inflector }
        })
    }
}

impl Read<'_> {
    /// What `visit` makes of each file, on all cores and in order.
    pub(super) fn each_file<'f, T: Send>(&'f self, visit: impl Fn(&'f File) -> Option<T> + Sync) -> Vec<T> {
        let of_some = |some: &'f [File]| ruby::with_stack(|| some.iter().filter_map(&visit).collect::<Vec<_>>());
        // The files that take long lie together, so each chunk must be free to go to another core.
        self.sources.files.par_chunks(FILES_AT_A_TIME).with_max_len(1).flat_map_iter(of_some).collect()
    }

    /// `topics` are the models that the file is about.
    pub(super) fn mentions(&self, file: &File, topics: &[Owners], interest: Interest) -> Vec<Mention> {
        let inherited = self.owner_of_view(file).into_iter().flat_map(|own| [vec![own], own.inherited(self)].concat());
        let local = self.local_of_partial(&file.path);
        let resource = resource_of(&file.path).map(|plural| (plural, self.inflector.singularize(plural)));
        let around = Surroundings { topics, resource, inherited: inherited.collect(), local, elsewhere: Some(self) };
        file.source
            .with_program(|program| Walk::new(&self.known, program, around).mentions(interest))
            .unwrap_or_default()
    }

    /// What a file says of its members by itself.
    fn members(&self, position: usize) -> Option<&Members> {
        let of_program = |program: &Program| Walk::new(&self.known, program, Surroundings::default()).members();
        self.members[position].get_or_init(|| self.sources.files[position].source.with_program(of_program)).as_ref()
    }

    /// Of every model's own file, and of its concerns' and superclasses'.
    pub(super) fn paths_of_models(&self) -> FxHashSet<&str> {
        let Known { models, constants, .. } = &self.known;
        let modules =
            models.document.models.iter().flat_map(|own| own.rails().includes.iter().chain(&own.rails().extends));
        let named = modules.unique().filter_map(|name| constants.file_of(name)).map(|at| &*self.sources.files[at].path);
        named.chain(models.document.models.iter().filter_map(|model| Some(&*model.source.as_ref()?.file))).collect()
    }

    /// Whether a model may pass a method on to something that is no association of its.
    pub(super) fn may_forward(&self, model: ModelIndex, method: &str) -> bool {
        let models = &self.known.models;
        let delegations = models.lineage(model).iter().flat_map(|own| &models.model(*own).rails().delegations);
        let mut to_methods = delegations.filter(|own| models.association(model, &own.to).is_none());
        to_methods.any(|own| own.methods.iter().any(|name| without_sign(&own.own_name(name)) == method))
            || self.files_of(model).iter().any(|at| self.sources.files[*at].source.forwards_missing())
    }

    /// The places of its own file, and of its concerns' and superclasses'.
    fn files_of(&self, model: ModelIndex) -> &[usize] {
        self.files_of_models[model.0].get_or_init(|| self.find_files_of(model))
    }

    fn find_files_of(&self, model: ModelIndex) -> Vec<usize> {
        let Known { models, constants, .. } = &self.known;
        let lineage = models.lineage(model).iter().map(|own| models.model(*own));
        let names = lineage.flat_map(|own| std::iter::once(&own.class_name).chain(own.rails().includes.iter().rev()));
        names.filter_map(|name| constants.file_of(name)).collect()
    }

    /// The members of a view's controller, mailer or component.
    fn owner_of_view(&self, view: &File) -> Option<&Members> {
        let at = |path: String| self.members(self.sources.position(&path).filter(|_| path != view.path)?);
        let Some((package, in_views)) = view.path.split_once("app/views/") else {
            return at(format!("{}.rb", view.path.split('.').next()?));
        };
        let folder = in_views.rsplit_once('/')?.0;
        let controller = at(format!("{package}app/controllers/{folder}_controller.rb"));
        controller
            .or_else(|| at(format!("{package}app/mailers/{folder}.rb")))
            .or_else(|| self.members_of("ApplicationController"))
    }

    /// `render order` gives `orders/_order.html.erb` the local `order`.
    fn local_of_partial<'p>(&self, path: &'p str) -> Option<(&'p str, Type)> {
        let (folder, file) = path.split_once("app/views/")?.1.rsplit_once("/_")?;
        let name = file.split('.').next().filter(|name| self.inflector.pluralize(name) == file_name(folder))?;
        let model = self.known.models.with_class(&self.inflector.camelize(name))?;
        Some((name, Type::Of(Shape::Record, Owners::of(&[model]).no_surer_than(Ground::Recognised))))
    }
}

impl Elsewhere for Read<'_> {
    fn members_of(&self, constant: &str) -> Option<&Members> {
        self.members(self.known.constants.file_of(constant)?)
    }

    fn definers(&self, model: ModelIndex, method: &str) -> Vec<&Members> {
        let files = self.files_of(model).iter().copied();
        // A file is not parsed for a method that it cannot have.
        let defining = files.filter(|position| self.sources.files[*position].source.defines(method));
        defining.filter_map(|position| self.members(position)).collect()
    }

    fn forwards(&self, constant: &str, method: &str) -> bool {
        let source = self.known.constants.file_of(constant).map(|at| &self.sources.files[at].source);
        source.is_some_and(|own| own.forwards_missing() && !mentions(&own.text, without_sign(method)))
    }
}
