//! Evaluates the Gemfile, for what the lock file does not say: each gem's groups.

use std::collections::BTreeSet;
use std::rc::Rc;

use itertools::Itertools;

use super::problem::{Cause, Problem};
use crate::app::lockfile::{Origin, is_gem_name};
use crate::app::{Files, join, paths};
use crate::document::Source;
use crate::limits::EVALUATION_STEPS;
use crate::ruby::{self, Evaluator, File, Frame, Inflector, Message, Namespaces, Pairs, Value, Vocabulary};

pub(super) const GEMFILES: [&str; 2] = ["Gemfile", "gems.rb"];
pub(super) const DEFAULT_GROUP: &str = "default";
const GIT_OPTIONS: [&str; 5] = ["git", "github", "gist", "bitbucket", "gitlab"];

#[derive(Default)]
pub(super) struct Gemfile {
    pub gems: Vec<Declared>,
    /// What `ruby` is given as a version.
    pub ruby: Option<String>,
    pub problems: Vec<Problem>,
    /// The lines that may declare gems whose names or groups are only known at run time.
    pub unread: Vec<Source>,
}

/// One call of `gem`.
pub(super) struct Declared {
    pub name: String,
    /// Nothing if they are only known at run time.
    pub groups: Option<BTreeSet<String>>,
    pub origin: Origin,
    /// Of a gem from a path in the repository.
    pub folder: Option<String>,
    pub requirement: Option<String>,
    pub is_conditional: bool,
    pub source: Source,
}

/// What the blocks around a gem give it.
#[derive(Clone, Default)]
struct Around {
    groups: Vec<Value>,
    origin: Origin,
    folder: Option<String>,
    /// While a gemspec is read, the group of its development dependencies.
    development_group: Value,
}

/// What the block of `Gem::Specification.new` is given.
struct Specification;

struct Reader<'a> {
    files: &'a Files,
    inflector: Inflector,
    around: Around,
    /// The options that mean a git repository, with those that `git_source` adds.
    git_options: Vec<String>,
    gemfile: Gemfile,
}

pub(super) fn read(files: &Files, path: &str) -> Gemfile {
    let reader = Reader {
        files,
        inflector: Inflector::default(),
        around: Around::default(),
        git_options: GIT_OPTIONS.map(String::from).into(),
        gemfile: Gemfile::default(),
    };
    let mut ruby = Evaluator::new(reader, Namespaces::default());
    if ruby::with_stack(|| ruby.afresh(EVALUATION_STEPS, |ruby| ruby.run_gemfile(path))).passed_limit {
        ruby.vocabulary.report(Cause::PartlyRead, Source::new(path, 0));
    }
    ruby.vocabulary.gemfile
}

impl Reader<'_> {
    fn report(&mut self, cause: Cause, source: Source) {
        if self.gemfile.problems.iter().all(|known| known.source != source) {
            self.gemfile.problems.push(Problem { source, cause });
        }
    }

    /// `arguments` are the name and the versions. A gem whose name is not known is still in the lock file.
    fn declare(&mut self, arguments: &[Value], options: &Pairs, source: Source, is_conditional: bool) {
        let own_groups = ["group", "groups"].map(|key| options.option(key).clone());
        let mut groups = Value::Array([&self.around.groups[..], &own_groups].concat()).texts();
        if let Some(groups) = groups.as_mut().filter(|groups| groups.is_empty()) {
            groups.push(DEFAULT_GROUP.into());
        }
        let has = |key: &str| options.keys().any(|own| own.text() == Some(key));
        let (origin, folder) = match self.around.origin {
            _ if self.git_options.iter().any(|key| has(key)) => (Origin::Git, None),
            _ if has("path") => (Origin::Path, place(&source.file, options.option("path"))),
            around => (around, self.around.folder.clone()),
        };
        let name = arguments.first().and_then(Value::text).filter(|name| is_gem_name(name));
        if name.is_none() || groups.is_none() {
            self.gemfile.unread.push(source.clone());
        }
        let Some(name) = name.map(Into::into) else { return };
        let (groups, requirement) = (groups.map(BTreeSet::from_iter), requirement(&arguments[1..]));
        self.gemfile.gems.push(Declared { name, groups, origin, folder, requirement, is_conditional, source });
    }
}

/// Where a path that is written in a file leads. Nothing if it is unknown, or out of the repository.
fn place(file: &str, path: &Value) -> Option<String> {
    Some(paths::beside(file, path.text().filter(|path| paths::from_root(path).is_some())?))
}

/// As a lock file writes it. Nothing unless each is a version, so that no remote is taken for one.
fn requirement(versions: &[Value]) -> Option<String> {
    let with_operator = |written: &String| {
        let version = written.trim_start_matches(['~', '>', '<', '=', '!', ' ']);
        let operator = Some(written[..written.len() - version.len()].trim()).filter(|own| !own.is_empty());
        let is_version = version.starts_with(|c: char| c.is_ascii_digit()) && is_gem_name(version);
        is_version.then(|| format!("{} {version}", operator.unwrap_or("=")))
    };
    let all: Vec<String> = Value::Array(versions.to_vec()).texts()?.iter().map(with_operator).collect::<Option<_>>()?;
    (!all.is_empty()).then(|| all.iter().sorted().rev().join(", "))
}

