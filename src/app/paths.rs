//! The paths that an app's Ruby builds: `Rails.root.join`, `File.expand_path`, `Dir[]` and the like.
//!
//! A path is a string that starts with [`ROOT`], so it can be interpolated like any other.

use itertools::Itertools;
use wildmatch::WildMatch;

use super::files::Files;
use super::store::{join, split};
use crate::ruby::{Frame, Message, Value};

/// Stands for the app's folder, wherever that is.
const ROOT: &str = "/<Rails.root>";

fn rooted(path: &str) -> Value {
    Value::string(&if path.is_empty() { ROOT.into() } else { join(ROOT, path) })
}

/// `a/./b` and `a/c/../b` as `a/b`.
pub(crate) fn plain_path(path: &str) -> String {
    let mut parts: Vec<&str> = Vec::new();
    for part in path.split('/').filter(|part| !matches!(*part, "" | ".")) {
        if part != ".." || parts.pop_if(|last| *last != "..").is_none() {
            parts.push(part);
        }
    }
    parts.join("/")
}

/// From the app's root. Nothing if the path does not start there.
pub(crate) fn under_root(path: &str) -> Option<String> {
    path.strip_prefix(ROOT).map(plain_path)
}

/// Whether some text has the name of the app's folder in it.
pub(crate) fn depends_on_root(text: &str) -> bool {
    text.contains(ROOT.trim_start_matches('/'))
}

/// The same, for a path that may also be written from the root.
pub(crate) fn from_root(path: &str) -> Option<String> {
    under_root(path).or_else(|| (!path.starts_with('/')).then(|| plain_path(path)))
}

/// Where `require_relative` looks.
pub(crate) fn beside(file: &str, path: &str) -> String {
    under_root(path).unwrap_or_else(|| plain_path(&join(split(file).0, path)))
}

/// Nothing if the call has nothing to do with paths.
pub(crate) fn answer(files: &Files, receiver: &Value, message: &Message, frame: &Frame) -> Option<Value> {
    let file = &frame.scope.file.path;
    let texts = || message.arguments.iter().map(Value::text).collect::<Option<Vec<_>>>();
    match (receiver, message.method) {
        (_, "__FILE__") => Some(rooted(file)),
        (_, "__dir__") => Some(rooted(split(file).0)),
        (Value::Module(class), "root") if &**class == "Rails" => Some(rooted("")),
        (Value::Module(class), _) if &**class == "File" => file_method(message.method, &texts()?),
        (Value::Module(class), "[]" | "glob") if &**class == "Dir" => {
            glob(files, texts()?.into_iter().exactly_one().ok()?)
        }
        (Value::Str(path), "join" | "/") if path.starts_with(ROOT) => {
            Some(Value::string(&join(path, &texts()?.join("/"))))
        }
        (Value::Str(path), "+") if &**path == ROOT => Some(Value::string(&join(path, texts()?.first()?))),
        (Value::Str(path), "glob") if path.starts_with(ROOT) => glob(files, &join(path, texts()?.first()?)),
        (Value::Str(path), "to_path" | "expand_path") if path.starts_with(ROOT) => Some(receiver.clone()),
        _ => None,
    }
}

fn file_method(method: &str, arguments: &[&str]) -> Option<Value> {
    Some(match (method, arguments) {
        ("join", parts) => Value::string(&parts.join("/")),
        ("expand_path", [path]) => rooted(&under_root(path)?),
        ("expand_path", [path, base]) => rooted(&under_root(path).or_else(|| under_root(&join(base, path)))?),
        ("dirname", [path]) => rooted(split(&under_root(path)?).0),
        ("basename", [path]) => Value::string(split(path).1),
        ("basename", [path, ".rb"]) => Value::string(split(path).1.trim_end_matches(".rb")),
        _ => return None,
    })
}

/// Follows `*` and `?` anywhere, and `**` before the name of a Ruby file.
fn glob(files: &Files, pattern: &str) -> Option<Value> {
    let pattern = under_root(pattern).filter(|pattern| !pattern.contains(['{', '[']))?;
    let found = match pattern.split_once("/**/") {
        None => matching_paths(files, &pattern)?,
        Some((folders, name)) if name.ends_with("rb") && !name.contains('/') => {
            let all = matching_paths(files, folders)?.into_iter().flat_map(|folder| files.ruby_files(&folder));
            let name = WildMatch::new(name);
            all.filter(|path| name.matches(split(path).1)).collect()
        }
        Some(_) => return None,
    };
    Some(Value::Array(found.iter().map(|path| rooted(path)).collect()))
}

fn matching_paths(files: &Files, pattern: &str) -> Option<Vec<String>> {
    let mut found = vec![String::new()];
    for part in pattern.split('/') {
        if matches!(part, "**" | "..") {
            return None;
        }
        let part = WildMatch::new(part);
        let inside = |folder: &String| {
            let names = files.folders(folder).into_iter().chain(files.files(folder));
            names.filter(|name| part.matches(name)).sorted().map(|name| join(folder, &name)).collect_vec()
        };
        found = found.iter().flat_map(inside).collect();
    }
    Some(found)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn found(pattern: &str) -> Option<Vec<String>> {
        let files = Files::in_memory(&[("lib/a.rb", b""), ("lib/b.txt", b""), ("lib/c/d.rb", b"")]);
        glob(&files, &join(ROOT, pattern))?.texts()?.iter().map(|path| under_root(path)).collect()
    }

    #[test]
    fn one_star_stays_in_its_folder() {
        assert_eq!(found("lib/*.rb").unwrap(), ["lib/a.rb"]);
        assert_eq!(found("config/../lib/*").unwrap(), ["lib/a.rb", "lib/b.txt", "lib/c"]);
    }

    #[test]
    fn two_stars_go_down() {
        assert_eq!(found("*/**/*.rb").unwrap(), ["lib/a.rb", "lib/c/d.rb"]);
    }

    #[test]
    fn a_pattern_that_is_not_followed_is_unknown_and_not_empty() {
        assert_eq!([found("lib/{a,b}.rb"), found("lib/**/*.txt"), found("../*")], [None, None, None]);
    }
}
