//! What the app's code adds to `diff` and to `lint --since`.

use serde_json::{Value, json};

use crate::app::{App, list, rows};
use crate::code_app::{blog, listed};

const JOB: &str = "app/jobs/job.rb";
const USER: &str = "app/models/user.rb";

fn user(body: &str) -> String {
    format!("class User < ApplicationRecord\n{body}\nend\n")
}

fn migrating(app: App, body: &str) -> App {
    app.commit();
    let migration = format!("class Change < ActiveRecord::Migration[8.1]\ndef up\n{body}\nend\nend\n");
    app.with("db/migrate/20270101000000_change.rb", &migration)
}

fn only_change(app: &App) -> Value {
    let diff = app.run("diff --format json").json();
    let [change] = list(&diff["changes"]) else { panic!("{diff}") };
    change.clone()
}

#[test]
fn a_removed_column_lists_the_targets_code_and_not_the_bases() {
    let app = blog().with("lib/old.rb", "User.first.state");
    app.commit();
    app.write("lib/old.rb", "");
    app.write(JOB, "User.where(state: 1)\nPost.first.state\ndef run(user) = user.state");
    app.edit("db/schema.rb", "t.integer :state; ", "");
    assert_eq!(listed(&only_change(&app)["code"]), ["app/jobs/job.rb:1 certain", "app/jobs/job.rb:3 likely"]);
    app.run("diff").prints(&["Still used at app/jobs/job.rb:1", "Likely used at app/jobs/job.rb:3"]);
    app.run("diff --format markdown").prints(&["Still used at `app/jobs/job.rb:1`"]);
    let in_work_tree = app.call("rails_diff", &json!({"base": "HEAD"}));
    app.commit();
    assert_eq!(app.run("diff HEAD~1 HEAD --format json").json()["changes"], in_work_tree["changes"]);
}

#[test]
fn a_renamed_label_lists_the_calls_of_its_methods() {
    let app = blog().with(USER, &user("enum :state, %i[on off]"));
    app.write(JOB, "User.first.off?\nUser.on.first.state\nUser.not_off\nPost.first.off?");
    app.commit();
    app.write(USER, user("enum :state, %i[on stopped]"));
    assert_eq!(listed(&only_change(&app)["code"]), ["app/jobs/job.rb:1 certain", "app/jobs/job.rb:3 certain"]);
}

#[test]
fn a_renamed_label_lists_where_the_column_is_given_it() {
    let uses = "User.where(state: %w[on off])\nUser.new(state: :off)\nUser.new(name: :off, state: :on)\n\
                Post.where(state: :off)\nUser.first.off";
    let lines_after = |before: &str, after: &str| {
        let app = blog().with(USER, &user(before)).with(JOB, uses);
        app.commit();
        app.write(USER, user(after));
        listed(&only_change(&app)["code"])
    };
    let listed = lines_after("enum :state, %i[on off], prefix: true", "enum :state, %i[on stopped], prefix: true");
    assert_eq!(listed, ["app/jobs/job.rb:1 certain", "app/jobs/job.rb:2 certain"]);
    // Rails takes a stored string as it takes its label.
    let still_stored =
        lines_after("enum :state, { off: 'off' }, prefix: true", "enum :state, { gone: 'off' }, prefix: true");
    assert!(still_stored.is_empty());
}

#[test]
fn a_pending_rename_lists_the_uses_of_the_old_name() {
    let app = migrating(blog().with(JOB, "User.first.name\nUser.first.login"), "rename_column :users, :name, :login");
    assert_eq!(listed(&only_change(&app)["code"]), ["app/jobs/job.rb:1 certain"]);
}

#[test]
fn an_alias_or_a_method_stands_in_for_some_uses() {
    let ruby = "User.first.name\nUser.where(name: 1)\nUser.order('name DESC')";
    let left_by = |body: &str| {
        let app = migrating(blog().with(JOB, ruby), "rename_column :users, :name, :login").with(USER, &user(body));
        listed(&only_change(&app)["code"])
    };
    assert_eq!(left_by("alias_attribute :name, :login"), ["app/jobs/job.rb:3 certain"]);
    assert_eq!(left_by("def name = login"), ["app/jobs/job.rb:2 certain", "app/jobs/job.rb:3 certain"]);
}

#[test]
fn an_attribute_stands_in_only_if_it_is_new() {
    let (typed, drop) = (user("attribute :name, :string"), "remove_column :users, :name");
    let app = || blog().with(JOB, "User.first.name");
    let is_listed = |app: App| listed(&only_change(&app)["code"]).contains(&format!("{JOB}:1 certain"));
    assert!(is_listed(migrating(app().with(USER, &typed), drop)));
    assert!(!is_listed(migrating(app(), drop).with(USER, &typed)));
}

