//! Matches the path of a request against that of one route.

use indexmap::IndexMap;
use itertools::Itertools;
use percent_encoding::percent_decode_str;
use regex_lite::{Regex, escape};

use super::paths::{Token, fixed_start, tokens};
use super::route::{Requirement, Route};
use crate::ruby::tree;

pub(super) struct Fit<'a> {
    /// Nothing if a requirement could not be applied, so that the path may not fit after all.
    pub parameters: Option<IndexMap<String, String>>,
    /// What is left for a mounted app.
    pub rest: &'a str,
}

/// Nothing if the path surely does not fit.
pub(super) fn fit<'a>(route: &Route, path: &'a str) -> Option<Fit<'a>> {
    if !path.starts_with(fixed_start(&route.path)) {
        return None;
    }
    let (source, is_exact) = regex_source(route);
    let Ok(regex) = Regex::new(&source) else { return Some(Fit { parameters: None, rest: "" }) };
    let captures = regex.captures(path)?;
    let value_of = |(position, token): (usize, Token)| {
        let value = percent_decode_str(captures.name(&format!("p{position}"))?.as_str()).decode_utf8_lossy();
        Some((token.parameter()?.into(), value.into()))
    };
    let parameters = is_exact.then(|| tokens(&route.path).enumerate().filter_map(value_of).collect());
    Some(Fit { parameters, rest: &path[captures.get(0)?.end()..] })
}

/// The regex, and whether it is exactly Rails'. If not, it matches all that Rails' does, and more.
fn regex_source(route: &Route) -> (String, bool) {
    let (mut source, mut is_exact) = (String::from("^"), true);
    for (position, token) in tokens(&route.path).enumerate() {
        let (name, by_default) = match token {
            Token::Parameter(name) => (name, "[^/.?]+"),
            Token::Glob(name) => (name, ".+"),
            Token::Text(text) => {
                source += &escape(text);
                continue;
            }
            Token::Open | Token::Close => {
                source += if token == Token::Open { "(?:" } else { ")?" };
                continue;
            }
        };
        let own = route.requirements.get(name).map_or_else(|| Some(by_default.into()), source_of);
        is_exact &= own.is_some();
        source += &format!("(?<p{position}>{})", own.as_deref().unwrap_or(".*"));
    }
    source += match (route.is_anchored, &*route.path) {
        (true, _) => "$",
        (false, "/") => "",
        (false, _) => r"(?:\b|$|/)",
    };
    (source, is_exact)
}

fn source_of(requirement: &Requirement) -> Option<String> {
    match requirement {
        Requirement::Regex(regex) => translated(regex),
        Requirement::OneOf(words) => Some(words.iter().map(|word| escape(word)).join("|")),
        Requirement::ShortestGlob => Some(".+?".into()),
        Requirement::Anything => Some(".+".into()),
        Requirement::Unknown => None,
    }
}

/// Nothing for what only Ruby's engine has, such as a lookahead, or what means something else in ours.
fn translated(regex: &tree::Regex) -> Option<String> {
    const POSSESSIVE_OR_FLAGGED: [&str; 6] = ["++", "*+", "?+", "(?m", r"\<", r"\>"];
    if POSSESSIVE_OR_FLAGGED.iter().any(|syntax| regex.source.contains(syntax)) {
        return None;
    }
    let (mut source, mut is_in_class) = (String::new(), false);
    let mut characters = regex.source.chars();
    while let Some(character) = characters.next() {
        match character {
            '\\' => match characters.next()? {
                'h' if is_in_class => source += "0-9a-fA-F",
                'h' => source += "[0-9a-fA-F]",
                other => source.extend(['\\', other]),
            },
            '[' | ']' => {
                is_in_class = character == '[';
                source.push(character);
            }
            _ => source.push(character),
        }
    }
    let case = if regex.ignores_case { "i" } else { "" };
    // The line end closes a comment.
    let source = if regex.is_extended { format!("(?{case}x:{source}\n)") } else { format!("(?{case}:{source})") };
    Regex::new(&source).is_ok().then_some(source)
}
