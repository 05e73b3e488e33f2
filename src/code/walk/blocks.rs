//! What a block is given, and what `self` is in it.

use super::state::Walk;
use crate::code::methods::Method;
use crate::code::types::{Shape, Type};
use crate::ruby::tree::{Block, BlockArgument, Call, Expr, ParameterKind, Span};

/// These run their block with another `self`.
const CHANGING_SELF: [&str; 7] =
    ["with_options", "instance_eval", "instance_exec", "class_eval", "class_exec", "define_method", "new"];

/// The types around a call that has a block.
pub(super) struct Around<'t> {
    pub receiver: &'t Type,
    /// Its first argument, or its `model:`.
    pub subject: &'t Type,
    pub result: &'t Type,
}

impl<'a> Walk<'a> {
    /// `given` are the types of its first parameters.
    pub(super) fn block(&mut self, block: &'a Block, given: &[Type], at: Span) -> Type {
        let outer = self.locals.len();
        for (position, parameter) in block.parameters.iter().enumerate() {
            self.statements(parameter.default.as_slice());
            let (names, held) = match &parameter.kind {
                ParameterKind::Destructured(names) => (&names[..], None),
                ParameterKind::Positional => (std::slice::from_ref(&parameter.name), given.get(position)),
                _ => (std::slice::from_ref(&parameter.name), None),
            };
            for name in names {
                self.mention_local(name, at);
                self.locals.push((name, held.cloned().unwrap_or_default()));
            }
        }
        let result = self.statements(&block.body);
        self.locals.truncate(outer);
        result
    }

    /// Gives what the block gives.
    pub(super) fn block_of(&mut self, call: &'a Call, around: &Around, at: Span) -> Type {
        let Some(block) = &call.block else { return Type::Unknown };
        let given = self.given_to_block(call, around);
        let after_arguments = call.arguments.last().or(call.receiver.as_ref()).map_or(at.start, |last| last.span.end);
        let at = Span { start: after_arguments.min(at.end), end: at.end };
        match block {
            BlockArgument::Written(block)
                if CHANGING_SELF.contains(&&*call.method) && !around.result.is(Shape::Record) =>
            {
                self.with_self(self.place.this.guessed(), |walk| walk.block(block, &given, at))
            }
            BlockArgument::Written(block) => self.block(block, &given, at),
            BlockArgument::Passed(passed) => match &passed.expr {
                Expr::Symbol(method) => self.call_by_name(given.first().unwrap_or(&Type::Unknown), method, passed.span),
                _ => self.expression(passed).guessed(),
            },
        }
    }

    fn given_to_block(&self, call: &Call, Around { receiver, subject, result }: &Around) -> Vec<Type> {
        let method = &*call.method;
        let is_form = method.ends_with("form_for") || method.ends_with("form_with");
        match method {
            "tap" | "then" => vec![(*receiver).clone()],
            _ if is_form => vec![self.form_for(call, subject)],
            _ if method.ends_with("fields_for") => vec![self.nested_form(receiver, call, subject)],
            "in_batches" | "find_in_batches" | "each_slice" if receiver.is_query() => {
                vec![receiver.as_a(Shape::Relation)]
            }
            "inject" | "reduce" if receiver.is_query() => vec![Type::Unknown, receiver.as_a(Shape::Record)],
            _ if receiver.is_query() && Method::of(Shape::Relation, method).is_some() => {
                vec![receiver.as_a(Shape::Record)]
            }
            _ if receiver.is_query() => vec![receiver.as_a(Shape::Record).guessed()],
            // `build_author do |author|`.
            _ if receiver.is(Shape::Record) && result.is(Shape::Record) => vec![(*result).clone()],
            // `json.array! orders do |order|`.
            _ if subject.is(Shape::Relation) => vec![subject.as_a(Shape::Record).guessed()],
            _ => Vec::new(),
        }
    }

    /// For a record, or as in `form_for :order` for a name.
    fn form_for(&self, call: &Call, record: &Type) -> Type {
        let name = call.keyword("scope").or(call.arguments.first().map(|first| &first.expr)).and_then(Expr::text);
        name.map_or_else(|| record.clone(), |name| self.words.guess(name)).as_a(Shape::Fields)
    }

    fn nested_form(&self, form: &Type, call: &Call, record: &Type) -> Type {
        let name = call.arguments.first().and_then(|name| name.expr.text());
        let association = form.owners().zip(name).and_then(|(owners, name)| self.models.through(owners, name));
        association.map_or_else(|| self.form_for(call, record), |related| related.as_a(Shape::Fields))
    }
}
