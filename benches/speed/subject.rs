//! One app, and everything that is timed on it.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::thread::sleep;
use std::time::Duration;

use serde_json::{Value, json};

use crate::floor;
use crate::migrations::Added;
use crate::process::{Cost, Server, median, run, since};

pub(crate) const LARANEX: &str = env!("CARGO_BIN_EXE_laranex");
/// In model files.
const LARGE_APP: usize = 100;
const VIEWER: &str = "laranex-schema-viewer";

pub(crate) struct Measured {
    pub what: String,
    pub cost: Cost,
    pub against: Option<String>,
}

pub(crate) struct Subject {
    root: String,
    scratch: PathBuf,
    /// Only a generated app is ever written to.
    is_generated: bool,
    /// The primary one first.
    dumps: Vec<String>,
    models: Vec<String>,
    /// Two tables' names.
    tables: [String; 2],
    model: Option<String>,
    /// `table.name`, since code is full of that word.
    common_column: String,
}

fn target(ms: f64, allowed: f64) -> String {
    format!("target {allowed:.1} ms, {}", if ms <= allowed { "met" } else { "**not met**" })
}

impl Subject {
    pub(crate) fn new(root: &Path, scratch: &Path, is_generated: bool) -> Self {
        let root = root.canonicalize().expect("an app's folder").display().to_string();
        // Asked of the binary, since a child's peak memory counts this process's own.
        let ask = |tool: &str, arguments: Value| -> Value {
            let mut server = Server::start(LARANEX, &["--root", &root]).expect("the server starts");
            let answer = server.answer(tool, &arguments).unwrap_or_default();
            server.stop(0.0);
            answer
        };
        let (overview, status) = (ask("rails_schema", json!({})), ask("rails_status", json!({})));
        let mut dumps: Vec<&str> =
            status["databases"].as_array().into_iter().flatten().filter_map(|found| found["dump"].as_str()).collect();
        dumps.sort_by_key(|dump| overview["source"] != *dump);
        let mut linked = overview["tables"]
            .as_array()
            .expect("an app with a dump")
            .iter()
            .filter(|table| table["references"].is_array());
        let name = |table: Option<&Value>| {
            table.unwrap_or(&overview["tables"][0])["name"].as_str().unwrap_or_default().to_owned()
        };
        let tables = [name(linked.next()), name(linked.next_back())];
        let model =
            ask("rails_schema", json!({"table": tables[0]}))["tables"][0]["models"][0]["name"].as_str().map(Into::into);
        let found = ask("rails_schema", json!({"search": "name"}));
        let has_name =
            |own: &&Value| own["columns"].as_array().into_iter().flatten().any(|column| column["name"] == "name");
        let with_name = found["matches"].as_array().into_iter().flatten().find(has_name);
        let common_column = format!("{}.name", with_name.and_then(|own| own["table"].as_str()).unwrap_or(&tables[0]));
        let is_own = |entry: &walkdir::DirEntry| {
            !["node_modules", "vendor", "spec", "test", ".git"].iter().any(|name| entry.file_name() == *name)
        };
        let files = walkdir::WalkDir::new(&root)
            .into_iter()
            .filter_entry(is_own)
            .flatten()
            .map(|entry| entry.path().display().to_string());
        let models = files.filter(|path| path.contains("/app/models/") && path.strip_suffix(".rb").is_some()).collect();
        let dumps = dumps.iter().map(|dump| format!("{root}/{dump}")).collect();
        Self { root, scratch: scratch.into(), is_generated, dumps, models, tables, model, common_column }
    }

    pub(crate) fn title(&self) -> String {
        let kilobytes = |paths: &[String]| {
            paths.iter().filter_map(|path| std::fs::metadata(path).ok()).map(|file| file.len()).sum::<u64>() / 1000
        };
        let name = self.root.rsplit('/').next().unwrap_or_default();
        format!(
            "{name}: {} KB of dumps, {} model files of {} KB",
            kilobytes(&self.dumps),
            self.models.len(),
            kilobytes(&self.models)
        )
    }

