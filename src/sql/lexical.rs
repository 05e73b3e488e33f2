//! Where words, comments and quoted text end, told from bytes alone.

use std::borrow::Cow;

use memchr::memmem;

use super::dialect::Dialect;

pub(super) fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'$' || byte >= 0x80
}

pub(super) fn starts_with_word(text: &[u8], word: &str) -> bool {
    text.get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word.as_bytes()))
        && !text.get(word.len()).copied().is_some_and(is_word_byte)
}

pub(super) fn line_length(text: &[u8]) -> usize {
    memchr::memchr(b'\n', text).unwrap_or(text.len())
}

/// The length of the `/*!50001` that opens a comment which MySQL runs.
fn version_comment_opener(text: &[u8], dialect: Dialect) -> Option<usize> {
    let rest =
        text.strip_prefix(b"/*!").or_else(|| text.strip_prefix(b"/*M!")).filter(|_| dialect == Dialect::MySql)?;
    let digits = rest.iter().take_while(|byte| byte.is_ascii_digit()).count();
    // mariadb-dump's first line is for its own client, under a version that no server has.
    (!rest.starts_with(b"999999")).then_some(text.len() - rest.len() + digits)
}

/// The length of the comment that `text` starts with; past the end if it is not closed.
pub(super) fn comment_length(text: &[u8], dialect: Dialect) -> Option<usize> {
    match text {
        [b'-', b'-', next, ..] if dialect == Dialect::MySql && !next.is_ascii_whitespace() => None,
        [b'-', b'-', ..] => Some(line_length(text)),
        [b'#', ..] if dialect == Dialect::MySql => Some(line_length(text)),
        [b'/', b'*', ..] if version_comment_opener(text, dialect).is_none() => {
            Some(block_comment_length(text, dialect))
        }
        _ => None,
    }
}

fn block_comment_length(text: &[u8], dialect: Dialect) -> usize {
    let mut depth = 1;
    let mut at = "/*".len();
    while depth > 0 && at <= text.len() {
        if text[at..].starts_with(b"*/") {
            depth -= 1;
            at += 2;
        } else if text[at..].starts_with(b"/*") && dialect == Dialect::Postgres {
            depth += 1;
            at += 2;
        } else {
            at += 1;
        }
    }
    at
}

/// The length of the quoted text that starts at `at`; past the end if it is not closed.
pub(super) fn quoted_length(bytes: &[u8], at: usize, dialect: Dialect) -> Option<usize> {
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
        (Dialect::Postgres, [earlier @ .., b'E' | b'e']) => {
            close == b'\'' && !earlier.last().copied().is_some_and(is_word_byte)
        }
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

/// The statement as the server sees it: without the marks of `/*!50001 … */`, and with `\'` outside a string, which
/// MySQL writes in expressions, as `'`.
pub(crate) fn as_executed(statement: &str, dialect: Dialect) -> Cow<'_, str> {
    if dialect != Dialect::MySql || !(statement.contains("/*") || statement.contains("\\'")) {
        return Cow::Borrowed(statement);
    }
    let bytes = statement.as_bytes();
    let mut executed = Vec::with_capacity(bytes.len());
    let mut is_in_version_comment = false;
    let mut at = 0;
    while let Some(rest @ [_, ..]) = bytes.get(at..) {
        if let Some(length) = version_comment_opener(rest, dialect) {
            is_in_version_comment = true;
            executed.push(b' ');
            at += length;
        } else if is_in_version_comment && rest.starts_with(b"*/") {
            is_in_version_comment = false;
            executed.push(b' ');
            at += 2;
        } else if let Some(length) = rest.strip_prefix(b"\\'").and_then(|text| memmem::find(text, b"\\'")) {
            executed.extend([b"'", &rest[2..2 + length], b"'"].concat());
            at += length + 4;
        } else {
            let length = quoted_length(bytes, at, dialect).or_else(|| comment_length(rest, dialect)).unwrap_or(1);
            executed.extend(&rest[..length.min(rest.len())]);
            at += length;
        }
    }
    Cow::Owned(String::from_utf8_lossy(&executed).into_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_mysql_runs_in_comments_is_kept() {
        let statement = r"/*!50001 VIEW v*/ AS '/*!*/' = _utf8\'x\'";
        assert_eq!(as_executed(statement, Dialect::MySql), "  VIEW v  AS '/*!*/' = _utf8'x'");
    }
}
