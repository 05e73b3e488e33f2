//! One statement's tokens, and the steps that a grammar takes over them.

use sqlparser::tokenizer::{Location, Token, TokenWithSpan, Tokenizer};

use super::{Dialect, Name};
use crate::text::{clip, narrow};

/// The error is what was expected and not found.
pub(super) type Parsed<T> = Result<T, String>;

pub(super) struct Lexeme {
    pub token: Token,
    start: usize,
    end: usize,
    line: u32,
    /// For an opening bracket, how many tokens later its partner is.
    reach: usize,
}

/// Tokenizes without whitespace and comments. On an error, the tokens before it come with it.
pub(super) fn tokenize(source: &str, dialect: Dialect) -> (Vec<Lexeme>, Parsed<()>) {
    let mut spanned = Vec::with_capacity(source.len() / 3 + 2);
    let result = Tokenizer::new(dialect.rules(), source).tokenize_with_location_into_buf(&mut spanned);
    let mut result = result.map_err(|error| error.message.to_lowercase());
    let mut offsets = Offsets { source, ascii: source.is_ascii(), byte: 0, at: Location::new(1, 1) };
    let (mut lexemes, mut open): (Vec<Lexeme>, Vec<usize>) = (Vec::with_capacity(spanned.len() / 2 + 1), Vec::new());
    for TokenWithSpan { token, span } in spanned {
        let position = lexemes.len();
        match token {
            Token::Whitespace(_) => continue,
            Token::LParen | Token::LBracket => open.push(position),
            Token::RParen | Token::RBracket => match open.pop() {
                Some(opener) => lexemes[opener].reach = position - opener,
                None => result = result.and(Err("a bracket closes that was not opened".into())),
            },
            _ => {}
        }
        let line = narrow(usize::try_from(span.start.line).unwrap_or_default()).saturating_sub(1);
        lexemes.push(Lexeme { token, start: offsets.of(span.start), end: offsets.of(span.end), line, reach: 0 });
    }
    (lexemes, result.and(if open.is_empty() { Ok(()) } else { Err("a bracket is not closed".into()) }))
}

/// Turns lines and character columns, which only ever grow, into bytes.
struct Offsets<'a> {
    source: &'a str,
    ascii: bool,
    byte: usize,
    at: Location,
}

impl Offsets<'_> {
    fn of(&mut self, location: Location) -> usize {
        while self.at.line < location.line {
            let rest = &self.source.as_bytes()[self.byte..];
            self.byte += memchr::memchr(b'\n', rest).map_or(rest.len(), |at| at + 1);
            self.at = Location::new(self.at.line + 1, 1);
        }
        let (rest, columns) = (&self.source[self.byte..], location.column.saturating_sub(self.at.column));
        self.at.column += columns;
        let columns = usize::try_from(columns).unwrap_or_default();
        self.byte +=
            if self.ascii { columns.min(rest.len()) } else { rest.chars().take(columns).map(char::len_utf8).sum() };
        self.byte
    }
}

/// The tokens that are still to be read.
#[derive(Clone, Copy)]
pub(super) struct Cursor<'a> {
    source: &'a str,
    tokens: &'a [Lexeme],
    first_line: u32,
    pub dialect: Dialect,
}

impl<'a> Cursor<'a> {
    pub(super) fn new(source: &'a str, tokens: &'a [Lexeme], first_line: u32, dialect: Dialect) -> Self {
        Self { source, tokens, first_line, dialect }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.tokens.is_empty()
    }

    pub(super) fn len(&self) -> usize {
        self.tokens.len()
    }

    pub(super) fn line(&self) -> u32 {
        self.first_line + self.tokens.first().map_or(0, |lexeme| lexeme.line)
    }

