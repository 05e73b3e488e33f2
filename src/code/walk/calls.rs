//! What a call gives.

use super::blocks::Around;
use super::state::Walk;
use crate::code::derived;
use crate::code::mention::{Claim, Owner, Role};
use crate::code::methods::{Gives, Method};
use crate::code::types::{Owners, Shape, Type};
use crate::ruby::tree::{Call, Expr, Node, Span};
use crate::text::is_word_char;

/// What serializers, decorators and policies call their record.
const WRAPPED: [&str; 4] = ["object", "model", "record", "resource"];

fn is_named(node: &Node, wanted: &str) -> bool {
    matches!(&node.expr, Expr::Name(name) if &**name == wanted)
}

fn is_description(call: &Call) -> bool {
    &*call.method == "description" && !call.arguments.is_empty()
}

/// `total=`, and not `==`.
fn is_writer(method: &str) -> bool {
    method.strip_suffix('=').is_some_and(|name| name.ends_with(is_word_char))
}

impl<'a> Walk<'a> {
    pub(super) fn call_without_arguments(&mut self, method: &str, at: Span) -> Type {
        self.mention_own(method, at);
        self.result_on_self(method)
    }

    /// For `&:name`.
    pub(super) fn call_by_name(&mut self, receiver: &Type, method: &str, at: Span) -> Type {
        self.mention_call(receiver, method, at);
        self.result(receiver, method)
    }

    fn mention_call(&mut self, receiver: &Type, method: &str, at: Span) {
        if self.is_first_pass() {
            return;
        }
        let role = if receiver.is(Shape::Record) && is_writer(method) {
            Role::Claims { claim: Claim::Assignment, by: "" }
        } else if self.may_be_record(receiver, method) {
            Role::Call
        } else {
            Role::of_call_on(receiver)
        };
        self.mention(method, at, role, &Owner::of_methods(receiver));
    }

    /// `Order.latest` is only guessed to be a relation, and is none if it is asked for what no relation has.
    fn may_be_record(&self, receiver: &Type, method: &str) -> bool {
        let Type::Of(Shape::Relation, owners) = receiver else { return false };
        let is_of_relation = || method != "name" && self.declared_result(Shape::Relation, owners, method).is_some();
        owners.is_guessed() && self.interest.wants(method, Role::Call) && !is_of_relation()
    }

    /// A class with `delegate_missing_to` or `method_missing` may answer for any record.
    fn forwards(&self, class: &Node, method: &str) -> bool {
        let (Expr::Constant(name), Some(elsewhere)) = (&class.expr, self.around.elsewhere) else { return false };
        self.interest.wants(method, Role::Call) && elsewhere.forwards(name.trim_start_matches("::"), method)
    }

    fn is_in_class_named(&self, ending: &str) -> bool {
        self.nesting.last().is_some_and(|nest| nest.name.ends_with(ending))
    }

    /// A method that is called with no receiver.
    fn mention_own(&mut self, method: &str, at: Span) {
        let receiver = match &self.place.this {
            _ if self.is_first_pass() => return,
            Type::Unknown if self.members.result(method).is_some() => Type::Plain,
            Type::Unknown if self.is_in_class_named("Decorator") => self.place.wrapped.clone(),
            this => this.clone(),
        };
        self.mention_call(&receiver, method, at);
    }

    fn result_on_self(&self, method: &str) -> Type {
        let of_class = self.members.class_methods.get(method).filter(|_| self.place.this.is_query()).cloned();
        let own = if self.place.this.is_query() { of_class } else { self.members.result(method) };
        match (&self.place.this, own) {
            _ if matches!(method, "raise" | "fail") => Type::Nothing,
            // The model's own method takes the place of Rails'.
            (Type::Of(..), Some(own)) => own.or_else(|| self.result(&self.place.this, method).guessed()),
            (Type::Of(..), None) => self.result(&self.place.this, method),
            (_, own) if WRAPPED.contains(&method) => own.unwrap_or_default().or_else(|| self.place.wrapped.clone()),
            (_, own) => own.unwrap_or_else(|| self.inherited_result(method)).or_else(|| self.words.guess(method)),
        }
    }

