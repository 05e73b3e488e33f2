//! `laranex diff`, `rails_diff` and the example CI jobs.

use serde_json::{Value, json};

use crate::app::{App, rows, schema_rb};

fn between(base: &App, target: &App) -> Value {
    target.run(&format!("diff {} --format json", base.root().display())).json()
}

#[test]
fn what_the_contracts_comparison_misses_is_reported() {
    let dump = |draft: &str, opclass: &str, more: &str| {
        App::sql(&format!(
            "CREATE TABLE t (s text DEFAULT '{draft}'); CREATE INDEX i ON t (s {opclass}); CREATE VIEW v AS SELECT '{draft}'; {more}"
        ))
    };
    let more = "CREATE TYPE e AS ENUM ('a'); CREATE EXTENSION citext; CREATE SCHEMA audit; CREATE FUNCTION f() RETURNS int AS $$ SELECT 1 $$;";
    let target = dump("draft", "text_pattern_ops", more).with("db/logs_schema.rb", &schema_rb(""));
    assert_eq!(
        rows(&between(&dump("Draft", "", ""), &target)["changes"], "action object name fields/0/field"),
        [
            "added schema audit",
            "added extension citext",
            "added enum e",
            "changed view v sql",
            "added function f",
            "changed column t.s default",
            "changed index t.i opclass",
            "added database logs"
        ]
    );
}

#[test]
fn it_names_who_still_uses_what_is_gone_and_settings_accept_it() {
    let app = App::shop();
    app.commit();
    app.edit("db/schema.rb", "    t.bigint \"customer_id\"\n", "");
    app.edit("db/schema.rb", "    t.index [\"customer_id\"], name: \"index_reviews_on_customer_id\"\n", "");
    app.run("diff").exits(0).prints(&[
        "- column reviews.customer_id",
        "Still used by Customer#reviews, Review#customer",
        "no migration was added",
    ]);
    app.run("diff --fail-on breaking --format markdown")
        .exits(1)
        .prints(&["#### Breaking\n\n- column `reviews.customer_id` **removed**"]);
    app.write(".laranex.yml", "diff:\n  accept: [reviews.customer_id]");
    app.write("db/migrate/20260101000000_forget.rb", "");
    let accepted = app.run("diff --fail-on breaking");
    accepted.exits(0).prints(&["Accepted", "20260101000000_forget.rb"]).never_says(&["no migration"]);
    app.run("diff --fail-on any").exits(1);
}

#[test]
fn a_rails_upgrade_is_silent() {
    let dump = |header: &str, table: &str, lock: &str| {
        let schema = format!("ActiveRecord::Schema{header} do\n  create_table \"t\", {table}\n  end\nend");
        App::on("mysql2")
            .with("db/schema.rb", &schema)
            .with("Gemfile.lock", &format!("GEM\n  specs:\n    rails ({lock})\n"))
    };
    let old = "options: \"ENGINE=InnoDB DEFAULT CHARSET=utf8\" do |t|\n t.text \"b\", limit: 16777215\n t.datetime \"a\"\n t.datetime \"c\", precision: 6";
    let new = "charset: \"utf8mb3\" do |t|\n t.datetime \"a\", precision: nil\n t.text \"b\", size: :medium\n t.datetime \"c\"";
    let stages = [
        dump(".define(version: 1)", old, "6.0.0"),
        dump(".define(version: 1)", old, "7.0.4"),
        dump("[8.1].define(version: 2)", new, "8.1.0"),
    ];
    for pair in stages.windows(2) {
        assert_eq!(between(&pair[0], &pair[1])["summary"], "No schema changes.");
    }
}

