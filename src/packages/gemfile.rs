//! Evaluates the Gemfile, for what the lock file does not say: each gem's groups.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::problem::{Cause, Problem};
use crate::app::lockfile::{Origin, is_gem_name};
use crate::app::{Files, paths};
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
}

/// One call of `gem`.
pub(super) struct Declared {
    pub name: String,
    /// Nothing if they are only known at run time.
    pub groups: Option<BTreeSet<String>>,
    pub origin: Origin,
    pub is_conditional: bool,
    pub source: Source,
}

/// What the blocks around a gem give it.
#[derive(Clone, Default)]
struct Around {
    groups: Vec<Value>,
    origin: Origin,
}

struct Reader<'a> {
    files: &'a Files,
    inflector: Inflector,
    around: Around,
    gemfile: Gemfile,
}

pub(super) fn read(files: &Files, path: &str) -> Gemfile {
    let reader =
        Reader { files, inflector: Inflector::default(), around: Around::default(), gemfile: Gemfile::default() };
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

    /// Nothing if its name is not known. The lock file still has it.
    fn declared(&self, name: &Value, options: &Pairs, source: Source, is_conditional: bool) -> Option<Declared> {
        let own_groups = ["group", "groups"].map(|key| options.option(key).clone());
        let mut groups = Value::Array([&self.around.groups[..], &own_groups].concat()).texts();
        if let Some(groups) = groups.as_mut().filter(|groups| groups.is_empty()) {
            groups.push(DEFAULT_GROUP.into());
        }
        let has = |key: &str| options.keys().any(|own| own.text() == Some(key));
        let origin = match self.around.origin {
            _ if GIT_OPTIONS.into_iter().any(has) => Origin::Git,
            _ if has("path") => Origin::Path,
            around => around,
        };
        let name = name.text().filter(|name| is_gem_name(name))?.into();
        Some(Declared { name, groups: groups.map(BTreeSet::from_iter), origin, is_conditional, source })
    }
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
        if *receiver != Value::Main {
            return paths::answer(ruby.vocabulary.files, receiver, message, frame);
        }
        let (options, mut inner) = (message.take_options(), ruby.vocabulary.around.clone());
        let file = &frame.scope.file.path;
        match message.method {
            "gem" => {
                let source = Source::new(file.clone(), frame.line(message.span));
                let declared = ruby.vocabulary.declared(message.argument(0), &options, source, ruby.is_conditional());
                ruby.vocabulary.gemfile.gems.extend(declared);
            }
            "ruby" => {
                let version = message.argument(0).text().filter(|_| !ruby.is_conditional());
                ruby.vocabulary.gemfile.ruby = version.map(Into::into);
            }
            "eval_gemfile" => {
                let path =
                    paths::beside(file, message.argument(0).text().filter(|path| paths::from_root(path).is_some())?);
                // One that is only read if it is there, such as `Gemfile.local`, need not be.
                if ruby.vocabulary.files.exists(&path) || !ruby.is_conditional() {
                    ruby.deeper(|ruby| ruby.run_gemfile(&path));
                }
            }
            "group" => inner.groups.extend(message.arguments.iter().cloned()),
            "git" | "github" => inner.origin = Origin::Git,
            "path" => inner.origin = Origin::Path,
            "source" | "platforms" | "platform" | "install_if" | "env" => {}
            "git_source" => return Some(Value::Nil),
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
