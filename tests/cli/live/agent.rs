//! A real MCP client, with a person who answers its questions.

use std::process::Command;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use rmcp::model::{
    CallToolRequestParams, ClientCapabilities, ClientConfig, ElicitRequestParams, ElicitResult, ProtocolVersion,
};
use rmcp::service::{ClientLifecycleMode, ClientServiceExt, NotificationContext, RequestContext, RunningService};
use rmcp::transport::TokioChildProcess;
use rmcp::{ClientHandler, ErrorData, RoleClient};
use serde_json::{Value, json};

use super::site::Site;
use crate::app::text;

#[derive(Clone, Default)]
pub(super) struct Person {
    /// Without one, the client cannot ask.
    pub answer: Option<Value>,
    pub delay: Duration,
    pub questions: Arc<Mutex<Vec<Value>>>,
    pub tool_changes: Arc<AtomicUsize>,
}

#[derive(Debug, Clone, Copy)]
pub(super) enum Protocol {
    WithHandshake,
    /// 2026-07-28.
    Stateless,
}

pub(super) struct Agent {
    pub client: RunningService<RoleClient, Person>,
    pub process: u32,
    log: tempfile::NamedTempFile,
}

impl ClientHandler for Person {
    fn get_info(&self) -> ClientConfig {
        let mut info = ClientConfig::default();
        if self.answer.is_some() {
            info.capabilities = serde_json::from_value::<ClientCapabilities>(json!({ "elicitation": {} })).unwrap();
        }
        info
    }

    async fn create_elicitation(
        &self,
        request: ElicitRequestParams,
        _: RequestContext<RoleClient>,
    ) -> Result<ElicitResult, ErrorData> {
        self.questions.lock().unwrap().push(json!(request));
        tokio::time::sleep(self.delay).await;
        Ok(serde_json::from_value(self.answer.clone().unwrap()).unwrap())
    }

    async fn on_tool_list_changed(&self, _: NotificationContext<RoleClient>) {
        self.tool_changes.fetch_add(1, Ordering::Relaxed);
    }
}

pub(super) fn request(tool: &'static str, arguments: &Value) -> CallToolRequestParams {
    CallToolRequestParams::new(tool).with_arguments(arguments.as_object().unwrap().clone())
}

/// Waits for what another process will soon have done.
pub(super) async fn until(what: &str, holds: impl Fn() -> bool) {
    for _ in 0..400 {
        if holds() {
            return;
        }
        tokio::time::sleep(Duration::from_millis(25)).await;
    }
    panic!("it never happened: {what}");
}

impl Agent {
    pub(super) async fn at(site: &Site) -> Self {
        Self::start(site.command("mcp"), Person::default(), Protocol::WithHandshake).await
    }

    pub(super) async fn start(command: Command, person: Person, protocol: Protocol) -> Self {
        let log = tempfile::NamedTempFile::new().unwrap();
        let server = TokioChildProcess::builder(tokio::process::Command::from(command)).stderr(log.reopen().unwrap());
        let (server, _) = server.spawn().unwrap();
        let lifecycle = match protocol {
            Protocol::WithHandshake => ClientLifecycleMode::Initialize,
            Protocol::Stateless => {
                ClientLifecycleMode::Discover { preferred_versions: vec![ProtocolVersion::V_2026_07_28] }
            }
        };
        let process = server.id().unwrap();
        Self { client: person.serve_with_lifecycle(server, lifecycle).await.unwrap(), process, log }
    }

    pub(super) fn log(&self) -> String {
        std::fs::read_to_string(self.log.path()).unwrap()
    }

    pub(super) async fn live_tools(&self) -> Vec<String> {
        let tools = self.client.list_tools(None).await.unwrap().tools;
        let names = tools.into_iter().map(|tool| tool.name.into_owned());
        names.filter(|name| name.ends_with("_query") || name == "list_connections").collect()
    }

    /// The answer, or the text of the tool's or the protocol's error.
    pub(super) async fn call(&self, tool: &'static str, arguments: Value) -> Result<Value, String> {
        let result = self.client.call_tool(request(tool, &arguments)).await.map_err(|error| error.to_string())?;
        let written = &result.content[0].as_text().unwrap().text;
        assert!(written.len() <= 60_000 && !written.contains("CANARY"), "{arguments}: {written}");
        let answer: Value = serde_json::from_str(written).unwrap_or_else(|_| json!({ "error": written }));
        if result.is_error == Some(true) { Err(text(&answer["error"])) } else { Ok(answer) }
    }

    pub(super) async fn query(&self, sql: &str) -> Result<Value, String> {
        self.call("run_query", json!({ "sql": sql })).await
    }

    pub(super) async fn explain(&self, sql: &str) -> Result<Value, String> {
        self.call("explain_query", json!({ "sql": sql })).await
    }
}
