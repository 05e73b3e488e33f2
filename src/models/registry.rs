//! Every class, module and constant by its full name, with Ruby's lookup and Rails' autoloading.

use std::cell::OnceCell;
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::discover::Layout;
use super::gems;
use crate::app::{App, join};
use crate::document::Source;
use crate::error::Result;
use crate::limits::NESTING;
use crate::ruby::{Definition, Expr, Method, Node, Program};

/// Where some code is written.
pub(super) struct Scope {
    pub file: Arc<str>,
    /// The class or module, and the scope that it is written in. Nothing at the top of a file.
    pub inside: Option<(Rc<str>, Rc<Scope>)>,
    pub gem: Option<&'static str>,
}

impl Scope {
    pub(super) fn top(file: Arc<str>, gem: Option<&'static str>) -> Rc<Self> {
        Rc::new(Self { file, inside: None, gem })
    }

    pub(super) fn at(&self, line: u32) -> Option<Source> {
        self.gem.is_none().then(|| Source::new(self.file.clone(), line))
    }

    /// Innermost first.
    fn nesting(&self) -> impl Iterator<Item = &Rc<str>> {
        std::iter::successors(self.inside.as_ref(), |(_, outer)| outer.inside.as_ref()).map(|(name, _)| name)
    }
}

pub(super) type Body = (Arc<Definition>, Rc<Scope>);

#[derive(Default)]
pub(super) struct Methods(FxHashMap<Box<str>, (Arc<Method>, Rc<Scope>)>);

impl Methods {
    /// Adds the methods that statements define, either on the object itself or for its instances.
    pub(super) fn add(&mut self, statements: &[Node], singleton: bool, scope: &Rc<Scope>) {
        for statement in statements {
            match &statement.expr {
                Expr::Method(method) if method.singleton == singleton => {
                    self.0.insert(method.name.as_str().into(), (method.clone(), scope.clone()));
                }
                Expr::Singleton(body) if singleton => self.add(body, false, scope),
                Expr::Call(call) if call.method.starts_with("private") => self.add(&call.arguments, singleton, scope),
                _ => {}
            }
        }
    }

    pub(super) fn get(&self, name: &str) -> Option<&(Arc<Method>, Rc<Scope>)> {
        self.0.get(name)
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

#[derive(Default)]
struct Namespace {
    bodies: Vec<Body>,
    /// For its instances, and its own.
    methods: [OnceCell<Rc<Methods>>; 2],
    ancestors: Option<Rc<[Rc<str>]>>,
}

pub(super) struct Registry<'a> {
    app: &'a App<'a>,
    layout: &'a Layout,
    namespaces: FxHashMap<Rc<str>, Namespace>,
    constants: FxHashMap<Rc<str>, (Arc<Node>, Rc<Scope>)>,
    /// The load paths that have each top-level file or folder.
    load_paths: OnceCell<FxHashMap<String, Vec<Rc<str>>>>,
    probed: FxHashSet<Rc<str>>,
    loaded: FxHashSet<Arc<str>>,
    depth: usize,
    /// In the order of their first definition.
    pub classes: Vec<Rc<str>>,
    /// The argument of each `isolate_namespace`.
    pub isolated: Vec<(String, Rc<Scope>)>,
    pub unread: Vec<(Source, String)>,
}

fn qualify(outer: Option<&Rc<str>>, name: &str) -> String {
    outer.map_or_else(|| name.into(), |outer| [outer, "::", name].concat())
}

impl<'a> Registry<'a> {
    pub(super) fn new(app: &'a App<'a>, layout: &'a Layout) -> Self {
        Self {
            app,
            layout,
            namespaces: FxHashMap::default(),
            constants: FxHashMap::default(),
            load_paths: OnceCell::new(),
            probed: FxHashSet::default(),
            loaded: FxHashSet::default(),
            depth: 0,
            classes: Vec::new(),
            isolated: Vec::new(),
            unread: Vec::new(),
        }
    }

    pub(super) fn add_all(&mut self, programs: &[(Arc<str>, Result<Arc<Program>>)]) {
        let mut waiting = Vec::new();
        self.loaded.extend(programs.iter().map(|(file, _)| file.clone()));
        for (file, program) in programs {
            let (line, problem) = match program {
                Ok(program) => {
                    self.add(&program.statements, &Scope::top(file.clone(), None), &mut waiting);
                    let Some(line) = program.error else { continue };
                    (line, "has a syntax error outside its methods, so some of it may be missing".into())
                }
                Err(problem) => (0, problem.to_string()),
            };
            self.unread.push((Source::new(file.clone(), line), format!("A model file {problem}.")));
        }
        // In `module A; class B::C`, what `B` means depends on all the other files.
        while let Some((definition, scope)) = waiting.pop() {
            let Some((outer, name)) = definition.name.rsplit_once("::") else { continue };
            let outer = self.resolve(outer, &scope).unwrap_or_else(|| outer.into());
            self.define(&qualify(Some(&outer), name), &definition, &scope, &mut waiting);
        }
    }

