//! A Rails app in a temporary folder.

use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

pub(crate) const BINARY: &str = env!("CARGO_BIN_EXE_laranex");

pub(crate) const SHOPS_PENDING_MIGRATION: &str = "db/migrate/20260611083000_reshape_orders.rb";

pub(crate) struct App(tempfile::TempDir);

#[derive(Debug)]
pub(crate) struct Run {
    pub status: i32,
    pub out: String,
    pub err: String,
}

impl Run {
    pub(crate) fn of(command: &mut Command) -> Self {
        let done = command.output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self { status: done.status.code().expect("no signal ends it"), out: text(done.stdout), err: text(done.stderr) }
    }

    #[track_caller]
    pub(crate) fn json(&self) -> Value {
        serde_json::from_str(&self.out).unwrap_or_else(|_| panic!("no JSON: {self:#?}"))
    }

    #[track_caller]
    pub(crate) fn exits(&self, status: i32) -> &Self {
        assert_eq!(self.status, status, "{self}");
        self
    }

    /// Asserts that each phrase is on standard output.
    #[track_caller]
    pub(crate) fn prints(&self, phrases: &[&str]) -> &Self {
        for phrase in phrases {
            assert!(self.out.contains(phrase), "{phrase:?} is not on standard output:\n{self}");
        }
        self
    }

    /// Asserts that each phrase is on standard error.
    #[track_caller]
    pub(crate) fn notes(&self, phrases: &[&str]) -> &Self {
        for phrase in phrases {
            assert!(self.err.contains(phrase), "{phrase:?} is not on standard error:\n{self}");
        }
        self
    }

    /// Asserts that no phrase is on either stream, and that there was something to search.
    #[track_caller]
    pub(crate) fn never_says(&self, phrases: &[&str]) -> &Self {
        assert!(!self.out.is_empty() || !self.err.is_empty(), "it said nothing at all");
        for phrase in phrases {
            assert!(!self.out.contains(phrase) && !self.err.contains(phrase), "it says {phrase:?}:\n{self}");
        }
        self
    }
}

/// All that a user sees of it, for snapshots and for failures.
impl std::fmt::Display for Run {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "status: {}\n----- stdout\n{}----- stderr\n{}", self.status, self.out, self.err)
    }
}

pub(crate) fn schema_rb(body: &str) -> String {
    format!("ActiveRecord::Schema[8.1].define(version: 2026_01_01_000000) do\n{body}\nend\n")
}

impl App {
    pub(crate) fn empty() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub(crate) fn on(adapter: &str) -> Self {
        Self::empty().with("config/database.yml", &format!("development:\n  adapter: {adapter}\n"))
    }

    /// On PostgreSQL, with this inside its `schema.rb`.
    pub(crate) fn ruby(body: &str) -> Self {
        Self::on("postgresql").with("db/schema.rb", &schema_rb(body))
    }

    pub(crate) fn sql(dump: &str) -> Self {
        Self::on("postgresql").with("db/structure.sql", dump)
    }

    /// A copy of a folder of this repository.
    pub(crate) fn copy(folder: &str) -> Self {
        let app = Self::empty();
        for file in
            walkdir::WalkDir::new(folder).into_iter().map(Result::unwrap).filter(|entry| entry.file_type().is_file())
        {
            let path = file.path().strip_prefix(folder).unwrap().to_str().unwrap();
            if path != "schema-viewer.json" {
                app.write(path, std::fs::read(file.path()).unwrap());
            }
        }
        app
    }

    /// Without its pending migration.
    pub(crate) fn shop() -> Self {
        let shop = Self::copy("examples/shop");
        std::fs::remove_file(shop.path(SHOPS_PENDING_MIGRATION)).unwrap();
        shop
    }

    /// Two databases, and most of what a model can declare.
    pub(crate) fn library() -> Self {
        Self::copy("fixtures/library")
    }

    pub(crate) fn root(&self) -> &Path {
        self.0.path()
    }

    pub(crate) fn path(&self, path: &str) -> PathBuf {
        self.root().join(path)
    }

    pub(crate) fn with(self, path: &str, text: &str) -> Self {
        self.write(path, text);
        self
    }

    pub(crate) fn models(self, source: &str) -> Self {
        self.with("app/models/all.rb", source)
    }

    pub(crate) fn write(&self, path: &str, contents: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        std::fs::write(self.path(path), contents).unwrap();
    }

    pub(crate) fn read(&self, path: &str) -> String {
        std::fs::read_to_string(self.path(path)).unwrap()
    }

    #[track_caller]
    pub(crate) fn edit(&self, path: &str, old: &str, new: &str) {
        let text = self.read(path);
        assert!(text.contains(old), "{path} has no {old}");
        self.write(path, text.replacen(old, new, 1));
    }

