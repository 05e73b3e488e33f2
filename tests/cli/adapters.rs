//! Which database a dump is of, and what other adapters, gems and newer servers put into one.

use serde_json::json;

use crate::app::{App, list, rows, schema_rb, table, table_ids};

fn on(adapter: &str, body: &str) -> App {
    App::on(adapter).with("db/schema.rb", &schema_rb(body))
}

#[test]
fn a_declared_adapter_outweighs_the_signs_in_schema_rb_and_an_example_does_not() {
    let body = "enable_extension 'plpgsql'\ncreate_table :users";
    assert_eq!(on("mysql2", body).document()["connections"][0]["driver"], "mysql");
    let example = App::empty()
        .with("config/database.yml.example", "development:\n  adapter: mysql2\n")
        .with("db/schema.rb", &schema_rb(body));
    assert_eq!(example.document()["connections"][0]["driver"], "postgresql");
}

#[test]
fn an_adapter_that_we_do_not_know_is_not_guessed_from_an_option() {
    let document = on("firebird", "create_table(:a) { |t| t.integer :b, unsigned: false }").document();
    assert_eq!(document["connections"][0]["driver"], json!(null));
}

#[test]
fn sql_of_an_unknown_database_keeps_its_names_and_types() {
    let document =
        App::empty().with("db/structure.sql", "CREATE TABLE Users (Name varchar(9), At timestamp);").document();
    assert_eq!(rows(&table(&document, "Users")["columns"], "name type"), ["Name varchar(9)", "At timestamp"]);
}

#[test]
fn a_clickhouse_view_is_no_table() {
    let app = on(
        "clickhouse",
        "create_table('passes', id: false, options: 'MergeTree ORDER BY day') { |t| t.integer 'drift', unsigned: false }
         create_table('feed', view: true, materialized: true, to: 'totals', id: false, as: 'SELECT 1') { |t| }",
    );
    let document = app.document();
    let connection = &document["connections"][0];
    assert_eq!(connection["driver"], json!(null));
    assert_eq!(table_ids(&document), ["primary:passes"]);
    assert_eq!(rows(&connection["extensions"]["rails"]["views"], "name materialized sql"), ["feed true SELECT 1"]);
    assert_eq!(app.problems(), [""; 0]);
}

#[test]
fn sql_server_has_its_own_types_and_default_schema() {
    let app = on(
        "sqlserver",
        "create_schema 'audit'
         create_table 'Quarries', primary_key: 'Code', id: { type: :varchar, limit: 12 } do |t|
           t.string 'Name'\nt.varchar_max 'Survey'\nt.boolean 'Open', default: true\nt.integer 'Depth', limit: 1
           t.datetime 'Seen'\nt.datetime 'Dug', precision: nil\nt.ss_timestamp 'Stamp'
         end
         create_table 'Slabs', primary_key: 'No', id: :integer, default: nil",
    );
    let app = app.models("class Slab < ActiveRecord::Base\n  self.table_name = 'dbo.Slabs'\nend");
    let document = app.document();
    assert_eq!(rows(&document["connections"], "driver defaultSchema"), ["sqlsrv dbo"]);
    assert_eq!(
        rows(&table(&document, "Quarries")["columns"], "type default/value"),
        ["varchar(12)", "nvarchar(4000)", "varchar(max)", "bit 1", "tinyint", "datetime2(6)", "datetime", "timestamp"]
    );
    assert_eq!(rows(&table(&document, "Slabs")["columns"], "name type autoIncrement"), ["No int false"]);
    assert_eq!(rows(&document["models"], "tables"), ["primary:Slabs"]);
    assert_eq!(app.problems(), [""; 0]);
}

#[test]
fn schema_plus_puts_keys_and_indexes_on_a_column() {
    let app = App::ruby(
        "create_table :choirs\ncreate_table :singers do |t|
           t.integer 'choir_id', index: { name: 'seats', with: ['seat'], unique: true },
                                 foreign_key: { references: 'choirs', name: 'sings', on_delete: :cascade }
           t.integer 'seat'
         end",
    );
    let document = app.document();
    let singers = table(&document, "singers");
    assert_eq!(
        rows(&singers["foreignKeys"], "name columns foreignTable onDelete"),
        ["sings choir_id primary:choirs CASCADE"]
    );
    assert_eq!(rows(&singers["indexes"], "name unique parts/0/column parts/1/column"), ["seats true choir_id seat"]);
    assert_eq!(app.problems(), [""; 0]);
}