    fn add(&mut self, statements: &[Node], scope: &Rc<Scope>, waiting: &mut Vec<Body>) {
        let outer = scope.nesting().next();
        for statement in statements {
            match &statement.expr {
                Expr::Definition(definition) => match definition.name.strip_prefix("::") {
                    Some(absolute) => self.define(absolute, definition, scope, waiting),
                    None if outer.is_some() && definition.name.contains("::") => {
                        waiting.push((definition.clone(), scope.clone()));
                    }
                    None => self.define(&qualify(outer, &definition.name), definition, scope, waiting),
                },
                Expr::Assign { name, value } if name.starts_with(char::is_uppercase) => {
                    // One that is assigned twice, as in two branches, has no one value.
                    let unknown = || Arc::new(Node { expr: Expr::Other(Vec::new()), line: statement.line });
                    let entry = self.constants.entry(qualify(outer, name).into());
                    entry.and_modify(|known| known.0 = unknown()).or_insert_with(|| (value.clone(), scope.clone()));
                }
                Expr::Call(call) if call.method == "isolate_namespace" => {
                    if let Some(Expr::Constant(name)) = call.arguments.first().map(|argument| &argument.expr) {
                        self.isolated.push((name.clone(), scope.clone()));
                    }
                }
                other => other.bodies().into_iter().for_each(|body| self.add(body, scope, waiting)),
            }
        }
    }

    fn define(&mut self, name: &str, definition: &Arc<Definition>, outer: &Rc<Scope>, waiting: &mut Vec<Body>) {
        for (at, _) in name.match_indices("::") {
            if !self.namespaces.contains_key(&name[..at]) {
                self.namespaces.insert(name[..at].into(), Namespace::default());
            }
        }
        let name: Rc<str> = self.namespaces.get_key_value(name).map_or_else(|| name.into(), |(known, _)| known.clone());
        let scope =
            Rc::new(Scope { file: outer.file.clone(), inside: Some((name.clone(), outer.clone())), gem: outer.gem });
        let namespace = self.namespaces.entry(name.clone()).or_default();
        // The body that names the superclass is the one that the others reopen.
        let is_first =
            definition.superclass.is_some() && namespace.bodies.first().is_none_or(|(d, _)| d.superclass.is_none());
        namespace.bodies.insert(if is_first { 0 } else { namespace.bodies.len() }, (definition.clone(), scope.clone()));
        namespace.methods = Default::default();
        self.classes.extend(is_first.then_some(name));
        self.add(&definition.body, &scope, waiting);
    }

    /// The name, if a class, module or constant has it or can be loaded under it.
    pub(super) fn exists(&mut self, name: &str) -> Option<Rc<str>> {
        let known = |this: &Self| {
            let namespace = this.namespaces.get_key_value(name).map(|(name, _)| name);
            namespace.or_else(|| this.constants.get_key_value(name).map(|(name, _)| name)).cloned()
        };
        let is_class =
            |namespace: &Namespace| namespace.bodies.first().is_some_and(|(first, _)| first.superclass.is_some());
        // A module or a reopened class may have a file of its own that is not among the models.
        if !self.namespaces.get(name).is_some_and(is_class) && !self.probed.contains(name) {
            self.probed.insert(name.into());
            self.autoload(name);
        }
        known(self)
    }

    fn autoload(&mut self, name: &str) {
        if let Some((gem, program)) = gems::model(name) {
            return self.add(&program.statements, &Scope::top(gem.into(), Some(gem)), &mut Vec::new());
        }
        let (files, path) = (self.app.files, self.app.config.inflector.underscore(name));
        let index = self.load_paths.get_or_init(|| {
            let mut index: FxHashMap<String, Vec<Rc<str>>> = FxHashMap::default();
            for folder in self.layout.load_paths(files).into_iter().map(Rc::<str>::from) {
                for entry in files.files(&folder).iter().chain(&files.folders(&folder)) {
                    index.entry(entry.trim_end_matches(".rb").into()).or_default().push(folder.clone());
                }
            }
            index
        });
        let folders = index.get(path.split('/').next().unwrap_or_default()).into_iter().flatten();
        let mut found = Vec::new();
        for place in folders.map(|folder| join(folder, &path)) {
            let file: Arc<str> = format!("{place}.rb").into();
            if files.exists(&file) && self.loaded.insert(file.clone()) {
                let program = super::program(files, &file);
                found.push((file, program));
            } else if files.is_folder(&place) {
                self.namespaces.entry(name.into()).or_default();
            }
        }
        self.add_all(&found);
    }

