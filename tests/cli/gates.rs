//! `diff` and `lint --since` never pass for want of input, and a clean work tree never differs from HEAD.

use std::os::unix::fs::{PermissionsExt, symlink};

use serde_json::json;

use crate::app::{App, schema_rb, text};

const SSN: &str = "t.string :ssn";

fn dump() -> String {
    schema_rb(&format!("create_table :users do |t|\nt.string :name\n{SSN}\nend"))
}

fn committed(app: App) -> App {
    app.commit();
    app
}

fn users_app() -> App {
    App::on("postgresql").with("db/schema.rb", &dump())
}

fn add_submodule(app: &App, other: &App, folder: &str) {
    app.git(&format!("submodule add -q {} {folder}", other.root().display()));
    app.commit();
}

#[track_caller]
fn assert_both_gates_refuse(app: &App, options: &str, cause: &str) {
    app.run(&format!("diff HEAD --fail-on breaking {options}")).exits(2).notes(&[cause]);
    app.run(&format!("lint --since HEAD {options}")).exits(2).notes(&[cause]);
}

#[track_caller]
fn assert_same_as_head(app: &App) {
    app.run("diff --fail-on any").exits(0).prints(&["No schema changes."]);
    app.run("lint --since HEAD --severity info --certainty likely").exits(0);
}

#[test]
fn a_moved_app_is_not_a_new_one() {
    let app = committed(App::empty().with("web/db/schema.rb", &dump()));
    app.git("mv web site");
    app.edit("site/db/schema.rb", SSN, "");
    assert_both_gates_refuse(&app, "--root site", "had web/db/schema.rb");
    app.commit();
    app.run("diff HEAD~1 HEAD --root site").exits(2).notes(&["had web/db/schema.rb"]);
}

#[test]
fn a_dump_that_git_ignores_has_no_past() {
    let app = committed(users_app().with(".gitignore", "/db/"));
    assert_both_gates_refuse(&app, "", "git ignores db/schema.rb");
    assert!(text(&app.refusal("rails_diff", &json!({}))["error"]).contains("git ignores db/schema.rb"));
    app.run("diff HEAD HEAD").exits(2).notes(&["no schema dump"]);
}

#[test]
fn an_ignored_dump_that_is_not_the_apps_does_no_harm() {
    let app = App::sql("CREATE TABLE users (id int PRIMARY KEY);")
        .with("config/application.rb", "config.active_record.schema_format = :sql")
        .with("db/schema.rb", &dump())
        .with(".gitignore", "schema.rb");
    assert_same_as_head(&committed(app));
}

#[test]
fn only_a_tracked_dump_counts_as_new() {
    let app = committed(users_app());
    app.write("db/logs_schema.rb", schema_rb("create_table :lines"));
    assert_both_gates_refuse(&app, "", "git does not track db/logs_schema.rb");
    app.git("add db");
    app.run("diff --fail-on breaking").exits(0).prints(&["+ table logs:lines", "db/logs_schema.rb is new since HEAD"]);
}

#[test]
fn a_dump_in_a_submodule_is_compared_at_its_recorded_commit() {
    let schema = committed(App::empty().with("schema.rb", &dump()));
    let app = committed(App::on("postgresql"));
    add_submodule(&app, &schema, "db");
    assert_same_as_head(&app);
    app.edit("db/schema.rb", SSN, "");
    app.run("diff --fail-on breaking").exits(1).prints(&["- column users.ssn"]);
    app.git("-C db commit -qam drop");
    app.commit();
    app.run("diff HEAD~1 HEAD --fail-on breaking").exits(1).prints(&["- column users.ssn"]);
    app.git("submodule deinit -q -f db");
    app.run("diff HEAD~1 HEAD").exits(2).notes(&["db is a submodule that is not checked out"]);
}

