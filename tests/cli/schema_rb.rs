//! Reading `schema.rb`.

use serde_json::json;

use crate::app::{App, rows, schema_rb, table, table_ids};

#[test]
fn a_hand_written_file_is_read_as_rails_loads_it() {
    let app = App::ruby(
        "create_table :users
         create_table :posts do |table|
           table.string :title, :slug, null: false, index: true
           table.column :price, :decimal, precision: 8, scale: 2, default: 1.50
           table.references :author, foreign_key: { to_table: :users, on_delete: :cascade }
           table.belongs_to :owner, polymorphic: true
           table.timestamps
         end
         add_column :users, :age, :integer, limit: 2",
    );
    let document = app.document();
    let posts = table(&document, "posts");
    assert_eq!(
        rows(&posts["columns"], "name type nullable default/value"),
        [
            "id bigint false nextval('posts_id_seq'::regclass)",
            "title character varying false",
            "slug character varying false",
            "price numeric(8,2) true 1.5",
            "author_id bigint true",
            "owner_type character varying true",
            "owner_id bigint true",
            "created_at timestamp(6) without time zone false",
            "updated_at timestamp(6) without time zone false",
        ]
    );
    assert_eq!(
        rows(&posts["indexes"], "name"),
        ["index_posts_on_author_id", "index_posts_on_owner", "index_posts_on_slug", "index_posts_on_title"]
    );
    assert_eq!(rows(&posts["foreignKeys"], "name columns foreignTable onDelete"), ["author_id primary:users CASCADE"]);
    assert_eq!(table(&document, "users")["columns"][1]["type"], "smallint");
    assert_eq!(app.problems(), [""; 0]);
}

#[test]
fn a_dump_without_a_version_follows_the_locked_rails_or_its_own_style() {
    let types = |header: &str, lock: &str| {
        let dump = format!(
            "ActiveRecord::Schema.define({header}) do\n create_table(:a) {{ |t| t.string :s; t.datetime :d }}\nend"
        );
        let app = App::on("postgresql").with("db/schema.rb", &dump).with("Gemfile.lock", lock);
        rows(&table(&app.document(), "a")["columns"], "type").join(", ")
    };
    assert_eq!(types(":version => 20120101000000", ""), "integer, character varying(255), timestamp without time zone");
    assert_eq!(
        types("version: 1", "GEM\n  specs:\n    rails (4.2.11)\n"),
        "integer, character varying, timestamp without time zone"
    );
    assert_eq!(
        types("version: 1", "GEM\n  specs:\n    rails (7.1.0)\n"),
        "bigint, character varying, timestamp(6) without time zone"
    );
}

#[test]
fn views_functions_and_triggers_of_gems_are_kept() {
    let document = App::ruby(
        r#"create_table(:loans) { |t| t.date :due }
        create_view "late", materialized: true, sql_definition: <<-SQL
          SELECT id FROM loans;
        SQL
        add_index "late", ["id"], name: "late_id"
        create_function :f, sql_definition: <<-'SQL'
          CREATE OR REPLACE FUNCTION public.f() RETURNS trigger AS $$ BEGIN CREATE TABLE no (a int); END $$
        SQL
        create_trigger("counting", generated: true).on("loans").after(:insert) { "SELECT 1;" }
        execute "ALTER TABLE loans ADD CONSTRAINT soon CHECK (due > now())""#,
    )
    .document();
    let rails = &document["connections"][0]["extensions"]["rails"];
    assert_eq!(
        rows(&rails["views"], "name materialized sql indexes/0/name"),
        ["late true SELECT id FROM loans late_id"]
    );
    assert_eq!(
        [rows(&rails["functions"], "name"), rows(&rails["triggers"], "name table")],
        [["f"], ["counting loans"]]
    );
    assert_eq!(rows(&table(&document, "loans")["constraints"], "name expression"), ["soon due > now()"]);
    assert_eq!(table_ids(&document), ["primary:loans"]);
}

