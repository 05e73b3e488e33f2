//! Whether a column's new type can stand in for its old one. `fixtures/servers/matrix` holds these rules to what real
//! servers do.

mod encoding;
mod equality;
mod numbers;
mod replacement;
mod text;

pub(super) use encoding::Encoding;
pub(super) use equality::Equality;
pub(super) use replacement::{Loss, loss};
