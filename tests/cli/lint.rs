//! The `lint` command. Each rule's own cases are beneath it, in `src/lint`.

use serde_json::json;

use crate::app::{App, Run, rows};

#[test]
fn findings_have_a_line_a_reason_and_a_fix_in_every_format() {
    let app = App::shop();
    app.run("lint").exits(1).prints(&[
        "db/schema.rb:14",
        "scans the whole table",
        "add_index :line_items, :product_id",
        "\n1 missing_index\n1 missing_unique_index\n2 findings. 16 more with",
    ]);
    app.run("lint --format github")
        .exits(1)
        .prints(&["::warning title=missing_unique_index,file=app/models/product.rb,line=6::"]);
    let sarif = app.run("lint --format sarif").json();
    assert_eq!(
        rows(&sarif["runs"][0]["results"], "ruleId locations/0/physicalLocation/region/startLine"),
        ["missing_unique_index 6", "missing_index 14"]
    );
    app.run("lint --severity error").exits(0).prints(&["No findings. 18 more"]);
}

#[test]
fn settings_and_since_leave_only_what_is_new() {
    let app = App::shop();
    app.commit();
    app.edit("db/schema.rb", "    t.index [\"customer_id\"], name: \"index_orders_on_customer_id\"\n", "");
    let new: Run = app.run("lint --since HEAD");
    new.exits(1).prints(&["orders.customer_id", "1 finding. 18 were already there"]);
    app.write(
        ".laranex.yml",
        "lint:\n  disable: [missing_unique_index]\n  ignore:\n    missing_index: [line_*, orders.customer_id]",
    );
    app.run("lint").exits(0);
    app.edit(".laranex.yml", "line_*", "line_*, ghosts");
    app.run("lint").exits(0);
    app.run("lint --severity info").exits(1).prints(&["lists ghosts, which matches no finding"]);
    app.edit(".laranex.yml", "missing_index", "mising_index");
    app.run("lint").exits(2).notes(&["mising_index, which is not a lint rule"]);
}

#[test]
fn a_newer_migration_fails_lint_and_is_a_warning_of_schema() {
    let app = App::ruby("create_table :users").with("db/post_migrate/20270101000000_new.rb", "class New; end");
    app.run("lint").exits(1).prints(&["20270101000000_new.rb is newer than db/schema.rb"]);
    app.run("schema").exits(0).prints(&["lacks 1 migration newer than it: 20270101000000_new.rb"]);
}

fn kinds(app: &App, options: &str) -> Vec<String> {
    rows(&app.run(&format!("lint --format json {options}")).json()["findings"], "kind")
}

#[test]
fn rule_and_table_narrow_the_findings_and_their_counts() {
    let app = App::shop();
    assert_eq!(kinds(&app, "--rule missing_index"), ["missing_index"]);
    assert_eq!(kinds(&app, "--table Product"), ["missing_unique_index"]);
    assert_eq!(kinds(&app, "--table products --table line_items"), ["missing_unique_index", "missing_index"]);
    app.run("lint --rule missing_index --table products").exits(0).prints(&["No findings.\n"]);
    let both = app.run("lint --format json --rule missing_index --rule missing_unique_index").json();
    assert_eq!(both["rules"], json!({"missing_index": 1, "missing_unique_index": 1}));
}

#[test]
fn an_unknown_rule_or_table_is_an_error() {
    let app = App::shop();
    app.run("lint --rule mising_index").exits(2).notes(&["the rules are: duplicate_index"]);
    app.run("lint --table prodcts").exits(2).notes(&["prodcts"]);
}

#[test]
fn table_finds_what_is_about_a_view_a_missing_table_or_a_missing_column() {
    let app = App::sql(
        "CREATE TABLE users (id int PRIMARY KEY); CREATE TABLE posts (id int PRIMARY KEY);
         CREATE MATERIALIZED VIEW totals AS SELECT 1 AS a; CREATE INDEX one ON totals (a); CREATE INDEX two ON totals (a);",
    )
    .models(
        "class User < ApplicationRecord; has_many :posts; end
         class Post < ApplicationRecord; end
         class Ghost < ApplicationRecord; end",
    );
    assert_eq!(kinds(&app, "--table totals --severity info"), ["duplicate_index"]);
    assert_eq!(kinds(&app, "--table ghosts"), ["model_without_table"]);
    assert_eq!(kinds(&app, "--table posts"), ["relationship_without_column"]);
}

