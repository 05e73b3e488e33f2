//! A Rails app in a temporary folder.

use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

pub(crate) const BINARY: &str = env!("CARGO_BIN_EXE_laranex");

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

    /// Asserts its status, and that it says each phrase on either stream.
    #[track_caller]
    pub(crate) fn says(&self, status: i32, phrases: &[&str]) -> &Self {
        let missing: Vec<_> =
            phrases.iter().filter(|phrase| !self.out.contains(**phrase) && !self.err.contains(**phrase)).collect();
        assert!(
            self.status == status && missing.is_empty(),
            "wanted {status} and {missing:?}, got {}\n{}{}",
            self.status,
            self.out,
            self.err
        );
        self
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

    pub(crate) fn shop() -> Self {
        Self::copy("examples/shop")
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
            .env_remove("CLICOLOR_FORCE")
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
        Run::of(
            self.command("git")
                .args(["-c", "user.name=T", "-c", "user.email=t@example.com"])
                .args(arguments.split(' ')),
        )
        .says(0, &[]);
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

    /// An MCP tool's answer, through the library.
    #[track_caller]
    pub(crate) fn call(&self, tool: &str, arguments: &Value) -> Value {
        let answer = laranex::Schema::of_app(self.root()).unwrap().call(tool, arguments);
        serde_json::from_str(&answer.unwrap_or_else(|error| error.to_string())).unwrap()
    }
}

/// Nothing for what is not an array.
pub(crate) fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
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

/// For each item of an array, what some JSON pointers lead to, with spaces between.
pub(crate) fn rows(items: &Value, pointers: &str) -> Vec<String> {
    let row = |item: &Value| {
        let cells = pointers.split(' ').filter_map(|pointer| item.pointer(&format!("/{pointer}"))).map(text);
        cells.filter(|cell| !cell.is_empty()).collect::<Vec<_>>().join(" ")
    };
    list(items).iter().map(row).collect()
}

#[track_caller]
pub(crate) fn table<'a>(document: &'a Value, name: &str) -> &'a Value {
    let mut tables = list(&document["connections"]).iter().flat_map(|connection| list(&connection["tables"]));
    tables.find(|table| table["name"] == name).unwrap_or_else(|| panic!("no table {name}"))
}

pub(crate) fn table_ids(document: &Value) -> Vec<String> {
    list(&document["connections"]).iter().flat_map(|connection| rows(&connection["tables"], "id")).collect()
}
