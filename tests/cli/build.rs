//! `laranex build`, and reading what it wrote.

use serde_json::{Value, json};

use crate::app::{App, list, rows, schema_rb};

#[test]
fn the_document_is_canonical_and_repeatable() {
    for app in [App::shop(), App::copy("fixtures/servers/postgresql"), App::copy("fixtures/twins/mysql-ruby")] {
        let bytes = app.run("build --output -").out;
        let sorted: Value = serde_json::from_str(&bytes).unwrap();
        assert_eq!(bytes, serde_json::to_string_pretty(&sorted).unwrap() + "\n");
        assert_eq!(bytes, app.run("build --output -").out);
        assert!(!bytes.contains(app.root().to_str().unwrap()));
    }
}

#[test]
fn it_sums_up_and_hints_at_an_untracked_file() {
    let app = App::shop();
    app.commit();
    app.run("build")
        .exits(0)
        .notes(&["Wrote schema-viewer.json: 5 tables, 5 models, 11 associations", "neither tracks nor ignores"]);
    app.write(".gitignore", "schema-viewer.json");
    app.run("build").exits(0).never_says(&["hint"]);
}

#[test]
fn check_fails_on_a_fact_and_exact_on_a_byte() {
    let app = App::shop();
    app.run("build --check").exits(2).notes(&["laranex build"]);
    app.run("build");
    let stored = app.read("schema-viewer.json");
    app.run("build --check --exact").exits(0).notes(&["up to date"]);
    app.edit("db/schema.rb", "    t.text \"body\"\n", "");
    app.edit("db/schema.rb", "    t.integer \"stars\"", "\n    t.text \"body\"\n    t.integer \"stars\"");
    app.edit("app/models/order.rb", "class", "\n\nclass");
    app.run("build --check").exits(0);
    app.run("build --check --exact").exits(1).notes(&["other bytes"]);
    app.edit("app/models/order.rb", ":destroy", ":delete_all");
    app.run("build --check").exits(1).prints(&["association Order#line_items", "delete_all"]);
    assert_eq!(app.read("schema-viewer.json"), stored);
}

#[test]
fn a_stored_document_answers_as_its_app_does() {
    let app = App::shop();
    app.run("build");
    let answers = |question: &str| {
        [question, &format!("{question} --snapshot schema-viewer.json")].map(|own| app.run(own).json())
    };
    for question in ["schema orders --json", "model Order --json", "path customers products --json"] {
        let [of_app, of_document] = answers(question);
        assert_eq!(of_app, of_document);
    }
    // The rest of these two is about the app's code.
    for (question, key) in [("impact orders.status --json", "enums"), ("lint --format json", "findings")] {
        let [of_app, of_document] = answers(question);
        assert_eq!(list(&of_app[key]), list(&of_document[key]));
    }
}

#[test]
fn a_bad_document_gets_one_clear_message() {
    let app = App::shop();
    let good = app.run("build --output -").out;
    for (text, message) in [
        ("{".into(), "is not JSON"),
        ("[1]".into(), "is not a laranex-schema document"),
        (good.replace("\"version\": \"2.0\"", "\"version\": \"3.0\""), "reads 2.x"),
        (good.replacen("\"note\": null,", "", 1), "missing field `note`"),
        (good.replace("\"foreignTable\": \"primary:orders\"", "\"foreignTable\": \"gone\""), "unknown target"),
        (" ".repeat(33 << 20), "limit of 32 MiB"),
    ] {
        app.write("bad.json", text);
        app.run("mcp --snapshot bad.json").exits(2).notes(&[message]);
    }
    app.write("newer.json", good.replace("\"version\": \"2.0\"", "\"version\": \"2.7\", \"weight\": 1e-7"));
    app.run("schema --snapshot newer.json").exits(0).prints(&["orders"]);
}

#[test]
fn tenants_and_shards_are_compared() {
    let tenant = |name: &str, more: &str| {
        format!("create_schema '{name}'\ncreate_table('{name}.users') {{ |t| t.string :email; {more} }}\n")
    };
    let app = App::ruby(
        &[tenant("template", ""), tenant("acme", "t.text :extra; t.index :email"), tenant("zeta", "")].concat(),
    )
    .with("db/shard_schema.rb", &schema_rb("create_table :orders"));
    let document =
        app.run("build --output - --compare primary:template=primary:* --compare primary=* --compare-limit 1").json();
    let mut stored =
        rows(&document["comparisons"], "target/connection target/schema complete omitted differences/0/key");
    stored.sort();
    assert_eq!(
        stored,
        [
            "primary acme false 1 users,extra",
            "primary public true 0 users",
            "primary zeta true 0",
            "shard true 0 orders"
        ]
    );
    app.run("build --compare primary=nowhere").exits(2).notes(&["names no database; there are: primary, shard"]);
    assert_eq!(App::shop().call("schema_compare", &json!({}))["total"], 0);
}

#[test]
fn a_foreign_key_that_no_model_declares_is_inferred() {
    let app = App::ruby(
        "create_table :users\ncreate_table :teams\ncreate_table(:posts) { |t| t.references :user, foreign_key: true }
         create_table(:seats, primary_key: [:user_id, :team_id]) { |t| t.references :user, :team, foreign_key: true }",
    );
    let document = app.models("class User < ApplicationRecord; end; class Team < ApplicationRecord; end; class Post < ApplicationRecord; end").document();
    let mut inferred = rows(&document["inferredAssociations"], "kind model relatedModel cardinality confidence");
    inferred.sort();
    assert_eq!(inferred, ["association_table Team User many-to-many high", "foreign_key Post User many-to-one high"]);
}
