//! Ruby as plain data: the few forms that dumps, models and settings are written in.

use std::sync::{Arc, OnceLock};

#[derive(Debug)]
pub(crate) struct Node {
    pub expr: Expr,
    pub line: u32,
}

#[derive(Debug)]
pub(crate) enum Expr {
    Nil,
    Bool(bool),
    /// In decimal digits, however many.
    Integer(String),
    Float(String),
    Str(String),
    /// A string that is not UTF-8.
    Bytes(Vec<u8>),
    Symbol(String),
    Interpolated {
        parts: Vec<Node>,
        symbol: bool,
    },
    /// With its slashes and flags.
    Regex(String),
    Array(Vec<Node>),
    /// A `**splat` has no key.
    Hash(Vec<(Option<Node>, Node)>),
    Splat(Box<Node>),
    Range {
        ends: Box<[Option<Node>; 2]>,
        exclusive: bool,
    },
    /// As written: `User`, `::Shop::Order`.
    Constant(String),
    Itself,
    /// `value` is the body when that is one string.
    Lambda {
        text: Box<str>,
        value: Option<Box<str>>,
    },
    /// Also a local variable, an operator, an index (`[]`) and an attribute's assignment (`name=`).
    Call(Box<Call>),
    /// To a constant or a local variable.
    Assign {
        name: Box<str>,
        value: Arc<Node>,
    },
    If {
        condition: Box<Node>,
        branches: Box<[Vec<Node>; 2]>,
    },
    Sequence(Vec<Node>),
    Return(Option<Box<Node>>),
    Definition(Arc<Definition>),
    /// `class << self`.
    Singleton(Vec<Node>),
    Method(Arc<Method>),
    /// Anything else, with the statements inside it.
    Other(Vec<Node>),
}

#[derive(Debug, Default)]
pub(crate) struct Call {
    pub receiver: Option<Node>,
    pub method: String,
    /// Keyword arguments are one hash at the end.
    pub arguments: Vec<Node>,
    pub block: Option<Arc<Block>>,
}

#[derive(Debug, Default)]
pub(crate) struct Block {
    pub parameters: Vec<Parameter>,
    pub body: Vec<Node>,
    pub last_line: u32,
}

#[derive(Debug)]
pub(crate) struct Parameter {
    pub kind: ParameterKind,
    pub name: String,
    pub default: Option<Node>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum ParameterKind {
    Positional,
    Rest,
    Keyword,
    KeywordRest,
    Other,
}

/// A class or a module.
#[derive(Debug)]
pub(crate) struct Definition {
    pub name: String,
    pub is_class: bool,
    pub superclass: Option<Node>,
    pub body: Vec<Node>,
    pub line: u32,
}

#[derive(Debug)]
pub(crate) struct Method {
    pub name: String,
    /// `def self.name`.
    pub singleton: bool,
    pub(super) line: u32,
    /// Empty for a class's instance method, which no class body can call.
    pub(super) source: Box<str>,
    pub(super) code: OnceLock<Option<Arc<Block>>>,
}

impl Method {
    /// Few methods are ever needed, so each is read when it first is.
    pub(crate) fn code(&self) -> Option<Arc<Block>> {
        let read =
            || super::lower::method(&super::tree(&self.source, &[]).ok()?, &self.source, self.line).map(Arc::new);
        self.code.get_or_init(read).clone()
    }
}

impl Expr {
    /// A string's or a symbol's.
    pub(crate) fn text(&self) -> Option<&str> {
        match self {
            Self::Str(text) | Self::Symbol(text) => Some(text),
            _ => None,
        }
    }

    /// Of one string or symbol, or of an array of them.
    pub(crate) fn texts(&self) -> Option<Vec<String>> {
        match self {
            Self::Array(items) => items.iter().map(|item| item.expr.text().map(Into::into)).collect(),
            one => Some(vec![one.text()?.into()]),
        }
    }

    pub(crate) fn call(&self) -> Option<&Call> {
        if let Self::Call(call) = self { Some(call) } else { None }
    }

    /// The value of a hash's key.
    pub(crate) fn get(&self, key: &str) -> Option<&Self> {
        let Self::Hash(pairs) = self else { return None };
        pairs.iter().rfind(|(found, _)| found.as_ref().and_then(|k| k.expr.text()) == Some(key)).map(|(_, v)| &v.expr)
    }

    /// The lists of statements directly inside it.
    pub(crate) fn bodies(&self) -> [&[Node]; 2] {
        match self {
            Self::Call(call) => [call.block.as_ref().map_or(&[], |block| &block.body), &[]],
            Self::If { branches, .. } => [&branches[0], &branches[1]],
            Self::Sequence(body) | Self::Singleton(body) | Self::Other(body) => [body, &[]],
            Self::Definition(definition) => [&definition.body, &[]],
            _ => [&[], &[]],
        }
    }
}

impl Node {
    /// Visits the calls among `statements` at every depth, in the order written.
    pub(crate) fn each_call<'a>(statements: &'a [Self], visit: &mut impl FnMut(&'a Call, u32)) {
        for statement in statements {
            if let Expr::Call(call) = &statement.expr {
                visit(call, statement.line);
            }
            for body in statement.expr.bodies() {
                Self::each_call(body, visit);
            }
        }
    }
}

impl Call {
    /// The arguments before the keywords, and the keywords.
    pub(crate) fn split(&self) -> (&[Node], Option<&Expr>) {
        match self.arguments.split_last() {
            Some((Node { expr: options @ Expr::Hash(_), .. }, positional)) => (positional, Some(options)),
            _ => (&self.arguments, None),
        }
    }

    /// The name of the variable or method that it is called on.
    pub(crate) fn receiver_name(&self) -> Option<&str> {
        match &self.receiver.as_ref()?.expr {
            Expr::Call(call) => Some(&call.method),
            Expr::Constant(name) => Some(name.trim_start_matches("::")),
            _ => None,
        }
    }
}
