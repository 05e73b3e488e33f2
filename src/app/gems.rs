//! The gems in `Gemfile.lock`.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::Files;

/// Major and minor.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Version(pub u32, pub u32);

impl Version {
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
        let mut locks = ["Gemfile.lock", "gems.locked"].into_iter();
        locks.find_map(|lock| files.parsed(lock, 0, |text| Ok(Self::parse(text))).ok()).unwrap_or_default()
    }

    fn parse(text: &str) -> Self {
        let (mut gems, mut section) = (Self::default(), "");
        for line in text.lines().map(str::trim_end) {
            if !line.starts_with(' ') {
                section = line;
            } else if let Some(path) = line.strip_prefix("  remote: ") {
                gems.paths.extend((section == "PATH" && !path.starts_with('/')).then(|| path.into()));
            } else if let Some((name, version)) = line.strip_prefix("    ").and_then(|spec| spec.split_once(" ("))
                && !name.starts_with(' ')
            {
                gems.versions.insert(name.into(), version.trim_end_matches(')').into());
            }
        }
        gems
    }

    pub(crate) fn has(&self, gem: &str) -> bool {
        self.versions.contains_key(gem)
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
