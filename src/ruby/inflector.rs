//! Active Support's inflector, with the rules that the app adds.

use std::borrow::Cow;

use regex_lite::{Regex, RegexBuilder};
use strum::EnumString;

use super::tree;
use crate::text::{is_word_char, rows};

enum Rule {
    Ending {
        before: &'static str,
        ending: Cow<'static, str>,
        replacement: Cow<'static, str>,
    },
    /// `ending` is what any word that it matches ends with, which spares most words the pattern.
    Pattern {
        pattern: Regex,
        ending: String,
        replacement: String,
    },
}

/// One of the inflector's lists, as `inflect.clear` names it.
#[derive(Clone, Copy, PartialEq, EnumString)]
#[strum(serialize_all = "snake_case")]
pub(crate) enum Inflections {
    All,
    Plurals,
    Singulars,
    Uncountables,
    Acronyms,
}

/// What `inflect.plural` and `inflect.singular` look for.
#[derive(Clone, Copy)]
pub(crate) enum Pattern<'a> {
    Text(&'a str),
    Regex(&'a tree::Regex),
}

/// The last rule of a list that fits a word is the one used.
pub(crate) struct Inflector {
    plurals: Vec<Rule>,
    singulars: Vec<Rule>,
    uncountables: Vec<String>,
    acronyms: Vec<String>,
}

impl Default for Inflector {
    fn default() -> Self {
        let mut stock =
            Self { plurals: Vec::new(), singulars: Vec::new(), uncountables: Vec::new(), acronyms: Vec::new() };
        let table: Vec<[&str; 4]> = rows(include_str!("../../grammars/inflections.tsv")).collect();
        for [kind, before, endings, replacement] in table.into_iter().rev() {
            for ending in endings.split(' ') {
                let rule = Rule::Ending { before, ending: ending.into(), replacement: replacement.into() };
                match kind {
                    "plural" => stock.plurals.push(rule),
                    "singular" => stock.singulars.push(rule),
                    "irregular" => stock.add_irregular(ending, replacement),
                    _ => stock.uncountables.push(ending.into()),
                }
            }
        }
        stock
    }
}

/// What comes before `ending`, in any case.
fn stem<'a>(word: &'a str, ending: &str) -> Option<&'a str> {
    let (stem, end) = word.split_at_checked(word.len().checked_sub(ending.len())?)?;
    end.eq_ignore_ascii_case(ending).then_some(stem)
}

impl Rule {
    fn apply(&self, word: &str) -> Option<String> {
        match self {
            Self::Ending { before, ending, replacement } => {
                let stem = stem(word, ending)?;
                let last = stem.chars().next_back().map(|c| c.to_ascii_lowercase());
                let fits = match *before {
                    "" => true,
                    "^" => last.is_none(),
                    letters => last.is_some_and(|last| letters.contains(last) != letters.starts_with('!')),
                };
                // The letters that stay the same keep their case.
                let kept = ending.bytes().zip(replacement.bytes()).take_while(|(a, b)| a == b && a.is_ascii()).count();
                fits.then(|| [&word[..stem.len() + kept], &replacement[kept..]].concat())
            }
            Self::Pattern { pattern, ending, replacement } => (stem(word, ending).is_some() && pattern.is_match(word))
                .then(|| pattern.replace(word, replacement).into()),
        }
    }

    /// `replacement` is in Ruby's `\1` style. Nothing if the pattern is more than our regular expressions can do.
    fn of_pattern(pattern: Pattern, replacement: &str) -> Option<Self> {
        let (source, ignores_case, is_extended) = match pattern {
            Pattern::Text(text) => (regex_lite::escape(text), false, false),
            Pattern::Regex(regex) => {
                let source = regex.source.replace("\\Z", "$").replace("\\z", "$").replace("\\/", "/");
                (source, regex.ignores_case, regex.is_extended)
            }
        };
        let ending = if is_extended { "" } else { fixed_ending(&source) }.into();
        let replacement = (0..10)
            .fold(replacement.replace('$', "$$"), |text, n| text.replace(&format!("\\{n}"), &format!("${{{n}}}")));
        let pattern = RegexBuilder::new(&source).case_insensitive(ignores_case).ignore_whitespace(is_extended).build();
        Some(Self::Pattern { pattern: pattern.ok()?, ending, replacement })
    }
}

