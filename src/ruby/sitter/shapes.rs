//! Parses lines that differ only in their strings once, since a dump's thousands of lines have few shapes.
//!
//! The shape of `t.text "bio", null: false` is `t.text "", null: false`. Its tree must show one call with nothing but
//! literals, and an empty string for each pair of quotes. A line's own tree is then that one, with its strings put back.

use std::sync::{Arc, Mutex, PoisonError};

use rustc_hash::FxHashMap;

use super::offsets::Offsets;
use super::parser::{self, Part};
use crate::ruby::tree::{Call, Expr, Node, Pair, Span};

/// One that is no longer cannot nest past the limit.
const LONGEST_SHAPE: usize = 160;

/// Nothing for a shape that is not one statement by itself.
#[derive(Default)]
pub(super) struct Shapes(Mutex<FxHashMap<String, Option<Arc<Node>>>>);

/// Why a line has to be parsed where it stands.
pub(super) enum Misfit {
    NotPlain,
    NotAStatement,
}

impl Shapes {
    /// The statement that a line would be by itself. It has no indentation, and starts at that byte of its file.
    pub(super) fn statement(&self, text: &str, start: usize) -> Result<Node, Misfit> {
        let (shape, mut line) = Line::split(text, start).ok_or(Misfit::NotPlain)?;
        let tree = self.tree(shape).ok_or(Misfit::NotAStatement)?;
        line.call(&tree).filter(|_| line.strings.next().is_none()).ok_or(Misfit::NotPlain)
    }

    fn tree(&self, shape: String) -> Option<Arc<Node>> {
        let known = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(tree) = known().get(&shape) {
            return tree.clone();
        }
        let tree = parse(&shape).map(Arc::new);
        known().insert(shape, tree.clone());
        tree
    }
}

fn parse(shape: &str) -> Option<Node> {
    let Part { statements, error: None } = parser::parse(shape, &Offsets::default(), 1).ok()? else { return None };
    let [only] = <[Node; 1]>::try_from(statements).ok()?;
    (only.span.start == 0 && only.span.end as usize == shape.len()).then_some(only)
}

/// What stood between two quotes.
struct Quoted<'a> {
    /// Of the first quote, in the shape.
    at: usize,
    contents: &'a str,
}

/// What a line has besides its shape.
struct Line<'a> {
    offsets: Offsets,
    /// Those that have not been put back yet.
    strings: std::vec::IntoIter<Quoted<'a>>,
}

impl<'a> Line<'a> {
    /// Nothing if a string may hold an escape or code, which its contents would then decide.
    fn split(text: &'a str, start: usize) -> Option<(String, Self)> {
        if memchr::memchr2(b'\\', b'#', text.as_bytes()).is_some() {
            return None;
        }
        let (mut shape, mut strings) = (String::with_capacity(LONGEST_SHAPE), Vec::new());
        let (mut offsets, mut read) = (Offsets::starting_at(start), 0);
        let mut quotes = memchr::memchr_iter(b'"', text.as_bytes());
        while let Some(opening) = quotes.next() {
            let closing = quotes.next()?;
            let contents = &text[opening + 1..closing];
            shape += &text[read..=opening];
            strings.push(Quoted { at: shape.len() - 1, contents });
            offsets.leave_out(shape.len(), contents.len());
            read = closing;
        }
        shape += &text[read..];
        let is_plain = !strings.is_empty() && shape.len() <= LONGEST_SHAPE;
        is_plain.then(|| (shape, Self { offsets, strings: strings.into_iter() }))
    }

    fn placed(&self, expr: Expr, in_shape: Span) -> Node {
        Node { expr, span: self.offsets.span(in_shape.start as usize, in_shape.end as usize) }
    }

    fn call(&mut self, node: &Node) -> Option<Node> {
        let Expr::Call(call) = &node.expr else { return None };
        let Call { receiver, method, arguments, block: None, skips_nil } = &**call else { return None };
        let receiver = match receiver {
            None => None,
            Some(Node { expr: Expr::Name(name), span }) => Some(self.placed(Expr::Name(name.clone()), *span)),
            Some(_) => return None,
        };
        let arguments = self.literals(arguments)?;
        let call = Call { receiver, method: method.clone(), arguments, block: None, skips_nil: *skips_nil };
        Some(self.placed(Expr::Call(Box::new(call)), node.span))
    }

    fn literals(&mut self, nodes: &[Node]) -> Option<Vec<Node>> {
        let mut literals = Vec::with_capacity(nodes.len());
        for node in nodes {
            literals.push(self.literal(node)?);
        }
        Some(literals)
    }

    /// Nothing for anything else, which might go on in the next line: `name:`, `1..`, a heredoc.
    fn literal(&mut self, node: &Node) -> Option<Node> {
        let expr = match &node.expr {
            Expr::Nil => Expr::Nil,
            Expr::Bool(flag) => Expr::Bool(*flag),
            Expr::Integer(number) => Expr::Integer(*number),
            Expr::Number(digits) => Expr::Number(digits.clone()),
            Expr::Symbol(name) => Expr::Symbol(name.clone()),
            Expr::Str(text) if text.is_empty() => self.string(node.span)?,
            Expr::Array(items) => Expr::Array(self.literals(items)?),
            Expr::Hash(pairs) => Expr::Hash(self.pairs(pairs)?),
            _ => return None,
        };
        Some(self.placed(expr, node.span))
    }

    fn pairs(&mut self, written: &[Pair]) -> Option<Vec<Pair>> {
        let mut pairs = Vec::with_capacity(written.len());
        for Pair { key, value } in written {
            pairs.push(Pair { key: Some(self.literal(key.as_ref()?)?), value: self.literal(value)? });
        }
        Some(pairs)
    }

    /// The next string, if its two quotes are all that the tree has at this span.
    fn string(&mut self, span: Span) -> Option<Expr> {
        let Quoted { at, contents } = self.strings.next()?;
        (span.start as usize == at && span.end as usize == at + 2).then(|| Expr::Str(contents.into()))
    }
}
