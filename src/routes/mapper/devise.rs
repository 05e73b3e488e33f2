//! `devise_for`: which of Devise's routes a model has, and in what scope. The routes themselves are in `grammars/`.

use itertools::Itertools;

use super::arguments::Call;
use super::options::{Drawn, Options};
use super::scope::{Prefix, Scope};
use super::state::Mapper;
use crate::document::Source;
use crate::routes::classes::{self, Declaration};
use crate::routes::paths::squeezed;
use crate::routes::problem::{Cause, Part};
use crate::ruby::{Evaluator, Pairs, Value};
use crate::text::rows;

const DEVISE_MODULES: &str = include_str!("../../../grammars/devise_modules.tsv");

const OMNIAUTH: &str = "omniauth_callback";

/// It takes `:omniauthable` away, or gives a model that has not called `devise` these modules.
const TOKEN_AUTH_CONCERN: &str = "DeviseTokenAuth::Concerns::User";
const TOKEN_AUTH_MODULES: [&str; 4] = ["database_authenticatable", "registerable", "recoverable", "confirmable"];

/// The routes that a module of Devise's brings, such as those for sessions.
struct Group {
    name: &'static str,
    controller: &'static str,
    is_conditional: bool,
}

/// What a model says to `devise`.
#[derive(Default)]
struct Model {
    groups: Vec<Group>,
    options: Options,
    unknown_modules: Vec<String>,
}

/// Of `config.omniauth :github`, which `name:` may rename.
fn provider_name(arguments: &[Value]) -> Option<&str> {
    match arguments.last()? {
        Value::Hash(options) if options.contains_key(&Value::symbol("name")) => options.option("name").text(),
        _ => arguments.first()?.text(),
    }
}