    fn file(&self, name: &str) -> String {
        self.scratch.join(name).display().to_string()
    }

    fn floor(&self, files: &[String], bytes: u64) -> Option<f64> {
        let list = self.file("files");
        std::fs::write(&list, files.join("\n")).ok()?;
        let output =
            Command::new(std::env::current_exe().ok()?).args([floor::FLAG, &list, &bytes.to_string()]).output().ok()?;
        String::from_utf8(output.stdout).ok()?.trim().parse().ok()
    }

    fn command(&self, arguments: &[&str]) -> Option<Cost> {
        run(LARANEX, &[arguments, &["--root", &self.root]].concat())
    }

    fn calls(&self) -> Vec<(&'static str, &'static str, Value)> {
        let ([from, to], id) = (&self.tables, format!("primary:{}", self.tables[0]));
        vec![
            ("rails_schema", "", json!({})),
            ("rails_schema", " search", json!({"search": from})),
            ("rails_schema", " table", json!({"table": from})),
            ("rails_model", "", json!({"model": from})),
            ("rails_join_path", "", json!({"from": from, "to": to})),
            ("rails_impact", "", json!({"table": from})),
            ("rails_impact", " name", json!({"table": self.common_column})),
            ("rails_diff", "", json!({"base": "HEAD"})),
            ("rails_diff", " by default", json!({})),
            ("rails_diagnostics", "", json!({})),
            ("rails_status", "", json!({})),
            ("app_routes", "", json!({})),
            ("app_routes", " search", json!({"search": format!("GET /{from}/1")})),
            ("app_packages", "", json!({})),
            ("schema_overview", "", json!({})),
            ("schema_search", "", json!({"query_text": "name"})),
            ("schema_get_table", "", json!({"table": id})),
            ("schema_get_model", "", json!({"model": self.model})),
            ("schema_get_relationships", "", json!({"table": id})),
            ("schema_compare", "", json!({})),
        ]
    }

