//! The calls in a class's body.

use super::defining::{ASSOCIATIONS, defines_nothing, validates_acceptance};
use super::state::Walk;
use crate::code::mention::{Claim, Defined, Owner, Role};
use crate::code::types::{Ground, Owners, Shape, Type};
use crate::ruby::tree::{BlockArgument, Call, Expr, Node, Pair, Span};

/// With these a serializer or a type of GraphQL lists its record's attributes.
const EXPOSING: [&str; 8] =
    ["attribute", "attributes", "field", "fields", "expose", "property", "identifier", "argument"];
/// Their blocks are part of the class's body.
const GROUPING: [&str; 4] = ["included", "prepended", "with_options", "concerning"];

/// A call in a model's body.
struct Macro<'m> {
    name: &'m str,
    owner: Owner,
    /// What an association leads to.
    related: Option<Type>,
}

fn validates_nothing(options: &Expr) -> bool {
    let is_idle = |pair: &Pair| {
        let key = pair.key.as_ref().and_then(|key| key.expr.text());
        matches!(pair.value.expr, Expr::Bool(false)) || matches!(key, Some("if" | "unless" | "on"))
    };
    matches!(options, Expr::Hash(pairs) if pairs.iter().all(is_idle))
}

/// Whether what follows its column are labels, or keys that are no attribute's whole name.
fn has_own_words(call: &Call) -> bool {
    let has_affix = call.keyword("prefix").or(call.keyword("suffix")).is_some();
    &*call.method == "enum" || (call.method.starts_with("store") && has_affix)
}

impl<'a> Walk<'a> {
    /// Tells whether the call is dealt with.
    pub(super) fn macro_call(&mut self, call: &'a Call, span: Span) -> bool {
        match (self.place.this.clone(), &*call.method) {
            (_, "include" | "prepend") => {
                for module in &call.arguments {
                    match &module.expr {
                        Expr::Constant(written) => self.inherit(written),
                        _ => _ = self.expression(module),
                    }
                }
            }
            (_, "graphql_name") => self.name_graphql_type(call),
            (_, "delegate") => self.delegate(call),
            (_, "class_methods") => self.with_class_methods(|walk| walk.grouped(call, span)),
            (_, method) if GROUPING.contains(&method) => self.grouped(call, span),
            (_, "attr_reader" | "attr_accessor" | "attr_writer") => self.accessors(call),
            (_, "ignored_columns=") => self.ignored_columns(&call.arguments),
            (Type::Of(_, owners), _) => self.model_macro(call, &owners, span),
            (_, method) if EXPOSING.contains(&method) && self.place.wrapped != Type::Unknown => {
                self.exposed(call, span);
            }
            _ => return false,
        }
        true
    }

    /// A name is there so that nothing uses it.
    pub(super) fn ignored_columns(&mut self, lists: &'a [Node]) {
        let outer = std::mem::replace(&mut self.owner_of_lists, Owner::Other);
        self.statements(lists);
        self.owner_of_lists = outer;
    }

    fn grouped(&mut self, call: &'a Call, span: Span) {
        let owner = Owner::of(&self.place.this);
        let options = Macro { name: "validates", owner, related: None };
        call.arguments.iter().for_each(|argument| self.macro_argument(argument, &options, &Type::Unknown));
        call.written_block().into_iter().for_each(|block| _ = self.block(block, &[], span));
    }

    /// A type of graphql-ruby is for the model that it is named after, by its class or by this call.
    fn name_graphql_type(&mut self, call: &Call) {
        let name = call.arguments.first().and_then(|name| name.expr.text());
        if let Some(model) = name.and_then(|name| self.models.with_class(name)) {
            self.place.wrapped = Type::Of(Shape::Record, Owners::of(&[model]).no_surer_than(Ground::Recognised));
        }
    }

    fn accessors(&mut self, call: &'a Call) {
        let definer = self.place.definer.clone();
        for argument in &call.arguments {
            let Some(name) = argument.expr.text() else { continue };
            let defined = if &*call.method == "attr_writer" { Defined::Writer } else { Defined::Reader };
            self.mention(name, argument.span, Role::Defines(defined), &definer);
            self.members.readers.insert(name.into());
        }
    }

    /// `delegate :name, to: :author` uses the author's name.
    fn delegate(&mut self, call: &'a Call) {
        let to = call.keyword("to").and_then(Expr::text).unwrap_or_default().trim_start_matches('@');
        let association = self.place.this.owners().and_then(|owners| self.models.through(owners, to));
        let member = || self.members.result(to).unwrap_or_else(|| self.variable(to));
        let known = association.unwrap_or_else(member);
        let receiver = known.or_else(|| self.words.guess(to)).or_else(|| self.place.wrapped.guessed());
        let own = Owner::of(&self.place.this);
        for argument in &call.arguments {
            match &argument.expr {
                Expr::Hash(pairs) => pairs.iter().for_each(|pair| self.names_in(&pair.value, &own, Role::Word)),
                _ => self.names_in(argument, &Owner::of(&receiver), Role::Call),
            }
        }
    }

    /// With a block or a method of its own, the name is only a key of the output.
    fn exposed(&mut self, call: &'a Call, span: Span) {
        let record = self.place.wrapped.clone();
        for (position, argument) in call.arguments.iter().enumerate() {
            let takes_several = call.method.ends_with('s') || &*call.method == "expose";
            let Some(name) = argument.expr.text().filter(|_| position == 0 || takes_several) else {
                self.expression(argument);
                continue;
            };
            let is_own = call.block.is_some() || &*call.method == "argument" || self.members.result(name).is_some();
            self.names_in(argument, &Owner::of(&if is_own { record.guessed() } else { record.clone() }), Role::Word);
        }
        match &call.block {
            Some(BlockArgument::Written(block)) => {
                _ = self.with_self(Type::Unknown, |walk| walk.block(block, &[record], span));
            }
            Some(BlockArgument::Passed(method)) => self.names_in(method, &Owner::of(&record), Role::Call),
            None => {}
        }
    }

