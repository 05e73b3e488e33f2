//! The fixes that `lint` suggests are those that `fixtures/servers/fixes/record` ran on real servers.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::app::{App, list, text};

struct Recording {
    folder: &'static str,
    /// The folder of the server's own models.
    server: &'static str,
    adapter: &'static str,
}

const RECORDINGS: [Recording; 4] = [
    Recording { folder: "postgresql", server: "postgresql", adapter: "postgresql" },
    Recording { folder: "postgresql_checked", server: "postgresql", adapter: "postgresql" },
    Recording { folder: "mariadb", server: "mariadb", adapter: "mysql2" },
    Recording { folder: "sqlite", server: "sqlite", adapter: "sqlite3" },
];

fn fixture(path: &str) -> std::io::Result<String> {
    std::fs::read_to_string(format!("fixtures/servers/fixes/{path}"))
}

impl Recording {
    fn file(&self, name: &str) -> String {
        fixture(&format!("{}/{name}", self.folder)).unwrap()
    }

    fn app(&self, dump: &str) -> App {
        App::on(self.adapter)
            .with("db/structure.sql", &self.file(dump))
            .with(".laranex.yml", &fixture("laranex.yml").unwrap())
            .with("Gemfile.lock", &self.file("Gemfile.lock"))
            .with("app/models/common.rb", &fixture("common.rb").unwrap())
            .with("app/models/models.rb", &fixture(&format!("{}/models.rb", self.server)).unwrap_or_default())
    }

    /// The rule, the subject and the fix of each finding that has one, as in `results.tsv`.
    fn fixes(&self, dump: &str) -> Vec<String> {
        let report = self.app(dump).run("lint --format json --severity info --certainty likely").json();
        let mut fixes = Vec::new();
        for finding in list(&report["findings"]) {
            assert_eq!(finding["category"], "lint", "{}/{dump} is not read in full", self.folder);
            if let Some(fix) = finding["extensions"]["rails"]["fix"].as_str() {
                fixes.push(format!("{}\t{}\t{fix}", text(&finding["kind"]), text(&finding["subject"]["label"])));
            }
        }
        fixes.sort();
        fixes
    }

    /// By table and name.
    fn columns(&self, dump: &str) -> BTreeMap<String, Value> {
        let document = self.app(dump).document();
        let mut columns = BTreeMap::new();
        for table in list(&document["connections"][0]["tables"]) {
            for column in list(&table["columns"]) {
                columns.insert(format!("{}.{}", text(&table["name"]), text(&column["name"])), column.clone());
            }
        }
        columns
    }
}

#[test]
fn each_suggested_fix_is_recorded_as_working() {
    for recording in RECORDINGS {
        let suggested: Vec<String> = recording.fixes("before.sql").iter().map(|fix| format!("works\t{fix}")).collect();
        let results = recording.file("results.tsv");
        assert!(!suggested.is_empty());
        assert_eq!(suggested, results.lines().collect::<Vec<_>>(), "in {}", recording.folder);
    }
}

#[test]
fn nothing_is_left_to_fix_after_all_the_fixes() {
    for recording in RECORDINGS {
        assert_eq!(recording.fixes("after.sql"), [""; 0], "in {}", recording.folder);
    }
}

#[test]
fn the_fixes_keep_not_null_defaults_and_comments() {
    let default = |column: &Value| column["default"]["value"].as_str().map(|value| value.trim_matches('\'').to_owned());
    for recording in RECORDINGS {
        let after = recording.columns("after.sql");
        for (name, old) in recording.columns("before.sql") {
            let (new, place) = (&after[&name], format!("{name} in {}", recording.folder));
            assert!(old["nullable"] == true || new["nullable"] == false, "{place} may now be null");
            assert_eq!(old["comment"], new["comment"], "{place}");
            // No UUID stands for the number that was the default.
            if new["type"] != "uuid" {
                assert_eq!(default(&old), default(new), "{place}");
            }
        }
    }
}