/// The letters that every match of a regular expression ends with, as far as that is plain to see.
fn fixed_ending(source: &str) -> &str {
    let is_plain = !source.contains(['|', '\\']) && !source.contains("(?");
    let body = source.strip_suffix('$').filter(|_| is_plain).unwrap_or_default().trim_end_matches(')');
    &body[body.trim_end_matches(|c: char| c.is_ascii_alphabetic()).len()..]
}

impl Inflector {
    pub(crate) fn add_acronym(&mut self, word: &str) {
        self.acronyms.extend((!word.is_empty()).then(|| word.into()));
    }

    pub(crate) fn add_uncountables(&mut self, words: Vec<String>) {
        self.uncountables.extend(words);
    }

    /// Adds to the plurals or to the singulars. Nothing if the pattern cannot be used.
    pub(crate) fn add_rule(&mut self, list: Inflections, pattern: Pattern, replacement: &str) -> Option<()> {
        let rule = Rule::of_pattern(pattern, replacement)?;
        self.uncountables.retain(|word| word != replacement && !matches!(pattern, Pattern::Text(text) if text == word));
        let rules = if list == Inflections::Plurals { &mut self.plurals } else { &mut self.singulars };
        rules.push(rule);
        Some(())
    }

    pub(crate) fn clear(&mut self, cleared: Inflections) {
        let keeps = |list| cleared != list && cleared != Inflections::All;
        self.plurals.retain(|_| keeps(Inflections::Plurals));
        self.singulars.retain(|_| keeps(Inflections::Singulars));
        self.uncountables.retain(|_| keeps(Inflections::Uncountables));
        self.acronyms.retain(|_| keeps(Inflections::Acronyms));
    }

    pub(crate) fn add_irregular(&mut self, singular: &str, plural: &str) {
        self.uncountables.retain(|word| word != singular && word != plural);
        for ending in [singular, plural] {
            let rule = |to: &str| Rule::Ending {
                before: "",
                ending: ending.to_owned().into(),
                replacement: to.to_owned().into(),
            };
            self.plurals.push(rule(plural));
            self.singulars.push(rule(singular));
        }
    }

    fn inflect(&self, word: &str, rules: &[Rule]) -> String {
        let uncountable = |known: &String| stem(word, known).is_some_and(|stem| !stem.ends_with(is_word_char));
        if word.is_empty() || self.uncountables.iter().any(uncountable) {
            return word.into();
        }
        rules.iter().rev().find_map(|rule| rule.apply(word)).unwrap_or_else(|| word.into())
    }

    pub(crate) fn pluralize(&self, word: &str) -> String {
        self.inflect(word, &self.plurals)
    }

    pub(crate) fn singularize(&self, word: &str) -> String {
        self.inflect(word, &self.singulars)
    }

    /// `line_items` to `LineItem`.
    pub(crate) fn classify(&self, table: &str) -> String {
        let without_schema = table.rsplit('.').next().unwrap_or(table);
        self.camelize(&self.singularize(without_schema))
    }

    /// `Shop::LineItem` to `line_item_id`.
    pub(crate) fn foreign_key(&self, class_name: &str) -> String {
        self.underscore(demodulize(class_name)) + "_id"
    }

    /// `shop/api_key` to `Shop::ApiKey`, or `Shop::APIKey` with that acronym.
    pub(crate) fn camelize(&self, path: &str) -> String {
        let mut name = String::with_capacity(path.len());
        for (position, segment) in path.split('/').enumerate() {
            name += if position > 0 { "::" } else { "" };
            for word in segment.split('_') {
                let mut letters = word.chars();
                match self.acronyms.iter().find(|acronym| acronym.eq_ignore_ascii_case(word)) {
                    Some(acronym) => name += acronym,
                    None => name.extend(letters.next().map(|c| c.to_ascii_uppercase()).into_iter().chain(letters)),
                }
            }
        }
        name
    }

