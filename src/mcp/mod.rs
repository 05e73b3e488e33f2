//! The MCP server, on stdio. This is the only module that knows rmcp and tokio.

mod dispatch;
mod handler;
mod serve;

pub(crate) use dispatch::{call, extent_of};
pub(crate) use handler::log;
pub(crate) use serve::serve;