#[test]
fn a_table_that_could_not_be_read_is_never_called_dropped() {
    let base = App::ruby("  create_table \"a\"\n  create_table \"b\"");
    let undumped = between(
        &base,
        &App::ruby("  create_table \"a\"\n# Could not dump table \"b\" because of following StandardError"),
    );
    assert_eq!((&undumped["changes"], &undumped["summary"]), (&json!([]), &json!("No changes in what could be read.")));
    let conflicted = App::ruby("  create_table \"a\"\n<<<<<<< HEAD\n  create_table \"b\"\n=======\n>>>>>>> other");
    let run = conflicted.run(&format!("diff {}", base.root().display()));
    assert!(!run.exits(2).prints(&["merge conflict"]).out.contains("- table"));
}

#[test]
fn revisions_are_read_in_a_subfolder_a_worktree_and_before_there_was_a_dump() {
    let app = App::empty().with("README", "");
    app.commit();
    app.git("checkout -q -b work");
    app.write("api/db/schema.rb", schema_rb("create_table :users"));
    app.commit();
    app.run("diff main...").exits(0).prints(&["Comparing main... (", "with the work tree", "+ table users"]);
    app.run("diff").exits(0).prints(&["one and the same"]);
    app.run("diff work main --fail-on breaking").exits(1).prints(&["- table users"]);
    app.git("worktree add -q --detach tree work");
    app.shell("cd tree/api && laranex diff main").exits(0).prints(&["+ table users"]);
    app.run("diff nowhere --root api").exits(2).notes(&["no revision nowhere"]);
    app.shell("git clone -q --depth 1 file://$PWD shallow && cd shallow && laranex diff HEAD~1")
        .exits(2)
        .notes(&["shallow", "git fetch --unshallow"]);
}

#[test]
fn the_tool_takes_only_a_revision_and_starts_at_the_merge_base() {
    let app = App::shop();
    app.commit();
    app.git("checkout -q -b work");
    app.edit("db/schema.rb", "default: 1", "default: 2");
    app.commit();
    app.run("build");
    assert_eq!(rows(&app.call("rails_diff", &json!({}))["changes"], "name fields/0/to"), ["line_items.quantity 2"]);
    for base in ["--output=x", "schema-viewer.json", "./", "HEAD\nHEAD", "HEAD:db"] {
        assert!(
            app.refusal("rails_diff", &json!({ "base": base }))["error"].as_str().unwrap().contains("revision"),
            "{base}"
        );
    }
}

#[test]
fn a_huge_diff_fits_a_comment_and_an_answer_with_the_breaking_first() {
    let app = App::ruby("create_table :zz_gone");
    app.commit();
    app.write(
        "db/schema.rb",
        schema_rb(
            &(0..1500).map(|n| format!("create_table(:t{n}) {{ |t| t.text :a }}")).collect::<Vec<_>>().join("\n"),
        ),
    );
    let comment = app.run("diff --format markdown").out;
    assert!(comment.chars().count() < 65_536 && comment[..300].contains("zz_gone") && comment.contains("did not fit"));
    let answer = app.call("rails_diff", &json!({"base": "HEAD"}));
    assert!(
        answer.to_string().len() <= 60_000
            && answer["changes"][0]["name"] == "zz_gone"
            && answer["omitted"]["changes"].is_number()
    );
}

#[test]
fn a_leftover_reference_does_not_hide_a_drop_and_an_unread_statement_does_not_pass_for_none() {
    let keys = "\nadd_foreign_key :b, :a\nadd_foreign_key :c, :a";
    let base = App::ruby(&format!(
        "create_table :a\ncreate_table(:b) {{ |t| t.bigint :a_id }}\ncreate_table(:c) {{ |t| t.bigint :a_id }}{keys}"
    ));
    let command = format!("diff {} --fail-on breaking", base.root().display());
    App::ruby(&format!("create_table :a\ncreate_table :b{keys}"))
        .run(&command)
        .exits(1)
        .prints(&["- column b.a_id", "- table c"]);
    let unread =
        App::ruby("create_table :a\ncreate_table(:b) { |t| t.bigint name }\ncreate_table(:c) { |t| t.bigint :a_id }");
    unread.run(&command).exits(2).prints(&["b.a_id is not found"]);
}