    fn model_macro(&mut self, call: &'a Call, owners: &Owners, span: Span) {
        let (method, class) = (&*call.method, self.place.this.clone());
        let first = call.arguments.first().and_then(|first| first.expr.text()).unwrap_or_default();
        let related = ASSOCIATIONS.contains(&method).then(|| self.models.through(owners, first).unwrap_or_default());
        // What `self` is in its lambda or its block.
        let this = match (&related, method) {
            (Some(Type::Of(_, related)), _) => Type::Of(Shape::Relation, related.widened()),
            (Some(_), _) => Type::Unknown,
            (None, "scope" | "default_scope") => class.as_a(Shape::Relation),
            (None, _) if defines_nothing(method) => class.as_a(Shape::Record),
            (None, _) => class.as_a(Shape::Record).guessed(),
        };
        let own = Macro { name: method, owner: Owner::Models(owners.clone()), related };
        // `presence: false` validates nothing.
        let is_idle =
            method == "validates" && call.arguments.last().is_some_and(|options| validates_nothing(&options.expr));
        let is_validation =
            method.starts_with("validates") && method != "validates_with" && !validates_acceptance(call);
        for (position, argument) in call.arguments.iter().enumerate() {
            match &argument.expr {
                Expr::Symbol(_) if is_idle => self.names_in(argument, &Owner::Models(owners.guessed()), Role::Prose),
                Expr::Symbol(_) if is_validation => {
                    self.names_in(argument, &own.owner, Role::Claims { claim: Claim::Validation, by: "" });
                }
                Expr::Symbol(_) if method == "scope" && position == 0 => {
                    self.names_in(argument, &own.owner, Role::QueryCall);
                }
                _ if position > 0 && has_own_words(call) => self.names_in(argument, &Owner::Other, Role::Word),
                _ => self.macro_argument(argument, &own, &this),
            }
        }
        match &call.block {
            // An association's block is a module, whose methods the relation gets.
            Some(BlockArgument::Written(block)) if own.related.is_some() => {
                let outer = std::mem::replace(&mut self.place.in_methods, this.clone());
                let outer_definer = std::mem::replace(&mut self.place.definer, Owner::of(&this));
                self.with_self(this, |walk| walk.block(block, &[], span));
                (self.place.in_methods, self.place.definer) = (outer, outer_definer);
            }
            Some(BlockArgument::Written(block)) => {
                let given = [if this.is(Shape::Record) { this.clone() } else { Type::Unknown }];
                self.with_self(this, |walk| walk.block(block, &given, span));
            }
            Some(BlockArgument::Passed(node)) => self.names_in(node, &own.owner, Role::Word),
            None => {}
        }
    }

    /// `this` is the `self` of a lambda.
    fn macro_argument(&mut self, argument: &'a Node, call: &Macro, this: &Type) {
        if let Some(block) = argument.expr.lambda() {
            self.with_self(this.clone(), |walk| walk.block(block, &[], argument.span));
        } else if let Expr::Hash(pairs) = &argument.expr {
            for pair in pairs {
                self.option(pair, call);
            }
        } else {
            self.with_self(self.place.this.clone(), |walk| walk.names_in(argument, &call.owner, Role::Word));
        }
    }

    fn option(&mut self, pair: &'a Pair, call: &Macro) {
        let key = pair.key.as_ref().and_then(|key| key.expr.text()).unwrap_or_default();
        // Rails' own options are no names, but the keys of `enum state: …` and of some gems' macros are.
        let is_of_rails = call.related.is_some() || (defines_nothing(call.name) && call.name != "enum");
        pair.key
            .iter()
            .for_each(|key| self.names_in(key, if is_of_rails { &Owner::Other } else { &call.owner }, Role::Word));
        let record = self.place.this.as_a(Shape::Record);
        if let Some(block) = pair.value.expr.lambda() {
            let (this, given) = match key {
                "conditions" => (self.place.this.as_a(Shape::Relation), record),
                "if" | "unless" | "default" if is_of_rails => (record.clone(), record),
                _ => (record.guessed(), record.guessed()),
            };
            self.with_self(this, |walk| walk.block(block, &[given], pair.value.span));
        } else if call.name == "enum" {
            self.names_in(&pair.value, &Owner::Other, Role::Word);
        } else if let Expr::Hash(inner) = &pair.value.expr {
            let nested = Macro { name: call.name, owner: call.owner.clone(), related: None };
            for pair in inner {
                self.option(pair, &nested);
            }
        } else {
            let owner = call.owner_of_value(key);
            self.with_self(self.place.this.clone(), |walk| walk.names_in(&pair.value, &owner, Role::Word));
        }
    }
}

impl Macro<'_> {
    /// An association's option may name a column of the other table.
    fn owner_of_value(&self, option: &str) -> Owner {
        let is_of_related = match option {
            "in" | "message" | "on" | "dependent" | "class_name" => return Owner::Other,
            "foreign_key" => self.name != "belongs_to",
            "primary_key" | "counter_cache" | "touch" => self.name == "belongs_to",
            "inverse_of" | "source" | "as" => true,
            _ => false,
        };
        self.related.as_ref().filter(|_| is_of_related).map_or_else(|| self.owner.clone(), Owner::of)
    }
}
