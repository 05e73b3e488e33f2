//! Keeps from the grammar the heredocs that make it abort the process.
//!
//! Its scanner saves the word of each open heredoc, with a one-byte length, in a buffer of 1,024 bytes that open
//! interpolations share. So it is shown only the heredocs that are plain to see and that fit. Every other `<<` before a
//! word becomes `,,`. That is a syntax error in code, and harmless in a string or a comment, since values are cut from
//! the original text.

use std::borrow::Cow;
use std::cell::LazyCell;
use std::collections::VecDeque;

use rustc_hash::FxHashSet;

use super::heredoc::Opener;

const LONGEST_WORD: usize = 200;
const OPEN_BYTES: usize = 500;
/// What the scanner saves of a heredoc besides its word.
const BYTES_BESIDE_WORD: usize = 4;

pub(super) fn defuse(source: &str) -> Cow<'_, [u8]> {
    let mut defused = Cow::Borrowed(source.as_bytes());
    if memchr::memmem::find(source.as_bytes(), b"<<").is_none() {
        return defused;
    }
    let all_lines = LazyCell::new(|| source.lines().map(str::trim_start).collect::<FxHashSet<_>>());
    // The heredoc whose body is being read is the first.
    let (mut open, mut braces, mut start) = (VecDeque::<Opener>::new(), Braces::default(), 0);
    for line in source.split_inclusive('\n') {
        let mut shown = Vec::new();
        if let Some(first) = open.front() {
            if first.is_closed_by(line) {
                open.pop_front();
            } else if line.contains("#{") || line.ends_with("\\\n") {
                // Either would let the body run on past its closing line.
                defused.to_mut()[start..start + line.len()]
                    .iter_mut()
                    .filter(|c| b"#\\".contains(c))
                    .for_each(|c| *c = b'_');
            }
        } else {
            braces.read(line);
            let is_closed = |(_, opener): &(usize, Opener)| all_lines.contains(opener.word);
            let openers =
                if braces.interpolations == 0 && line.contains("<<") { openers_in_code(line) } else { Vec::new() };
            (shown, open) = openers.into_iter().filter(is_closed).unzip();
        }
        for at in memchr::memchr_iter(b'<', line.as_bytes()).filter(|at| may_open(&line[*at..]) && !shown.contains(at))
        {
            defused.to_mut()[start + at..start + at + 2].copy_from_slice(b",,");
        }
        start += line.len();
    }
    defused
}

fn may_open(text: &str) -> bool {
    text.strip_prefix("<<")
        .is_some_and(|rest| rest.starts_with(|c: char| crate::text::is_word_char(c) || "~-'\"`".contains(c)))
}

/// Those outside a line's strings and comment, by where they start. None if the line's end is not plainly one.
fn openers_in_code(line: &str) -> Vec<(usize, Opener<'_>)> {
    let (mut openers, mut held, mut quote, mut at) = (Vec::new(), 0, None, 0);
    while let Some(&byte) = line.as_bytes().get(at) {
        match (quote, byte) {
            (Some(_), b'\\') => at += 1,
            (Some(open), _) => quote = quote.filter(|_| byte != open),
            (None, b'"' | b'\'') => quote = Some(byte),
            (None, b'#') => break,
            // These may start a literal that goes on in the next line.
            (None, b'%' | b'/' | b'`' | b'\\' | b'?') if !openers.is_empty() => return Vec::new(),
            (None, b'<') if may_open(&line[at..]) => {
                let Some(opener) = Opener::read(&line[at + 2..]) else { return Vec::new() };
                held += opener.word.len() + BYTES_BESIDE_WORD;
                if opener.word.len() > LONGEST_WORD || held > OPEN_BYTES {
                    return Vec::new();
                }
                let length = opener.length;
                openers.push((at, opener));
                at += length + 1;
            }
            (None, _) => {}
        }
        at += 1;
    }
    if quote.is_some() { Vec::new() } else { openers }
}

/// Counts the `#{` that are open.
#[derive(Default)]
struct Braces {
    interpolations: usize,
    /// For each open brace, whether it starts an interpolation.
    open: Vec<bool>,
}

impl Braces {
    fn read(&mut self, line: &str) {
        for at in memchr::memchr2_iter(b'{', b'}', line.as_bytes()) {
            if line[at..].starts_with('{') {
                let backslashes =
                    line[..at].strip_suffix('#').map(|before| before.len() - before.trim_end_matches('\\').len());
                let is_interpolation = backslashes.is_some_and(|count| count % 2 == 0);
                self.open.push(is_interpolation);
                self.interpolations += usize::from(is_interpolation);
            } else {
                self.interpolations -= usize::from(self.open.pop() == Some(true));
            }
        }
    }
}