    /// `Shop::APIKey` to `shop/api_key`.
    pub(crate) fn underscore(&self, name: &str) -> String {
        let (mut path, mut rest, mut previous) = (String::with_capacity(name.len() + 8), name, '/');
        while let Some(c) = rest.chars().next() {
            if let Some(inner) = rest.strip_prefix("::") {
                path.push('/');
                (previous, rest) = ('/', inner);
                continue;
            }
            let whole = |acronym: &&String| {
                rest.strip_prefix(&***acronym).is_some_and(|after| !after.starts_with(char::is_lowercase))
            };
            // Most letters start no acronym, which their first byte is enough to tell.
            let mut candidates = self.acronyms.iter().filter(|acronym| acronym.bytes().next() == rest.bytes().next());
            let acronym = candidates.find(whole);
            let length = acronym.map_or(c.len_utf8(), String::len);
            let starts_word = match acronym {
                Some(_) => previous.is_ascii_alphanumeric(),
                None if previous.is_ascii_uppercase() => {
                    c.is_ascii_uppercase() && rest[1..].starts_with(char::is_lowercase)
                }
                None => c.is_ascii_uppercase() && previous.is_ascii_alphanumeric(),
            };
            if starts_word {
                path.push('_');
            }
            for letter in rest[..length].chars() {
                match letter {
                    '-' => path.push('_'),
                    _ if letter.is_ascii() => path.push(letter.to_ascii_lowercase()),
                    _ => path.extend(letter.to_lowercase()),
                }
            }
            (previous, rest) = (if acronym.is_some() { 'a' } else { c }, &rest[length..]);
        }
        path
    }
}

/// `Shop::LineItem` to `LineItem`.
pub(crate) fn demodulize(class_name: &str) -> &str {
    class_name.rfind(':').map_or(class_name, |colon| &class_name[colon + 1..])
}

/// The default name of the table that joins two: both in order, and a prefix that they share only once.
pub(crate) fn join_table_name(one: &str, other: &str) -> String {
    let (first, second) = (one.min(other), one.max(other));
    let mut prefixes =
        first.rmatch_indices(['_', '.']).map(|(at, _)| &first[..=at]).filter(|prefix| prefix.len() < first.len());
    let rest = prefixes.find_map(|prefix| second.strip_prefix(prefix).filter(|rest| !rest.is_empty()));
    format!("{first}_{}", rest.unwrap_or(second))
}

/// In lower case and without underscores, a path and its constant are the same under any inflection.
pub(crate) fn plain_name(name: &str) -> String {
    let mut plain = String::with_capacity(name.len());
    for c in name.chars().filter(|c| *c != '_') {
        match c {
            ':' if plain.ends_with('/') => {}
            ':' => plain.push('/'),
            other => plain.push(other),
        }
    }
    plain.make_ascii_lowercase();
    plain
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_stock_rules_are_rails_own_with_their_oddities() {
        let stock = Inflector::default();
        for (singular, plural) in [
            ("status", "statuses"),
            ("sales_person", "sales_people"),
            ("medium", "media"),
            ("exercise", "exercises"),
            ("index", "indices"),
            ("wife", "wives"),
            ("day", "days"),
            ("query", "queries"),
            ("sheep", "sheep"),
            ("price", "prices"),
            ("leafe", "leaves"),
            ("cach", "caches"),
            ("analysis", "analyses"),
            ("Box", "Boxes"),
        ] {
            assert_eq!(stock.singularize(plural), singular);
            assert_eq!(stock.pluralize(singular), plural);
        }
        assert_eq!(stock.underscore("Shop::HTMLPage2Pdf"), "shop/html_page2_pdf");
    }
}
