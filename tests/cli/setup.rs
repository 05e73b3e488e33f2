//! `laranex setup`.

use crate::app::App;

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
        app.shell(&format!("laranex setup {client}")).exits(0).notes(&["answered with 12 tools"]);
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
fn completions_are_printed() {
    App::empty().run("completions bash").exits(0).prints(&["--fail-on"]);
}