    /// The full name that a constant written in `scope` stands for.
    pub(super) fn resolve(&mut self, written: &str, scope: &Scope) -> Option<Rc<str>> {
        let (first, rest) = written.split_once("::").unwrap_or((written, ""));
        let found = if first.is_empty() {
            None
        } else {
            let lexical = scope.nesting().find_map(|outer| self.exists(&qualify(Some(outer), first)));
            lexical.or_else(|| self.inherited(scope.nesting().next()?, first)).or_else(|| self.exists(first))
        };
        let found = match found {
            Some(found) => self.member(found, rest),
            None if first.is_empty() => return self.resolve(rest, &Scope::top(scope.file.clone(), None)),
            None => None,
        };
        // A gem's namespace is not known until one of its classes is asked for.
        found.or_else(|| if rest.is_empty() { None } else { self.exists(written) })
    }

    /// `outer::path`.
    pub(super) fn member(&mut self, outer: Rc<str>, path: &str) -> Option<Rc<str>> {
        let mut names = path.split("::").filter(|name| !name.is_empty());
        names.try_fold(outer, |outer, name| {
            self.exists(&qualify(Some(&outer), name)).or_else(|| self.inherited(&outer, name))
        })
    }

    fn inherited(&mut self, owner: &Rc<str>, name: &str) -> Option<Rc<str>> {
        let defined = |this: &Self, name: &str| this.namespaces.contains_key(name) || this.constants.contains_key(name);
        let names = self.ancestors(owner).iter().map(|ancestor| qualify(Some(ancestor), name)).collect::<Vec<_>>();
        names.into_iter().find(|name| defined(self, name)).map(Into::into)
    }

    /// What a class or module includes and inherits from, as far as that is written plainly.
    pub(super) fn ancestors(&mut self, name: &Rc<str>) -> Rc<[Rc<str>]> {
        let Some(namespace) = self.namespaces.get_mut(name).filter(|_| self.depth < NESTING) else {
            return Rc::new([]);
        };
        // While they are being found there are none, which ends a cycle.
        if let Some(known) = &namespace.ancestors {
            return known.clone();
        }
        namespace.ancestors = Some(Rc::new([]));
        self.depth += 1;
        let mut found: Vec<Rc<str>> = Vec::new();
        for (definition, scope) in self.bodies(name) {
            let includes =
                definition.body.iter().filter_map(|node| node.expr.call()).filter(|call| call.method == "include");
            let outer = scope.inside.as_ref().map_or(&scope, |(_, outer)| outer);
            let written = includes.flat_map(|call| &call.arguments).map(|node| (node, &scope));
            for (node, scope) in written.chain(definition.superclass.as_ref().map(|node| (node, outer))) {
                let Expr::Constant(written) = &node.expr else { continue };
                let Some(direct) = self.resolve(written, scope) else { continue };
                for ancestor in std::iter::once(&direct).chain(&*self.ancestors(&direct)) {
                    if !found.contains(ancestor) {
                        found.push(ancestor.clone());
                    }
                }
            }
        }
        self.depth -= 1;
        let found: Rc<[Rc<str>]> = found.into();
        self.namespaces.entry(name.clone()).or_default().ancestors = Some(found.clone());
        found
    }

    pub(super) fn rails_is_at_least(&self, major: u32, minor: u32) -> bool {
        self.app.gems.rails_version().is_none_or(|locked| locked >= crate::app::Version(major, minor))
    }

    pub(super) fn bodies(&self, name: &str) -> Vec<Body> {
        self.namespaces.get(name).map(|namespace| namespace.bodies.clone()).unwrap_or_default()
    }

    pub(super) fn constant(&self, name: &str) -> Option<(Arc<Node>, Rc<Scope>)> {
        self.constants.get(name).cloned()
    }

    pub(super) fn methods(&self, name: &str, singleton: bool) -> Option<&Rc<Methods>> {
        let namespace = self.namespaces.get(name)?;
        Some(namespace.methods[usize::from(singleton)].get_or_init(|| {
            let mut methods = Methods::default();
            namespace.bodies.iter().for_each(|(definition, scope)| methods.add(&definition.body, singleton, scope));
            Rc::new(methods)
        }))
    }
}
