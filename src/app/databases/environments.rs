//! The databases of every environment in `database.yml`. It holds passwords, so no message quotes it.

use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::entry::{Entry, Settings};
use super::erb::{self, is_computed};
use super::yaml::Yaml;
use crate::app::Unread;
use crate::app::files::Files;
use crate::app::store::fingerprint;
use crate::text::words;

/// The dumps are written in development, so its word counts first.
const USUAL_ENVIRONMENTS: [&str; 3] = ["development", "production", "test"];

/// The databases, the primary one first; or the line at which the YAML goes wrong.
struct Configuration(Result<Vec<Entry>, u32>);

/// The databases of every environment, the primary one first.
pub(in crate::app) fn read_entries(files: &Files, unread: &mut Vec<Unread>) -> Vec<Entry> {
    let candidates = files.files("config");
    let own = candidates.iter().find(|file| *file == "database.yml");
    let Some(file) = own.or_else(|| candidates.iter().find(|file| is_example(file))) else { return Vec::new() };
    let file = format!("config/{file}");
    let (line, problem) = match files.parsed(&file, 0, |text| Ok(Configuration(parse(text)))).as_deref() {
        Ok(Configuration(Ok(entries))) => {
            let mut entries = entries.clone();
            if own.is_none() {
                doubt_adapters(&mut entries);
            }
            return entries;
        }
        Ok(Configuration(Err(line))) => (*line, "is not YAML until its ERB runs".into()),
        Err(error) => (0, error.to_string()),
    };
    let message = format!("The database configuration {problem}, so the databases are told from the dumps alone.");
    unread.push(Unread { file, line, message, affects_table_names: false });
    Vec::new()
}

fn doubt_adapters(entries: &mut [Entry]) {
    for entry in entries {
        entry.is_adapter_in_doubt = true;
    }
}

fn is_example(file: &str) -> bool {
    let has = |any: &[&str]| words(file).any(|word| any.contains(&word));
    has(&["database"]) && has(&["example", "sample", "dist", "template", "default", "tmpl"])
}

fn parse(text: &str) -> Result<Vec<Entry>, u32> {
    let template = erb::strip(text);
    let root = Yaml::parse(&template.yaml)?;
    let shared = root.get("shared").map(Shared::of);
    let mut environments: Vec<_> = root.pairs().iter().filter(|(name, _)| name != "shared").collect();
    environments
        .sort_by_key(|(name, _)| USUAL_ENVIRONMENTS.iter().position(|usual| usual == name).unwrap_or(usize::MAX));
    let mut databases = Databases::default();
    for (name, environment) in environments {
        databases.add(name, environment, shared.as_ref());
    }
    let mut entries = databases.into_entries();
    // Only the last branch's adapter is left.
    let mut adapters = template.yaml.lines().filter_map(|line| line.trim().strip_prefix("adapter:")).map(str::trim);
    if template.has_branches && !adapters.all_equal() {
        doubt_adapters(&mut entries);
    }
    Ok(entries)
}

/// Rails takes a map whose values are all maps for several databases, and anything else for one.
fn has_several_databases(environment: &Yaml) -> bool {
    matches!(environment, Yaml::Map(pairs) if pairs.iter().all(|(_, value)| matches!(value, Yaml::Map(_))))
}

/// One database's settings in development.
pub(super) fn in_development<'a>(root: &'a Yaml, database: &str, is_primary: bool) -> Option<Settings<'a>> {
    let (block, shared) = (root.get("development")?, root.get("shared").map(Shared::of));
    if has_several_databases(block) {
        return Some(Settings::new(block.get(database)?, shared.and_then(|shared| shared.for_database(database))));
    }
    is_primary.then(|| Settings::new(block, shared.map(|shared| shared.whole)))
}

/// The `shared` block, which Rails merges into every environment.
struct Shared<'a> {
    whole: &'a Yaml,
    /// Set if it has settings for each database by name.
    by_database: Option<FxHashMap<&'a str, &'a Yaml>>,
}

impl<'a> Shared<'a> {
    fn of(whole: &'a Yaml) -> Self {
        let by_name = || whole.pairs().iter().map(|(name, settings)| (name.as_str(), settings)).collect();
        Self { whole, by_database: has_several_databases(whole).then(by_name) }
    }

    fn for_database(&self, name: &str) -> Option<&'a Yaml> {
        self.by_database.as_ref().map_or(Some(self.whole), |by_name| by_name.get(name).copied())
    }
}

