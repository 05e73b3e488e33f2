//! What `build`, `export` and `setup` may write to.

use std::os::unix::fs::{PermissionsExt, symlink};

use crate::app::App;

#[track_caller]
fn assert_refused(app: &App, command: &str, kept: &str, cause: &str) {
    let before = app.read(kept);
    app.shell(command).exits(2).notes(&["left as it was", cause]);
    assert_eq!(app.read(kept), before);
}

#[test]
fn no_input_of_the_app_is_replaced() {
    let app = App::library().with(".laranex.yml", "").with("db/structure.sql", "-- an old dump");
    for input in [
        "db/schema.rb",
        "db/structure.sql",
        "db/migrate/20260301120000_add_keywords_to_books.rb",
        "app/models/book.rb",
        "config/database.yml",
        "Gemfile.lock",
        ".laranex.yml",
    ] {
        assert_refused(&app, &format!("laranex build --output {input}"), input, "as input");
        assert_refused(&app, &format!("laranex export --format dbml --output config/../{input}"), input, "as input");
    }
}

#[test]
fn an_input_is_known_through_a_link_on_either_side() {
    let app = App::shop();
    std::fs::rename(app.path("db/schema.rb"), app.path("current")).unwrap();
    symlink("../current", app.path("db/schema.rb")).unwrap();
    assert_refused(&app, "laranex build --output current", "current", "as input");
    symlink("app/models/order.rb", app.path("schema-viewer.json")).unwrap();
    assert_refused(&app, "laranex build", "app/models/order.rb", "as input");
}

#[test]
fn an_export_replaces_neither_its_snapshot_nor_the_app_beside_it() {
    let app = App::shop();
    app.run("build --output shop.json").exits(0);
    app.run("build --output shop.json").exits(0);
    for input in ["shop.json", "db/schema.rb"] {
        let command = format!("laranex export --snapshot ./shop.json --format dbml --output {input}");
        assert_refused(&app, &command, input, "as input");
    }
}

#[test]
fn nothing_of_gits_is_written() {
    let app = App::shop();
    app.commit();
    assert_refused(&app, "laranex build --output .git/HEAD", ".git/HEAD", "git's own");
    symlink(".git/config", app.path("schema-viewer.json")).unwrap();
    assert_refused(&app, "laranex build", ".git/config", "git's own");
    symlink(".git/hooks/new", app.path(".codex")).unwrap();
    app.shell("laranex setup codex --write").exits(2).notes(&["git's own"]);
    assert!(!app.path(".git/hooks/new").exists());
}

#[test]
fn a_git_folder_of_another_name_is_gits_too() {
    let app = App::shop();
    app.git("init -q --separate-git-dir store");
    assert_refused(&app, "laranex build --output store/config", "store/config", "git's own");
    assert_refused(&app, "laranex build --output .git", ".git", "git's own");
}

#[test]
fn a_stream_is_appended_to() {
    let app = App::shop();
    let export = "laranex export --format mermaid --output";
    let diagram = app.run("export --format mermaid").out;
    for script in [
        format!("echo before > log; {export} /dev/stdout >> log; echo after >> log"),
        format!("{{ echo before; {export} /dev/stdout; echo after; }} > log"),
        format!("echo before > log; {export} /dev/stderr 2>> log; echo after >> log"),
        format!("echo before > log; {export} /dev/fd/7 7>> log; echo after >> log"),
        format!("echo before > log; ln -sf /dev/stdout out; {export} out >> log; echo after >> log"),
        format!("echo before > log; {export} >(cat >> log); wait $!; echo after >> log"),
    ] {
        app.shell(&script).exits(0);
        assert_eq!(app.read("log"), format!("before\n{diagram}after\n"), "{script}");
    }
}

#[test]
fn a_link_to_a_file_that_is_not_there_yet_is_written_through() {
    let app = App::shop();
    symlink("later.json", app.path("linked.json")).unwrap();
    symlink("config/mcp.json", app.path(".mcp.json")).unwrap();
    app.shell("umask 022; laranex build --output linked.json && laranex setup claude --write").exits(0);
    for (link, target) in [("linked.json", "later.json"), (".mcp.json", "config/mcp.json")] {
        assert!(app.path(link).is_symlink() && app.read(target).contains("laranex"));
        assert_eq!(app.path(target).metadata().unwrap().permissions().mode() & 0o777, 0o644);
    }
}

#[test]
fn a_default_name_never_leads_out_of_the_repository_even_to_a_new_file() {
    let (app, outside) = (App::shop(), App::empty());
    symlink(outside.path("new.json"), app.path("schema-viewer.json")).unwrap();
    app.run("build").exits(2).notes(&["out of the repository"]);
    assert!(!outside.path("new.json").exists());
}

#[test]
fn a_loop_of_links_is_refused() {
    let app = App::shop();
    symlink("loop.json", app.path("loop.json")).unwrap();
    app.run("build --output loop.json").exits(2).notes(&["left as it was"]);
    assert!(app.path("loop.json").is_symlink());
}
