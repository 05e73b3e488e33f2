//! Turns Prism's tree into ours. This file has the walk, the control flow and the definitions.

use std::borrow::Cow;
use std::sync::{Arc, OnceLock};

use ruby_prism::{ArgumentsNode, ConstantId, Location, Node as Syntax, NodeList, StatementsNode};

use crate::limits::NESTING;
use crate::ruby::tree::{Case, Definition, Expr, Jump, Logical, Method, Node, Side, Span, When};
use crate::text::narrow;

/// A level of calls or classes is up to two of the tree.
const DEEPEST: usize = 2 * NESTING;

/// How much of a file gets a tree.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Reach {
    /// What the evaluator can run. A method gets its tree when it is first called.
    Runnable,
    /// Also every method, and every expression inside what our tree has no form for.
    Everything,
}

pub(super) struct Lowering {
    reach: Reach,
    /// Where the parsed text starts in its file.
    offset: u32,
    depth: usize,
    /// Where the nesting first passed the limit.
    pub too_deep: Option<u32>,
}

/// The check alone is several times as quick as a lossy conversion that changes nothing.
fn text(bytes: &[u8]) -> Cow<'_, str> {
    str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Cow::Borrowed)
}

pub(super) fn name(id: &ConstantId) -> Box<str> {
    text(id.as_slice()).into()
}

pub(super) fn written(syntax: &Syntax) -> Box<str> {
    let location = syntax.location();
    text(&location.as_slice()[..length(&location) as usize]).into()
}

/// In a file with a syntax error, Prism may end a node before its start, and give that as a length that wraps round.
fn length(location: &Location) -> u32 {
    let length = narrow(location.as_slice().len());
    if location.start().checked_add(length).is_some() { length } else { 0 }
}

impl Lowering {
    pub(super) fn new(offset: u32, reach: Reach) -> Self {
        Self { reach, offset, depth: 0, too_deep: None }
    }

    pub(super) fn span(&self, location: &Location) -> Span {
        Span { start: self.offset + location.start(), end: self.offset + location.start() + length(location) }
    }

    pub(super) fn node(&mut self, syntax: &Syntax) -> Node {
        let span = self.span(&syntax.location());
        if self.depth >= DEEPEST {
            self.too_deep.get_or_insert(span.start);
            return Node { expr: Expr::Other(Vec::new()), span };
        }
        self.depth += 1;
        let expr = self.expr(syntax).unwrap_or_else(|| self.without_form(syntax));
        self.depth -= 1;
        Node { expr, span }
    }

    fn without_form(&mut self, syntax: &Syntax) -> Expr {
        match self.reach {
            Reach::Runnable => Expr::Other(Vec::new()),
            Reach::Everything => self.target(syntax).unwrap_or_else(|| self.parts(syntax)),
        }
    }

    pub(super) fn boxed(&mut self, syntax: &Syntax) -> Box<Node> {
        Box::new(self.node(syntax))
    }

    pub(super) fn nodes(&mut self, list: &NodeList) -> Vec<Node> {
        // Prism's iterator does not tell its length, and trees are most of our memory.
        let mut nodes = Vec::with_capacity(list.len());
        nodes.extend(list.iter().map(|syntax| self.node(&syntax)));
        nodes
    }

    fn statements(&mut self, statements: Option<StatementsNode>) -> Vec<Node> {
        statements.map(|statements| self.nodes(&statements.body())).unwrap_or_default()
    }

    /// The statements of a file, a class, a block or a branch.
    pub(super) fn body(&mut self, body: Option<Syntax>) -> Vec<Node> {
        let Some(body) = body else { return Vec::new() };
        let statements = match body {
            Syntax::ProgramNode { .. } => body.as_program_node().map(|program| program.statements()),
            Syntax::ElseNode { .. } => body.as_else_node().and_then(|branch| branch.statements()),
            Syntax::StatementsNode { .. } => body.as_statements_node(),
            Syntax::BeginNode { .. } => return self.begin(&body).unwrap_or_default(),
            _ => return vec![self.node(&body)],
        };
        self.statements(statements)
    }