#[test]
fn the_lines_that_nothing_decides_are_counted() {
    let app = migrating(blog().with(JOB, "thing.name"), "remove_column :users, :name");
    assert_eq!(only_change(&app)["undecided_lines"], 1);
    app.run("diff").prints(&["Its name is also in 1 undecided line of code."]);
}

#[test]
fn the_methods_of_an_enum_that_went_with_its_column() {
    let app = blog().with(USER, &user("enum :state, %i[fresh banned]")).with(JOB, "User.first.banned?");
    let app = migrating(app, "remove_column :users, :state").with(USER, &user(""));
    let diff = app.run("diff --format json").json();
    assert_eq!(listed(&diff["changes"][0]["code"]), ["app/jobs/job.rb:1 certain"]);
}

#[test]
fn an_ignored_column_breaks_only_while_a_query_names_it() {
    let dropped_under = |ruby| {
        let app = blog().with(USER, &user("self.ignored_columns += %w[name]")).with(JOB, ruby);
        migrating(app, "remove_column :users, :name").run("diff --fail-on breaking").status
    };
    assert_eq!(dropped_under("{ name: nil }"), 0);
    assert_eq!(dropped_under("User.where(name: 1)"), 1);
    assert_eq!(dropped_under("User.where(User.arel_table[:name].eq(1))"), 1);
}

#[test]
fn a_name_that_only_the_ignored_column_has_may_reach_a_query_from_anywhere() {
    let dropped_under = |ruby| {
        let app = blog().with(USER, &user("self.ignored_columns += %w[born_on]")).with(JOB, ruby);
        migrating(app, "remove_column :users, :born_on").run("diff --fail-on breaking").status
    };
    assert_eq!(dropped_under("params.require(:user).permit(:born_on)\nputs 'We dropped born_on.'"), 0);
    assert_eq!(dropped_under("COLUMNS = %i[id born_on]"), 1);
    assert_eq!(dropped_under("def run(rows) = rows.where(born_on: 1)"), 1);
}

fn dropping_scraps(app: App) -> App {
    app.edit("db/schema.rb", "create_table(:shops)", "create_table :scraps\ncreate_table(:shops)");
    migrating(app, "drop_table :scraps")
}

#[test]
fn a_dropped_table_that_nothing_used_is_a_risk() {
    let app = dropping_scraps(blog().with(JOB, "# scraps"));
    let diff = app.run("diff --format json --fail-on breaking").exits(0).json();
    assert_eq!(rows(&diff["risks"], "kind at"), ["dropped_table db/migrate/20270101000000_change.rb:3"]);
    app.run("diff --fail-on risky").exits(1);
    app.with(".laranex.yml", "diff:\n  accept: [scraps]").run("diff --fail-on any").exits(0);
}

#[test]
fn one_that_anything_may_have_used_is_breaking() {
    for (path, used) in [
        (JOB, "run 'DELETE FROM scraps'"),
        (JOB, "run 'DELETE FROM SCRAPS'"),
        (JOB, "purge(:scraps)"),
        ("app/models/scrap.rb", "class Scrap < ApplicationRecord; end"),
    ] {
        let app = dropping_scraps(blog().with(path, used));
        app.with(path, "").run("diff --fail-on breaking").exits(1);
    }
}

#[test]
fn without_any_model_in_sight_a_dropped_table_is_breaking() {
    dropping_scraps(App::ruby("create_table(:shops)")).run("diff --fail-on breaking").exits(1);
}

#[test]
fn lint_judges_code_by_the_schema_that_pending_migrations_leave() {
    let app = blog().with(JOB, "User.where(name: 1)\nUser.where(login: 1)\nUser.where(old_fault: 1)");
    let app = migrating(app, "rename_column :users, :name, :login");
    let new = app.run("lint --since HEAD --rule unknown_column --format json").json();
    assert_eq!(rows(&new["findings"], "subject/columns"), ["name"]);
}

#[test]
fn an_ignore_of_a_rule_about_code_is_not_called_unused_where_the_rule_does_not_run() {
    let settings = "lint:\n  ignore:\n    unknown_column: [users.emial]";
    let app = blog().with(JOB, "User.where(emial: 1)").with(".laranex.yml", settings);
    app.run("lint --severity info --rule unknown_column --rule unused_setting").exits(0);
    assert!(!app.document().to_string().contains("unused_setting"));
}
