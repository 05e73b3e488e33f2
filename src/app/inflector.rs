//! Active Support's inflector, with the rules that the app adds.

use std::borrow::Cow;

use regex_lite::{Regex, RegexBuilder};

use crate::ruby::{Call, Expr, Node};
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
                    "irregular" => stock.irregular(ending, replacement),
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

    /// From the arguments of `inflect.plural`: a regular expression or a string, and Ruby's `\1` style of replacement.
    fn pattern(rule: &Expr, replacement: &str) -> Option<Self> {
        let (source, flags) = match rule {
            Expr::Regex(text) if text.contains("#{") => return None,
            Expr::Regex(text) => {
                let body = text.strip_prefix("%r").unwrap_or(text).get(1..)?;
                let (source, flags) = body.rsplit_once(|c: char| !c.is_ascii_alphabetic())?;
                (source.replace("\\Z", "$").replace("\\z", "$").replace("\\/", "/"), flags)
            }
            other => (regex_lite::escape(other.text()?), ""),
        };
        let is_plain = !source.contains(['|', '\\']) && !source.contains("(?") && !flags.contains('x');
        let body = source.strip_suffix('$').filter(|_| is_plain).unwrap_or_default().trim_end_matches(')');
        let ending = body[body.trim_end_matches(|c: char| c.is_ascii_alphabetic()).len()..].into();
        let replacement = (0..10)
            .fold(replacement.replace('$', "$$"), |text, n| text.replace(&format!("\\{n}"), &format!("${{{n}}}")));
        let mut builder = RegexBuilder::new(&source);
        let pattern =
            builder.case_insensitive(flags.contains('i')).ignore_whitespace(flags.contains('x')).build().ok()?;
        Some(Self::Pattern { pattern, ending, replacement })
    }
}

impl Inflector {
    /// Takes in an `ActiveSupport::Inflector.inflections` block. `unknown` gets the line of what cannot be read.
    pub(super) fn learn(&mut self, inflections: &Call, unknown: &mut dyn FnMut(u32)) {
        let english = inflections.arguments.first().is_none_or(|locale| locale.expr.text() == Some("en"));
        let Some(block) = inflections.block.as_ref().filter(|_| english) else { return };
        let inflect = block.parameters.first().map_or("_1", |parameter| &parameter.name);
        Node::each_call(&block.body, &mut |call, line| {
            if call.receiver_name().is_some_and(|name| name == inflect || name == "it") && self.add(call).is_none() {
                unknown(line);
            }
        });
    }

    fn add(&mut self, call: &Call) -> Option<()> {
        let text = |position: usize| call.arguments.get(position)?.expr.text();
        match &*call.method {
            "acronym" => self.acronyms.push(text(0).filter(|word| !word.is_empty())?.into()),
            "irregular" => self.irregular(&text(0)?.to_lowercase(), &text(1)?.to_lowercase()),
            "uncountable" => {
                for argument in &call.arguments {
                    self.uncountables.extend(argument.expr.texts()?);
                }
            }
            kind @ ("plural" | "singular") => {
                let rule = Rule::pattern(&call.arguments.first()?.expr, text(1)?)?;
                self.uncountables.retain(|word| ![text(0), text(1)].contains(&Some(word)));
                if kind == "plural" { &mut self.plurals } else { &mut self.singulars }.push(rule);
            }
            "clear" => {
                let clears = |scope| text(0).is_none_or(|given| given == "all" || given == scope);
                self.plurals.retain(|_| !clears("plurals"));
                self.singulars.retain(|_| !clears("singulars"));
                self.uncountables.retain(|_| !clears("uncountables"));
                self.acronyms.retain(|_| !clears("acronyms"));
            }
            _ => {}
        }
        Some(())
    }

    fn irregular(&mut self, singular: &str, plural: &str) {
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
        let name = name.replace("::", "/");
        let (mut path, mut rest, mut previous) = (String::with_capacity(name.len() + 4), &*name, '/');
        while let Some(c) = rest.chars().next() {
            let whole = |acronym: &&String| {
                rest.strip_prefix(&***acronym).is_some_and(|after| !after.starts_with(char::is_lowercase))
            };
            let acronym = self.acronyms.iter().find(whole);
            let length = acronym.map_or(c.len_utf8(), String::len);
            let starts_word = match acronym {
                Some(_) => previous.is_ascii_alphanumeric(),
                None if previous.is_ascii_uppercase() => {
                    c.is_ascii_uppercase() && rest[1..].starts_with(char::is_lowercase)
                }
                None => c.is_ascii_uppercase() && previous.is_ascii_alphanumeric(),
            };
            path += if starts_word { "_" } else { "" };
            path.extend(rest[..length].chars().flat_map(char::to_lowercase).map(|c| if c == '-' { '_' } else { c }));
            (previous, rest) = (if acronym.is_some() { 'a' } else { c }, &rest[length..]);
        }
        path
    }
}

/// The default name of the table that joins two: both in order, and a prefix that they share only once.
pub(crate) fn join_table_name(one: &str, other: &str) -> String {
    let (first, second) = (one.min(other), one.max(other));
    let mut prefixes =
        first.rmatch_indices(['_', '.']).map(|(at, _)| &first[..=at]).filter(|prefix| prefix.len() < first.len());
    let rest = prefixes.find_map(|prefix| second.strip_prefix(prefix).filter(|rest| !rest.is_empty()));
    format!("{first}_{}", rest.unwrap_or(second))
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

    #[test]
    fn an_app_adds_its_own() {
        let source = "Inflector.inflections(:en) do |i|\n i.acronym 'OAuth'\n i.singular(/^(.*)(c)aches$/i, '\\1\\2ache')\n\
                      i.uncountable %w[staff]\n i.irregular word, 'x'\nend";
        let (mut inflector, mut unknown) = (Inflector::default(), Vec::new());
        let program = crate::ruby::parse(source).unwrap();
        inflector.learn(program.statements[0].expr.call().unwrap(), &mut |line| unknown.push(line));
        assert_eq!(inflector.singularize("geo_caches"), "geo_cache");
        assert_eq!(inflector.pluralize("staff"), "staff");
        assert_eq!(inflector.underscore("MyOAuthToken"), "my_oauth_token");
        assert_eq!(inflector.camelize("oauth_token"), "OAuthToken");
        assert_eq!(unknown, [5]);
    }
}
