//! Starts the server as a client would, and asks it something.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;

use serde_json::{Value, json};

use super::clients::{Launch, WORKSPACE};
use crate::error::{Result, bail, error};
use crate::text::count;

const PATIENCE: Duration = Duration::from_secs(30);

/// A sentence on what it answered.
pub(super) fn try_server(launch: &Launch, root: &Path) -> Result<String> {
    let name = &launch.command;
    let mut command = Command::new(name);
    command
        .args(launch.arguments().iter().map(|word| if word == WORKSPACE { root.as_os_str() } else { word.as_ref() }));
    let spawned = command.current_dir(root).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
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
        id.map_or(Some(Value::Null), |_| serde_json::from_str(&lines.recv_timeout(PATIENCE).ok()?).ok())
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