#[test]
fn no_filter_hides_a_damaged_dump() {
    let app = App::ruby("create_table :users\n<<<<<<< HEAD\ncreate_table :a\n=======\ncreate_table :b\n>>>>>>> other");
    app.run("lint --rule missing_index").exits(1).prints(&["damaged_dump"]);
}

fn with_has_one() -> App {
    App::ruby("create_table :users\ncreate_table(:profiles) { |t| t.references :user }")
        .models("class User < ApplicationRecord; has_one :profile; end\nclass Profile < ApplicationRecord; end")
}

#[test]
fn settings_for_missing_unique_index_also_hold_for_a_has_one() {
    let app = with_has_one();
    assert_eq!(kinds(&app, "--severity info"), ["has_one_without_unique_index"]);
    for setting in ["disable: [missing_unique_index]", "ignore: { missing_unique_index: [profiles.user_id] }"] {
        app.write(".laranex.yml", format!("lint:\n  {setting}"));
        app.run("lint --severity info").exits(0).prints(&["No findings.\n"]);
    }
}

#[test]
fn every_place_of_a_finding_is_printed() {
    let validations = "\nvalidates :email, uniqueness: true".repeat(5);
    let app = App::ruby("create_table(:users) { |t| t.string :email }")
        .models(&format!("class User < ApplicationRecord{validations}\nend"));
    app.run("lint").exits(1).prints(&["also at: app/models/all.rb:5, app/models/all.rb:6", "1 finding."]);
}

#[test]
fn ignoring_a_column_and_then_dropping_it_passes_at_each_step() {
    let app = App::ruby("create_table(:pets) { |t| t.string :nick }").models("class Pet < ApplicationRecord\nend");
    let steps = [
        ("app/models/all.rb", "\nend", "\nself.ignored_columns += %w[nick]\nend"),
        ("db/schema.rb", "t.string :nick", ""),
        ("app/models/all.rb", "self.ignored_columns += %w[nick]", ""),
    ];
    for (path, old, new) in steps {
        app.commit();
        app.edit(path, old, new);
        app.run("lint --since HEAD").exits(0);
        app.run("lint").exits(0);
    }
}

#[test]
fn ignoring_a_name_that_never_was_a_column_fails_since() {
    let app = App::ruby("create_table(:pets) { |t| t.string :nick }").models("class Pet < ApplicationRecord\nend");
    app.commit();
    app.edit("app/models/all.rb", "\nend", "\nself.ignored_columns += %w[nik]\nend");
    app.run("lint --since HEAD").exits(1).prints(&["warning[stale_ignored_column]"]);
}

#[test]
fn another_place_of_an_old_problem_is_not_new_but_a_graver_form_is() {
    let app = with_has_one();
    app.commit();
    app.write(
        "app/models/admin.rb",
        "class Admin < ApplicationRecord\nself.table_name = :users\nhas_one :profile, foreign_key: :user_id\nend",
    );
    app.run("lint --since HEAD --severity info").exits(0).prints(&["1 was already there"]);
    app.edit(
        "app/models/all.rb",
        "Profile < ApplicationRecord;",
        "Profile < ApplicationRecord; validates :user_id, uniqueness: true;",
    );
    assert_eq!(kinds(&app, "--since HEAD"), ["missing_unique_index"]);
}

#[test]
fn rails_diagnostics_gives_what_is_new_and_not_hidden() {
    let app = App::shop();
    app.commit();
    let since = json!({"since": "HEAD"});
    assert_eq!(app.call("rails_diagnostics", &since)["total"], 0);
    app.edit("db/schema.rb", "    t.index [\"customer_id\"], name: \"index_orders_on_customer_id\"\n", "");
    assert_eq!(
        rows(&app.call("rails_diagnostics", &since)["diagnostics"], "kind subject"),
        ["missing_index primary:orders"]
    );
    assert!(app.refusal("rails_diagnostics", &json!({"since": "nowhere"})).to_string().contains("nowhere"));
    app.write(".laranex.yml", "hide:\n  tables: [orders]");
    assert_eq!(app.call("rails_diagnostics", &since)["total"], 0);
}

#[test]
fn a_fix_leaves_out_the_prefix_that_a_migration_adds() {
    let app = App::sql(
        "CREATE TABLE shop_users (id int PRIMARY KEY); CREATE TABLE shop_orders (user_id int REFERENCES shop_users);",
    )
    .with("config/initializers/prefix.rb", "ActiveRecord::Base.table_name_prefix = 'shop_'");
    app.run("lint").prints(&["add_index :orders, :user_id"]);
}
