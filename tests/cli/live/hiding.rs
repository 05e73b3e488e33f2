//! Encrypted attributes, and what `hide:` names.

use serde_json::json;

use super::agent::Agent;
use super::site::{Engine, Site};
use crate::app::{schema_rb, text};

on_every_engine!(
    an_encrypted_attribute_is_hidden_in_its_own_table_as_soon_as_it_is_declared,
    what_hide_names_answers_as_if_it_did_not_exist,
    a_column_is_hidden_that_is_computed_from_one_with_an_odd_name,
);

async fn an_encrypted_attribute_is_hidden_in_its_own_table_as_soon_as_it_is_declared(engine: Engine) {
    let site = Site::granted(engine, "read");
    site.run_sql("ALTER TABLE orders ADD name text; UPDATE users SET name = 'CANARY-name'");
    let agent = Agent::at(&site).await;
    agent.query("SELECT count(name) FROM users").await.unwrap();
    site.app.write(
        "app/models/concerns/named.rb",
        "module Named\n extend ActiveSupport::Concern\n included { encrypts :name }\nend",
    );
    site.app.write(
        "app/models/member.rb",
        "class Member < ApplicationRecord\n self.table_name = 'users'\n include Named\nend",
    );
    assert!(agent.query("SELECT count(name) FROM users").await.unwrap_err().contains("name are hidden"));
    let answer = agent.query("SELECT * FROM users ORDER BY id").await.unwrap();
    assert_eq!(
        text(&answer["rows"][0]).split(',').take(5).collect::<Vec<_>>(),
        ["1", "ann@example.com", "[hidden]", "[hidden]", "[hidden]"]
    );
    agent.query("SELECT name FROM orders").await.unwrap();
}

async fn what_hide_names_answers_as_if_it_did_not_exist(engine: Engine) {
    let site = Site::granted(engine, "read");
    site.run_sql(
        "UPDATE orders SET note = 'CANARY-note'; CREATE VIEW remarks AS SELECT note AS x FROM orders;
         CREATE VIEW trail AS SELECT what FROM audit; INSERT INTO audit (what) VALUES ('CANARY-audit');",
    );
    site.app.write("db/schema.rb", schema_rb("create_table :users"));
    site.app.write(".laranex.yml", "hide: { tables: [audit], columns: [orders.note] }");
    let agent = Agent::at(&site).await;
    let columns = agent.query("SELECT * FROM orders").await.unwrap()["columns"].clone();
    assert_eq!(columns, json!(["id", "user_id", "status", "total", "placed_at"]));
    agent.query("SELECT orders.id FROM users, orders JOIN users u ON orders.user_id = u.id").await.unwrap();
    let of_nothing = agent.query("SELECT * FROM absent").await.unwrap_err();
    for sql in [
        "SELECT count(*) FROM audit",
        "SELECT note FROM orders",
        "SELECT o.note FROM orders o",
        "SELECT nil FROM orders",
    ] {
        assert_eq!(agent.query(sql).await.unwrap_err(), of_nothing, "{sql}");
    }
    let of_catalog: &[&str] = match engine {
        Engine::Postgresql => &[
            "SELECT relname FROM pg_class",
            "SELECT 16384::regclass",
            "SELECT pg_get_viewdef('trail')",
            "SELECT (NULL::orders).*",
            "SELECT (ARRAY[16384]::_regclass)::text",
            "SELECT (16384::oid).regtype",
            "SELECT to_json('{}'::_orders)",
            "SELECT to_json(orders E'(,,,,,)')",
            "SELECT to_json(_orders('{\"(,,,,,)\"}'))",
            "SELECT to_json(('{\"(,,,,,)\"}')._orders)",
            "SELECT to_json('(,,,,,)'::SETOF orders)",
            "SELECT to_json(record_in('(,,,,,)', (tableoid::int + 2)::oid, -1)) FROM orders",
            "SELECT to_json(JSON_QUERY('{}', '$' RETURNING audit))",
            "SELECT to_json(x) FROM json_to_record('{\"a\":{}}') x (a audit)",
            "SELECT * FROM ROWS FROM (json_to_record('{\"a\":{}}') AS (a orders))",
            "SELECT * FROM json_populate_record(CAST(NULL AS public.audit), '{}')",
        ],
        Engine::Mysql => &["SHOW TABLES", "SELECT table_name FROM information_schema.tables"],
        Engine::Sqlite => &[
            "SELECT name FROM sqlite_master",
            "SELECT * FROM pragma_table_info('orders')",
            "SELECT 1 IN sqlite_master",
        ],
    };
    for sql in ["SELECT * FROM remarks", "SELECT * FROM trail"].iter().chain(of_catalog) {
        assert!(agent.query(sql).await.is_err(), "{sql}");
    }
    for tool in ["rails_schema", "rails_diff"] {
        let detail = if tool == "rails_schema" {
            json!({ "connection": "primary", "detail": "full" })
        } else {
            json!({ "connection": "primary" })
        };
        let answer = agent.call(tool, detail).await.unwrap().to_string();
        assert!(answer.contains("placed_at") && !answer.contains("audit") && !answer.contains("\"note "), "{answer}");
    }
    site.app.write(".laranex.yml", "hide: { databases: [primary] }");
    assert_eq!(agent.live_tools().await, Vec::<String>::new());
}

