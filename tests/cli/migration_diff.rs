//! `diff` holds the dump's changes against the added migrations.

use proptest::prelude::*;
use serde_json::json;

use crate::app::{App, SHOPS_PENDING_MIGRATION, rows, text};
use crate::migration_app::{FIRST, NONE, SECOND, TABLES, blog, committed};

const NICK: &str = "add_column :users, :nick, :string";
const AGE: &str = "t.integer \"age\"";
const WITH_NICK: (&str, &str) = (AGE, "t.integer \"age\"\nt.string \"nick\"");
const BACKDATED: &str = "db/migrate/20250101000000_backdated.rb";

#[test]
fn a_pending_change_is_just_as_the_dump_will_give_it() {
    let app = blog().change(NICK);
    let mut pending = app.diff()["changes"][0].clone();
    assert_eq!(pending.as_object_mut().unwrap().remove("pending"), Some(json!(true)));
    assert_eq!(app.dumped(FIRST, &[WITH_NICK]).diff()["changes"], json!([pending]));
}

#[test]
fn a_migration_that_is_older_than_the_dump_is_pending_until_the_dump_shows_it() {
    let app = blog().change_at(BACKDATED, NICK);
    assert_eq!(app.changes(), ["added users.nick pending backdated"]);
    assert!(text(&app.diff()["notes"]).contains("loaded from the dump never gets its pending changes"));
    app.edit("db/schema.rb", WITH_NICK.0, WITH_NICK.1);
    assert_eq!(app.changes(), ["added users.nick backdated"]);
}

#[test]
fn a_stray_change_is_unexplained_also_on_a_table_that_a_migration_changes() {
    let app = blog().change(NICK).dumped(FIRST, &[WITH_NICK, ("\"nick\"", "\"nick\", \"stray\"")]);
    assert_eq!(app.changes(), ["added users.nick first", "added users.stray unexplained"]);
}

#[test]
fn a_migration_that_was_edited_after_it_ran_does_not_explain_the_dump() {
    let app = blog().change("add_column :users, :nick, :text").dumped(FIRST, &[WITH_NICK]);
    assert_eq!(app.changes(), ["added users.nick unexplained"]);
    assert!(
        text(&app.diff()["notes"])
            .contains("users.nick: the migrations give type text, and the dump has character varying")
    );
}

#[test]
fn a_stray_column_in_a_new_table_is_its_own_change() {
    let table = "create_table \"tags\" do |t|\nt.string \"stray\"\nend\nadd_foreign_key";
    let app = blog().change("create_table :tags").dumped(FIRST, &[("add_foreign_key", table)]);
    assert_eq!(app.changes(), ["added tags first", "added tags.stray unexplained"]);
}

#[test]
fn of_two_migrations_the_dump_may_show_only_the_first() {
    let app =
        blog().change(NICK).change_at(SECOND, "change_column_null :users, :nick, false").dumped(FIRST, &[WITH_NICK]);
    assert_eq!(app.changes(), ["added users.nick first", "changed users.nick pending second"]);
}

#[test]
fn a_stray_field_and_a_pending_one_of_a_column_are_two_changes() {
    let app = blog().change("change_column_null :users, :age, false");
    app.edit("db/schema.rb", AGE, "t.integer \"age\", default: 1");
    assert_eq!(app.changes(), ["changed users.age breaking pending first", "changed users.age unexplained"]);
}

#[test]
fn a_check_in_the_servers_own_words_is_explained() {
    let dumped =
        r#"t.check_constraint "name::text = ANY (ARRAY['a'::character varying, 'b'::character varying]::text[])""#;
    let app = blog().change("add_check_constraint :users, \"name IN ('a', 'b')\", validate: false");
    let app = app.dumped(FIRST, &[(AGE, &format!("{AGE}\n{dumped}, validate: false"))]);
    assert_eq!(rows(&app.diff()["changes"], "object migration"), [format!("check {FIRST}")]);
}

#[test]
fn a_migration_that_the_bases_dump_lacked_explains_its_change_and_is_not_pending() {
    let app = committed(App::ruby(TABLES).change(NICK))
        .change_at(SECOND, "change_column_default :users, :nick, from: nil, to: ''");
    assert_eq!(app.risks(), NONE);
    let app = committed(App::ruby(TABLES).change(NICK));
    assert_eq!(app.changes(), NONE);
    assert_eq!(app.dumped(FIRST, &[WITH_NICK]).changes(), ["added users.nick first"]);
}

#[test]
fn a_renamed_column_is_one_change_with_its_index() {
    let app = blog().change("rename_column :users, :name, :nick");
    assert_eq!(app.changes(), ["renamed users.nick breaking pending first"]);
    let app = app.dumped(FIRST, &[("\"name\"", "\"nick\""), ("[\"name\"]", "[\"nick\"]"), ("on_name", "on_nick")]);
    assert_eq!(app.changes(), ["renamed users.nick breaking first"]);
    assert_eq!(app.diff()["changes"][0]["from"], "users.name");
}

