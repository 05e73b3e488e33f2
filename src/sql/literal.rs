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
    let (sign, text) = text.strip_prefix('-').map_or(("", text), |text| ("-", text));
    let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let exponent = exponent.parse::<i16>().ok().filter(|exponent| exponent.unsigned_abs() < 400)?;
    let digits = [whole, fraction].concat();
    if digits.is_empty() || !digits.bytes().all(|byte| byte.is_ascii_digit()) {
        return None;
    }
    let padding = "0".repeat(exponent.unsigned_abs().into());
    let padded = [&*padding, &digits, &padding].concat();
    let (whole, fraction) = padded.split_at((padding.len() + whole.len()).checked_add_signed(exponent.into())?);
    Some(match (whole.trim_start_matches('0'), fraction.trim_end_matches('0')) {
        ("", "") => "0".into(),
        (whole, "") => format!("{sign}{whole}"),
        (whole, fraction) => format!("{sign}{whole:0>1}.{fraction}"),
    })
}

/// An expression without the parentheses that enclose all of it.
pub(crate) fn unwrap_parentheses(sql: &str) -> &str {
    let sql = sql.trim();
    let leading = sql.chars().take_while(|c| *c == '(' || c.is_whitespace()).filter(|c| *c == '(').count();
    let inner = sql.trim_matches(|c: char| c == '(' || c == ')' || c.is_whitespace());
    if leading == 0 || inner.is_empty() {
        return sql;
    }
    // As many pairs enclose everything as stay open throughout what is between the outer signs.
    let start = sql.len() - sql.trim_start_matches(|c: char| c == '(' || c.is_whitespace()).len();
    let end = sql.trim_end_matches(|c: char| c == ')' || c.is_whitespace()).len();
    let (mut depth, mut enclosing, mut quote) = (leading, leading, None);
    for c in sql.get(start..end).unwrap_or_default().chars() {
        match (quote, c) {
            (Some(open), _) => quote = quote.filter(|_| c != open),
            (_, '\'' | '"' | '`') => quote = Some(c),
            (_, '(') => depth += 1,
            (_, ')') => depth = depth.saturating_sub(1),
            _ => {}
        }
        enclosing = enclosing.min(depth);
    }
    (0..enclosing).fold(sql, |sql, _| sql.strip_prefix('(').and_then(|s| s.strip_suffix(')')).map_or(sql, str::trim))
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
