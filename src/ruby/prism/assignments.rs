//! Assignments, with and without an operator.

use std::sync::Arc;

use ruby_prism::{ArgumentsNode, ConstantId, Node as Syntax};

use super::calls::plain_targets;
use super::lowering::{Lowering, constant_path, name};
use crate::ruby::tree::{Call, Expr, Logical, Node, Operator};

const OR: Operator = Operator::Logical(Logical::Or);
const AND: Operator = Operator::Logical(Logical::And);

fn method(operator: &ConstantId) -> Operator {
    Operator::Method(name(operator))
}

/// The parts of `target OPERATOR= value`.
struct Update<'a> {
    target: Expr,
    operator: Operator,
    value: Syntax<'a>,
}

impl Lowering {
    pub(super) fn assignment(&mut self, syntax: &Syntax) -> Option<Expr> {
        Some(match syntax {
            Syntax::LocalVariableWriteNode { .. } => {
                let write = syntax.as_local_variable_write_node()?;
                Expr::AssignLocal { name: name(&write.name()), value: self.boxed(&write.value()) }
            }
            Syntax::ConstantWriteNode { .. } => {
                let write = syntax.as_constant_write_node()?;
                self.constant(name(&write.name()), &write.value())
            }
            Syntax::ConstantOrWriteNode { .. } => {
                let write = syntax.as_constant_or_write_node()?;
                self.constant(name(&write.name()), &write.value())
            }
            Syntax::ConstantPathWriteNode { .. } => {
                let write = syntax.as_constant_path_write_node()?;
                self.constant(constant_path(&write.target().as_node())?, &write.value())
            }
            Syntax::MultiWriteNode { .. } => {
                let write = syntax.as_multi_write_node()?;
                let (names, span) = (plain_targets(write.lefts().iter())?, self.span(&syntax.location()));
                let splat = write.rest().and_then(|rest| rest.as_splat_node()?.expression());
                let later = plain_targets(splat.into_iter().chain(write.rights().iter()))?;
                let leading = Expr::AssignEach { names, value: self.boxed(&write.value()) };
                if later.is_empty() {
                    return Some(leading);
                }
                // What a splat and the names after it take is not followed.
                let unknown = Box::new(Node { expr: Expr::Other(Vec::new()), span });
                let later = Expr::AssignEach { names: later, value: unknown };
                Expr::Sequence(vec![Node { expr: leading, span }, Node { expr: later, span }])
            }
            Syntax::InstanceVariableOrWriteNode { .. } => {
                let write = syntax.as_instance_variable_or_write_node()?;
                self.instance_variable(&write.name(), &write.value())
            }
            Syntax::InstanceVariableWriteNode { .. } => {
                let write = syntax.as_instance_variable_write_node()?;
                self.instance_variable(&write.name(), &write.value())
            }
            _ => {
                let Update { target, operator, value } = self.update(syntax)?;
                let target = Box::new(Node { expr: target, span: self.span(&syntax.location()) });
                Expr::Update { target, operator, value: self.boxed(&value) }
            }
        })
    }

    fn instance_variable(&mut self, written: &ConstantId, value: &Syntax) -> Expr {
        Expr::AssignInstanceVariable { name: name(written)[1..].into(), value: self.boxed(value) }
    }

    fn constant(&mut self, name: Box<str>, value: &Syntax) -> Expr {
        Expr::AssignConstant { name, value: Arc::new(self.node(value)) }
    }

    fn update<'a>(&mut self, syntax: &Syntax<'a>) -> Option<Update<'a>> {
        let (target, operator, value) = match syntax {
            Syntax::LocalVariableOperatorWriteNode { .. } => {
                let write = syntax.as_local_variable_operator_write_node()?;
                (Expr::Name(name(&write.name())), method(&write.binary_operator()), write.value())
            }
            Syntax::LocalVariableOrWriteNode { .. } => {
                let write = syntax.as_local_variable_or_write_node()?;
                (Expr::Name(name(&write.name())), OR, write.value())
            }
            Syntax::LocalVariableAndWriteNode { .. } => {
                let write = syntax.as_local_variable_and_write_node()?;
                (Expr::Name(name(&write.name())), AND, write.value())
            }
            Syntax::ConstantOperatorWriteNode { .. } => {
                let write = syntax.as_constant_operator_write_node()?;
                (Expr::Constant(name(&write.name())), method(&write.binary_operator()), write.value())
            }
            Syntax::CallOperatorWriteNode { .. } => {
                let write = syntax.as_call_operator_write_node()?;
                (
                    self.getter(write.receiver(), name(&write.read_name()), None),
                    method(&write.binary_operator()),
                    write.value(),
                )
            }
            Syntax::CallOrWriteNode { .. } => {
                let write = syntax.as_call_or_write_node()?;
                (self.getter(write.receiver(), name(&write.read_name()), None), OR, write.value())
            }
            Syntax::CallAndWriteNode { .. } => {
                let write = syntax.as_call_and_write_node()?;
                (self.getter(write.receiver(), name(&write.read_name()), None), AND, write.value())
            }
            Syntax::IndexOperatorWriteNode { .. } => {
                let write = syntax.as_index_operator_write_node()?;
                (
                    self.getter(write.receiver(), "[]".into(), write.arguments()),
                    method(&write.binary_operator()),
                    write.value(),
                )
            }
            Syntax::IndexOrWriteNode { .. } => {
                let write = syntax.as_index_or_write_node()?;
                (self.getter(write.receiver(), "[]".into(), write.arguments()), OR, write.value())
            }
            Syntax::IndexAndWriteNode { .. } => {
                let write = syntax.as_index_and_write_node()?;
                (self.getter(write.receiver(), "[]".into(), write.arguments()), AND, write.value())
            }
            _ => return None,
        };
        Some(Update { target, operator, value })
    }

    fn getter(&mut self, receiver: Option<Syntax>, method: Box<str>, arguments: Option<ArgumentsNode>) -> Expr {
        let receiver = receiver.map(|receiver| self.node(&receiver));
        Expr::Call(Box::new(Call { receiver, method, arguments: self.arguments(arguments), ..Call::default() }))
    }
}
