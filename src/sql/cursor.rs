//! One statement's tokens, and the steps that a grammar takes over them.

use std::ops::Range;

use sqlparser::tokenizer::Token;

use super::dialect::Dialect;
use super::error::{Parsed, SyntaxError};
use super::lexical::as_executed;
use super::name::Name;
use super::tokens::{Lexeme, Tokens};
use crate::limits::NAME_BYTES;
use crate::text::clip;

/// The tokens that are still to be read.
#[derive(Clone, Copy)]
pub(crate) struct Cursor<'a> {
    source: &'a str,
    tokens: &'a [Lexeme],
    first_line: u32,
    pub dialect: Dialect,
}

impl<'a> Cursor<'a> {
    pub(crate) fn new(tokens: &'a Tokens, first_line: u32) -> Self {
        Self { source: tokens.source, tokens: &tokens.lexemes, first_line, dialect: tokens.dialect }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.tokens.is_empty()
    }

    pub(crate) fn len(&self) -> usize {
        self.tokens.len()
    }

    pub(crate) fn line(&self) -> u32 {
        self.first_line + self.tokens.first().map_or(0, |lexeme| lexeme.line)
    }

    /// The bytes of all that is left.
    pub(super) fn span(&self) -> Range<usize> {
        self.tokens.first().zip(self.tokens.last()).map_or(0..0, |(first, last)| first.start..last.end)
    }

