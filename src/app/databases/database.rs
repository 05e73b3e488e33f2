//! One database of an app.

use std::sync::Arc;

use wildmatch::WildMatch;

use crate::app::files::Files;
use crate::app::store::join;
use crate::sql::Engine;
use crate::text::numeric;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum DumpFormat {
    Ruby,
    Sql,
}

impl DumpFormat {
    pub(in crate::app) fn parse(word: &str) -> Option<Self> {
        match word.trim_start_matches(':') {
            "ruby" => Some(Self::Ruby),
            "sql" => Some(Self::Sql),
            _ => None,
        }
    }
}

#[derive(Debug, Clone)]
pub(crate) struct Dump {
    pub path: String,
    pub format: DumpFormat,
}

/// What the configuration says of a database's kind.
#[derive(Debug, Clone, Copy, PartialEq, Hash)]
pub(crate) enum Adapter {
    /// By `database.yml`, beyond doubt.
    Declared(Engine),
    /// By an example file, by one of several branches or environments, by another database or by the locked gems.
    Likely(Engine),
    /// It names an adapter that `grammars/adapters.tsv` does not have.
    Unknown,
    Unstated,
}

impl Adapter {
    pub(crate) fn engine(self) -> Option<Engine> {
        match self {
            Self::Declared(engine) | Self::Likely(engine) => Some(engine),
            Self::Unknown | Self::Unstated => None,
        }
    }
}

#[derive(Debug)]
pub(crate) struct Database {
    pub name: String,
    pub adapter: Adapter,
    pub format: Option<DumpFormat>,
    /// False if Rails is told to write no dump of it.
    pub is_dumped: bool,
    /// The file that `schema_dump` names.
    pub named_dump: Option<Dump>,
    /// Where Rails puts its dump by default, in either format.
    pub usual_dumps: Vec<Dump>,
    /// The configurations that reach this database: its own, its replicas and other pools. Empty if it is not known
    /// where it connects to.
    pub aliases: Arc<[String]>,
    /// As in Rails, a part of one may be a pattern.
    pub(super) migration_folders: Vec<String>,
}

impl Database {
    /// Their paths, oldest first.
    pub(crate) fn migrations(&self, files: &Files) -> Vec<String> {
        let folders = self.migration_folders.iter().flat_map(|pattern| matching_folders(files, pattern));
        let mut paths: Vec<String> = folders.flat_map(|folder| files.ruby_files(&folder)).collect();
        paths.retain(|path| version(path).is_some());
        paths.sort_by(|a, b| (version(a).map(numeric), a).cmp(&(version(b).map(numeric), b)));
        paths.dedup();
        paths
    }
}

/// The digits before the first `_` of a file's name, if nothing else is there.
fn version(path: &str) -> Option<&str> {
    let (digits, _) = path.rsplit('/').next()?.split_once('_')?;
    (!digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit())).then_some(digits)
}

/// A `**` counts as one level.
fn matching_folders(files: &Files, pattern: &str) -> Vec<String> {
    let mut found = vec![String::new()];
    for part in pattern.trim_end_matches("/**").split('/') {
        let inside = |folder: &String| -> Vec<String> {
            if !part.contains('*') {
                return vec![join(folder, part)];
            }
            let pattern = WildMatch::new(part);
            files.folders(folder).iter().filter(|name| pattern.matches(name)).map(|name| join(folder, name)).collect()
        };
        found = found.iter().flat_map(inside).collect();
    }
    found
}
