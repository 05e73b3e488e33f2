//! A route, and the table of them.

use std::fmt;
use std::sync::Arc;

use indexmap::IndexMap;

use super::problem::Problem;
use crate::document::Source;
use crate::ruby::tree::Regex;

/// Those that a request can be asked about.
pub(crate) const VERBS: [&str; 10] =
    ["GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS", "CONNECT", "TRACE", "QUERY"];

pub(crate) struct RouteTable {
    /// The app's in the order of matching, and then those of each engine of its own that it mounts.
    pub routes: Vec<Route>,
    pub problems: Vec<Problem>,
    pub(super) gaps: Vec<Gap>,
}

/// A place at which Rails may have routes that the table lacks.
#[derive(PartialEq)]
pub(super) struct Gap {
    pub kind: GapKind,
    /// The class of the engine whose routes it is among.
    pub engine: Option<Arc<str>>,
    /// How many of those routes come before it.
    pub position: usize,
    /// What the paths of the missing routes start with.
    pub prefix: String,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum GapKind {
    /// A problem says why.
    LeftOut,
    /// The routes that a gem adds by itself.
    OfGem,
}

impl Gap {
    /// The position after all the routes.
    pub(super) const LAST: usize = usize::MAX;
}

pub(crate) struct Route {
    pub name: Option<String>,
    /// None for any.
    pub verbs: Vec<String>,
    /// In an engine, from where that is mounted.
    pub path: String,
    pub target: Target,
    pub source: Source,
    /// It is drawn under a condition that only the running app can decide.
    pub is_conditional: bool,
    /// The class of the engine that it belongs to.
    pub engine: Option<Arc<str>>,
    /// Otherwise it also matches whatever starts with its path.
    pub is_anchored: bool,
    /// On parameters of the path, and on the request's `subdomain` and the like.
    pub requirements: IndexMap<String, Requirement>,
    pub defaults: IndexMap<String, String>,
    pub guards: Vec<Guard>,
}

#[derive(Clone)]
pub(crate) enum Target {
    /// Either may be a parameter of the path, and is then `:controller` or `:action`.
    Action { controller: String, action: String },
    /// With its status and, where that is written out, where to.
    Redirect(String),
    /// As it is written, without its arguments and block.
    RackApp(String),
    /// An engine of the app's own by its class, and anything else as a Rack app is.
    Mount(String),
}

#[derive(Clone)]
pub(crate) enum Requirement {
    Regex(Arc<Regex>),
    OneOf(Vec<String>),
    /// What Rails gives a `*glob`, so that it leaves the format alone.
    ShortestGlob,
    /// What `format: true` is given.
    Anything,
    Unknown,
}

/// Code that is asked about each request, and may pass it on to the next route.
#[derive(Clone)]
pub(crate) struct Guard {
    pub kind: GuardKind,
    pub code: Arc<str>,
    pub source: Source,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum GuardKind {
    Constraint,
    /// Devise's `authenticate`, `authenticated` or `unauthenticated`.
    Authentication,
}

impl Route {
    /// As `rails routes` writes it: `GET|POST`, and nothing for any.
    pub(crate) fn verb(&self) -> String {
        self.verbs.join("|")
    }

    /// The app that it mounts.
    pub(crate) fn mounted(&self) -> Option<&str> {
        if let Target::Mount(app) = &self.target { Some(app) } else { None }
    }

    pub(crate) fn takes(&self, verb: &str) -> bool {
        self.verbs.is_empty() || self.verbs.iter().any(|own| own == verb)
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Action { controller, action } => write!(f, "{controller}#{action}"),
            Self::Redirect(arguments) => write!(f, "redirect({arguments})"),
            Self::RackApp(code) => f.write_str(code),
            Self::Mount(app) => write!(f, "mount {app}"),
        }
    }
}

impl Requirement {
    /// Nothing for one that Rails adds by itself.
    pub(crate) fn written(&self) -> Option<String> {
        match self {
            Self::Regex(regex) => Some(format!("/{}/{}", regex.source, if regex.ignores_case { "i" } else { "" })),
            Self::OneOf(words) => Some(words.join(" or ")),
            Self::ShortestGlob | Self::Anything => None,
            Self::Unknown => Some("(only known at run time)".into()),
        }
    }
}
