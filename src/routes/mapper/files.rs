//! Which files are drawn, and how one leads to another: `routes.draw`, `draw(:admin)`, `load`, `instance_eval`.

use std::rc::Rc;

use super::options::{Drawn, text_of};
use super::scope::Scope;
use super::state::{Appended, Mapper, Owner, Stage};
use crate::app::{join, paths};
use crate::document::Source;
use crate::limits::EVALUATION_STEPS;
use crate::routes::problem::{Cause, Mistake, Part};
use crate::ruby::{self, Evaluator, File, Frame, Message, Value};

/// A file that Rails runs as it boots is only looked at if it has one of these.
const WORDS_AT_BOOT: [&str; 4] = ["routes.append", "routes.prepend", "Routing::Mapper", "module Routing"];
const WORDS_THAT_ADD: [&str; 2] = ["routes.append", "routes.prepend"];
const ENGINE_ROUTES: &str = "config/routes.rb";

/// What `File.read` gives: the path of one of the app's files.
pub(super) struct TextOfFile(pub String);

impl Evaluator<'_, Mapper<'_>> {
    /// The app's files come first, then its engines', and then the blocks of `routes.append`.
    pub(super) fn draw_all(&mut self) {
        let sources = self.vocabulary.sources;
        let in_lib = sources.files_with("lib", &WORDS_THAT_ADD);
        self.boot(&in_lib);
        let files = &sources.app.config.routing.files;
        for path in files {
            self.run_by_itself(path, Stage::Drawing);
        }
        for path in sources.app.config.routing.files_of_environments.iter().filter(|path| !files.contains(path)) {
            self.run_in_some_environment(path, Stage::Drawing);
        }
        for folder in sources.layout.parts() {
            let path = join(folder, ENGINE_ROUTES);
            let is_engine =
                sources.app.gems.has_gem_in(folder) && sources.engines.iter().any(|engine| engine.folder == folder);
            if sources.app.files.exists(&path) && !self.vocabulary.required.contains(&path) {
                self.run_by_itself(&path, if is_engine { Stage::Drawing } else { Stage::DrawingPack });
            }
        }
        self.vocabulary.stage = Stage::Drawing;
        for Appended { owner, block, is_conditional } in std::mem::take(&mut self.vocabulary.appended) {
            let Value::Proc(closure) = &block else { continue };
            self.within_limit(&closure.frame.scope.file.path, |ruby| {
                ruby.perhaps_if(is_conditional, |ruby| ruby.draw_block(owner, closure));
            });
        }
        for path in in_lib {
            if !self.vocabulary.required.contains(&path) {
                self.vocabulary.report(Cause::NotRequired, Source::new(path, 0));
            }
        }
    }

    /// If some files in `lib` add routes, whatever requires anything may lead to them.
    fn boot(&mut self, in_lib: &[String]) {
        let sources = self.vocabulary.sources;
        let mut words = WORDS_AT_BOOT.to_vec();
        words.extend((!in_lib.is_empty()).then_some("require"));
        let (initializers, earlier): (Vec<_>, Vec<_>) =
            sources.boot_files_with(&words).into_iter().partition(|path| path.contains("config/initializers/"));
        self.run_at_boot(&earlier);
        for path in sources.files_with("config/environments", &words) {
            self.run_in_some_environment(&path, Stage::Booting);
        }
        self.run_at_boot(&initializers);
    }

    fn run_at_boot(&mut self, paths: &[String]) {
        for path in paths {
            if !self.vocabulary.required.contains(path) {
                self.run_by_itself(path, Stage::Booting);
            }
        }
    }

    fn run_in_some_environment(&mut self, path: &str, stage: Stage) {
        self.vocabulary.stage = stage;
        self.within_limit(path, |ruby| ruby.perhaps_if(true, |ruby| ruby.run_path(path, Value::Main)));
    }

    fn within_limit(&mut self, path: &str, run: impl FnOnce(&mut Self)) {
        if self.afresh(EVALUATION_STEPS, run).passed_limit {
            self.vocabulary.report(Cause::TooMuchWork, Source::new(path, 0));
        }
    }

    fn run_by_itself(&mut self, path: &str, stage: Stage) {
        self.vocabulary.stage = stage;
        self.within_limit(path, |ruby| ruby.run_path(path, Value::Main));
    }

