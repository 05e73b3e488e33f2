//! Starts the server as a client would, and asks it something.

use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;

use serde_json::{Value, json};

use super::clients::{Client, Launch, WORKSPACE};
use super::project::Project;
use crate::error::{Result, bail, error};
use crate::text::count;

const ANSWER_TIMEOUT: Duration = Duration::from_secs(30);

/// In the folder, and with the variables, that the client gives a server.
fn command(client: Client, launch: &Launch, project: &Project) -> Command {
    let expanded = |word: &str| word.replace(WORKSPACE, &project.folder.to_string_lossy());
    let mut command = Command::new(&launch.command);
    command.args(launch.arguments().iter().map(|word| expanded(word)));
    if let Some(names) = client.only_variables() {
        let names = names.iter().chain(&launch.passed_variables);
        command.env_clear().envs(names.filter_map(|name| Some((name, std::env::var_os(name)?))));
    }
    // `bundle exec laranex setup` has set these, and the client will not have.
    for name in ["BUNDLE_GEMFILE", "BUNDLE_BIN_PATH", "BUNDLER_SETUP", "RUBYOPT"] {
        command.env_remove(name);
    }
    command.envs(launch.gemfile.as_deref().map(|gemfile| ("BUNDLE_GEMFILE", expanded(gemfile))));
    command.current_dir(if client.starts_in_project() { project.folder.clone() } else { std::env::temp_dir() });
    command
}

/// A sentence on what it answered.
pub(super) fn try_server(client: Client, launch: &Launch, project: &Project) -> Result<String> {
    let name = &launch.command;
    let spawned =
        command(client, launch, project).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
    let mut server =
        spawned.map_err(|cause| error!("the client could not start `{name}`: {cause}. Put it on the PATH"))?;
    let (mut input, output) = (server.stdin.take().expect("it is piped"), server.stdout.take().expect("it is piped"));
    let (sender, lines) = mpsc::channel();
    std::thread::spawn(move || {
        BufReader::new(output).lines().map_while(std::io::Result::ok).try_for_each(|line| sender.send(line))
    });
    let mut ask = |id: Option<u32>, method: &str, params: Value| {
        let mut message = json!({ "jsonrpc": "2.0", "method": method, "params": params });
        if let Some(id) = id {
            message["id"] = id.into();
        }
        writeln!(input, "{message}").ok()?;
        id.map_or(Some(Value::Null), |_| serde_json::from_str(&lines.recv_timeout(ANSWER_TIMEOUT).ok()?).ok())
    };
    let hello = json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": { "name": "laranex setup", "version": "1" } });
    let tools = ask(Some(1), "initialize", hello).and_then(|_| {
        ask(None, "notifications/initialized", json!({}));
        ask(Some(2), "tools/list", json!({}))?["result"]["tools"].as_array().map(Vec::len)
    });
    let overview = ask(Some(3), "tools/call", json!({ "name": "rails_schema" }));
    let _ = server.kill();
    let said = server
        .wait_with_output()
        .map(|done| String::from_utf8_lossy(&done.stderr).trim().to_owned())
        .unwrap_or_default();
    let Some(tools) = tools else { bail!("`{name}` started, but did not answer as an MCP server. It said: {said}") };
    let overview: Option<Value> =
        overview.and_then(|answer| serde_json::from_str(answer["result"]["content"][0]["text"].as_str()?).ok());
    let detail = match overview
        .as_ref()
        .map(|overview| (overview["table_count"].as_u64().and_then(|n| n.try_into().ok()), &overview["error"]))
    {
        Some((Some(tables), _)) => format!(", and sees {}", count(tables, "table")),
        Some((_, Value::String(problem))) => format!(", but {problem}"),
        _ => String::new(),
    };
    Ok(format!("The server answered with {}{detail}.", count(tools, "tool")))
}
