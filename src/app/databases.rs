//! Which databases an app has, where their dumps are, and which migrations are theirs.

use std::collections::BTreeSet;

use super::{Files, Gems, Unread, join};
use crate::text::{numeric, rows};

mod yaml;

use yaml::Entry;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum DumpFormat {
    Ruby,
    Sql,
}

impl DumpFormat {
    pub(super) fn parse(word: &str) -> Option<Self> {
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

#[derive(Debug)]
pub(crate) struct Database {
    pub name: String,
    /// Only a hint: the dump's own text says more.
    pub driver: Option<&'static str>,
    pub format: Option<DumpFormat>,
    /// The file that `schema_dump` names.
    pub named_dump: Option<Dump>,
    /// Where Rails puts its dump by default, in either format.
    pub usual_dumps: Vec<Dump>,
    /// The configurations that reach the same database: its replicas, and other pools.
    pub aliases: Vec<String>,
    migration_folders: Vec<String>,
}

impl Database {
    /// Their paths, oldest first.
    pub(crate) fn migrations(&self, files: &Files) -> Vec<String> {
        let version = |path: &str| {
            let (digits, _) = path.rsplit('/').next()?.split_once('_')?;
            let (length, digits) = numeric(Some(digits).filter(|d| d.bytes().all(|byte| byte.is_ascii_digit()))?);
            Some((length, digits.to_owned()))
        };
        let paths = self.migration_folders.iter().flat_map(|folder| files.ruby_files(folder));
        let mut found: Vec<_> = paths.filter_map(|path| Some((version(&path)?, path))).collect();
        found.sort_unstable();
        found.into_iter().map(|(_, path)| path).collect()
    }
}

fn adapters() -> impl Iterator<Item = [&'static str; 3]> {
    rows(include_str!("../../grammars/adapters.tsv"))
}

/// The driver of the only adapter gem that is locked.
fn locked_driver(gems: &Gems) -> Option<&'static str> {
    let mut drivers: BTreeSet<&str> =
        adapters().filter(|[.., gem]| gems.has(gem)).map(|[_, driver, _]| driver).collect();
    drivers.pop_first().filter(|_| drivers.is_empty())
}

/// `db/./x` and `db/../y` as plain paths.
fn plain_path(path: &str) -> String {
    let mut parts: Vec<&str> = Vec::new();
    for part in path.split('/').filter(|part| !matches!(*part, "" | ".")) {
        if part != ".." || parts.pop_if(|last| *last != "..").is_none() {
            parts.push(part);
        }
    }
    parts.join("/")
}

pub(super) fn find(files: &Files, gems: &Gems, unread: &mut Vec<Unread>) -> Vec<Database> {
    let mut entries = yaml::read(files, unread);
    let replicas: Vec<Entry> = entries.extract_if(1.min(entries.len()).., |entry| entry.replica).collect();
    if entries.is_empty() {
        entries.push(Entry::named("primary"));
    }
    let named: Vec<String> = entries.iter().filter_map(|entry| Some(plain_path(entry.schema_dump.as_ref()?))).collect();
    for file in files.files("db").iter().filter(|file| !named.contains(file)) {
        let name = file.strip_suffix("_schema.rb").or_else(|| file.strip_suffix("_structure.sql"));
        let known = |name: &str| entries.iter().chain(&replicas).any(|entry| entry.name == name);
        // data_migrate keeps the version of its data migrations in `data_schema.rb`, and a replica's dump is a copy.
        let is_database =
            |name: &&str| !matches!(*name, "" | "data" | "primary") && !name.contains("replica") && !known(name);
        entries.extend(name.filter(is_database).map(Entry::named));
    }
    let driver = |entry: &Entry| Some(adapters().find(|[name, ..]| Some(*name) == entry.adapter.as_deref())?[1]);
    let fallback = driver(&entries[0]).or_else(|| locked_driver(gems));
    let database = |(position, entry): (usize, &Entry)| {
        let mut prefixes = vec![format!("db/{}_", entry.name)];
        let mut migration_folders: Vec<String> = entry.migrations_paths.iter().map(|path| plain_path(path)).collect();
        if position == 0 {
            prefixes.insert(0, "db/".into());
        }
        if migration_folders.is_empty() {
            migration_folders =
                prefixes.iter().flat_map(|p| [format!("{p}migrate"), format!("{p}post_migrate")]).collect();
        }
        let usual = |prefix: &String| {
            [("schema.rb", DumpFormat::Ruby), ("structure.sql", DumpFormat::Sql)]
                .map(|(file, format)| Dump { path: format!("{prefix}{file}"), format })
        };
        let named_dump = entry.schema_dump.as_ref().map(|file| Dump {
            path: plain_path(&join("db", file)),
            format: if file.strip_suffix(".rb").is_some() { DumpFormat::Ruby } else { DumpFormat::Sql },
        });
        let same = |other: &&Entry| other.name != entry.name && other.place.is_some() && other.place == entry.place;
        Database {
            name: entry.name.clone(),
            driver: if entry.adapter.is_some() { driver(entry) } else { fallback },
            format: entry.schema_format.as_deref().and_then(DumpFormat::parse),
            named_dump,
            usual_dumps: prefixes.iter().flat_map(usual).collect(),
            aliases: entries.iter().chain(&replicas).filter(same).map(|other| other.name.clone()).collect(),
            migration_folders,
        }
    };
    entries.iter().enumerate().map(database).collect()
}
