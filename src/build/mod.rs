//! From an app's files to its document: once, at a git revision, or kept fresh for a server.

mod base;
mod connected;
mod replays;
mod searchable;
mod session;
mod stages;

pub(crate) use base::{AtRevision, Target};
pub(crate) use connected::{Drifting, Place, beside_dump, locate};
pub(crate) use replays::{WithCatalogs, findings_of, replays};
pub(crate) use searchable::Searched;
pub(crate) use session::{Session, Sides, Warn};
pub(crate) use stages::{
    Built, Catalogs, Comparisons, Extent, Live, Overrides, document, exemptions, settings, with_dump,
};
