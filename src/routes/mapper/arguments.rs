//! Turns the arguments that are code, such as a Rack app or a constraint, into what a route shows of them.

use itertools::Itertools;

use super::options::{Drawn, Options, text_of};
use super::requirements::is_method_of_request;
use crate::document::Source;
use crate::routes::problem::Part;
use crate::routes::route::{Guard, GuardKind, Target};
use crate::routes::secrets::{outline, without_passwords};
use crate::ruby::tree::{Expr, Node, Pair};
use crate::ruby::{Frame, FullName, Message, Value};
use crate::text::one_line;

/// A call that draws routes, with the place that it is written in.
pub(super) struct Call<'a, 'm> {
    pub message: &'a mut Message<'m>,
    pub frame: &'a Frame,
    pub source: Source,
}

/// What `new` gives for a class of the app's own: no string, regex or hash, and so a Rack app or a constraint.
pub(super) struct Instance(pub FullName);

/// Whether it may be an object that answers `call`, and not a string that we could not work out.
fn may_be_rack_app(node: &Node) -> bool {
    match &node.expr {
        Expr::Call(call) => call.receiver_constant().is_some_and(|name| name != "ENV"),
        other => matches!(other, Expr::Constant(_)),
    }
}

impl<'m> Call<'_, 'm> {
    pub(super) fn code_of(&self, node: &Node) -> String {
        one_line(self.frame.scope.file.program.slice(node.span))
    }

    /// The call without its block.
    pub(super) fn code(&self) -> String {
        let arguments = self.message.written.iter().map(|node| self.code_of(node)).join(", ");
        one_line(&format!("{} {arguments}", self.message.method))
    }

    pub(super) fn written_pairs(&self) -> &'m [Pair] {
        if let Some(Expr::Hash(pairs)) = self.message.written.last().map(|last| &last.expr) { pairs } else { &[] }
    }

    pub(super) fn written_option(&self, name: &str) -> Option<&'m Node> {
        let is_named = |pair: &&Pair| pair.key.as_ref().and_then(|key| key.expr.text()) == Some(name);
        self.written_pairs().iter().rfind(is_named).map(|pair| &pair.value)
    }

    /// What to show for a value that is code.
    fn shown(&self, value: &Value, written: Option<&Node>) -> String {
        match (value, written) {
            (Value::Module(name), _) => name.to_string(),
            (Value::Proc(closure), _) => one_line(closure.text()),
            (_, Some(node)) => self.code_of(node),
            (_, None) if let Some(Instance(class)) = value.as_object() => format!("{class}.new"),
            (_, None) => "(only known at run time)".into(),
        }
    }

    /// The same for a Rack app, whose arguments and block may hold a password.
    pub(super) fn shown_app(&self, app: &Value, written: Option<&Node>) -> String {
        match (app, written) {
            (Value::Module(name), _) => name.to_string(),
            (_, Some(node)) => outline(node, &self.frame.scope.file.program),
            (Value::Proc(_), None) => "-> { … }".into(),
            (_, None) => self.shown(app, None),
        }
    }

    /// A hash of constraints stays a hash. Rails finds a parameter of the path only by its symbol.
    pub(super) fn as_constraint(&self, value: Value, written: Option<&Node>) -> Value {
        let counts = |key: &Value| !matches!(key, Value::Str(name) if !is_method_of_request(name));
        match value {
            Value::Hash(pairs) if pairs.is_closed() => {
                Value::Hash(pairs.into_iter().filter(|(key, _)| counts(key)).collect())
            }
            Value::Nil | Value::Bool(false) => value,
            _ => {
                let code = self.shown(&value, written).into();
                Value::object(Guard { kind: GuardKind::Constraint, code, source: self.source.clone() })
            }
        }
    }

    pub(super) fn as_target(&self, value: Value, written: Option<&Node>) -> Value {
        match value {
            Value::Unknown if !written.is_some_and(may_be_rack_app) => value,
            Value::Object(_) if value.as_object::<Instance>().is_none() => value,
            Value::Unknown | Value::Module(_) | Value::Proc(_) | Value::Object(_) => {
                Value::object(Target::RackApp(self.shown_app(&value, written)))
            }
            _ => value,
        }
    }

    /// All the arguments that are left. An unknown one may be options, which would change the others.
    pub(super) fn take_names(&mut self, part: Part) -> Drawn<Vec<String>> {
        std::mem::take(&mut self.message.arguments).iter().map(|name| text_of(name, part)).collect()
    }

    pub(super) fn take_options(&mut self) -> Drawn<Options> {
        let mut options = Options::of(self.message.take_options())?;
        if let Some(value) = options.take("constraints") {
            options.set("constraints", self.as_constraint(value, self.written_option("constraints")));
        }
        if let Some(value) = options.take("to") {
            options.set("to", self.as_target(value, self.written_option("to")));
        }
        Ok(options)
    }
}

/// What `redirect` gives, worded as `rails routes` does.
pub(super) fn redirect(message: &mut Message) -> Value {
    let mut options = Options::of(message.take_options()).unwrap_or_default();
    let status = options.take("status").map_or(Some("301".into()), |status| status.to_s());
    let path = message.argument(0).text().map(Into::into);
    let parts = options.0.iter().filter_map(|(name, value)| Some(redirect_option(name, &value.to_s()?)));
    let arguments = status.into_iter().chain(path).chain(parts).map(|text| without_passwords(&text)).join(", ");
    Value::object(Target::Redirect(one_line(&arguments)))
}

fn redirect_option(name: &str, value: &str) -> String {
    match (name, value.rsplit_once('@')) {
        ("user" | "password", _) => format!("{name}: …"),
        ("host" | "domain" | "subdomain", Some((_, host))) => format!("{name}: …@{host}"),
        _ => format!("{name}: {value}"),
    }
}
