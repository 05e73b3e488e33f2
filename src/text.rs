//! Small operations on text that every stage needs.

use std::borrow::Cow;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use wildmatch::WildMatch;

/// The rows of a table in `grammars/`: tab-separated cells, `-` for an empty one.
pub(crate) fn rows<const N: usize>(table: &'static str) -> impl Iterator<Item = [&'static str; N]> {
    table.lines().filter(|line| !line.is_empty() && !line.starts_with('#')).map(|line| {
        let mut cells = line.split('\t');
        std::array::from_fn(|_| cells.next().filter(|cell| *cell != "-").unwrap_or(""))
    })
}

/// Line numbers and counts are 32 bits wide; the size limits keep them far below that.
pub(crate) fn narrow(number: usize) -> u32 {
    u32::try_from(number).unwrap_or(u32::MAX)
}

pub(crate) fn newlines(bytes: &[u8]) -> u32 {
    narrow(memchr::memchr_iter(b'\n', bytes).count())
}

pub(crate) fn is_word_char(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// The identifiers in some text.
pub(crate) fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c| !is_word_char(c)).filter(|word| !word.is_empty())
}

/// Whether `name` stands in `text` as a whole word, in any case.
pub(crate) fn mentions(text: &str, name: &str) -> bool {
    if name.chars().all(is_word_char) {
        words(text).any(|word| word.eq_ignore_ascii_case(name))
    } else {
        text.to_lowercase().contains(&name.to_lowercase())
    }
}

/// Finds which of many names a text [`mentions`], in one pass over the text.
pub(crate) struct Mentions<'a, T> {
    by_word: FxHashMap<unicase::Ascii<&'a str>, Vec<T>>,
    /// The names that are more than one word, such as `order date`.
    phrases: Vec<(&'a str, T)>,
}

impl<'a, T: Copy> Mentions<'a, T> {
    /// Each name comes with what it stands for.
    pub(crate) fn of(names: impl IntoIterator<Item = (&'a str, T)>) -> Self {
        let mut found = Self { by_word: FxHashMap::default(), phrases: Vec::new() };
        for (name, value) in names {
            if name.chars().all(is_word_char) {
                found.by_word.entry(unicase::Ascii::new(name)).or_default().push(value);
            } else {
                found.phrases.push((name, value));
            }
        }
        found
    }

    /// What the names in a text stand for. A word that is repeated is found again.
    pub(crate) fn found_in<'t>(&'t self, text: &'t str) -> impl Iterator<Item = T> {
        let by_word: &FxHashMap<unicase::Ascii<&'t str>, Vec<T>> = &self.by_word;
        let words = words(text).filter_map(|word| by_word.get(&unicase::Ascii::new(word))).flatten();
        let phrases = self.phrases.iter().filter(|(phrase, _)| mentions(text, phrase)).map(|(_, value)| value);
        words.chain(phrases).copied()
    }

    pub(crate) fn any_in(&self, text: &str) -> bool {
        self.found_in(text).next().is_some()
    }
}

pub(crate) fn casefold(text: &str) -> Cow<'_, str> {
    if text.bytes().all(|b| b.is_ascii() && !b.is_ascii_uppercase()) {
        Cow::Borrowed(text)
    } else {
        Cow::Owned(unicase::UniCase::new(text).to_folded_case())
    }
}

/// Patterns for whole names, in which `*` is any text and `?` any one character.
pub(crate) struct Patterns<'a> {
    /// A long list is mostly plain names, which need not each be tried.
    plain: FxHashSet<&'a str>,
    with_wildcards: Vec<(&'a str, WildMatch)>,
}

impl<'a> Patterns<'a> {
    pub(crate) fn new(patterns: &'a [String]) -> Self {
        let (with_wildcards, plain): (Vec<&str>, Vec<&str>) =
            patterns.iter().map(String::as_str).partition(|pattern| pattern.contains(['*', '?']));
        Self {
            plain: plain.into_iter().collect(),
            with_wildcards: with_wildcards.into_iter().map(|pattern| (pattern, WildMatch::new(pattern))).collect(),
        }
    }

    pub(crate) fn match_name(&self, name: &str) -> bool {
        self.matching(name).next().is_some()
    }

    /// The patterns that match a name, as they are written.
    pub(crate) fn matching(&self, name: &str) -> impl Iterator<Item = &'a str> {
        let matched = self.with_wildcards.iter().filter(move |(_, matcher)| matcher.matches(name));
        self.plain.get(name).copied().into_iter().chain(matched.map(|(pattern, _)| *pattern))
    }
}

