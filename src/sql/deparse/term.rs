//! A part of an expression, written out, and when it needs parentheses.

use super::{Deparser, Parentheses};

pub(super) const BOOLEAN: &str = "boolean";
pub(super) const INTEGER: &str = "integer";
pub(super) const INTERVAL: &str = "interval";
pub(super) const NUMERIC: &str = "numeric";
pub(super) const TEXT: &str = "text";
pub(super) const VARCHAR: &str = "character varying";

/// How loosely a term holds together, from the loosest.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) enum Shape {
    /// `= ANY (…)`
    Quantified,
    Or,
    And,
    Not,
    Operation,
    Sum,
    Product,
    /// A name, a literal, a call or a cast.
    Whole,
}

#[derive(Clone, PartialEq)]
pub(super) enum Typing {
    Known(String),
    /// A string literal, which takes the type that its place asks for.
    Open(String),
    Unknown,
}

#[derive(Clone)]
pub(super) struct Term {
    /// With no parentheses around it.
    pub text: String,
    pub shape: Shape,
    pub typing: Typing,
}

impl Typing {
    pub(super) fn of(name: &str) -> Self {
        Self::Known(name.into())
    }
}

impl Term {
    pub(super) fn whole(text: String, typing: Typing) -> Self {
        Self { text, shape: Shape::Whole, typing }
    }

    pub(super) fn condition(text: String, shape: Shape) -> Self {
        Self { text, shape, typing: Typing::of(BOOLEAN) }
    }

    pub(super) fn type_name(&self) -> Option<&str> {
        let Typing::Known(name) = &self.typing else { return None };
        Some(name)
    }

    pub(super) fn is_open(&self) -> bool {
        matches!(self.typing, Typing::Open(_))
    }
}

impl Deparser<'_> {
    /// A term inside another, where only shapes from `bare_from` on can do without parentheses.
    pub(super) fn inside(&self, term: &Term, bare_from: Shape) -> String {
        let bare_from = if self.parentheses == Parentheses::All { Shape::Whole } else { bare_from };
        if term.shape >= bare_from { term.text.clone() } else { format!("({})", term.text) }
    }

    /// A term between commas or keywords.
    pub(super) fn alone(&self, term: &Term) -> Option<String> {
        (!term.is_open()).then(|| self.inside(term, Shape::Quantified))
    }
}
