//! Literals. Prism has already decoded their escapes.

use std::sync::Arc;

use ruby_prism::{Node as Syntax, NodeList};

use super::lowering::{Lowering, written};
use crate::ruby::tree::{Expr, Node, Pair, Range, Regex};

impl Lowering {
    pub(super) fn literal(&mut self, syntax: &Syntax) -> Option<Expr> {
        Some(match syntax {
            Syntax::SymbolNode { .. } => {
                Expr::Symbol(str::from_utf8(syntax.as_symbol_node()?.unescaped()).ok()?.into())
            }
            Syntax::StringNode { .. } => Expr::string(syntax.as_string_node()?.unescaped()),
            Syntax::NilNode { .. } => Expr::Nil,
            Syntax::TrueNode { .. } => Expr::Bool(true),
            Syntax::FalseNode { .. } => Expr::Bool(false),
            Syntax::SelfNode { .. } => Expr::Itself,
            Syntax::SourceFileNode { .. } => Expr::FileName,
            Syntax::IntegerNode { .. } => Expr::integer(&written(syntax)),
            Syntax::FloatNode { .. } => Expr::float(&written(syntax)),
            Syntax::InterpolatedStringNode { .. } => Expr::Interpolated {
                parts: self.nodes(&syntax.as_interpolated_string_node()?.parts()),
                is_symbol: false,
            },
            Syntax::InterpolatedSymbolNode { .. } => Expr::Interpolated {
                parts: self.nodes(&syntax.as_interpolated_symbol_node()?.parts()),
                is_symbol: true,
            },
            Syntax::RegularExpressionNode { .. } => {
                let regex = syntax.as_regular_expression_node()?;
                let source = str::from_utf8(regex.unescaped()).ok()?.into();
                Expr::Regex(Arc::new(Regex {
                    source,
                    ignores_case: regex.is_ignore_case(),
                    is_extended: regex.is_extended(),
                }))
            }
            Syntax::ArrayNode { .. } => Expr::Array(self.nodes(&syntax.as_array_node()?.elements())),
            Syntax::HashNode { .. } => self.hash(&syntax.as_hash_node()?.elements())?,
            Syntax::KeywordHashNode { .. } => self.hash(&syntax.as_keyword_hash_node()?.elements())?,
            // `name:` alone stands for `name: name`.
            Syntax::ImplicitNode { .. } => self.node(&syntax.as_implicit_node()?.value()).expr,
            Syntax::SplatNode { .. } => {
                Expr::Splat(Box::new(self.or_anonymous(syntax.as_splat_node()?.expression(), "*", syntax)))
            }
            Syntax::RangeNode { .. } => {
                let range = syntax.as_range_node()?;
                let (low, high) = (range.left().map(|end| self.node(&end)), range.right().map(|end| self.node(&end)));
                Expr::Range(Box::new(Range { low, high, is_exclusive: range.is_exclude_end() }))
            }
            _ => return None,
        })
    }

    fn hash(&mut self, elements: &NodeList) -> Option<Expr> {
        let mut pairs = Vec::with_capacity(elements.len());
        for element in elements {
            pairs.push(match element.as_assoc_node() {
                Some(pair) => Pair { key: Some(self.node(&pair.key())), value: self.node(&pair.value()) },
                None => {
                    Pair { key: None, value: self.or_anonymous(element.as_assoc_splat_node()?.value(), "**", &element) }
                }
            });
        }
        Some(Expr::Hash(pairs))
    }

    /// What follows a `*`, `**` or `&`. With nothing after it, that is the parameter of that sign.
    pub(super) fn or_anonymous(&mut self, value: Option<Syntax>, sign: &str, whole: &Syntax) -> Node {
        match value {
            Some(value) => self.node(&value),
            None => Node { expr: Expr::Name(sign.into()), span: self.span(&whole.location()) },
        }
    }
}
