//! `laranex drift`, and the live structure.

use serde_json::json;

use super::agent::Agent;
use super::site::{Engine, Site};
use crate::app::{rows, schema_rb, text};

on_every_engine!(
    what_a_server_fills_in_for_a_schema_rb_is_no_drift,
    a_database_does_not_drift_from_what_its_own_tool_dumps,
    a_database_is_held_against_its_dump_and_its_migrations,
    the_live_structure_comes_with_the_models
);

async fn a_database_does_not_drift_from_what_its_own_tool_dumps(engine: Engine) {
    let (site, server) = (Site::empty(engine), if engine == Engine::Mysql { "mariadb".into() } else { engine.name() });
    let read = |path: &str| std::fs::read_to_string(format!("fixtures/servers/{server}/{path}")).unwrap();
    site.run_sql(&read("source.sql"));
    site.app.write("db/structure.sql", read("db/structure.sql"));
    assert_eq!(site.run("drift --format json").json()["changes"], json!([]));
    site.grant("structure");
    let drift = Agent::at(&site).await.call("rails_diff", json!({ "connection": "primary" })).await.unwrap();
    assert_eq!(drift["summary"], "No drift.");
}

async fn a_database_is_held_against_its_dump_and_its_migrations(engine: Engine) {
    let site = Site::empty(engine);
    let dump = "CREATE TABLE users (id bigint NOT NULL, name text, age int);\nCREATE INDEX by_age ON users (age);
                CREATE TABLE schema_migrations (version varchar(255) NOT NULL);
                INSERT INTO schema_migrations (version) VALUES ('1'), ('2');";
    site.run_sql(dump);
    site.app.write("db/structure.sql", dump);
    site.app.write("db/migrate/2_add_age.rb", "");
    site.run("drift").exits(0).prints(&["No drift."]);

    let index = if engine == Engine::Mysql { "by_age ON users" } else { "by_age" };
    site.run_sql(&format!(
        "DROP INDEX {index}; ALTER TABLE users ADD fax text; INSERT INTO schema_migrations VALUES ('9')"
    ));
    site.app.write("db/migrate/3_add_more.rb", "");
    let drift = site.run("drift --format json").exits(1).json();
    assert_eq!(rows(&drift["changes"], "action object name"), ["added column users.fax", "removed index users.by_age"]);
    assert_eq!(
        (&drift["applied_and_missing"], &drift["not_applied"]),
        (&json!(["9"]), &json!(["db/migrate/3_add_more.rb"]))
    );
    let summary = "Drift: 2 differences, 1 migration applied and missing, 1 migration not applied.";
    site.run("drift").exits(1).prints(&["+ column users.fax", "3_add_more.rb", summary]);
    site.run("drift --format markdown").exits(1).prints(&["`users.fax`", "`9`", summary]);
    site.grant("structure");
    assert_eq!(Agent::at(&site).await.call("rails_diff", json!({ "connection": "primary" })).await.unwrap(), drift);

    site.app.write(".laranex.yml", "diff: { accept: ['users.*', '9', '3'] }");
    site.run("drift").exits(0);
    site.app.write("db/structure.sql", "CREATE TABLE users (");
    site.run("drift").exits(2).prints(&["damaged"]);
}

async fn the_live_structure_comes_with_the_models(engine: Engine) {
    let site = Site::granted(engine, "structure");
    site.app.write("app/models/user.rb", "class User < ApplicationRecord\n has_many :orders\nend");
    let answer =
        Agent::at(&site).await.call("rails_schema", json!({ "connection": "primary", "table": "User" })).await.unwrap();
    assert_eq!(text(&answer["source"]), "the database primary");
    assert!(answer.get("warnings").is_none_or(|warnings| *warnings == json!([])), "{answer}");
    assert!(answer.to_string().contains("password_digest") && answer.to_string().contains("has_many"), "{answer}");
}

async fn what_a_server_fills_in_for_a_schema_rb_is_no_drift(engine: Engine) {
    let site = Site::empty(engine);
    let (options, sql_options) =
        if engine == Engine::Mysql { (", charset: 'utf8mb4'", "CHARSET utf8mb4") } else { ("", "") };
    site.run_sql(&format!(
        "CREATE TABLE users (name text) {sql_options}; CREATE TABLE schema_migrations (version varchar(255));
         INSERT INTO schema_migrations VALUES ('20260101000000')"
    ));
    site.app
        .write("db/schema.rb", schema_rb(&format!("create_table(:users, id: false{options}) {{ |t| t.text :name }}")));
    site.run("drift").exits(0).prints(&["No drift."]);
}

#[tokio::test]
#[ignore = "needs a server"]
async fn a_functions_labels_are_in_the_order_of_pg_dump() {
    let site = Site::empty(Engine::Postgresql);
    let dump =
        "CREATE FUNCTION public.one() RETURNS integer LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE AS $$SELECT 1$$;";
    site.run_sql(dump);
    site.app.write("db/structure.sql", dump);
    site.run("drift").exits(0);
    site.run_sql("ALTER FUNCTION one() STABLE");
    site.run("drift").exits(1).prints(&["~ function one"]);
}
