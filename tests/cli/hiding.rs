//! `hide:` and `tools:`.

use serde_json::json;

use crate::app::{App, rows, schema_rb, table};
use crate::mcp::Client;

#[test]
fn a_hidden_thing_answers_exactly_as_one_that_does_not_exist() {
    let shown = "create_table(:admin_secrets) { |t| t.text :ssn }\n";
    let hiding = App::ruby(&format!("{shown}create_table(:users) {{ |t| t.text :ssn, index: true }}\ncreate_table(:secrets) {{ |t| t.references :user, foreign_key: true }}"))
        .with("db/vault_schema.rb", &schema_rb("create_table :keys"))
        .with(".laranex.yml", "hide:\n  databases: [VAULT]\n  tables: [secrets]\n  columns: [users.ssn]");
    let lacking = App::ruby(&format!("{shown}create_table(:users)"));
    for (tool, arguments) in [
        ("rails_schema", json!({})),
        ("rails_schema", json!({"table": "secrets"})),
        ("rails_schema", json!({"search": "ssn"})),
        ("rails_schema", json!({"database": "vault"})),
        ("rails_impact", json!({"table": "users", "column": "ssn"})),
        ("rails_join_path", json!({"from": "users", "to": "secrets"})),
        ("schema_overview", json!({})),
    ] {
        assert_eq!(hiding.ask(tool, &arguments), lacking.ask(tool, &arguments), "{tool} {arguments}");
    }
    hiding.run("export --format dbml").exits(0).prints(&["admin_secrets"]).never_says(&["\"secrets\""]);
    hiding.run("build --output -").exits(0).prints(&["primary:secrets", "vault:keys"]);
}

#[test]
fn a_snapshot_takes_the_settings_beside_it() {
    let app = App::shop().with("out/.laranex.yml", "hide:\n  tables: [orders]");
    app.run("build --output out/shop.json");
    assert!(!app.run("schema --snapshot out/shop.json").exits(0).prints(&["products"]).out.contains("orders"));
}

#[tokio::test]
async fn a_tool_that_is_left_out_is_unknown() {
    let app = App::shop().with(".laranex.yml", "tools: [rails_status]");
    let client = Client::start(&app, &[]).await;
    assert_eq!(rows(&json!(client.0.list_tools(None).await.unwrap().tools), "name"), ["rails_status"]);
    let (left_out, unknown) =
        (client.text("rails_schema", json!({})).await, client.text("rails_schemb", json!({})).await);
    assert_eq!(left_out.unwrap_err(), unknown.unwrap_err().replace("schemb", "schema"));
}

#[tokio::test]
async fn settings_that_cannot_be_read_fail_closed() {
    let app = App::shop();
    let client = Client::start(&app, &[]).await;
    for broken in [
        "hide:\n  tabels: [orders]",
        "hide:\n  tables: orders",
        "hide:\n  columns: [*.orders]",
        "hide: {tables: [orders]}\nhide: {}",
        "tools: [orders]",
    ] {
        app.write(".laranex.yml", broken);
        let refusal = client.text("rails_schema", json!({})).await.unwrap_err();
        assert!(refusal.contains(".laranex.yml") && !refusal.contains("orders"), "{refusal}");
        app.run("mcp").exits(2).notes(&[".laranex.yml"]);
    }
    for empty in ["", "# nothing yet", "hide:\n  tables:\n"] {
        app.write(".laranex.yml", empty);
        assert_eq!(client.call("rails_schema", json!({})).await["table_count"], 5, "{empty}");
    }
}

#[test]
fn every_command_that_hides_reports_a_pattern_that_matches_nothing() {
    let app = App::shop().with(".laranex.yml", "hide:\n  columns: [customers.emial, customers.name]");
    for command in ["schema", "path orders products", "impact orders", "export --format dbml", "mcp < /dev/null"] {
        let run = app.shell(&format!("laranex {command}"));
        run.exits(0).notes(&["hide lists customers.emial, which matches nothing"]).never_says(&["customers.name"]);
        assert!(!run.out.contains("emial"));
    }
    app.run("lint").exits(1).prints(&["hide lists customers.emial"]);
}

#[test]
fn a_models_class_may_stand_for_its_table_and_its_singular_is_hidden_too() {
    let app = App::shop()
        .with(".laranex.yml", "hide: {tables: [Review], columns: [Customer.email]}")
        .with("db/migrate/20990101000000_add_title_to_review.rb", "");
    let overview = app.run("schema").out + &app.run("schema customers").out;
    assert!(overview.contains("orders") && !overview.contains("review") && !overview.contains("email"), "{overview}");
    app.run("lint").exits(1).prints(&["stale_dump"]).never_says(&["hides nothing"]);
}