#[test]
fn a_finding_in_a_submodules_model_is_as_old_as_its_commit() {
    let model = "class User < ApplicationRecord\n validates :ssn, uniqueness: true\nend";
    let engine = committed(App::empty().with("app/models/user.rb", model));
    let app = committed(users_app());
    add_submodule(&app, &engine, "engines/core");
    app.run("lint").exits(1).prints(&["users.ssn"]);
    assert_same_as_head(&app);
    app.edit("engines/core/app/models/user.rb", ":ssn", ":ssn, :name");
    app.run("lint --since HEAD").exits(1).prints(&["users.name", "1 finding."]);
    app.git("submodule deinit -q -f engines/core");
    assert_same_as_head(&app);
}

#[test]
fn files_that_git_ignores_are_on_both_sides() {
    let app = users_app()
        .with("app/models/generated/ghost.rb", "class Ghost < ApplicationRecord; end")
        .with(".gitignore", "database.yml\ngenerated/");
    let app = committed(app);
    assert_same_as_head(&app);
    app.edit("db/schema.rb", SSN, "");
    app.run("diff").exits(0).prints(&["1 change, 1 breaking."]);
}

#[test]
fn a_tracked_link_is_followed_to_what_the_revision_had() {
    let app = App::empty().with("common/schema.rb", &dump());
    let app = app.with("web/config/application.rb", "").with("web/db/seeds.rb", "");
    symlink("../../common/schema.rb", app.path("web/db/schema.rb")).unwrap();
    let app = committed(app);
    assert_same_as_head(&app);
    app.edit("common/schema.rb", SSN, "");
    app.run("diff --fail-on breaking").exits(1).prints(&["- column users.ssn"]);
}

#[test]
fn a_file_behind_a_filter_is_the_same_on_both_sides() {
    let app = users_app().with(".gitattributes", "config/database.yml filter=secret");
    app.git("init -q -b main");
    app.shell("git config filter.secret.clean 'tr a-z n-za-m' && git config filter.secret.smudge 'tr a-z n-za-m'");
    assert_same_as_head(&committed(app));
}

#[test]
fn what_a_sparse_checkout_leaves_out_is_not_removed() {
    let app = committed(users_app().with("db/logs_schema.rb", &schema_rb("create_table :lines")));
    app.git("sparse-checkout set --no-cone /* !/db/logs_schema.rb");
    assert!(!app.path("db/logs_schema.rb").exists());
    assert_same_as_head(&app);
}

#[test]
fn a_lost_object_is_a_failure_and_not_a_missing_file() {
    let app = committed(users_app().with("app/models/user.rb", "class User < ApplicationRecord; end"));
    app.write("app/models/user.rb", "");
    for object in ["HEAD:app/models/user.rb", "HEAD:app/models"] {
        app.shell(&format!("rm -f .git/objects/$(git rev-parse {object} | sed 's|..|&/|')")).exits(0);
        assert_both_gates_refuse(&app, "", "git failed");
    }
}

/// A partial clone, in `clone/`, of an app whose last commit drops a column and changes forty models.
fn partial_clone(filter: &str) -> App {
    let app = users_app();
    for comment in ["", "# Changed."] {
        for n in 0..40 {
            app.write(&format!("app/models/part{n}.rb"), format!("class Part{n} < ApplicationRecord; end {comment}"));
        }
        app.commit();
        app.write("db/schema.rb", dump().replace(SSN, ""));
    }
    app.git("config uploadpack.allowFilter true");
    app.git("config uploadpack.allowAnySHA1InWant true");
    app.git(&format!("clone -q --filter={filter} file://{} clone", app.root().display()));
    app
}

