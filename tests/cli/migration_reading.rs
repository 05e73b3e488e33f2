//! What is followed of a migration's Ruby and SQL, and what is said of the rest.

use crate::app::{App, rows, schema_rb, sparse_list, table, table_ids, text};
use crate::migration_app::{FIRST, NONE, SECOND, TABLES, blog, committed};

const NICK: &str = "add_column :users, :nick, :string";
const ADDS_NICK: [&str; 1] = ["added users.nick"];

#[test]
fn only_the_way_up_is_followed() {
    let app = blog().class_at(FIRST, &format!("def up\n{NICK}\nend\ndef down\ndrop_table :posts\nend"));
    assert_eq!(app.foretold(), ADDS_NICK);
    let app = blog().change(&format!("reversible {{ |way| way.up {{ {NICK} }}; way.down {{ drop_table :posts }} }}"));
    assert_eq!(app.foretold(), ADDS_NICK);
    assert_eq!(blog().change(&format!("up_only {{ {NICK} }}")).foretold(), ADDS_NICK);
    assert_eq!(blog().class_at(FIRST, &format!("def self.up\n{NICK}\nend")).foretold(), ADDS_NICK);
}

#[test]
fn a_class_may_have_its_own_migrate_in_place_of_a_way_up() {
    let app = blog().class_at(FIRST, &format!("def migrate(direction)\n{NICK} if direction == :up\nend"));
    assert_eq!(app.foretold(), ADDS_NICK);
}

#[test]
fn a_misspelt_change_is_noted_and_an_empty_class_is_not() {
    let diff = blog().class_at(FIRST, &format!("def chnage\n{NICK}\nend")).diff();
    assert!(diff["notes"].to_string().contains("no method named `change` or `up`"), "{diff:#}");
    assert_eq!(blog().class_at(FIRST, "").foretold(), NONE);
    assert_eq!(blog().class_at(FIRST, "def down\ndrop_table :posts\nend").foretold(), NONE);
}

#[test]
fn a_way_up_may_come_from_code_that_is_not_read() {
    for class in [
        "class First < SomeGem::Base\ndef steps; end\nend",
        "class First < ActiveRecord::Migration[8.1]\ninclude SomeGem::Steps\ndef steps; end\nend",
        "class First < ActiveRecord::Migration[8.1]\ndef steps; end\nalias_method :up, :steps\nend",
    ] {
        assert!(!blog().with(FIRST, class).diff()["notes"].to_string().contains("no method named"), "{class}");
    }
}

#[test]
fn revert_undoes_its_block_last_first() {
    let app = blog().change("revert do\nadd_column :users, :name, :string\nadd_index :users, :name\nend");
    assert_eq!(app.foretold(), ["removed users.name", "removed users.index_users_on_name"]);
}

#[test]
fn revert_runs_the_way_down_of_reversible_and_of_another_migration() {
    let app = blog().change(&format!("revert {{ reversible {{ |way| way.down {{ {NICK} }} }} }}"));
    assert_eq!(app.foretold(), ADDS_NICK);
    let old = "db/migrate/20250101000000_add_age.rb";
    let app = committed(App::ruby(TABLES).change_at(old, "add_column :users, :age, :integer"))
        .with(FIRST, "require_relative '20250101000000_add_age'\nclass First < ActiveRecord::Migration[8.1]\ndef change = revert(AddAge)\nend");
    assert_eq!(app.foretold(), ["removed users.age"]);
}

#[test]
fn reverting_what_has_no_inverse_raises() {
    assert_eq!(blog().up("revert { remove_column :users, :nick }").risks(), ["failing_migration 3"]);
}

#[test]
fn loops_constants_and_own_methods_are_followed() {
    let body = "NAMES = %w[a b]\ndef change\nfor name in NAMES do flag(name) end\n1.upto(2) { flag(\"n#{it}\") }\nend\n\
                private def flag(name) = add_column(:users, \"is_#{name}\", :boolean)";
    let names = ["added users.is_a", "added users.is_b", "added users.is_n1", "added users.is_n2"];
    assert_eq!(blog().class_at(FIRST, body).foretold(), names);
}

