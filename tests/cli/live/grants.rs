//! `laranex connect`, and what a grant is good for.

use std::net::TcpListener;
use std::os::unix::fs::PermissionsExt;
use std::sync::atomic::Ordering;

use rmcp::model::SubscriptionFilter;
use serde_json::json;

use super::agent::{Agent, Person, Protocol, until};
use super::site::{Engine, Site, at_terminal};
use crate::app::{Run, rows, schema_rb};

const GRANTS: &str = "config/laranex/grants.toml";

async fn is_unknown(agent: &Agent, tool: &'static str) -> bool {
    agent
        .call(tool, json!({ "sql": "SELECT 1" }))
        .await
        .is_err_and(|error| error.contains(&format!("Unknown tool: {tool}")))
}

#[test]
fn a_grant_needs_yes_typed_at_a_terminal() {
    let site = Site::shop(Engine::Sqlite);
    site.app.write("yes", "yes\n");
    let piped = std::fs::File::open(site.app.path("yes")).unwrap();
    Run::of(site.command("connect --level read").stdin(piped)).exits(2).notes(&["at a terminal"]);
    at_terminal(site.command("connect --level read"), "y").exits(2).notes(&[
        "sqlite3:/",
        &site.database,
        "read: an agent may",
    ]);
    assert!(!site.path(GRANTS).exists());
    site.grant("read");
    assert_eq!(site.path(GRANTS).metadata().unwrap().permissions().mode() & 0o777, 0o600);
    site.run("connect nothing --level read").exits(2).notes(&["there are: primary"]);
    site.run("drift --url-env postgres://ann:CANARY@host/db").exits(2).never_says(&["CANARY"]);
}

#[tokio::test]
async fn each_level_adds_its_tools_at_the_next_call_and_is_announced() {
    let (site, person) = (Site::shop(Engine::Sqlite), Person::default());
    let agent = Agent::start(site.command("mcp"), person.clone(), Protocol::WithHandshake).await;
    let all = ["list_connections", "run_query", "explain_query", "propose_query"];
    for (changes, (level, tools)) in [("structure", 1), ("propose", 4), ("read", 3), ("off", 0)].into_iter().enumerate()
    {
        site.grant(level);
        for (position, tool) in all.into_iter().enumerate() {
            assert_eq!(is_unknown(&agent, tool).await, position >= tools, "{tool} at {level}");
        }
        assert_eq!(agent.live_tools().await, all[..tools]);
        let listed = serde_json::to_string(&agent.client.list_tools(None).await.unwrap()).unwrap();
        assert!(listed.contains("\"connection\"") == (tools > 0) && listed.len() < 10_240, "{level}: {}", listed.len());
        until("the change is announced", || person.tool_changes.load(Ordering::Relaxed) == changes + 1).await;
    }
    let off = agent.call("rails_schema", json!({ "connection": "primary" })).await;
    assert!(off.unwrap_err().starts_with("Unknown argument connection"));
}

#[tokio::test]
async fn a_client_without_a_handshake_hears_of_a_change_through_its_subscription() {
    let site = Site::shop(Engine::Sqlite);
    let agent = Agent::start(site.command("mcp"), Person::default(), Protocol::Stateless).await;
    let mut changes = agent.client.listen(SubscriptionFilter::builder().tools_list_changed().build()).await.unwrap();
    site.grant("read");
    assert_eq!(json!(changes.next().await.unwrap())["method"], "notifications/tools/list_changed");
}

#[tokio::test]
async fn the_settings_can_take_a_tool_away_and_cannot_add_one() {
    let site = Site::granted(Engine::Sqlite, "read");
    site.app.write(".laranex.yml", "tools: [explain_query, propose_query]");
    let agent = Agent::at(&site).await;
    assert_eq!(agent.live_tools().await, ["explain_query"]);
    assert!(is_unknown(&agent, "run_query").await && is_unknown(&agent, "propose_query").await);
}

#[tokio::test]
async fn a_grant_holds_for_one_app_and_one_target() {
    let (site, other) = (Site::granted(Engine::Sqlite, "read"), Site::shop(Engine::Sqlite));
    let mut elsewhere = other.command("mcp");
    elsewhere.env("XDG_CONFIG_HOME", site.path("config"));
    assert!(is_unknown(&Agent::start(elsewhere, Person::default(), Protocol::WithHandshake).await, "run_query").await);

    let others_file = other.app.path(&other.database);
    let mut redirected = site.command("mcp");
    redirected.env("DATABASE_URL", format!("sqlite3:{}", others_file.display()));
    let redirected = Agent::start(redirected, Person::default(), Protocol::WithHandshake).await;
    assert!(redirected.query("SELECT 1").await.unwrap_err().contains("no longer the one that was granted"));

    let agent = Agent::at(&site).await;
    agent.query("SELECT 1").await.unwrap();
    std::fs::remove_file(site.app.path(&site.database)).unwrap();
    std::os::unix::fs::symlink(others_file, site.app.path(&site.database)).unwrap();
    assert!(agent.query("SELECT 1").await.unwrap_err().contains("no longer the one that was granted"));
}

