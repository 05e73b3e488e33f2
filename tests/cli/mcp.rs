//! The server, through a real MCP client.

use rmcp::model::CallToolRequestParams;
use rmcp::service::RunningService;
use rmcp::transport::TokioChildProcess;
use rmcp::{RoleClient, ServiceExt};
use serde_json::{Value, json};

use crate::app::{App, BINARY, SHOPS_PENDING_MIGRATION, rows, schema_rb};

pub(crate) struct Client(pub RunningService<RoleClient, ()>, pub u32);

impl Client {
    pub(crate) async fn start(app: &App, arguments: &[&str]) -> Self {
        let mut command = tokio::process::Command::from(app.command(BINARY));
        command.arg("mcp").args(arguments);
        let (server, _) = TokioChildProcess::builder(command).stderr(std::process::Stdio::null()).spawn().unwrap();
        let process = server.id().unwrap();
        Self(().serve(server).await.unwrap(), process)
    }

    /// The text of an answer, of a tool's error, or of the protocol's.
    pub(crate) async fn text(&self, tool: &'static str, arguments: Value) -> Result<String, String> {
        let request = CallToolRequestParams::new(tool).with_arguments(arguments.as_object().unwrap().clone());
        let result = self.0.call_tool(request).await.map_err(|error| error.to_string())?;
        assert!(result.structured_content.is_none() && result.content.len() == 1);
        let text = result.content[0].as_text().unwrap().text.clone();
        if result.is_error == Some(true) { Err(text) } else { Ok(text) }
    }

    pub(crate) async fn call(&self, tool: &'static str, arguments: Value) -> Value {
        serde_json::from_str(&self.text(tool, arguments).await.unwrap()).unwrap()
    }
}

#[tokio::test]
async fn the_tools_are_read_only_and_their_list_is_small() {
    let app = App::shop();
    let tools = Client::start(&app, &[]).await.0.list_tools(None).await.unwrap();
    assert_eq!(tools.tools.len(), 15);
    assert!(tools.tools.iter().all(|tool| tool.annotations.as_ref().unwrap().read_only_hint == Some(true)));
    assert!(tools.tools.iter().all(|tool| tool.meta.as_ref().unwrap().0["anthropic/maxResultSizeChars"] == 65_536));
    assert!(serde_json::to_string(&tools).unwrap().len() < 10_000);
}

#[tokio::test]
async fn an_edit_between_two_calls_shows_in_the_second() {
    let app = App::shop();
    let client = Client::start(&app, &[]).await;
    let revision = client.call("schema_overview", json!({})).await["revision"].clone();
    for name in ["\"bodx\"", "\"bodz\""] {
        app.write("db/schema.rb", App::shop().read("db/schema.rb").replace("\"body\"", name));
        assert!(client.text("rails_schema", json!({"table": "reviews"})).await.unwrap().contains(name));
    }
    let stale = client.text("schema_overview", json!({ "revision": revision })).await;
    assert_eq!(stale.unwrap_err(), "Document revision differs; restart pagination without revision");
    app.write("packs/new/app/models/rating.rb", "class Rating < ApplicationRecord\n self.table_name = 'reviews'\nend");
    assert_eq!(
        client.call("schema_get_model", json!({"model": "Rating"})).await["model"]["tables"],
        json!(["primary:reviews"])
    );
}

#[tokio::test]
async fn a_linked_model_is_seen_once_its_target_is_written() {
    let app = App::ruby("create_table :users").with("generated/.keep", "").with("app/models/.keep", "");
    std::os::unix::fs::symlink("../../generated/user.rb", app.path("app/models/user.rb")).unwrap();
    // A folder that has only just changed is listed again anyway.
    std::thread::sleep(std::time::Duration::from_millis(100));
    let client = Client::start(&app, &[]).await;
    assert_eq!(client.call("rails_status", json!({})).await["models"], 0);
    app.write("generated/user.rb", "class User < ApplicationRecord; end");
    assert_eq!(client.call("rails_status", json!({})).await["models"], 1);
}

#[tokio::test]
async fn a_snapshot_is_pinned() {
    let app = App::shop();
    app.run("build");
    let live = Client::start(&app, &[]).await.call("schema_overview", json!({})).await;
    let client = Client::start(&app, &["--snapshot", "schema-viewer.json"]).await;
    app.write("db/schema.rb", schema_rb(""));
    app.run("build");
    assert_eq!(client.call("schema_overview", json!({})).await, live);
}

