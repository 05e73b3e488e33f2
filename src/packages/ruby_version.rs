//! The version of Ruby that an app asks for.

use crate::app::Files;

/// That of the lock file, or else of the Gemfile, or else of a version manager's file.
pub(super) fn find(files: &Files, locked: Option<&str>, of_gemfile: Option<&str>) -> Option<String> {
    let of_version_file = || plain(files.read(".ruby-version").ok()?.trim().trim_start_matches("ruby-"));
    let of_tool_versions =
        || plain(files.read(".tool-versions").ok()?.lines().find_map(|line| line.strip_prefix("ruby "))?);
    // A range, such as `~> 3.3`, says less than a version does.
    let exact = locked.and_then(plain).or_else(|| of_gemfile.and_then(plain));
    exact.or_else(of_version_file).or_else(of_tool_versions).or_else(|| of_gemfile.map(Into::into))
}

/// `3.3.5`, of `3.3.5p100`. Nothing if it does not start with a number.
fn plain(written: &str) -> Option<String> {
    let version = written.split_whitespace().next().filter(|word| word.starts_with(|c: char| c.is_ascii_digit()))?;
    let is_patch_level = |(_, level): &(&str, &str)| level.parse::<i32>().is_ok();
    Some(version.rsplit_once('p').filter(is_patch_level).map_or(version, |(release, _)| release).into())
}
