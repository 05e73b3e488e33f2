//! Turns tree-sitter's tree into [`Node`]s, with one cursor.

use std::sync::Arc;

use tree_sitter::{Node as Syntax, Tree, TreeCursor};

use super::kinds::Kind;
use super::offsets::Offsets;
use crate::limits::NESTING;
use crate::ruby::tree::{Block, BlockArgument, Call, Expr, Node, Pair, Parameter, ParameterKind, Range, Span};

/// What the innermost block has been seen to hold.
#[derive(Default)]
struct Findings<'a> {
    /// `it` or `_1`.
    implicit_parameter: Option<&'a str>,
    has_jump: bool,
}

/// Each method reads the node under the cursor, and leaves the cursor there.
pub(super) struct Lowering<'a> {
    pub source: &'a str,
    offsets: &'a Offsets,
    cursor: TreeCursor<'a>,
    depth: usize,
    pub too_deep: Option<Syntax<'a>>,
    /// Where the last heredoc ended; the next one of its line starts there.
    pub heredoc_end: usize,
    findings: Findings<'a>,
}

fn operation(receiver: Node, method: &str, arguments: Vec<Node>) -> Expr {
    Expr::Call(Box::new(Call { receiver: Some(receiver), method: method.into(), arguments, ..Call::default() }))
}

impl<'a> Lowering<'a> {
    pub(super) fn new(tree: &'a Tree, source: &'a str, offsets: &'a Offsets) -> Self {
        Self {
            source,
            offsets,
            cursor: tree.walk(),
            depth: 0,
            too_deep: None,
            heredoc_end: 0,
            findings: Findings::default(),
        }
    }