async fn a_column_is_hidden_that_is_computed_from_one_with_an_odd_name(engine: Engine) {
    let site = Site::granted(engine, "read");
    let agent = Agent::at(&site).await;
    let (quote, charset) = if engine == Engine::Mysql { ("`", "SET NAMES utf8mb4;") } else { ("\"", "") };
    for (number, name) in ["tokén_secret", "my'token", "my\"token", "my`token", "my\\token"].into_iter().enumerate() {
        let name = format!("{quote}{}{quote}", name.replace(quote, &quote.repeat(2)));
        site.run_sql(&format!(
            "{charset} CREATE TABLE odd{number} (id int, {name} varchar(20),
               hint varchar(20) GENERATED ALWAYS AS (lower({name})) STORED, twice int GENERATED ALWAYS AS (id * 2) STORED);
             INSERT INTO odd{number} (id, {name}) VALUES (1, 'CANARY')"
        ));
        let answer = agent.query(&format!("SELECT * FROM odd{number}")).await.unwrap();
        assert_eq!(answer["rows"], json!([[1, "[hidden]", "[hidden]", 2]]), "{name}");
    }
}

#[tokio::test]
#[ignore = "needs a server"]
async fn a_column_is_hidden_that_an_heir_computes_from_a_hidden_one() {
    let site = Site::granted(Engine::Postgresql, "read");
    site.run_sql(
        "CREATE TABLE keys (id int, hint text GENERATED ALWAYS AS (id::text) STORED);
         CREATE TABLE own_keys (id int, token text, hint text GENERATED ALWAYS AS (lower(token)) STORED);
         CREATE TABLE newer_keys (token text) INHERITS (keys)",
    );
    // Before version 16 an heir may compute only a column that its parent does not, and since then only one that it does.
    if site.number("SHOW server_version_num") < 160_000 {
        site.run_sql("ALTER TABLE keys ALTER hint DROP EXPRESSION");
    }
    site.run_sql("ALTER TABLE own_keys INHERIT newer_keys; INSERT INTO own_keys (id, token) VALUES (1, 'CANARY')");
    assert_eq!(Agent::at(&site).await.query("SELECT * FROM keys").await.unwrap()["rows"], json!([[1, "[hidden]"]]));
}

#[tokio::test]
#[ignore = "needs a server"]
async fn a_function_may_not_read_a_table_with_an_odd_name() {
    let site = Site::granted(Engine::Postgresql, "read");
    let agent = Agent::at(&site).await;
    for (number, table) in ["old$keys", "keys€", r#""old""keys""#].into_iter().enumerate() {
        site.run_sql(&format!(
            "CREATE TABLE {table} AS SELECT 'CANARY' AS token;
             CREATE FUNCTION first{number}() RETURNS text STABLE LANGUAGE sql AS 'SELECT min(token) FROM {table}'"
        ));
        let refusal = agent.query(&format!("SELECT first{number}()")).await.unwrap_err();
        assert!(refusal.contains("The function first"), "{refusal}");
    }
}

#[tokio::test]
#[ignore = "needs a server"]
async fn a_partition_hides_what_its_table_hides() {
    let site = Site::granted(Engine::Postgresql, "read");
    site.run_sql(
        "CREATE TABLE events (id int, body text) PARTITION BY RANGE (id); CREATE TABLE rest PARTITION OF events DEFAULT;
         INSERT INTO events VALUES (1, 'CANARY')",
    );
    site.app.write("app/models/event.rb", "class Event < ApplicationRecord\n encrypts :body\nend");
    assert_eq!(Agent::at(&site).await.query("SELECT * FROM rest").await.unwrap()["rows"], json!([[1, "[hidden]"]]));
}

#[tokio::test]
#[ignore = "needs a server"]
async fn a_function_that_is_named_like_a_keyword_is_checked_too() {
    let site = Site::granted(Engine::Postgresql, "read");
    site.run_sql("CREATE FUNCTION join(int) RETURNS text STABLE LANGUAGE sql AS 'SELECT min(api_token) FROM users'");
    let refusal = Agent::at(&site).await.query("SELECT 1 FROM orders WHERE join(1) LIKE 'C%'").await.unwrap_err();
    assert!(refusal.contains("The function join"), "{refusal}");
}