#[test]
fn a_renamed_table_takes_its_keys_along_and_names_its_users() {
    let app = committed(App::ruby(TABLES).models("class User < ApplicationRecord\nend"));
    let app = app.change("rename_table :users, :people\nadd_column :people, :nick, :string");
    assert_eq!(app.changes(), ["renamed people breaking pending first", "added people.nick pending first"]);
    assert_eq!(app.diff()["changes"][0]["used_by"], json!(["User"]));
}

#[test]
fn two_columns_may_swap_their_names() {
    let swap =
        "rename_column :posts, :body, :x\nrename_column :posts, :user_id, :body\nrename_column :posts, :x, :user_id";
    assert_eq!(
        blog().change(swap).changes(),
        ["renamed posts.body breaking pending first", "renamed posts.user_id breaking pending first"]
    );
}

#[test]
fn a_rename_that_is_undone_or_of_something_new_is_none() {
    assert_eq!(blog().change("rename_column :users, :age, :x\nrename_column :users, :x, :age").changes(), NONE);
    let app = blog().change("add_column :users, :x, :string\nrename_column :users, :x, :nick");
    assert_eq!(app.changes(), ["added users.nick pending first"]);
}

#[test]
fn a_renamed_index_is_not_breaking() {
    let app = blog().change("rename_index :users, :index_users_on_name, :by_name");
    assert_eq!(app.changes(), ["renamed users.by_name pending first"]);
}

#[test]
fn a_drop_and_a_new_one_of_the_same_name_is_breaking_though_the_dumps_are_alike() {
    let app = blog().up("remove_column :users, :age\nadd_column :users, :age, :integer").dumped(FIRST, &[]);
    assert_eq!(app.changes(), ["changed users.age breaking first"]);
    let app = committed(App::ruby("create_table :tags")).change("create_table :tags, force: true");
    assert_eq!(app.changes(), ["changed tags breaking pending first"]);
}

#[test]
fn a_column_that_is_copied_before_it_takes_the_old_ones_name_loses_nothing() {
    let steps = "add_column :users, :x, :bigint\nexecute 'UPDATE users SET x = age'\nremove_column :users, :age\nrename_column :users, :x, :age";
    assert_eq!(blog().up(steps).changes(), ["changed users.age pending first"]);
}

#[test]
fn a_column_loses_nothing_only_if_the_new_one_is_filled_before_the_old_one_goes() {
    let is_lost = |steps: &[&str]| blog().up(&steps.join("\n")).changes()[0].contains("breaking");
    let (add_x, swap) =
        ("add_column :users, :x, :bigint", "remove_column :users, :age\nrename_column :users, :x, :age");
    assert!(!is_lost(&[add_x, "User.update_all('x = age')", swap]));
    assert!(!is_lost(&[add_x, "User.find_each { |user| user.update_columns(x: user.age) }", swap]));
    assert!(!is_lost(&[add_x, "User.find_each(&:save!)", swap]));
    assert!(is_lost(&[add_x, "User.update_all(name: 'a')", swap]));
    assert!(is_lost(&[add_x, "execute 'UPDATE users SET name = NULL'", swap]));
    assert!(is_lost(&[add_x, "Post.find_each(&:save!)", swap]));

    let set_aside = "rename_column :users, :age, :old\nadd_column :users, :age, :bigint";
    let (copy, drop) = ("execute 'UPDATE users SET age = old'", "remove_column :users, :old");
    assert!(!is_lost(&[set_aside, copy, drop]));
    assert!(is_lost(&[set_aside, drop, "User.update_all(age: 0)"]));
}

#[test]
fn a_table_that_is_set_aside_and_copied_loses_nothing() {
    let changes = |write: &str| {
        let steps = format!("rename_table :tags, :old\ncreate_table :tags\nexecute '{write}'\ndrop_table :old");
        committed(App::ruby("create_table :tags")).up(&steps).changes()
    };
    assert_eq!(changes("INSERT INTO tags SELECT * FROM old"), NONE);
    assert_eq!(changes("DELETE FROM old"), ["changed tags breaking pending first"]);
}

#[test]
fn a_pending_drop_names_the_association_that_needs_the_column() {
    let app = committed(
        App::ruby(TABLES)
            .models("class User < ApplicationRecord\nend\nclass Post < ApplicationRecord\nbelongs_to :user\nend"),
    );
    assert_eq!(app.up("remove_column :posts, :user_id").diff()["changes"][0]["used_by"], json!(["Post#user"]));
}

#[test]
fn two_migrations_of_one_version_raise() {
    let app = committed(App::ruby(TABLES).change_at(BACKDATED, "")).change_at("db/migrate/20250101000000_other.rb", "");
    assert_eq!(rows(&app.diff()["risks"], "kind at"), ["failing_migration db/migrate/20250101000000_other.rb:1"]);
}

#[test]
fn each_gate_fails_on_its_own_kind() {
    let statuses = |app: App| {
        ["breaking", "risky", "unexplained", "breaking,risky", "any"]
            .map(|kind| app.run(&format!("diff --fail-on {kind}")).status)
    };
    assert_eq!(statuses(blog().change("add_index :users, :age")), [0, 1, 0, 1, 1]);
    assert_eq!(statuses(blog().up("remove_column :users, :age")), [1, 0, 0, 1, 1]);
    assert_eq!(statuses(blog().dumped(FIRST, &[WITH_NICK])), [0, 0, 1, 0, 1]);
    assert_eq!(statuses(blog().change("add_column :nobody, :x, :text")), [0, 1, 0, 1, 1]);
}

