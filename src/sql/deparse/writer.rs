//! Writes names, literals, casts and `CASE`, and sends the rest on.

use sqlparser::ast::{self, CaseWhen, CastKind, Expr, Ident, UnaryOperator, Value};

use super::term::{BOOLEAN, INTEGER, INTERVAL, NUMERIC, Shape, Term, Typing};
use super::{Deparser, Parentheses};
use crate::sql::dialect::postgres_identifier;
use crate::sql::interval::Interval;
use crate::sql::{Dialect, Type, quote_string};

impl Deparser<'_> {
    pub(super) fn term(&self, expr: &Expr) -> Option<Term> {
        match expr {
            Expr::Nested(inner) => self.term(inner),
            Expr::Identifier(name) => self.column(name),
            Expr::CompoundIdentifier(parts) => self.column(parts.last()?),
            Expr::Value(value) => literal(&value.value),
            Expr::UnaryOp { op: UnaryOperator::Minus, expr } => negative(expr),
            Expr::Interval(ast::Interval { value, leading_field: None, .. }) => self.cast(self.term(value)?, INTERVAL),
            Expr::Cast { kind: CastKind::Cast | CastKind::DoubleColon, expr, data_type, .. } => {
                let r#type = Type::parse(&data_type.to_string(), Dialect::Postgres).ok()?;
                self.cast(self.term(expr)?, &r#type.canonical(Dialect::Postgres).text())
            }
            Expr::Function(function) => self.call(expr, function),
            Expr::Case { operand: None, conditions, else_result: Some(otherwise), .. } => {
                self.case(conditions, otherwise)
            }
            _ => self.operation(expr),
        }
    }

    fn column(&self, name: &Ident) -> Option<Term> {
        let name = &name.value;
        Some(Term::whole(postgres_identifier(name), Typing::Known((self.column_type)(name)?)))
    }

    pub(super) fn qualified(&self, name: &str) -> String {
        (self.schema_of)(name).map_or_else(|| name.into(), |schema| format!("{schema}.{name}"))
    }

    /// The term itself if it has the type already.
    pub(super) fn cast(&self, term: Term, r#type: &str) -> Option<Term> {
        let value = match &term.typing {
            Typing::Known(own) if own == r#type => return Some(term),
            Typing::Open(text) if r#type == INTERVAL => format!("'{}'", Interval::parse(text)?.text(self.intervals)),
            Typing::Open(text) if !text.starts_with(['-', '+']) && number_type(text) == Some(r#type) => {
                return Some(Term::whole(text.clone(), Typing::of(r#type)));
            }
            Typing::Open(_) => term.text,
            _ if self.parentheses == Parentheses::All => format!("({})", self.inside(&term, Shape::Whole)),
            _ => self.inside(&term, Shape::Whole),
        };
        Some(Term::whole(format!("{value}::{}", self.qualified(r#type)), Typing::of(r#type)))
    }

    fn case(&self, conditions: &[CaseWhen], otherwise: &Expr) -> Option<Term> {
        let written = |expr: &Expr| self.alone(&self.term(expr)?);
        let mut text = String::from("CASE");
        for CaseWhen { condition, result } in conditions {
            text += &format!(" WHEN {} THEN {}", written(condition)?, written(result)?);
        }
        Some(Term::whole(format!("{text} ELSE {} END", written(otherwise)?), Typing::Unknown))
    }
}

fn number_type(digits: &str) -> Option<&'static str> {
    let is_decimal = digits.contains('.') && digits.chars().all(|c| c.is_ascii_digit() || c == '.');
    if is_decimal { Some(NUMERIC) } else { digits.parse::<i32>().ok().map(|_| INTEGER) }
}

fn literal(value: &Value) -> Option<Term> {
    Some(match value {
        Value::Number(digits, _) => Term::whole(digits.clone(), Typing::of(number_type(digits)?)),
        Value::Boolean(value) => Term::whole(value.to_string(), Typing::of(BOOLEAN)),
        Value::SingleQuotedString(text) => {
            Term::whole(quote_string(text, Dialect::Postgres), Typing::Open(text.clone()))
        }
        _ => return None,
    })
}

fn negative(expr: &Expr) -> Option<Term> {
    let Expr::Value(value) = expr else { return None };
    let Value::Number(digits, _) = &value.value else { return None };
    let r#type = number_type(digits)?;
    Some(Term::whole(format!("'-{digits}'::{type}"), Typing::of(r#type)))
}
