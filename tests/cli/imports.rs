//! Which of the crate's files name which others.

use std::collections::{BTreeMap, BTreeSet};

/// From the crate's root: `["ruby", "tree", "Node"]`.
type Path = Vec<String>;

pub(crate) struct SourceFile {
    pub module: Path,
    pub text: String,
    /// Every path into the crate that its code holds.
    pub paths: Vec<Path>,
    pub test_paths: Vec<Path>,
    /// Those that it only passes on, with `pub use`.
    exports: Vec<Path>,
}

impl SourceFile {
    fn new(module: Path, text: &str) -> Self {
        let (code, tests) = text.split_once("#[cfg(test)]\nmod tests {").unwrap_or((text, ""));
        let code: Vec<&str> = code.lines().filter(|line| !line.trim_start().starts_with("//")).collect();
        let roots = path_roots(&code);
        let (mut paths, mut exports) = (Vec::new(), Vec::new());
        for statement in code.join("\n").split(';') {
            match statement.split_once(" use ").filter(|(before, _)| before.contains("pub")) {
                Some((_, exported)) => exports.extend(expand(exported).0.iter().map(|path| absolute(&module, path))),
                None => paths.extend(paths_in(statement, &module, &roots)),
            }
        }
        let test_paths = paths_in(tests, &[&module[..], &["tests".into()]].concat(), &roots);
        Self { module, text: text.into(), paths, test_paths, exports }
    }

    pub(crate) fn name(&self) -> String {
        self.module.join("/")
    }
}

/// The paths of `a::{b, c::d}`, and the text after it.
fn expand(text: &str) -> (Vec<Path>, &str) {
    let text = text.trim_start();
    if let Some(mut rest) = text.strip_prefix('{') {
        let mut paths = Vec::new();
        loop {
            let (more, after) = expand(rest);
            paths.extend(more);
            let end = after.find([',', '}']).unwrap();
            rest = &after[end + 1..];
            if after[end..].starts_with('}') {
                return (paths, rest);
            }
        }
    }
    let (word, rest) = text.split_at(text.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(text.len()));
    let (tails, rest) = rest.strip_prefix("::").map_or((vec![Vec::new()], rest), expand);
    (tails.into_iter().map(|tail| [vec![word.to_owned()], tail].concat()).collect(), rest)
}

fn absolute(module: &[String], written: &[String]) -> Path {
    let mut path = module.to_vec();
    for part in written {
        match part.as_str() {
            "crate" => path.clear(),
            "super" => _ = path.pop(),
            "self" | "" => {}
            _ => path.push(part.clone()),
        }
    }
    path
}

/// What a path into the crate can start with: also a module that the file declares.
fn path_roots(lines: &[&str]) -> Vec<String> {
    let declared = lines.iter().filter_map(|line| line.split_once("mod ")?.1.strip_suffix(';'));
    ["crate", "super"].into_iter().chain(declared).map(|root| format!("{root}::")).collect()
}

fn paths_in(code: &str, module: &[String], roots: &[String]) -> Vec<Path> {
    let continues =
        |before: &str| before.ends_with(|c: char| c.is_alphanumeric() || "_:".contains(c)) || before.ends_with("(in ");
    let starts =
        roots.iter().flat_map(|root| code.match_indices(root)).map(|(at, _)| at).filter(|at| !continues(&code[..*at]));
    starts.flat_map(|at| expand(&code[at..]).0).map(|path| absolute(module, &path)).collect()
}

pub(crate) fn source_files() -> Vec<SourceFile> {
    let paths = walkdir::WalkDir::new("src").sort_by_file_name().into_iter().map(|entry| entry.unwrap().into_path());
    let read = |path: std::path::PathBuf| {
        let name = path.to_str()?.strip_prefix("src/")?.strip_suffix(".rs")?.trim_end_matches("/mod");
        Some(SourceFile::new(name.split('/').map(Into::into).collect(), &std::fs::read_to_string(&path).unwrap()))
    };
    paths.filter_map(read).collect()
}

/// The file that defines what a path names, behind any `pub use`.
fn definer<'a>(files: &'a [SourceFile], path: &[String]) -> Option<&'a SourceFile> {
    let file = files.iter().filter(|file| path.starts_with(&file.module)).max_by_key(|file| file.module.len())?;
    let item = path.get(file.module.len());
    match file.exports.iter().find(|export| export.last() == item && !path.starts_with(export)) {
        Some(export) => definer(files, export),
        None => Some(file),
    }
}

/// The groups of files that all reach each other.
pub(crate) fn circles(files: &[SourceFile]) -> Vec<Vec<String>> {
    let imported = |file: &SourceFile| -> BTreeSet<String> {
        let others = file.paths.iter().filter_map(|path| definer(files, path));
        others.filter(|other| other.module != file.module).map(SourceFile::name).collect()
    };
    let imports: BTreeMap<String, BTreeSet<String>> = files.iter().map(|file| (file.name(), imported(file))).collect();
    let reached_from = |start: &String| {
        let (mut reached, mut waiting) = (BTreeSet::new(), vec![start]);
        while let Some(name) = waiting.pop() {
            waiting.extend(imports[name].iter().filter(|next| reached.insert((*next).clone())));
        }
        reached
    };
    let reach: BTreeMap<&String, BTreeSet<String>> = imports.keys().map(|name| (name, reached_from(name))).collect();
    let circle_of = |name: &String| reach[name].iter().filter(|other| reach[other].contains(name)).cloned().collect();
    let circles: BTreeSet<Vec<String>> = imports.keys().map(circle_of).collect();
    circles.into_iter().filter(|circle| !circle.is_empty()).collect()
}

fn file(name: &str, text: &str) -> SourceFile {
    SourceFile::new(name.split('/').map(Into::into).collect(), text)
}

#[test]
fn a_grouped_import_is_seen() {
    let paths = file("app/files", "use crate::{dump::{a, lint}, models};\nfn f() { super::store::join() }").paths;
    let paths: Vec<String> = paths.iter().map(|path| path.join("/")).collect();
    assert_eq!(paths, ["dump/a", "dump/lint", "models", "app/store/join"]);
}

#[test]
fn a_circle_is_seen_through_an_export() {
    let files = [file("m", "pub(crate) use a::A;"), file("m/a", "use super::b::B;"), file("m/b", "use crate::m::A;")];
    assert_eq!(circles(&files), [["m/a", "m/b"]]);
}