#[test]
fn a_risk_is_accepted_by_safety_assured_or_by_the_settings() {
    let is_accepted = |app: App| app.risks().iter().map(|risk| risk.ends_with("accepted")).collect::<Vec<_>>();
    assert_eq!(is_accepted(blog().change("safety_assured { add_index :users, :age }")), [true]);
    let with = |pattern: &str| blog().with(".laranex.yml", &format!("diff:\n  accept: ['{pattern}']"));
    for pattern in ["users", "users.*", "users.index_users_on_age", FIRST, "*_first.rb"] {
        assert_eq!(is_accepted(with(pattern).change("add_index :users, :age")), [true], "{pattern}");
    }
    assert_eq!(is_accepted(with("posts").change("add_index :users, :age")), [false]);
    assert_eq!(is_accepted(with("users").change("safety_assured { add_index :users, :gone }")), [false]);
}

#[test]
fn migrations_are_replayed_between_two_revisions() {
    let app = committed(blog().up("remove_column :users, :age"));
    app.write(FIRST, "the work tree is not read");
    app.run("diff HEAD~ HEAD").prints(&["- column users.age", &format!("Pending in {FIRST}")]);
}

#[test]
fn against_a_document_nothing_is_replayed_and_those_gates_do_not_pass() {
    let app = blog();
    app.run("build --output old.json").exits(0);
    let app = app.change("add_index :users, :age");
    app.run("diff old.json --fail-on breaking").exits(0).prints(&["The added migrations are not replayed"]);
    app.run("diff old.json --fail-on risky").exits(2);
}

#[test]
fn the_tool_gives_what_the_command_gives() {
    let app = blog().change("add_index :users, :age\nrename_table :posts, :notes");
    let (tool, command) = (app.call("rails_diff", &json!({})), app.diff());
    assert_eq!([&tool["changes"], &tool["risks"]], [&command["changes"], &command["risks"]]);
}

#[test]
fn a_hidden_name_leaves_through_no_change_risk_note_or_path() {
    let statements = "add_column :users, :ssn, :json\nadd_index :users, :ssn\ncreate_table :vaults\nadd_column :vaults, :id, :text\n\
                      add_ssn :posts\nrename_column :users, :age, :ssn_age\nadd_index :posts, :body";
    let app = committed(App::ruby(TABLES).with(".laranex.yml", "hide:\n  tables: [vaults]\n  columns: ['users.ssn*']"));
    let app = app.change_at("db/migrate/20260201000000_add_vaults.rb", statements);
    let answers = [
        app.call("rails_diff", &json!({})),
        app.call("rails_diagnostics", &json!({})),
        app.call("rails_diagnostics", &json!({ "since": "HEAD" })),
        app.call("rails_schema", &json!({ "table": "users,posts" })),
    ];
    for answer in answers.map(|answer| answer.to_string()) {
        assert!(answer.contains("index_posts_on_body") || answer.contains("posts"), "{answer}");
        assert!(!answer.contains("ssn") && !answer.contains("vault"), "{answer}");
    }
}

pub(crate) fn shop_on_its_branch() -> App {
    committed(App::shop()).with(SHOPS_PENDING_MIGRATION, &App::copy("examples/shop").read(SHOPS_PENDING_MIGRATION))
}

#[test]
fn markdown_has_the_risks_and_the_marks() {
    let run = shop_on_its_branch().run("diff --format markdown");
    insta::assert_snapshot!(run.out.split_once("the work tree`\n").unwrap().1);
}

/// Statements that work in any order, on any subset of the others.
const INDEPENDENT: [&str; 7] = [
    "add_column :users, :nick, :string, default: 'x', null: false",
    "remove_column :users, :age, :integer",
    "rename_column :posts, :body, :text",
    "create_table(:tags) { |t| t.references :user, foreign_key: true; t.timestamps }",
    "remove_index :users, :name",
    "change_column_null :posts, :user_id, false",
    "add_check_constraint :users, 'id > 0', name: 'positive'",
];

proptest! {
    #![proptest_config(ProptestConfig { cases: 8, rng_seed: proptest::test_runner::RngSeed::Fixed(14), ..ProptestConfig::default() })]

    #[test]
    fn a_block_and_its_revert_change_nothing(statements in proptest::sample::subsequence(&INDEPENDENT[..], 1..6).prop_shuffle()) {
        let block = statements.join("\n");
        let app = blog().change(&block);
        prop_assert!(!app.foretold().is_empty());
        let changes = app.change_at(SECOND, &format!("revert do\n{block}\nend")).changes();
        // A dropped column comes back without its values.
        let lost = if block.contains("remove_column") { vec!["changed users.age breaking pending second"] } else { vec![] };
        prop_assert_eq!(changes, lost);
    }
}
