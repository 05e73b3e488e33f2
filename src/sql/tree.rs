//! An expression or a query as a tree, in which one meaning has one spelling.

use sqlparser::ast::Expr;
use sqlparser::parser::Parser;
use sqlparser::tokenizer::Token;

use super::dialect::Dialect;
use super::simplify::simplify;
use super::tokens::Tokens;

/// Trees are dropped and compared by recursion, so longer text has none.
const TREE_TOKENS: usize = 5_000;

/// Names in the tree are as [`Dialect::fold`] gives them.
pub(super) fn parse(sql: &str, dialect: Dialect) -> Option<Expr> {
    tree(tokens(sql, dialect)?, dialect)
}

pub(super) fn tokens(sql: &str, dialect: Dialect) -> Option<Vec<Token>> {
    let lexemes = Tokens::of(sql, dialect).whole()?;
    let mut tokens: Vec<Token> = Vec::new();
    for lexeme in lexemes {
        let last_word = if let Some(Token::Word(word)) = tokens.last() { word.value.as_str() } else { "" };
        let token = match lexeme.token {
            Token::Period if last_word == "public" && dialect == Dialect::Postgres => {
                tokens.pop();
                continue;
            }
            // MySQL marks a string with the character set of the connection that made it.
            text @ Token::SingleQuotedString(_) if last_word.starts_with('_') && dialect == Dialect::MySql => {
                tokens.pop();
                text
            }
            Token::Word(word) if word.quote_style.is_some() && dialect == Dialect::Postgres => Token::Word(word),
            Token::Word(word) => Token::make_word(&word.value.to_lowercase(), word.quote_style.map(|_| '`')),
            // A gem may indent a function's body; its words are what counts.
            Token::DollarQuotedString(body) => Token::SingleQuotedString(
                body.value.lines().map(str::trim).collect::<Vec<_>>().join("\n").trim().into(),
            ),
            other => other,
        };
        tokens.push(token);
    }
    tokens.pop_if(|last| *last == Token::SemiColon);
    Some(tokens)
}

/// An expression or a query, without what does not count.
pub(super) fn tree(tokens: Vec<Token>, dialect: Dialect) -> Option<Expr> {
    let mut expr = as_written(tokens, dialect)?;
    simplify(&mut expr);
    Some(expr)
}

pub(super) fn as_written(tokens: Vec<Token>, dialect: Dialect) -> Option<Expr> {
    if tokens.len() > TREE_TOKENS {
        return None;
    }
    let wrapped = [vec![Token::LParen], tokens, vec![Token::RParen]].concat();
    let mut parser = Parser::new(dialect.rules()).with_tokens(wrapped);
    parser.parse_expr().ok().filter(|_| parser.peek_token().token == Token::EOF)
}
