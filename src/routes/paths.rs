//! How Rails tidies the path of a route and of a request.

use std::sync::LazyLock;

use itertools::Itertools;
use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use regex_lite::Regex;

use crate::app::Version;

/// What a URL cannot hold as it is.
const UNSAFE: &AsciiSet = &CONTROLS
    .add(b' ')
    .add(b'"')
    .add(b'#')
    .add(b'<')
    .add(b'>')
    .add(b'\\')
    .add(b'^')
    .add(b'`')
    .add(b'{')
    .add(b'|')
    .add(b'}');
const ESCAPED_IN_ROUTES: &AsciiSet = &UNSAFE.add(b'%');

fn regex(source: &str) -> Regex {
    Regex::new(source).expect("it is written here")
}

static SLASH_BEFORE_GROUP: LazyLock<Regex> = LazyLock::new(|| regex(r"/(\(+)/?"));
static ONLY_GROUPS: LazyLock<Regex> = LazyLock::new(|| regex(r"^/(\(+[^)]+\))+$"));
static ONLY_OPTIONAL_PARAMETERS: LazyLock<Regex> = LazyLock::new(|| regex(r"^\(+[^)]+\)(\(+/:[^)]+\))*$"));

/// With one slash at the start and between segments, and none at the end.
pub(super) fn squeezed(path: &str) -> String {
    format!("/{}", path.split('/').filter(|segment| !segment.is_empty()).join("/"))
}

/// The slash before an optional part is optional too, unless that would leave nothing.
pub(super) fn normalized(path: &str, rails: Version) -> String {
    let path = squeezed(path);
    if !path.contains("/(") || (rails < Version(6, 1) && ONLY_GROUPS.is_match(&path)) {
        return path;
    }
    let path = SLASH_BEFORE_GROUP.replace_all(&path, "$1/");
    if rails >= Version(6, 1) && ONLY_OPTIONAL_PARAMETERS.is_match(&path) {
        return format!("/{}", path.replacen('/', "", 1));
    }
    path.into()
}

/// All before the first parameter or optional part.
pub(super) fn fixed_start(path: &str) -> &str {
    path.split(['(', ':', '*']).next().unwrap_or_default()
}

pub(super) fn escaped(path: &str) -> String {
    utf8_percent_encode(path, ESCAPED_IN_ROUTES).to_string()
}

/// As a browser would send it, and as the router then sees it.
pub(super) fn of_request(path: &str) -> String {
    let mut path = squeezed(&utf8_percent_encode(path, UNSAFE).to_string());
    for at in path.match_indices('%').map(|(at, _)| at).collect_vec() {
        let is_small_digit = |digit: char| matches!(digit, '0'..='9' | 'a'..='f');
        if let Some(digits) = path.get_mut(at + 1..at + 3).filter(|digits| digits.chars().all(is_small_digit)) {
            digits.make_ascii_uppercase();
        }
    }
    path
}

/// A piece of a route's path.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Token<'a> {
    Text(&'a str),
    /// `:id`.
    Parameter(&'a str),
    /// `*rest`.
    Glob(&'a str),
    Open,
    Close,
}

/// Of a path that is escaped, and so ASCII.
pub(super) fn tokens(path: &str) -> impl Iterator<Item = Token<'_>> {
    let mut rest = path;
    std::iter::from_fn(move || {
        let first = rest.chars().next()?;
        let after = &rest[first.len_utf8()..];
        let name = &after[..after.find(|c| !crate::text::is_word_char(c)).unwrap_or(after.len())];
        let (token, length) = match first {
            '(' => (Token::Open, 1),
            ')' => (Token::Close, 1),
            ':' if !name.is_empty() => (Token::Parameter(name), 1 + name.len()),
            '*' if !name.is_empty() => (Token::Glob(name), 1 + name.len()),
            '/' | '.' => (Token::Text(&rest[..1]), 1),
            // A star in the middle of a word is only a star.
            _ => {
                let length = first.len_utf8() + after.find(['/', '.', '(', ')', ':']).unwrap_or(after.len());
                (Token::Text(&rest[..length]), length)
            }
        };
        rest = &rest[length..];
        Some(token)
    })
}

impl<'a> Token<'a> {
    pub(super) fn parameter(self) -> Option<&'a str> {
        if let Self::Parameter(name) | Self::Glob(name) = self { Some(name) } else { None }
    }
}

pub(super) fn has_parameter(path: &str, name: &str) -> bool {
    path.contains(name) && tokens(path).any(|token| token.parameter() == Some(name))
}

pub(super) fn is_balanced(path: &str) -> bool {
    let depth_after = |depth: usize, c: char| match c {
        '(' => Some(depth + 1),
        ')' => depth.checked_sub(1),
        _ => Some(depth),
    };
    path.chars().try_fold(0, depth_after) == Some(0)
}