/// At most `limit` characters, the last an ellipsis when some are cut.
pub(crate) fn clip(text: &str, limit: usize) -> String {
    if text.chars().nth(limit).is_none() {
        return text.to_owned();
    }
    text.chars().take(limit.saturating_sub(1)).chain(['…']).collect()
}

pub(crate) fn one_line(text: &str) -> String {
    text.split_whitespace().join(" ")
}

/// Spells out the characters that would move a terminal's cursor or turn its text around.
pub(crate) fn printable(text: &str) -> Cow<'_, str> {
    let acts_on_terminal = |c: char| c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    if !text.contains(acts_on_terminal) {
        return Cow::Borrowed(text);
    }
    let mut shown = String::new();
    for c in text.chars() {
        if acts_on_terminal(c) { shown.extend(c.escape_default()) } else { shown.push(c) }
    }
    Cow::Owned(shown)
}

/// The last part of a path in the app.
pub(crate) fn file_name(path: &str) -> &str {
    path.rsplit_once('/').map_or(path, |(_, name)| name)
}

/// The first of the nearest names, if a slip of the hand would explain the difference.
pub(crate) fn meant<'a>(written: &str, names: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let written = clip(written, 100).to_lowercase();
    let most_edits = if written.len() <= 4 { 1 } else { 2 };
    let edits = names.into_iter().map(|name| (strsim::osa_distance(&written, &name.to_lowercase()), name));
    edits.filter(|(edits, _)| *edits <= most_edits).min_by_key(|(edits, _)| *edits).map(|(_, name)| name)
}

/// `1 table`, `2 tables`.
pub(crate) fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// "a, b and c", or "a, b and others" past the limit. Nothing if there are none.
pub(crate) fn first_few(mut names: impl Iterator<Item = String>, limit: usize) -> Option<String> {
    let mut named: Vec<String> = names.by_ref().take(limit).collect();
    let last = if names.next().is_some() { "others".into() } else { named.pop()? };
    Some(if named.is_empty() { last } else { format!("{} and {last}", named.join(", ")) })
}

/// A name as a Ruby symbol, for code that we suggest.
pub(crate) fn ruby_symbol(name: &str) -> String {
    let word = name.strip_suffix(['?', '!']).unwrap_or(name);
    if word.chars().all(is_word_char) && word.starts_with(|c: char| !c.is_numeric()) {
        return format!(":{name}");
    }
    format!(":{}", ruby_string(name))
}

/// One name as a symbol, several as an array of them.
pub(crate) fn ruby_symbols(names: &[String]) -> String {
    match names {
        [one] => ruby_symbol(one),
        several => format!("[{}]", several.iter().map(|name| ruby_symbol(name)).join(", ")),
    }
}

/// Text as a Ruby string in which nothing is interpolated.
pub(crate) fn ruby_string(text: &str) -> String {
    format!("{text:?}").replace('#', "\\#")
}

/// Lines without the indentation that they all have.
pub(crate) fn without_indent(text: &str) -> String {
    let indent = |line: &str| line.len() - line.trim_start_matches([' ', '\t']).len();
    let margin = text.lines().filter(|line| !line.trim().is_empty()).map(indent).min().unwrap_or(0);
    text.split_inclusive('\n').map(|line| &line[indent(line).min(margin)..]).collect()
}

/// Orders two numbers written in digits, however long.
pub(crate) fn numeric(digits: &str) -> (usize, &str) {
    let digits = digits.trim_start_matches('0');
    (digits.len(), digits)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn many_names_are_found_as_each_alone_would_be() {
        let names = ["email", "mail", "Order Date", "name"];
        let text = r#"lower(EMAIL) || "order date" || names"#;
        let together: Vec<&str> = Mentions::of(names.map(|name| (name, name))).found_in(text).collect();
        let alone: Vec<&str> = names.into_iter().filter(|name| mentions(text, name)).collect();
        assert_eq!(together, ["email", "Order Date"]);
        assert_eq!(together, alone);
    }

    #[test]
    fn patterns_match_whole_names() {
        let written = ["user", "users", "*_id", "use?s", "*s"].map(String::from);
        let patterns = Patterns::new(&written);
        assert_eq!(patterns.matching("users").collect_vec(), ["users", "use?s", "*s"]);
        assert_eq!(patterns.matching("user_ids").collect_vec(), ["*s"]);
    }

    #[test]
    fn control_characters_are_spelled_out() {
        assert_eq!(printable("a\u{1b}[2J\n\u{202e}é"), "a\\u{1b}[2J\\n\\u{202e}é");
    }
}
