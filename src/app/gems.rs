//! The gems in `Gemfile.lock`.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::Files;
use super::lockfile::{self, LOCK_FILES, Line};
use super::paths::plain_path;
use super::store::split;

/// Major and minor.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Version(pub u32, pub u32);

impl Version {
    /// The newest Rails whose rules we have read. A later one may allow more.
    pub(crate) const NEWEST_RAILS: Self = Self(8, 1);

    pub(crate) fn parse(text: &str) -> Option<Self> {
        let mut numbers = text.split('.').map(str::parse);
        Some(Self(numbers.next()?.ok()?, numbers.next()?.ok()?))
    }
}

#[derive(Debug, Default, Hash)]
pub(crate) struct Gems {
    versions: BTreeMap<String, String>,
    /// The folders of the gems that are given by a relative path.
    pub paths: Vec<String>,
}

impl Gems {
    pub(crate) fn read(files: &Files) -> Arc<Self> {
        let mut locks = LOCK_FILES.into_iter();
        locks.find_map(|lock| files.parsed(lock, 0, |text| Ok(Self::parse(text))).ok()).unwrap_or_default()
    }

    fn parse(text: &str) -> Self {
        let mut gems = Self::default();
        for line in lockfile::lines(text) {
            match line {
                Line::Folder(path) if !path.starts_with('/') => gems.paths.push(path.into()),
                Line::Gem { name, version } => _ = gems.versions.insert(name.into(), version.into()),
                _ => {}
            }
        }
        gems
    }

    pub(crate) fn has(&self, gem: &str) -> bool {
        self.versions.contains_key(gem)
    }

    /// A path in the lock file is a gem's folder, or holds the folders of several.
    pub(crate) fn has_gem_in(&self, folder: &str) -> bool {
        let (parent, name) = split(folder);
        self.paths.iter().map(|path| plain_path(path)).any(|path| path == folder || (path == parent && self.has(name)))
    }

    /// Without a lock file, an app may have any gem.
    pub(crate) fn may_have(&self, gem: &str) -> bool {
        self.versions.is_empty() || self.has(gem)
    }

    /// Whether a gem is locked at a release such as `1.8.1`, or a later one.
    pub(crate) fn has_since(&self, gem: &str, release: &str) -> bool {
        let numbers = |version: &str| version.split('.').map_while(|part| part.parse().ok()).collect::<Vec<u32>>();
        self.versions.get(gem).is_some_and(|locked| numbers(locked) >= numbers(release))
    }

    pub(crate) fn version(&self, gem: &str) -> Option<Version> {
        Version::parse(self.versions.get(gem)?)
    }

    pub(crate) fn rails(&self) -> Option<&str> {
        self.versions.get("activerecord").or_else(|| self.versions.get("rails")).map(String::as_str)
    }

    pub(crate) fn rails_version(&self) -> Option<Version> {
        self.rails().and_then(Version::parse)
    }
}
