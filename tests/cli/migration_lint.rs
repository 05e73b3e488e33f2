//! `lint` and `rails_schema` know what the pending migrations will do.

use serde_json::json;

use crate::app::{App, list, rows, text};
use crate::migration_app::{FIRST, NONE, SECOND, TABLES, blog, committed};

const MODELS: &str =
    "class User < ApplicationRecord\nhas_many :posts\nend\nclass Post < ApplicationRecord\nbelongs_to :user\nend";
const CHECKED: &str = "GEM\n  specs:\n    strong_migrations (2.0.0)\n";

/// Each finding but `stale_dump` as `kind severity`, with its lines in migrations.
fn findings(app: &App, options: &str) -> Vec<String> {
    let report = app.run(&format!("lint --format json {options}")).json();
    let line = |finding: &serde_json::Value| {
        let places = list(&finding["extensions"]["rails"]["locations"]).iter();
        let lines =
            places.filter(|place| text(&place["file"]).starts_with("db/migrate")).map(|place| text(&place["line"]));
        [text(&finding["kind"]), text(&finding["severity"])].into_iter().chain(lines).collect::<Vec<_>>().join(" ")
    };
    list(&report["findings"]).iter().filter(|finding| finding["kind"] != "stale_dump").map(line).collect()
}

#[test]
fn a_migration_that_will_raise_is_an_error() {
    let app = blog().change("add_column :userz, :nick, :string");
    assert_eq!(findings(&app, ""), ["failing_migration error 3"]);
    app.run("build --output -").exits(0);
}

#[test]
fn another_risk_is_a_warning_only_in_an_app_that_checks_its_migrations() {
    let app = blog().change("execute 'COMMENT ON TABLE users IS NULL'");
    assert_eq!(findings(&app, "--severity info"), ["irreversible_migration info 3"]);
    assert_eq!(findings(&app.with("Gemfile.lock", CHECKED), ""), ["irreversible_migration warning 3"]);
}

#[test]
fn an_accepted_or_disabled_risk_is_no_finding() {
    assert_eq!(findings(&blog().change("safety_assured { add_index :users, :age }"), "--severity info"), NONE);
    let app = blog().with(".laranex.yml", "lint:\n  disable: [failing_migration]").change("add_index :userz, :age");
    assert_eq!(findings(&app, ""), NONE);
    assert_eq!(findings(&app, "--since HEAD"), NONE);
}

#[test]
fn a_fault_that_a_pending_migration_adds_is_at_its_line() {
    let app = blog().change("\ncreate_table(:tags) { |t| t.references :user, foreign_key: true, index: false }");
    assert_eq!(findings(&app, ""), ["missing_index warning 4"]);
}

#[test]
fn a_fault_that_a_pending_drop_leaves_is_at_its_line() {
    let app = || blog().models(MODELS);
    assert_eq!(findings(&app().up("remove_index :posts, :user_id"), ""), ["missing_index warning 3"]);
    assert_eq!(findings(&app().up("remove_column :posts, :user_id"), ""), ["relationship_without_column warning 3"]);
    assert!(findings(&app().up("drop_table :posts"), "").contains(&"model_without_table warning 3".into()));
}

#[test]
fn a_fault_that_a_pending_migration_mends_is_gone() {
    let app = blog().models("class Tag < ApplicationRecord\nend");
    assert_eq!(findings(&app, ""), ["model_without_table warning"]);
    assert_eq!(findings(&app.change("create_table :tags"), "--certainty likely"), NONE);
}

#[test]
fn what_the_schema_lacks_is_only_likely_while_a_pending_migration_is_not_followed() {
    let app = blog().models("class Tag < ApplicationRecord\nend").change("create_tags");
    assert_eq!(findings(&app, ""), NONE);
    assert_eq!(findings(&app, "--certainty likely"), ["model_without_table warning"]);
}

