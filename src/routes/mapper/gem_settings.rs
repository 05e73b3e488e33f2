//! What the initializers tell the gems that draw routes.

use std::rc::Rc;

use crate::app::Environment;
use crate::limits::EVALUATION_STEPS;
use crate::routes::loader::Loader;
use crate::routes::sources::Sources;
use crate::ruby::{Evaluator, Frame, Inflector, Message, Namespaces, Value, Vocabulary};

/// The modules whose `setup`, `configure` or `config` is listened to.
const CONFIGURED: [&str; 5] = ["Devise", "DeviseTokenAuth", "OmniAuth", "Doorkeeper", "Doorkeeper::OpenidConnect"];
const WORDS: [&str; 5] =
    ["Devise.", "DeviseTokenAuth.", "OmniAuth.config", "Doorkeeper.configure", "OpenidConnect.configure"];

/// One call, such as `config.sign_out_via = :get` or `allow_token_introspection false`.
#[derive(PartialEq)]
pub(super) struct Setting {
    /// `Devise.sign_out_via`.
    name: String,
    pub arguments: Vec<Value>,
    /// It is made whatever the environment.
    pub is_sure: bool,
}

pub(super) struct GemSettings(Vec<Setting>);

impl GemSettings {
    pub(super) fn read(sources: &Sources) -> Self {
        let paths = sources.boot_files_with(&WORDS);
        let mut settings = listen(sources, &paths, Environment::Development);
        let mut in_production = listen(sources, &paths, Environment::Production);
        for setting in &mut settings {
            let twin = in_production.iter().position(|other| other == setting);
            setting.is_sure &= twin.map(|position| in_production.remove(position)).is_some();
        }
        settings.extend(in_production.into_iter().map(|setting| Setting { is_sure: false, ..setting }));
        Self(settings)
    }

    pub(super) fn all<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a Setting> {
        self.0.iter().filter(move |setting| setting.name == name)
    }

    /// `true` for a call without arguments. Nothing if it is never made.
    pub(super) fn value(&self, name: &str) -> Option<Value> {
        let last = self.all(name).last()?;
        Some(if last.is_sure { last.arguments.first().cloned().unwrap_or(Value::Bool(true)) } else { Value::Unknown })
    }
}

fn listen(sources: &Sources, paths: &[String], environment: Environment) -> Vec<Setting> {
    let loader = Loader::new(sources);
    let listener = Listener { inflector: &sources.app.config.inflector, environment, settings: Vec::new() };
    let mut ruby = Evaluator::new(listener, Namespaces::default());
    for path in paths {
        let file: Option<Rc<_>> = loader.open(path, &mut ruby.namespaces).ok();
        ruby.afresh(EVALUATION_STEPS, |ruby| file.iter().for_each(|file| ruby.run_file(file)));
    }
    ruby.vocabulary.settings
}

struct Listener<'a> {
    inflector: &'a Inflector,
    environment: Environment,
    settings: Vec<Setting>,
}

/// The `config` of one of those modules.
struct Configuration(&'static str);

impl Vocabulary for Listener<'_> {
    fn inflector(&self) -> &Inflector {
        self.inflector
    }

    fn answer_missing(ruby: &mut Evaluator<Self>, receiver: &Value, message: &mut Message, _: &Frame) -> Option<Value> {
        if let Some(answer) = ruby.vocabulary.environment.answer(receiver, message.method) {
            return Some(answer);
        }
        let named = CONFIGURED.into_iter().find(|module| receiver.name() == Some(module));
        let module = named.or(receiver.as_object::<Configuration>().map(|own| own.0))?;
        let configuration = Value::object(Configuration(module));
        match (message.method, message.closure()) {
            ("config", None) => return Some(configuration),
            ("setup" | "configure", Some(closure)) => {
                let this = closure.block.parameters.is_empty().then(|| configuration.clone());
                ruby.call_closure(closure, this, vec![configuration]);
            }
            (method, _) => {
                let name = format!("{module}.{}", method.trim_end_matches('='));
                let (arguments, is_sure) = (std::mem::take(&mut message.arguments), !ruby.is_conditional());
                // Without an argument, a call on the module itself only reads the setting.
                if named.is_none() || !arguments.is_empty() {
                    ruby.vocabulary.settings.push(Setting { name, arguments, is_sure });
                }
            }
        }
        Some(Value::Unknown)
    }
}
