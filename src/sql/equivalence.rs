//! Whether two pieces of SQL say the same, however a server or a dump tool spelled them.

use std::ops::ControlFlow;

use sqlparser::ast::{ArrayElemTypeDef, DataType, Expr, Ident, Value, VisitMut, VisitorMut};
use sqlparser::parser::Parser;
use sqlparser::tokenizer::Token;

use super::dialect::Dialect;
use super::tokens::Tokens;

/// Trees are dropped and compared by recursion, so longer text is only compared as tokens.
const TREE_TOKENS: usize = 5_000;

/// Layout, the case of keywords, needless quotes and parentheses, the default schema and casts between string types
/// do not count. The case of a literal does. Text past the limit for a statement is only equivalent to itself.
pub(crate) fn equivalent(a: &str, b: &str, dialect: Dialect) -> bool {
    if a == b {
        return true;
    }
    let (Some(a), Some(b)) = (tokens(a, dialect), tokens(b, dialect)) else { return false };
    a == b || tree(a, dialect).is_some_and(|a| Some(a) == tree(b, dialect))
}

/// SQL in a form that is equal exactly where the text is [`equivalent`], so that many pieces can be matched at once.
#[derive(PartialEq, Eq, Hash)]
pub(crate) enum Meaning {
    Tree(Box<Expr>),
    Tokens(Vec<Token>),
    Text(String),
}

impl Meaning {
    pub(crate) fn of(sql: &str, dialect: Dialect) -> Self {
        let Some(tokens) = tokens(sql, dialect) else { return Self::Text(sql.into()) };
        tree(tokens.clone(), dialect).map_or(Self::Tokens(tokens), |tree| Self::Tree(Box::new(tree)))
    }
}

fn tokens(sql: &str, dialect: Dialect) -> Option<Vec<Token>> {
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
fn tree(tokens: Vec<Token>, dialect: Dialect) -> Option<Expr> {
    if tokens.len() > TREE_TOKENS {
        return None;
    }
    let wrapped = [vec![Token::LParen], tokens, vec![Token::RParen]].concat();
    let mut parser = Parser::new(dialect.rules()).with_tokens(wrapped);
    let mut expr = parser.parse_expr().ok().filter(|_| parser.peek_token().token == Token::EOF)?;
    let _ = expr.visit(&mut Simplifier);
    Some(expr)
}

struct Simplifier;

/// PostgreSQL moves these casts about each time that a dump is loaded and dumped again.
fn is_text(data_type: &DataType) -> bool {
    match data_type {
        DataType::Array(ArrayElemTypeDef::SquareBracket(element, _)) => is_text(element),
        other => matches!(other, DataType::Text | DataType::CharacterVarying(None) | DataType::Varchar(None)),
    }
}

impl VisitorMut for Simplifier {
    type Break = ();

    fn post_visit_expr(&mut self, expr: &mut Expr) -> ControlFlow<()> {
        let inner = match expr {
            Expr::Nested(inner) => inner,
            Expr::Cast { expr: inner, data_type, .. } if is_text(data_type) => inner,
            _ => return ControlFlow::Continue(()),
        };
        *expr = std::mem::replace(inner, Expr::value(Value::Null));
        ControlFlow::Continue(())
    }

    fn post_visit_ident(&mut self, ident: &mut Ident) -> ControlFlow<()> {
        ident.quote_style = None;
        ControlFlow::Continue(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spelling_does_not_count() {
        for (a, b) in [
            ("((a > 0) AND ((b)::text <> ''::text))", "a > 0 and \"b\"::text <> ''::text"),
            ("s = ANY ((ARRAY['a'::character varying])::text[])", "s = ANY (ARRAY[('a'::character varying)::text])"),
            ("SELECT id\n FROM public.users;", "select id from users"),
        ] {
            assert!(equivalent(a, b, Dialect::Postgres), "{a}");
        }
    }

    #[test]
    fn text_past_the_limit_is_compared_as_text() {
        let long = "1,".repeat(crate::limits::STATEMENT_BYTES);
        assert!(equivalent(&long, &long, Dialect::Postgres));
        assert!(!equivalent(&long, &format!(" {long}"), Dialect::Postgres));
    }

    #[test]
    fn meaning_does() {
        for (a, b) in [("s = 'Draft'", "s = 'draft'"), ("(a OR b) AND c", "a OR (b AND c)"), ("a::int", "a::bigint")] {
            assert!(!equivalent(a, b, Dialect::Postgres), "{a}");
        }
    }
}
