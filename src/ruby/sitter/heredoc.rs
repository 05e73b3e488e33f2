//! Heredocs, which are read from their opener and the text below it.

use super::strings;
use crate::ruby::tree::Expr;
use crate::text::{is_word_char, without_indent};

#[derive(PartialEq)]
enum Style {
    Plain,
    /// `<<-`: the closing line may be indented.
    Dash,
    /// `<<~`: and the body loses its indentation.
    Squiggly,
}

/// The start of a heredoc, such as `<<~'SQL'`.
pub(super) struct Opener<'a> {
    pub word: &'a str,
    /// In bytes, after the `<<`.
    pub length: usize,
    style: Style,
    is_raw: bool,
}

pub(super) struct Body {
    pub value: Expr,
    /// In bytes, with the closing line.
    pub length: usize,
}

impl<'a> Opener<'a> {
    /// Reads what follows `<<`.
    pub(super) fn read(text: &'a str) -> Option<Self> {
        let (style, rest) = match text.split_at_checked(1) {
            Some(("~", rest)) => (Style::Squiggly, rest),
            Some(("-", rest)) => (Style::Dash, rest),
            _ => (Style::Plain, text),
        };
        let quote = rest.chars().next().filter(|c| matches!(c, '\'' | '"' | '`'));
        let (word, after) = match quote {
            Some(quote) => rest[1..].split_once(quote)?,
            None => rest.split_at(rest.find(|c| !is_word_char(c)).unwrap_or(rest.len())),
        };
        (!word.is_empty()).then_some(Self {
            word,
            length: text.len() - after.len(),
            style,
            is_raw: quote == Some('\''),
        })
    }

    pub(super) fn is_closed_by(&self, line: &str) -> bool {
        let line = if self.style == Style::Plain { line } else { line.trim_start() };
        line.trim_end_matches('\n') == self.word
    }

    /// From the text that starts with its first line.
    pub(super) fn body(&self, text: &str) -> Body {
        let length: usize = text.split_inclusive('\n').take_while(|line| !self.is_closed_by(line)).map(str::len).sum();
        let (written, rest) = text.split_at(length);
        let body = if self.style == Style::Squiggly { without_indent(written) } else { written.into() };
        let value = if self.is_raw {
            Expr::Str(body.into())
        } else if interpolates(&body) {
            Expr::Other(Vec::new())
        } else {
            Expr::string(&strings::escaped(&body))
        };
        Body { value, length: length + rest.split_inclusive('\n').next().map_or(0, str::len) }
    }
}

/// Whether double-quoted text holds `#{…}`, `#@name` or `#$name`.
fn interpolates(raw: &str) -> bool {
    let mut bytes = raw.as_bytes();
    loop {
        bytes = match bytes {
            [] => return false,
            [b'#', b'{', ..] | [b'#', b'@' | b'$', b'a'..=b'z' | b'A'..=b'Z' | b'_' | b'@', ..] => return true,
            [b'\\', _, rest @ ..] | [_, rest @ ..] => rest,
        };
    }
}
