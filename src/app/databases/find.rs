//! From the configuration and the files in `db/` to the list of databases.

use std::path::Path;
use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::database::{Adapter, Database, Dump, DumpFormat};
use super::entry::{Entry, MigrationsPaths};
use crate::app::files::Files;
use crate::app::gems::Gems;
use crate::app::paths::plain_path;
use crate::app::store::join;
use crate::sql::Engine;
use crate::text::rows;

/// Where an app keeps what its databases' settings do not place, from its root.
pub(in crate::app) struct Folders {
    /// Of the dumps.
    pub db: String,
    /// Of the migrations of every database that has no `migrations_paths`.
    pub migrations: Vec<String>,
}

impl Default for Folders {
    fn default() -> Self {
        // The second is not Rails' own, but is where apps put what runs after a deploy.
        Self { db: "db".into(), migrations: vec!["db/migrate".into(), "db/post_migrate".into()] }
    }
}

/// The primary one first.
pub(in crate::app) fn find(files: &Files, mut entries: Vec<Entry>, gems: &Gems, folders: &Folders) -> Vec<Database> {
    if entries.is_empty() {
        entries.push(Entry { name: "primary".into(), ..Entry::default() });
    }
    entries.extend(known_only_by_dump(files, &entries, folders));
    let aliases = aliases(&entries);
    let fallback = declared_engine(&entries[0]).or_else(|| locked_engine(gems));
    let database = |(position, entry): (usize, &Entry)| {
        let is_primary = position == 0;
        let format = entry.schema_format.as_deref().and_then(DumpFormat::parse);
        (is_primary || !entry.is_replica).then(|| Database {
            name: entry.name.clone(),
            adapter: adapter(entry, fallback),
            format,
            is_dumped: !entry.is_undumped,
            named_dump: named_dump(entry, folders).map(|path| Dump { format: format_of(&path, format), path }),
            usual_dumps: usual_dumps(entry, is_primary, folders),
            aliases: entry.target.and_then(|target| aliases.get(&target).cloned()).unwrap_or_default(),
            migration_folders: migration_folders(entry, is_primary, folders),
        })
    };
    entries.iter().enumerate().filter_map(database).collect()
}

/// The databases that have a dump with their name, and that the configuration does not show.
fn known_only_by_dump(files: &Files, configured: &[Entry], folders: &Folders) -> Vec<Entry> {
    let named_dumps: FxHashSet<String> = configured.iter().filter_map(|entry| named_dump(entry, folders)).collect();
    let configured: FxHashSet<&str> = configured.iter().map(|entry| &*entry.name).collect();
    // data_migrate keeps the version of its data migrations in `data_schema.rb`, and a replica's dump is a copy.
    let is_new =
        |name: &&str| !matches!(*name, "" | "data" | "primary") && !is_replica_name(name) && !configured.contains(name);
    let listed = files.files(&folders.db);
    let dumps = listed.iter().filter(|file| !named_dumps.contains(&join(&folders.db, file)));
    let names = dumps.filter_map(|file| match file.strip_suffix("_schema.rb") {
        Some(name) => Some(name).filter(|name| is_new(name) && !is_other_ruby(files, &join(&folders.db, file))),
        None => file.strip_suffix("_structure.sql").filter(is_new),
    });
    names.unique().map(|name| Entry { name: name.into(), ..Entry::default() }).collect()
}

/// A gem may keep code of its own under a dump's name, as rails_pulse does. A file with no code is a damaged dump.
fn is_other_ruby(files: &Files, path: &str) -> bool {
    let is_code = |line: &str| !line.trim_start().is_empty() && !line.trim_start().starts_with('#');
    files.read(path).is_ok_and(|text| !text.contains("ActiveRecord::Schema") && text.lines().any(is_code))
}

/// Whether a word of a name is `replica`, perhaps with a number.
fn is_replica_name(name: &str) -> bool {
    name.split(|c: char| !c.is_alphabetic()).any(|word| word == "replica")
}

/// The names that reach each target.
fn aliases(entries: &[Entry]) -> FxHashMap<u64, Arc<[String]>> {
    let mut known: Vec<(u64, &String)> =
        entries.iter().filter_map(|entry| Some((entry.target?, &entry.name))).collect();
    known.sort_unstable();
    let groups = known.chunk_by(|(a, _), (b, _)| a == b);
    groups.map(|group| (group[0].0, group.iter().map(|(_, name)| (*name).clone()).collect())).collect()
}

