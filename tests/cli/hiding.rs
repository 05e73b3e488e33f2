//! `hide:` and `tools:`.

use serde_json::json;

use crate::app::{App, rows, schema_rb};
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
fn a_pattern_that_hides_nothing_is_reported() {
    App::shop()
        .with(".laranex.yml", "hide:\n  columns: [customers.emial]")
        .run("lint")
        .exits(1)
        .prints(&["hide lists customers.emial"]);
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
