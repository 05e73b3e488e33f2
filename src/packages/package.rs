//! A gem or a pack.

use std::collections::BTreeSet;

use serde::Serialize;

use super::problem::Problem;
use crate::app::lockfile::Origin;

pub(crate) struct Packages {
    pub ruby: Option<String>,
    pub rails: Option<String>,
    pub bundler: Option<String>,
    /// By name.
    pub all: Vec<Package>,
    pub problems: Vec<Problem>,
}

#[derive(Default)]
pub(crate) struct Package {
    /// A pack goes by its folder.
    pub name: String,
    pub version: Option<String>,
    /// The Gemfile asks for it.
    pub is_direct: bool,
    /// The versions that the Gemfile allows.
    pub requirement: Option<String>,
    /// For a gem that is not direct, those of the gems that need it. None if they are not known.
    pub groups: BTreeSet<String>,
    pub origin: Origin,
    /// The commit of a gem from git.
    pub revision: Option<String>,
    pub local: Option<Local>,
    pub needs: Vec<Need>,
}

pub(crate) struct Need {
    pub name: String,
    pub requirement: Option<String>,
}

/// Code that is in the app's repository.
pub(crate) struct Local {
    pub kind: Kind,
    pub folder: String,
    pub namespace: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub(crate) enum Kind {
    Gem,
    Engine,
    /// A folder with a `package.yml`, or with models, controllers or routes of its own.
    Pack,
}
