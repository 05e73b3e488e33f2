//! Standard input and output, with one allowance: some clients write no arguments as `null`, which rmcp refuses.

use rmcp::RoleServer;
use rmcp::model::{CallToolRequest, CallToolRequestMethod, ClientRequest, ConstString, CustomRequest, JsonRpcMessage};
use rmcp::service::{RxJsonRpcMessage, TxJsonRpcMessage};
use rmcp::transport::Transport;
use rmcp::transport::async_rw::AsyncRwTransport;
use serde_json::Value;
use tokio::io::{Stdin, Stdout};

pub(super) struct Stdio(AsyncRwTransport<RoleServer, Stdin, Stdout>);

impl Stdio {
    pub(super) fn new() -> Self {
        let (input, output) = rmcp::transport::stdio();
        Self(AsyncRwTransport::new(input, output))
    }
}

impl Transport<RoleServer> for Stdio {
    type Error = std::io::Error;

    fn send(
        &mut self,
        item: TxJsonRpcMessage<RoleServer>,
    ) -> impl Future<Output = std::io::Result<()>> + Send + 'static {
        self.0.send(item)
    }

    async fn receive(&mut self) -> Option<RxJsonRpcMessage<RoleServer>> {
        let mut message = self.0.receive().await?;
        if let JsonRpcMessage::Request(sent) = &mut message
            && let ClientRequest::CustomRequest(unread) = &sent.request
            && let Some(call) = call_without_arguments(unread)
        {
            sent.request = ClientRequest::CallToolRequest(call);
        }
        Some(message)
    }

    async fn close(&mut self) -> std::io::Result<()> {
        self.0.close().await
    }
}

fn call_without_arguments(request: &CustomRequest) -> Option<CallToolRequest> {
    let mut params = request.params.clone().filter(|_| request.method == CallToolRequestMethod::VALUE)?;
    params.as_object_mut()?.remove("arguments").filter(Value::is_null)?;
    let mut call = CallToolRequest::new(serde_json::from_value(params).ok()?);
    call.extensions = request.extensions.clone();
    Some(call)
}
