//! What has been drawn so far, and where the next route goes.

use std::rc::Rc;

use indexmap::IndexMap;
use rustc_hash::{FxHashMap, FxHashSet};

use super::gem_settings::GemSettings;
use super::route_set::RouteSet;
use super::scope::Scope;
use crate::app::Engine;
use crate::document::Source;
use crate::limits::PROBLEMS;
use crate::routes::loader::Loader;
use crate::routes::paths;
use crate::routes::problem::{Cause, Problem};
use crate::routes::route::{Gap, GapKind};
use crate::routes::sources::Sources;
use crate::ruby::tree::Span;
use crate::ruby::{Frame, FullName, Value};

/// `self` in the block of `routes.draw`.
pub(super) struct TheMapper;

/// Whose routes: the app's, or those of an engine, by its place among the app's own.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Owner {
    Application,
    Engine(usize),
}

/// The block of `routes.append`, which runs once every file has been drawn.
pub(super) struct Appended {
    pub owner: Owner,
    pub block: Value,
    pub is_conditional: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Stage {
    /// What is drawn now is cleared before the files of routes are read.
    Booting,
    /// In a file that Rails is sure to draw.
    Drawing,
    /// In the routes of a pack, which something other than Rails would have to load.
    DrawingPack,
}

pub(super) struct Mapper<'a> {
    pub sources: &'a Sources<'a>,
    pub loader: &'a Loader<'a>,
    pub this: Value,
    pub stage: Stage,
    pub owner: Owner,
    pub scope: Scope,
    pub sets: IndexMap<Owner, RouteSet>,
    pub concerns: FxHashMap<String, Value>,
    pub appended: Vec<Appended>,
    /// The app's modules whose methods the mapper has been given, the one that wins last.
    pub extensions: Vec<FullName>,
    pub required: FxHashSet<String>,
    /// Where the app called the gem's macro that is running.
    pub macro_call: Option<Source>,
    pub gem_settings: Option<Rc<GemSettings>>,
    pub problems: Vec<Problem>,
    pub gaps: Vec<Gap>,
}

impl<'a> Mapper<'a> {
    pub(super) fn new(sources: &'a Sources<'a>, loader: &'a Loader<'a>) -> Self {
        Self {
            sources,
            loader,
            this: Value::object(TheMapper),
            stage: Stage::Booting,
            owner: Owner::Application,
            scope: Scope::top(sources.rails),
            sets: IndexMap::from([(Owner::Application, RouteSet::default())]),
            concerns: FxHashMap::default(),
            appended: Vec::new(),
            extensions: Vec::new(),
            required: FxHashSet::default(),
            macro_call: None,
            gem_settings: None,
            problems: Vec::new(),
            gaps: Vec::new(),
        }
    }

    pub(super) fn engine(&self, owner: Owner) -> Option<&'a Engine> {
        match owner {
            Owner::Application => None,
            Owner::Engine(position) => self.sources.engines.get(position),
        }
    }

    pub(super) fn set(&mut self) -> &mut RouteSet {
        self.sets.entry(self.owner).or_default()
    }

    /// What a gem's macro draws is put down to the app's call of it.
    pub(super) fn source(&self, frame: &Frame, span: Span) -> Source {
        let file = &frame.scope.file;
        let of_macro = self.macro_call.clone().filter(|_| file.gem.is_some());
        of_macro.unwrap_or_else(|| Source::new(file.path.clone(), frame.line(span)))
    }

    /// Notes that routes may be missing from the scope that is being drawn.
    fn add_gap(&mut self, position: usize) {
        // A shallow route leaves the path of its scope.
        let path = if self.scope.is_shallow { "" } else { &self.scope.path };
        let prefix = paths::escaped(paths::fixed_start(path));
        let engine = self.engine(self.owner).map(|engine| engine.class.as_str().into());
        let gap = Gap { kind: GapKind::LeftOut, engine, position, prefix };
        if self.gaps.last() != Some(&gap) {
            self.gaps.push(gap);
        }
    }

    pub(super) fn report(&mut self, cause: Cause, source: Source) {
        match cause {
            Cause::OlderRails | Cause::UnknownName | Cause::UnknownEngine(_) | Cause::Raises(_) => {}
            Cause::UnknownSetting | Cause::NotRequired => self.add_gap(Gap::LAST),
            _ => {
                let position = self.set().routes.len();
                self.add_gap(position);
            }
        }
        let problem = Problem { source, cause };
        if self.problems.len() < PROBLEMS && !self.problems.contains(&problem) {
            self.problems.push(problem);
        }
    }
}