    fn result(&self, receiver: &Type, method: &str) -> Type {
        let (shape, owners) = match receiver {
            Type::Of(shape, owners) => (*shape, owners),
            // `Current.user` is one, and `Github.user` is not.
            Type::Plain => return self.words.guess(method).doubted(),
            Type::Unknown | Type::Nothing => return self.words.guess(method),
        };
        let own = || self.result_of_own(shape, owners, method);
        match self.declared_result(shape, owners, method) {
            Some(related @ Type::Of(..)) if shape == Shape::Record && self.is_overridden(owners, method) => {
                own().or_else(|| related.guessed())
            }
            Some(declared) => declared,
            None => own().or_else(|| self.guessed_result(receiver, method)),
        }
    }

    fn is_overridden(&self, owners: &Owners, method: &str) -> bool {
        let (Some(elsewhere), [model]) = (self.around.elsewhere, &owners.models[..]) else { return false };
        elsewhere.definers(*model, method).iter().any(|members| members.methods.contains_key(method))
    }

    /// What a method gives that a model's file, or one of its concerns' or superclasses', defines.
    fn result_of_own(&self, shape: Shape, owners: &Owners, method: &str) -> Type {
        let (Some(elsewhere), [model]) = (self.around.elsewhere, &owners.models[..]) else { return Type::Unknown };
        let mut all = elsewhere.definers(*model, method).into_iter();
        let found = match shape {
            Shape::Class | Shape::Relation => all.find_map(|members| members.class_methods.get(method).cloned()),
            Shape::Record => all.find_map(|members| members.result(method)),
            Shape::Fields => None,
        };
        match found.unwrap_or_default() {
            // What is `self` in a concern or a superclass is this model here.
            Type::Of(given, of) if of.models.contains(model) => {
                Type::Of(given, owners.widened().no_surer_than(of.ground))
            }
            // A subclass may give something else.
            given if self.models.has_subclass(*model) => given.guessed(),
            given => given.given_by(owners),
        }
    }

    /// What Rails or a model's declarations say that a method gives.
    fn declared_result(&self, shape: Shape, owners: &Owners, method: &str) -> Option<Type> {
        let of = |shape| Type::Of(shape, owners.clone());
        let of_rails = || Method::of(shape, method).map(|method| method.result(shape, owners));
        match (shape, method) {
            (Shape::Class | Shape::Relation, _) => self
                .models
                .scoped(owners, method)
                .or_else(of_rails)
                .or_else(|| method.starts_with("find_by_").then(|| of(Shape::Record))),
            (Shape::Record, _) => (self.models.through(owners, method))
                .or_else(|| self.models.through(owners, derived::built_by(method)?))
                .or_else(of_rails)
                .or_else(|| {
                    owners.models.iter().any(|model| self.models.has_column(*model, method)).then_some(Type::Plain)
                }),
            (Shape::Fields, "object") => Some(of(Shape::Record)),
            (Shape::Fields, "permit" | "merge" | "slice" | "except" | "to_h") => Some(of(Shape::Fields)),
            (Shape::Fields, _) => None,
        }
    }

    /// A model's own class method most often gives a relation of it.
    fn guessed_result(&self, receiver: &Type, method: &str) -> Type {
        let of_same_model =
            || if receiver.is_query() { receiver.as_a(Shape::Relation).guessed() } else { Type::Unknown };
        self.words.guess(method).or_else(of_same_model)
    }

    pub(super) fn call(&mut self, call: &'a Call, span: Span) -> Type {
        self.note_definitions(call, span);
        let written = call.receiver.as_ref().filter(|own| !(matches!(own.expr, Expr::Itself) && self.place.is_in_body));
        let Some(written) = written else { return self.call_on_self(call, span) };
        let (method, earlier_mentions) = (&*call.method, self.mentions.len());
        let receiver = self.expression(written);
        let receiver = self.recognised(written, method, &receiver).unwrap_or(receiver);
        self.meet(&receiver);
        self.note_change_in_place(written, method, &receiver);
        // Jbuilder's methods are the keys that it writes.
        let of_method = match &receiver {
            _ if is_named(written, "json") => &Type::Plain,
            Type::Plain if self.forwards(written, method) => &Type::Unknown,
            other => other,
        };
        self.mention_call(of_method, method, Span { start: written.span.end.min(span.end), end: span.end });
        if receiver.is_query() && Method::of(Shape::Relation, method).is_some_and(|own| own.gives == Gives::Unsure) {
            self.withdraw_claims(earlier_mentions);
        }
        let result = self.result_by_arguments(call, &receiver).unwrap_or_else(|| self.result(&receiver, method));
        self.arguments_and_block(call, &receiver, result, span)
    }

