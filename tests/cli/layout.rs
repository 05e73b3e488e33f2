//! Finding an app, its databases and their dumps.

use serde_json::json;

use crate::app::{App, rows, schema_rb, table, table_ids};

const SQL: &str = "CREATE TABLE from_sql (id int);\nINSERT INTO schema_migrations (version) VALUES ('20260202000000');";

#[test]
fn every_environments_databases_are_found_but_not_replicas() {
    let app = App::ruby("create_table :users")
        .with(
            "config/database.yml",
            "base: &base\n  adapter: postgresql\n  <% if ENV['PORT'] %>\n  port: <%= ENV['PORT'] %>\n  <% end %>
development:\n  <<: *base
staging:\n  logs: { <<: *base, schema_dump: logs.rb }
production:\n  main: { <<: *base }\n  copy: { <<: *base, replica: true }\n  queue: { adapter: sqlite3 }\n  logs: { <<: *base, schema_dump: logs.rb }",
        )
        .with("db/logs.rb", &schema_rb("create_table :lines"))
        .with("db/queue_schema.rb", &schema_rb("create_table :solid_queue_jobs"))
        .with("db/copy_schema.rb", &schema_rb("create_table :users"))
        .with("db/data_schema.rb", "DataMigrate::Data.define(version: 1)")
        .with("db/extra_structure.sql", SQL);
    let document = app.document();
    assert_eq!(table_ids(&document), ["extra:from_sql", "logs:lines", "main:users", "queue:solid_queue_jobs"]);
    assert_eq!(rows(&document["connections"], "driver"), ["postgresql", "postgresql", "postgresql", "sqlite"]);
    assert_eq!(table(&document, "solid_queue_jobs")["owner"], json!({"kind": "framework", "package": "solid_queue"}));
    assert_eq!(app.call("rails_schema", &json!({"search": "solid"}))["match_count"], 0);
    assert_eq!(app.call("rails_schema", &json!({"table": "lines"}))["tables"][0]["database"], "logs");
}

#[test]
fn the_setting_or_else_the_newer_dump_is_read() {
    let app = App::ruby("create_table :from_ruby").with("db/structure.sql", SQL);
    assert_eq!(table_ids(&app.document()), ["primary:from_sql"]);
    app.write("config/application.rb", "# config.active_record.schema_format = :sql\nconfig.active_record.schema_format = ENV.fetch('F') { 'ruby' }.to_sym");
    let document = app.document();
    assert_eq!(table_ids(&document), ["primary:from_ruby"]);
    assert_eq!(
        rows(&document["diagnostics"], "severity message"),
        ["info db/structure.sql is not read: schema_format selects db/schema.rb."]
    );
}

#[test]
fn the_dumps_own_text_outweighs_the_configuration() {
    let app = App::on("postgresql")
        .with("db/structure.sql", "CREATE TABLE \"a\" (\"id\" integer PRIMARY KEY AUTOINCREMENT);");
    assert_eq!(app.document()["connections"][0]["driver"], "sqlite");
    let unknown =
        App::empty().with("db/schema.rb", &schema_rb("create_table(:a) { |t| t.string :b, limit: 5 }")).document();
    assert_eq!(unknown["connections"][0]["driver"], json!(null));
    assert_eq!(rows(&table(&unknown, "a")["columns"], "type"), ["bigint", "string(5)"]);
}

#[test]
fn the_root_is_found_above_or_below() {
    let app = App::empty().with("api/db/schema.rb", &schema_rb("create_table :users")).with("api/app/models/x.rb", "");
    app.run("schema").exits(0).prints(&["users"]);
    app.shell("cd api/app/models && laranex schema").exits(0).prints(&["users"]);
    app.write("admin/db/schema.rb", "");
    app.run("schema").exits(2).notes(&["admin, api", "--root"]);
}

#[test]
fn without_a_dump_it_says_where_it_looked() {
    App::on("sqlite3").run("build").exits(2).notes(&["db/schema.rb and db/structure.sql", "db:schema:dump"]);
}

#[test]
fn the_apps_prefix_and_inflections_name_tables_and_keys() {
    let document = App::ruby(
        "create_table :leaves\ncreate_table(:bugs) { |t| t.bigint :leaf_id }\nadd_foreign_key :bugs, :leaves",
    )
    .with("config/application.rb", "config.active_record.table_name_prefix = 'x_'")
    .with(
        "config/initializers/words.rb",
        "ActiveSupport::Inflector.inflections(:en) { |i| i.irregular 'leaf', 'leaves' }",
    )
    .document();
    assert_eq!(rows(&table(&document, "x_bugs")["foreignKeys"], "columns foreignTable"), ["leaf_id primary:x_leaves"]);
}

#[test]
fn a_byte_order_mark_and_other_line_ends_change_nothing() {
    for (folder, dump) in [("examples/shop", "db/schema.rb"), ("fixtures/servers/postgresql", "db/structure.sql")] {
        let app = App::copy(folder);
        let (clean, text) = (app.document(), app.read(dump));
        for line_end in ["\r\n", "\r"] {
            app.write(dump, format!("\u{feff}{}", text.replace('\n', line_end)));
            assert_eq!(app.document(), clean);
        }
    }
}

#[test]
fn a_pasted_no_break_space_is_named() {
    App::ruby("create_table :a do |t|\n t.text\u{a0} \"b\",\u{a0} null: false\nend")
        .run("schema")
        .exits(0)
        .prints(&["no-break space"]);
}
