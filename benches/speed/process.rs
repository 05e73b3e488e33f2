//! Runs and times other programs.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::Instant;

use serde_json::{Value, json};

#[derive(Clone, Copy, Default)]
pub(crate) struct Cost {
    pub ms: f64,
    /// At its peak.
    pub mb: f64,
}

/// Nothing if the program is not installed, or cannot do the job.
pub(crate) fn median(runs: usize, mut run: impl FnMut() -> Option<Cost>) -> Option<Cost> {
    let mut costs = (0..runs).map(|_| run()).collect::<Option<Vec<_>>>()?;
    costs.sort_by(|a, b| a.ms.total_cmp(&b.ms));
    Some(costs[runs / 2])
}

pub(crate) fn since(started: Instant) -> f64 {
    started.elapsed().as_secs_f64() * 1e3
}

/// Waits for a child, and gives its peak memory if it did its job.
#[allow(unsafe_code)]
fn reap(child: &Child) -> Option<f64> {
    let mut status = 0;
    // SAFETY: `rusage` is plain data, and both pointers are to live locals.
    let usage = unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        libc::wait4(child.id().try_into().ok()?, &raw mut status, 0, &raw mut usage);
        usage
    };
    let kilobytes = usage.ru_maxrss / if cfg!(target_os = "macos") { 1024 } else { 1 };
    (libc::WIFEXITED(status) && libc::WEXITSTATUS(status) < 2)
        .then_some(f64::from(u32::try_from(kilobytes).ok()?) / 1024.0)
}

pub(crate) fn run(program: &str, arguments: &[&str]) -> Option<Cost> {
    let started = Instant::now();
    let mb = reap(&Command::new(program).args(arguments).stdout(Stdio::null()).stderr(Stdio::null()).spawn().ok()?)?;
    Some(Cost { ms: since(started), mb })
}

/// An MCP server that has been greeted.
pub(crate) struct Server {
    child: Child,
    answers: BufReader<ChildStdout>,
    pub started: Instant,
    asked: usize,
}

impl Server {
    pub(crate) fn start(program: &str, arguments: &[&str]) -> Option<Self> {
        let (started, mut command) = (Instant::now(), Command::new(program));
        let mut child = command
            .arg("mcp")
            .args(arguments)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .ok()?;
        let mut server =
            Self { answers: BufReader::with_capacity(1 << 17, child.stdout.take()?), child, started, asked: 0 };
        server.ask("initialize", &json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "bench", "version": "1"}}))?;
        server.send(&json!({"jsonrpc": "2.0", "method": "notifications/initialized"}))?;
        Some(server)
    }

    fn send(&mut self, message: &Value) -> Option<()> {
        self.child.stdin.as_mut()?.write_all(format!("{message}\n").as_bytes()).ok()
    }

    fn ask(&mut self, method: &str, params: &Value) -> Option<String> {
        self.asked += 1;
        self.send(&json!({"jsonrpc": "2.0", "id": self.asked, "method": method, "params": params}))?;
        let mut line = String::new();
        (self.answers.read_line(&mut line).ok()? > 0).then_some(line)
    }

    pub(crate) fn answer(&mut self, tool: &str, arguments: &Value) -> Option<Value> {
        let reply: Value =
            serde_json::from_str(&self.ask("tools/call", &json!({"name": tool, "arguments": arguments}))?).ok()?;
        serde_json::from_str(reply["result"]["content"][0]["text"].as_str()?).ok()
    }

    /// How long a call takes, unless it fails.
    pub(crate) fn call(&mut self, tool: &str, arguments: &Value) -> Option<f64> {
        let started = Instant::now();
        let answer = self.ask("tools/call", &json!({"name": tool, "arguments": arguments}))?;
        Some(since(started)).filter(|_| answer.contains("\"result\":") && !answer.contains("\"isError\":true"))
    }

    pub(crate) fn stop(mut self, ms: f64) -> Option<Cost> {
        self.child.stdin = None;
        Some(Cost { ms, mb: reap(&self.child)? })
    }
}
