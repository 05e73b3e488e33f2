//! Cuts a dump into statements, by bytes.

use std::borrow::Cow;

use memchr::memmem;

use super::Dialect;
use crate::text::newlines;

/// One statement, without the comments before it and the delimiter after it.
#[derive(Debug, PartialEq)]
pub(crate) struct Piece<'a> {
    pub text: &'a str,
    pub line: u32,
    /// False when the file ends inside it.
    pub terminated: bool,
}

pub(crate) fn split(source: &str, first_line: u32, dialect: Dialect) -> impl Iterator<Item = Piece<'_>> {
    Splitter { source, dialect, at: 0, line: first_line, counted: 0, delimiter: ";" }
}

struct Splitter<'a> {
    source: &'a str,
    dialect: Dialect,
    at: usize,
    /// The line of byte `counted`.
    line: u32,
    counted: usize,
    delimiter: &'a str,
}

fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'$' || byte >= 0x80
}

fn starts_with_word(text: &[u8], word: &str) -> bool {
    text.get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word.as_bytes()))
        && !text.get(word.len()).copied().is_some_and(is_word_byte)
}

fn line_length(text: &[u8]) -> usize {
    memchr::memchr(b'\n', text).unwrap_or(text.len())
}

/// The length of the `/*!50001` that opens a comment which MySQL runs.
fn code_comment(text: &[u8], dialect: Dialect) -> Option<usize> {
    let rest =
        text.strip_prefix(b"/*!").or_else(|| text.strip_prefix(b"/*M!")).filter(|_| dialect == Dialect::MySql)?;
    let digits = rest.iter().take_while(|byte| byte.is_ascii_digit()).count();
    // mariadb-dump's first line is for its own client, under a version that no server has.
    (!rest.starts_with(b"999999")).then_some(text.len() - rest.len() + digits)
}

/// The length of the comment that `text` starts with; past the end if it is not closed.
fn comment(text: &[u8], dialect: Dialect) -> Option<usize> {
    match text {
        [b'-', b'-', next, ..] if dialect == Dialect::MySql && !next.is_ascii_whitespace() => None,
        [b'-', b'-', ..] => Some(line_length(text)),
        [b'#', ..] if dialect == Dialect::MySql => Some(line_length(text)),
        [b'/', b'*', ..] if code_comment(text, dialect).is_none() => {
            let (mut depth, mut at) = (1, 2);
            while depth > 0 && at <= text.len() {
                let (change, step) = match text[at..] {
                    [b'*', b'/', ..] => (-1, 2),
                    [b'/', b'*', ..] if dialect == Dialect::Postgres => (1, 2),
                    _ => (0, 1),
                };
                (depth, at) = (depth + change, at + step);
            }
            Some(at)
        }
        _ => None,
    }
}

/// The length of the quoted text that starts at `at`; past the end if it is not closed.
fn quoted(bytes: &[u8], at: usize, dialect: Dialect) -> Option<usize> {
    let (before, text) = bytes.split_at(at);
    let close = match text[0] {
        quote @ (b'\'' | b'"') => quote,
        b'`' if dialect != Dialect::Postgres => b'`',
        b'[' if dialect == Dialect::Sqlite => b']',
        b'$' if matches!(dialect, Dialect::Postgres | Dialect::Unknown)
            && !before.last().copied().is_some_and(is_word_byte) =>
        {
            let name = text[1..].iter().take_while(|byte| is_word_byte(**byte) && **byte != b'$').count();
            let tag = text.get(..name + 2).filter(|tag| tag.ends_with(b"$") && !tag[1].is_ascii_digit())?;
            return Some(memmem::find(&text[tag.len()..], tag).map_or(text.len() + 1, |body| body + 2 * tag.len()));
        }
        _ => return None,
    };
    let escapes = match (dialect, before) {
        (Dialect::MySql, _) => close != b'`',
        (Dialect::Postgres, [earlier @ .., b'E' | b'e']) => !earlier.last().copied().is_some_and(is_word_byte),
        _ => false,
    };
    let mut length = 1;
    while let Some(found) = text.get(length..).and_then(|rest| memchr::memchr2(close, b'\\', rest)) {
        length += found + 1;
        if text[length - 1] != close {
            length += usize::from(escapes);
        } else if text.get(length) == Some(&close) && close != b']' {
            length += 1;
        } else {
            return Some(length);
        }
    }
    Some(text.len() + 1)
}

