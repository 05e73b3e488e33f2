//! Finds some names in a file's text, without parsing it.

use aho_corasick::{AhoCorasick, Match, packed};
use itertools::Itertools;

use crate::text::{is_word_char, newlines};

/// Looking for a part among more than these would cost more than it saves.
const MOST_COMPARED: usize = 256;

pub(super) enum Finder {
    /// Compares many bytes at once, and is several times as quick.
    OfFew(packed::Searcher),
    OfMany(AhoCorasick),
}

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
        let parts = shortest(parts.into_iter().filter(|part| !part.is_empty()).sorted().dedup().collect());
        // Its prefilter would look ahead for the parts' rarest letters, and source is full of those.
        let automaton = || AhoCorasick::builder().prefilter(false).build(&parts);
        match packed::Searcher::new(&parts) {
            Some(searcher) => Self::OfFew(searcher),
            None => Self::OfMany(automaton().expect("the limits on names and objects keep it small")),
        }
    }

    fn first_part(&self, text: &str) -> Option<Match> {
        match self {
            Self::OfFew(searcher) => searcher.find(text),
            Self::OfMany(automaton) => automaton.find(text),
        }
    }

    /// The words that hold a part and are wanted, in order.
    pub(super) fn find<'t>(
        &self,
        text: &'t str,
        is_wanted: impl Fn(&str) -> bool,
    ) -> impl Iterator<Item = Occurrence<'t>> {
        let (mut searched, mut line, mut line_start, mut counted) = (0, 1, 0, 0);
        let next_word = move || {
            let part = self.first_part(&text[searched..])?;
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

/// A word that holds `build_order` also holds `order`.
fn shortest(parts: Vec<&str>) -> Vec<&str> {
    if parts.len() > MOST_COMPARED {
        return parts;
    }
    let holds_another = |part: &str| {
        part.chars().all(is_word_char) && parts.iter().any(|other| other.len() < part.len() && part.contains(other))
    };
    parts.iter().copied().filter(|part| !holds_another(part)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn few_parts_and_many_find_the_same_words() {
        let text = "build_order(Order, reorder)\nordinal order_ids";
        let unused: Vec<String> = (0..300).map(|number| format!("x{number}y")).collect();
        for others in [&unused[..0], &unused[..100], &unused[..]] {
            let finder = Finder::new(others.iter().map(String::as_str).chain(["build_order", "order", "Order"]));
            let found = finder.find(text, |_| true).map(|one| one.word).collect_vec();
            assert_eq!(found, ["build_order", "Order", "reorder", "order_ids"]);
        }
    }

    #[test]
    fn only_whole_words_are_found_each_on_its_line() {
        let text = "name names\n\né first_name name_was?\nname";
        let finder = Finder::new(["name"]);
        let found = finder.find(text, |word| matches!(word, "name" | "name_was"));
        let found: Vec<_> = found.map(|one| (one.word, one.line, one.before)).collect();
        assert_eq!(found, [("name", 1, ""), ("name_was", 3, "é first_name "), ("name", 4, "")]);
    }
}