#[test]
fn what_is_not_understood_is_reported_with_its_line() {
    let app = App::ruby(
        "create_table :a do |t|\n  t.string :b, default: ENV['B']\n  t.text :c, colour: 1\nend\nsummon :ghosts\nNAMES.each { |name| create_table name }",
    );
    app.run("build").exits(0).notes(&[
        "db/schema.rb:3",
        "default of b",
        "db/schema.rb:4",
        "`colour:`",
        "db/schema.rb:6",
        "summon :ghosts",
        "db/schema.rb:7",
    ]);
    let document = app.document();
    assert_eq!(rows(&table(&document, "a")["columns"], "name"), ["id", "b", "c"]);
    assert_eq!(document["connections"][0]["coverage"]["declared"]["features"]["tables"], "partial");
    assert_eq!(app.call("rails_schema", &json!({}))["warnings"][2]["statement"], "summon :ghosts");
}

#[test]
fn a_conflict_across_two_tables_gives_neither_the_others_columns() {
    let app = App::ruby(
        "  create_table \"a\" do |t|\n    t.text \"of_a\"\n<<<<<<< HEAD\n  end\n  create_table \"b\" do |t|\n=======\n    t.text \"theirs\"
>>>>>>> other\n    t.text \"of_b\"\n  end\n  create_table \"c\" do |t|\n  end",
    );
    app.run("build").exits(1).notes(&["merge conflict", "db/schema.rb:4"]);
    let document = app.document();
    assert_eq!(table_ids(&document), ["primary:a", "primary:c"]);
    assert_eq!(rows(&table(&document, "a")["columns"], "name"), ["id", "of_a"]);
}

#[test]
fn a_syntax_error_or_a_cut_costs_only_its_statement() {
    let whole = schema_rb(
        "  create_table \"a\" do |t|\n    t.text \"x\",, 1\n    t.text \"y\"\n  end\n  create_table \"b\" do |t|\n    t.text \"z\"\n  end",
    );
    let app = App::on("sqlite3").with("db/schema.rb", &whole);
    app.run("build").exits(1).notes(&["syntax error", "db/schema.rb:3"]);
    assert_eq!(rows(&table(&app.document(), "a")["columns"], "name"), ["id", "y"]);
    app.write("db/schema.rb", &whole[..whole.find("\"z\"").unwrap() + 2]);
    app.run("build").exits(1).notes(&["stops before its end"]);
    assert_eq!(table_ids(&app.document()), ["primary:a", "primary:b"]);
}

#[test]
fn later_statements_drop_an_index_and_leave_an_existing_table_alone() {
    let app = App::ruby(
        "create_table(:a) { |t| t.text :kept; t.index :kept, name: 'gone' }
         create_table(:a, if_not_exists: true) { |t| t.text :other }\nexecute 'DROP INDEX gone'",
    );
    let document = app.document();
    assert_eq!(rows(&table(&document, "a")["columns"], "name"), ["id", "kept"]);
    assert!(!document.to_string().contains("gone"));
}

#[test]
fn loops_constants_and_variables_are_followed() {
    let app = App::ruby(
        "WIDTH = 20\nshared = { null: false, limit: WIDTH }
         %w[cats dogs].each { |name| create_table(name, id: false) { _1.string \"#{name.singularize}_name\", **shared } }",
    );
    assert_eq!(
        rows(&table(&app.document(), "dogs")["columns"], "name nullable extensions/rails/spelling/limit"),
        ["dog_name false 20"]
    );
    assert_eq!(app.problems(), [""; 0]);
}

#[test]
fn what_may_not_run_makes_no_table_and_no_column() {
    let app = App::ruby(
        "create_table(:a) { |t| t.text :b if ENV['B'] }\ncreate_table :c if ENV['C']
         %w[d e].each { |name| next if name == 'd'; create_table name }",
    );
    let document = app.document();
    assert_eq!(table_ids(&document), ["primary:a"]);
    assert_eq!(rows(&table(&document, "a")["columns"], "name"), ["id"]);
    assert_eq!(app.problems().len(), 3);
}

#[test]
fn a_loop_without_end_is_refused() {
    App::ruby("9999.times { 9999.times { 1 } }")
        .run("build")
        .exits(2)
        .notes(&["db/schema.rb", "limit of 500000 steps"]);
}

#[test]
fn the_db_folder_may_be_moved() {
    let app = App::on("postgresql")
        .with("database/schema.rb", &schema_rb("create_table :users"))
        .with("config/application.rb", "class Application < Rails::Application\n config.paths['db'] = 'database'\nend");
    assert_eq!(table_ids(&app.document()), ["primary:users"]);
}
