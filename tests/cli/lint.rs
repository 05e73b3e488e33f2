//! The `lint` command. Each rule's own cases are beneath it, in `src/lint`.

use crate::app::{App, Run, rows};

#[test]
fn findings_have_a_line_a_reason_and_a_fix_in_every_format() {
    let app = App::shop();
    app.run("lint").exits(1).prints(&[
        "db/schema.rb:14",
        "scans the whole table",
        "add_index :line_items, :product_id",
        "2 findings. 1 more with",
    ]);
    app.run("lint --format github")
        .exits(1)
        .prints(&["::warning title=missing_unique_index,file=app/models/product.rb,line=6::"]);
    let sarif = app.run("lint --format sarif").json();
    assert_eq!(
        rows(&sarif["runs"][0]["results"], "ruleId locations/0/physicalLocation/region/startLine"),
        ["missing_unique_index 6", "missing_index 14"]
    );
    app.run("lint --severity error").exits(0).prints(&["No findings. 3 more"]);
}

#[test]
fn settings_and_since_leave_only_what_is_new() {
    let app = App::shop();
    app.commit();
    app.edit("db/schema.rb", "    t.index [\"customer_id\"], name: \"index_orders_on_customer_id\"\n", "");
    let new: Run = app.run("lint --since HEAD");
    new.exits(1).prints(&["orders.customer_id", "1 finding. 3 were already there"]);
    app.write(
        ".laranex.yml",
        "lint:\n  disable: [missing_unique_index]\n  ignore:\n    missing_index: [line_*, orders.customer_id]",
    );
    app.run("lint").exits(0);
    app.edit(".laranex.yml", "line_*", "line_*, ghosts");
    app.run("lint").exits(1).prints(&["lists ghosts, which matches no finding"]);
    app.edit(".laranex.yml", "missing_index", "mising_index");
    app.run("lint").exits(2).notes(&["mising_index, which is not a lint rule"]);
}

#[test]
fn a_newer_migration_fails_lint_and_is_a_warning_of_schema() {
    let app = App::ruby("create_table :users").with("db/post_migrate/20270101000000_new.rb", "class New; end");
    app.run("lint").exits(1).prints(&["20270101000000_new.rb is newer than db/schema.rb"]);
    app.run("schema").exits(0).prints(&["lacks 1 migration newer than it: 20270101000000_new.rb"]);
}
