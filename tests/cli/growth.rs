//! Time grows in step with the input.
//!
//! Each input is so large that work in proportion takes about a second, and work that grows with its square takes
//! minutes. The limit counts CPU time, so a busy machine does not trip it.

use crate::app::{App, Run};

const CPU_SECONDS: u32 = 30;

/// `each` once for every number below `count`, with that number for `@` and the next for `^`.
fn repeated(count: usize, each: &str) -> String {
    (0..count).map(|n| each.replace('@', &n.to_string()).replace('^', &(n + 1).to_string()) + "\n").collect()
}

fn run(app: &App, arguments: &str) -> Run {
    app.shell(&format!("ulimit -t {CPU_SECONDS}; laranex {arguments}; exit $?"))
}

#[track_caller]
fn assert_lines_with(run: &Run, phrase: &str, count: usize) {
    assert!(run.status < 2, "status {}: {}", run.status, run.err);
    assert_eq!(run.out.lines().filter(|line| line.contains(phrase)).count(), count, "lines with {phrase:?}");
}

#[test]
fn impact_on_a_table_with_many_views() {
    let views = repeated(10_000, "CREATE VIEW view@ AS SELECT id FROM t;");
    let app = App::sql(&format!("CREATE TABLE t (id int);\n{views}"));
    assert_lines_with(&run(&app, "impact t"), "  view", 10_000);
    assert_lines_with(&run(&app, "impact t.id"), "  view", 10_000);
}

#[test]
fn impact_along_a_long_chain_of_views() {
    let chain = repeated(10_000, "CREATE VIEW v^ AS SELECT id FROM v@;");
    let app = App::sql(&format!("CREATE TABLE v0 (id int);\n{chain}"));
    assert_lines_with(&run(&app, "impact v0"), "built on", 9_999);
}

#[test]
fn impact_on_a_table_with_many_triggers_and_functions() {
    let triggers = repeated(
        8_000,
        "CREATE FUNCTION f@() RETURNS trigger AS $$ BEGIN NEW.state := @; END $$ LANGUAGE plpgsql;
         CREATE TRIGGER trigger@ BEFORE INSERT ON t FOR EACH ROW EXECUTE FUNCTION f@();",
    );
    let app = App::sql(&format!("CREATE TABLE t (state int);\n{triggers}"));
    assert_lines_with(&run(&app, "impact t.state"), "  trigger", 8_000);
}

/// A table of 4,000 columns, each of which refers to `users`.
fn wide_table(more: &str) -> String {
    let columns = repeated(4_000, "c@_id int REFERENCES users,");
    format!("CREATE TABLE users (id int PRIMARY KEY);\nCREATE TABLE things ({columns} id int PRIMARY KEY);\n{more}")
}

fn models(user: &str, thing: &str) -> String {
    format!("class User < ApplicationRecord\n{user}end\nclass Thing < ApplicationRecord\n{thing}end\n")
}

const LINT_ALL: &str = "lint --severity info --certainty likely --format github";

#[test]
fn diff_of_a_table_with_many_unique_keys_and_checks() {
    let dump = |limit: &str| {
        let each = format!("CREATE UNIQUE INDEX i@ ON things (id, c@_id) WHERE id = {limit};");
        wide_table(&repeated(
            3_000,
            &format!("{each} ALTER TABLE things ADD CHECK (c@_id IS NOT NULL AND id > {limit});"),
        ))
    };
    let app = App::sql(&dump("^")).with("old/db/structure.sql", &dump("@"));
    let app = app.with("old/config/database.yml", "development:\n  adapter: postgresql\n");
    assert_lines_with(&run(&app, "diff ./old ."), "~ index", 3_000);
}

#[test]
fn lint_of_a_table_with_many_indexes() {
    let indexes =
        repeated(15_000, "CREATE INDEX narrow@ ON t (a) WHERE b > @; CREATE INDEX wide@ ON t (a, b) WHERE b > @;");
    let app = App::sql(&format!("CREATE TABLE t (id int PRIMARY KEY, a int, b int);\n{indexes}"));
    assert_lines_with(&run(&app, LINT_ALL), "title=redundant_index", 15_000);
}

#[test]
fn lint_of_a_table_with_many_validations_and_unique_indexes() {
    let indexes = repeated(2_000, "CREATE UNIQUE INDEX i@ ON things (abs(c@_id));");
    let app =
        App::sql(&wide_table(&indexes)).models(&models("", &repeated(4_000, "validates :c@_id, uniqueness: true")));
    let findings = run(&app, LINT_ALL);
    assert_lines_with(&findings, "title=missing_unique_index", 2_000);
    assert_lines_with(&findings, "title=missing_index", 4_000);
}

