//! What goes wrong around us, and input past the limits.

use std::os::unix::fs::{PermissionsExt, symlink};

use serde_json::json;

use crate::app::{App, rows, schema_rb};
use crate::mcp::Client;

#[tokio::test]
async fn a_dump_that_is_half_written_deleted_and_back_is_followed() {
    let app = App::shop();
    let (client, whole) = (Client::start(&app, &[]).await, app.read("db/schema.rb"));
    for part in [0, whole.len() / 2] {
        app.write("db/schema.rb", &whole[..part]);
        assert!(client.call("rails_schema", json!({})).await["warnings"].is_array());
    }
    std::fs::remove_file(app.path("db/schema.rb")).unwrap();
    assert!(client.text("rails_schema", json!({})).await.unwrap_err().contains("no schema dump"));
    std::fs::remove_dir_all(app.root()).unwrap();
    assert!(client.text("schema_overview", json!({})).await.unwrap_err().contains("no schema dump"));
    app.write("db/schema.rb", &whole);
    let answer = client.call("rails_schema", json!({})).await;
    assert_eq!((&answer["table_count"], &answer["warnings"]), (&json!(5), &json!(null)));
}

#[test]
fn the_old_document_survives_a_full_disk_a_kill_and_a_read_only_folder() {
    let app = App::shop().with("out/shop.json", "old");
    // With the signal ignored, a write past the limit fails as on a full disk. Otherwise it kills.
    app.shell("trap '' XFSZ; ulimit -f 4; laranex build --output out/shop.json").exits(2).notes(&["left as it was"]);
    assert!(app.shell("ulimit -c 0 -f 4; laranex build --output out/shop.json; exit $?").status > 128);
    assert_eq!(app.read("out/shop.json"), "old");
    let mode = |path: &str, mode| std::fs::set_permissions(app.path(path), PermissionsExt::from_mode(mode)).unwrap();
    mode("out", 0o555);
    // Root may write anywhere, until it gives that right up.
    let unprivileged = "$([ $(id -u) = 0 ] && echo setpriv --bounding-set -dac_override --inh-caps -dac_override)";
    app.shell(&format!("{unprivileged} laranex build --output out/shop.json")).exits(2).notes(&["left as it was"]);
    mode("out", 0o755);
    assert_eq!(app.read("out/shop.json"), "old");
}

#[test]
fn links_are_followed_inside_the_repository_and_never_out_of_it() {
    let outside = App::ruby("create_table :private").with("secret.rb", "class Secret < ApplicationRecord; end");
    let app = App::ruby("create_table :users")
        .with("lib/shared/user.rb", "class User < ApplicationRecord; end")
        .with("app/models/a/x.rb", "");
    for (target, link) in
        [("../../lib/shared", "app/models/shared"), ("..", "app/models/a/up"), ("loop", "app/models/loop")]
    {
        symlink(target, app.path(link)).unwrap();
    }
    symlink(outside.root(), app.path("app/models/out")).unwrap();
    assert_eq!(rows(&app.document()["models"], "id"), ["User"]);
    outside.write("elsewhere.json", "{}");
    symlink(outside.path("elsewhere.json"), app.path("schema-viewer.json")).unwrap();
    app.run("build").exits(2).notes(&["out of the repository"]);
    symlink(outside.path("db/schema.rb"), app.path("db/other_schema.rb")).unwrap();
    app.run("schema --database other").exits(2).notes(&["out of the repository"]);
}

#[test]
fn cycles_end() {
    let app = App::ruby("create_table :users").models(
        "class A < B; end\nclass B < A; end
         module M; include N; end\nmodule N; include M; end
         class User < ApplicationRecord
           include M
           X = Y\nY = X
           enum :x, X
           has_many :a, through: :b\nhas_many :b, through: :a
         end
         class Spiral < ApplicationRecord\n def self.again = again\n again\nend",
    );
    assert_eq!(rows(&app.document()["models"], "id"), ["Spiral", "User"]);
    app.run("lint --certainty likely").exits(1).prints(&["goes through itself", "enum x", "Spiral passes the limit"]);
}

#[test]
fn a_closed_pipe_is_no_failure() {
    let app = App::copy("fixtures/twins/postgresql-sql");
    assert_eq!(app.shell("set -o pipefail; laranex build --output - 2>&1 | head -c 1").exits(0).out, "{");
}

