//! Turns a syntax tree into [`Node`]s, with one cursor and without entering methods.

mod kinds;
mod literals;

use std::sync::{Arc, OnceLock};

use tree_sitter::{Node as Syntax, Tree, TreeCursor};

use super::{Block, Call, Definition, Expr, Method, Node, Parameter, ParameterKind, Program};
use crate::error::{Result, bail};
use crate::limits::NESTING;
use crate::text::narrow;
use kinds::Kind;

pub(super) fn program(tree: &Tree, source: &str, first_line: u32, irrelevant: fn(&str) -> bool) -> Result<Program> {
    let mut lowering = Lowering::new(tree, source, first_line, irrelevant);
    let statements = lowering.children();
    if let Some(line) = lowering.too_deep {
        bail!("nests deeper than the limit of {NESTING} at line {line}");
    }
    Ok(Program { statements, error: first_error(tree).map(|node| lowering.line(node)) })
}

/// The parameters and body of the method that is all of `source`.
pub(super) fn method(tree: &Tree, source: &str, first_line: u32) -> Option<Block> {
    let mut lowering = Lowering::new(tree, source, first_line, |_| false);
    let block = lowering.cursor.goto_first_child().then(|| lowering.block())?;
    (lowering.too_deep.is_none() && !tree.root_node().has_error()).then_some(block)
}

fn first_error(tree: &Tree) -> Option<Syntax<'_>> {
    let mut node = Some(tree.root_node()).filter(Syntax::has_error)?;
    let mut cursor = tree.walk();
    for _ in 0..NESTING {
        let Some(inner) = node.children(&mut cursor).find(Syntax::has_error) else { break };
        node = inner;
    }
    Some(node)
}

/// Each method reads the node under the cursor, and leaves the cursor there.
struct Lowering<'a> {
    source: &'a str,
    cursor: TreeCursor<'a>,
    first_line: u32,
    irrelevant: fn(&str) -> bool,
    depth: usize,
    too_deep: Option<u32>,
    /// Where the last heredoc ended; the next one of its line starts there.
    heredoc_end: usize,
    /// Directly in a class, where `def` defines what only its records can call.
    in_class: bool,
}

impl<'a> Lowering<'a> {
    fn new(tree: &'a Tree, source: &'a str, first_line: u32, irrelevant: fn(&str) -> bool) -> Self {
        let cursor = tree.walk();
        Self { source, cursor, first_line, irrelevant, depth: 0, too_deep: None, heredoc_end: 0, in_class: false }
    }

