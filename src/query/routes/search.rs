//! What the text of a search asks for.

use std::net::Ipv4Addr;

use crate::routes::{Route, Target, VERBS};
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
        let written = without_protocol(written.trim());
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

    /// Whether it is the whole of a route's controller and action, by the controller's path or its class.
    pub(super) fn is_target_of(&self, route: &Route) -> bool {
        let (Some((wanted, method)), Target::Action { controller, action }) =
            (self.text.split_once('#'), &route.target)
        else {
            return false;
        };
        let of_class = wanted.trim_start_matches("::").trim_end_matches("Controller").replace("::", "/");
        method == action && (wanted == controller || of_class.eq_ignore_ascii_case(&controller.replace('_', "")))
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

/// Of a request's line, such as `GET /users HTTP/1.1`.
fn without_protocol(line: &str) -> &str {
    match line.rsplit_once(char::is_whitespace) {
        Some((request, protocol)) if protocol.starts_with("HTTP/") => request.trim_end(),
        _ => line,
    }
}

/// `localhost:3000/users` or `example.com/users`. Alone, `robots.txt` is more likely part of a path.
fn starts_with_host(address: &str) -> bool {
    let host = address.split('/').next().unwrap_or_default();
    let has_port = host.rsplit_once(':').is_some_and(|(name, port)| !name.is_empty() && port.parse::<u16>().is_ok());
    let is_domain =
        host.rsplit_once('.').is_some_and(|(name, top)| !name.is_empty() && top.chars().all(char::is_alphabetic));
    has_port || (address.contains('/') && (host == "localhost" || is_domain || host.parse::<Ipv4Addr>().is_ok()))
}

fn after_host(address: &str) -> &str {
    address.find('/').map_or("/", |at| &address[at..])
}

/// Without the host, the query and the fragment. Nothing for a route's own path, such as `/users/:id`.
fn path_of_url(text: &str) -> Option<&str> {
    let address = text.split(['?', '#']).next()?;
    let path = match address.split_once("://") {
        Some(("http" | "https", rest)) => after_host(rest),
        _ if starts_with_host(address) => after_host(address),
        _ => address,
    };
    let is_pattern = ["/:", "/*", "(.:", "(/", "(:"].iter().any(|sign| path.contains(sign));
    (path.starts_with('/') && !is_pattern).then_some(path)
}
