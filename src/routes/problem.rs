//! Why some routes are missing from the table, or may be wrong.

use std::fmt;

use crate::document::Source;
use crate::limits::{ROUTE_BYTES, ROUTES};

#[derive(PartialEq)]
pub(crate) struct Problem {
    pub source: Source,
    pub(super) cause: Cause,
}

#[derive(PartialEq)]
pub(super) enum Cause {
    UnreadableFile(crate::Error),
    SyntaxError,
    TooMuchWork,
    TooManyRoutes,
    RouteTooLong,
    UnknownSetting,
    OlderRails,
    /// A file in `lib` adds routes, and nothing was seen to load it.
    NotRequired,
    UnknownMacro(String),
    /// The routes that depend on it are left out.
    Unknown(Part),
    /// The routes are kept, without names.
    UnknownName,
    /// A gem's engine that the app adds routes to.
    UnknownEngine(String),
    NoDeviseModel(String),
    UnknownDeviseModule(String),
    Raises(Mistake),
}

/// Of a call that draws routes.
#[derive(Clone, Copy, PartialEq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub(super) enum Part {
    Path,
    Verb,
    Target,
    Controller,
    Action,
    Module,
    Resource,
    Concern,
    File,
    Block,
    #[strum(to_string = "value of an option")]
    Option,
    #[strum(to_string = "list of OmniAuth's providers")]
    Providers,
}

/// What Rails refuses to boot with.
#[derive(PartialEq)]
pub(super) enum Mistake {
    NoPath,
    NoVerb,
    NoController,
    NoAction,
    BadPath,
    BadController(String),
    BadName(String),
    BadTarget,
    BadAction(String),
    TakenName(String),
    SeveralPaths,
    TwoPaths,
    OutsideResource,
    NoConcern(String),
    NoFile(String),
}

impl From<Mistake> for Cause {
    fn from(mistake: Mistake) -> Self {
        Self::Raises(mistake)
    }
}

impl Problem {
    pub(crate) fn message(&self) -> String {
        match &self.cause {
            Cause::UnreadableFile(cause) => format!("The file {cause}, so its routes are left out."),
            Cause::SyntaxError => "The file has a syntax error, so its routes may be missing or wrong.".into(),
            Cause::TooMuchWork => "The file takes too many steps, so the rest of its routes are left out.".into(),
            Cause::TooManyRoutes => format!("There are over {ROUTES} routes, and the rest are left out."),
            Cause::RouteTooLong => format!("A route is over the limit of {ROUTE_BYTES} bytes, and is left out."),
            Cause::UnknownSetting => "This setting is only known at run time, so the routes may differ.".into(),
            Cause::OlderRails => "Rails is older than 5.2, whose rules are used, so the routes may differ.".into(),
            Cause::NotRequired => "The file adds routes, but was not seen to be required, so they are left out.".into(),
            Cause::UnknownMacro(name) => {
                format!("{name} is not known, so any routes that it draws, or that are in its block, are left out.")
            }
            Cause::Unknown(part) => {
                format!("The {part} is only known at run time, so the routes that depend on it are left out.")
            }
            Cause::UnknownName => "The name is only known at run time, so these routes are given without one.".into(),
            Cause::UnknownEngine(class) => {
                format!("{class} is not an engine of the app's own, so the routes that are added to it are left out.")
            }
            Cause::NoDeviseModel(class) => {
                format!("No call of devise was found in {class}, so its routes are left out.")
            }
            Cause::UnknownDeviseModule(name) => {
                format!("Devise's module {name} is not known, so any routes that it adds are left out.")
            }
            Cause::Raises(mistake) => format!("Rails raises here: {mistake}."),
        }
    }
}

impl fmt::Display for Mistake {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoPath => write!(f, "there is no path"),
            Self::NoVerb => write!(f, "match needs via:"),
            Self::NoController => write!(f, "the route has no controller"),
            Self::NoAction => write!(f, "the route has no action"),
            Self::BadPath => write!(f, "the path's parentheses do not pair up"),
            Self::BadController(name) => write!(f, "{name} cannot name a controller"),
            Self::BadName(name) => write!(f, "{name} cannot name a route"),
            Self::BadTarget => write!(f, "to: takes a string or a Rack app"),
            Self::BadAction(name) => write!(f, "only: and except: do not take {name}"),
            Self::TakenName(name) => write!(f, "another route is already named {name}"),
            Self::SeveralPaths => write!(f, "since Rails 8.1, a call takes one path"),
            Self::TwoPaths => write!(f, "there is both a path and path:"),
            Self::OutsideResource => write!(f, "this is only for use directly inside a resource"),
            Self::NoConcern(name) => write!(f, "no concern is named {name}"),
            Self::NoFile(name) => write!(f, "there is no file of routes named {name}"),
        }
    }
}
