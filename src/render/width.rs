//! Fits text to the width of a terminal.

use textwrap::core::Word;
use textwrap::{Options, WordSeparator, WordSplitter};

/// Nothing reads well in less.
const NARROWEST: usize = 40;
/// A longer one is prose, such as a message in a line of code.
const LONGEST_STRING: usize = 40;

/// How many characters a line may have.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Width(usize);

impl Width {
    /// For a pipe or a file, where a program may look for a whole line.
    pub(crate) const UNLIMITED: Self = Self(u32::MAX as usize);

    pub(crate) fn of(columns: u16) -> Self {
        Self(usize::from(columns).max(NARROWEST))
    }

    pub(super) fn columns(self) -> usize {
        self.0
    }

    /// The lines of `text`, the first after `lead` and the others after `indent` spaces. A word is never split.
    pub(super) fn wrap(self, lead: &str, text: &str, indent: usize) -> Vec<String> {
        // No character is wider than it has bytes.
        if lead.len() + text.len() <= self.0 {
            return vec![format!("{lead}{text}")];
        }
        let indent = " ".repeat(indent);
        let options = Options::new(self.0)
            .initial_indent(lead)
            .subsequent_indent(&indent)
            .break_words(false)
            .word_splitter(WordSplitter::NoHyphenation)
            .word_separator(WordSeparator::Custom(words));
        textwrap::wrap(text, options).into_iter().map(Into::into).collect()
    }
}

pub(super) fn longest_word(text: &str) -> usize {
    words(text).map(|word| textwrap::core::display_width(&word)).max().unwrap_or(0)
}

/// A short string in quotes is one word, since a new line would change its value for whoever copies it.
fn words(text: &str) -> Box<dyn Iterator<Item = Word<'_>> + '_> {
    let (mut words, mut start) = (Vec::new(), 0);
    let (mut open_quote, mut before) = (None, ' ');
    for (at, c) in text.char_indices() {
        if open_quote.is_none() && before == ' ' && c != ' ' && at > start {
            words.push(Word::from(&text[start..at]));
            start = at;
        }
        let is_apostrophe = before.is_alphanumeric();
        match open_quote {
            Some(quote) if c == quote => open_quote = None,
            None if matches!(c, '\'' | '"')
                && !is_apostrophe
                && text[at + 1..].chars().take(LONGEST_STRING).any(|later| later == c) =>
            {
                open_quote = Some(c);
            }
            _ => {}
        }
        before = c;
    }
    words.push(Word::from(&text[start..]));
    Box::new(words.into_iter())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_string_stays_whole_and_an_apostrophe_opens_none() {
        let lines = Width::of(40).wrap("  ", "the app's default of the column is 'not yet known' in Order's table", 6);
        assert_eq!(lines, ["  the app's default of the column is", "      'not yet known' in Order's table"]);
    }

    proptest::proptest! {
        #![proptest_config(proptest::test_runner::Config { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..Default::default() })]
        #[test]
        fn no_word_is_lost_or_split(text in "[a-c é'\"]{0,200}", columns in 0..100_u16) {
            let wrapped = Width::of(columns).wrap("", &text, 2).join("\n");
            assert!(wrapped.split_whitespace().eq(text.split_whitespace()));
        }
    }
}
