//! Finds a name in SQL that is kept as text, and puts another in its place.

use std::ops::Range;

use sqlparser::keywords::{RESERVED_FOR_COLUMN_ALIAS, RESERVED_FOR_TABLE_ALIAS};
use sqlparser::tokenizer::Token;

use super::cursor::Cursor;
use super::dialect::{Dialect, postgres_identifier};
use super::name::Name;
use super::tokens::{Lexeme, Tokens};
use crate::text::mentions;

/// Whether an expression over one table uses a column: as a name, and not as a string, a function or a type.
pub(crate) fn names_column(expression: &str, column: &str, dialect: Dialect) -> bool {
    column_spans(expression, column, dialect).map_or_else(|| mentions(expression, column), |spans| !spans.is_empty())
}

/// The names that stand before a parenthesis, which are also keywords such as `CAST`.
pub(crate) fn functions_called(expression: &str, dialect: Dialect) -> Vec<Name> {
    let lexemes = Tokens::of(expression, dialect).whole().unwrap_or_default();
    let token = |at: Option<usize>| lexemes.get(at?).map(|lexeme| &lexeme.token);
    let word = |at| match token(at)? {
        Token::Word(word) if word.quote_style.is_some() => Some(word.value.clone()),
        Token::Word(word) => Some(word.value.to_lowercase()),
        _ => None,
    };
    let called_before = |at: usize| {
        let has_schema = token(at.checked_sub(2)) == Some(&Token::Period);
        Some(Name { name: word(at.checked_sub(1))?, schema: word(at.checked_sub(3)).filter(|_| has_schema) })
    };
    (0..lexemes.len()).filter(|at| lexemes[*at].token == Token::LParen).filter_map(called_before).collect()
}

/// Whether a word stands in an expression, outside quotes.
pub(crate) fn has_keyword(expression: &str, keyword: &str, dialect: Dialect) -> bool {
    let is_it = |token: &Token| matches!(token, Token::Word(word) if word.quote_style.is_none() && word.value.eq_ignore_ascii_case(keyword));
    Tokens::of(expression, dialect).whole().unwrap_or_default().iter().any(|lexeme| is_it(&lexeme.token))
}

/// An expression over one table, after one of its columns is renamed.
pub(crate) fn rename_column(expression: &str, from: &str, to: &str, dialect: Dialect) -> String {
    let new = identifier(to, dialect);
    let mut renamed = String::new();
    let mut copied = 0;
    for span in column_spans(expression, from, dialect).unwrap_or_default() {
        renamed += &expression[copied..span.start];
        renamed += &new;
        copied = span.end;
    }
    renamed + &expression[copied..]
}

/// Nothing if the expression cannot be tokenized.
fn column_spans(expression: &str, column: &str, dialect: Dialect) -> Option<Vec<Range<usize>>> {
    let lexemes = Tokens::of(expression, dialect).whole()?;
    let is_use = |at: &usize| {
        let Token::Word(word) = &lexemes[*at].token else { return false };
        let is_exact = word.quote_style.is_some() && dialect == Dialect::Postgres;
        let is_named = if is_exact { word.value == column } else { word.value.eq_ignore_ascii_case(column) };
        let is_type = *at > 0 && lexemes[at - 1].token == Token::DoubleColon;
        let is_function = lexemes.get(at + 1).is_some_and(|next| next.token == Token::LParen);
        is_named && !is_type && !is_function && !is_in_time_zone(&lexemes, *at)
    };
    Some((0..lexemes.len()).filter(is_use).map(|at| lexemes[at].start..lexemes[at].end).collect())
}

/// The name that follows the first of some keywords in a statement.
pub(crate) fn name_after(statement: &str, keywords: &[&'static str], dialect: Dialect) -> Option<Name> {
    find_name(statement, keywords, dialect).map(|(name, _)| name)
}

/// The statement with another name after the first of some keywords.
pub(crate) fn with_name_after(statement: &str, keywords: &[&'static str], new: &Name, dialect: Dialect) -> String {
    let Some((old, span)) = find_name(statement, keywords, dialect) else { return statement.into() };
    // Where the default schema was written out, it still is.
    let schema = new.schema.as_deref().or(old.schema.as_deref().filter(|schema| *schema == "public"));
    let parts: Vec<String> = schema.into_iter().chain([&*new.name]).map(|part| identifier(part, dialect)).collect();
    [&statement[..span.start], &parts.join("."), &statement[span.end..]].concat()
}

fn find_name(statement: &str, keywords: &[&'static str], dialect: Dialect) -> Option<(Name, Range<usize>)> {
    let tokens = Tokens::opening(statement, dialect);
    let mut cursor = Cursor::new(&tokens, 1);
    cursor.until(|ahead| ahead.at_any(keywords));
    cursor.eat_any(keywords)?;
    cursor.eat("IF NOT EXISTS");
    let start = cursor;
    let name = cursor.name().ok()?;
    Some((name, cursor.since(start).span()))
}

/// In quotes only where it needs them.
fn identifier(name: &str, dialect: Dialect) -> String {
    if dialect == Dialect::Postgres {
        return postgres_identifier(name);
    }
    let is_plain = name.starts_with(|c: char| !c.is_ascii_digit())
        && name.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '_');
    let is_reserved = matches!(Token::make_word(name, None), Token::Word(word)
        if RESERVED_FOR_COLUMN_ALIAS.contains(&word.keyword) || RESERVED_FOR_TABLE_ALIAS.contains(&word.keyword));
    if is_plain && !is_reserved && dialect != Dialect::MySql { name.into() } else { dialect.quote(name) }
}

/// Whether a word is one of `TIME ZONE`, as in a type or in `AT TIME ZONE`.
fn is_in_time_zone(lexemes: &[Lexeme], at: usize) -> bool {
    let is_word = |lexeme: &Lexeme, wanted: &str| matches!(&lexeme.token, Token::Word(word) if word.value.eq_ignore_ascii_case(wanted));
    let with_neighbours = &lexemes[at.saturating_sub(1)..lexemes.len().min(at + 2)];
    with_neighbours.windows(2).any(|pair| is_word(&pair[0], "time") && is_word(&pair[1], "zone"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_string_a_function_and_a_type_keep_their_names() {
        let renamed = rename_column("date(date) > 'date'::date", "date", "order", Dialect::Postgres);
        assert_eq!(renamed, r#"date("order") > 'date'::date"#);
    }

    #[test]
    fn a_trigger_follows_its_table() {
        let trigger = "CREATE TRIGGER t AFTER INSERT ON public.a EXECUTE FUNCTION a()";
        assert_eq!(
            with_name_after(trigger, &["ON"], &Name::bare("b"), Dialect::Postgres),
            "CREATE TRIGGER t AFTER INSERT ON public.b EXECUTE FUNCTION a()"
        );
    }
}
