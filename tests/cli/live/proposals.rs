//! `propose_query`.

use std::time::Duration;

use rmcp::model::{CallToolRequestParams, CallToolResponse};
use serde_json::{Value, json};

use super::agent::{Agent, Person, Protocol, request};
use super::site::{Engine, Site};
use crate::app::text;

on_every_engine!(
    an_approved_statement_runs_once,
    a_change_of_the_schema_is_said_to_belong_in_a_migration,
    the_person_is_not_asked_about_what_would_be_refused,
    everyday_changes_of_a_table_with_hidden_columns_run,
    a_failure_quotes_no_value,
);

const PROTOCOLS: [Protocol; 2] = [Protocol::WithHandshake, Protocol::Stateless];
const INSERT: &str = "INSERT INTO audit (what) VALUES ('x')";

fn yes() -> Value {
    json!({ "action": "accept", "content": { "approve": true } })
}

fn who_answers(answer: Value) -> Person {
    Person { answer: Some(answer), ..Person::default() }
}

fn inserted(site: &Site) -> i64 {
    site.number("SELECT count(*) FROM audit")
}

async fn propose(agent: &Agent, sql: &str) -> Result<Value, String> {
    agent.call("propose_query", json!({ "sql": sql, "reason": "To keep\na record" })).await
}

async fn an_approved_statement_runs_once(engine: Engine) {
    let site = Site::granted(engine, "propose");
    for (before, protocol) in (0..).zip(PROTOCOLS) {
        let person = who_answers(yes());
        let agent = Agent::start(site.command("mcp"), person.clone(), protocol).await;
        let answer = propose(&agent, &format!("/* harmless */ {INSERT};")).await.unwrap();
        assert_eq!(answer, json!({ "ran": true, "connection": "primary", "sql": INSERT, "rows_affected": 1 }));
        assert_eq!(inserted(&site), before + 1);
        let [question] = &person.questions.lock().unwrap().clone()[..] else { panic!("one question") };
        let message = text(&question["message"]);
        assert!(
            message.contains("primary") && message.contains("To keep a record") && message.ends_with(INSERT),
            "{message}"
        );
        assert_eq!(question["requestedSchema"]["required"], json!(["approve"]));
        assert!(agent.log().contains("approved and ran 1 rows"));
    }
}

async fn a_change_of_the_schema_is_said_to_belong_in_a_migration(engine: Engine) {
    let (site, person) = (Site::granted(engine, "propose"), who_answers(yes()));
    let agent = Agent::start(site.command("mcp"), person.clone(), Protocol::WithHandshake).await;
    let how = if engine == Engine::Postgresql { "CONCURRENTLY" } else { "" };
    for sql in [&format!("CREATE INDEX {how} by_time ON users (created_at)"), "ALTER TABLE users ADD age int"] {
        let answer = propose(&agent, sql).await.unwrap();
        assert!(answer["ran"] == true && text(&answer["note"]).contains("belongs in a migration"), "{answer}");
    }
    assert!(text(&person.questions.lock().unwrap()[0]["message"]).contains("belongs in a migration"));
    assert_eq!(propose(&agent, "UPDATE users SET age = 1, name = 'a' WHERE id > 1").await.unwrap()["rows_affected"], 2);
}

