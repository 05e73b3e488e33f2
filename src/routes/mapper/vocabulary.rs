//! The words of `config/routes.rb`.

use super::arguments::{Call, Instance, redirect};
use super::blocks::{devise_scope_for, scope_for};
use super::files::TextOfFile;
use super::options::{Drawn, Options};
use super::resource::Number;
use super::state::{Mapper, Owner};
use super::verbs::verbs_of;
use crate::app::{Version, paths};
use crate::routes::problem::{Cause, Part};
use crate::ruby::tree::Side;
use crate::ruby::{Defined, Evaluator, Frame, FullName, Inflector, Message, Value, Vocabulary, demodulize};

const MAPPER_CLASS: &str = "ActionDispatch::Routing::Mapper";

/// The methods of the mapper, and of any object, that draw nothing.
const DRAWING_NOTHING: [&str; 16] = [
    "direct",
    "resolve",
    "default_url_options",
    "default_url_options=",
    "has_named_route?",
    "respond_to?",
    "raise",
    "puts",
    "print",
    "p",
    "warn",
    "format",
    "sprintf",
    "lambda",
    "Integer",
    "String",
];

/// `Rails.application`.
struct Application;

/// What `routes` gives, for the app or an engine.
enum Routes {
    Of(Owner),
    OfGem(FullName),
}

impl Vocabulary for Mapper<'_> {
    const MINDS_SHARING: bool = true;

    fn inflector(&self) -> &Inflector {
        &self.sources.app.config.inflector
    }

    fn answer(ruby: &mut Evaluator<Self>, receiver: &Value, message: &mut Message, frame: &Frame) -> Option<Value> {
        if *receiver == ruby.vocabulary.this && frame.scope.file.gem.is_some() {
            return ruby.word_for_gems(message, frame);
        }
        paths::answer(ruby.vocabulary.sources.app.files, receiver, message, frame)
            .or_else(|| text_of_file(receiver, message))
            .or_else(|| ruby.vocabulary.rails_object(receiver, message))
    }

    fn answer_missing(
        ruby: &mut Evaluator<Self>,
        receiver: &Value,
        message: &mut Message,
        frame: &Frame,
    ) -> Option<Value> {
        let is_on_mapper = *receiver == ruby.vocabulary.this;
        let passes_mapper = message.arguments.contains(&ruby.vocabulary.this);
        match (receiver, message.method) {
            (_, "redirect") if is_on_mapper => return Some(redirect(message)),
            (Value::Module(class), "new") if ruby.is_own_class(class) && !passes_mapper => {
                return Some(Value::object(Instance(class.clone())));
            }
            _ => {}
        }
        let call = &mut Call { source: ruby.vocabulary.source(frame, message.span), message, frame };
        let drawn = match ruby.loading_word(receiver, call) {
            Some(drawn) => drawn,
            None if is_on_mapper => ruby.mapper_word(call),
            // `ActiveAdmin.routes(self)`.
            None if passes_mapper => {
                let owner = receiver.name().map(|name| format!("{name}.")).unwrap_or_default();
                Err(Cause::UnknownMacro(owner + call.message.method))
            }
            None => return None,
        };
        if let Err(cause) = drawn {
            ruby.vocabulary.report(cause, call.source.clone());
        }
        Some(Value::Unknown)
    }

    /// The methods that the app has given the mapper.
    fn find_object_methods(ruby: &Evaluator<Self>, object: &Value, name: &str) -> Vec<Defined> {
        let extensions = ruby.vocabulary.extensions.iter().rev().map(|module| &**module);
        let owners = extensions.chain([MAPPER_CLASS]).filter(|_| *object == ruby.vocabulary.this);
        owners.filter_map(|owner| ruby.namespaces.methods(owner, Side::Instance)?.get(name).cloned()).collect()
    }
}

fn text_of_file(receiver: &Value, message: &Message) -> Option<Value> {
    let path = match (receiver, message.method) {
        (Value::Module(class), "read") if matches!(&**class, "File" | "IO") => {
            paths::from_root(message.argument(0).text()?)
        }
        (Value::Str(path), "read") => paths::under_root(path),
        _ => None,
    };
    path.map(|path| Value::object(TextOfFile(path)))
}

