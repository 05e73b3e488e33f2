//! Statements, literals, constants, variables and conditions.

use std::rc::Rc;
use std::sync::Arc;

use super::{Evaluator, Vocabulary};
use crate::ruby::inflector::demodulize;
use crate::ruby::namespaces::{Body, FullName};
use crate::ruby::tree::{self, Case, Definition, Expr, Jump, Logical, Node, Pair, When};
use crate::ruby::value::{Frame, Pairs, Range, Value};

impl<V: Vocabulary> Evaluator<'_, V> {
    pub(super) fn statements(&mut self, statements: &[Node], frame: &Frame) -> Value {
        let is_rescued = statements.iter().rev().take(2).any(|last| matches!(last.expr, Expr::Rescue(_)));
        self.rescues += usize::from(is_rescued);
        let last = self.each_in_turn(statements, frame);
        self.rescues -= usize::from(is_rescued);
        last
    }

    fn each_in_turn(&mut self, statements: &[Node], frame: &Frame) -> Value {
        let mut last = Value::Nil;
        for statement in statements {
            if self.flow.is_jumping() || self.steps_left == 0 {
                return Value::Unknown;
            }
            last = self.evaluate(statement, frame);
            V::after_statement(self, statement, &last, frame);
        }
        last
    }

    pub(crate) fn evaluate(&mut self, node: &Node, frame: &Frame) -> Value {
        let value = self.deeper(|ruby| ruby.expression(node, frame).unwrap_or_default());
        let weight = value.weight();
        self.steps_left = self.steps_left.saturating_sub(weight / 8);
        if weight > Value::HEAVIEST { Value::Unknown } else { value }
    }

    /// Nothing if its value is not known.
    fn expression(&mut self, node: &Node, frame: &Frame) -> Option<Value> {
        Some(match &node.expr {
            Expr::Nil => Value::Nil,
            Expr::Bool(flag) => Value::Bool(*flag),
            Expr::Integer(number) => Value::Integer(*number),
            Expr::Number(digits) => Value::Number(digits.clone()),
            Expr::Str(text) => Value::Str(text.clone()),
            Expr::Bytes(bytes) => Value::Bytes(bytes.clone()),
            Expr::Symbol(name) => Value::Symbol(name.clone()),
            Expr::Regex(regex) => Value::Regex(regex.clone()),
            Expr::Interpolated { parts, is_symbol } => self.interpolate(parts, *is_symbol, frame),
            Expr::Array(items) => Value::Array(self.list(items, frame)?),
            Expr::Hash(pairs) => Value::Hash(self.pairs(pairs, frame)),
            Expr::Range(range) => self.range(range, frame),
            Expr::Constant(written) => self.constant(written, frame),
            Expr::Itself => frame.this.clone(),
            Expr::FileName => self.send_to_self("__FILE__", node.span, frame),
            Expr::Name(name) => match self.locals.read(frame.locals, name, &self.flow) {
                Some(local) => local,
                None => self.send_to_self(name, node.span, frame),
            },
            // Instance variables are not kept, so `@x ||= value`, which only spares work, is its value.
            Expr::AssignInstanceVariable { value, .. } => self.evaluate(value, frame),
            Expr::Lambda(block) => self.lambda(block, node.span, frame),
            Expr::Call(call) => self.call(call, node.span, frame),
            Expr::Super(arguments) => self.call_super(arguments.as_deref(), node.span, frame)?,
            Expr::Yield(arguments) => {
                let arguments = self.arguments(arguments, frame);
                self.call_block(frame.activation.as_ref()?.block.as_ref()?, arguments, frame)
            }
            Expr::Update { target, operator, value } => self.update(target, operator, value, frame)?,
            _ => return self.statement(node, frame),
        })
    }

    /// The forms that assign, branch, jump or define.
    fn statement(&mut self, node: &Node, frame: &Frame) -> Option<Value> {
        match &node.expr {
            Expr::AssignLocal { name, value: written } => {
                let value = self.evaluate(written, frame);
                self.locals.assign(frame.locals, name, value.clone(), &self.flow);
                self.note_origin(name, Some(written), frame);
                return Some(value);
            }
            Expr::AssignEach { names, value } => {
                let values = spread(self.evaluate(value, frame), names.len());
                for (name, value) in names.iter().zip(values) {
                    self.locals.assign(frame.locals, name, value, &self.flow);
                    self.note_origin(name, None, frame);
                }
            }
            Expr::Logical { left, operator, right } => {
                let is_unset = V::TAKES_ENV_DEFAULTS && *operator == Logical::Or && reads_environment(left);
                let left = if is_unset { Value::Nil } else { self.evaluate(left, frame) };
                return Some(self.logical(left, *operator, right, frame));
            }
            Expr::If { condition, then, otherwise } => match self.evaluate(condition, frame).truth() {
                Some(true) => return Some(self.statements(then, frame)),
                Some(false) => return Some(self.statements(otherwise, frame)),
                None => self.either([&then[..], otherwise], frame),
            },
            Expr::Case(case) => return Some(self.case(case, frame)),
            Expr::Sequence(statements) => return Some(self.statements(statements, frame)),
            Expr::Jump { kind, value } => {
                let value = value.as_ref().map_or(Value::Nil, |value| self.evaluate(value, frame));
                let to = match kind {
                    Jump::Next => frame.next_to,
                    Jump::Break => frame.break_to,
                    Jump::Return => frame.return_to,
                };
                self.flow.jump(to, value);
            }
            Expr::Definition(definition) => self.enter(definition),
            // The methods of classes and modules are found in their bodies, and a constant is evaluated when it is used.
            Expr::Method(method) if !matches!(frame.this, Value::Module(_)) => {
                self.main_methods.insert(method, &frame.scope);
            }
            Expr::Rescue(_) if !V::RUNS_RESCUE => {}
            Expr::Rescue(statements) | Expr::Other(statements) => self.either([&statements[..]], frame),
            _ => {}
        }
        None
    }

    fn enter(&mut self, definition: &Arc<Definition>) {
        if let Some(scope) = self.namespaces.scope_inside(definition) {
            V::enter(self, &Body { definition: definition.clone(), scope });
        }
    }

    /// Runs each of some branches, of which it is not known which is taken.
    fn either<'b>(&mut self, branches: impl IntoIterator<Item = &'b [Node]>, frame: &Frame) {
        let choice = self.flow.label();
        for statements in branches {
            let branch = self.flow.enter_branch(Some(choice));
            self.statements(statements, frame);
            self.flow.leave_branch(branch);
        }
    }

    pub(super) fn logical(&mut self, left: Value, operator: Logical, right: &Node, frame: &Frame) -> Value {
        match (left.truth(), operator) {
            (Some(true), Logical::Or) | (Some(false), Logical::And) => left,
            (Some(_), _) => self.evaluate(right, frame),
            (None, _) => self.perhaps(|ruby| ruby.evaluate(right, frame)),
        }
    }

    fn case(&mut self, case: &Case, frame: &Frame) -> Value {
        let subject = case.subject.as_ref().map(|subject| self.evaluate(subject, frame));
        for (position, when) in case.branches.iter().enumerate() {
            match self.is_matched(subject.as_ref(), when, frame) {
                Some(true) => return self.statements(&when.body, frame),
                Some(false) => {}
                None => {
                    let rest = case.branches[position..].iter().map(|when| &when.body[..]);
                    self.either(rest.chain([&case.otherwise[..]]), frame);
                    return Value::Unknown;
                }
            }
        }
        self.statements(&case.otherwise, frame)
    }

    fn is_matched(&mut self, subject: Option<&Value>, when: &When, frame: &Frame) -> Option<bool> {
        for pattern in self.list(&when.patterns, frame)? {
            let matches = match (subject, &pattern) {
                (None, _) => pattern.truth()?,
                (Some(subject), Value::Module(class)) => super::scalars::is_a(subject, class)?,
                (_, Value::Regex(_) | Value::Proc(_)) => return None,
                (Some(subject), _) => super::scalars::equals(subject, &pattern)?,
            };
            if matches {
                return Some(true);
            }
        }
        Some(false)
    }

    fn interpolate(&mut self, parts: &[Node], is_symbol: bool, frame: &Frame) -> Value {
        let parts: Vec<Value> = parts.iter().map(|part| self.evaluate(part, frame)).collect();
        match parts.iter().map(Value::to_s).collect::<Option<String>>() {
            Some(text) if is_symbol => Value::Symbol(text.into()),
            Some(text) => Value::Str(text.into()),
            None => V::partly_known(parts),
        }
    }

    fn range(&mut self, range: &tree::Range, frame: &Frame) -> Value {
        let mut end = |end: &Option<Node>| end.as_ref().map_or(Value::Nil, |end| self.evaluate(end, frame));
        Value::Range(Rc::new(Range { low: end(&range.low), high: end(&range.high), is_exclusive: range.is_exclusive }))
    }

    /// Arguments or items, with their splats spread. Nothing if it is not known how many there are.
    pub(crate) fn list(&mut self, nodes: &[Node], frame: &Frame) -> Option<Vec<Value>> {
        let mut values = Vec::with_capacity(nodes.len());
        for node in nodes {
            match &node.expr {
                Expr::Splat(inner) => values.extend(super::arrays::wrapped(self.evaluate(inner, frame))?),
                _ => values.push(self.evaluate(node, frame)),
            }
        }
        Some(values)
    }

    fn pairs(&mut self, written: &[Pair], frame: &Frame) -> Pairs {
        let mut pairs = Pairs::default();
        for Pair { key, value } in written {
            match (key.as_ref().map(|key| self.evaluate(key, frame)), self.evaluate(value, frame)) {
                (Some(key), value) => _ = pairs.insert(key, value),
                (None, Value::Hash(others)) => pairs.extend(others),
                (None, Value::Nil) => {}
                (None, _) => pairs.extend(Pairs::unknown()),
            }
        }
        pairs
    }

    pub(super) fn constant_name(&mut self, written: &str, frame: &Frame) -> Option<FullName> {
        match (written.strip_prefix("self::"), &frame.this) {
            (Some(path), Value::Module(this)) => self.namespaces.member(this.clone(), path),
            (Some(_), _) => None,
            (None, _) => self.namespaces.resolve(written, &frame.scope),
        }
    }

    pub(super) fn constant(&mut self, written: &str, frame: &Frame) -> Value {
        match self.constant_name(written, frame) {
            Some(name) => self.value_of_constant(name),
            None => foreign_constant(written.trim_start_matches("::")),
        }
    }

    pub(super) fn value_of_constant(&mut self, name: FullName) -> Value {
        if let Some(known) = self.constants.get(&name) {
            return known.clone();
        }
        let Some(constant) = self.namespaces.constant(&name) else { return Value::Module(name) };
        let Some(node) = constant.value else { return Value::Unknown };
        // While it is being computed it is unknown, which ends a cycle.
        self.constants.insert(name.clone(), Value::Unknown);
        let this = constant.scope.owner().cloned().map_or(Value::Main, Value::Module);
        let (frame, outer_flow) = (self.frame(this, constant.scope), self.flow.set_aside());
        let value = self.evaluate(&node, &frame);
        self.flow.restore(outer_flow);
        self.constants.insert(name, value.clone());
        value
    }
}

/// A constant of Ruby or of a gem. A class is still good for its name.
fn foreign_constant(name: &str) -> Value {
    match name {
        "Float::INFINITY" | "BigDecimal::INFINITY" => Value::Number("Infinity".into()),
        "Float::NAN" | "BigDecimal::NAN" => Value::Number("NaN".into()),
        _ if name == "ENV" || demodulize(name).contains(char::is_lowercase) => Value::Module(name.into()),
        _ => Value::Unknown,
    }
}

/// `ENV["NAME"]`, perhaps with `.presence`.
fn reads_environment(node: &Node) -> bool {
    node.expr.call().is_some_and(|call| match &*call.method {
        "presence" => call.receiver.as_ref().is_some_and(reads_environment),
        method => method == "[]" && call.receiver_constant() == Some("ENV"),
    })
}

/// A value as so many variables take it: `a, b = value`.
pub(super) fn spread(value: Value, count: usize) -> Vec<Value> {
    let filler = if value.is_known() { Value::Nil } else { Value::Unknown };
    let mut values = if let Value::Array(items) = value { items } else { vec![value] };
    values.resize(count, filler);
    values
}