#[test]
fn change_table_is_its_statements() {
    let app = blog().change("change_table :users do |t|\nt.string :nick\nt.remove :age, type: :integer\nend");
    assert_eq!(app.foretold(), ["removed users.age", "added users.nick"]);
}

#[test]
fn a_question_about_the_schema_is_answered_as_it_then_is() {
    let guarded = format!("{NICK} unless column_exists?(:users, :nick)");
    assert_eq!(
        blog().up(&format!("{guarded}\n{guarded}\nreturn if table_exists?(:posts)\ndrop_table :users")).foretold(),
        ADDS_NICK
    );
}

#[test]
fn what_a_helper_in_lib_does_is_put_down_to_the_line_that_calls_it() {
    let helper = "module Helpers\n\n\n\n\n\ndef add_flag(table) = add_column(table, :flag, :boolean)\nend";
    let app = blog().with("lib/helpers.rb", helper).class_at(FIRST, "include Helpers\ndef change\nadd_flag :user\nend");
    assert_eq!(rows(&app.diff()["risks"], "at"), [format!("{FIRST}:4")]);
}

#[test]
fn a_helper_that_an_initializer_gives_to_all_migrations_is_followed() {
    let app = blog()
        .with("lib/helpers.rb", &format!("module Helpers\ndef add_nick\n{NICK}\nend\nend"))
        .with("config/initializers/migrations.rb", "ActiveRecord::Migration.include(Helpers)");
    assert_eq!(app.change("add_nick").foretold(), ADDS_NICK);
}

#[test]
fn the_apps_own_base_class_gives_its_version_and_its_methods() {
    let base = "class Base < ActiveRecord::Migration[5.0]\ndef create_table(name) = super(\"new_#{name}\")\nend";
    let app = blog().with("lib/base.rb", base).with(FIRST, "class First < Base\ndef change = create_table(:tags)\nend");
    assert_eq!(rows(&app.diff()["changes"], "name contents/0"), ["new_tags id integer, not null, auto increment"]);
}

#[test]
fn a_rescue_clause_does_not_run_and_what_it_guards_does_not_raise() {
    let app =
        blog().up(&format!("remove_column :users, :gone rescue nil\nbegin\n{NICK}\nrescue\ndrop_table :posts\nend"));
    assert_eq!(app.foretold(), ADDS_NICK);
}

#[test]
fn sql_is_followed_through_any_connection() {
    for connection in ["", "connection.", "ActiveRecord::Base.connection.", "User.connection."] {
        let app = blog().up(&format!("{connection}execute <<~SQL.squish\nALTER TABLE users\nADD nick text\nSQL"));
        assert_eq!(app.foretold(), ADDS_NICK, "{connection}");
    }
}

#[test]
fn sql_in_a_file_is_followed() {
    let app = blog().with("db/nick.sql", "ALTER TABLE users ADD nick text;");
    assert_eq!(app.up("execute File.read(Rails.root.join('db/nick.sql'))").foretold(), ADDS_NICK);
}

#[test]
fn sql_that_only_writes_rows_changes_no_table_even_with_unknown_parts() {
    assert_eq!(blog().up("execute \"UPDATE users SET age = #{ENV['AGE']}\"").foretold(), NONE);
}

#[test]
fn scenics_and_fxs_files_are_read() {
    let lock = "GEM\n  specs:\n    scenic (1.8.0)\n    fx (0.9.0)\n";
    let app = committed(App::ruby(TABLES).with("Gemfile.lock", lock))
        .with("db/views/names_v02.sql", "SELECT name FROM users;\n")
        .with("db/functions/one_v01.sql", "CREATE FUNCTION one() RETURNS int AS $$ SELECT 1 $$ LANGUAGE sql;")
        .change("create_view :names, version: 2\ncreate_function :one");
    assert_eq!(app.foretold(), ["added names", "added one"]);
}