    fn open(&mut self, path: &str) -> Option<Rc<File>> {
        let opened = self.vocabulary.loader.open(path, &mut self.namespaces);
        let file =
            opened.map_err(|cause| self.vocabulary.report(Cause::UnreadableFile(cause), Source::new(path, 0))).ok()?;
        if let Some(line) = file.program.error {
            self.vocabulary.report(Cause::SyntaxError, Source::new(path, line));
        }
        Some(file)
    }

    pub(super) fn run_path(&mut self, path: &str, this: Value) {
        self.vocabulary.required.insert(path.into());
        let Some(file) = self.open(path) else { return };
        let frame = self.frame(this, ruby::Scope::top(file.clone()));
        self.deeper(|ruby| ruby.run_statements(&file.program.statements, &frame));
    }

    /// Each block starts from the top, with no concerns.
    fn draw_block(&mut self, owner: Owner, closure: &ruby::Closure) {
        let mapper = &mut self.vocabulary;
        let mut top = Scope::top(mapper.sources.rails);
        let namespace = mapper.engine(owner).and_then(|engine| engine.isolated_namespace.as_ref());
        top.module = namespace.map(|name| mapper.sources.app.config.inflector.underscore(name));
        let outer_scope = std::mem::replace(&mut mapper.scope, top);
        let outer_owner = std::mem::replace(&mut mapper.owner, owner);
        let (outer_concerns, this) = (std::mem::take(&mut mapper.concerns), mapper.this.clone());
        self.call_closure(closure, Some(this), Vec::new());
        let mapper = &mut self.vocabulary;
        (mapper.scope, mapper.owner, mapper.concerns) = (outer_scope, outer_owner, outer_concerns);
    }

    /// `routes.draw`, `routes.append` or `routes.prepend`.
    pub(super) fn add_to_routes(&mut self, owner: Owner, message: &Message) -> Drawn {
        let closure = message.closure().ok_or(Cause::Unknown(Part::Block))?;
        match (message.method, self.vocabulary.stage) {
            ("append", stage) => {
                let is_conditional = self.is_conditional() || stage == Stage::DrawingPack;
                let block = message.block.clone().unwrap_or_default();
                self.vocabulary.appended.push(Appended { owner, block, is_conditional });
            }
            ("draw", Stage::Booting) => {}
            // In a file of routes it comes too late, and counts only once the routes are reloaded.
            ("prepend", Stage::Drawing | Stage::DrawingPack) => {
                self.perhaps_if(true, |ruby| ruby.draw_block(owner, closure));
            }
            _ => self.draw_block(owner, closure),
        }
        Ok(())
    }

    /// `draw(:admin)`. The app looks in its engines and packs too.
    pub(super) fn draw_file(&mut self, name: &Value) -> Drawn {
        let (name, sources) = (text_of(name, Part::File)?, self.vocabulary.sources);
        let of_engine =
            self.vocabulary.engine(self.vocabulary.owner).map(|engine| join(&engine.folder, "config/routes"));
        let of_app = sources.app.config.routing.draw_folders.iter().cloned();
        let of_parts = sources.layout.parts().map(|folder| join(folder, "config/routes"));
        let places = of_engine.into_iter().chain(of_app).chain(of_parts);
        let mut paths = places.map(|folder| paths::plain_path(&format!("{folder}/{name}.rb")));
        let path = paths.find(|path| sources.app.files.exists(path)).ok_or(Mistake::NoFile(name.clone()))?;
        self.run_path(&path, self.vocabulary.this.clone());
        Ok(())
    }

    /// `require` and its kin. A gem's file is passed over, and so is an unknown one at boot, which seldom has routes.
    pub(super) fn require(&mut self, message: &Message, frame: &Frame) -> Drawn {
        if self.vocabulary.stage == Stage::Booting && !message.argument(0).is_known() {
            return Ok(());
        }
        let (written, paths) = (text_of(message.argument(0), Part::File)?, &self.vocabulary.loader.paths);
        let path = match message.method {
            "require_relative" => paths.required_relative(&written, &frame.scope.file.path),
            _ => paths.required(&written).or_else(|| paths.required(&format!("./{written}"))),
        };
        if let Some(path) = path.filter(|path| message.method == "load" || !self.vocabulary.required.contains(path)) {
            self.run_path(&path, Value::Main);
        }
        Ok(())
    }
}
