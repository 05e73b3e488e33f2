//! Calls, blocks and parameters.

use std::sync::Arc;

use ruby_prism::{ArgumentsNode, CallNode, ConstantId, MultiTargetNode, Node as Syntax, ParametersNode};

use super::lowering::{Lowering, name, written};
use crate::ruby::tree::{Block, BlockArgument, Call, Expr, Node, Parameter, ParameterKind};

fn parameter(kind: ParameterKind, name: Box<str>) -> Parameter {
    Parameter { kind, name, default: None }
}

fn name_or(id: Option<ConstantId>, sign: &str) -> Box<str> {
    id.map_or_else(|| sign.into(), |id| name(&id))
}

/// The names of `a, b`. Nothing if any is not a plain variable.
pub(super) fn plain_targets<'a>(targets: impl Iterator<Item = Syntax<'a>>) -> Option<Vec<Box<str>>> {
    let plain = |target: Syntax| {
        matches!(target, Syntax::LocalVariableTargetNode { .. } | Syntax::RequiredParameterNode { .. })
            .then(|| written(&target))
    };
    targets.map(plain).collect()
}

impl Lowering {
    /// `for name in list` is `list.each`.
    pub(super) fn for_loop(&mut self, syntax: &Syntax) -> Option<Expr> {
        let each = syntax.as_for_node()?;
        let names = match each.index().as_multi_target_node() {
            Some(several) => plain_targets(several.lefts().iter())?,
            None => plain_targets(std::iter::once(each.index()))?,
        };
        let parameters = names.into_iter().map(|name| parameter(ParameterKind::Positional, name)).collect();
        let block = Block { parameters, body: self.body(each.statements().map(|body| body.as_node())) };
        Some(Expr::Call(Box::new(Call {
            receiver: Some(self.node(&each.collection())),
            method: "each".into(),
            block: Some(BlockArgument::Written(Arc::new(block))),
            ..Call::default()
        })))
    }

    pub(super) fn call(&mut self, call: &CallNode) -> Expr {
        let method = name(&call.name());
        if call.is_variable_call() {
            return Expr::Name(method);
        }
        Expr::Call(Box::new(Call {
            receiver: call.receiver().map(|receiver| self.node(&receiver)),
            method,
            arguments: self.arguments(call.arguments()),
            block: call.block().and_then(|block| self.block_argument(&block)),
            skips_nil: call.is_safe_navigation(),
        }))
    }

    pub(super) fn arguments(&mut self, arguments: Option<ArgumentsNode>) -> Vec<Node> {
        let Some(list) = arguments.map(|arguments| arguments.arguments()) else { return Vec::new() };
        let mut nodes = Vec::with_capacity(list.len());
        for argument in &list {
            nodes.push(match argument {
                // `...` passes on what its method's `...` took.
                Syntax::ForwardingArgumentsNode { .. } => {
                    let rest = self.or_anonymous(None, "*", &argument);
                    Node { span: rest.span, expr: Expr::Splat(Box::new(rest)) }
                }
                _ => self.node(&argument),
            });
        }
        nodes
    }

    fn block_argument(&mut self, syntax: &Syntax) -> Option<BlockArgument> {
        if let Some(block) = syntax.as_block_node() {
            return Some(BlockArgument::Written(Arc::new(self.block(block.parameters(), block.body()))));
        }
        let passed = self.or_anonymous(syntax.as_block_argument_node()?.expression(), "&", syntax);
        Some(BlockArgument::Passed(Box::new(passed)))
    }

    pub(super) fn block(&mut self, parameters: Option<Syntax>, body: Option<Syntax>) -> Block {
        let parameters = parameters.and_then(|parameters| self.parameters(&parameters)).unwrap_or_default();
        Block { parameters, body: self.body(body) }
    }

    fn parameters(&mut self, syntax: &Syntax) -> Option<Vec<Parameter>> {
        let positional = |name: String| parameter(ParameterKind::Positional, name.into());
        Some(match syntax {
            Syntax::ItParametersNode { .. } => vec![positional("it".into())],
            Syntax::NumberedParametersNode { .. } => {
                (1..=syntax.as_numbered_parameters_node()?.maximum()).map(|n| positional(format!("_{n}"))).collect()
            }
            Syntax::BlockParametersNode { .. } => self.listed(&syntax.as_block_parameters_node()?.parameters()?),
            _ => self.listed(&syntax.as_parameters_node()?),
        })
    }

    fn listed(&mut self, list: &ParametersNode) -> Vec<Parameter> {
        let in_order = (list.requireds().iter().chain(list.optionals().iter()).chain(list.rest()))
            .chain(list.posts().iter())
            .chain(list.keywords().iter())
            .chain(list.keyword_rest())
            .chain(list.block());
        in_order.filter_map(|syntax| self.parameter(&syntax)).collect()
    }

    fn parameter(&mut self, syntax: &Syntax) -> Option<Parameter> {
        use ParameterKind::{Keyword, KeywordRest, Positional, Rest};
        Some(match syntax {
            Syntax::RequiredParameterNode { .. } => {
                parameter(Positional, name(&syntax.as_required_parameter_node()?.name()))
            }
            Syntax::OptionalParameterNode { .. } => {
                let optional = syntax.as_optional_parameter_node()?;
                Parameter {
                    kind: Positional,
                    name: name(&optional.name()),
                    default: Some(self.node(&optional.value())),
                }
            }
            Syntax::MultiTargetNode { .. } => destructured(&syntax.as_multi_target_node()?),
            Syntax::RestParameterNode { .. } => parameter(Rest, name_or(syntax.as_rest_parameter_node()?.name(), "*")),
            Syntax::ImplicitRestNode { .. } | Syntax::ForwardingParameterNode { .. } => parameter(Rest, "*".into()),
            Syntax::RequiredKeywordParameterNode { .. } => {
                parameter(Keyword, name(&syntax.as_required_keyword_parameter_node()?.name()))
            }
            Syntax::OptionalKeywordParameterNode { .. } => {
                let optional = syntax.as_optional_keyword_parameter_node()?;
                Parameter { kind: Keyword, name: name(&optional.name()), default: Some(self.node(&optional.value())) }
            }
            Syntax::KeywordRestParameterNode { .. } => {
                parameter(KeywordRest, name_or(syntax.as_keyword_rest_parameter_node()?.name(), "**"))
            }
            Syntax::BlockParameterNode { .. } => {
                parameter(ParameterKind::Block, name_or(syntax.as_block_parameter_node()?.name(), "&"))
            }
            _ => return None,
        })
    }
}

fn destructured(target: &MultiTargetNode) -> Parameter {
    parameter(ParameterKind::Destructured(plain_targets(target.lefts().iter()).unwrap_or_default()), "".into())
}
