//! A comparison with a constant, such as `> 5`, and what follows from it.

use std::cmp::Ordering;

use sqlparser::ast::{BinaryOperator, Expr, UnaryOperator, Value};

#[derive(Debug, Clone, PartialEq)]
pub(super) struct Comparison {
    operator: Operator,
    constant: Constant,
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Operator {
    Equal,
    Unequal,
    Less,
    AtMost,
    Greater,
    AtLeast,
}

#[derive(Debug, Clone, PartialEq)]
enum Constant {
    Integer(i128),
    Text(String),
}

impl Comparison {
    /// What a value that stands alone as a condition is tested for. False is 0, as MySQL and SQLite store it.
    pub(super) const IS_TRUE: Self = Self { operator: Operator::Unequal, constant: Constant::Integer(0) };

    pub(super) fn of(operator: &BinaryOperator, operand: &Expr) -> Option<Self> {
        let operator = match operator {
            BinaryOperator::Eq => Operator::Equal,
            BinaryOperator::NotEq => Operator::Unequal,
            BinaryOperator::Lt => Operator::Less,
            BinaryOperator::LtEq => Operator::AtMost,
            BinaryOperator::Gt => Operator::Greater,
            BinaryOperator::GtEq => Operator::AtLeast,
            _ => return None,
        };
        let is_true = matches!(operand, Expr::Value(constant) if constant.value == Value::Boolean(true));
        Some(match operator {
            Operator::Equal if is_true => Self::IS_TRUE,
            Operator::Unequal if is_true => Self::IS_TRUE.negated(),
            _ => Self { operator, constant: Constant::of(operand)? },
        })
    }

    pub(super) fn negated(self) -> Self {
        let operator = match self.operator {
            Operator::Equal => Operator::Unequal,
            Operator::Unequal => Operator::Equal,
            Operator::Less => Operator::AtLeast,
            Operator::AtMost => Operator::Greater,
            Operator::Greater => Operator::AtMost,
            Operator::AtLeast => Operator::Less,
        };
        Self { operator, ..self }
    }

    /// Whether every value that passes this one passes the other.
    pub(super) fn implies(&self, other: &Self) -> bool {
        use Operator::{AtLeast, AtMost, Equal, Greater, Less, Unequal};
        let (own, others) = match (&self.constant, &other.constant) {
            _ if self == other => return true,
            (Constant::Integer(own), Constant::Integer(others)) => (own, others),
            // The order of texts depends on the collation, and so may their case.
            (Constant::Text(own), Constant::Text(others)) => {
                return (self.operator, other.operator) == (Equal, Unequal) && !own.eq_ignore_ascii_case(others);
            }
            _ => return false,
        };
        match own.cmp(others) {
            Ordering::Greater => {
                matches!((self.operator, other.operator), (Equal | Greater | AtLeast, Greater | AtLeast | Unequal))
            }
            Ordering::Less => {
                matches!((self.operator, other.operator), (Equal | Less | AtMost, Less | AtMost | Unequal))
            }
            Ordering::Equal => matches!(
                (self.operator, other.operator),
                (Equal, AtLeast | AtMost) | (Greater, AtLeast | Unequal) | (Less, AtMost | Unequal)
            ),
        }
    }

    /// Whether an operand is a constant that fails it.
    pub(super) fn is_failed_by(&self, operand: &Expr) -> bool {
        Self::of(&BinaryOperator::Eq, operand).is_some_and(|value| value.implies(&self.clone().negated()))
    }
}

impl Constant {
    fn of(expr: &Expr) -> Option<Self> {
        match expr {
            Expr::Cast { expr, .. } => Self::of(expr),
            Expr::UnaryOp { op: UnaryOperator::Minus, expr } => match Self::of(expr)? {
                Self::Integer(number) => Some(Self::Integer(-number)),
                Self::Text(_) => None,
            },
            Expr::Value(constant) => match &constant.value {
                Value::Number(digits, _) => digits.parse().ok().map(Self::Integer),
                Value::Boolean(flag) => Some(Self::Integer((*flag).into())),
                Value::SingleQuotedString(text) => Some(Self::Text(text.clone())),
                _ => None,
            },
            _ => None,
        }
    }
}
