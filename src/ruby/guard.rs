//! Keeps from the grammar the heredocs that make it abort the process.
//!
//! Its scanner saves each open heredoc's word, with a one-byte length, in a buffer of 1,024 bytes that open
//! interpolations share. A `<<` that could overflow either becomes `+ `. That is still valid where the `<<` was an
//! operator, a syntax error where it was a heredoc, and harmless in a string, since values are cut from the original.

use std::borrow::Cow;

use tree_sitter::Range;

use super::strings::Opener;

const LONGEST_WORD: usize = 200;
const OPEN_BYTES: usize = 500;
const OPEN_INTERPOLATIONS: usize = 50;

/// The parser sees only the `ranges`, if there are any, so a heredoc that is closed outside them stays open.
pub(super) fn defuse<'a>(source: &'a str, ranges: &[Range]) -> Cow<'a, [u8]> {
    let mut defused = Cow::Borrowed(source.as_bytes());
    let Some(last) = memchr::memmem::rfind(source.as_bytes(), b"<<") else { return defused };
    // The heredoc being read is the last.
    let mut open: Vec<Opener> = Vec::new();
    let mut nesting = Nesting::default();
    let (mut end, mut ranges) = (0, ranges.iter().peekable());
    for line in source.split_inclusive('\n') {
        let start = end;
        end += line.len();
        if start > last {
            break;
        }
        ranges.next_if(|range| range.end_byte <= start);
        if ranges.peek().is_some_and(|range| start < range.start_byte) {
            nesting.advance(source.as_bytes(), start);
            nesting.read = end;
            continue;
        }
        open.pop_if(|innermost| innermost.is_closed_by(line));
        let before = open.len();
        for at in memchr::memchr_iter(b'<', line.as_bytes()).filter(|at| line[at + 1..].starts_with('<')) {
            let after = start + at + 2;
            let window = &source[after..source.floor_char_boundary(after + 4 * LONGEST_WORD)];
            let Some(opener) = Opener::read(window) else { continue };
            let held: usize = open.iter().chain([&opener]).map(|heredoc| heredoc.word.len() + 4).sum();
            nesting.advance(source.as_bytes(), after);
            if opener.word.len() > LONGEST_WORD || held > OPEN_BYTES || nesting.depth > OPEN_INTERPOLATIONS {
                defused.to_mut()[after - 2..after].copy_from_slice(b"+ ");
            } else if opener.word != "self" || !line[..at].trim_end().ends_with("class") {
                open.insert(before, opener);
            }
        }
    }
    defused
}

/// How many `#{` are open.
#[derive(Default)]
struct Nesting {
    read: usize,
    depth: usize,
    /// For each open brace, whether it starts an interpolation.
    braces: Vec<bool>,
}

impl Nesting {
    fn advance(&mut self, source: &[u8], to: usize) {
        for at in memchr::memchr2_iter(b'{', b'}', &source[self.read..to]).map(|at| self.read + at) {
            if source[at] == b'{' {
                let interpolation = source[..at].ends_with(b"#");
                self.braces.push(interpolation);
                self.depth += usize::from(interpolation);
            } else {
                self.depth -= usize::from(self.braces.pop() == Some(true));
            }
        }
        self.read = to;
    }
}