#[test]
fn since_gives_the_risks_of_a_migration_that_has_run() {
    let app = blog().change("execute 'COMMENT ON TABLE users IS NULL'").dumped(FIRST, &[]);
    assert_eq!(findings(&app, "--severity info"), NONE);
    assert_eq!(findings(&app, "--severity info --since HEAD"), ["irreversible_migration info 3"]);
    assert_eq!(
        rows(&app.call("rails_diagnostics", &json!({ "since": "HEAD" }))["diagnostics"], "kind"),
        ["irreversible_migration"]
    );
}

#[test]
fn since_knows_that_a_table_is_new_though_its_migration_has_run() {
    let app = blog().change("create_table(:tags) { |t| t.string :name }").change_at(SECOND, "add_index :tags, :name");
    let app = app.dumped(FIRST, &[("add_foreign_key", "create_table(:tags) { |t| t.string :name }\nadd_foreign_key")]);
    assert_eq!(findings(&app, "--severity info").len(), 1);
    assert_eq!(findings(&app, "--severity info --since HEAD"), NONE);
}

#[test]
fn an_old_finding_is_not_new_under_a_new_name() {
    let unindexed = TABLES.replace("t.index [\"user_id\"], name: \"index_posts_on_user_id\"", "");
    for rename in ["rename_table :posts, :notes", "rename_column :posts, :user_id, :author_id"] {
        let app = committed(App::ruby(&unindexed)).change(rename);
        assert_eq!(findings(&app, "").len(), 1);
        assert_eq!(findings(&app, "--since HEAD"), NONE, "{rename}");
    }
}

#[test]
fn two_migrations_of_one_class_are_an_error_also_when_both_have_run() {
    let app = blog().change_at("db/migrate/1_twin.rb", "").change_at("db/migrate/2_twin.rb", "");
    assert_eq!(findings(&app, ""), ["failing_migration error 1"]);
}

#[test]
fn a_table_shows_its_pending_changes_also_from_a_snapshot() {
    let app =
        blog().change("add_column :users, :nick, :text, null: false\nrename_table :users, :people\ncreate_table :tags");
    let expected = [
        format!("add the column nick (text, not null) {FIRST}:3"),
        format!("rename the table users to people {FIRST}:4"),
    ];
    assert_eq!(
        rows(&app.call("rails_schema", &json!({ "table": "users" }))["tables"][0]["pending"], "change at")[..2],
        expected
    );
    app.run("build --output app.json").exits(0);
    app.run("schema users --snapshot app.json").prints(&["Pending changes of users", "add the column nick"]);
    assert!(
        app.refusal("rails_schema", &json!({ "table": "tags" })).to_string().contains("will create the table tags")
    );
}

#[test]
fn sql_finds_a_renamed_key_an_exclusions_index_and_a_table_after_the_search_path_is_reset() {
    let dump = "CREATE SCHEMA s; CREATE TABLE t (id int PRIMARY KEY, a int CONSTRAINT u UNIQUE, CONSTRAINT e EXCLUDE (a WITH =));
                INSERT INTO schema_migrations (version) VALUES ('1');";
    for sql in [
        "ALTER TABLE t RENAME CONSTRAINT u TO v; ALTER INDEX v RENAME TO w",
        "ALTER INDEX e RENAME TO f",
        "SET search_path TO s; RESET search_path; ALTER TABLE t ADD b int",
        "SET search_path TO DEFAULT; ALTER TABLE t ADD b int",
    ] {
        let run = App::sql(dump).up(&format!("execute '{sql}'")).run("lint --severity info --certainty likely");
        run.prints(&["stale_dump"]).never_says(&["failing_migration", "unsupported_metadata"]);
    }
}

#[test]
fn a_default_is_not_the_time_for_having_now_in_its_name() {
    let app = App::sql("CREATE TABLE t (id int PRIMARY KEY);");
    app.commit();
    app.write("db/structure.sql", "CREATE TABLE t (id int PRIMARY KEY, a bigint UNIQUE DEFAULT snowflake_id());");
    app.run("diff --fail-on breaking").exits(0);
}
