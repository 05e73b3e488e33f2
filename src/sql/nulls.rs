//! How null passes through an expression.

use std::collections::BTreeSet;
use std::ops::ControlFlow;

use sqlparser::ast::{BinaryOperator, Expr, Value, visit_expressions};

use super::simplify::call;

/// Functions that give null for a null argument, on every database that has them.
const NULL_FOR_NULL: &[&str] =
    &["abs", "char_length", "character_length", "date", "length", "lower", "md5", "octet_length", "upper"];

/// The columns that an expression names.
pub(super) fn columns(expr: &Expr) -> BTreeSet<String> {
    let mut names = BTreeSet::new();
    let _ = visit_expressions(expr, |inner| {
        if let Expr::Identifier(name) = inner {
            names.insert(name.value.clone());
        }
        ControlFlow::<()>::Continue(())
    });
    names
}

/// The columns of which any one, by being null, makes the expression null.
pub(super) fn nulling_columns(expr: &Expr) -> BTreeSet<String> {
    let (mut names, mut pending) = (BTreeSet::new(), vec![expr]);
    while let Some(expr) = pending.pop() {
        match expr {
            Expr::Identifier(name) => _ = names.insert(name.value.clone()),
            other => pending.extend(operands_that_pass_null(other)),
        }
    }
    names
}

/// Whether the expression can be null. A function that we do not know is taken to give null only for null.
pub(super) fn may_be_null(expr: &Expr, is_nullable: &dyn Fn(&str) -> bool) -> bool {
    let mut pending = vec![expr];
    while let Some(expr) = pending.pop() {
        let is_null_here = match (expr, call(expr)) {
            (Expr::Value(constant), _) => constant.value == Value::Null,
            (Expr::IsNull(_) | Expr::IsNotNull(_) | Expr::IsTrue(_) | Expr::IsFalse(_), _) => false,
            (Expr::BinaryOp { op, .. }, _) if looks_into_json(op) => true,
            (Expr::Case { else_result: None, .. }, _) | (_, Some(("nullif" | "json_extract", _))) => true,
            (Expr::Case { conditions, else_result: Some(otherwise), .. }, _) => {
                pending.extend(conditions.iter().map(|when| &when.result).chain([&**otherwise]));
                false
            }
            (_, Some(("coalesce" | "ifnull", choices))) => choices.iter().all(|one| may_be_null(one, is_nullable)),
            (_, Some((_, arguments))) => {
                pending.extend(arguments);
                false
            }
            _ => {
                let operands = operands_that_pass_null(expr);
                let is_opaque = operands.is_empty();
                pending.extend(operands);
                is_opaque && columns(expr).iter().any(|name| is_nullable(name))
            }
        };
        if is_null_here {
            return true;
        }
    }
    false
}

fn operands_that_pass_null(expr: &Expr) -> Vec<&Expr> {
    match expr {
        Expr::BinaryOp { op: BinaryOperator::And | BinaryOperator::Or | BinaryOperator::Spaceship, .. } => Vec::new(),
        Expr::BinaryOp { left, right, .. } => vec![left, right],
        Expr::Like { expr, pattern, .. } | Expr::ILike { expr, pattern, .. } => vec![expr, pattern],
        Expr::UnaryOp { expr, .. } | Expr::Cast { expr, .. } | Expr::Trim { expr, .. } | Expr::Collate { expr, .. } => {
            vec![expr]
        }
        _ => match call(expr) {
            Some((name, arguments)) if NULL_FOR_NULL.contains(&name) => arguments,
            _ => Vec::new(),
        },
    }
}

/// These give null for a key that is not there.
fn looks_into_json(operator: &BinaryOperator) -> bool {
    use BinaryOperator::{Arrow, HashArrow, HashLongArrow, LongArrow};
    matches!(operator, Arrow | LongArrow | HashArrow | HashLongArrow)
}
