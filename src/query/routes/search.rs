//! What the text of a search asks for.

use crate::routes::{Route, VERBS};
use crate::text::casefold;

pub(super) struct Search<'a> {
    pub verb: Option<&'static str>,
    /// Part of a path, a name or a target.
    pub text: &'a str,
    /// Set if the text may be the address of a request.
    pub path: Option<&'a str>,
}

impl<'a> Search<'a> {
    pub(super) fn new(written: &'a str) -> Self {
        let written = written.trim();
        let verb_in = |word: &str| VERBS.into_iter().find(|verb| verb.eq_ignore_ascii_case(word));
        let (verb, text) = match written.split_once(char::is_whitespace) {
            Some((first, rest)) if verb_in(first).is_some() => (verb_in(first), rest.trim_start()),
            // Alone and in small letters, `post` is more likely a model.
            _ if VERBS.contains(&written) => (verb_in(written), ""),
            _ => (None, written),
        };
        let path = path_of_url(text);
        Self { verb, text: path.unwrap_or(text), path }
    }

    /// `Admin::UsersController#show` finds `admin/users#show`, and `user_path` finds `user`.
    pub(super) fn is_part_of(&self) -> impl Fn(&Route) -> bool {
        let (verb, text) = (self.verb, casefold(self.text).into_owned());
        let helper = text.strip_suffix("_path").or(text.strip_suffix("_url")).map(str::to_owned);
        let is_class = self.text.contains(char::is_uppercase);
        let as_target = is_class.then(|| text.replace("::", "/").replacen("controller", "", 1).replace('_', ""));
        move |route| {
            let target = casefold(&route.target.to_string()).into_owned();
            let has_text = |own: &str| casefold(own).contains(&text);
            verb.is_none_or(|verb| route.takes(verb))
                && (has_text(&route.path)
                    || has_text(&target)
                    || route.name.as_deref().is_some_and(|name| has_text(name) || helper.as_deref() == Some(name))
                    || as_target.as_ref().is_some_and(|part| target.replace('_', "").contains(part)))
        }
    }
}

/// Without the host, the query and the fragment. Nothing for a route's own path, such as `/users/:id`.
fn path_of_url(text: &str) -> Option<&str> {
    let address = text.split(['?', '#']).next()?;
    let path = match address.split_once("://") {
        Some(("http" | "https", rest)) => rest.find('/').map_or("/", |at| &rest[at..]),
        _ => address,
    };
    let is_pattern = ["/:", "/*", "(.:", "(/", "(:"].iter().any(|sign| path.contains(sign));
    (path.starts_with('/') && !is_pattern).then_some(path)
}