    /// Nothing for what our tree has no form for.
    fn expr(&mut self, syntax: &Syntax) -> Option<Expr> {
        Some(match syntax {
            Syntax::CallNode { .. } => self.call(&syntax.as_call_node()?),
            Syntax::LocalVariableReadNode { .. } => Expr::Name(name(&syntax.as_local_variable_read_node()?.name())),
            Syntax::ItLocalVariableReadNode { .. } => Expr::Name("it".into()),
            Syntax::InstanceVariableReadNode { .. } => Expr::InstanceVariable(written(syntax)[1..].into()),
            Syntax::ConstantReadNode { .. } => Expr::Constant(name(&syntax.as_constant_read_node()?.name())),
            Syntax::ConstantPathNode { .. } => Expr::Constant(constant_path(syntax)?),
            Syntax::LambdaNode { .. } => {
                let lambda = syntax.as_lambda_node()?;
                Expr::Lambda(Arc::new(self.block(lambda.parameters(), lambda.body())))
            }
            Syntax::ForwardingSuperNode { .. } => Expr::Super(None),
            Syntax::SuperNode { .. } => Expr::Super(Some(self.arguments(syntax.as_super_node()?.arguments()))),
            Syntax::YieldNode { .. } => Expr::Yield(self.arguments(syntax.as_yield_node()?.arguments())),
            Syntax::DefNode { .. } => self.method(syntax)?,
            Syntax::ClassNode { .. } | Syntax::ModuleNode { .. } | Syntax::SingletonClassNode { .. } => {
                self.definition(syntax)?
            }
            _ => return self.literal(syntax).or_else(|| self.control(syntax)).or_else(|| self.assignment(syntax)),
        })
    }

    fn control(&mut self, syntax: &Syntax) -> Option<Expr> {
        Some(match syntax {
            Syntax::IfNode { .. } => {
                let branch = syntax.as_if_node()?;
                let (then, otherwise) = (self.statements(branch.statements()), self.body(branch.subsequent()));
                Expr::If { condition: self.boxed(&branch.predicate()), then, otherwise }
            }
            Syntax::UnlessNode { .. } => {
                let branch = syntax.as_unless_node()?;
                let then = self.statements(branch.else_clause().and_then(|clause| clause.statements()));
                Expr::If {
                    condition: self.boxed(&branch.predicate()),
                    then,
                    otherwise: self.statements(branch.statements()),
                }
            }
            Syntax::AndNode { .. } => {
                let both = syntax.as_and_node()?;
                Expr::Logical {
                    left: self.boxed(&both.left()),
                    operator: Logical::And,
                    right: self.boxed(&both.right()),
                }
            }
            Syntax::OrNode { .. } => {
                let both = syntax.as_or_node()?;
                Expr::Logical {
                    left: self.boxed(&both.left()),
                    operator: Logical::Or,
                    right: self.boxed(&both.right()),
                }
            }
            Syntax::ForNode { .. } if let Some(each) = self.for_loop(syntax) => each,
            Syntax::CaseNode { .. } => self.case(syntax)?,
            Syntax::ParenthesesNode { .. } => sequence(self.body(syntax.as_parentheses_node()?.body())),
            Syntax::BeginNode { .. } => sequence(self.begin(syntax)?),
            Syntax::EmbeddedStatementsNode { .. } => {
                sequence(self.statements(syntax.as_embedded_statements_node()?.statements()))
            }
            Syntax::ReturnNode { .. } => self.jump(Jump::Return, syntax.as_return_node()?.arguments()),
            Syntax::NextNode { .. } => self.jump(Jump::Next, syntax.as_next_node()?.arguments()),
            Syntax::BreakNode { .. } => self.jump(Jump::Break, syntax.as_break_node()?.arguments()),
            Syntax::RescueNode { .. } => {
                let rescue = syntax.as_rescue_node()?;
                let variable = rescue.reference().filter(|_| self.reach == Reach::Everything);
                let mut statements: Vec<Node> = variable.iter().map(|variable| self.node(variable)).collect();
                statements.extend(self.statements(rescue.statements()));
                statements.extend(rescue.subsequent().map(|next| self.node(&next.as_node())));
                Expr::Rescue(statements)
            }
            Syntax::RescueModifierNode { .. } => {
                let rescue = syntax.as_rescue_modifier_node()?;
                let handler = self.node(&rescue.rescue_expression());
                let handler = Node { span: handler.span, expr: Expr::Rescue(vec![handler]) };
                Expr::Sequence(vec![self.node(&rescue.expression()), handler])
            }
            _ if self.reach == Reach::Everything => return None,
            _ => return self.statements_that_may_run(syntax).map(Expr::Other),
        })
    }