#[derive(Default)]
struct Databases {
    primary: Option<Entry>,
    /// An environment with one database does not name it; the first with several does.
    is_primary_named: bool,
    others: IndexMap<String, Entry>,
}

impl Databases {
    fn add(&mut self, environment: &str, block: &Yaml, shared: Option<&Shared>) {
        let is_usual = USUAL_ENVIRONMENTS.contains(&environment);
        if has_several_databases(block) && !block.pairs().is_empty() {
            return self.add_several(environment, block, shared);
        }
        let is_database =
            matches!(block, Yaml::Map(_)) || block.text().is_some_and(|url| is_usual || url.contains("://"));
        // A block that is no environment may be another database's, and only there to be merged.
        if is_database && (is_usual || self.primary.is_none()) {
            let entry = Settings::new(block, shared.map(|shared| shared.whole)).entry("primary");
            self.add_primary(in_environment(entry, environment));
        }
    }

    fn add_several(&mut self, environment: &str, block: &Yaml, shared: Option<&Shared>) {
        let entry = |(name, own): &(String, Yaml)| {
            let settings = Settings::new(own, shared.and_then(|shared| shared.for_database(name)));
            // Beside the environments stand blocks that are only there to be merged, such as `variables:`.
            let is_database = !name.is_empty() && !is_computed(name) && (name == "primary" || settings.connects());
            is_database.then(|| in_environment(settings.entry(name), environment))
        };
        let mut entries: Vec<Entry> = block.pairs().iter().filter_map(entry).collect();
        entries.sort_by_key(|entry| entry.name != "primary");
        for entry in entries {
            if !self.is_primary_named {
                self.is_primary_named = true;
                self.primary.iter_mut().for_each(|primary| primary.name.clone_from(&entry.name));
            }
            if self.primary.as_ref().is_none_or(|primary| primary.name == entry.name || entry.name == "primary") {
                self.add_primary(entry);
            } else if let Some(known) = self.others.get_mut(&entry.name) {
                merge(known, entry);
            } else {
                self.others.insert(entry.name.clone(), entry);
            }
        }
    }

    fn add_primary(&mut self, entry: Entry) {
        match &mut self.primary {
            Some(known) => merge(known, entry),
            None => self.primary = Some(entry),
        }
    }

    fn into_entries(self) -> Vec<Entry> {
        self.primary.into_iter().chain(self.others.into_values()).collect()
    }
}

/// Two databases are only the same within one environment.
fn in_environment(entry: Entry, environment: &str) -> Entry {
    Entry { target: entry.target.map(|target| fingerprint(&(environment, target))), ..entry }
}

/// A later environment only adds what it says of the adapter.
fn merge(known: &mut Entry, later: Entry) {
    known.is_adapter_in_doubt |= later.adapter.is_some() && later.adapter != known.adapter;
    known.adapter = known.adapter.take().or(later.adapter);
}

#[cfg(test)]
mod tests {
    use super::*;

    fn adapters(yaml: &str) -> Vec<String> {
        let describe = |entry: &Entry| {
            let doubt = if entry.is_adapter_in_doubt { "?" } else { "" };
            format!("{} {}{doubt}", entry.name, entry.adapter.as_deref().unwrap_or("-"))
        };
        parse(yaml).unwrap().iter().map(describe).collect()
    }

    #[test]
    fn a_flat_shared_block_reaches_every_database() {
        let yaml = "shared: { adapter: mysql2 }\ndevelopment: { a: { pool: 1 }, b: { adapter: sqlite3 } }";
        assert_eq!(adapters(yaml), ["a mysql2", "b sqlite3"]);
    }

    #[test]
    fn a_shared_database_that_no_environment_has_does_not_exist() {
        let yaml = "shared: { primary: { adapter: mysql2 }, b: { adapter: sqlite3 } }\ntest: { primary: { pool: 1 } }";
        assert_eq!(adapters(yaml), ["primary mysql2"]);
    }

    #[test]
    fn environments_that_disagree_leave_the_adapter_in_doubt() {
        assert_eq!(adapters("production: postgres://host/a\ndevelopment: { adapter: sqlite3 }"), ["primary sqlite3?"]);
    }

    #[test]
    fn branches_that_disagree_leave_the_adapter_in_doubt() {
        let yaml = "development:\n<% if a %>\n  adapter: mysql2\n<% else %>\n  adapter: sqlite3\n<% end %>";
        assert_eq!(adapters(yaml), ["primary sqlite3?"]);
    }
}