/// Whether a statement can have a `BEGIN … END` body, or a list of statements in parentheses.
fn may_have_body(statement: &[u8]) -> bool {
    let mut words = statement[..statement.len().min(60)].split(u8::is_ascii_whitespace).filter(|word| !word.is_empty());
    let is = |word: &[u8], any: &[&str]| any.iter().any(|known| word.eq_ignore_ascii_case(known.as_bytes()));
    words.next().is_some_and(|word| is(word, &["CREATE"]))
        && words
            .find(|word| !is(word, &["OR", "REPLACE", "TEMP", "TEMPORARY"]) && !starts_with_word(word, "DEFINER"))
            .is_some_and(|word| is(word, &["TRIGGER", "FUNCTION", "PROCEDURE", "RULE"]))
}

impl Splitter<'_> {
    /// Moves past blanks, comments and the lines that are for the client.
    fn skip_to_statement(&mut self) {
        let bytes = self.source.as_bytes();
        while let Some(rest @ [first, ..]) = bytes.get(self.at..) {
            self.at += if first.is_ascii_whitespace() || *first == b';' {
                1
            } else if *first == b'\\' {
                line_length(rest)
            } else if self.dialect == Dialect::MySql && starts_with_word(rest, "DELIMITER") {
                let line = &self.source[self.at..][..line_length(rest)];
                self.delimiter = line.split_whitespace().nth(1).unwrap_or(";");
                line.len()
            } else {
                match comment(rest, self.dialect) {
                    Some(length) if length <= rest.len() => length,
                    _ => return,
                }
            };
        }
    }

    /// Where the delimiter of the statement at `self.at` is.
    fn end(&self) -> Option<usize> {
        let (bytes, delimiter) = (self.source.as_bytes(), self.delimiter.as_bytes());
        let has_body = self.delimiter == ";" && may_have_body(&bytes[self.at..]);
        let (mut at, mut depth) = (self.at, 0_u32);
        loop {
            let byte = *bytes.get(at)?;
            at += match byte {
                _ if byte == delimiter[0] && depth == 0 && bytes[at..].starts_with(delimiter) => return Some(at),
                b'\'' | b'"' | b'`' | b'[' | b'$' => quoted(bytes, at, self.dialect).unwrap_or(1),
                b'-' | b'#' | b'/' => comment(&bytes[at..], self.dialect).unwrap_or(1),
                b'\\' if self.dialect == Dialect::MySql => 2,
                _ if has_body => {
                    let (change, length) = nesting(&bytes[at..]);
                    depth = depth.saturating_add_signed(change);
                    length
                }
                _ => 1,
            };
        }
    }
}

/// How the next word or sign changes the depth of a body, and its length.
fn nesting(text: &[u8]) -> (i32, usize) {
    let word = text.iter().take_while(|byte| is_word_byte(**byte)).count();
    let after = text[word..].trim_ascii_start();
    match text[0] {
        b'(' => (1, 1),
        b')' => (-1, 1),
        // `new.end` is a column.
        b'.' => (0, 1 + text[1..].iter().take_while(|byte| is_word_byte(**byte)).count()),
        _ if starts_with_word(text, "BEGIN") || starts_with_word(text, "CASE") => (1, word),
        _ if starts_with_word(text, "END") && starts_with_word(after, "CASE") => (-1, text.len() - after.len() + 4),
        _ if starts_with_word(text, "END") => {
            (-i32::from(!["IF", "LOOP", "WHILE", "REPEAT"].iter().any(|inner| starts_with_word(after, inner))), word)
        }
        _ => (0, word.max(1)),
    }
}

impl<'a> Iterator for Splitter<'a> {
    type Item = Piece<'a>;

