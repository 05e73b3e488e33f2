//! Literal values, read from and written as SQL.

use sqlparser::tokenizer::Token;

use super::cursor::{self, Cursor};
use super::dialect::{Dialect, quote_string};
use super::error::Parsed;
use super::types::Type;

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Literal {
    Null,
    Bool(bool),
    Number(String),
    Text(String),
    /// Hex digits, in lower case.
    Bytes(String),
}

impl Literal {
    /// The literal that an expression is, whatever casts and parentheses it wears.
    pub(crate) fn parse(sql: &str, dialect: Dialect) -> Option<Self> {
        cursor::read(unwrap_parentheses(sql), dialect, Self::read).ok()
    }

    fn read(cursor: &mut Cursor) -> Parsed<Self> {
        let mut value = cursor.until(|ahead| ahead.at(&Token::DoubleColon));
        while cursor.eat_token(&Token::DoubleColon) {
            Type::read(cursor, |ahead| ahead.at(&Token::DoubleColon))?;
        }
        while is_one_group(value) {
            value = value.group()?;
        }
        let sign = if value.eat_token(&Token::Minus) { "-" } else { "" };
        if value.dialect == Dialect::MySql && value.word().is_some_and(|charset| charset.starts_with('_')) {
            value.step();
        }
        let literal = match (value.eat_any(&["NULL", "TRUE", "FALSE"]), value.peek()) {
            (Some("NULL"), _) => Self::Null,
            (Some(word), _) => Self::Bool(word == "TRUE"),
            (_, Some(Token::Number(..))) => Self::Number([sign, value.step().text()].concat()),
            (_, Some(Token::HexStringLiteral(digits))) => {
                value.step();
                Self::Bytes(digits.to_lowercase())
            }
            _ if sign.is_empty() => Self::Text(value.string()?),
            _ => return value.expected("a number"),
        };
        value.finish().map(|()| literal)
    }

    pub(crate) fn sql(&self, dialect: Dialect) -> String {
        match self {
            Self::Null => "NULL".into(),
            Self::Bool(value) if matches!(dialect, Dialect::Postgres | Dialect::Unknown) => value.to_string(),
            Self::Bool(value) => u8::from(*value).to_string(),
            Self::Number(digits) => plain_number(digits).unwrap_or_else(|| digits.clone()),
            Self::Text(text) => quote_string(text, dialect),
            Self::Bytes(digits) if dialect == Dialect::Postgres => format!("'\\x{digits}'"),
            Self::Bytes(digits) => format!("x'{digits}'"),
        }
    }
}

fn is_one_group(mut cursor: Cursor) -> bool {
    cursor.group().is_ok() && cursor.is_empty()
}

/// A decimal number without an exponent or zeros that say nothing: `1.0e-07` is `0.0000001`.
pub(crate) fn plain_number(text: &str) -> Option<String> {
    /// No floating-point type reaches further.
    const LARGEST_EXPONENT: u16 = 400;
    let (sign, unsigned) = text.strip_prefix('-').map_or(("", text), |rest| ("-", rest));
    let (mantissa, exponent) = unsigned.split_once(['e', 'E']).unwrap_or((unsigned, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let exponent = exponent.parse::<i16>().ok().filter(|exponent| exponent.unsigned_abs() < LARGEST_EXPONENT)?;
    let digits = [whole, fraction].concat();
    if digits.is_empty() || !digits.bytes().all(|byte| byte.is_ascii_digit()) {
        return None;
    }
    // With zeros on both sides, the point can move either way.
    let zeros = "0".repeat(exponent.unsigned_abs().into());
    let padded = [&*zeros, &digits, &zeros].concat();
    let point = (zeros.len() + whole.len()).checked_add_signed(exponent.into())?;
    let (whole, fraction) = padded.split_at(point);
    Some(match (whole.trim_start_matches('0'), fraction.trim_end_matches('0')) {
        ("", "") => "0".into(),
        (whole, "") => format!("{sign}{whole}"),
        ("", fraction) => format!("{sign}0.{fraction}"),
        (whole, fraction) => format!("{sign}{whole}.{fraction}"),
    })
}

/// An expression without the parentheses that enclose all of it.
pub(crate) fn unwrap_parentheses(sql: &str) -> &str {
    let mut sql = sql.trim();
    for _ in 0..enclosing_pairs(sql) {
        match sql.strip_prefix('(').and_then(|rest| rest.strip_suffix(')')) {
            Some(inside) => sql = inside.trim(),
            None => break,
        }
    }
    sql
}

/// How many of the opening parentheses stay open until the closing ones at the end.
fn enclosing_pairs(sql: &str) -> usize {
    let after_opening = sql.trim_start_matches(|c: char| c == '(' || c.is_whitespace());
    let opening = sql[..sql.len() - after_opening.len()].matches('(').count();
    let middle = after_opening.trim_end_matches(|c: char| c == ')' || c.is_whitespace());
    if opening == 0 || middle.is_empty() {
        return 0;
    }
    let mut depth = opening;
    let mut lowest_depth = opening;
    let mut open_quote = None;
    for c in middle.chars() {
        match (open_quote, c) {
            (Some(quote), _) if c == quote => open_quote = None,
            (None, '\'' | '"' | '`') => open_quote = Some(c),
            (None, '(') => depth += 1,
            (None, ')') => depth = depth.saturating_sub(1),
            _ => {}
        }
        lowest_depth = lowest_depth.min(depth);
    }
    lowest_depth
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn casts_and_parentheses_do_not_hide_a_literal() {
        let read = |sql| Literal::parse(sql, Dialect::Postgres);
        assert_eq!(read("'it''s'::character varying"), Some(Literal::Text("it's".into())));
        assert_eq!(read("(-1)::numeric(5,2)"), Some(Literal::Number("-1".into())));
        assert_eq!(read("'a'::text || 'b'"), None);
        assert_eq!(read("now()"), None);
    }

    #[test]
    fn numbers_have_one_spelling() {
        let plain = ["1.0e-07", "12.50", "-0.0", "1e3", "007", ".5"].map(|text| plain_number(text).unwrap());
        assert_eq!(plain, ["0.0000001", "12.5", "0", "1000", "7", "0.5"]);
        assert_eq!(plain_number("NaN"), None);
    }

    #[test]
    fn only_enclosing_parentheses_go() {
        let unwrapped = ["((a > 0))", "((a) OR (b))", "(a) OR (b)", "(f())", "(a = ')')"].map(unwrap_parentheses);
        assert_eq!(unwrapped, ["a > 0", "(a) OR (b)", "(a) OR (b)", "f()", "a = ')'"]);
    }
}