    pub(crate) fn measure(&self) -> Vec<Measured> {
        let mut all = Vec::new();
        let mut note = |what: &str, cost: Option<Cost>, against: &dyn Fn(f64) -> Option<String>| {
            all.extend(cost.map(|cost| Measured { what: what.into(), cost, against: against(cost.ms) }));
        };
        let (document, root) = (self.file("document.json"), ["--root", &*self.root]);
        let (build_command, is_sql) = (["build", "--output", &*document], self.dumps[0].strip_suffix(".sql").is_some());
        // If this app's document is past the limit, the last app's must not stand in for it.
        let _ = std::fs::remove_file(&document);
        self.command(&build_command);
        let (bytes, files) =
            (std::fs::metadata(&document).map_or(0, |file| file.len()), [&self.dumps[..], &self.models].concat());

        let (first, bare) =
            paired(|| cold(LARANEX, &root, "rails_schema", &json!({})), || self.floor(&self.dumps[..1], 0));
        let allowed = bare * if is_sql { 2.0 } else { 1.3 } + 3.0;
        note("Spawn to the first overview", first, &|ms| {
            Some(format!("bare parsing {bare:.1} ms; {}", target(ms, allowed)))
        });
        let (build, bare) = paired(|| self.command(&build_command), || self.floor(&files, bytes));
        note("`build`", build, &|ms| {
            Some(format!("bare parsing and writing {bare:.1} ms, {:.2}×; {}", ms / bare, target(ms, bare * 1.3 + 5.0)))
        });
        let build = build.unwrap_or_default().ms;
        let liam = [
            "erd",
            "build",
            "--input",
            &self.dumps[0],
            "--format",
            if is_sql { "postgres" } else { "schemarb" },
            "--output-dir",
            &self.file("liam"),
        ];
        note("Liam, on the primary dump alone", run("liam", &liam), &|ms| Some(format!("{:.0}× `build`", ms / build)));
        let [from, to] = self.tables.each_ref().map(String::as_str);
        for arguments in [
            &["build", "--check", "--output", &document][..],
            &["schema"],
            &["schema", from],
            &["model", from],
            &["path", from, to],
            &["impact", from],
            &["diff"],
            &["lint", "--since", "HEAD"],
            &["export", "--format", "dbml"],
            &["export", "--format", "markdown"],
        ] {
            let what = arguments
                .iter()
                .take(2)
                .map(|word| if *word == from { "TABLE" } else { word })
                .collect::<Vec<_>>()
                .join(" ");
            let what =
                if what.starts_with("export") { format!("`export {}`", arguments[2]) } else { format!("`{what}`") };
            note(&what, median(5, || self.command(arguments)), &|ms| Some(format!("{:.2}× `build`", ms / build)));
        }
        let snapshot = ["--snapshot", &*document];
        let viewer = median(3, || cold(VIEWER, &snapshot, "schema_overview", &json!({})));
        let faster = |peer: Option<Cost>, ms: f64| {
            peer.map(|peer| format!("{:.0}× faster than {VIEWER}'s {:.1} ms", peer.ms / ms, peer.ms))
        };
        note(
            "Spawn to the first answer, `--snapshot`",
            median(9, || cold(LARANEX, &snapshot, "schema_overview", &json!({}))),
            &|ms| faster(viewer, ms),
        );
        for (tool, variant, arguments) in self.calls() {
            note(&format!("`{tool}`{variant}, cold"), median(3, || cold(LARANEX, &root, tool, &arguments)), &|_| None);
            note(&format!("`{tool}`{variant}, warm p99"), warm(LARANEX, &root, tool, &arguments), &|ms| {
                let reads_code = matches!(tool, "rails_impact" | "rails_diagnostics")
                    || (tool, variant) == ("app_routes", " search");
                Some(target(ms, if reads_code { 20.0 } else { 5.0 }))
            });
            if tool.starts_with("schema_") {
                let viewer = warm(VIEWER, &snapshot, tool, &arguments);
                note(&format!("`{tool}`, warm p99, `--snapshot`"), warm(LARANEX, &snapshot, tool, &arguments), &|ms| {
                    faster(viewer, ms)
                });
            }
        }
        for (what, file) in [("a model", self.models.first()), ("the dump", self.dumps.first())] {
            for pause in [0, 200] {
                let cost = file.filter(|_| self.may_edit()).and_then(|file| self.after_edit(file, pause));
                let what = format!("First call {pause} ms after {what} changes");
                note(&what, cost, &|ms| Some(format!("{:.2}× `build`", ms / build)));
            }
        }
        all.extend(self.beside_ruby());
        all.extend(self.with_migrations());
        all
    }

    /// What has a share of an empty `ruby -e 1` for its target. `run_query` is timed if the app has a grant.
    fn beside_ruby(&self) -> Vec<Measured> {
        let [from, to] = self.tables.each_ref().map(String::as_str);
        let commands = [
            (vec!["routes"], 0.4),
            (vec!["packages"], 0.2),
            (vec!["build", "--output", "-"], 1.0),
            (vec!["schema"], 1.0),
            (vec!["schema", from], 1.0),
            (vec!["model", from], 1.0),
            (vec!["path", from, to], 1.0),
            (vec!["export", "--format", "dbml"], 1.0),
            (vec!["export", "--format", "markdown"], 1.0),
            (vec!["impact", &self.common_column], 2.0),
            (vec!["diff"], 2.0),
            (vec!["lint"], 3.0),
        ];
        let overview_share = if self.models.len() < LARGE_APP { 0.15 } else { 0.33 };
        let first_calls = [("rails_schema", json!({}), overview_share), ("run_query", json!({"sql": "SELECT 1"}), 0.5)];
        let of_calls = first_calls.iter().filter_map(|(tool, arguments, share)| {
            let first = || cold(LARANEX, &["--root", &self.root], tool, arguments);
            as_share_of_ruby(format!("Spawn to the first `{tool}`"), *share, first)
        });
        let of_commands = commands.iter().filter_map(|(command, share)| {
            as_share_of_ruby(format!("`{}`, beside Ruby", command.join(" ")), *share, || self.command(command))
        });
        of_calls.chain(of_commands).collect()
    }