#[test]
fn a_view_that_schema_rb_will_never_show_is_not_pending() {
    assert_eq!(blog().up("execute 'CREATE VIEW names AS SELECT name FROM users'").foretold(), NONE);
}

#[test]
fn active_storages_migration_gets_the_apps_type_of_key() {
    let statements = "config = Rails.configuration.generators\n\
                      create_table :blobs, id: config.options[config.orm][:primary_key_type] || :primary_key";
    let id = |app: App| text(&app.change(statements).diff()["changes"][0]["contents"][0]);
    assert!(id(blog()).starts_with("id bigint"));
    let uuids = "Rails.application.config.generators { |g| g.orm :active_record, primary_key_type: :uuid }";
    assert!(id(blog().with("config/initializers/generators.rb", uuids)).starts_with("id uuid"));
}

/// The dump has a change to each table. Gives the marks of both, and the one note.
fn with_unfollowed(statement: &str) -> (Vec<String>, String) {
    let strays =
        [("t.text \"body\"", "t.text \"body\", \"title\""), ("t.integer \"age\"", "t.integer \"age\", \"rank\"")];
    let app = blog().up(statement).dumped(FIRST, &strays);
    (app.changes(), text(&app.diff()["notes"]))
}

#[test]
fn what_is_not_followed_leaves_only_its_own_tables_undecided() {
    for (statement, cause) in [
        ("add_rank :users", "`add_rank` is not known"),
        ("add_column :users, :rank, :integer if ENV['RANK']", "whether it runs is only known at run time"),
        ("execute \"ALTER TABLE users ADD #{ENV['NAME']} int\"", "its SQL is only known at run time"),
        ("execute 'DO $$ BEGIN ALTER TABLE users ADD rank int; END $$'", "its SQL runs a program on the server"),
    ] {
        let (changes, note) = with_unfollowed(statement);
        assert_eq!(changes, ["added posts.title unexplained", "added users.rank"], "{statement}");
        assert_eq!(note, format!("In {FIRST}:3: A part of a migration is not followed: {cause}."));
    }
}

#[test]
fn what_names_no_table_leaves_all_undecided() {
    for statement in ["execute ENV['SQL']", "add_rank ENV['TABLE']", "Rake::Task['db:rank'].invoke"] {
        assert_eq!(with_unfollowed(statement).0, ["added posts.title", "added users.rank"], "{statement}");
    }
}

#[test]
fn nothing_raises_on_a_table_that_may_have_been_made() {
    assert_eq!(blog().up("create_partitioned :events\nadd_column :events, :at, :date").risks(), NONE);
}

#[test]
fn a_migration_that_rails_cannot_load_raises() {
    let message = |source: &str| {
        let app = committed(App::ruby(TABLES).with("Gemfile.lock", "GEM\n  specs:\n    rails (7.1.0)\n"));
        sparse_list(&app.with(FIRST, source).diff()["risks"])
            .iter()
            .map(|risk| text(&risk["message"]))
            .collect::<String>()
    };
    assert!(message("class First < ActiveRecord::Migration[7.1]\ndef change(\nend").contains("syntax error"));
    assert!(message("class Other < ActiveRecord::Migration[7.1]\nend").contains("does not define the class First"));
    assert!(message("class First < ActiveRecord::Migration[7.2]\nend").contains("older than 7.2"));
    assert!(message("class First < ActiveRecord::Migration\nend").contains("with no version"));
    assert_eq!(message("class First < ActiveRecord::Migration[7.1]\nend"), "");
}

#[test]
fn endless_recursion_is_cut_off_and_said() {
    let app = blog().class_at(FIRST, "def change = change");
    assert!(text(&app.diff()["notes"]).contains("pass the limit"));
}

