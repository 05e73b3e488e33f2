//! Decodes the text of Ruby's string literals and numbers.

use super::Expr;

/// The contents of a double-quoted string.
pub(super) fn escaped(raw: &str) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(raw.len());
    let mut rest = raw;
    while let Some((plain, after)) = rest.split_once('\\') {
        bytes.extend(plain.as_bytes());
        rest = escape(after, &mut bytes);
    }
    bytes.extend(rest.as_bytes());
    bytes
}

/// Up to `most` digits at the start of `text`, as a number, and what follows them.
fn digits(text: &str, radix: u32, most: usize) -> (u32, &str) {
    let length = text.chars().take(most).take_while(|c| c.is_digit(radix)).count();
    (u32::from_str_radix(&text[..length], radix).unwrap_or_default(), &text[length..])
}

/// Decodes what follows one backslash, and returns the rest.
fn escape<'a>(text: &'a str, bytes: &mut Vec<u8>) -> &'a str {
    let mut push = |c: char| bytes.extend(c.encode_utf8(&mut [0; 4]).as_bytes());
    let character = |code| char::from_u32(code).unwrap_or(char::REPLACEMENT_CHARACTER);
    let mut rest = text.chars();
    let Some(first) = rest.next() else { return text };
    let rest = rest.as_str();
    let (byte, rest) = match first {
        '0'..='7' => digits(text, 8, 3),
        'x' => digits(rest, 16, 2),
        'u' => {
            if let Some((codes, rest)) = rest.strip_prefix('{').and_then(|rest| rest.split_once('}')) {
                codes.split_whitespace().for_each(|code| push(character(digits(code, 16, 6).0)));
                return rest;
            }
            let (code, rest) = digits(rest, 16, 4);
            push(character(code));
            return rest;
        }
        'c' | 'C' | 'M' => {
            let mut rest = if first == 'c' { rest } else { rest.strip_prefix('-').unwrap_or(rest) }.chars();
            let key = rest.next().map_or(0, u32::from);
            (
                if first == 'M' {
                    key | 0x80
                } else if key == 63 {
                    127
                } else {
                    key & 0x9f
                },
                rest.as_str(),
            )
        }
        '\n' => return rest,
        other => {
            let named = "abefnrstv".find(other).map(|at| char::from(b"\x07\x08\x1b\x0c\n\r \t\x0b"[at]));
            push(named.unwrap_or(other));
            return rest;
        }
    };
    bytes.push(byte.to_le_bytes()[0]);
    rest
}

/// The contents of a single-quoted string, where a backslash only protects itself and the `special` characters.
pub(super) fn verbatim(raw: &str, special: impl Fn(char) -> bool) -> String {
    let mut text = String::with_capacity(raw.len());
    let mut chars = raw.chars().peekable();
    while let Some(c) = chars.next() {
        text.push(if c == '\\' { chars.next_if(|&next| next == '\\' || special(next)).unwrap_or(c) } else { c });
    }
    text
}

pub(super) fn from_bytes(bytes: Vec<u8>) -> Expr {
    String::from_utf8(bytes).map_or_else(|error| Expr::Bytes(error.into_bytes()), Expr::Str)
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

/// The start of a heredoc, such as `<<~'SQL'`.
pub(super) struct Opener<'a> {
    pub word: &'a str,
    style: Option<char>,
    raw: bool,
}

impl<'a> Opener<'a> {
    /// Reads what follows `<<`. An unclosed quote takes in all the rest, as it does in the grammar.
    pub(super) fn read(text: &'a str) -> Option<Self> {
        let style = text.chars().next().filter(|c| matches!(c, '~' | '-'));
        let text = &text[style.map_or(0, char::len_utf8)..];
        let quote = text.chars().next().filter(|c| matches!(c, '\'' | '"' | '`'));
        let word = match quote {
            Some(quote) => text[1..].split(quote).next()?,
            None => text.split(|c| !crate::text::is_word_char(c)).next().filter(|word| !word.is_empty())?,
        };
        Some(Self { word, style, raw: quote == Some('\'') })
    }

    pub(super) fn is_closed_by(&self, line: &str) -> bool {
        self.word == if self.style.is_some() { line.trim_start() } else { line }.trim_end_matches('\n')
    }

    /// Its value, from the text that starts with its first line, and how many bytes it takes of that.
    pub(super) fn body(&self, text: &str) -> (Expr, usize) {
        let lines: Vec<&str> = text.split_inclusive('\n').take_while(|line| !self.is_closed_by(line)).collect();
        let length: usize = lines.iter().map(|line| line.len()).sum();
        let taken = length + text[length..].split_inclusive('\n').next().map_or(0, str::len);
        let indent = |line: &str| line.len() - line.trim_start_matches([' ', '\t']).len();
        let least = lines.iter().filter(|line| !line.trim().is_empty()).map(|line| indent(line)).min();
        let margin = if self.style == Some('~') { least.unwrap_or(0) } else { 0 };
        let body: String = lines.iter().map(|line| &line[indent(line).min(margin)..]).collect();
        let value = match self.raw {
            true => Expr::Str(body),
            false if interpolates(&body) => Expr::Other(Vec::new()),
            false => from_bytes(escaped(&body)),
        };
        (value, taken)
    }
}

pub(super) fn integer(text: &str) -> Option<String> {
    let text = text.replace('_', "").to_ascii_lowercase();
    let (radix, digits) = match text.as_bytes() {
        [b'0', b'x', ..] => (16, &text[2..]),
        [b'0', b'b', ..] => (2, &text[2..]),
        [b'0', b'o', ..] => (8, &text[2..]),
        [b'0', b'd', ..] => (10, &text[2..]),
        [b'0', _, ..] => (8, &text[1..]),
        _ => return Some(text),
    };
    u128::from_str_radix(digits, radix).ok().map(|number| number.to_string())
}