fn adapter(entry: &Entry, fallback: Option<Engine>) -> Adapter {
    match declared_engine(entry) {
        Some(engine) if entry.is_adapter_in_doubt => Adapter::Likely(engine),
        Some(engine) => Adapter::Declared(engine),
        None if entry.adapter.is_some() => Adapter::Unknown,
        None => fallback.map_or(Adapter::Unstated, Adapter::Likely),
    }
}

fn adapters() -> impl Iterator<Item = [&'static str; 3]> {
    rows(include_str!("../../../grammars/adapters.tsv"))
}

fn declared_engine(entry: &Entry) -> Option<Engine> {
    engine_of(entry.adapter.as_deref()?)
}

pub(super) fn engine_of(adapter: &str) -> Option<Engine> {
    adapters().find(|[name, ..]| *name == adapter).and_then(|[_, engine, _]| engine.parse().ok())
}

/// The driver of the only adapter gem that is locked.
fn locked_engine(gems: &Gems) -> Option<Engine> {
    let engines = adapters().filter(|[.., gem]| gems.has(gem)).map(|[_, engine, _]| engine);
    engines.unique().exactly_one().ok()?.parse().ok()
}

/// Rails puts the name in the db folder, unless it is a file right in that folder already. An absolute path says
/// nothing about where the file is in the repository.
fn named_dump(entry: &Entry, folders: &Folders) -> Option<String> {
    let file = entry.schema_dump.as_ref().filter(|file| !file.starts_with('/'))?;
    let is_placed = file.rsplit_once('/').is_some_and(|(folder, _)| folder == folders.db);
    Some(plain_path(&if is_placed { file.clone() } else { join(&folders.db, file) }))
}

fn format_of(path: &str, configured: Option<DumpFormat>) -> DumpFormat {
    match Path::new(path).extension().and_then(|extension| extension.to_str()) {
        Some("rb") => DumpFormat::Ruby,
        Some("sql") => DumpFormat::Sql,
        _ => configured.unwrap_or(DumpFormat::Sql),
    }
}

fn usual_dumps(entry: &Entry, is_primary: bool, folders: &Folders) -> Vec<Dump> {
    let named = format!("{}_", entry.name);
    let prefixes = if is_primary { &["", &named][..] } else { &[&*named] };
    let in_both_formats = |prefix: &&str| {
        [("schema.rb", DumpFormat::Ruby), ("structure.sql", DumpFormat::Sql)]
            .map(|(file, format)| Dump { path: join(&folders.db, &format!("{prefix}{file}")), format })
    };
    prefixes.iter().flat_map(in_both_formats).collect()
}

fn migration_folders(entry: &Entry, is_primary: bool, folders: &Folders) -> Vec<String> {
    match &entry.migrations_paths {
        MigrationsPaths::Given(paths) => paths.iter().map(|path| plain_path(path)).unique().collect(),
        _ if is_primary => folders.migrations.clone(),
        MigrationsPaths::Default if !entry.is_undumped => folders.migrations.clone(),
        // Where Rails' guides and generators put them.
        _ => ["migrate", "post_migrate"].map(|folder| join(&folders.db, &format!("{}_{folder}", entry.name))).into(),
    }
}

#[cfg(test)]
mod tests {
    use super::super::environments::read_entries;
    use super::*;

    #[test]
    fn dumps_and_migrations_are_in_the_folders_that_are_given() {
        let files = Files::in_memory(&[
            ("config/database.yml", b"development: { a: { adapter: mysql2 }, b: { url: x, schema_dump: data/b.rb } }"),
            ("data/queue_schema.rb", b""),
            ("data/pulse_schema.rb", b"Pulse::Schema = lambda { |connection| connection.create_table :a }"),
            ("steps/1_first.rb", b""),
        ]);
        let folders = Folders { db: "data".into(), migrations: vec!["steps".into()] };
        let found = find(&files, read_entries(&files, &mut Vec::new()), &Gems::default(), &folders);
        let dumps =
            found.iter().map(|database| &*database.named_dump.as_ref().unwrap_or(&database.usual_dumps[0]).path);
        assert_eq!(dumps.collect::<Vec<_>>(), ["data/schema.rb", "data/b.rb", "data/queue_schema.rb"]);
        assert_eq!(found[1].migrations(&files), ["steps/1_first.rb"]);
    }

    #[test]
    fn only_the_word_replica_makes_a_replica() {
        assert_eq!(["primary_replica2", "replica", "replication"].map(is_replica_name), [true, true, false]);
    }

    #[test]
    fn dots_are_resolved() {
        assert_eq!(["db/./a", "db/../a", "../../a"].map(plain_path), ["db/a", "a", "../../a"]);
    }
}
