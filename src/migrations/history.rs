//! What the names of the migration files say: which are new, and which Rails cannot tell apart.

use rustc_hash::{FxHashMap, FxHashSet};

use super::risk::{Finding, Risk};
use crate::document::rails::migration_version;
use crate::document::{RiskKind, Source};
use crate::text::{file_name, numeric};

/// `add_email_to_users`, of `db/migrate/20250101000000_add_email_to_users.blog.rb`.
pub(super) fn name_in_path(path: &str) -> &str {
    let name = file_name(path).split_once('_').map_or("", |(_, name)| name);
    name.split('.').next().unwrap_or(name)
}

/// Those of `later` that a database at `earlier` has not run. A file that is only moved or renamed keeps its version.
pub(crate) fn added_migrations(earlier: &[String], later: &[String]) -> Vec<String> {
    let later_names: FxHashSet<&str> = later.iter().map(|path| file_name(path)).collect();
    let earlier_names: FxHashSet<&str> = earlier.iter().map(|path| file_name(path)).collect();
    let gone = earlier.iter().filter(|path| !later_names.contains(file_name(path)));
    let renamed_versions: FxHashSet<&str> = gone.map(|path| migration_version(path)).collect();
    let is_added = |path: &&String| {
        !earlier_names.contains(file_name(path)) && !renamed_versions.contains(migration_version(path))
    };
    later.iter().filter(is_added).cloned().collect()
}

/// Rails runs no migration while two have one version or one class. Of two such, one that `is_new` is blamed.
pub(super) fn duplicates(paths: &[String], is_new: impl Fn(&String) -> bool) -> Vec<Risk> {
    let (new, old): (Vec<&String>, Vec<&String>) = paths.iter().partition(|path| is_new(path));
    let (mut versions, mut classes) = (FxHashMap::default(), FxHashMap::default());
    let mut risks = Vec::new();
    for path in old.into_iter().chain(new) {
        let of_version = *versions.entry(numeric(migration_version(path))).or_insert(path);
        let of_class = *classes.entry(name_in_path(path)).or_insert(path);
        if of_version != path {
            risks.push(duplicate(path, of_version, "version", "Give the file a new timestamp."));
        } else if of_class != path {
            risks.push(duplicate(path, of_class, "class", "Rename the file and its class."));
        }
    }
    risks
}

fn duplicate(path: &str, other: &str, what: &str, fix: &str) -> Risk {
    let message = format!("It has the same {what} as {other}, so Rails runs no migration at all.");
    let finding = Finding { kind: RiskKind::FailingMigration, message, fix: Some(fix.into()) };
    Risk { finding, at: Source::new(path, 1), table: None, parts: Vec::new(), is_assured: false }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn paths(names: &[&str]) -> Vec<String> {
        names.iter().map(|name| format!("db/migrate/{name}.rb")).collect()
    }

    #[test]
    fn a_renamed_file_is_not_added() {
        assert_eq!(added_migrations(&paths(&["1_a"]), &paths(&["1_b", "2_c"])), paths(&["2_c"]));
    }

    #[test]
    fn a_second_file_of_one_version_is_added() {
        assert_eq!(added_migrations(&paths(&["1_b"]), &paths(&["1_a", "1_b"])), paths(&["1_a"]));
    }

    #[test]
    fn of_two_with_one_version_the_new_one_is_blamed() {
        let risks = duplicates(&paths(&["1_a", "01_b"]), |path| path.contains("_a"));
        assert_eq!(risks.iter().map(|risk| &*risk.at.file).collect::<Vec<_>>(), ["db/migrate/1_a.rb"]);
    }

    #[test]
    fn an_engines_suffix_is_no_part_of_the_class() {
        let risks = duplicates(&paths(&["1_a", "2_a.blog"]), |_| false);
        assert!(risks[0].finding.message.contains("same class as db/migrate/1_a.rb"));
    }
}
