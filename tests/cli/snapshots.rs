//! The whole output of every renderer, every tool and every fixture's document.
//!
//! After a change that is meant, run `INSTA_UPDATE=always cargo test` and read the difference.

use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::app::App;

/// Compact JSON with each object of a list on a line of its own, so that a difference is short.
fn folded(json: &str) -> String {
    json.replace("},{", "},\n{").replace(":[{", ":[\n{")
}

/// A commit's id depends on the time.
fn without_commit_ids(text: &str) -> String {
    regex_lite::Regex::new(r"\([0-9a-f]{10}\)").unwrap().replace_all(text, "(COMMIT)").into()
}

fn without_version(text: &str) -> String {
    text.replace(env!("CARGO_PKG_VERSION"), "VERSION")
}

/// The library, with a change of most kinds since its last commit.
fn changed_library() -> App {
    let app = App::library();
    app.commit();
    for (old, new) in [
        ("2026_03_01_120000", "2026_04_01_090000"),
        ("[\"paper\", \"cloth\"]", "[\"paper\", \"board\"]"),
        ("\"title\", limit: 200", "\"title\", limit: 100"),
        ("    t.integer \"loans_count\", default: 0, null: false\n", "    t.text \"blurb\"\n"),
        ("    t.string \"fax\"\n", "    t.index [\"email\"], name: \"one_email\", unique: true\n"),
        ("create_table \"scraps\", id: false", "create_table \"drafts\""),
        ("\"shelves\", on_delete: :nullify", "\"shelves\""),
        ("l.state = 0 AND ", ""),
    ] {
        app.edit("db/schema.rb", old, new);
    }
    app.write("db/migrate/20260401090000_rework.rb", "class Rework < ActiveRecord::Migration[8.0]\nend\n");
    app
}

fn snapshot_commands(app: &App, commands: &[(&str, &str)]) {
    for (name, command) in commands {
        let run = without_version(&without_commit_ids(&app.run(command).to_string()));
        assert_snapshot!(*name, format!("$ laranex {command}\n{run}"));
    }
}

#[test]
fn each_fixtures_document() {
    let is_app = |entry: &walkdir::DirEntry| entry.path().join("db").is_dir();
    let fixtures = walkdir::WalkDir::new("fixtures").max_depth(2).into_iter().map(Result::unwrap).filter(is_app);
    let folders: Vec<String> = fixtures.map(|entry| entry.path().display().to_string()).collect();
    assert!(folders.len() > 10);
    for folder in folders.iter().map(String::as_str).chain(["examples/shop"]) {
        let document = App::copy(folder).document().to_string();
        assert_snapshot!(format!("document_of_{}", folder.replace(['/', '-'], "_")), folded(&document));
    }
}

#[test]
fn schema_path_and_impact_as_text() {
    snapshot_commands(
        &App::library(),
        &[
            ("schema_overview", "schema"),
            ("schema_tables", "schema Book people late_loans archive:old_loans"),
            ("schema_search", "schema --search loan"),
            ("schema_not_found", "schema boks"),
            ("model", "model Member"),
            ("path", "path Member subjects"),
            ("path_polymorphic", "path notes people"),
            ("impact_table", "impact books"),
            ("impact_column", "impact loans.state"),
        ],
    );
    snapshot_commands(&App::copy("fixtures/servers/postgresql"), &[("schema_of_sql", "schema --detail full")]);
}

#[test]
fn lint_in_every_format() {
    snapshot_commands(
        &App::library(),
        &[
            ("build_report", "build"),
            ("lint_text", "lint --severity info --certainty likely"),
            ("lint_json", "lint --format json"),
            ("lint_github", "lint --severity info --certainty likely --format github"),
            ("lint_sarif", "lint --format sarif"),
        ],
    );
}

#[test]
fn diff_in_every_format() {
    snapshot_commands(
        &changed_library(),
        &[("diff_text", "diff"), ("diff_markdown", "diff --format markdown"), ("diff_json", "diff --format json")],
    );
}

#[test]
fn export_in_every_format() {
    snapshot_commands(
        &App::library(),
        &[
            ("export_mermaid", "export --format mermaid"),
            ("export_mermaid_neighbourhood", "export --format mermaid --table loans"),
            ("export_dbml", "export --format dbml"),
            ("export_markdown", "export --format markdown"),
        ],
    );
    snapshot_commands(
        &App::copy("fixtures/awkward"),
        &[
            ("awkward_mermaid", "export --format mermaid"),
            ("awkward_dbml", "export --format dbml"),
            ("awkward_markdown", "export --format markdown"),
        ],
    );
}

fn calls_of_each_tool() -> Vec<(&'static str, Vec<Value>)> {
    let sections = [
        "columns",
        "indexes",
        "foreign_keys",
        "constraints",
        "models",
        "relationships",
        "links",
        "derived_links",
        "diagnostics",
    ];
    let schema = vec![
        json!({}),
        json!({"table": ["Book", "people", "notes", "late_loans", "ghosts"]}),
        json!({"search": "loan"}),
        json!({"database": "archive", "detail": "full"}),
        json!({"table": "boks"}),
    ];
    vec![
        ("rails_schema", schema),
        ("rails_model", vec![json!({"model": "Loan"}), json!({"model": "people"}), json!({"model": "Lone"})]),
        ("rails_join_path", vec![json!({"from": "Member", "to": "Book"}), json!({"from": "books", "to": "old_loans"})]),
        ("rails_impact", vec![json!({"table": "books"}), json!({"table": "Loan", "column": "state"})]),
        ("rails_diff", vec![json!({"base": "HEAD"})]),
        ("rails_diagnostics", vec![json!({}), json!({"table": "loans", "limit": 1})]),
        ("rails_status", vec![json!({})]),
        ("schema_overview", vec![json!({"limit": 3})]),
        ("schema_search", vec![json!({"query_text": "fine"})]),
        ("schema_get_table", sections.map(|section| json!({"table": "primary:books", "section": section})).into()),
        ("schema_get_model", vec![json!({"model": "Member"}), json!({"model": "Nobody"})]),
        ("schema_get_relationships", vec![json!({"table": "primary:loans"}), json!({"kind": "foreign_key"})]),
    ]
}

#[test]
fn each_tools_answers() {
    let (library, changed) = (App::library(), changed_library());
    for (tool, calls) in calls_of_each_tool() {
        let app = if tool == "rails_diff" { &changed } else { &library };
        let exchange = |arguments: &Value| match app.ask(tool, arguments) {
            Ok(answer) => format!("> {arguments}\n{}\n", folded(&answer)),
            Err(error) => format!("> {arguments}\nerror: {error}\n"),
        };
        let exchanges = calls.iter().map(exchange).collect::<Vec<_>>().join("\n");
        assert_snapshot!(format!("tool_{tool}"), without_version(&without_commit_ids(&exchanges)));
    }
}

#[test]
fn a_stored_comparisons_answers() {
    let app = App::library();
    app.run("build --compare primary=archive --compare-limit 3").exits(0);
    let mut stored = laranex::Schema::of_document(app.path("schema-viewer.json")).unwrap();
    let answers = ["comparisons", "differences"]
        .map(|section| folded(&stored.call("schema_compare", &json!({ "section": section })).unwrap()));
    assert_snapshot!("tool_schema_compare", answers.join("\n\n"));
}

#[tokio::test]
async fn the_list_of_tools() {
    let app = App::shop();
    let tools = crate::mcp::Client::start(&app, &[]).await.0.list_tools(None).await.unwrap().tools;
    assert_snapshot!("tools_list", folded(&json!(tools).to_string()));
}
