//! Every class, module and constant by its full name, with Ruby's lookup.
//!
//! Definitions are taken from the tree as files are added, so what a name means does not depend on the order of loading.

use std::cell::OnceCell;
use std::rc::Rc;
use std::sync::Arc;

use indexmap::IndexSet;
use rustc_hash::{FxHashMap, FxHashSet};

use super::tree::{Definition, Expr, Method, Node, Program, Side};
use crate::limits::NESTING;

/// The full name of a class, a module or a constant.
pub(crate) type FullName = Arc<str>;

pub(crate) struct File {
    pub path: Arc<str>,
    pub program: Arc<Program>,
    /// Set when the file only stands in for a gem's code.
    pub gem: Option<&'static str>,
}

/// Where some code is written.
pub(crate) struct Scope {
    pub file: Rc<File>,
    /// Nothing at the top of a file.
    inside: Option<Nesting>,
}

struct Nesting {
    owner: FullName,
    outer: Rc<Scope>,
}

impl Scope {
    pub(crate) fn top(file: Rc<File>) -> Rc<Self> {
        Rc::new(Self { file, inside: None })
    }

    /// The class or module whose body this is.
    pub(crate) fn owner(&self) -> Option<&FullName> {
        self.inside.as_ref().map(|nesting| &nesting.owner)
    }

    /// Where that class's `class` line, and so its superclass, is written.
    pub(crate) fn outer(&self) -> &Self {
        self.inside.as_ref().map_or(self, |nesting| &nesting.outer)
    }

    /// The same, to run code in.
    pub(crate) fn outer_scope(self: &Rc<Self>) -> Rc<Self> {
        self.inside.as_ref().map_or(self, |nesting| &nesting.outer).clone()
    }

    /// Innermost first.
    fn owners(&self) -> impl Iterator<Item = &FullName> {
        std::iter::successors(self.inside.as_ref(), |nesting| nesting.outer.inside.as_ref())
            .map(|nesting| &nesting.owner)
    }
}

/// One `class` or `module` block, and the scope inside it.
#[derive(Clone)]
pub(crate) struct Body {
    pub definition: Arc<Definition>,
    pub scope: Rc<Scope>,
}

#[derive(Clone)]
pub(crate) struct Defined {
    pub method: Arc<Method>,
    pub scope: Rc<Scope>,
}

#[derive(Default)]
pub(crate) struct Methods(FxHashMap<Arc<str>, Defined>);

impl Methods {
    /// Adds the methods that statements define for one side.
    pub(crate) fn add(&mut self, statements: &[Node], side: Side, scope: &Rc<Scope>) {
        self.0.reserve(
            statements
                .iter()
                .filter(|statement| matches!(&statement.expr, Expr::Method(method) if method.side == side))
                .count(),
        );
        for statement in statements {
            match &statement.expr {
                Expr::Method(method) if method.side == side => self.insert(method, scope),
                Expr::Singleton(body) if side == Side::Singleton => self.add(body, Side::Instance, scope),
                // `private def name`.
                Expr::Call(call) if call.method.starts_with("private") => self.add(&call.arguments, side, scope),
                _ => {}
            }
        }
    }

    pub(super) fn insert(&mut self, method: &Arc<Method>, scope: &Rc<Scope>) {
        self.0.insert(method.name.clone(), Defined { method: method.clone(), scope: scope.clone() });
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn has_other_than(&self, name: &str) -> bool {
        self.0.len() > usize::from(self.0.contains_key(name))
    }

    pub(crate) fn get(&self, name: &str) -> Option<&Defined> {
        self.0.get(name)
    }
}

#[derive(Clone)]
pub(super) struct Constant {
    /// Nothing if it is assigned twice, as in two branches, and so has no one value.
    pub value: Option<Arc<Node>>,
    pub scope: Rc<Scope>,
}

#[derive(Default)]
struct Namespace {
    /// The one that names the superclass comes first; the others reopen it.
    bodies: Vec<Body>,
    instance_methods: OnceCell<Rc<Methods>>,
    singleton_methods: OnceCell<Rc<Methods>>,
    ancestors: Option<Rc<[FullName]>>,
}

impl Namespace {
    fn has_superclass(&self) -> bool {
        self.bodies.first().is_some_and(|body| body.definition.superclass.is_some())
    }
}

/// What is found for a name that is not defined yet.
#[derive(Default)]
pub(crate) struct Autoloaded {
    pub files: Vec<Rc<File>>,
    /// A folder of that name makes it a module.
    pub is_folder: bool,
}

pub(crate) trait Autoloader {
    fn autoload(&self, name: &str) -> Autoloaded;
}

#[derive(Default)]
pub(crate) struct Namespaces<'a> {
    autoloader: Option<&'a dyn Autoloader>,
    namespaces: FxHashMap<FullName, Namespace>,
    constants: FxHashMap<FullName, Constant>,
    /// The scope inside each definition, by the definition's address.
    scopes: FxHashMap<*const Definition, Rc<Scope>>,
    /// The names that the autoloader has been asked for.
    asked: FxHashSet<Box<str>>,
    /// Of the search for ancestors.
    depth: usize,
    subclasses: Vec<FullName>,
}