    fn text(&self, node: Syntax) -> &'a str {
        self.source.get(node.byte_range()).unwrap_or_default()
    }

    fn line(&self, node: Syntax) -> u32 {
        self.first_line + narrow(node.start_position().row)
    }

    /// Visits every child, punctuation included.
    fn each_token(&mut self, mut visit: impl FnMut(&mut Self, Syntax<'a>, Kind)) {
        if self.depth >= 2 * NESTING {
            self.too_deep = self.too_deep.or(Some(self.line(self.cursor.node())));
        } else if self.cursor.goto_first_child() {
            self.depth += 1;
            loop {
                let node = self.cursor.node();
                visit(self, node, Kind::of(node));
                if !self.cursor.goto_next_sibling() {
                    break;
                }
            }
            self.depth -= 1;
            self.cursor.goto_parent();
        }
    }

    fn each_child(&mut self, mut visit: impl FnMut(&mut Self, Syntax<'a>, Kind)) {
        self.each_token(|this, node, kind| {
            if kind != Kind::Skip {
                visit(this, node, kind);
            }
        });
    }

    fn children(&mut self) -> Vec<Node> {
        let mut nodes = Vec::new();
        self.each_child(|this, node, kind| nodes.push(this.node(node, kind)));
        nodes
    }

    /// The statements of a body, which may be one bare expression.
    fn body(&mut self, node: Syntax<'a>, kind: Kind) -> Vec<Node> {
        if kind == Kind::Sequence { self.children() } else { vec![self.node(node, kind)] }
    }

    fn node(&mut self, node: Syntax<'a>, kind: Kind) -> Node {
        Node { line: self.line(node), expr: self.expr(node, kind).unwrap_or(Expr::Other(Vec::new())) }
    }

    fn expr(&mut self, node: Syntax<'a>, kind: Kind) -> Option<Expr> {
        Some(match kind {
            Kind::Identifier => operation(None, self.text(node), Vec::new()),
            Kind::Constant => Expr::Constant(self.text(node).into()),
            Kind::Call => self.call(node),
            Kind::Lambda => self.lambda(node),
            Kind::Splat => Expr::Splat(self.children().pop()?.into()),
            Kind::Index => {
                let mut operands = self.children().into_iter();
                operation(operands.next(), "[]", operands.collect())
            }
            Kind::Binary | Kind::Unary | Kind::Range | Kind::Assignment => self.operator(kind)?,
            Kind::If | Kind::Unless => self.conditional(kind)?,
            Kind::Sequence => match self.children() {
                mut one if one.len() == 1 => one.pop()?.expr,
                many => Expr::Sequence(many),
            },
            Kind::Return => {
                let mut value = None;
                self.each_child(|this, _, _| value = this.arguments().pop());
                Expr::Return(value.map(Box::new))
            }
            Kind::Class | Kind::Module | Kind::SingletonClass => self.definition(node, kind),
            Kind::Method | Kind::SingletonMethod => {
                let singleton = kind == Kind::SingletonMethod;
                let source = if self.in_class && !singleton { "" } else { self.text(node) };
                let name = self.text(node.child_by_field_name("name")?).into();
                let line = self.line(node);
                Expr::Method(Arc::new(Method { name, singleton, line, source: source.into(), code: OnceLock::new() }))
            }
            Kind::Other => Expr::Other(self.children()),
            _ => self.literal(node, kind)?,
        })
    }

    fn call(&mut self, whole: Syntax<'a>) -> Expr {
        let mut call = Call::default();
        let mut skipped = false;
        self.each_token(|this, node, kind| match kind {
            _ if skipped => {}
            Kind::Skip => {
                // What came before a dot was the receiver, and not the method.
                if call.receiver.is_none() && !call.method.is_empty() && !node.is_extra() {
                    let (name, line) = (std::mem::take(&mut call.method), this.line(whole));
                    let is_constant = name.starts_with(char::is_uppercase) || name.starts_with("::");
                    let expr = if is_constant { Expr::Constant(name) } else { operation(None, &name, Vec::new()) };
                    call.receiver = Some(Node { expr, line });
                }
            }
            Kind::Arguments | Kind::Block if call.receiver.is_none() && (this.irrelevant)(&call.method) => {
                skipped = true;
            }
            Kind::Arguments => call.arguments = this.arguments(),
            Kind::Block => {
                let in_class = std::mem::take(&mut this.in_class);
                call.block = Some(Arc::new(this.block()));
                this.in_class = in_class;
            }
            Kind::Identifier | Kind::Constant => call.method = this.text(node).into(),
            _ if call.receiver.is_none() => call.receiver = Some(this.node(node, kind)),
            _ => call.method = this.text(node).into(),
        });
        if let (None, "lambda" | "proc", Some(block)) = (&call.receiver, &*call.method, &call.block) {
            return Expr::Lambda { text: self.text(whole).into(), value: only_string(&block.body) };
        }
        Expr::Call(Box::new(call))
    }

    fn lambda(&mut self, node: Syntax<'a>) -> Expr {
        let text = self.text(node);
        let mut value = None;
        // Most lambdas are scopes, of which only the text is kept.
        if text.split_once(['{', 'o']).is_some_and(|(_, body)| body.trim_start().starts_with(['"', '\'', '%', '<'])) {
            self.each_child(|this, _, kind| value = only_string(&this.block().body).filter(|_| kind == Kind::Block));
        }
        Expr::Lambda { text: text.into(), value }
    }

    /// Also the items of an array and the pairs of a hash. Pairs in a row become one hash.
    fn arguments(&mut self) -> Vec<Node> {
        let mut arguments: Vec<Node> = Vec::new();
        let mut in_pairs = false;
        self.each_child(|this, node, kind| {
            if !matches!(kind, Kind::Pair | Kind::HashSplat) {
                in_pairs = false;
                let symbol = this.text(node).strip_prefix("&:").filter(|_| kind == Kind::BlockArgument);
                match symbol {
                    Some(name) => arguments.push(Node { expr: Expr::Symbol(name.into()), line: this.line(node) }),
                    None if kind == Kind::BlockArgument => {}
                    None => arguments.push(this.node(node, kind)),
                }
                return;
            }
            let pair = this.pair(node, kind);
            match arguments.last_mut() {
                Some(Node { expr: Expr::Hash(pairs), .. }) if in_pairs => pairs.push(pair),
                _ => arguments.push(Node { expr: Expr::Hash(vec![pair]), line: this.line(node) }),
            }
            in_pairs = true;
        });
        arguments
    }

    fn pair(&mut self, node: Syntax<'a>, kind: Kind) -> (Option<Node>, Node) {
        let (mut first, mut second) = (None, None);
        self.each_child(|this, node, kind| {
            let slot = if first.is_none() { &mut first } else { &mut second };
            *slot = Some(this.node(node, kind));
        });
        let (key, value) = if kind == Kind::Pair { (first, second) } else { (None, first) };
        // `name:` alone stands for `name: name`.
        let value = value.unwrap_or_else(|| {
            let name = key.as_ref().and_then(|key| key.expr.text());
            let expr = name.map_or(Expr::Other(Vec::new()), |name| operation(None, name, Vec::new()));
            Node { expr, line: self.line(node) }
        });
        (key, value)
    }

    /// A block, or a method's parameters and body.
    fn block(&mut self) -> Block {
        let last_line = self.first_line + narrow(self.cursor.node().end_position().row);
        let mut block = Block { last_line, ..Block::default() };
        self.each_child(|this, node, kind| match kind {
            Kind::Parameters => this.each_child(|this, node, _| block.parameters.push(this.parameter(node))),
            _ if matches!(this.cursor.field_name(), Some("name" | "object")) => {}
            _ => block.body.append(&mut this.body(node, kind)),
        });
        block
    }

    fn parameter(&mut self, node: Syntax<'a>) -> Parameter {
        let kind = match node.kind() {
            "identifier" | "optional_parameter" => ParameterKind::Positional,
            "splat_parameter" => ParameterKind::Rest,
            "keyword_parameter" => ParameterKind::Keyword,
            "hash_splat_parameter" => ParameterKind::KeywordRest,
            _ => ParameterKind::Other,
        };
        let name = self.text(node.child_by_field_name("name").unwrap_or(node)).into();
        Parameter { kind, name, default: self.children().into_iter().nth(1) }
    }

    fn operator(&mut self, kind: Kind) -> Option<Expr> {
        let (mut sign, mut operands) = ("", [None, None]);
        self.each_token(|this, node, kind| match kind {
            Kind::Skip if !node.is_extra() && sign.is_empty() => sign = this.text(node),
            Kind::Skip => {}
            _ => operands[usize::from(!sign.is_empty())] = Some(this.node(node, kind)),
        });
        if kind == Kind::Range {
            return Some(Expr::Range { ends: operands.into(), exclusive: sign == "..." });
        }
        let [left, right] = operands;
        let right = right?;
        Some(match (left, sign, right.expr) {
            (None, "-", Expr::Integer(digits)) => Expr::Integer(format!("-{digits}")),
            (None, "-", Expr::Float(digits)) => Expr::Float(format!("-{digits}")),
            (None, _, expr) => operation(Some(Node { expr, ..right }), sign, Vec::new()),
            (Some(left), _, expr) if kind == Kind::Assignment => assignment(left, sign, Node { expr, ..right })?,
            (left, _, expr) => operation(left, sign, vec![Node { expr, ..right }]),
        })
    }

    fn conditional(&mut self, kind: Kind) -> Option<Expr> {
        let (mut condition, mut branches) = (None, [Vec::new(), Vec::new()]);
        self.each_child(|this, node, child| match this.cursor.field_name() {
            Some("condition") => condition = Some(this.node(node, child)),
            field => {
                let otherwise = (field == Some("alternative")) != (kind == Kind::Unless);
                branches[usize::from(otherwise)] = this.body(node, child);
            }
        });
        Some(Expr::If { condition: condition?.into(), branches: branches.into() })
    }

    fn definition(&mut self, node: Syntax<'a>, kind: Kind) -> Expr {
        let (is_class, line) = (kind == Kind::Class, self.line(node));
        let mut definition = Definition { name: String::new(), is_class, superclass: None, body: Vec::new(), line };
        let outer = std::mem::replace(&mut self.in_class, is_class);
        self.each_child(|this, node, kind| match kind {
            Kind::Superclass => definition.superclass = this.children().pop(),
            _ if definition.name.is_empty() => definition.name = this.text(node).into(),
            _ => definition.body.append(&mut this.body(node, kind)),
        });
        self.in_class = outer;
        match kind {
            Kind::SingletonClass if definition.name == "self" => Expr::Singleton(definition.body),
            Kind::SingletonClass => Expr::Other(Vec::new()),
            _ => Expr::Definition(Arc::new(definition)),
        }
    }
}

fn operation(receiver: Option<Node>, method: &str, arguments: Vec<Node>) -> Expr {
    Expr::Call(Box::new(Call { receiver, method: method.into(), arguments, block: None }))
}

/// `a += b` becomes `a = a + b`, and `x.name = b` a call of `name=`. On an attribute the sign stays: `name+=`.
fn assignment(target: Node, sign: &str, value: Node) -> Option<Expr> {
    let line = target.line;
    match target.expr {
        Expr::Constant(name) => Some(Expr::Assign { name: name.into(), value: value.into() }),
        Expr::Call(mut call) if call.receiver.is_some() => {
            call.method += sign;
            call.arguments.push(value);
            Some(Expr::Call(call))
        }
        Expr::Call(variable) => {
            let name = variable.method.as_str().into();
            let value = match sign.strip_suffix('=')? {
                "" => value,
                sign => {
                    Node { expr: operation(Some(Node { expr: Expr::Call(variable), line }), sign, vec![value]), line }
                }
            };
            Some(Expr::Assign { name, value: value.into() })
        }
        _ => Some(Expr::Other(vec![value])),
    }
}

fn only_string(body: &[Node]) -> Option<Box<str>> {
    if let [Node { expr: Expr::Str(text), .. }] = body { Some(text.as_str().into()) } else { None }
}