const SECRET: [&str; 4] = ["api_key", "ApiKey", "token_digest", "ssn"];

fn vault(hide: &str) -> App {
    App::ruby("create_table(:users) { |t| t.string :name }\ncreate_table(:api_keys) { |t| t.string :token_digest }")
        .with("app/models/user.rb", "class User < ApplicationRecord\nend")
        .with("app/models/api_key.rb", "class ApiKey < ApplicationRecord\nend")
        .with(".laranex.yml", &format!("hide: {hide}"))
}

#[track_caller]
fn assert_nothing_is_served(app: &App) {
    app.run("schema --detail full").exits(2).notes(&["`laranex lint` says why"]).never_says(&SECRET);
    for tool in ["rails_schema", "rails_status", "rails_diagnostics", "schema_overview"] {
        let said = app.ask(tool, &json!({})).unwrap_or_else(|error| error);
        assert!(said.contains("Nothing is served") && !SECRET.iter().any(|name| said.contains(name)), "{said}");
    }
}

#[test]
fn nothing_is_served_while_a_hidden_class_is_half_saved() {
    let app = vault("{tables: [ApiKey]}");
    app.run("schema --detail full").exits(0).prints(&["users"]).never_says(&SECRET);
    for broken in
        [&b"# caf\xe9\nclass ApiKey < ApplicationRecord\nend"[..], b"class ApiKey < ApplicationRecord\n X = \"a\nend"]
    {
        app.write("app/models/api_key.rb", broken);
        assert_nothing_is_served(&app);
        app.run("lint").exits(1).prints(&["hide lists ApiKey", "app/models/api_key.rb could not be read in full"]);
    }
}

#[test]
fn nothing_is_served_while_a_hidden_class_is_gone_or_its_table_is_computed() {
    let app = vault("{columns: [ApiKey.token_digest]}");
    for source in ["", "class ApiKey < ApplicationRecord\n self.table_name = ENV['TABLE']\nend"] {
        app.write("app/models/api_key.rb", source);
        assert!(app.ask("rails_schema", &json!({"detail": "full"})).unwrap_err().contains("Nothing is served"));
    }
}

#[test]
fn a_broken_concern_may_decide_a_hidden_classs_table_but_another_model_cannot() {
    let app =
        vault("{tables: [ApiKey]}").with("app/models/user.rb", "class User < ApplicationRecord\n has_many(:a,,)\nend");
    app.run("schema").exits(0).prints(&["users"]).never_says(&SECRET);
    app.write("app/models/concerns/keyed.rb", "module Keyed\n included do self.table_name = \"x\nend");
    assert_nothing_is_served(&app);
}

#[test]
fn a_table_stays_hidden_in_a_revision_where_its_class_or_its_name_was_another() {
    for (class, table) in [("Token", "api_keys"), ("ApiKey", "tokens")] {
        let app = vault("{tables: [ApiKey]}");
        let (dump, model) = (app.read("db/schema.rb"), app.read("app/models/api_key.rb"));
        app.edit("db/schema.rb", "api_keys", table);
        app.write(
            "app/models/api_key.rb",
            format!("class {class} < ApplicationRecord\n self.table_name = :{table}\nend"),
        );
        app.commit();
        let app = app.with("db/schema.rb", &dump).with("app/models/api_key.rb", &model);
        assert_eq!(app.call("rails_diff", &json!({"base": "HEAD"}))["summary"], "No schema changes.");
    }
}

#[test]
fn a_name_that_no_dump_has_is_hidden_in_migrations() {
    let app = App::ruby("create_table(:users) { |t| t.string :name }\ncreate_table(:teams) { |t| t.string :code }")
        .with(".laranex.yml", "hide: {tables: [api_keys, 'vault_*'], columns: [users.ssn, users.code]}");
    app.commit();
    let names = ["create_api_keys", "add_ssn_to_users", "create_vault_items", "add_code_to_user", "add_code_to_teams"];
    for (number, name) in names.iter().enumerate() {
        app.write(&format!("db/migrate/2099010100000{number}_{name}.rb"), "");
    }
    let shown = "20990101000004_add_code_to_teams.rb";
    let warnings = rows(&app.call("rails_schema", &json!({}))["warnings"], "message");
    assert_eq!(warnings, [format!("The dump lacks 1 migration newer than it: {shown}")]);
    assert_eq!(app.call("rails_diff", &json!({"base": "HEAD"}))["migrations"], json!([format!("db/migrate/{shown}")]));
}

