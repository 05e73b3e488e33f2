//! A predicate that leaves out nulls and nothing else.

use sqlparser::tokenizer::Token;

use super::cursor::{self, Cursor};
use super::dialect::Dialect;
use super::error::Parsed;

/// The columns of `a IS NOT NULL AND b IS NOT NULL`. Nothing for any other predicate.
pub(crate) fn null_filter(predicate: &str, dialect: Dialect) -> Option<Vec<String>> {
    cursor::read(predicate, dialect, filtered_columns).ok()
}

/// With only AND between the tests, parentheses change nothing.
fn filtered_columns(cursor: &mut Cursor) -> Parsed<Vec<String>> {
    let mut columns = Vec::new();
    loop {
        while cursor.eat_token(&Token::LParen) {}
        columns.push(cursor.identifier()?);
        cursor.expect("IS NOT NULL")?;
        while cursor.eat_token(&Token::RParen) {}
        if !cursor.eat("AND") {
            return Ok(columns);
        }
    }
}