    /// The source of all that is left.
    pub(super) fn text(&self) -> &'a str {
        self.tokens.first().zip(self.tokens.last()).map_or("", |(first, last)| &self.source[first.start..last.end])
    }

    /// The source from here to the statement's end, tokenized or not.
    pub(super) fn source_to_end(&self) -> &'a str {
        self.tokens.first().map_or("", |first| self.source[first.start..].trim_end())
    }

    pub(super) fn peek(&self) -> Option<&'a Token> {
        self.tokens.first().map(|lexeme| &lexeme.token)
    }

    /// Splits off the first `count` tokens.
    fn take(&mut self, count: usize) -> Self {
        let (taken, rest) = self.tokens.split_at(count.min(self.tokens.len()));
        self.tokens = rest;
        Self { tokens: taken, ..*self }
    }

    /// Takes one token, or one bracket with all that it holds.
    pub(super) fn step(&mut self) -> Self {
        self.take(self.tokens.first().map_or(0, |lexeme| lexeme.reach + 1))
    }

    pub(super) fn rest(&mut self) -> Self {
        self.take(self.tokens.len())
    }

    /// Takes everything up to where `stop` holds, outside brackets.
    pub(super) fn until(&mut self, stop: impl Fn(&Self) -> bool) -> Self {
        let mut ahead = *self;
        while !ahead.is_empty() && !stop(&ahead) {
            ahead.step();
        }
        self.take(self.len() - ahead.len())
    }

    /// The tokens that were taken since the cursor was `earlier`.
    pub(super) fn since(&self, mut earlier: Self) -> Self {
        earlier.take(earlier.len() - self.len())
    }

    /// The next token, if it is a word without quotes.
    pub(super) fn word(&self) -> Option<&'a str> {
        match self.peek()? {
            Token::Word(word) if word.quote_style.is_none() => Some(&word.value),
            _ => None,
        }
    }

    /// Takes the words of `phrase` if they are next, in any case.
    pub(super) fn eat(&mut self, phrase: &str) -> bool {
        let (mut ahead, mut wanted) = (*self, phrase.as_bytes());
        while let Some(word) = ahead.word() {
            let Some((start, rest)) = wanted.split_at_checked(word.len()) else { break };
            if !matches!(rest.first(), None | Some(b' ')) || !start.eq_ignore_ascii_case(word.as_bytes()) {
                break;
            }
            ahead.take(1);
            let Some(rest) = rest.get(1..) else {
                *self = ahead;
                return true;
            };
            wanted = rest;
        }
        false
    }

    pub(super) fn eat_any(&mut self, phrases: &[&'static str]) -> Option<&'static str> {
        phrases.iter().copied().find(|phrase| self.eat(phrase))
    }

    pub(super) fn at_any(&self, phrases: &[&'static str]) -> bool {
        { *self }.eat_any(phrases).is_some()
    }

    pub(super) fn at(&self, token: &Token) -> bool {
        self.peek() == Some(token)
    }

    pub(super) fn eat_token(&mut self, token: &Token) -> bool {
        self.at(token) && !self.take(1).is_empty()
    }

    pub(super) fn expected<T>(&self, what: &str) -> Parsed<T> {
        Err(match { *self }.take(1).text() {
            "" => format!("expected {what} before the end"),
            found => format!("expected {what}, found `{}`", clip(found, 40)),
        })
    }

    pub(super) fn expect(&mut self, phrase: &str) -> Parsed<()> {
        if self.eat(phrase) { Ok(()) } else { self.expected(phrase) }
    }

    pub(super) fn finish(&self) -> Parsed<()> {
        if self.is_empty() { Ok(()) } else { self.expected("the end") }
    }

    /// Takes a pair of parentheses, and gives what is between them.
    pub(super) fn group(&mut self) -> Parsed<Self> {
        if !self.at(&Token::LParen) {
            return self.expected("`(`");
        }
        let whole = self.step();
        Ok(Self { tokens: whole.tokens.get(1..whole.len() - 1).unwrap_or_default(), ..whole })
    }

    /// What is between the commas. Empty items are passed over.
    pub(super) fn items(mut self) -> impl Iterator<Item = Self> {
        std::iter::from_fn(move || {
            while self.eat_token(&Token::Comma) {}
            Some(self.until(|ahead| ahead.at(&Token::Comma))).filter(|item| !item.is_empty())
        })
    }

    pub(super) fn identifier(&mut self) -> Parsed<String> {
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
        }
        self.take(1);
        Ok(name)
    }

    /// The parts of `a.b.c`.
    pub(super) fn path(&mut self) -> Parsed<Vec<String>> {
        let mut parts = vec![self.identifier()?];
        while self.eat_token(&Token::Period) {
            parts.push(self.identifier()?);
        }
        Ok(parts)
    }

    pub(super) fn name(&mut self) -> Parsed<Name> {
        self.path().map(|path| self.name_of(path))
    }

    pub(super) fn name_of(&self, mut path: Vec<String>) -> Name {
        let name = path.pop().unwrap_or_default();
        Name { schema: path.pop().filter(|_| self.dialect.has_schemas()), name }
    }

    /// `(a, b)`.
    pub(super) fn identifiers(&mut self) -> Parsed<Vec<String>> {
        self.group()?.items().map(|mut item| item.identifier()).collect()
    }

    pub(super) fn string(&mut self) -> Parsed<String> {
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
pub(super) fn read<T>(source: &str, dialect: Dialect, rule: impl FnOnce(&mut Cursor) -> Parsed<T>) -> Parsed<T> {
    let source = super::split::unveil(source, dialect);
    let (tokens, result) = tokenize(&source, dialect);
    result?;
    let mut cursor = Cursor::new(&source, &tokens, 1, dialect);
    let value = rule(&mut cursor)?;
    cursor.finish().map(|()| value)
}