#[test]
fn a_column_in_a_merge_conflict_is_hidden_and_the_damage_is_not() {
    let conflict = "<<<<<<< HEAD\n    t.string \"ssn\"\n=======\n>>>>>>> other";
    let app = App::ruby(&format!(
        "  create_table \"users\" do |t|\n{conflict}\n    t.index \"lower(ssn)\", name: \"i\"\n  end"
    ))
    .with(".laranex.yml", "hide: {columns: [users.ssn]}");
    app.run("schema users")
        .exits(0)
        .prints(&["merge conflict"])
        .notes(&["Entry 1 of hide.columns"])
        .never_says(&SECRET);
}

#[test]
fn a_dump_that_stops_inside_a_hidden_table_is_still_damaged() {
    let app = App::sql("CREATE TABLE users (id int);\nCREATE TABLE api_keys (id int")
        .with(".laranex.yml", "hide: {tables: [api_keys]}");
    app.run("schema").exits(0).prints(&["users", "The dump is damaged"]).never_says(&SECRET);
}

#[test]
fn a_hidden_name_does_not_show_through_inheritance_a_type_a_comment_or_a_bound() {
    let app = App::sql(
        "CREATE TYPE mood AS ENUM ('a'); CREATE TYPE scope AS ENUM ('b');
         CREATE TABLE api_keys (id int, token_digest text, scope scope); CREATE TABLE salaries (id int);
         CREATE TABLE users (id int, ssn text, uuid uuid); CREATE TABLE admins (level int) INHERITS (users);
         CREATE TABLE old_keys (retired date) INHERITS (api_keys);
         CREATE TABLE logs (before public.api_keys[], salaries jsonb, note text, token uuid) PARTITION BY LIST (note);
         CREATE TABLE logs_1 PARTITION OF logs FOR VALUES IN ('api_keys');
         CREATE INDEX logs_salaries ON logs (salaries); COMMENT ON COLUMN logs.note IS 'from the table salaries';",
    )
    .with(".laranex.yml", "hide: {tables: [api_keys, salaries], columns: [users.ssn, users.uuid]}");
    let document = laranex::Schema::of_app(app.root()).unwrap().document().unwrap();
    assert!(!SECRET.iter().chain(&["from the table", "scope"]).any(|name| document.contains(name)), "{document}");
    let document: serde_json::Value = serde_json::from_str(&document).unwrap();
    assert_eq!(rows(&table(&document, "admins")["columns"], "name"), ["id", "level"]);
    assert_eq!(rows(&table(&document, "old_keys")["columns"], "name"), ["retired"]);
    let logs = table(&document, "logs");
    assert_eq!(rows(&logs["columns"], "name type"), ["before unknown[]", "salaries jsonb", "note text", "token uuid"]);
    assert_eq!(rows(&logs["indexes"], "name"), ["logs_salaries"]);
    assert_eq!(rows(&document["connections"][0]["extensions"]["rails"]["enums"], "name"), ["mood"]);
}

#[test]
fn an_error_does_not_name_a_hidden_database() {
    let app = App::shop().with(".laranex.yml", "hide: {databases: [payroll]}");
    app.write("db/payroll_schema.rb", b"# caf\xe9");
    app.run("schema").exits(2).notes(&["`laranex lint` says why"]).never_says(&["payroll"]);
    app.run("lint").exits(2).notes(&["db/payroll_schema.rb is not UTF-8"]);
    app.commit();
    app.write("db/payroll_schema.rb", schema_rb(""));
    assert!(!app.refusal("rails_diff", &json!({"base": "HEAD"})).to_string().contains("payroll"));
    assert!(app.refusal("rails_diff", &json!({"base": "nowhere"})).to_string().contains("no revision nowhere"));
}

#[test]
fn a_hidden_schema_goes_with_its_tables() {
    let app = App::sql(
        "CREATE SCHEMA audit; CREATE TABLE audit.events (id int); CREATE TABLE events (id int);
         CREATE VIEW open AS SELECT id FROM events; CREATE VIEW peek AS SELECT id FROM audit.events;",
    )
    .with(".laranex.yml", "hide: {tables: ['audit.*']}");
    let answer = app.call("rails_schema", &json!({"table": "events, open, peek"}));
    assert_eq!(rows(&answer["views"], "name sql"), ["open SELECT id FROM events", "peek"]);
    assert!(!answer.to_string().contains("audit"), "{answer}");
}
