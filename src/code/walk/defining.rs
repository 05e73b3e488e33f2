//! What code gives a class: methods, aliases and associations.

use super::state::Walk;
use crate::code::mention::{ANY_NAME, Defined, Interest, Owner, Role};
use crate::ruby::tree::{Call, Expr, Method, Node, Span};

pub(super) const ASSOCIATIONS: [&str; 4] = ["belongs_to", "has_one", "has_many", "has_and_belongs_to_many"];

/// With one of these, a model may take any attribute.
const TAKING_ANYTHING: [&str; 6] = [
    "read_attribute_for_validation",
    "method_missing",
    "initialize",
    "assign_attributes",
    "attributes=",
    "_assign_attribute",
];

/// Code that asks one of these may go on to use a name only where it exists.
const ASKING: [&str; 5] =
    ["respond_to?", "has_attribute?", "column_exists?", "method_defined?", "reflect_on_association"];

/// Outside a model's own files, one that has none of these words and no writer's `def` gives a model nothing that counts.
pub(in crate::code) const DEFINING_WORDS: [&str; 21] = [
    "alias_attribute",
    "attr_accessor",
    "attr_writer",
    "attribute_names",
    "belongs_to",
    "class_eval",
    "column_exists",
    "column_names",
    "define_method",
    "has_and_belongs_to_many",
    "has_attribute",
    "has_many",
    "has_one",
    "included",
    "method_defined",
    "method_missing",
    "prepend",
    "prepended",
    "reflect_on_association",
    "respond_to",
    "validates",
];

/// Whether a macro of Rails only refers to the names that it is given.
pub(super) fn defines_nothing(method: &str) -> bool {
    matches!(
        method,
        "scope" | "default_scope" | "enum" | "validate" | "attr_readonly" | "normalizes" | "serialize" | "encrypts"
    ) || ["before_", "after_", "around_", "validates"].iter().any(|start| method.starts_with(start))
}

/// It defines the attribute itself.
pub(super) fn validates_acceptance(call: &Call) -> bool {
    &*call.method == "validates_acceptance_of" || call.keyword("acceptance").is_some()
}

/// What a call of Ruby's or Rails' defines, and which of its arguments are the names.
fn defined_by(call: &Call) -> Option<(&'static [Defined], &[Node])> {
    const ACCESSORS: &[Defined] = &[Defined::Reader, Defined::Writer];
    let (all, first) = (&call.arguments[..], &call.arguments[..call.arguments.len().min(1)]);
    Some(match &*call.method {
        "attr_accessor"
        | "class_attribute"
        | "cattr_accessor"
        | "mattr_accessor"
        | "thread_mattr_accessor"
        | "thread_cattr_accessor"
        | "delegate" => (ACCESSORS, all),
        "attr_reader" => (&[Defined::Reader], all),
        "attr_writer" => (&[Defined::Writer], all),
        "attribute" | "define_method" | "alias_method" => (ACCESSORS, first),
        "store_accessor" => (ACCESSORS, all.get(1..)?),
        "alias_attribute" | "composed_of" => (&[Defined::Alias], first),
        method if ASSOCIATIONS.contains(&method) => (&[Defined::Association], first),
        _ if validates_acceptance(call) => (ACCESSORS, all),
        _ => return None,
    })
}

impl Walk<'_> {
    pub(super) fn note_method(&mut self, method: &Method) {
        let (definer, name) = (self.place.definer.clone(), &*method.name);
        let defined = if name.ends_with('=') { Defined::Writer } else { Defined::Reader };
        self.mention(name, method.span, Role::Defines(defined), &definer);
        if TAKING_ANYTHING.contains(&name) {
            self.mention(ANY_NAME, method.span, Role::Defines(Defined::Reader), &definer);
        }
    }

    /// For the claims, which must not be made of what a model may have after all.
    pub(super) fn note_definitions(&mut self, call: &Call, span: Span) {
        if !matches!(self.interest, Interest::Definitions) {
            return;
        }
        let (definer, method) = (self.place.definer.clone(), &*call.method);
        let asks_column_names = method == "include?"
            && call.receiver.as_ref().is_some_and(|list| {
                ["column_names", "attribute_names"].iter().any(|name| self.program.slice(list.span).ends_with(name))
            });
        if ASKING.contains(&method) || asks_column_names {
            call.arguments.iter().for_each(|name| self.perhaps_define(name, &Owner::Unknown));
        } else if let Some((kinds, names)) = defined_by(call) {
            for kind in kinds {
                for name in names {
                    self.define(name, *kind, &definer);
                }
            }
        } else if matches!(method, "delegate_missing_to" | "class_eval" | "module_eval") && !call.arguments.is_empty() {
            self.mention(ANY_NAME, span, Role::Defines(Defined::Reader), &definer);
        } else if self.place.is_in_body
            && call.receiver.is_none()
            && matches!(definer, Owner::Models(_))
            && !defines_nothing(method)
        {
            call.arguments.iter().for_each(|argument| self.perhaps_define(argument, &definer));
        }
    }

    fn define(&mut self, name: &Node, defined: Defined, definer: &Owner) {
        match &name.expr {
            Expr::Symbol(text) | Expr::Str(text) => self.mention(text, name.span, Role::Defines(defined), definer),
            Expr::Array(names) => names.iter().for_each(|name| self.define(name, defined, definer)),
            Expr::Hash(_) => {}
            _ => self.mention(ANY_NAME, name.span, Role::Defines(defined), definer),
        }
    }

    /// Any macro that we do not know may give a model something that is named after an argument.
    fn perhaps_define(&mut self, argument: &Node, definer: &Owner) {
        match &argument.expr {
            Expr::Symbol(_) | Expr::Str(_) => self.define(argument, Defined::Perhaps, definer),
            Expr::Array(items) => items.iter().for_each(|item| self.perhaps_define(item, definer)),
            Expr::Hash(pairs) => {
                let parts = pairs.iter().flat_map(|pair| pair.key.iter().chain([&pair.value]));
                parts.for_each(|part| self.perhaps_define(part, definer));
            }
            _ => {}
        }
    }
}