fn ways_to_a_hidden_value(engine: Engine) -> &'static [&'static str] {
    match engine {
        Engine::Postgresql => &[
            "UPDATE users SET name = users::text",
            "UPDATE orders SET note = u::text FROM users u",
            "WITH gone AS (DELETE FROM users RETURNING *) INSERT INTO audit (what) SELECT gone::text FROM gone",
            "INSERT INTO audit (what) SELECT digest_of(1)",
            "CREATE TABLE copy AS TABLE users",
            "WITH c AS (UPDATE users SET name = name RETURNING old::text AS x) INSERT INTO audit (what) SELECT x FROM c",
            "WITH c AS (UPDATE users SET name = name RETURNING new.*) INSERT INTO audit (what) SELECT c::text FROM c",
            "WITH c AS (DELETE FROM users RETURNING WITH (OLD AS o) o::text AS x) INSERT INTO audit (what) SELECT x FROM c",
            "MERGE INTO audit USING (users u CROSS JOIN orders) ON false WHEN NOT MATCHED THEN INSERT (what) VALUES (u::text)",
            "MERGE INTO audit USING (logins CROSS JOIN orders) ON false WHEN NOT MATCHED THEN INSERT (what) VALUES (pw)",
            "WITH c AS (INSERT INTO users AS u (email, created_at) SELECT 'ann@example.com' AS u, now() ORDER BY 1 \
             ON CONFLICT (email) DO UPDATE SET name = 'Ann' RETURNING 1, u) INSERT INTO audit (what) SELECT c::text FROM c",
            "ALTER TABLE users ALTER name TYPE text USING users::text",
            "ALTER TABLE users ALTER name TYPE text USING users.to_json",
            "CREATE RULE copy AS ON UPDATE TO users DO INSERT INTO audit (what) VALUES (old::text)",
        ],
        Engine::Mysql => &[
            "UPDATE IGNORE logins SET email = pw",
            "CREATE TABLE copy AS SELECT digest_of(1) AS x",
            "DELETE FROM audit USING (logins, audit) WHERE pw LIKE 'C%'",
        ],
        Engine::Sqlite => &[
            "UPDATE OR IGNORE 'users' SET name = api_token",
            "UPDATE users SET name = users.'api_token'",
            "ALTER TABLE settings RENAME COLUMN 'api_key' TO plain",
        ],
    }
}

async fn everyday_changes_of_a_table_with_hidden_columns_run(engine: Engine) {
    let site = Site::granted(engine, "propose");
    let agent = Agent::start(site.command("mcp"), who_answers(yes()), Protocol::WithHandshake).await;
    let of_postgresql = [
        "ALTER TABLE ONLY public.users ADD CHECK (users.name <> '')",
        "UPDATE users SET name = 'A' WHERE users.id = 1 RETURNING id",
        "COMMENT ON TABLE users IS 'People'",
        "ANALYZE users",
    ];
    for sql in [
        "CREATE TABLE notes (id int, user_id bigint, FOREIGN KEY (user_id) REFERENCES users (id))",
        "INSERT INTO notes (user_id) SELECT users.id FROM users",
        "DELETE FROM notes WHERE user_id IN (SELECT id FROM users)",
        "ALTER TABLE users RENAME COLUMN settings TO options",
        "DROP VIEW logins",
    ]
    .iter()
    .chain(of_postgresql.iter().filter(|_| engine == Engine::Postgresql))
    {
        assert_eq!(propose(&agent, sql).await.map(|answer| answer["ran"].clone()), Ok(json!(true)), "{sql}");
    }
}

async fn the_person_is_not_asked_about_what_would_be_refused(engine: Engine) {
    let (site, person) = (Site::granted(engine, "propose"), who_answers(yes()));
    let agent = Agent::start(site.command("mcp"), person.clone(), Protocol::WithHandshake).await;
    site.load("more");
    for sql in [
        "DELETE FROM audit WHERE what = 'a\u{202e}b'",
        "DELETE FROM audit WHERE what = 'a\u{200b}'",
        "DELETE FROM audit WHERE what = 'a\u{e0041}'",
        "DELETE FROM audit WHERE what = 'a\r'",
        "DELETE FROM audit; DELETE FROM orders",
        "GRANT ALL ON users TO someone",
        "UPDATE users SET name = password_digest",
        "DELETE FROM users WHERE api_token LIKE 'C%'",
        "CREATE TABLE copy AS SELECT * FROM users",
        "INSERT INTO audit (what) SELECT pw FROM logins",
    ]
    .iter()
    .chain(ways_to_a_hidden_value(engine))
    {
        assert!(propose(&agent, sql).await.is_err(), "{sql}");
    }
    let reason = agent.call("propose_query", json!({ "sql": INSERT, "reason": "a\u{2066}" })).await;
    assert!(reason.unwrap_err().contains("invisible"));
    assert_eq!(person.questions.lock().unwrap().len(), 0);
}