    pub(super) fn text(&self, syntax: Syntax) -> &'a str {
        self.source.get(syntax.byte_range()).unwrap_or_default()
    }

    pub(super) fn span(&self, syntax: Syntax) -> Span {
        self.offsets.span(syntax.start_byte(), syntax.end_byte())
    }

    /// Visits every child, punctuation included.
    fn each_token(&mut self, mut visit: impl FnMut(&mut Self, Syntax<'a>, Kind)) {
        // A call has its arguments in a list of their own, so one level of Ruby is two of this tree.
        if self.depth >= 2 * NESTING {
            self.too_deep = self.too_deep.or(Some(self.cursor.node()));
        } else if self.cursor.goto_first_child() {
            self.depth += 1;
            loop {
                let syntax = self.cursor.node();
                visit(self, syntax, Kind::of(syntax));
                if !self.cursor.goto_next_sibling() {
                    break;
                }
            }
            self.depth -= 1;
            self.cursor.goto_parent();
        }
    }

    pub(super) fn each_child(&mut self, mut visit: impl FnMut(&mut Self, Syntax<'a>, Kind)) {
        self.each_token(|this, syntax, kind| {
            if kind != Kind::Skip {
                visit(this, syntax, kind);
            }
        });
    }

    pub(super) fn children(&mut self) -> Vec<Node> {
        let mut nodes = Vec::new();
        self.each_child(|this, syntax, kind| nodes.push(this.node(syntax, kind)));
        nodes
    }

    fn node(&mut self, syntax: Syntax<'a>, kind: Kind) -> Node {
        Node { span: self.span(syntax), expr: self.expr(syntax, kind).unwrap_or(Expr::Other(Vec::new())) }
    }

    fn expr(&mut self, syntax: Syntax<'a>, kind: Kind) -> Option<Expr> {
        Some(match kind {
            Kind::Identifier => self.name(self.text(syntax)),
            Kind::Constant => Expr::Constant(self.text(syntax).into()),
            Kind::Call => self.call(),
            Kind::Lambda => self.lambda()?,
            Kind::Splat => Expr::Splat(self.children().pop()?.into()),
            Kind::Index => {
                let mut operands = self.arguments().into_iter();
                operation(operands.next()?, "[]", operands.collect())
            }
            Kind::Operation | Kind::Range | Kind::Assignment => self.operator(kind),
            Kind::Sequence => Expr::Sequence(self.children()),
            Kind::Update => {
                // What `+=` and the like make of their target is not followed.
                let target = self.children().into_iter().next()?;
                let unknown = Node { expr: Expr::Other(Vec::new()), span: target.span };
                assignment(target, unknown)
            }
            Kind::Jump => {
                self.findings.has_jump = true;
                return None;
            }
            Kind::Method => return None,
            Kind::Other => Expr::Other(self.children()),
            _ => self.literal(syntax, kind)?,
        })
    }

    fn name(&mut self, name: &'a str) -> Expr {
        if matches!(name, "it" | "_1") {
            self.findings.implicit_parameter = Some(name);
        }
        Expr::Name(name.into())
    }

    fn call(&mut self) -> Expr {
        let mut call = Call::default();
        // Whether it is the method or the receiver shows only by what follows it.
        let mut last: Option<(Syntax, Option<Node>)> = None;
        self.each_token(|this, syntax, kind| match kind {
            Kind::Skip if syntax.is_extra() => {}
            Kind::Skip => {
                call.skips_nil = this.text(syntax) == "&.";
                call.receiver = last.take().map(|(name, node)| node.unwrap_or_else(|| this.node(name, Kind::of(name))));
            }
            Kind::Arguments => call.arguments = this.arguments(),
            Kind::Block => call.block = Some(BlockArgument::Written(this.block())),
            Kind::Identifier | Kind::Constant => last = Some((syntax, None)),
            _ => last = Some((syntax, Some(this.node(syntax, kind)))),
        });
        call.method = last.map_or("call", |(method, _)| self.text(method)).into();
        Expr::Call(Box::new(call))
    }

    /// One with parameters is no part of a dump.
    fn lambda(&mut self) -> Option<Expr> {
        let (mut block, mut has_parameters) = (None, false);
        self.each_child(|this, syntax, kind| match kind {
            Kind::Block => block = Some(this.block()),
            _ => has_parameters |= syntax.named_child_count() > 0,
        });
        block.filter(|_| !has_parameters).map(Expr::Lambda)
    }

    /// Also the items of an array and the pairs of a hash. Pairs in a row become one hash.
    pub(super) fn arguments(&mut self) -> Vec<Node> {
        let (mut arguments, mut is_in_pairs) = (Vec::new(), false);
        self.each_child(|this, syntax, kind| {
            let is_pair = matches!(kind, Kind::Pair | Kind::HashSplat);
            match arguments.last_mut() {
                Some(Node { expr: Expr::Hash(pairs), span }) if is_pair && is_in_pairs => {
                    span.end = this.span(syntax).end;
                    pairs.push(this.pair(syntax, kind));
                }
                _ if is_pair => {
                    arguments.push(Node { expr: Expr::Hash(vec![this.pair(syntax, kind)]), span: this.span(syntax) });
                }
                _ => arguments.push(this.node(syntax, kind)),
            }
            is_in_pairs = is_pair;
        });
        arguments
    }

    fn pair(&mut self, syntax: Syntax<'a>, kind: Kind) -> Pair {
        let (mut key, mut value) = (None, None);
        self.each_child(|this, inner, inner_kind| {
            let slot = if kind == Kind::Pair && key.is_none() { &mut key } else { &mut value };
            *slot = Some(this.node(inner, inner_kind));
        });
        // `name:` alone stands for `name: name`.
        let implied = key.as_ref().and_then(|key| key.expr.text()).filter(|_| value.is_none());
        let implied = implied.map_or(Expr::Other(Vec::new()), |name| Expr::Name(name.into()));
        Pair { key, value: value.unwrap_or(Node { expr: implied, span: self.span(syntax) }) }
    }

    fn block(&mut self) -> Arc<Block> {
        let (mut block, outer) = (Block::default(), std::mem::take(&mut self.findings));
        let (parameter, mut is_plain) =
            (|name: &str| Parameter { kind: ParameterKind::Positional, name: name.into(), default: None }, true);
        self.each_child(|this, syntax, kind| match kind {
            Kind::Parameters => this.each_child(|this, name, kind| {
                is_plain &= kind == Kind::Identifier;
                block.parameters.push(parameter(this.text(name)));
            }),
            Kind::Sequence => block.body.append(&mut this.children()),
            _ => block.body.push(this.node(syntax, kind)),
        });
        let findings = std::mem::replace(&mut self.findings, outer);
        block.parameters.extend(findings.implicit_parameter.filter(|_| block.parameters.is_empty()).map(parameter));
        // Conditions are not read here, so any of a block that has a `next` or the like may be skipped.
        if let Some(span) = block.body.first().map(|first| first.span).filter(|_| findings.has_jump || !is_plain) {
            block.body = vec![Node { expr: Expr::Other(std::mem::take(&mut block.body)), span }];
        }
        Arc::new(block)
    }

    fn operator(&mut self, kind: Kind) -> Expr {
        let (mut sign, mut left, mut right) = ("", None, None);
        self.each_token(|this, syntax, kind| match kind {
            Kind::Skip if !syntax.is_extra() && sign.is_empty() => sign = this.text(syntax),
            Kind::Skip => {}
            _ if sign.is_empty() => left = Some(this.node(syntax, kind)),
            _ => right = Some(this.node(syntax, kind)),
        });
        match (kind, left, sign, right) {
            (Kind::Range, low, _, high) => Expr::Range(Box::new(Range { low, high, is_exclusive: sign == "..." })),
            (Kind::Assignment, Some(target), _, Some(value)) => assignment(target, value),
            (_, None, "-", Some(operand)) => negated(operand),
            (_, Some(left), "+" | "-" | "*" | "<<", Some(right)) => operation(left, sign, vec![right]),
            (_, left, _, right) => Expr::Other(left.into_iter().chain(right).collect()),
        }
    }
}

fn negated(operand: Node) -> Expr {
    match &operand.expr {
        Expr::Integer(number) => Expr::Integer(-number),
        Expr::Number(digits) if digits.contains(['.', 'e', 'E']) => Expr::float(&format!("-{digits}")),
        Expr::Number(digits) => Expr::integer(&format!("-{digits}")),
        _ => operation(operand, "-@", Vec::new()),
    }
}

fn assignment(target: Node, value: Node) -> Expr {
    match target.expr {
        Expr::Name(name) => Expr::AssignLocal { name, value: value.into() },
        Expr::Constant(name) => Expr::AssignConstant { name, value: value.into() },
        Expr::Call(mut call) => {
            call.method = format!("{}=", call.method).into();
            call.arguments.push(value);
            Expr::Call(call)
        }
        _ => Expr::Other(vec![value]),
    }
}
