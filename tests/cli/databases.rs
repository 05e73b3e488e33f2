//! `database.yml` as Rails resolves it, and which migrations a dump lacks.

use serde_json::{Value, json};

use crate::app::{App, list, rows, schema_rb, table_ids, text};

fn configured(yaml: &str) -> App {
    App::ruby("create_table :users").with("config/database.yml", yaml)
}

fn messages(document: &Value, kind: &str) -> Vec<String> {
    let found = list(&document["diagnostics"]).iter().filter(|diagnostic| diagnostic["kind"] == kind);
    found.map(|diagnostic| text(&diagnostic["message"])).collect()
}

fn with_migrations(app: App, versions: &[u32]) -> App {
    versions.iter().fold(app, |app, version| app.with(&format!("db/migrate/{version}_step.rb"), ""))
}

#[test]
fn the_shared_block_is_merged_database_by_database() {
    let app = configured(
        "shared:\n  primary: { adapter: postgresql }\n  animals: { adapter: mysql2, schema_dump: zoo.rb }
development:\n  primary: { database: a }\n  animals: { database: b }",
    );
    let document = app.with("db/zoo.rb", &schema_rb("create_table :dogs")).document();
    assert_eq!(
        rows(&document["connections"], "name driver extensions/rails/dump"),
        ["animals mysql db/zoo.rb", "primary postgresql db/schema.rb"]
    );
}

#[test]
fn an_environment_may_be_just_a_url() {
    assert_eq!(configured("development: mysql2://localhost/a").document()["connections"][0]["driver"], "mysql");
}

#[test]
fn schema_dump_is_in_the_db_folder_unless_it_says_so_itself() {
    for (written, path) in
        [("db/zoo.rb", "db/zoo.rb"), ("more/zoo.rb", "db/more/zoo.rb"), ("db/x/zoo.rb", "db/db/x/zoo.rb")]
    {
        let app =
            configured(&format!("development:\n  primary: {{}}\n  animals: {{ url: x, schema_dump: {written} }}"));
        let document = app.with(path, &schema_rb("create_table :dogs")).document();
        assert_eq!(table_ids(&document), ["animals:dogs", "primary:users"], "{written}");
    }
}

#[test]
fn only_a_database_that_rails_dumps_lacks_a_dump() {
    let app = configured(
        "development:\n  primary: { url: 'postgres://host/a' }\n  follower: { url: 'postgres://host/a?replica=true' }
  legacy: { database: b, database_tasks: false }\n  undumped: { database: c, schema_dump: false }
  by_url: { url: 'postgres://host/d?database_tasks=false' }\n  archive: { url: 'postgres://host/e?replica=false' }",
    );
    let document = app.document();
    assert_eq!(rows(&document["connections"], "name"), ["archive", "by_url", "legacy", "primary", "undumped"]);
    assert_eq!(messages(&document, "missing_dump"), ["The database archive has no dump, so its tables are not known."]);
}

#[test]
fn a_name_that_begins_like_replica_is_a_database() {
    let app = App::ruby("create_table :users")
        .with("db/replication_schema.rb", &schema_rb("create_table :slots"))
        .with("db/primary_replica_schema.rb", &schema_rb("create_table :users"));
    assert_eq!(table_ids(&app.document()), ["primary:users", "replication:slots"]);
}

#[test]
fn a_database_without_migrations_paths_runs_the_apps_migrations() {
    let app = configured(
        "development:\n  primary: { database: a }\n  shard: { database: b }
  logs: { database: c, migrations_paths: 'packs/*/migrate' }",
    );
    let app = with_migrations(app, &[1])
        .with("packs/one/migrate/2_log.rb", "")
        .with("db/shard_schema.rb", &schema_rb(""))
        .with("db/logs_schema.rb", &schema_rb(""))
        .with("db/queue_schema.rb", &schema_rb(""));
    assert_eq!(
        rows(&app.document()["connections"], "name extensions/rails/migrations"),
        ["logs packs/one/migrate/2_log.rb", "primary db/migrate/1_step.rb", "queue", "shard db/migrate/1_step.rb"]
    );
}

#[test]
fn a_migration_that_the_list_of_versions_lacks_is_pending() {
    for (dump, text) in [
        (
            "db/structure.sql",
            "CREATE TABLE a (b int);\nINSERT INTO schema_migrations (version) VALUES\n('30'),\n('10');",
        ),
        ("db/structure.sql", "CREATE TABLE a (b int);\nCOPY schema_migrations (version) FROM stdin;\n10\n30\n\\.\n"),
        ("db/schema.rb", "ActiveRecord::Schema[8.2].define do\nend\n__END__\n30\n10\n"),
    ] {
        let app = with_migrations(App::on("postgresql").with(dump, text), &[10, 20, 30, 40]);
        let lacks = "A database loaded from the dump lacks what it does.";
        assert_eq!(
            messages(&app.document(), "stale_dump"),
            [
                format!("The migration 20_step.rb is not listed as run in {dump}. {lacks}"),
                format!("The migration 40_step.rb is newer than {dump}. {lacks}"),
            ]
        );
        let warning = &app.call("rails_schema", &json!({}))["warnings"][0]["message"];
        assert_eq!(warning, "The dump lacks 2 migrations: 20_step.rb, 40_step.rb");
    }
}

#[test]
fn the_version_of_define_stands_for_all_before_it() {
    let app = App::on("postgresql").with("db/schema.rb", "ActiveRecord::Schema[8.1].define(version: 30) do\nend\n");
    let stale = messages(&with_migrations(app, &[10, 20, 30, 40]).document(), "stale_dump");
    assert!(matches!(&stale[..], [only] if only.contains("40_step.rb")), "{stale:?}");
}

#[test]
fn a_conflict_in_the_list_of_versions_makes_none_of_them_skipped() {
    let dump = "ActiveRecord::Schema[8.2].define do\nend\n__END__\n30\n<<<<<<< ours\n20\n=======\n10\n>>>>>>> theirs\n";
    let app = with_migrations(App::on("postgresql").with("db/schema.rb", dump), &[10, 20, 30]);
    app.run("schema").prints(&["merge conflict"]).never_says(&["_step.rb"]);
}