#[tokio::test]
async fn the_laranex_tools_page_and_name_bad_arguments() {
    let app = App::shop();
    let client = Client::start(&app, &[]).await;
    let page = client.call("schema_get_table", json!({"table": "primary:orders", "limit": 2, "offset": 2})).await;
    assert_eq!(
        (rows(&page["items"], "name"), &page["total"], &page["nextOffset"]),
        (vec!["customer_id".into(), "number".into()], &json!(5), &json!(4))
    );
    let hits = client.call("schema_search", json!({"query_text": "LINEITEM"})).await;
    assert_eq!(rows(&hits["items"], "kind id"), ["model LineItem"]);
    assert_eq!(
        client.call("schema_get_relationships", json!({"table": "primary:orders", "kind": "foreign_key"})).await["total"],
        2
    );
    for (tool, arguments, message) in [
        (
            "schema_get_table",
            json!({"table": "orders", "limit": 0}),
            "Unknown table ID; use schema_overview or schema_search",
        ),
        ("schema_overview", json!({"limit": "5", "offset": -1}), "limit must be an integer from 1 to 100"),
        ("schema_search", json!({}), "query_text is required"),
        ("rails_schema", json!({"table": 5}), r#"{"error":"table must be a string or an array of strings"}"#),
        ("rails_status", json!({"verbose": true}), r#"{"error":"Unknown argument verbose; rails_status takes none"}"#),
    ] {
        assert_eq!(client.text(tool, arguments).await.unwrap_err(), message);
    }
}

#[test]
fn a_page_ends_at_the_byte_limit() {
    let column = |name: &str, size| format!("t.text :{name}, comment: '{}'\n", "é".repeat(size));
    let app = App::ruby(&format!(
        "create_table :t, id: false do |t|\n{}end",
        [column("a", 20_000), column("b", 20_000), column("c", 40_000)].concat()
    ));
    let mut schema = laranex::Schema::of_app(app.root()).unwrap();
    assert!(schema.call("schema_get_table", &json!({"table": "primary:t"})).unwrap().ends_with(r#""nextOffset":1}"#));
    let error = schema.call("schema_get_table", &json!({"table": "primary:t", "offset": 2})).unwrap_err();
    assert_eq!(error.to_string(), "One result exceeds the response byte limit");
}

#[tokio::test]
async fn diagnostics_and_status_reach_what_the_other_tools_do_not() {
    let app = App::shop().with("app/models/ghost.rb", "class Ghost < ApplicationRecord; end");
    let client = Client::start(&app, &[]).await;
    let page = client.call("rails_diagnostics", json!({"severity": "warning", "limit": 2, "offset": 1})).await;
    assert_eq!(
        (rows(&page["diagnostics"], "kind"), &page["total"]),
        (vec!["missing_unique_index".into(), "model_without_table".into()], &json!(3))
    );
    assert_eq!(
        client.call("rails_diagnostics", json!({"table": "Product"})).await["kinds"],
        json!({"missing_presence_validation": 2, "missing_unique_index": 1, "unused_column": 3})
    );
    let status = client.call("rails_status", json!({})).await;
    assert_eq!(
        rows(&status["databases"], "name adapter dump version complete"),
        ["primary postgresql db/schema.rb 20260504091500 true"]
    );
}

#[test]
fn no_input_at_all_is_a_clean_end() {
    assert_eq!(App::shop().shell("laranex mcp < /dev/null").exits(0).out, "");
}

#[tokio::test]
async fn a_repeated_diff_follows_the_files_the_branch_and_what_git_ignores() {
    let app = App::shop().with(".gitignore", "");
    app.commit();
    let client = Client::start(&app, &[]).await;
    // What has only just been written is never kept.
    let summary_when_settled = async || {
        for _ in 0..3 {
            tokio::time::sleep(std::time::Duration::from_millis(50)).await;
            client.call("rails_diff", json!({})).await;
        }
        client.call("rails_diff", json!({})).await["summary"].clone()
    };
    let summary = async || client.call("rails_diff", json!({})).await["summary"].clone();
    let unchanged = summary_when_settled().await;
    app.write(SHOPS_PENDING_MIGRATION, App::copy("examples/shop").read(SHOPS_PENDING_MIGRATION));
    assert_ne!(summary().await, unchanged);
    let changed = summary_when_settled().await;
    app.write(".gitignore", SHOPS_PENDING_MIGRATION);
    assert_eq!(summary().await, unchanged);
    app.write(".gitignore", "");
    assert_eq!(summary_when_settled().await, changed);
    app.shell("git add -A").exits(0);
    assert_eq!(summary_when_settled().await, changed);
    app.shell("git update-ref HEAD $(git commit-tree -p HEAD -m more $(git write-tree))").exits(0);
    assert_eq!(summary().await, unchanged);
}