#[test]
fn a_table_without_a_model_that_has_many_foreign_keys_and_unique_keys() {
    let keys = repeated(3_999, "CREATE UNIQUE INDEX i@ ON things (c@_id, c^_id);");
    let app = App::sql(&wide_table(&keys)).models("class User < ApplicationRecord; end");
    assert_lines_with(&run(&app, "build --output -"), r#""kind": "association_table""#, 3_999);
    assert_lines_with(&run(&app, "export --format dbml"), "Ref: ", 4_000);
}

#[test]
fn questions_about_a_table_with_many_associations() {
    let has_many = repeated(4_000, "has_many :things@, class_name: 'Thing', foreign_key: :c@_id");
    let belongs_to = repeated(4_000, "belongs_to :c@, class_name: 'User'");
    let app = App::sql(&wide_table("")).models(&models(&has_many, &belongs_to));
    assert_lines_with(&run(&app, "path users things"), "User.joins(", 3);
    assert_lines_with(&run(&app, "impact users.id"), "  Thing#c", 4_000);
}

#[test]
fn diff_of_a_table_with_many_unnamed_checks() {
    let with_checks = |check| App::sql(&format!("CREATE TABLE t ({} a int);", repeated(5_000, check)));
    let (base, target) = (with_checks("CHECK (a <> @),"), with_checks("CHECK (a > @),"));
    assert_lines_with(&run(&target, &format!("diff {}", base.root().display())), "+ check", 5_000);
}

#[test]
fn diff_of_a_table_with_many_new_unique_keys() {
    let base = App::sql(&wide_table(""));
    let target = App::sql(&wide_table(&repeated(20_000, "CREATE UNIQUE INDEX i@ ON things (c3999_id) WHERE id > @;")));
    assert_lines_with(&run(&target, &format!("diff {}", base.root().display())), "may not be unique", 20_000);
}

#[test]
fn a_comparison_with_each_of_many_tenants() {
    let app = App::sql(&repeated(8_000, "CREATE TABLE tenant@.users (id int);"));
    let built = run(&app, "build --output - --compare 'primary:tenant0=primary:*'");
    // The default schema is a target too.
    assert_lines_with(&built, r#""omitted": 0"#, 8_000);
}

#[test]
fn a_model_with_many_associations_labels_and_ignored_columns() {
    let associations = repeated(8_000, "has_many :things@, class_name: 'Thing'");
    let words = repeated(10_000, "word@");
    let body = format!("{associations}enum :state, %w[{words}]\nself.ignored_columns = %w[{words}]\n");
    let app = App::sql("CREATE TABLE users (id int PRIMARY KEY, state int);\nCREATE TABLE things (user_id int);");
    assert_lines_with(&run(&app.models(&models(&body, "")), "build --output -"), "\"type\": \"has_many\"", 8_000);
}

#[test]
fn many_classes_in_one_branch_and_in_one_line_of_descent() {
    let classes = repeated(20_000, "class C^ < C@; end");
    let source = format!("class C0 < ApplicationRecord; end\nif ENV['A']\n{classes}else\n nil\nend");
    let built = run(&App::sql("CREATE TABLE c0s (id int);").models(&source), "build --output -");
    assert_lines_with(&built, "C200 passes the limit of 200 levels", 1);
}

/// An app of many tables, whose work tree has a migration that does `each` to every one.
fn migrated(count: usize, each: &str) -> App {
    let app = App::sql(&repeated(count, "CREATE TABLE t@ (id int PRIMARY KEY, a int);"));
    app.commit();
    app.up(&repeated(count, each))
}

#[test]
fn diff_of_a_migration_with_many_renames() {
    let app = migrated(4_000, "rename_column :t@, :a, :b; rename_table :t@, :u@");
    assert_lines_with(&run(&app, "diff"), "renamed from", 8_000);
}

#[test]
fn diff_of_a_migration_with_many_risks_and_drops() {
    let app = migrated(5_000, "add_index :t@, :a; remove_column :t@, :a; add_column :t@, :a, :integer");
    assert_lines_with(&run(&app, "diff"), "makes it again", 5_000);
    assert_lines_with(&run(&migrated(8_000, "drop_table :t@"), "diff"), "- table", 8_000);
}

#[test]
fn code_with_many_methods_locals_and_strings_in_one_file() {
    let methods = repeated(20_000, "def method@ = User.where(name: 'SELECT name FROM users').first.other@");
    let locals = repeated(20_000, "local@ = User.first; local@.name");
    let sql = format!("run <<-SQL\n{}SQL", repeated(20_000, "SELECT name FROM users u@;"));
    let app = crate::code_app::blog().with("lib/a.rb", &methods).with("lib/b.rb", &locals).with("lib/c.rb", &sql);
    assert_lines_with(&run(&app, "impact users.name"), "  lib/", 60_000);
    assert_lines_with(&run(&app, "lint --rule unknown_column"), "unknown_column]", 0);
}