#[test]
fn a_concurrent_index_raises_only_inside_a_transaction() {
    let index = "add_index :users, :age, algorithm: :concurrently";
    assert_eq!(blog().change(index).risks(), ["failing_migration 3"]);
    let without =
        |statements: &str| blog().class_at(FIRST, &format!("disable_ddl_transaction!\ndef change\n{statements}\nend"));
    assert_eq!(without(index).risks(), NONE);
    assert_eq!(without(&format!("transaction {{ {index} }}")).risks(), ["failing_migration 4"]);
    assert_eq!(blog().up(&format!("commit_db_transaction\n{index}")).risks(), NONE);
}

#[test]
fn what_cannot_be_rolled_back_is_a_risk_only_in_change() {
    let sql = "execute 'COMMENT ON TABLE users IS NULL'";
    assert_eq!(blog().change(sql).risks(), ["irreversible_migration 3"]);
    assert_eq!(blog().up(sql).risks(), NONE);
    assert_eq!(blog().change(&format!("up_only {{ {sql} }}")).risks(), NONE);
    assert_eq!(blog().change(&format!("{sql} unless reverting?")).risks(), NONE);
}

#[test]
fn a_model_that_may_hide_or_keep_rows_does_not_empty_its_table() {
    let risks = |model: &str| {
        blog()
            .with(
                "app/models/concerns/kept.rb",
                "module Kept\n included { default_scope { where(title: nil) } }\nend\n",
            )
            .with("app/models/post.rb", &format!("class Post < ApplicationRecord\n{model}\nend\n"))
            .up("Post.destroy_all\nadd_column :posts, :rank, :integer, null: false")
            .risks()
    };
    assert_eq!(risks("validates :title, presence: true"), [""; 0]);
    for model in ["include Kept", "acts_as_paranoid", "before_destroy { throw :abort }"] {
        assert!(risks(model).concat().contains("rejected_rows"), "{model}");
    }
}

#[test]
fn a_gem_that_makes_an_index_safe_leaves_no_risk() {
    assert_eq!(blog().change("add_index :users, :age").risks().len(), 1);
    let app = blog().with("config/initializers/strong_migrations.rb", "StrongMigrations.safe_by_default = true");
    assert_eq!(app.change("add_index :users, :age").risks(), NONE);
}

fn without_dump() -> App {
    App::on("postgresql")
        .models("class User < ApplicationRecord\nend")
        .change("create_table(:users) { |t| t.string :name }\nrename_column :users, :name, :nick")
}

#[test]
fn the_error_for_a_missing_dump_names_the_option_only_when_there_are_migrations() {
    without_dump().run("schema").exits(2).notes(&["no schema dump was found", "--from-migrations"]);
    App::on("postgresql").with("db/seeds.rb", "").run("schema --root .").exits(2).never_says(&["--from-migrations"]);
}

#[test]
fn an_app_is_read_from_its_migrations_by_the_option_or_the_setting() {
    let app = without_dump();
    let document = app.run("build --from-migrations --output -").json();
    assert_eq!(
        rows(&table(&document, "users")["columns"], "name extensions/rails/file"),
        [format!("id {FIRST}"), format!("nick {FIRST}")]
    );
    assert_eq!(rows(&document["models"], "id tables"), ["User primary:users"]);
    assert_eq!(app.with(".laranex.yml", "from_migrations: true").document(), document);
}

#[test]
fn without_a_dump_every_change_is_explained() {
    let app = committed(without_dump().with(".laranex.yml", "from_migrations: true"));
    let app = app.change_at(SECOND, "rename_column :users, :nick, :alias\ncreate_table :tags");
    assert_eq!(app.changes(), ["renamed users.alias breaking second", "added tags second"]);
}

#[test]
fn without_a_dump_what_is_not_followed_is_a_warning_on_its_table() {
    let app = App::on("postgresql")
        .with(".laranex.yml", "from_migrations: true")
        .change("create_table :users\nadd_rank :users");
    assert_eq!(app.problems(), ["A part of a migration is not followed: `add_rank` is not known."]);
    assert_eq!(table(&app.document(), "users")["extensions"]["rails"]["partial"], true);
}

