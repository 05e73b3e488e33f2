//! `laranex setup`.

use crate::app::{App, schema_rb, text};

#[test]
fn each_client_gets_a_configuration_that_answers() {
    let app = App::shop();
    let root = app.root().canonicalize().unwrap();
    for (client, file) in [
        ("claude", ".mcp.json"),
        ("codex", ".codex/config.toml"),
        ("cursor", ".cursor/mcp.json"),
        ("vscode", ".vscode/mcp.json"),
    ] {
        app.shell(&format!("laranex setup {client}")).exits(0).notes(&["answered with 15 tools"]);
        assert!(!app.path(file).exists());
        app.shell(&format!("laranex setup {client} --write")).exits(0);
        assert!(app.read(file).contains("laranex") && !app.read(file).contains(root.to_str().unwrap()));
    }
    app.shell("HOME=$PWD laranex setup claude-desktop")
        .exits(0)
        .prints(&[&format!("\"{}\"", root.display())])
        .notes(&["answered"]);
}

#[test]
fn writing_keeps_all_else_in_the_file() {
    let app = App::shop()
        .with(
            ".vscode/mcp.json",
            "{\n  // ours\n  \"servers\": { \"other\": { \"command\": \"x\" }, \"laranex\": { \"env\": {} } },\n}\n",
        )
        .with(".codex/config.toml", "# ours\nmodel = \"m\"\n\n[mcp_servers.other]\ncommand = \"x\"\n")
        .with(".mcp.json", "{ broken");
    for (client, file) in [("vscode", ".vscode/mcp.json"), ("codex", ".codex/config.toml")] {
        app.shell(&format!("laranex setup {client} --write && laranex setup {client} --write")).exits(0);
        let text = app.read(file);
        assert!(text.contains("ours") && text.contains("other") && text.matches("\"mcp\"").count() == 1, "{text}");
    }
    app.shell("laranex setup claude --write").exits(2).notes(&["left as it was"]);
    assert_eq!(app.read(".mcp.json"), "{ broken");
}

#[test]
fn comments_inside_our_own_toml_entry_are_kept() {
    let before = "[mcp_servers.laranex]\n# why\ncommand = \"/gone/laranex\" # pinned\n# about\nargs = [\n  \"mcp\", # serve\n]\n";
    let app = App::shop().with(".codex/config.toml", before);
    app.shell("laranex setup codex --write").exits(0).notes(&["Its command was `/gone/laranex`"]);
    assert_eq!(app.read(".codex/config.toml"), before.replace("/gone/", ""));
}

#[test]
fn a_byte_order_mark_and_windows_line_ends_are_kept() {
    let app = App::shop().with(".codex/config.toml", "\u{feff}# ours\r\nmodel = \"m\"\r\n");
    app.shell("laranex setup codex --write").exits(0);
    assert_eq!(
        app.read(".codex/config.toml"),
        "\u{feff}# ours\r\nmodel = \"m\"\r\n\r\n[mcp_servers.laranex]\r\ncommand = \"laranex\"\r\nargs = [\"mcp\"]\r\n"
    );
}

/// The words that start the server after `setup --write`, given those that did before.
fn rewritten(app: &App, client: &str, file: &str, before: &str) -> String {
    let (command, arguments) = before.split_once(' ').unwrap();
    let arguments = serde_json::json!(arguments.split(' ').collect::<Vec<_>>());
    let entry = format!("{{ \"command\": \"{command}\", /* mine */ \"args\": {arguments} }}");
    app.write(file, format!("{{ \"mcpServers\": {{ \"laranex\": {entry} }} }}"));
    app.shell(&format!("PATH=$PWD/bin:$PATH GEM_HOME=gems HOME=$PWD laranex setup {client} --write"))
        .notes(&["Wrote it"]);
    assert!(app.read(file).contains("/* mine */"));
    let written: serde_json::Value = serde_json::from_str(&app.read(file).replace("/* mine */", "")).unwrap();
    let entry = &written["mcpServers"]["laranex"];
    format!("{} {}", text(&entry["command"]), text(&entry["args"]).replace(',', " "))
}

