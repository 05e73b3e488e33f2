//! Logins, and what happens on a server when a call or the server itself ends.

use rmcp::model::{CallToolRequest, ClientRequest};
use rmcp::service::PeerRequestOptions;
use serde_json::json;

use super::agent::{Agent, Person, Protocol, request, until};
use super::queries::endless;
use super::site::{Engine, Site, at_terminal};
use crate::app::Run;

on_every_engine!(a_cancelled_query_is_stopped);
on_every_server!(
    a_password_logs_in_and_is_never_shown,
    a_server_that_is_down_is_an_error_without_its_address,
    a_server_that_dies_mid_query_is_an_error_and_the_next_call_works,
);

const PASSWORD: &str = "p@ss/CANARY";

/// The id on the server of the site's endless query, or 0.
fn endless_id(site: &Site) -> i64 {
    site.number(match site.engine {
        Engine::Postgresql => "SELECT coalesce(max(pid), 0) FROM pg_stat_activity \
                               WHERE datname = current_database() AND state = 'active' AND query LIKE 'FETCH%'",
        _ => "SELECT coalesce(max(id), 0) FROM information_schema.processlist WHERE db = database() AND info LIKE 'WITH%'",
    })
}

async fn a_cancelled_query_is_stopped(engine: Engine) {
    let site = Site::granted(engine, "read");
    let agent = Agent::at(&site).await;
    let call = ClientRequest::CallToolRequest(CallToolRequest::new(request("run_query", &json!({ "sql": endless() }))));
    let running = agent.client.send_request_with_option(call, PeerRequestOptions::no_options()).await.unwrap();
    until("it starts", || engine == Engine::Sqlite || endless_id(&site) != 0).await;
    running.cancel(None).await.unwrap();
    until("it ends", || agent.log().contains("It was cancelled")).await;
    until("the server stops it", || engine == Engine::Sqlite || endless_id(&site) == 0).await;
}

async fn a_password_logs_in_and_is_never_shown(engine: Engine) {
    let site = Site::shop(engine);
    let (user, socket) = (&site.database, engine.socket());
    let (accounts, url) = match engine {
        Engine::Postgresql => (
            format!("CREATE ROLE {user} LOGIN PASSWORD '{PASSWORD}'; GRANT SELECT ON users TO {user}"),
            format!("postgres://{user}:p%40ss%2FCANARY@/{user}?host={socket}"),
        ),
        _ => (
            format!(
                "CREATE USER {user}@localhost IDENTIFIED BY '{PASSWORD}'; GRANT SELECT ON users TO {user}@localhost"
            ),
            format!("mysql2://{user}:p%40ss%2FCANARY@localhost/{user}?socket={socket}"),
        ),
    };
    site.run_sql(&accounts);
    let with_url = |arguments, url: &str| {
        let mut command = site.command(arguments);
        command.env("SHOP_URL", url);
        command
    };
    at_terminal(with_url("connect --level read --url-env SHOP_URL", &url), "yes")
        .exits(0)
        .never_says(&["CANARY", "warning"]);
    assert!(!std::fs::read_to_string(site.path("config/laranex/grants.toml")).unwrap().contains("CANARY"));
    let agent = Agent::start(with_url("mcp", &url), Person::default(), Protocol::WithHandshake).await;
    assert_eq!(agent.query("SELECT * FROM users ORDER BY id").await.unwrap()["rows"][0][3], "[hidden]");
    assert!(!agent.query("SELECT * FROM orders").await.unwrap_err().contains(user));
    let listed = agent.call("list_connections", json!({})).await.unwrap();
    assert_eq!(listed, json!({ "connections": [{ "name": "primary", "level": "read", "adapter": engine.name() }] }));

    let wrong = url.replace("p%40", "wrong");
    let refused = Agent::start(with_url("mcp", &wrong), Person::default(), Protocol::WithHandshake).await;
    assert_eq!(refused.query("SELECT 1").await.unwrap_err(), "The database refused the login");
    assert!(!(agent.log() + &refused.log()).contains("CANARY"));
    Run::of(&mut with_url("drift --url-env SHOP_URL", &wrong))
        .exits(2)
        .notes(&["refused the login"])
        .never_says(&["CANARY"]);
}

async fn a_server_that_is_down_is_an_error_without_its_address(engine: Engine) {
    let site = Site::empty(engine);
    site.app.edit("config/database.yml", &engine.socket(), site.path("nothing").to_str().unwrap());
    at_terminal(site.command("connect --level read"), "yes").exits(0).notes(&["cannot be reached"]);
    assert_eq!(Agent::at(&site).await.query("SELECT 1").await.unwrap_err(), "The database cannot be reached");
    site.run("drift").exits(2).notes(&["cannot be reached"]);
}

async fn a_server_that_dies_mid_query_is_an_error_and_the_next_call_works(engine: Engine) {
    let site = Site::granted(engine, "read");
    let (agent, endless) = (Agent::at(&site).await, endless());
    let kill = async {
        until("it starts", || endless_id(&site) != 0).await;
        let id = endless_id(&site);
        site.run_sql(&if engine == Engine::Mysql {
            format!("KILL {id}")
        } else {
            format!("SELECT pg_terminate_backend({id})")
        });
    };
    let (answer, ()) = tokio::join!(agent.query(&endless), kill);
    assert_eq!(answer.unwrap_err(), "The connection to the database was lost");
    assert_eq!(agent.query("SELECT 1").await.unwrap()["rows"], json!([[1]]));
}

/// An operator's function is not looked at, so here only the second lock holds.
#[tokio::test]
#[ignore = "needs a server"]
async fn what_gets_past_the_check_neither_writes_nor_reads_a_file() {
    let site = Site::granted(Engine::Postgresql, "read");
    site.run_sql(
        "CREATE FUNCTION write(int) RETURNS int LANGUAGE sql SECURITY DEFINER AS 'SELECT touch()';
         CREATE OPERATOR ~~~ (RIGHTARG = int, FUNCTION = write);
         CREATE FUNCTION file(int) RETURNS text LANGUAGE sql AS 'SELECT pg_read_file(''PG_VERSION'')';
         CREATE OPERATOR ^^^ (RIGHTARG = int, FUNCTION = file);",
    );
    let agent = Agent::at(&site).await;
    assert!(agent.query("SELECT ~~~ 1").await.unwrap_err().contains("read-only transaction"));
    assert!(agent.query("SELECT ^^^ 1").await.unwrap_err().contains("permission denied"));
}

#[tokio::test]
#[ignore = "needs a server"]
async fn a_superuser_still_sees_every_row_and_every_constraint() {
    let site = Site::granted(Engine::Postgresql, "read");
    site.run_sql("ALTER TABLE orders ENABLE ROW LEVEL SECURITY");
    let agent = Agent::at(&site).await;
    assert_eq!(agent.query("SELECT count(*) FROM paid_orders, orders").await.unwrap()["rows"], json!([[6]]));
    let keys = "SELECT count(*) FROM information_schema.referential_constraints";
    assert_eq!(agent.query(keys).await.unwrap()["rows"], json!([[1]]));
}