    /// After `record.extend(Wizard)` or `query.joins!(…)`, a local has more than its model says.
    fn note_change_in_place(&mut self, written: &'a Node, method: &str, receiver: &Type) {
        let changes_query = || method.strip_suffix('!').and_then(|plain| Method::of(Shape::Relation, plain));
        let is_changed =
            method == "extend" || (receiver.is_query() && changes_query().is_some_and(|own| own.gives == Gives::Wider));
        if let (Expr::Name(name), true) = (&written.expr, is_changed)
            && self.local(name).is_some()
        {
            self.assign_local(name, receiver.guessed());
        }
    }

    /// What a query said before its `from` is of a subquery's columns.
    fn withdraw_claims(&mut self, from: usize) {
        for mention in &mut self.mentions[from..] {
            if matches!(mention.role, Role::Claims { .. }) {
                mention.role = Role::Word;
            }
        }
    }

    fn call_on_self(&mut self, call: &'a Call, span: Span) -> Type {
        // GraphQL's `description "…"` is no attribute, since that takes no argument.
        let is_macro = self.place.is_in_body && self.place.this == Type::Unknown && is_description(call);
        let result = if is_macro { Type::Unknown } else { self.call_without_arguments(&call.method, span) };
        if self.place.is_in_body && self.macro_call(call, span) {
            return Type::Unknown;
        }
        self.arguments_and_block(call, &self.place.this.clone(), result, span)
    }

    /// Nothing if the method's name alone tells what it gives.
    fn result_by_arguments(&self, call: &Call, receiver: &Type) -> Option<Type> {
        let first = &call.arguments.first()?.expr;
        match &*call.method {
            "require" | "[]" | "fetch" if is_named(call.receiver.as_ref()?, "params") => {
                let fields = self.parameters(first.text()?)?;
                // Those of a mailer or a service may be the records themselves.
                let is_of_request = &*call.method == "require" || self.is_in_class_named("Controller");
                Some(if is_of_request { fields } else { fields.as_a(Shape::Record) })
            }
            "[]" if receiver.is(Shape::Relation) => Some(receiver.as_a(Shape::Record).guessed()),
            // The others may be another model's.
            "+" | "|" | "concat" if receiver.is_query() => Some(receiver.as_a(Shape::Relation).doubted()),
            "first" | "last" | "take" | "sample" if receiver.is_query() => {
                Some(Type::Of(Shape::Relation, receiver.owners()?.widened()))
            }
            "try" | "try!" | "send" | "public_send" => Some(self.result(receiver, first.text()?)),
            _ => None,
        }
    }

    /// `params.require(:order)` and `params[:order]` are an order's fields, going by the name.
    pub(super) fn parameters(&self, key: &str) -> Option<Type> {
        let Type::Of(Shape::Record, owners) = self.words.meaning(key)? else { return None };
        Some(Type::Of(Shape::Fields, owners))
    }

    /// `result` is what the call gives, unless its block decides that.
    fn arguments_and_block(&mut self, call: &'a Call, receiver: &Type, result: Type, span: Span) -> Type {
        let subject = self.arguments(call, receiver, &result);
        let of_block = self.block_of(call, &Around { receiver, subject: &subject, result: &result }, span);
        match (&*call.method, of_block) {
            ("map" | "collect" | "filter_map", Type::Of(Shape::Record, owners))
            | ("flat_map", Type::Of(Shape::Record | Shape::Relation, owners)) => {
                Type::Of(Shape::Relation, owners.widened())
            }
            // With a block, it gives what the block does.
            ("unscoped", of_block) if call.block.is_some() => of_block,
            _ => result,
        }
    }
}