    fn statements_that_may_run(&mut self, syntax: &Syntax) -> Option<Vec<Node>> {
        let statements = match syntax {
            Syntax::WhileNode { .. } => syntax.as_while_node()?.statements(),
            Syntax::UntilNode { .. } => syntax.as_until_node()?.statements(),
            Syntax::ForNode { .. } => syntax.as_for_node()?.statements(),
            Syntax::InNode { .. } => syntax.as_in_node()?.statements(),
            Syntax::CaseMatchNode { .. } => {
                let case = syntax.as_case_match_node()?;
                let mut branches = self.nodes(&case.conditions());
                branches.extend(self.statements(case.else_clause().and_then(|clause| clause.statements())));
                return Some(branches);
            }
            _ => return None,
        };
        Some(self.statements(statements))
    }

    fn begin(&mut self, syntax: &Syntax) -> Option<Vec<Node>> {
        let begin = syntax.as_begin_node()?;
        let mut statements = self.statements(begin.statements());
        statements.extend(self.statements(begin.else_clause().and_then(|clause| clause.statements())));
        statements.extend(begin.rescue_clause().map(|rescue| self.node(&rescue.as_node())));
        // What `ensure` gives is not the value of the whole.
        if let Some(ensure) = begin.ensure_clause() {
            let span = self.span(&ensure.location());
            statements.push(Node { expr: Expr::Other(self.statements(ensure.statements())), span });
        }
        Some(statements)
    }

    fn case(&mut self, syntax: &Syntax) -> Option<Expr> {
        let case = syntax.as_case_node()?;
        let subject = case.predicate().map(|subject| self.node(&subject));
        let mut branches = Vec::new();
        for when in case.conditions().iter().filter_map(|branch| branch.as_when_node()) {
            branches.push(When { patterns: self.nodes(&when.conditions()), body: self.statements(when.statements()) });
        }
        let otherwise = self.statements(case.else_clause().and_then(|clause| clause.statements()));
        Some(Expr::Case(Box::new(Case { subject, branches, otherwise })))
    }

    fn jump(&mut self, kind: Jump, arguments: Option<ArgumentsNode>) -> Expr {
        let mut values = self.arguments(arguments);
        let value = match &values[..] {
            [first, .., last] => {
                let span = Span { start: first.span.start, end: last.span.end };
                Some(Node { expr: Expr::Array(values), span })
            }
            _ => values.pop(),
        };
        Expr::Jump { kind, value: value.map(Box::new) }
    }

    fn method(&mut self, syntax: &Syntax) -> Option<Expr> {
        let method = syntax.as_def_node()?;
        let side = if method.receiver().is_some() { Side::Singleton } else { Side::Instance };
        let span = self.span(&method.location());
        let code = OnceLock::new();
        if self.reach == Reach::Everything {
            code.get_or_init(|| Some(self.block(method.parameters().map(|list| list.as_node()), method.body())));
        }
        Some(Expr::Method(Arc::new(Method { name: text(method.name().as_slice()).into(), side, span, code })))
    }

    fn definition(&mut self, syntax: &Syntax) -> Option<Expr> {
        if let Some(singleton) = syntax.as_singleton_class_node() {
            singleton.expression().as_self_node()?;
            return Some(Expr::Singleton(self.body(singleton.body())));
        }
        let (path, superclass, body) = match syntax.as_class_node() {
            Some(class) => (class.constant_path(), class.superclass(), class.body()),
            None => syntax.as_module_node().map(|module| (module.constant_path(), None, module.body()))?,
        };
        Some(Expr::Definition(Arc::new(Definition {
            name: constant_path(&path)?,
            is_class: matches!(syntax, Syntax::ClassNode { .. }),
            superclass: superclass.map(|superclass| self.node(&superclass)),
            body: self.body(body),
            span: self.span(&syntax.location()),
        })))
    }
}

fn sequence(mut statements: Vec<Node>) -> Expr {
    match statements.len() {
        1 => statements.remove(0).expr,
        _ => Expr::Sequence(statements),
    }
}

/// `A`, `::A::B` or `self::A`. Nothing if a part of it is computed.
pub(super) fn constant_path(syntax: &Syntax) -> Option<Box<str>> {
    let text: String = written(syntax).split_whitespace().collect();
    let path = text.strip_prefix("self::").or(text.strip_prefix("::")).unwrap_or(&text);
    let is_constant = |part: &str| part.starts_with(char::is_uppercase) && part.chars().all(crate::text::is_word_char);
    path.split("::").all(is_constant).then(|| text.into())
}
