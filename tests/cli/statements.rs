//! What each schema statement does, held to what real Active Record did on real servers.
//!
//! `fixtures/servers/statements/record` makes the record. Here each case is a database of one app, so that one run
//! of `diff` judges them all.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::app::{App, list, schema_rb, sparse_list, text};
use crate::migration_app::committed;

const FOLDER: &str = "fixtures/servers/statements";

#[derive(Clone, Copy, PartialEq)]
enum Outcome {
    Raises,
    IsIrreversible,
    IsRolledBack,
    /// Rails turned it round, and the server refused that.
    FailsToRollBack,
}

struct Case {
    line: String,
    outcome: Outcome,
    /// The output of `diff` for each dump, by the dump's name.
    changes: BTreeMap<String, String>,
}

fn read(path: &str) -> String {
    std::fs::read_to_string(format!("{FOLDER}/{path}")).unwrap()
}

/// The lines of `cases.txt` for a server, less those that a dump cannot hold.
fn listed_cases(server: &str, dump: &str) -> Vec<String> {
    let (mut cases, mut is_wanted) = (Vec::new(), false);
    for line in read("cases.txt").lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
        if let Some(heading) = line.strip_prefix('[') {
            let has = |word: &str| heading.split([' ', ']']).any(|listed| listed == word);
            is_wanted = (has("all") || has(server)) && (dump == "structure.sql" || !has("structure.sql"));
        } else if is_wanted {
            cases.push(line.to_owned());
        }
    }
    cases
}

fn recorded_cases(server: &str, dump: &str) -> Vec<Case> {
    let results = format!("\n{}", read(&format!("{server}/results.txt")));
    let by_line: BTreeMap<&str, &str> = results.split("\n== ").filter_map(|case| case.split_once('\n')).collect();
    let case = |line: String| {
        let mut parts = by_line.get(&*line).unwrap_or_else(|| panic!("{line} is not recorded")).split("\n@ ");
        let outcome = match parts.next().unwrap().trim() {
            "is rolled back" => Outcome::IsRolledBack,
            "is irreversible" => Outcome::IsIrreversible,
            raised if raised.starts_with("raises") => Outcome::Raises,
            _ => Outcome::FailsToRollBack,
        };
        let changes = parts.filter_map(|part| part.split_once('\n')).map(|(dump, diff)| (dump.into(), diff.into()));
        Case { line, outcome, changes: changes.collect() }
    };
    listed_cases(server, dump).into_iter().map(case).collect()
}

/// Applies the output of `diff`, whose commands look like `4a5,6`, `4,5c4` and `4d3`.
fn patched(base: &str, diff: &str) -> String {
    let old: Vec<&str> = base.lines().collect();
    let (mut new, mut copied) = (Vec::new(), 0);
    for line in diff.lines().filter(|line| !line.starts_with('<')) {
        if let Some(added) = line.strip_prefix("> ") {
            new.push(added);
            continue;
        }
        let range = line.split(['a', 'c', 'd']).next().unwrap();
        let numbers: Vec<usize> = range.split(',').map(|number| number.parse().unwrap()).collect();
        let kept = if line.contains('a') { numbers[0] } else { numbers[0] - 1 };
        new.extend(&old[copied..kept]);
        copied = *numbers.last().unwrap();
    }
    new.extend(&old[copied..]);
    new.join("\n") + "\n"
}

impl Case {
    fn migration(&self) -> String {
        let stated = self.line.split_once(": ").filter(|(version, _)| version.len() == 3);
        let (version, body) = stated.unwrap_or(("8.1", &self.line));
        format!("class Case < ActiveRecord::Migration[{version}]\n  def change\n    {body}\n  end\nend\n")
    }

    fn dump_after(&self, base: &str, dump: &str) -> String {
        patched(base, self.changes.get(dump).map_or("", String::as_str))
    }
}

/// An app in each of whose databases one case runs.
fn write_app(app: &App, folder: &str, server: &str, dump: &str, databases: usize) {
    let adapter = if server == "sqlite" { "sqlite3" } else { server };
    let format = if dump == "schema.rb" { "ruby" } else { "sql" };
    let entry = |number| {
        format!(
            "  case{number}:\n    adapter: {adapter}\n    schema_format: {format}\n    schema_dump: case{number}_{dump}\n    migrations_paths: db/case{number}\n"
        )
    };
    app.write(
        &format!("{folder}/config/database.yml"),
        "development:\n".to_owned() + &(0..databases).map(entry).collect::<String>(),
    );
    app.write(&format!("{folder}/Gemfile.lock"), "GEM\n  specs:\n    activerecord (8.1.3)\n");
}

/// The number of the case that a database's name or a path is about.
fn number_in(words: &str) -> usize {
    let after = words.split("case").nth(1).unwrap_or_else(|| panic!("{words}"));
    after.split(|c: char| !c.is_ascii_digit()).next().unwrap().parse().unwrap()
}