#[tokio::test]
async fn each_database_has_its_own_level() {
    let site = Site::shop(Engine::Sqlite);
    let entry = format!("{{ adapter: sqlite3, database: {} }}", site.database);
    site.app.write("config/database.yml", format!("development: {{ primary: {entry}, queue: {entry} }}"));
    site.grant("structure");
    at_terminal(site.command("connect queue --level read"), "yes").exits(0);
    let agent = Agent::at(&site).await;
    let listed = agent.call("list_connections", json!({})).await.unwrap();
    assert_eq!(rows(&listed["connections"], "name level"), ["primary structure", "queue read"]);
    assert_eq!(agent.query("SELECT 1").await.unwrap()["connection"], "queue");
    let refused = agent.call("run_query", json!({ "connection": "primary", "sql": "SELECT 1" })).await;
    assert_eq!(refused.unwrap_err(), "connection must be one that has the level read: queue");
}

#[tokio::test]
async fn a_grant_file_that_the_repository_could_hold_grants_nothing() {
    let site = Site::granted(Engine::Sqlite, "read");
    site.app.write(".config/laranex/grants.toml", std::fs::read(site.path(GRANTS)).unwrap());
    std::os::unix::fs::symlink(site.app.path(".config"), site.path("linked")).unwrap();
    for (variable, folder) in [
        ("XDG_CONFIG_HOME", site.app.path(".config")),
        ("XDG_CONFIG_HOME", site.path("linked")),
        ("HOME", site.app.root().into()),
    ] {
        let command = |arguments| {
            let mut command = site.command(arguments);
            command.env_remove("XDG_CONFIG_HOME").env(variable, &folder);
            command
        };
        let agent = Agent::start(command("mcp"), Person::default(), Protocol::WithHandshake).await;
        assert!(is_unknown(&agent, "run_query").await);
        assert_eq!(agent.log().matches("is inside the app or its repository").count(), 1);
        at_terminal(command("connect --level read"), "yes").exits(2).notes(&["is inside the app"]);
    }
}

#[tokio::test]
async fn a_damaged_grant_file_grants_nothing_and_is_not_overwritten() {
    let site = Site::granted(Engine::Sqlite, "read");
    let damaged = std::fs::read_to_string(site.path(GRANTS)).unwrap() + "level =";
    std::fs::write(site.path(GRANTS), &damaged).unwrap();
    assert!(is_unknown(&Agent::at(&site).await, "run_query").await);
    at_terminal(site.command("connect --level read"), "yes").exits(2).notes(&["grants.toml:6 is not valid"]);
    assert_eq!(std::fs::read_to_string(site.path(GRANTS)).unwrap(), damaged);
}

#[tokio::test]
async fn without_a_grant_no_socket_is_opened() {
    let (site, server) = (Site::empty(Engine::Sqlite), TcpListener::bind("127.0.0.1:0").unwrap());
    server.set_nonblocking(true).unwrap();
    let port = server.local_addr().unwrap().port();
    site.app.write("config/database.yml", format!("development: {{ url: 'postgres://127.0.0.1:{port}/shop' }}"));
    site.app.write("db/schema.rb", schema_rb("create_table :users"));
    let agent = Agent::at(&site).await;
    agent.call("rails_schema", json!({})).await.unwrap();
    for tool in ["rails_schema", "rails_diff", "list_connections", "run_query", "explain_query", "propose_query"] {
        assert!(agent.call(tool, json!({ "connection": "primary" })).await.unwrap_err().contains("Unknown"), "{tool}");
    }
    for command in ["build -o -", "schema", "lint", "connect --level read", "connect --level off"] {
        site.run(command);
    }
    assert!(server.accept().is_err());
    if cfg!(target_os = "linux") {
        let open = std::fs::read_dir(format!("/proc/{}/fd", agent.process)).unwrap();
        let mut open = open.filter_map(|descriptor| std::fs::read_link(descriptor.unwrap().path()).ok());
        assert!(!open.any(|target| target.to_string_lossy().starts_with("socket:")));
    }

    // The listener does notice a connection.
    let mut drift = site.command("drift").stderr(std::process::Stdio::null()).spawn().unwrap();
    until("drift connects", || server.accept().is_ok()).await;
    assert_eq!(drift.wait().unwrap().code(), Some(2));
}
