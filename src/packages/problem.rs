//! Why the list of packages may be incomplete. None of these quotes a line, which could hold a remote's password.

use crate::document::Source;

pub(crate) struct Problem {
    pub source: Source,
    pub(super) cause: Cause,
}

pub(super) enum Cause {
    UnreadableFile(crate::Error),
    /// It has a syntax error, or takes too many steps.
    PartlyRead,
    NoLockFile,
    Conflict,
    UnknownGroups,
    NotLocked(String),
}

impl Problem {
    pub(crate) fn message(&self) -> String {
        match &self.cause {
            Cause::UnreadableFile(cause) => format!("The file {cause}."),
            Cause::PartlyRead => "The file could not be read in full, so what it declares may be missing.".into(),
            Cause::NoLockFile => {
                "There is no lock file, so only the Gemfile's gems are given, without versions.".into()
            }
            Cause::Conflict => "The file has a merge conflict, so its versions may be from either side.".into(),
            Cause::UnknownGroups => {
                "Some gems are not plainly declared in a Gemfile, so their groups are not given.".into()
            }
            Cause::NotLocked(gem) => format!("{gem} is not in the lock file; run bundle install."),
        }
    }
}
