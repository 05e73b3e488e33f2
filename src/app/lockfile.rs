//! The lines of `Gemfile.lock`.

pub(crate) const LOCK_FILES: [&str; 2] = ["Gemfile.lock", "gems.locked"];

/// A line that says something. The remote of a registry or of a git repository may hold a password, and is none.
#[derive(Debug, PartialEq)]
pub(crate) enum Line<'a> {
    /// The gems that follow are from here.
    Origin(Origin),
    /// Of a `PATH` section, as written.
    Folder(&'a str),
    /// Of a `GIT` section.
    Revision(&'a str),
    /// The version may end in a platform: `1.16.0-x86_64-linux`.
    Gem {
        name: &'a str,
        version: &'a str,
    },
    /// The last gem needs this one.
    Need {
        name: &'a str,
        requirement: Option<&'a str>,
    },
    /// The Gemfile asks for this gem.
    Direct {
        name: &'a str,
        requirement: Option<&'a str>,
    },
    Ruby(&'a str),
    Bundler(&'a str),
    /// The start of a merge conflict.
    Conflict,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, serde::Serialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub(crate) enum Origin {
    #[default]
    Registry,
    Git,
    Path,
    /// A plugin of Bundler's fetches it.
    Plugin,
}

pub(crate) fn lines(text: &str) -> impl Iterator<Item = Line<'_>> {
    let mut section = "";
    text.lines().map(str::trim_end).filter_map(move |line| {
        let content = line.trim_start();
        match line.len() - content.len() {
            0 if line.starts_with("<<<<<<<") => Some(Line::Conflict),
            0 if line.starts_with(char::is_uppercase) => {
                section = line;
                origin(section).map(Line::Origin)
            }
            0 => None,
            indent => entry(section, indent, content),
        }
    })
}

fn origin(section: &str) -> Option<Origin> {
    match section {
        "GEM" => Some(Origin::Registry),
        "GIT" => Some(Origin::Git),
        "PATH" => Some(Origin::Path),
        "PLUGIN SOURCE" => Some(Origin::Plugin),
        _ => None,
    }
}

fn entry<'a>(section: &str, indent: usize, content: &'a str) -> Option<Line<'a>> {
    match (section, indent) {
        ("PATH", 2) => content.strip_prefix("remote: ").map(Line::Folder),
        ("GIT", 2) => content.strip_prefix("revision: ").map(Line::Revision),
        ("DEPENDENCIES", 2) => {
            named(content.trim_end_matches('!')).map(|(name, requirement)| Line::Direct { name, requirement })
        }
        ("RUBY VERSION", _) => content.strip_prefix("ruby ").map(Line::Ruby),
        ("BUNDLED WITH", _) => Some(Line::Bundler(content)),
        (_, 4 | 6) if origin(section).is_none() => None,
        (_, 4) => named(content).and_then(|(name, version)| Some(Line::Gem { name, version: version? })),
        (_, 6) => named(content).map(|(name, requirement)| Line::Need { name, requirement }),
        _ => None,
    }
}

/// `rack (>= 2.2)`, or only `rack`.
fn named(content: &str) -> Option<(&str, Option<&str>)> {
    let (name, versions) = match content.split_once(" (") {
        Some((name, rest)) => (name, Some(rest.strip_suffix(')')?)),
        None => (content, None),
    };
    is_gem_name(name).then_some((name, versions))
}

pub(crate) fn is_gem_name(name: &str) -> bool {
    !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-' | b'.'))
}
