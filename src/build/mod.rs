//! From an app's files to its document: once, at a git revision, or kept fresh for a server.

mod base;
mod session;
mod stages;

pub(crate) use base::{AtRevision, Target};
pub(crate) use session::Session;
pub(crate) use stages::{Comparisons, Extent, document, exemptions, hidden, settings, with_dump};