    /// The source of all that is left.
    pub(crate) fn text(&self) -> &'a str {
        &self.source[self.span()]
    }

    /// The source from here to the statement's end, tokenized or not.
    pub(crate) fn source_to_end(&self) -> &'a str {
        self.tokens.first().map_or("", |first| self.source[first.start..].trim_end())
    }

    pub(crate) fn peek(&self) -> Option<&'a Token> {
        self.tokens.first().map(|lexeme| &lexeme.token)
    }

    /// Splits off the first `count` tokens.
    fn take(&mut self, count: usize) -> Self {
        let (taken, rest) = self.tokens.split_at(count.min(self.tokens.len()));
        self.tokens = rest;
        Self { tokens: taken, ..*self }
    }

    /// Takes one token, or one bracket with all that it holds.
    pub(crate) fn step(&mut self) -> Self {
        self.take(self.tokens.first().map_or(0, |lexeme| lexeme.reach + 1))
    }

    pub(crate) fn rest(&mut self) -> Self {
        self.take(self.tokens.len())
    }

    /// Takes everything up to where `stop` holds, outside brackets.
    pub(crate) fn until(&mut self, stop: impl Fn(&Self) -> bool) -> Self {
        let mut ahead = *self;
        while !ahead.is_empty() && !stop(&ahead) {
            ahead.step();
        }
        self.take(self.len() - ahead.len())
    }

    /// The tokens that were taken since the cursor was `earlier`.
    pub(crate) fn since(&self, mut earlier: Self) -> Self {
        earlier.take(earlier.len() - self.len())
    }

    /// The next token, if it is a word without quotes.
    pub(crate) fn word(&self) -> Option<&'a str> {
        match self.peek()? {
            Token::Word(word) if word.quote_style.is_none() => Some(&word.value),
            _ => None,
        }
    }

    /// Takes the words of `phrase` if they are next, in any case.
    pub(crate) fn eat(&mut self, phrase: &str) -> bool {
        let mut ahead = *self;
        for wanted in phrase.as_bytes().split(|byte| *byte == b' ') {
            if !ahead.word().is_some_and(|word| word.as_bytes().eq_ignore_ascii_case(wanted)) {
                return false;
            }
            ahead.take(1);
        }
        *self = ahead;
        true
    }

    pub(crate) fn eat_any(&mut self, phrases: &[&'static str]) -> Option<&'static str> {
        // Most phrases are ruled out by their first letter.
        let initial = self.word()?.as_bytes().first()?;
        let mut candidates =
            phrases.iter().copied().filter(|phrase| phrase.as_bytes()[0].eq_ignore_ascii_case(initial));
        candidates.find(|phrase| self.eat(phrase))
    }

    pub(crate) fn at_any(&self, phrases: &[&'static str]) -> bool {
        let mut ahead = *self;
        ahead.eat_any(phrases).is_some()
    }

    pub(crate) fn at(&self, token: &Token) -> bool {
        self.peek() == Some(token)
    }

    pub(crate) fn eat_token(&mut self, token: &Token) -> bool {
        self.at(token) && !self.take(1).is_empty()
    }

    pub(crate) fn expected<T>(&self, what: &'static str) -> Parsed<T> {
        let found = self.tokens.first().map(|next| clip(&self.source[next.start..next.end], 40));
        Err(SyntaxError::Expected { what, found })
    }

    pub(crate) fn expect(&mut self, phrase: &'static str) -> Parsed<()> {
        if self.eat(phrase) { Ok(()) } else { self.expected(phrase) }
    }

    pub(crate) fn finish(&self) -> Parsed<()> {
        if self.is_empty() { Ok(()) } else { self.expected("the end") }
    }

    /// Takes a pair of parentheses, and gives what is between them.
    pub(crate) fn group(&mut self) -> Parsed<Self> {
        if !self.at(&Token::LParen) {
            return self.expected("`(`");
        }
        let whole = self.step();
        Ok(Self { tokens: whole.tokens.get(1..whole.len() - 1).unwrap_or_default(), ..whole })
    }

    /// Whether the next token opens a bracket that is also closed.
    pub(crate) fn at_whole_group(&self) -> bool {
        self.at(&Token::LParen) && self.tokens[0].reach > 0
    }

    /// What is between the commas. Empty items are passed over.
    pub(crate) fn items(mut self) -> impl Iterator<Item = Self> {
        std::iter::from_fn(move || {
            while self.eat_token(&Token::Comma) {}
            Some(self.until(|ahead| ahead.at(&Token::Comma))).filter(|item| !item.is_empty())
        })
    }

    pub(crate) fn identifier(&mut self) -> Parsed<String> {
        let name = match self.peek() {
            Some(Token::Word(word)) if word.quote_style.is_none() && self.dialect == Dialect::Postgres => {
                word.value.to_ascii_lowercase()
            }
            Some(Token::Word(word)) => word.value.clone(),
            Some(Token::DoubleQuotedString(name)) => name.clone(),
            Some(Token::SingleQuotedString(name)) if self.dialect == Dialect::Sqlite => name.clone(),
            _ => String::new(),
        };
        if name.is_empty() {
            return self.expected("a name");
        } else if name.len() > NAME_BYTES {
            return Err(SyntaxError::NameTooLong);
        }
        self.take(1);
        Ok(name)
    }

    /// The parts of `a.b.c`.
    pub(crate) fn path(&mut self) -> Parsed<Vec<String>> {
        let mut parts = vec![self.identifier()?];
        while self.eat_token(&Token::Period) {
            parts.push(self.identifier()?);
        }
        Ok(parts)
    }

    pub(crate) fn name(&mut self) -> Parsed<Name> {
        self.path().map(|path| self.name_of(path))
    }

    pub(crate) fn name_of(&self, mut path: Vec<String>) -> Name {
        let name = path.pop().unwrap_or_default();
        Name { schema: path.pop().filter(|_| self.dialect.has_schemas()), name }
    }

    /// `(a, b)`.
    pub(crate) fn identifiers(&mut self) -> Parsed<Vec<String>> {
        self.group()?.items().map(|mut item| item.identifier()).collect()
    }

    pub(crate) fn string(&mut self) -> Parsed<String> {
        let text = match self.peek() {
            Some(
                Token::SingleQuotedString(text)
                | Token::DoubleQuotedString(text)
                | Token::EscapedStringLiteral(text)
                | Token::NationalStringLiteral(text)
                | Token::UnicodeStringLiteral(text),
            ) => text,
            Some(Token::DollarQuotedString(text)) => &text.value,
            _ => return self.expected("a string"),
        };
        self.take(1);
        Ok(text.clone())
    }
}

/// Reads a whole fragment of SQL with one rule of the grammar.
pub(crate) fn read<T>(source: &str, dialect: Dialect, rule: impl FnOnce(&mut Cursor) -> Parsed<T>) -> Parsed<T> {
    let source = as_executed(source, dialect);
    let mut tokens = Tokens::of(&source, dialect);
    if let Some(error) = tokens.error.take() {
        return Err(error);
    }
    let mut cursor = Cursor::new(&tokens, 1);
    let value = rule(&mut cursor)?;
    cursor.finish().map(|()| value)
}