/// `class B::C` inside `module A`. What `B` means there depends on all the other files.
struct Waiting {
    definition: Arc<Definition>,
    outer: Rc<Scope>,
}

/// The statements of both branches of a condition. Where both define a class, only one of them does in the app, and the
/// first to name a superclass is taken.
fn without_stand_ins<'a>(then: &'a [Node], otherwise: &'a [Node]) -> impl Iterator<Item = &'a Node> {
    let subclasses = |branch: &'a [Node]| -> FxHashSet<&'a str> {
        let definitions = branch.iter().filter_map(|statement| statement.expr.definition());
        definitions.filter(|found| found.superclass.is_some()).map(|found| &*found.name).collect()
    };
    let first = subclasses(then);
    let second = &subclasses(otherwise) - &first;
    let without = |branch: &'a [Node], taken: FxHashSet<&'a str>| {
        branch.iter().filter(move |statement| statement.expr.definition().is_none_or(|own| !taken.contains(&*own.name)))
    };
    without(then, second).chain(without(otherwise, first))
}

fn qualify(outer: Option<&FullName>, name: &str) -> String {
    outer.map_or_else(|| name.into(), |outer| [outer, "::", name].concat())
}

impl<'a> Namespaces<'a> {
    pub(crate) fn with_autoloader(autoloader: &'a dyn Autoloader) -> Self {
        Self { autoloader: Some(autoloader), ..Self::default() }
    }

    pub(crate) fn add_files(&mut self, files: &[Rc<File>]) {
        let mut waiting = Vec::new();
        for file in files {
            let scope = Scope::top(file.clone());
            for statement in &file.program.statements {
                self.add(statement, &scope, &mut waiting);
            }
        }
        while let Some(Waiting { definition, outer }) = waiting.pop() {
            let Some((path, name)) = definition.name.rsplit_once("::") else { continue };
            let path = self.resolve(path, &outer).unwrap_or_else(|| path.into());
            self.define(&qualify(Some(&path), name), &definition, &outer, &mut waiting);
        }
    }

    fn add(&mut self, statement: &Node, scope: &Rc<Scope>, waiting: &mut Vec<Waiting>) {
        match &statement.expr {
            Expr::Definition(definition) => match definition.name.strip_prefix("::") {
                Some(absolute) => self.define(absolute, definition, scope, waiting),
                None if scope.owner().is_some() && definition.name.contains("::") => {
                    waiting.push(Waiting { definition: definition.clone(), outer: scope.clone() });
                }
                None => self.define(&qualify(scope.owner(), &definition.name), definition, scope, waiting),
            },
            Expr::AssignConstant { name, value } => {
                let name = name.strip_prefix("::").map_or_else(|| qualify(scope.owner(), name), Into::into);
                let first = Constant { value: Some(value.clone()), scope: scope.clone() };
                self.constants.entry(name.into()).and_modify(|known| known.value = None).or_insert(first);
            }
            Expr::If { then, otherwise, .. } => {
                for inner in without_stand_ins(then, otherwise) {
                    self.add(inner, scope, waiting);
                }
            }
            other => other.each_statement(|inner| self.add(inner, scope, waiting)),
        }
    }

    fn define(&mut self, name: &str, definition: &Arc<Definition>, outer: &Rc<Scope>, waiting: &mut Vec<Waiting>) {
        for (at, _) in name.match_indices("::") {
            if !self.namespaces.contains_key(&name[..at]) {
                self.namespaces.insert(name[..at].into(), Namespace::default());
            }
        }
        let name: FullName = name.into();
        let inside = Some(Nesting { owner: name.clone(), outer: outer.clone() });
        let scope = Rc::new(Scope { file: outer.file.clone(), inside });
        self.scopes.insert(Arc::as_ptr(definition), scope.clone());
        let namespace = self.namespaces.entry(name.clone()).or_default();
        // A gem is loaded before the app, whenever we come to read it.
        let is_first = definition.superclass.is_some() && (!namespace.has_superclass() || outer.file.gem.is_some());
        let position = if is_first { 0 } else { namespace.bodies.len() };
        namespace.bodies.insert(position, Body { definition: definition.clone(), scope: scope.clone() });
        namespace.instance_methods.take();
        namespace.singleton_methods.take();
        self.subclasses.extend(is_first.then_some(name));
        for statement in &definition.body {
            self.add(statement, &scope, waiting);
        }
    }

    /// The classes that name a superclass, in the order in which they were added.
    pub(crate) fn subclasses(&self) -> &[FullName] {
        &self.subclasses
    }

    pub(crate) fn scope_inside(&self, definition: &Arc<Definition>) -> Option<Rc<Scope>> {
        self.scopes.get(&Arc::as_ptr(definition)).cloned()
    }

    fn known(&self, name: &str) -> Option<FullName> {
        let namespace = self.namespaces.get_key_value(name).map(|(name, _)| name);
        namespace.or_else(|| self.constants.get_key_value(name).map(|(name, _)| name)).cloned()
    }

