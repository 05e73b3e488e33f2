//! The MCP server, on stdio. This is the only module that knows rmcp.

mod ahead;
mod approval;
mod connected;
mod dispatch;
mod granted;
mod handler;
mod log;
mod serve;
mod transport;

pub(crate) use dispatch::{call, extent_of};
pub(crate) use log::log;
pub(crate) use serve::serve;
