//! The words of Rails' configuration.

use super::inflections::{self, Inflect};
use super::paths::{self, AllPaths, PathList};
use super::values::Config;
use crate::app::databases::DumpFormat;
use crate::app::environment::Environment;
use crate::app::files::Files;
use crate::app::unread::Unread;
use crate::ruby::{Evaluator, Frame, Inflector, Message, Value, Vocabulary};

const BASE: &str = "ActiveRecord::Base";

/// The methods whose block Rails runs while it boots.
const BOOT_HOOKS: [&str; 7] = [
    "configure",
    "before_configuration",
    "before_initialize",
    "initializer",
    "to_prepare",
    "after_initialize",
    "on_load",
];

/// Whom a file's settings are for.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Audience {
    Development,
    /// It names no table of ours, but may tell how dumps are written where development is silent.
    OtherEnvironment,
}

pub(super) struct Reader<'a> {
    files: &'a Files,
    pub audience: Audience,
    pub config: Config,
    pub unread: Vec<Unread>,
}

/// The call sets something that names depend on, and it is not known what to.
struct Unknown(String);

impl<'a> Reader<'a> {
    pub(super) fn new(files: &'a Files) -> Self {
        Self { files, audience: Audience::Development, config: Config::default(), unread: Vec::new() }
    }

    pub(super) fn report(&mut self, what: &str, file: &str, line: u32) {
        let message = format!("{what} is only known at run time, so names that depend on it may differ.");
        self.unread.push(Unread { file: file.into(), line, message, affects_table_names: true });
    }

    fn set_how_dumps_are_written(&mut self, message: &Message) {
        let text = message.argument(0).text();
        match message.method {
            "schema_format=" => self.config.schema_format = text.and_then(DumpFormat::parse),
            "datetime_type=" => self.config.datetime_has_zone = text == Some("timestamptz"),
            method => self.config.ignores_tables |= method.contains("ignore_tables"),
        }
    }

    /// False if the call changes which routes there are, and it is not known how.
    fn set_routing(&mut self, receiver: &Value, message: &Message, is_sure: bool) -> bool {
        if message.method == "api_only=" {
            let is_api_only = message.argument(0).truth().filter(|_| is_sure);
            self.config.routing.is_api_only = is_api_only.unwrap_or(self.config.routing.is_api_only);
            return is_api_only.is_some();
        }
        paths::given_for_routes(receiver, message).is_none_or(|given| is_sure && !given.iter().any(paths::is_unknown))
    }

    fn set_names(&mut self, receiver: &Value, message: &Message, is_sure: bool) -> Result<(), Unknown> {
        if receiver.as_object::<Inflect>().is_some() {
            let added = inflections::add(&mut self.config.inflector, message).filter(|()| is_sure);
            return added.ok_or_else(|| Unknown("An inflection".into()));
        }
        if !matches!(receiver, Value::Module(class) if &**class == BASE) {
            return Ok(());
        }
        let value = if is_sure { message.argument(0) } else { &Value::Unknown };
        let unknown = || Unknown(format!("The setting {}", message.method.trim_end_matches('=')));
        match message.method {
            "table_name_prefix=" => self.config.table_name_prefix = value.to_s().ok_or_else(unknown)?,
            "table_name_suffix=" => self.config.table_name_suffix = value.to_s().ok_or_else(unknown)?,
            "pluralize_table_names=" => self.config.pluralize_table_names = value.truth().ok_or_else(unknown)?,
            _ => {}
        }
        Ok(())
    }
}

impl Vocabulary for Reader<'_> {
    const TAKES_ENV_DEFAULTS: bool = true;

    fn inflector(&self) -> &Inflector {
        &self.config.inflector
    }

    /// A setting is known by its name, since `config` is reached in many ways.
    fn answer(ruby: &mut Evaluator<Self>, receiver: &Value, message: &mut Message, frame: &Frame) -> Option<Value> {
        let is_sure = !ruby.is_conditional();
        let reader = &mut ruby.vocabulary;
        reader.set_how_dumps_are_written(message);
        let is_for_one_environment = frame.scope.file.path.starts_with("config/environments/");
        if is_for_one_environment
            && let Some(answer) = paths::answer_in_environment(&mut reader.config, receiver, message)
        {
            return Some(answer);
        }
        if !reader.set_routing(receiver, message, is_sure && !is_for_one_environment) {
            reader.config.routing.unknown.push((frame.scope.file.path.clone(), frame.line(message.span)));
        }
        if reader.audience == Audience::Development {
            if let Err(Unknown(what)) = reader.set_names(receiver, message, is_sure) {
                reader.report(&what, &frame.scope.file.path, frame.line(message.span));
            }
            if let Some(answer) = paths::answer(&mut reader.config, receiver, message) {
                return Some(answer);
            }
        }
        crate::app::paths::answer(reader.files, receiver, message, frame)
            .or_else(|| rails_object(receiver, message))
            .or_else(|| run_hook(ruby, message))
    }
}

/// The objects that settings are sent to, and the environment.
fn rails_object(receiver: &Value, message: &Message) -> Option<Value> {
    Some(match (receiver, message.method) {
        (_, "active_record") => Value::Module(BASE.into()),
        (_, "paths") => Value::object(AllPaths),
        (_, "autoload_paths" | "autoload_once_paths" | "eager_load_paths") => Value::object(PathList::Load),
        (_, "inflections") if message.block.is_none() => inflections::of_locale(message.argument(0)),
        _ => return Environment::Development.answer(receiver, message.method),
    })
}

fn run_hook(ruby: &mut Evaluator<Reader>, message: &Message) -> Option<Value> {
    let (this, argument) = match (message.method, message.argument(0).text()) {
        ("inflections", _) => (None, inflections::of_locale(message.argument(0))),
        ("on_load", Some("active_record")) => (Some(Value::Module(BASE.into())), Value::Module(BASE.into())),
        (method, _) if BOOT_HOOKS.contains(&method) => (None, Value::Unknown),
        _ => return None,
    };
    Some(ruby.call_closure(message.closure()?, this, vec![argument]))
}