#[track_caller]
fn assert_none(faults: &[(usize, String)], cases: &[Case]) {
    let listed: Vec<String> =
        faults.iter().map(|(number, fault)| format!("{}\n      {fault}", cases[*number].line)).collect();
    assert!(listed.is_empty(), "{} differences:\n{}", listed.len(), listed.join("\n"));
}

/// Each case is replayed on the dump from before it, and must explain all of the dump from after it.
fn replays_as_recorded(server: &str, dump: &str) {
    let (cases, base, app) = (recorded_cases(server, dump), read(&format!("{server}/{dump}")), App::empty());
    for folder in ["before", "after"] {
        write_app(&app, folder, server, dump, cases.len());
    }
    for (number, case) in cases.iter().enumerate() {
        app.write(&format!("before/db/case{number}_{dump}"), &base);
        app.write(&format!("after/db/case{number}_{dump}"), case.dump_after(&base, dump));
        app.write(&format!("after/db/case{number}/1_case.rb"), case.migration());
    }
    let diff = app.run("diff before after --format json").json();
    let mut faults = faults_in_risks(&diff, &cases);
    for change in list(&diff["changes"]).iter().filter(|change| is_a_difference(change)) {
        faults.push((number_in(&text(&change["database"])), change.to_string()));
    }
    // What a case does before it raises is not recorded.
    faults.retain(|(number, fault)| cases[*number].outcome != Outcome::Raises || !fault.starts_with('{'));
    let (of_skipped_sql, notes): (Vec<String>, Vec<String>) =
        sparse_list(&diff["notes"]).iter().map(text).partition(|note| note.contains("only the first statement"));
    assert_eq!(of_skipped_sql.len(), usize::from(server == "sqlite"));
    faults.extend(notes.into_iter().map(|note| (number_in(&note), note)));
    faults.sort();
    assert_none(&faults, &cases);
}

/// No dump shows that a table or a column was dropped and made again.
fn is_a_difference(change: &Value) -> bool {
    let is_table_or_column = change["object"] == "table" || change["object"] == "column";
    let is_made_again = change["action"] == "changed" && is_table_or_column && change["fields"].is_null();
    change["migration"].is_null() || (change["pending"] == true && !is_made_again)
}

fn faults_in_risks(diff: &Value, cases: &[Case]) -> Vec<(usize, String)> {
    let messages = |kind: &str| -> BTreeMap<usize, String> {
        let risks = list(&diff["risks"]).iter().filter(|risk| risk["kind"] == kind);
        risks.map(|risk| (number_in(&text(&risk["at"])), text(&risk["message"]))).collect()
    };
    let (failures, irreversibles) = (messages("failing_migration"), messages("irreversible_migration"));
    let fault = |(number, case): (usize, &Case)| {
        let fault = match (case.outcome, failures.get(&number), irreversibles.get(&number)) {
            (Outcome::Raises, None, _) => "Rails raises, and laranex does not say so".into(),
            (Outcome::Raises, Some(_), _) => return None,
            (_, Some(message), _) => format!("Rails runs it, and laranex says: {message}"),
            (Outcome::IsIrreversible, _, None) => "Rails cannot undo it, and laranex does not say so".into(),
            (Outcome::IsRolledBack, _, Some(message)) => format!("Rails undoes it, and laranex says: {message}"),
            _ => return None,
        };
        Some((number, fault))
    };
    cases.iter().enumerate().filter_map(fault).collect()
}

/// With no dump at all, the base's migration and then each case must give the tables that the server dumped.
fn builds_as_recorded(server: &str) {
    const DUMP: &str = "structure.sql";
    let mut cases = recorded_cases(server, DUMP);
    cases.retain(|case| case.outcome != Outcome::Raises);
    let (base, first_migration, app) = (read(&format!("{server}/{DUMP}")), read("base.rb"), App::empty());
    for folder in ["migrated", "dumped"] {
        write_app(&app, folder, server, DUMP, cases.len());
    }
    for (number, case) in cases.iter().enumerate() {
        app.write(&format!("migrated/db/case{number}/1_base.rb"), &first_migration);
        app.write(&format!("migrated/db/case{number}/2_case.rb"), case.migration());
        app.write(&format!("dumped/db/case{number}_{DUMP}"), case.dump_after(&base, DUMP));
    }
    app.run("build --root migrated --from-migrations --output migrated.json").exits(0);
    let diff = app.run("diff migrated.json dumped --format json").json();
    let fault = |change: &Value| (number_in(&text(&change["database"])), change.to_string());
    assert_none(&list(&diff["changes"]).iter().map(fault).collect::<Vec<_>>(), &cases);
}

/// What `diff` says will raise, each with its fix, when a migration is added to an app with this `schema.rb`.
fn failures(schema: &str, setup: &str, body: &str) -> Vec<String> {
    let app = App::empty();
    for folder in ["before", "after"] {
        app.write(&format!("{folder}/config/database.yml"), "development:\n  adapter: postgresql\n");
        app.write(&format!("{folder}/config/initializers/setup.rb"), setup);
        app.write(&format!("{folder}/db/schema.rb"), schema);
    }
    let case = Case { line: body.into(), outcome: Outcome::Raises, changes: BTreeMap::new() };
    app.write("after/db/migrate/1_case.rb", case.migration());
    let diff = app.run("diff before after --format json").json();
    let failures = sparse_list(&diff["risks"]).iter().filter(|risk| risk["kind"] == "failing_migration");
    failures.map(|risk| format!("{} {}", text(&risk["message"]), text(&risk["fix"])).trim().to_owned()).collect()
}

