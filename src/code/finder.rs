//! Finds some names in a file's text, without parsing it.

use aho_corasick::AhoCorasick;

use crate::text::{is_word_char, newlines};

pub(super) struct Finder(AhoCorasick);

/// A whole word in a text.
pub(super) struct Occurrence<'t> {
    pub word: &'t str,
    pub line: u32,
    /// What its line has before it.
    pub before: &'t str,
}

impl Finder {
    /// Each name that is looked for must hold one of the `parts`.
    pub(super) fn new<'p>(parts: impl IntoIterator<Item = &'p str>) -> Self {
        let parts: Vec<&str> = parts.into_iter().filter(|part| !part.is_empty()).collect();
        // For several parts it would look ahead for their rarest letters, and source is full of those.
        let automaton = AhoCorasick::builder().prefilter(parts.len() == 1).build(parts);
        Self(automaton.expect("the limits on names and objects keep it small"))
    }

    /// The words that hold a part and are wanted, in order.
    pub(super) fn find<'t>(
        &self,
        text: &'t str,
        is_wanted: impl Fn(&str) -> bool,
    ) -> impl Iterator<Item = Occurrence<'t>> {
        let (mut searched, mut line, mut line_start, mut counted) = (0, 1, 0, 0);
        let next_word = move || {
            let part = self.0.find(&text[searched..])?;
            let start = searched + text[searched..searched + part.start()].trim_end_matches(is_word_char).len();
            searched = text.len() - text[searched + part.end()..].trim_start_matches(is_word_char).len();
            Some((start, &text[start..searched]))
        };
        std::iter::from_fn(next_word).filter(move |(_, word)| is_wanted(word)).map(move |(start, word)| {
            let passed = &text.as_bytes()[counted..start];
            line_start = memchr::memrchr(b'\n', passed).map_or(line_start, |at| counted + at + 1);
            (line, counted) = (line + newlines(passed), start);
            Occurrence { word, line, before: &text[line_start..start] }
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_whole_words_are_found_each_on_its_line() {
        let text = "name names\n\né first_name name_was?\nname";
        let finder = Finder::new(["name"]);
        let found = finder.find(text, |word| matches!(word, "name" | "name_was"));
        let found: Vec<_> = found.map(|one| (one.word, one.line, one.before)).collect();
        assert_eq!(found, [("name", 1, ""), ("name_was", 3, "é first_name "), ("name", 4, "")]);
    }
}
