//! Tells from a file's text that it can neither make a claim nor answer one, which spares its parse.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::derived;
use super::finder::Finder;
use super::mention::without_sign;
use super::methods::Method;
use super::walk::DEFINING_WORDS;
use crate::text::is_word_char;

pub(super) struct Signs {
    words: FxHashSet<&'static str>,
    finder: Finder,
}

/// `order.total = 1`, or `def total=`.
fn has_writer(text: &str) -> bool {
    let is_writer = |at: usize| {
        let (before, after) = (text[..at].trim_end(), &text[at + 1..]);
        let before_name = before.trim_end_matches(is_word_char);
        let follows_receiver = [".", "::", "def"].iter().any(|sign| before_name.trim_end().ends_with(sign));
        before_name.len() < before.len() && follows_receiver && !after.starts_with(['=', '~', '>'])
    };
    memchr::memchr_iter(b'=', text.as_bytes()).any(is_writer)
}

impl Signs {
    pub(super) fn new() -> Self {
        let words: FxHashSet<&str> = Method::with_claims().map(without_sign).chain(DEFINING_WORDS).collect();
        Self { finder: Finder::new(words.iter().copied().sorted()), words }
    }

    /// Not for a model's own files, in which any macro and any method may matter.
    pub(super) fn are_in(&self, text: &str) -> bool {
        let is_sign = |word: &str| {
            self.words.contains(word) || word.starts_with("validates") || derived::built_by(word).is_some()
        };
        has_writer(text) || self.finder.find(text, is_sign).next().is_some()
    }
}

#[cfg(test)]
mod tests {
    use super::Signs;

    #[test]
    fn a_query_a_writer_or_a_definition_is_one() {
        let signs = Signs::new();
        for ruby in [
            "A.where(b: 1)",
            "a&.b = 1",
            "a.\n  b=1",
            "def b=(c) end",
            "a.build_b",
            "validates_size_of :a",
            "attr_writer :a",
        ] {
            assert!(signs.are_in(ruby), "{ruby}");
        }
        for ruby in ["A = { 1 => 2 }", "a = b.c == d", "nowhere.renew"] {
            assert!(!signs.are_in(ruby), "{ruby}");
        }
    }
}
