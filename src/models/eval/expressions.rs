//! Statements, literals, constants, variables and conditions.

use std::rc::Rc;

use super::{Evaluator, Frame};
use crate::models::value::{Pairs, Value, merge};
use crate::ruby::{Expr, Node};

impl Evaluator<'_> {
    pub(super) fn statements(&mut self, statements: &[Node], frame: &mut Frame) -> Value {
        let mut last = Value::Nil;
        for statement in statements {
            if frame.returned.is_some() {
                break;
            }
            last = self.eval(statement, frame);
        }
        last
    }

    pub(super) fn eval(&mut self, node: &Node, frame: &mut Frame) -> Value {
        let value = self.deeper(|this| this.expression(node, frame).unwrap_or_default().bounded());
        self.fuel = self.fuel.saturating_sub(value.weight() / 8);
        value
    }

    fn expression(&mut self, node: &Node, frame: &mut Frame) -> Option<Value> {
        Some(match &node.expr {
            Expr::Nil => Value::Nil,
            Expr::Bool(flag) => Value::Bool(*flag),
            Expr::Integer(digits) => Value::Integer(digits.parse().ok()?),
            Expr::Str(text) => Value::string(text),
            Expr::Symbol(name) => Value::Symbol(name.as_str().into()),
            Expr::Interpolated { parts, symbol } => {
                let text = parts.iter().map(|part| self.eval(part, frame).text()).collect::<Option<String>>()?;
                if *symbol { Value::Symbol(text.into()) } else { Value::Str(text.into()) }
            }
            Expr::Array(items) => Value::Array(self.list(items, frame)?),
            Expr::Hash(pairs) => Value::Hash(self.pairs(pairs, frame)),
            Expr::Range { ends, exclusive } => {
                match [ends[0].as_ref()?, ends[1].as_ref()?].map(|end| self.eval(end, frame)) {
                    [Value::Integer(low), Value::Integer(high)] if high.abs_diff(low) < 1000 => {
                        Value::Array((low..=high).filter(|n| !exclusive || *n != high).map(Value::Integer).collect())
                    }
                    _ => return None,
                }
            }
            Expr::Constant(written) => self.constant(written, frame),
            Expr::Itself => Value::Module(frame.this.clone()),
            Expr::Lambda { text, .. } => Value::Lambda((**text).into()),
            Expr::Call(call) => self.call(call, node.line, frame),
            // A constant is evaluated when it is used.
            Expr::Assign { name, .. } if name.starts_with(char::is_uppercase) => return None,
            Expr::Assign { name, value } => {
                let value = self.eval(value, frame);
                frame.assign(name, value.clone());
                value
            }
            Expr::If { condition, branches } => match self.eval(condition, frame).truth() {
                Some(holds) => self.statements(&branches[usize::from(!holds)], frame),
                None => branches.iter().fold(Value::Unknown, |_, branch| self.perhaps(branch, frame)),
            },
            Expr::Sequence(statements) => self.statements(statements, frame),
            Expr::Return(value) => {
                frame.returned = Some(value.as_ref().map_or(Value::Nil, |value| self.eval(value, frame)));
                return None;
            }
            Expr::Other(statements) => self.perhaps(statements, frame),
            _ => return None,
        })
    }

    /// Runs statements that may or may not run in the app.
    pub(super) fn perhaps(&mut self, statements: &[Node], frame: &mut Frame) -> Value {
        let conditional = std::mem::replace(&mut frame.conditional, true);
        self.statements(statements, frame);
        frame.may_have_returned |= frame.returned.take().is_some();
        frame.conditional = conditional || frame.may_have_returned;
        Value::Unknown
    }

    /// Arguments or items, with their splats spread. Nothing if it is not known how many there are.
    pub(super) fn list(&mut self, nodes: &[Node], frame: &mut Frame) -> Option<Vec<Value>> {
        let mut values = Vec::with_capacity(nodes.len());
        for node in nodes {
            let Expr::Splat(inner) = &node.expr else {
                values.push(self.eval(node, frame));
                continue;
            };
            match self.eval(inner, frame) {
                Value::Array(items) => values.extend(items),
                Value::Unknown => return None,
                Value::Nil => {}
                one => values.push(one),
            }
        }
        Some(values)
    }

    fn pairs(&mut self, written: &[(Option<Node>, Node)], frame: &mut Frame) -> Pairs {
        let mut pairs = Vec::with_capacity(written.len());
        for (key, value) in written {
            match (key.as_ref().map(|key| self.eval(key, frame)), self.eval(value, frame)) {
                (Some(key), value) => merge(&mut pairs, [(key, value)]),
                (None, Value::Hash(others)) => merge(&mut pairs, others),
                (None, Value::Nil) => {}
                (None, _) => merge(&mut pairs, [(Value::Unknown, Value::Unknown)]),
            }
        }
        pairs
    }

    pub(super) fn constant_name(&mut self, written: &str, frame: &Frame) -> Option<Rc<str>> {
        match written.strip_prefix("self::") {
            Some(path) => self.registry.member(frame.this.clone(), path),
            None => self.registry.resolve(written, &frame.scope),
        }
    }

    fn constant(&mut self, written: &str, frame: &Frame) -> Value {
        let Some(name) = self.constant_name(written, frame) else {
            // A class of a gem is still good for its name.
            let is_class = crate::models::associations::demodulize(written).contains(char::is_lowercase);
            return if is_class { Value::Module(written.trim_start_matches("::").into()) } else { Value::Unknown };
        };
        let Some((node, scope)) = self.registry.constant(&name) else { return Value::Module(name) };
        if let Some(known) = self.constants.get(&name) {
            return known.clone();
        }
        // While it is being computed it is unknown, which ends a cycle.
        self.constants.insert(name.clone(), Value::Unknown);
        let this = scope.inside.as_ref().map(|(owner, _)| owner.clone()).unwrap_or_default();
        let value = self.eval(&node, &mut Frame::new(this, scope, false));
        self.constants.insert(name, value.clone());
        value
    }
}

impl Frame {
    pub(super) fn assign(&mut self, name: &str, value: Value) {
        let conditional = self.conditional;
        match self.local(name) {
            Some(known) if conditional && *known != value => *known = Value::Unknown,
            Some(known) => *known = value,
            None => self.locals.push((name.into(), value)),
        }
    }
}