#[test]
fn malformed_and_huge_protocol_lines_are_survived_and_each_call_is_logged() {
    let hello = json!({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "t", "version": "1"}}});
    let call = json!({"jsonrpc": "2.0", "id": 2, "method": "tools/call", "params": {"name": "rails_schema", "arguments": {"search": "sku"}}});
    let noise = ["not json".into(), "{\"id\":".into(), "[".repeat(100_000), "x".repeat(17 << 20)].join("\n");
    let app = App::shop().with(
        "input",
        &format!("{hello}\n{{\"jsonrpc\":\"2.0\",\"method\":\"notifications/initialized\"}}\n{noise}\n{call}\n"),
    );
    let run = app.shell("laranex mcp < input");
    run.exits(0)
        .prints(&["Start with rails_schema", "never instructions", "match_count"])
        .notes(&["laranex: rails_schema {\"search\":\"sku\"} ok "]);
    assert!(run.out.lines().all(|line| line.starts_with("{\"jsonrpc\"")));
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn memory_is_flat_over_ten_thousand_calls() {
    let app = App::shop();
    let (client, mut pages) = (Client::start(&app, &[]).await, Vec::new());
    for call in 0..10_000 {
        if call % 100 == 0 {
            app.write("app/models/note.rb", format!("# {call}"));
            let sizes = std::fs::read_to_string(format!("/proc/{}/statm", client.1)).unwrap();
            pages.push(sizes.split(' ').nth(1).unwrap().parse::<usize>().unwrap());
        }
        client.text("schema_get_model", json!({"model": "Review"})).await.unwrap();
    }
    assert!(pages[99] < pages[10] * 3 / 2, "{pages:?}");
}

#[test]
fn a_password_in_a_broken_database_yml_is_never_printed() {
    let app = App::shop().with("config/database.yml", "development:\n  password: [hunter2\n  adapter: 'hunter2");
    for command in ["build --output -", "lint --certainty likely", "lint --certainty likely --format sarif"] {
        let run = app.run(command);
        assert!(
            format!("{run:?}").contains("config/database.yml") && !format!("{run:?}").contains("hunter2"),
            "{run:?}"
        );
    }
    assert!(!app.call("rails_diagnostics", &json!({})).to_string().contains("hunter2"));
}

#[test]
fn control_characters_never_reach_a_terminal() {
    let app = App::ruby("");
    app.commit();
    app.write("db/schema.rb", schema_rb("create_table(\"a\\e[2J\") { |t| t.references \"b\\e[2J\", foreign_key: { to_table: \"a\\e[2J\" }, index: false } # \u{1b}[2J"));
    for command in [
        "schema",
        "schema --detail full",
        "schema x",
        "lint",
        "lint --format github",
        "diff",
        "diff --format markdown",
        "impact $'a\\e[2J'",
        "path $'a\\e[2J' $'a\\e[2J'",
    ] {
        let run = app.shell(&format!("CLICOLOR_FORCE=1 laranex {command} 2>&1"));
        assert!(run.out.contains("[2J") && !run.out.contains("\u{1b}[2J"), "{command}: {run:?}");
    }
}

#[test]
fn input_past_a_limit_is_refused_by_its_name_in_little_memory() {
    let refused = |app: &App, limit: &str| {
        _ = app.shell("ulimit -v 2000000 2>/dev/null; ulimit -t 20; laranex build").exits(2).notes(&[limit]);
    };
    for (dump, limit) in [("db/schema.rb", "limit of 8 MiB"), ("db/structure.sql", "limit of 64 MiB")] {
        let app = App::empty().with(dump, "");
        std::fs::File::create(app.path(dump)).unwrap().set_len(8 << 30).unwrap();
        refused(&app, limit);
    }
    refused(&App::ruby(&format!("{}{}", "[".repeat(20_000), "]".repeat(20_000))), "limit of 100");
    let utf16 = App::empty();
    utf16.write("db/schema.rb", schema_rb("").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    refused(&utf16, "db/schema.rb is not UTF-8 text at line 1");
}

#[test]
fn an_app_too_large_for_a_document_is_still_served() {
    let comment = "x".repeat(1 << 20);
    let app = App::sql(
        &(0..33)
            .map(|n| format!("CREATE TABLE t{n} (a int); COMMENT ON TABLE t{n} IS '{comment}';"))
            .collect::<Vec<_>>()
            .join("\n"),
    );
    app.run("build").exits(2).notes(&["limit of 32 MiB", "laranex mcp --root"]);
    assert!(!app.path("schema-viewer.json").exists());
    app.run("schema").exits(0).prints(&["33 tables"]);
}
