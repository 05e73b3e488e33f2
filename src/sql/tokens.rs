//! SQL text as tokens, each with the bytes that it came from.

use sqlparser::tokenizer::{Location, Token, TokenWithSpan, Tokenizer};

use super::dialect::Dialect;
use super::error::SyntaxError;
use crate::limits::STATEMENT_BYTES;
use crate::text::narrow;

/// Enough of a statement to tell what it is, and what it is about.
pub(crate) const OPENING_BYTES: usize = 4096;

pub(super) struct Lexeme {
    pub token: Token,
    pub start: usize,
    pub end: usize,
    /// Counted from 0.
    pub line: u32,
    /// For an opening bracket, how many tokens later its partner is.
    pub reach: usize,
}

/// Without whitespace and comments.
pub(crate) struct Tokens<'a> {
    pub(super) source: &'a str,
    pub(super) dialect: Dialect,
    /// After an error, those before it.
    pub(super) lexemes: Vec<Lexeme>,
    pub error: Option<SyntaxError>,
}

impl<'a> Tokens<'a> {
    /// Text past the limit has no tokens, since they take 200 times its size.
    pub(crate) fn of(source: &'a str, dialect: Dialect) -> Self {
        let mut tokens = Self { source, dialect, lexemes: Vec::new(), error: None };
        if source.len() > STATEMENT_BYTES {
            tokens.error = Some(SyntaxError::TooLong);
        } else {
            tokens.tokenize();
        }
        tokens
    }

    /// The first tokens of a statement of any length.
    pub(crate) fn opening(source: &'a str, dialect: Dialect) -> Self {
        let opening = &source[..source.floor_char_boundary(OPENING_BYTES)];
        let mut tokens = Self::of(opening, dialect);
        if opening.len() < source.len() {
            // The cut may have gone through the last one.
            tokens.lexemes.pop_if(|last| last.end == opening.len() && matches!(last.token, Token::Word(_)));
        }
        Self { source, ..tokens }
    }

    /// Nothing if a part of the text has none.
    pub(super) fn whole(self) -> Option<Vec<Lexeme>> {
        self.error.is_none().then_some(self.lexemes)
    }

    fn tokenize(&mut self) {
        // Each size that is asked of the allocator takes fresh pages of its own, so there are few.
        let mut spanned = Vec::with_capacity((self.source.len() / 3 + 2).next_power_of_two());
        let result = Tokenizer::new(self.dialect.rules(), self.source).tokenize_with_location_into_buf(&mut spanned);
        self.error = result.err().map(|error| SyntaxError::Token(error.message));
        self.lexemes.reserve((spanned.len() / 2 + 1).next_power_of_two());
        let mut offsets = Offsets::new(self.source);
        let mut open_brackets = Vec::new();
        for TokenWithSpan { token, span } in spanned {
            let position = self.lexemes.len();
            match token {
                Token::Whitespace(_) => continue,
                Token::LParen | Token::LBracket => open_brackets.push(position),
                Token::RParen | Token::RBracket => match open_brackets.pop() {
                    Some(opener) => self.lexemes[opener].reach = position - opener,
                    None => _ = self.error.get_or_insert(SyntaxError::BracketNotOpened),
                },
                _ => {}
            }
            let line = narrow(usize::try_from(span.start.line).unwrap_or_default()).saturating_sub(1);
            let (start, end) = (offsets.of(span.start), offsets.of(span.end));
            self.lexemes.push(Lexeme { token, start, end, line, reach: 0 });
        }
        if !open_brackets.is_empty() {
            self.error.get_or_insert(SyntaxError::BracketNotClosed);
        }
    }
}

/// Turns lines and character columns, which only ever grow, into bytes.
struct Offsets<'a> {
    source: &'a str,
    is_ascii: bool,
    byte: usize,
    at: Location,
}

impl<'a> Offsets<'a> {
    fn new(source: &'a str) -> Self {
        Self { source, is_ascii: source.is_ascii(), byte: 0, at: Location::new(1, 1) }
    }

    fn of(&mut self, location: Location) -> usize {
        while self.at.line < location.line {
            let rest = &self.source.as_bytes()[self.byte..];
            self.byte += memchr::memchr(b'\n', rest).map_or(rest.len(), |at| at + 1);
            self.at = Location::new(self.at.line + 1, 1);
        }
        let rest = &self.source[self.byte..];
        let columns = location.column.saturating_sub(self.at.column);
        self.at.column += columns;
        let columns = usize::try_from(columns).unwrap_or_default();
        self.byte +=
            if self.is_ascii { columns.min(rest.len()) } else { rest.chars().take(columns).map(char::len_utf8).sum() };
        self.byte
    }
}