impl Mapper<'_> {
    fn devise_model(&self, class: &str) -> Drawn<Model> {
        let no_model = || Cause::NoDeviseModel(class.into());
        let mut model: Option<Model> = None;
        for Declaration { method, mut arguments, is_conditional, .. } in
            classes::read(self.sources, class).ok_or_else(no_model)?.declarations
        {
            let is_token_auth =
                method == "include" && arguments.first().and_then(Value::name) == Some(TOKEN_AUTH_CONCERN);
            match &mut model {
                Some(model) if is_token_auth => model.groups.retain(|group| group.name != OMNIAUTH),
                None if is_token_auth => {
                    self.add_modules(model.insert(Model::default()), &TOKEN_AUTH_MODULES, is_conditional);
                }
                _ if method == "devise" => {
                    let model = model.get_or_insert_default();
                    let options = arguments.pop_if(|last| matches!(last, Value::Hash(_)));
                    model.options.merge(Options::inside(options.unwrap_or(Value::Nil))?);
                    let modules = Value::Array(arguments).texts().ok_or(Cause::Unknown(Part::Module))?;
                    self.add_modules(model, &modules.iter().map(String::as_str).collect_vec(), is_conditional);
                }
                _ => {}
            }
        }
        model.ok_or_else(no_model)
    }

    /// Devise takes the modules of one call in an order of its own, which is that of the table.
    fn add_modules(&self, model: &mut Model, modules: &[&str], is_conditional: bool) {
        let is_named = |[gem, module, ..]: &[&str; 4]| modules.contains(module) && self.sources.app.gems.may_have(gem);
        let known = rows::<4>(DEVISE_MODULES).filter(is_named).collect_vec();
        let unknown = modules.iter().filter(|module| known.iter().all(|[_, name, ..]| name != *module));
        model.unknown_modules.extend(unknown.map(ToString::to_string));
        for [_, _, name, controller] in known.into_iter().filter(|[_, _, name, _]| !name.is_empty()) {
            match model.groups.iter_mut().find(|group| group.name == name) {
                Some(group) => group.is_conditional &= is_conditional,
                None => model.groups.push(Group { name, controller, is_conditional }),
            }
        }
    }

    /// The scope of one mapping's routes. It keeps no module, since the controllers are given in full.
    fn devise_scope(&self, name: &str, options: &mut Options) -> Drawn<Scope> {
        let mut scope = self.scope.clone();
        let outer_name = if let Prefix::Known(prefix) = &scope.prefix { Some(prefix.clone()) } else { None };
        let plural = options.take_text("as", Part::Option)?.or(outer_name).into_iter().chain([name.into()]).join("_");
        let singular = options.take_text("singular", Part::Option)?;
        scope.prefix = match (singular, &scope.prefix) {
            (Some(singular), _) => Prefix::Known(singular),
            (None, Prefix::Unknown) => Prefix::Unknown,
            (None, _) => Prefix::Known(self.sources.app.config.inflector.singularize(&plural)),
        };
        let path_prefix = options.take_text("path_prefix", Part::Path)?.unwrap_or(scope.path);
        let path = options.take_text("path", Part::Path)?.unwrap_or_else(|| name.into());
        scope.path = squeezed(&format!("{path_prefix}/{path}"));
        scope.module = None;
        // Before Devise 5, its `format:` does not reach the routes.
        if !self.sources.app.gems.has_since("devise", "5") {
            options.take("format");
        }
        let is_for_scope = |name: &String, _: &mut Value| matches!(&**name, "constraints" | "defaults" | "format");
        scope.with(Options(options.0.extract_if(.., is_for_scope).collect()))
    }

    fn devise_controller(&self, group: &Group, options: &Options) -> Drawn<Value> {
        let given = Options::inside(options.get("controllers").cloned().unwrap_or(Value::Nil))?;
        if let Some(controller) = given.get(group.controller) {
            return Ok(controller.clone());
        }
        let module = options.clone().take_text("module", Part::Module)?.or(self.scope.module.clone());
        // That gem has registrations of its own, for every model.
        let is_invitable = group.name == "registration" && self.sources.app.gems.has("devise_invitable");
        let module = module.unwrap_or_else(|| if is_invitable { "devise_invitable" } else { "devise" }.into());
        Ok(Value::string(&format!("{module}/{}", group.controller)))
    }

    /// By name, `true` for a provider of OmniAuth's that is sure to be set up, and unknown for one that may be.
    fn omniauth_providers(&mut self, model: &Model, source: &Source) -> Value {
        let listed = model.options.get("omniauth_providers");
        if let Some(names) = listed.and_then(Value::texts) {
            return Value::Hash(names.iter().map(|name| (Value::string(name), Value::Bool(true))).collect());
        }
        let (mut providers, mut are_all_known) = (Pairs::default(), listed.is_none());
        for setting in self.gem_settings().all("Devise.omniauth") {
            let Some(name) = provider_name(&setting.arguments) else {
                are_all_known = false;
                continue;
            };
            let certainty = providers.entry(Value::string(name)).or_default();
            if setting.is_sure && listed.is_none() {
                *certainty = Value::Bool(true);
            }
        }
        if !are_all_known {
            self.report(Cause::Unknown(Part::Providers), source.clone());
        }
        Value::Hash(providers)
    }

    /// What a group's rows get as `mapping`: the options of `devise` and of `devise_for`, and the providers.
    fn devise_mapping(&mut self, group: &Group, model: &Model, options: &Options, source: &Source) -> Value {
        let mut all = model.options.clone();
        all.merge(options.clone());
        if group.name == OMNIAUTH {
            all.set("providers", self.omniauth_providers(model, source));
        }
        all.into_hash()
    }

    fn is_wanted(&self, group: &Group, options: &Options) -> Drawn<bool> {
        let is_in = |list: &Value| {
            let names = list.texts().ok_or(Cause::Unknown(Part::Option))?;
            Ok(names.iter().any(|name| self.sources.app.config.inflector.singularize(name) == group.name))
        };
        match (options.get("only"), options.get("skip")) {
            (Some(only), _) => is_in(only),
            (None, Some(Value::Symbol(all))) if &**all == "all" => Ok(false),
            (None, Some(skip)) => is_in(skip).map(|is_skipped| !is_skipped),
            (None, None) => Ok(true),
        }
    }
}

impl Evaluator<'_, Mapper<'_>> {
    pub(super) fn devise_for(&mut self, call: &mut Call) -> Drawn {
        let options = call.take_options()?;
        for name in call.take_names(Part::Resource)? {
            self.devise_for_one(&name, options.clone(), call)?;
        }
        Ok(())
    }

    fn devise_for_one(&mut self, name: &str, mut options: Options, call: &Call) -> Drawn {
        let mapper = &mut self.vocabulary;
        let class = options.take_given("class_name").map(|class| class.to_s().ok_or(Cause::Unknown(Part::Option)));
        let class = class.transpose()?.unwrap_or_else(|| mapper.sources.app.config.inflector.classify(name));
        let model = mapper.devise_model(class.trim_start_matches("::"))?;
        for module in &model.unknown_modules {
            mapper.report(Cause::UnknownDeviseModule(module.clone()), call.source.clone());
        }
        let scope = mapper.devise_scope(name, &mut options)?;
        let mut path_names = scope.path_names.clone();
        path_names.merge(Options::inside(options.take("path_names").unwrap_or(Value::Nil))?);
        let paths = path_names.into_hash();
        for group in &model.groups {
            if !self.vocabulary.is_wanted(group, &options)? {
                continue;
            }
            let mapping = self.vocabulary.devise_mapping(group, &model, &options, &call.source);
            let arguments = vec![self.vocabulary.devise_controller(group, &options)?, paths.clone(), mapping];
            let draw = |ruby: &mut Self| ruby.gem_macro(&format!("devise_{}", group.name), arguments, call);
            self.perhaps_if(group.is_conditional, |ruby| ruby.within(scope.clone(), draw))?;
        }
        Ok(())
    }
}