#[test]
fn the_arguments_that_a_user_added_are_kept() {
    let app = App::shop();
    let cursor = |before| rewritten(&app, "cursor", ".cursor/mcp.json", before);
    assert_eq!(cursor("laranex mcp --compare a=b"), "laranex mcp --compare a=b --root ${workspaceFolder}");
    assert_eq!(cursor("laranex mcp --root=api"), "laranex mcp --root=api");
    assert_eq!(cursor("laranex mcp --snapshot s.json"), "laranex mcp --snapshot s.json");
    assert_eq!(cursor("laranex --root api"), "laranex mcp --root api");
}

#[test]
fn a_users_own_launcher_is_kept() {
    let words = "mise exec -- laranex mcp";
    assert_eq!(rewritten(&App::shop(), "claude", ".mcp.json", words), words);
}

/// Its `bundle` fails, as the real one does, without the folder of gems or the Gemfile.
fn with_bundler(app: App, folder: &str) -> App {
    let bundle = "#!/bin/sh\n[ -n \"$GEM_HOME\" ] && [ -e \"${BUNDLE_GEMFILE:-Gemfile}\" ] || { echo no bundle >&2; exit 1; }\nshift; exec \"$@\"\n";
    let app = app.with("bin/bundle", bundle).with(&format!("{folder}/Gemfile"), "");
    app.shell("chmod +x bin/bundle").exits(0);
    app.with(&format!("{folder}/Gemfile.lock"), "GEM\n  specs:\n    laranex (0.1.0)\n")
}

#[test]
fn bundler_finds_an_app_in_a_subfolder_from_every_client() {
    let app = with_bundler(App::empty().with("api/db/schema.rb", &schema_rb("create_table :users")), "api");
    app.shell("git init -q").exits(0);
    for (client, file, gemfile) in [
        ("claude", ".mcp.json", "\"api/Gemfile\""),
        ("codex", ".codex/config.toml", "\"api/Gemfile\""),
        ("cursor", ".cursor/mcp.json", "\"${workspaceFolder}/api/Gemfile\""),
    ] {
        let setup = format!("PATH=$PWD/bin:$PATH GEM_HOME=gems laranex setup {client} --root api --write");
        app.shell(&format!("{setup} && {setup}")).exits(0).notes(&["sees 1 table"]);
        assert_eq!(app.read(file).matches(gemfile).count(), 1, "{}", app.read(file));
    }
    assert_eq!(app.read(".codex/config.toml").matches("\"GEM_HOME\"").count(), 1);
}

#[test]
fn nothing_is_written_for_a_server_that_does_not_start() {
    let app = with_bundler(App::shop(), ".");
    let run = app.shell("PATH=$PWD/bin:$PATH GEM_HOME= laranex setup codex --write");
    run.exits(2).notes(&["nothing was written", "no bundle"]);
    assert!(!app.path(".codex").exists());
}

#[test]
fn the_skill_is_offered_and_never_replaces_the_teams_own() {
    let (app, file) = (App::shop(), ".claude/skills/rails-schema/SKILL.md");
    app.shell("laranex setup claude").exits(0).notes(&["--skill"]);
    app.shell("laranex setup claude --skill").exits(0);
    assert!(app.read(file).contains("rails_impact"));
    app.write(file, "ours");
    app.shell("laranex setup claude --skill").exits(0).notes(&["left as it is"]);
    assert_eq!(app.read(file), "ours");
}

#[test]
fn a_bundled_gem_is_started_through_bundler_with_the_users_arguments() {
    let app = with_bundler(App::shop(), ".");
    let once = rewritten(&app, "claude", ".mcp.json", "laranex mcp --root api");
    assert_eq!(once, "bundle exec laranex mcp --root api");
    assert_eq!(rewritten(&app, "claude", ".mcp.json", &once), once);
}

#[cfg(target_os = "linux")]
#[test]
fn a_personal_entry_follows_the_app_and_keeps_the_rest() {
    let (app, file) = (App::shop(), ".config/Claude/claude_desktop_config.json");
    let after = rewritten(&app, "claude-desktop", file, "laranex mcp --root /old --compare a=b");
    assert!(after.ends_with(&format!(" mcp --root {} --compare a=b", app.root().display())), "{after}");
}

#[test]
fn completions_are_printed() {
    App::empty().run("completions bash").exits(0).prints(&["--fail-on"]);
}

#[test]
fn an_app_without_a_dump_is_served_from_its_migrations() {
    let app = App::on("postgresql").up("create_table :users");
    app.shell("laranex setup cursor --from-migrations --write").exits(0).notes(&["sees 1 table"]);
    assert!(app.read(".cursor/mcp.json").contains("--from-migrations"));
}