#[test]
fn a_partial_clone_fetches_in_one_batch_however_much_the_remote_says() {
    for (filter, most_fetches) in [("blob:none", 1), ("tree:0", 2)] {
        let app = partial_clone(filter);
        let (remote, log) = (app.path("remote"), app.path("fetches"));
        let script =
            format!("#!/bin/sh\necho >> {}\nprintf %0100000d 0 >&2\nexec git upload-pack \"$@\"", log.display());
        app.write("remote", script);
        std::fs::set_permissions(&remote, PermissionsExt::from_mode(0o755)).unwrap();
        app.git(&format!("-C clone config remote.origin.uploadpack {}", remote.display()));
        app.run("diff HEAD~1 --root clone --fail-on breaking").exits(1).prints(&["- column users.ssn"]);
        assert_eq!(app.read("fetches").lines().count(), most_fetches, "{filter}");
    }
}

#[test]
fn a_partial_clone_that_cannot_fetch_fails_with_gits_words() {
    for filter in ["blob:none", "tree:0"] {
        let app = partial_clone(filter);
        app.git("-C clone remote set-url origin file:///nowhere");
        for gate in ["diff HEAD~1", "diff HEAD~1 HEAD", "lint --since HEAD~1"] {
            app.run(&format!("{gate} --root clone")).exits(2).notes(&["git failed", "/nowhere"]);
        }
    }
}

/// Runs a job's own lines, without Bundler.
fn run_example_job(app: &App, file: &str, variables: &str) -> crate::app::Run {
    let job = std::fs::read_to_string(file).unwrap();
    let command = |line: &str| match line.split_once("bundle exec ") {
        Some((_, command)) => Some(command.to_owned()),
        None => line.trim().strip_prefix("- BASE=").map(|value| format!("BASE={value}")),
    };
    let commands: Vec<String> = job.lines().filter_map(command).collect();
    app.shell(&format!("set -eu; {variables}; {}", commands.join("\n")))
}

/// The branch `work` adds a column, and `main` has dropped another since.
fn diverged_shop() -> App {
    let app = committed(App::shop());
    app.git("tag branched");
    app.edit("db/schema.rb", "    t.jsonb", "    # t.jsonb");
    app.commit();
    app.git("checkout -q -b work branched");
    app.edit("db/schema.rb", "t.text \"body\"", "t.text \"body\", \"title\"");
    app.edit("db/schema.rb", "2026_05_04_091500", "2026_06_01_000000");
    committed(app.change_at("db/migrate/20260601000000_add_title.rb", "add_column :reviews, :title, :text"))
}

#[test]
fn both_jobs_fail_on_a_risky_migration() {
    let app = diverged_shop();
    app.edit("db/migrate/20260601000000_add_title.rb", ":text", ":text\nexecute 'SELECT 1'");
    run_example_job(&app, "examples/ci/github.yml", "BASE=main RUNNER_TEMP=. GITHUB_STEP_SUMMARY=summary").exits(1);
    assert!(app.read("summary").contains("irreversible_migration"));
    run_example_job(&app, "examples/ci/gitlab.yml", "CI_MERGE_REQUEST_DIFF_BASE_SHA=branched").exits(1);
}

#[test]
fn the_github_job_reports_the_branchs_own_change() {
    let app = diverged_shop();
    let variables = "BASE=main RUNNER_TEMP=. GITHUB_STEP_SUMMARY=summary";
    run_example_job(&app, "examples/ci/github.yml", variables).exits(0).notes(&["No findings"]);
    assert!(app.read("summary").contains("1 change, none breaking") && app.path("schema-viewer.json").exists());
}

#[test]
fn the_gitlab_job_does_not_blame_a_merged_result_for_the_target_branchs_changes() {
    let (app, job, base) = (diverged_shop(), "examples/ci/gitlab.yml", "CI_MERGE_REQUEST_DIFF_BASE_SHA=branched");
    run_example_job(&app, job, base).exits(0).prints(&["1 change, none breaking", "No findings"]);
    app.git("merge -q --no-edit main");
    run_example_job(&app, job, &format!("{base} CI_MERGE_REQUEST_TARGET_BRANCH_SHA=main")).exits(0);
    assert!(app.read("schema-diff.md").contains("1 change, none breaking"));
}