    /// A program in the app's folder, apart from the user's own git settings.
    pub(crate) fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command
            .current_dir(self.root())
            .env("GIT_CONFIG_GLOBAL", "/dev/null")
            .envs(["AUTHOR", "COMMITTER"].map(|who| (format!("GIT_{who}_NAME"), "Tester")))
            .envs(["AUTHOR", "COMMITTER"].map(|who| (format!("GIT_{who}_EMAIL"), "tester@example.com")))
            .env_remove("CLICOLOR_FORCE")
            .env_remove("COLUMNS")
            .env_remove("XDG_CONFIG_HOME")
            .env_remove("CI");
        command
    }

    /// The arguments are split at spaces.
    pub(crate) fn run(&self, arguments: &str) -> Run {
        Run::of(self.command(BINARY).args(arguments.split_whitespace()))
    }

    /// Runs a script in which `laranex` is the binary under test.
    pub(crate) fn shell(&self, script: &str) -> Run {
        let path = format!("{}:{}", Path::new(BINARY).parent().unwrap().display(), std::env::var("PATH").unwrap());
        Run::of(self.command("bash").args(["-c", script]).env("PATH", path))
    }

    #[track_caller]
    pub(crate) fn git(&self, arguments: &str) {
        Run::of(self.command("git").args(["-c", "protocol.file.allow=always"]).args(arguments.split(' '))).exits(0);
    }

    pub(crate) fn commit(&self) {
        if !self.path(".git").exists() {
            self.git("init -q -b main");
        }
        self.git("add -A");
        self.git("commit -q --allow-empty -m change");
    }

    #[track_caller]
    pub(crate) fn document(&self) -> Value {
        self.run("build --output -").json()
    }

    /// The messages of what could not be read.
    pub(crate) fn problems(&self) -> Vec<String> {
        let document = self.document();
        let unread =
            list(&document["diagnostics"]).iter().filter(|d| d["category"] == "extraction" && d["severity"] != "info");
        unread.map(|diagnostic| text(&diagnostic["message"])).collect()
    }

    /// The text of an MCP tool's answer or of its error, through the library.
    pub(crate) fn ask(&self, tool: &str, arguments: &Value) -> Result<String, String> {
        laranex::Schema::of_app(self.root()).unwrap().call(tool, arguments).map_err(|error| error.to_string())
    }

    /// The answer of a tool that must not fail.
    #[track_caller]
    pub(crate) fn call(&self, tool: &str, arguments: &Value) -> Value {
        serde_json::from_str(&self.ask(tool, arguments).unwrap()).unwrap()
    }

    /// The error of a `rails_*` tool that must fail.
    #[track_caller]
    pub(crate) fn refusal(&self, tool: &str, arguments: &Value) -> Value {
        serde_json::from_str(&self.ask(tool, arguments).unwrap_err()).unwrap()
    }
}

/// A missing key is not an empty list, so a misspelt one cannot pass for "none".
#[track_caller]
pub(crate) fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap_or_else(|| panic!("{value} is not an array"))
}

/// A list in `extensions.rails`, where an empty one is left out.
#[track_caller]
pub(crate) fn sparse_list(value: &Value) -> &[Value] {
    if value.is_null() { &[] } else { list(value) }
}

/// A string without its quotes, an array with commas between, and null as nothing.
pub(crate) fn text(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        Value::Array(items) => items.iter().map(text).collect::<Vec<_>>().join(","),
        other => other.to_string(),
    }
}

/// What `a/b/0` leads to. A null on the way is the answer; a missing key is none.
fn follow<'a>(item: &'a Value, pointer: &str) -> Option<&'a Value> {
    pointer
        .split('/')
        .try_fold(item, |value, key| if value.is_null() { Some(value) } else { value.pointer(&format!("/{key}")) })
}

/// For each item of an array, what some JSON pointers lead to, with spaces between.
/// Each pointer must lead somewhere in some item, so a misspelt one cannot pass for "nothing there".
#[track_caller]
pub(crate) fn rows(items: &Value, pointers: &str) -> Vec<String> {
    let items = list(items);
    for pointer in pointers.split(' ') {
        let is_found = items.iter().any(|item| follow(item, pointer).is_some());
        assert!(is_found || items.is_empty(), "no item has {pointer}: {items:?}");
    }
    let row = |item: &Value| {
        let cells = pointers.split(' ').filter_map(|pointer| follow(item, pointer)).map(text);
        cells.filter(|cell| !cell.is_empty()).collect::<Vec<_>>().join(" ")
    };
    items.iter().map(row).collect()
}

#[track_caller]
pub(crate) fn table<'a>(document: &'a Value, name: &str) -> &'a Value {
    let mut tables = list(&document["connections"]).iter().flat_map(|connection| list(&connection["tables"]));
    tables.find(|table| table["name"] == name).unwrap_or_else(|| panic!("no table {name}"))
}

pub(crate) fn table_ids(document: &Value) -> Vec<String> {
    list(&document["connections"]).iter().flat_map(|connection| rows(&connection["tables"], "id")).collect()
}
