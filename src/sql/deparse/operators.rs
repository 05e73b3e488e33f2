//! Writes operators, with the casts that make their operands fit.

use itertools::Itertools;
use sqlparser::ast::{BinaryOperator, Expr, InTarget, UnaryOperator};

use super::Deparser;
use super::term::{INTEGER, NUMERIC, Shape, TEXT, Term, Typing, VARCHAR};

/// From the narrowest.
const NUMBERS: [&str; 5] = ["smallint", INTEGER, "bigint", NUMERIC, "double precision"];

fn width(term: &Term) -> Option<usize> {
    NUMBERS.iter().position(|number| term.type_name() == Some(number))
}

impl Deparser<'_> {
    pub(super) fn operation(&self, expr: &Expr) -> Option<Term> {
        let like = |operator: &str, negated: bool, left, right| {
            self.binary(self.term(left)?, &format!("{}{operator}", if negated { "!" } else { "" }), self.term(right)?)
        };
        match expr {
            Expr::BinaryOp { left, op, right } => {
                let (left, right) = (self.term(left)?, self.term(right)?);
                match op {
                    BinaryOperator::And => Some(self.joined(&left, Shape::And, &right)),
                    BinaryOperator::Or => Some(self.joined(&left, Shape::Or, &right)),
                    _ => self.binary(left, &op.to_string(), right),
                }
            }
            Expr::UnaryOp { op: UnaryOperator::Not, expr } => {
                Some(Term::condition(format!("NOT {}", self.inside(&self.term(expr)?, Shape::Operation)), Shape::Not))
            }
            Expr::IsNull(expr) => self.test(expr, "IS NULL"),
            Expr::IsNotNull(expr) => self.test(expr, "IS NOT NULL"),
            Expr::IsTrue(expr) => self.test(expr, "IS TRUE"),
            Expr::IsNotTrue(expr) => self.test(expr, "IS NOT TRUE"),
            Expr::IsFalse(expr) => self.test(expr, "IS FALSE"),
            Expr::IsNotFalse(expr) => self.test(expr, "IS NOT FALSE"),
            Expr::Like { negated, any: false, expr, pattern, escape_char: None } => like("~~", *negated, expr, pattern),
            Expr::ILike { negated, any: false, expr, pattern, escape_char: None } => {
                like("~~*", *negated, expr, pattern)
            }
            Expr::Between { expr, negated: false, low, high } => {
                let value = self.term(expr)?;
                let from = self.binary(value.clone(), ">=", self.term(low)?)?;
                Some(self.joined(&from, Shape::And, &self.binary(value, "<=", self.term(high)?)?))
            }
            Expr::In { expr, target: InTarget::List(list), negated, .. } => {
                self.in_list(self.term(expr)?, list, *negated)
            }
            _ => None,
        }
    }

    /// A chain of one word is one list.
    fn joined(&self, left: &Term, shape: Shape, right: &Term) -> Term {
        let word = if shape == Shape::And { "AND" } else { "OR" };
        let left = if left.shape == shape { left.text.clone() } else { self.inside(left, shape) };
        Term::condition(format!("{left} {word} {}", self.inside(right, shape)), shape)
    }

    fn test(&self, expr: &Expr, words: &str) -> Option<Term> {
        Some(Term::condition(format!("{} {words}", self.inside(&self.term(expr)?, Shape::Whole)), Shape::Operation))
    }

    fn binary(&self, left: Term, operator: &str, right: Term) -> Option<Term> {
        let is_key = matches!(operator, "->" | "->>" | "?") && right.is_open();
        let (left, right) = if is_key { (left, self.cast(right, TEXT)?) } else { self.fitted(left, right)? };
        let (shape, left_bare_from, right_bare_from) = match operator {
            "+" | "-" => (Shape::Sum, Shape::Sum, Shape::Product),
            "*" | "/" | "%" => (Shape::Product, Shape::Product, Shape::Whole),
            _ => (Shape::Operation, Shape::Whole, Shape::Whole),
        };
        let text =
            format!("{} {operator} {}", self.inside(&left, left_bare_from), self.inside(&right, right_bare_from));
        let is_moment = |term: &Term| term.type_name().is_some_and(|name| name.starts_with("timestamp"));
        let typing = match operator {
            "->>" => Typing::of(TEXT),
            "->" | "||" => left.typing,
            "-" if is_moment(&left) && is_moment(&right) => Typing::of(super::term::INTERVAL),
            _ if shape == Shape::Operation => return Some(Term::condition(text, shape)),
            _ => width(&left).zip(width(&right)).map_or(Typing::Unknown, |(a, b)| Typing::of(NUMBERS[a.max(b)])),
        };
        Some(Term { text, shape, typing })
    }

    /// The server has no operators for `character varying`.
    pub(super) fn as_text_if_varying(&self, term: Term) -> Option<Term> {
        if term.type_name() == Some(VARCHAR) { self.cast(term, TEXT) } else { Some(term) }
    }

    fn fitted(&self, left: Term, right: Term) -> Option<(Term, Term)> {
        let (left, right) = (self.as_text_if_varying(left)?, self.as_text_if_varying(right)?);
        let common = match (width(&left).zip(width(&right)), left.is_open(), right.is_open()) {
            // Integers of any two widths have operators of their own.
            (Some((a, b)), ..) if matches!(NUMBERS[a.max(b)], "smallint" | INTEGER | "bigint") => {
                return Some((left, right));
            }
            (Some((a, b)), ..) => NUMBERS[a.max(b)].to_string(),
            (None, true, _) => right.type_name()?.into(),
            (None, _, true) => left.type_name()?.into(),
            (None, false, false) => return Some((left, right)),
        };
        Some((self.cast(left, &common)?, self.cast(right, &common)?))
    }

    fn in_list(&self, value: Term, list: &[Expr], negated: bool) -> Option<Term> {
        let (operator, quantifier) = if negated { ("<>", "ALL") } else { ("=", "ANY") };
        if let [only] = list {
            return self.binary(value, operator, self.term(only)?);
        }
        let items: Vec<Term> = list.iter().map(|item| self.term(item)).collect::<Option<_>>()?;
        let widest = items.iter().chain([&value]).map(width).max().flatten();
        let r#type = widest.map(|width| NUMBERS[width]).or(value.type_name())?.to_string();
        // With a column among them, the server writes a chain of comparisons.
        if !list.iter().all(|item| matches!(item, Expr::Value(_))) {
            return None;
        }
        let items: Vec<Term> = items.into_iter().map(|item| self.cast(item, &r#type)).collect::<Option<_>>()?;
        let mut array =
            Term::whole(format!("ARRAY[{}]", items.iter().map(|item| &item.text).join(", ")), Typing::Unknown);
        if r#type == VARCHAR {
            array = self.cast(array, "text[]")?;
        }
        let value = self.inside(&self.as_text_if_varying(value)?, Shape::Whole);
        Some(Term::condition(format!("{value} {operator} {quantifier} ({})", array.text), Shape::Quantified))
    }
}
