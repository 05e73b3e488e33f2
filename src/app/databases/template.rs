//! Runs the ERB of `database.yml` on the evaluator, with the variables of this process.

use std::rc::Rc;
use std::sync::{Arc, LazyLock};

use regex_lite::Regex;

use super::erb::{COMPUTED, next_tag};
use crate::app::environment::Environment;
use crate::app::files::Files;
use crate::app::paths;
use crate::limits::EVALUATION_STEPS;
use crate::ruby::{self, Evaluator, File, Frame, Inflector, Message, Namespaces, Value, Vocabulary};

pub(super) const DATABASE_YML: &str = "config/database.yml";

static SETS_VARIABLES: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\bENV(\[[^\]]*\]\s*(\|\|)?=[^=~]|\.(store|update|merge!|replace|delete)\b)").expect("a valid pattern")
});

/// Gives the value of an environment variable.
pub(crate) type Variables<'a> = &'a dyn Fn(&str) -> Option<String>;

/// The YAML, if each condition that only the running app knows is false, and if each is true.
#[derive(Default)]
pub(super) struct Rendered {
    pub least: String,
    pub most: String,
}

struct Renderer<'a> {
    files: &'a Files,
    variables: Variables<'a>,
    inflector: Inflector,
    /// What stands between the tags.
    texts: Vec<&'a str>,
    /// The template writes to `ENV`, which is not followed.
    sets_variables: bool,
    rendered: Rendered,
}

/// Nothing if its Ruby cannot be read.
pub(super) fn render(template: &str, files: &Files, variables: Variables) -> Option<Rendered> {
    let (source, texts) = as_ruby(template);
    let sets_variables = SETS_VARIABLES.is_match(&source);
    let renderer = Renderer {
        files,
        variables,
        inflector: Inflector::default(),
        texts,
        sets_variables,
        rendered: Rendered::default(),
    };
    ruby::with_stack(|| {
        let program = Arc::new(ruby::parse(&source).ok().filter(|program| program.error.is_none())?);
        let file = Rc::new(File { path: DATABASE_YML.into(), program, gem: None });
        let mut ruby = Evaluator::new(renderer, Namespaces::default());
        ruby.namespaces.add_files(std::slice::from_ref(&file));
        let passed_limit = ruby.afresh(EVALUATION_STEPS, |ruby| ruby.run_file(&file)).passed_limit;
        (!passed_limit).then_some(ruby.vocabulary.rendered)
    })
}

/// A program that writes the template, and the texts that it refers to by their number.
fn as_ruby(mut template: &str) -> (String, Vec<&str>) {
    let (mut source, mut texts) = (String::new(), Vec::new());
    loop {
        let (before, tag, after) = next_tag(template).unwrap_or((template, "", ""));
        source += &format!("erb_text({})\n", texts.len());
        texts.push(before);
        let code = tag.trim_start_matches(['=', '-']).trim_end_matches('-');
        match tag.chars().next() {
            Some('#' | '%') => {}
            Some('=') => source += &format!("erb_value(({code}\n))\n"),
            _ => source += &format!("{code}\n"),
        }
        if after.is_empty() {
            return (source, texts);
        }
        template = after;
    }
}

/// A path from `Rails.root` is written from the app's folder.
fn written(value: &Value) -> String {
    let text = value.to_s().unwrap_or_else(|| COMPUTED.into());
    match paths::under_root(&text) {
        Some(path) => format!("./{path}"),
        None if paths::depends_on_root(&text) => COMPUTED.into(),
        None => text,
    }
}

impl Vocabulary for Renderer<'_> {
    fn inflector(&self) -> &Inflector {
        &self.inflector
    }

    fn answer(ruby: &mut Evaluator<Self>, receiver: &Value, message: &mut Message, frame: &Frame) -> Option<Value> {
        let text = match (receiver, message.method, message.argument(0)) {
            (Value::Main, "erb_text", Value::Integer(number)) => {
                (*ruby.vocabulary.texts.get(usize::try_from(*number).ok()?)?).to_owned()
            }
            (Value::Main, "erb_value", value) => written(value),
            (Value::Module(class), ..) if &**class == "ENV" && !ruby.vocabulary.sets_variables => {
                return ruby.variable(message);
            }
            _ => {
                let of_environment = Environment::Development.answer(receiver, message.method);
                return of_environment.or_else(|| paths::answer(ruby.vocabulary.files, receiver, message, frame));
            }
        };
        if !ruby.is_conditional() {
            ruby.vocabulary.rendered.least += &text;
        }
        ruby.vocabulary.rendered.most += &text;
        Some(Value::Nil)
    }
}

impl Evaluator<'_, Renderer<'_>> {
    fn variable(&mut self, message: &Message) -> Option<Value> {
        let value = (self.vocabulary.variables)(message.argument(0).text()?).map(|text| Value::string(&text));
        match (message.method, message.closure()) {
            ("[]", _) => Some(value.unwrap_or(Value::Nil)),
            ("key?" | "has_key?" | "include?" | "member?", _) => Some(Value::Bool(value.is_some())),
            ("fetch", Some(default)) => value.or_else(|| Some(self.call_closure(default, None, Vec::new()))),
            ("fetch", None) => value.or_else(|| message.arguments.get(1).cloned()),
            _ => None,
        }
    }
}