#[test]
fn rails_itself_makes_no_foreign_key_of_a_plain_columns_option() {
    let app = App::ruby("create_table :choirs\ncreate_table(:singers) { |t| t.integer :choir_id, foreign_key: true }");
    assert_eq!(list(&table(&app.document(), "singers")["foreignKeys"]).len(), 0);
    assert_eq!(app.problems(), ["In singers: The option `foreign_key:` is not known, and is left out."]);
}

#[test]
fn timescales_policies_are_no_columns_and_its_aggregates_are_views() {
    let app = App::ruby(
        "create_table('gusts', id: false) { |t| t.float 'speed' }
         create_hypertable 'gusts', 'felt_at', chunk_time_interval: '3 days'
         add_hypertable_retention_policy 'gusts', '6 months'
         create_continuous_aggregate('hourly', 'SELECT max(speed) FROM gusts', materialized_only: true)
         add_continuous_aggregate_policy 'hourly', '4 days', '1 hour', '1 hour'",
    );
    let document = app.document();
    assert_eq!(rows(&table(&document, "gusts")["columns"], "name"), ["speed"]);
    assert_eq!(rows(&document["connections"][0]["extensions"]["rails"]["views"], "name materialized"), ["hourly true"]);
    assert_eq!(app.problems(), [""; 0]);
}

#[test]
fn timescales_chunks_are_left_out() {
    let app = App::sql(
        "CREATE TABLE public.tides (height int);
         CREATE TABLE _timescaledb_internal._hyper_1_1_chunk (CONSTRAINT c CHECK (height > 0)) INHERITS (public.tides);
         CREATE TABLE _timescaledb_internal._compressed_hypertable_2 (height bytea);",
    );
    assert_eq!(table_ids(&app.document()), ["primary:tides"]);
}

#[test]
fn an_unknown_call_makes_no_column_and_no_table() {
    let app = App::ruby(
        "create_table 'a' do |t|\nt.text 'title'\nt.fulltext 'title'\nt.constraint 'id > 0'\nt.ulid 'code'\nend
         add_policy 'a', 'admins'\nadd_role 'reader', 'admins'",
    );
    let document = app.document();
    assert_eq!(rows(&table(&document, "a")["columns"], "name"), ["id", "title", "code"]);
    assert_eq!(document["connections"][0]["extensions"]["rails"].get("unread"), None);
    assert_eq!(
        app.problems(),
        [
            "A statement is not read: `add_role` is not known.",
            "In a: A line is not read: `constraint` is not known.",
            "In a: A line is not read: `fulltext` is not known.",
            "In a: A statement is not read: `add_policy` is not known.",
            "In a: The column type `ulid` is not one of Rails' own, and is kept as written.",
        ]
    );
}

#[test]
fn a_join_over_a_key_that_is_not_enforced_says_so() {
    let ruby = |option: &str| {
        App::ruby(&format!(
            "create_table :users\ncreate_table(:posts) {{ |t| t.bigint :user_id }}\nadd_foreign_key :posts, :users{option}"
        ))
    };
    let sql = App::sql(
        "CREATE TABLE users (id int PRIMARY KEY);\nCREATE TABLE posts (user_id int REFERENCES users NOT ENFORCED);",
    );
    for (app, unenforced) in [(ruby(", enforced: false"), true), (sql, true), (ruby(", validate: false"), false)] {
        let hop = &app.run("path posts users --json").json()["routes"][0]["hops"][0];
        assert_eq!((&hop["to"], hop["unenforced"] == true), (&json!("users"), unenforced));
        assert_eq!(app.problems(), [""; 0]);
    }
}

#[test]
fn period_is_a_keyword_before_a_column_and_a_column_alone() {
    let app = App::sql(
        "CREATE TABLE a (id int, period daterange, PRIMARY KEY (id, period WITHOUT OVERLAPS));
         CREATE TABLE b (id int, period daterange, FOREIGN KEY (id, PERIOD period) REFERENCES a (id, PERIOD period),
                         FOREIGN KEY (period) REFERENCES a (period));",
    );
    assert_eq!(
        rows(&table(&app.document(), "b")["foreignKeys"], "columns foreignColumns"),
        ["id,period id,period", "period period"]
    );
    assert_eq!(app.problems(), [""; 0]);
}