    fn next(&mut self) -> Option<Piece<'a>> {
        self.skip_to_statement();
        let start = Some(self.at).filter(|start| *start < self.source.len())?;
        self.line += newlines(&self.source.as_bytes()[self.counted..start]);
        self.counted = start;
        let end = self.end();
        self.at = end.map_or(self.source.len(), |end| end + self.delimiter.len());
        let text = &self.source[start..end.unwrap_or(self.source.len())];
        Some(Piece { text, line: self.line, terminated: end.is_some() })
    }
}

/// The statement as the server sees it: without the marks of `/*!50001 … */`, and with `\'` outside a string, which
/// MySQL writes in expressions, as `'`.
pub(super) fn unveil(statement: &str, dialect: Dialect) -> Cow<'_, str> {
    if dialect != Dialect::MySql || !(statement.contains("/*") || statement.contains("\\'")) {
        return Cow::Borrowed(statement);
    }
    let bytes = statement.as_bytes();
    let (mut plain, mut at, mut inside) = (Vec::with_capacity(bytes.len()), 0, false);
    while let Some(rest @ [_, ..]) = bytes.get(at..) {
        let opener = code_comment(rest, dialect);
        if let Some(length) = opener.or((inside && rest.starts_with(b"*/")).then_some(2)) {
            (inside, at) = (opener.is_some(), at + length);
            plain.push(b' ');
        } else if let Some(length) = rest.strip_prefix(b"\\'").and_then(|text| memmem::find(text, b"\\'")) {
            plain.extend([b"'", &rest[2..2 + length], b"'"].concat());
            at += length + 4;
        } else {
            let length = quoted(bytes, at, dialect).or_else(|| comment(rest, dialect)).unwrap_or(1).min(rest.len());
            plain.extend(&rest[..length]);
            at += length;
        }
    }
    Cow::Owned(String::from_utf8_lossy(&plain).into_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn texts(source: &str, dialect: Dialect) -> Vec<&str> {
        split(source, 1, dialect).map(|piece| piece.text).collect()
    }

    #[test]
    fn semicolons_in_quotes_and_bodies_do_not_cut() {
        for (dialect, statement) in [
            (Dialect::Postgres, r#"SELECT 'a;\', "b;", E'c\';', $x$ $$; $x$ /* ; /* ; */ ; */"#),
            (Dialect::Postgres, "CREATE FUNCTION f() RETURNS int BEGIN ATOMIC SELECT CASE WHEN a THEN 1 END; END"),
            (Dialect::Postgres, "CREATE RULE r AS ON DELETE TO t DO (DELETE FROM a; DELETE FROM b;)"),
            (Dialect::MySql, r"SELECT 'a\';', `b;`"),
            (Dialect::Sqlite, "CREATE TRIGGER t AFTER INSERT ON a BEGIN UPDATE [b;] SET c = new.end; END"),
        ] {
            assert_eq!(texts(&format!("-- x;\n{statement};\nNEXT;"), dialect), [statement, "NEXT"]);
        }
    }

    #[test]
    fn lines_for_the_client_are_not_statements() {
        assert_eq!(texts("\\restrict a'b\nA;\n\\unrestrict a'b\n", Dialect::Postgres), ["A"]);
        let dump = "/*M!999999\\- enable the sandbox mode */\nDELIMITER ;;\nA; B;;\nDELIMITER ;\nC;";
        assert_eq!(texts(dump, Dialect::MySql), ["A; B", "C"]);
    }

    #[test]
    fn a_cut_off_statement_is_marked() {
        let last = split("A;\n\nCREATE TABLE t (a 'b", 1, Dialect::Postgres).last();
        assert_eq!(last, Some(Piece { text: "CREATE TABLE t (a 'b", line: 3, terminated: false }));
    }

    #[test]
    fn what_mysql_runs_in_comments_is_kept() {
        let statement = r"/*!50001 VIEW v*/ AS '/*!*/' = _utf8\'x\'";
        assert_eq!(unveil(statement, Dialect::MySql), "  VIEW v  AS '/*!*/' = _utf8'x'");
    }
}