#[test]
fn a_failure_names_its_subject_and_says_what_to_write() {
    let schema = read("postgresql/schema.rb");
    for (body, said) in [
        ("add_column :user, :a, :text", "The table user does not exist. Did you mean users?"),
        ("add_index :posts, :editor", "The column posts.editor does not exist. Did you mean editor_id?"),
        ("add_column :tags, :a, :strng", "The type strng of tags.a does not exist. Did you mean string?"),
        (
            "add_column :tags, :a, :text, nul: false",
            "The call for tags.a raises: `nul:` is not one of its options. Did you mean `null:`?",
        ),
        ("remove_index :users, :by_nick", "There is no index on users.by_nick. Pass it as `name: \"by_nick\"`."),
        (
            "add_reference :tags, :token, foreign_key: true",
            "A foreign key cannot join tags.token_id, of type bigint, to tokens.id, of type uuid. Give token_id the type uuid: a reference takes `type: :uuid`.",
        ),
        (
            "change_column :users, :bio, :integer",
            "PostgreSQL does not convert users.bio from text to integer by itself. Say how, as with `using: \"bio::integer\"`.",
        ),
        (
            "drop_table :teams",
            "The table teams cannot be dropped while the foreign key on tokens.team_id needs it. First call `remove_foreign_key :tokens, column: :team_id`.",
        ),
    ] {
        assert_eq!(failures(&schema, "", body), [said]);
    }
}

#[test]
fn what_a_failing_call_would_have_added_is_not_missed_as_well() {
    let schema = read("postgresql/schema.rb");
    for body in [
        "add_column :tags, :a, :text, nul: false; add_index :tags, :a",
        "create_table(:notes) { |t| t.references :token, foreign_key: true }; add_column :notes, :a, :text",
    ] {
        assert_eq!(failures(&schema, "", body).len(), 1, "{body}");
    }
}

#[test]
fn a_polymorphic_reference_raises_before_its_foreign_key_looks_for_a_table() {
    let found = failures(
        &read("postgresql/schema.rb"),
        "",
        "add_reference :tags, :owner, polymorphic: true, foreign_key: true",
    );
    assert!(format!("{found:?}").contains("cannot be given together"), "{found:?}");
}

#[test]
fn nothing_is_said_to_raise_for_want_of_what_a_dump_leaves_out() {
    let schema = read("postgresql/schema.rb");
    let undumped = format!("{schema}# Could not dump table \"maps\" because of following StandardError\n");
    let from_rails_6 = schema.replace("Schema[8.1]", "Schema[6.0]");
    let ignoring = "ActiveRecord::SchemaDumper.ignore_tables = [/^legacy/]";
    for (schema, setup, body) in [
        (&undumped, "", "add_index :maps, :name"),
        (&schema, ignoring, "add_column :legacy_orders, :a, :text"),
        (&schema, "", "add_column 'audit.events', :a, :text"),
        (&schema, "", "add_index :schema_migrations, :version"),
        (&schema, "", "execute 'DROP VIEW totals'"),
        (&schema, "", "add_column :users, :a, :ulid"),
        (&schema, "", "create_table(:notes) { |t| t.ulid :a; t.index :a }"),
        (&schema, "", "remove_foreign_key :posts, name: 'fk_rails_0123456789'"),
        (&from_rails_6, "", "remove_check_constraint :users, name: 'age_positive'"),
        (&from_rails_6, "", "add_enum_value :size, 'huge'"),
    ] {
        assert_eq!(failures(schema, setup, body), [""; 0], "{body}");
    }
}

#[test]
fn what_only_mysql_refuses_is_a_note_unless_the_dump_tells_the_server() {
    let diff = |columns: &str| {
        let app =
            App::on("mysql2").with("db/schema.rb", &schema_rb(&format!("create_table(:notes) {{ |t| {columns} }}")));
        committed(app).change("add_column :notes, :extra, :json\nadd_index :notes, :body").run("diff --fail-on risky")
    };
    diff("t.text :body").exits(0).prints(&["it raises unless the server is MariaDB", "MySQL cannot index the whole"]);
    diff("t.text :body; t.json :settings").exits(1).prints(&["failing_migration"]);
}

macro_rules! on_each_server {
    ($($server:ident),*) => {$(
        mod $server {
            #[test]
            fn on_schema_rb() {
                super::replays_as_recorded(stringify!($server), "schema.rb");
            }

            #[test]
            fn on_structure_sql() {
                super::replays_as_recorded(stringify!($server), "structure.sql");
            }

            #[test]
            fn from_migrations() {
                super::builds_as_recorded(stringify!($server));
            }
        }
    )*};
}

on_each_server!(postgresql, mariadb, mysql, sqlite);