    fn may_edit(&self) -> bool {
        self.is_generated || std::env::var_os("BENCH_MAY_EDIT").is_some()
    }

    /// Each is timed by turns with the same command on the app as it is.
    fn with_migrations(&self) -> impl Iterator<Item = Measured> {
        let cases = [(4, "diff"), (4, "lint"), (200, "diff"), (2_000, "diff")];
        cases.into_iter().filter(|_| self.may_edit()).filter_map(|(count, command)| {
            let with_them = || {
                let _added = Added::to(Path::new(&self.root), &self.tables[0], count);
                self.command(&[command])
            };
            let (cost, without) = paired(with_them, || Some(self.command(&[command])?.ms));
            let (cost, what) = (cost?, format!("`{command}` with {count} new migrations"));
            let against = format!("{:.1} ms more, {:.2}× that without", cost.ms - without, cost.ms / without);
            Some(Measured { what, cost, against: Some(against) })
        })
    }

    /// The file is put back as it was.
    fn after_edit(&self, file: &str, pause_ms: u64) -> Option<Cost> {
        let (mut server, arguments) =
            (Server::start(LARANEX, &["--root", &self.root])?, json!({"table": self.tables[0]}));
        let (original, mut text) = (std::fs::read(file).ok()?, std::fs::read(file).ok()?);
        server.call("rails_schema", &arguments)?;
        let cost = median(9, || {
            sleep(Duration::from_millis(50));
            text.push(b'\n');
            std::fs::write(file, &text).ok()?;
            sleep(Duration::from_millis(pause_ms));
            Some(Cost { ms: server.call("rails_schema", &arguments)?, mb: 0.0 })
        });
        std::fs::write(file, original).ok()?;
        server.stop(cost?.ms)
    }
}

fn as_share_of_ruby(what: String, share: f64, ours: impl Fn() -> Option<Cost>) -> Option<Measured> {
    let (cost, ruby) = paired(ours, || Some(run("ruby", &["-e", "1"])?.ms));
    let cost = cost?;
    let against =
        ruby.is_finite().then(|| format!("{:.2}× `ruby -e 1`; {}", cost.ms / ruby, target(cost.ms, ruby * share)));
    Some(Measured { what, cost, against })
}

/// Times two things by turns, so that both meet the same machine.
fn paired(ours: impl Fn() -> Option<Cost>, floor: impl Fn() -> Option<f64>) -> (Option<Cost>, f64) {
    let mut floors = Vec::new();
    let cost = median(11, || {
        floors.extend(floor());
        ours()
    });
    floors.sort_by(f64::total_cmp);
    (cost, floors.get(floors.len() / 2).copied().unwrap_or(f64::NAN))
}

fn cold(program: &str, input: &[&str], tool: &str, arguments: &Value) -> Option<Cost> {
    let mut server = Server::start(program, input)?;
    let ms = server.call(tool, arguments).map(|_| since(server.started));
    server.stop(ms?)
}

/// The 99th percentile of 300 calls, or of as many as two seconds allow.
fn warm(program: &str, input: &[&str], tool: &str, arguments: &Value) -> Option<Cost> {
    let (mut server, mut times) = (Server::start(program, input)?, Vec::new());
    for _ in 0..2 {
        server.call(tool, arguments)?;
    }
    while times.len() < 300 && times.iter().sum::<f64>() < 2_000.0 {
        times.push(server.call(tool, arguments)?);
    }
    times.sort_by(f64::total_cmp);
    server.stop(times[(times.len() - 1) * 99 / 100])
}