#[test]
fn each_database_gets_its_own_migrations() {
    let databases = "development:\n  primary:\n    adapter: postgresql\n  audit:\n    adapter: sqlite3\n    migrations_paths: db/audit\n";
    let app = App::empty().with("config/database.yml", databases).with(".laranex.yml", "from_migrations: true");
    let app = app.change("create_table :users").change_at("db/audit/1_events.rb", "create_table :events");
    assert_eq!(table_ids(&app.document()), ["audit:events", "primary:users"]);
}

#[test]
fn the_changes_are_those_of_development_and_the_risks_those_of_production() {
    let skipped = blog().change("return if Rails.env.production?\nadd_index :users, :age");
    assert_eq!(skipped.foretold(), ["added users.index_users_on_age"]);
    assert_eq!(skipped.risks(), NONE);
    let only_there = blog().change("add_index :users, :age if Rails.env == 'production'");
    assert_eq!(only_there.foretold(), NONE);
    assert_eq!(only_there.risks(), ["blocking_index 3"]);
}

#[test]
fn a_migration_with_an_unknown_superclass_is_followed_and_nothing_is_said_to_raise() {
    let source = format!("class First < Ours::Base\ndef change\n{NICK}\nadd_column :users, :age, :text\nend\nend");
    let app = blog().with(FIRST, &source);
    assert_eq!(app.changes(), ["added users.nick pending first"]);
    assert_eq!(app.risks(), NONE);
    assert!(text(&app.diff()["notes"]).contains("its superclass is not known"));
}

#[test]
fn a_function_of_postgis_that_changes_a_table_is_said() {
    let app = blog().up("execute \"SELECT UpdateGeometrySRID('users', 'home', 4326)\"");
    assert!(text(&app.diff()["notes"]).contains("runs a program"));
}

#[test]
fn a_pending_condition_is_spelt_as_the_dump_will_have_it() {
    let app = blog().change("add_index :users, :age, where: \"name IN ('a') and age > 0\"");
    assert_eq!(app.diff()["changes"][0]["definition"], "(age), where ((name)::text = 'a'::text) AND (age > 0)");
}

#[test]
fn a_new_table_has_the_order_and_the_charset_that_all_of_the_dump_has() {
    let columns = ["a", "b", "c", "d", "e"].map(|name| format!("t.text '{name}'\n")).concat();
    let dump = schema_rb(&format!("create_table 'old', charset: 'latin1' do |t|\n{columns}end"));
    let app = committed(App::on("mysql2").with("db/schema.rb", &dump));
    let diff = app.change("create_table(:notes) { |t| t.text :z; t.text :a }").diff();
    assert_eq!(diff["changes"][0]["definition"], "charset latin1");
    assert_eq!(diff["changes"][0]["contents"][1], "a text");
}

#[test]
fn before_rails_7_1_a_dump_does_not_say_that_a_key_is_not_valid() {
    let dump = |version: &str, more: &str| {
        format!("ActiveRecord::Schema[7.0].define(version: {version}) do\n{TABLES}\n{more}\nend\n")
    };
    let app = committed(App::ruby(TABLES).with("db/schema.rb", &dump("1", "")))
        .change("add_foreign_key :users, :posts, column: :age, validate: false")
        .with("db/schema.rb", &dump("20260201000000", "add_foreign_key 'users', 'posts', column: 'age'"));
    assert_eq!(app.changes(), ["added users.age first"]);
}

#[test]
fn a_required_column_with_a_default_of_the_running_app_breaks_nothing() {
    let app = blog().change("add_column :users, :seen_at, :datetime, null: false, default: Time.zone.now");
    assert_eq!(app.changes(), ["added users.seen_at pending first"]);
    assert_eq!(app.risks(), NONE);
}