    /// The name, if a class, module or constant has it or can be loaded under it.
    pub(crate) fn find(&mut self, name: &str) -> Option<FullName> {
        // A module or a reopened class may have a file of its own that has not been added.
        let may_have_file =
            !self.namespaces.get(name).is_some_and(Namespace::has_superclass) && !self.asked.contains(name);
        if let Some(autoloader) = self.autoloader.filter(|_| may_have_file) {
            self.asked.insert(name.into());
            let found = autoloader.autoload(name);
            if found.is_folder {
                self.namespaces.entry(name.into()).or_default();
            }
            self.add_files(&found.files);
        }
        self.known(name)
    }

    /// The full name that a constant written in `scope` stands for.
    pub(crate) fn resolve(&mut self, written: &str, scope: &Scope) -> Option<FullName> {
        let absolute = written.strip_prefix("::");
        let path = absolute.unwrap_or(written);
        let (first, rest) = path.split_once("::").unwrap_or((path, ""));
        let nearby = if absolute.is_some() { None } else { self.nearby(first, scope) };
        let found = nearby.or_else(|| self.find(first)).and_then(|outer| self.member(outer, rest));
        // A gem's namespace is not known until one of its classes is asked for.
        found.or_else(|| if rest.is_empty() { None } else { self.find(path) })
    }

    /// In the enclosing classes and modules, and then in the innermost one's ancestors.
    fn nearby(&mut self, name: &str, scope: &Scope) -> Option<FullName> {
        let lexical = scope.owners().find_map(|owner| self.find(&qualify(Some(owner), name)));
        lexical.or_else(|| self.inherited(scope.owner()?, name))
    }

    /// `outer::path`.
    pub(crate) fn member(&mut self, outer: FullName, path: &str) -> Option<FullName> {
        let mut names = path.split("::").filter(|name| !name.is_empty());
        names.try_fold(outer, |outer, name| {
            self.find(&qualify(Some(&outer), name)).or_else(|| self.inherited(&outer, name))
        })
    }

    fn inherited(&mut self, owner: &FullName, name: &str) -> Option<FullName> {
        self.ancestors(owner).iter().find_map(|ancestor| self.known(&qualify(Some(ancestor), name)))
    }

    /// What a class or module includes and inherits from, as far as that is written plainly. Nearest first.
    pub(crate) fn ancestors(&mut self, name: &FullName) -> Rc<[FullName]> {
        let Some(namespace) = self.namespaces.get_mut(name).filter(|_| self.depth < NESTING) else {
            return Rc::new([]);
        };
        if let Some(known) = &namespace.ancestors {
            return known.clone();
        }
        // While they are being found there are none, which ends a cycle.
        namespace.ancestors = Some(Rc::new([]));
        self.depth += 1;
        let mut found = IndexSet::<FullName, rustc_hash::FxBuildHasher>::default();
        for Body { definition, scope } in self.bodies(name) {
            let includes =
                definition.body.iter().filter_map(|node| node.expr.call()).filter(|call| &*call.method == "include");
            let modules = includes.flat_map(|call| &call.arguments).map(|module| (module, &*scope));
            for (node, scope) in
                modules.chain(definition.superclass.as_ref().map(|superclass| (superclass, scope.outer())))
            {
                let Expr::Constant(written) = &node.expr else { continue };
                let Some(direct) = self.resolve(written, scope) else { continue };
                found.insert(direct.clone());
                found.extend(self.ancestors(&direct).iter().cloned());
            }
        }
        self.depth -= 1;
        let found: Rc<[FullName]> = found.into_iter().collect();
        self.namespaces.entry(name.clone()).or_default().ancestors = Some(found.clone());
        found
    }

    /// The body that names a class's superclass.
    pub(crate) fn defining_body(&self, name: &str) -> Option<Body> {
        self.namespaces.get(name).filter(|namespace| namespace.has_superclass())?.bodies.first().cloned()
    }

    pub(crate) fn bodies(&self, name: &str) -> Vec<Body> {
        self.namespaces.get(name).map(|namespace| namespace.bodies.clone()).unwrap_or_default()
    }

    pub(super) fn constant(&self, name: &str) -> Option<Constant> {
        self.constants.get(name).cloned()
    }

    pub(crate) fn methods(&self, name: &str, side: Side) -> Option<&Rc<Methods>> {
        let namespace = self.namespaces.get(name)?;
        let cell = match side {
            Side::Instance => &namespace.instance_methods,
            Side::Singleton => &namespace.singleton_methods,
        };
        Some(cell.get_or_init(|| {
            let mut methods = Methods::default();
            for body in &namespace.bodies {
                methods.add(&body.definition.body, side, &body.scope);
            }
            Rc::new(methods)
        }))
    }

    /// Each `def self.method` of a class or module and of its ancestors, the one that wins first.
    pub(crate) fn singleton_methods(&mut self, owner: &FullName, method: &str) -> Vec<Defined> {
        let ancestors = self.ancestors(owner);
        let owners = std::iter::once(owner).chain(ancestors.iter());
        owners.filter_map(|owner| self.methods(owner, Side::Singleton)?.get(method).cloned()).collect()
    }
}