impl Vocabulary for Reader<'_> {
    fn inflector(&self) -> &Inflector {
        &self.inflector
    }

    fn answer_missing(
        ruby: &mut Evaluator<Self>,
        receiver: &Value,
        message: &mut Message,
        frame: &Frame,
    ) -> Option<Value> {
        let file = &frame.scope.file.path;
        let source = Source::new(file.clone(), frame.line(message.span));
        if *receiver != Value::Main {
            let of_gemspec = ruby.gemspec_word(receiver, message, source);
            return of_gemspec.or_else(|| paths::answer(ruby.vocabulary.files, receiver, message, frame));
        }
        let (options, mut inner) = (message.take_options(), ruby.vocabulary.around.clone());
        match message.method {
            "gem" => {
                let is_conditional = ruby.is_conditional();
                ruby.vocabulary.declare(&message.arguments, &options, source, is_conditional);
            }
            "gemspec" => ruby.run_gemspec(&options, source),
            "ruby" => {
                let version = message.argument(0).text().filter(|_| !ruby.is_conditional());
                ruby.vocabulary.gemfile.ruby = version.map(Into::into);
            }
            "eval_gemfile" => match place(file, message.argument(0)) {
                // One that is only read if it is there, such as `Gemfile.local`, need not be.
                Some(path) if ruby.is_conditional() && !ruby.vocabulary.files.exists(&path) => {}
                Some(path) => ruby.deeper(|ruby| ruby.run_gemfile(&path)),
                None => ruby.vocabulary.gemfile.unread.push(source),
            },
            "eval" | "instance_eval" | "load" if message.block.is_none() => ruby.vocabulary.gemfile.unread.push(source),
            "group" => inner.groups.extend(message.arguments.iter().cloned()),
            "git" | "github" => (inner.origin, inner.folder) = (Origin::Git, None),
            "path" => (inner.origin, inner.folder) = (Origin::Path, place(file, message.argument(0))),
            "source" | "platforms" | "platform" | "install_if" | "env" => {}
            "git_source" => {
                ruby.vocabulary.git_options.extend(message.argument(0).text().map(Into::into));
                return Some(Value::Nil);
            }
            _ => return paths::answer(ruby.vocabulary.files, receiver, message, frame),
        }
        if let Some(closure) = message.closure() {
            let outer = std::mem::replace(&mut ruby.vocabulary.around, inner);
            ruby.call_closure(closure, None, Vec::new());
            ruby.vocabulary.around = outer;
        }
        Some(Value::Unknown)
    }
}

impl Evaluator<'_, Reader<'_>> {
    /// Bundler's `gemspec` declares the gem that the file describes, and its development dependencies.
    fn run_gemspec(&mut self, options: &Pairs, source: Source) {
        let given_or = |key: &str, default: &str| match options.option(key) {
            Value::Nil => Value::string(default),
            given => given.clone(),
        };
        let folder = place(&source.file, &given_or("path", "."));
        let is_meant = |name: &String| {
            name.strip_suffix(".gemspec")
                .is_some_and(|stem| options.option("name").text().is_none_or(|own| own == stem))
        };
        let found = |folder: &str| self.vocabulary.files.files(folder).into_iter().find(is_meant);
        let Some(path) = folder.as_deref().and_then(|folder| Some(join(folder, &found(folder)?))) else {
            return self.vocabulary.gemfile.unread.push(source);
        };
        let development_group = given_or("development_group", "development");
        let inner = Around { origin: Origin::Path, folder, development_group, ..self.vocabulary.around.clone() };
        let outer = std::mem::replace(&mut self.vocabulary.around, inner);
        self.deeper(|ruby| ruby.run_gemfile(&path));
        self.vocabulary.around = outer;
    }

    /// Nothing for a call that declares no gem.
    fn gemspec_word(&mut self, receiver: &Value, message: &Message, source: Source) -> Option<Value> {
        if receiver.name() == Some("Gem::Specification") && message.method == "new" {
            return Some(self.call_closure(message.closure()?, None, vec![Value::object(Specification)]));
        }
        receiver.as_object::<Specification>()?;
        let (is_conditional, reader) = (self.is_conditional(), &mut self.vocabulary);
        let mut inner = reader.around.clone();
        match message.method {
            "name=" => {}
            "add_development_dependency" => {
                inner.groups.push(inner.development_group.clone());
                (inner.origin, inner.folder) = (Origin::Registry, None);
            }
            _ => return None,
        }
        let outer = std::mem::replace(&mut reader.around, inner);
        reader.declare(&message.arguments, &Pairs::default(), source, is_conditional);
        reader.around = outer;
        Some(Value::Unknown)
    }

    fn run_gemfile(&mut self, path: &str) {
        let program = match self.vocabulary.files.parsed(path, 0, ruby::parse) {
            Ok(program) => program,
            Err(cause) => return self.vocabulary.report(Cause::UnreadableFile(cause), Source::new(path, 0)),
        };
        if let Some(line) = program.error {
            self.vocabulary.report(Cause::PartlyRead, Source::new(path, line));
        }
        let file = Rc::new(File { path: path.into(), program, gem: None });
        self.namespaces.add_files(std::slice::from_ref(&file));
        self.run_file(&file);
    }
}