async fn a_failure_quotes_no_value(engine: Engine) {
    let site = Site::granted(engine, "propose");
    site.run_sql(
        "CREATE UNIQUE INDEX once ON users (name, password_digest); UPDATE users SET password_digest = 'CANARY'",
    );
    let agent = Agent::start(site.command("mcp"), who_answers(yes()), Protocol::WithHandshake).await;
    assert!(propose(&agent, "UPDATE users SET name = 'same'").await.unwrap_err().contains("answered with the error"));
    assert!(!agent.log().contains("CANARY"));
}

#[tokio::test]
async fn nothing_runs_without_the_persons_own_yes() {
    let site = Site::granted(Engine::Sqlite, "propose");
    for protocol in PROTOCOLS {
        for answer in [
            json!({ "action": "decline" }),
            json!({ "action": "cancel", "content": { "approve": true } }),
            json!({ "action": "accept" }),
            json!({ "action": "accept", "content": {} }),
            json!({ "action": "accept", "content": { "approve": false } }),
            json!({ "action": "accept", "content": { "approve": "true" } }),
        ] {
            let agent = Agent::start(site.command("mcp"), who_answers(answer), protocol).await;
            assert_eq!(
                propose(&agent, INSERT).await.unwrap()["note"],
                "The person did not approve it, so nothing ran."
            );
        }
        let handed_back =
            propose(&Agent::start(site.command("mcp"), Person::default(), protocol).await, INSERT).await.unwrap();
        assert_eq!((&handed_back["ran"], &handed_back["sql"]), (&json!(false), &json!(INSERT)));
    }
    assert_eq!(inserted(&site), 0);
}

#[tokio::test]
async fn a_late_approval_runs_nothing() {
    let site = Site::granted(Engine::Sqlite, "propose");
    site.app.write(".laranex.yml", "connections: { approval_seconds: 1 }");
    let delay = Duration::from_millis(1_300);
    for protocol in PROTOCOLS {
        let agent = Agent::start(site.command("mcp"), Person { delay, ..who_answers(yes()) }, protocol).await;
        assert_eq!(propose(&agent, INSERT).await.unwrap()["note"], "No approval came in time, so nothing ran.");
        tokio::time::sleep(delay / 2).await;
    }
    assert_eq!(inserted(&site), 0);
}

/// The second call of a client that was asked about `asked`, with a yes for `sent`.
async fn approval(agent: &Agent, asked: &str, sent: &str) -> CallToolRequestParams {
    let call = |sql| request("propose_query", &json!({ "sql": sql, "reason": "r" }));
    let CallToolResponse::InputRequired(question) = agent.client.call_tool_once(call(asked)).await.unwrap() else {
        panic!("no question")
    };
    let mut second = call(sent);
    (second.request_state, second.input_responses) = (question.request_state, Some([("approve".into(), yes())].into()));
    second
}

#[tokio::test]
async fn an_approval_is_good_once_for_its_own_statement_while_the_grant_holds() {
    let site = Site::granted(Engine::Sqlite, "propose");
    let agent = Agent::start(site.command("mcp"), who_answers(yes()), Protocol::Stateless).await;
    let send = async |call: &CallToolRequestParams| {
        let _ = agent.client.call_tool_once(call.clone()).await;
        inserted(&site)
    };
    let mut approved = approval(&agent, INSERT, INSERT).await;
    assert_eq!([send(&approved).await, send(&approved).await], [1, 1]);
    for made_up in [Some("00".repeat(16)), None] {
        approved.request_state = made_up;
        assert_eq!(send(&approved).await, 1);
    }
    assert_eq!(send(&approval(&agent, "DELETE FROM audit WHERE id < 0", INSERT).await).await, 1);
    let before_the_end = approval(&agent, INSERT, INSERT).await;
    site.grant("read");
    assert_eq!(send(&before_the_end).await, 1);
}