impl Mapper<'_> {
    /// The way from `Rails` or a class to its routes.
    fn rails_object(&self, receiver: &Value, message: &Message) -> Option<Value> {
        let is_application = receiver.as_object::<Application>().is_some();
        let routes = match (receiver, message.method) {
            _ if !message.arguments.is_empty() => return None,
            (Value::Module(class), "application") if &**class == "Rails" => return Some(Value::object(Application)),
            (_, "class" | "instance") if is_application => return Some(receiver.clone()),
            (_, "routes") if is_application => Routes::Of(Owner::Application),
            (Value::Module(class), "routes") => {
                match self.sources.engines.iter().position(|own| own.class == **class) {
                    Some(position) => Routes::Of(Owner::Engine(position)),
                    None if demodulize(class) == "Application" => Routes::Of(Owner::Application),
                    None if class.ends_with("Engine") => Routes::OfGem(class.clone()),
                    None => return None,
                }
            }
            _ => return None,
        };
        Some(Value::object(routes))
    }
}

impl Evaluator<'_, Mapper<'_>> {
    /// The calls that bring in more code. Nothing for any other.
    fn loading_word(&mut self, receiver: &Value, call: &mut Call) -> Option<Drawn> {
        let message = &*call.message;
        Some(match (message.method, receiver.as_object::<Routes>()) {
            ("draw" | "append" | "prepend", Some(Routes::Of(owner))) => self.add_to_routes(*owner, message),
            ("draw" | "append" | "prepend", Some(Routes::OfGem(class))) => Err(Cause::UnknownEngine(class.to_string())),
            ("add_routes", _) => Err(Cause::UnknownEngine(receiver.name()?.into())),
            ("draw" | "append" | "prepend", _) if !receiver.is_known() && message.block.is_some() => {
                Err(Cause::UnknownMacro(message.method.into()))
            }
            ("require" | "require_relative" | "require_dependency" | "load", _) if *receiver == call.frame.this => {
                self.require(message, call.frame)
            }
            ("include" | "prepend", _) if receiver.name() == Some(MAPPER_CLASS) => self.extend(message),
            ("initializer" | "after_initialize" | "before_initialize" | "to_prepare" | "configure", _) => {
                let application = Value::object(Application);
                let this = (message.method == "configure").then(|| application.clone());
                self.call_closure(message.closure()?, this, vec![application]);
                Ok(())
            }
            _ => return None,
        })
    }

    fn extend(&mut self, message: &Message) -> Drawn {
        for module in &message.arguments {
            let Value::Module(name) = module else { return Err(Cause::Unknown(Part::Module)) };
            if self.namespaces.bodies(name).is_empty() {
                return Err(Cause::UnknownMacro(name.to_string()));
            }
            self.vocabulary.extensions.push(name.clone());
            let mapper = vec![self.vocabulary.this.clone()];
            self.own_method(module, &mut Message::new("extended", mapper, message.span));
        }
        Ok(())
    }

    fn instance_eval(&mut self, message: &mut Message) -> Drawn {
        let (this, arguments) = (self.vocabulary.this.clone(), std::mem::take(&mut message.arguments));
        match (message.closure(), arguments.first().and_then(Value::as_object)) {
            (Some(closure), _) => _ = self.call_closure(closure, Some(this), arguments),
            (None, Some(TextOfFile(path))) => self.run_path(path, this),
            (None, None) => return Err(Cause::Unknown(Part::File)),
        }
        Ok(())
    }

    fn mapper_word(&mut self, call: &mut Call) -> Drawn {
        let mapper = &self.vocabulary;
        let has_devise = mapper.sources.app.gems.may_have("devise");
        if let Some(via) = verbs_of(call.message.method, mapper.sources.rails) {
            return self.match_paths(call, Some(via));
        }
        let of_devise = devise_scope_for(call, &mapper.scope).filter(|_| has_devise);
        if let Some(scope) = of_devise.map(Ok).or_else(|| scope_for(call, &mapper.scope)) {
            return self.within(scope?, |ruby| ruby.yield_to(call.message.block.as_ref()));
        }
        match call.message.method {
            "match" => self.match_paths(call, None),
            "root" => self.root(call),
            "mount" => self.mount(call),
            "resources" => self.resources(call, Number::Plural),
            "resource" => self.resources(call, Number::Singular),
            "concern" => self.define_concern(call.message),
            "concerns" => {
                let options = call.message.take_options();
                self.draw_concerns(&Value::Array(std::mem::take(&mut call.message.arguments)), &options)
            }
            "resources_path_names" => {
                self.vocabulary.scope.path_names.merge(Options::inside(call.message.argument(0).clone())?);
                Ok(())
            }
            "draw" if self.vocabulary.sources.rails >= Version(6, 1) => self.draw_file(call.message.argument(0)),
            "extend" => self.extend(call.message),
            "instance_eval" | "instance_exec" | "eval" => self.instance_eval(call.message),
            "devise_for" if has_devise => self.devise_for(call),
            method if DRAWING_NOTHING.contains(&method) => Ok(()),
            method => self.gem_macro(method, std::mem::take(&mut call.message.arguments), call),
        }
    }
}
